//! PEM files as their tools write them. Every key is made afresh.

use std::fs;

use notify_types::ProducerArgs;

use crate::icp::Icp;
use crate::setup::{Key, Live, notify, run};

const ED25519: &str = "openssl genpkey -algorithm ed25519 -out key.pem";
/// With an EC PARAMETERS block first, which is also how dfx writes its secp256k1 keys.
const SECP256K1: &str = "openssl ecparam -name secp256k1 -genkey -out key.pem";
const P256: &str = "openssl ecparam -name prime256v1 -genkey -out key.pem";

#[track_caller]
fn whoami(key: &Key) -> String {
    run(&mut key.command(&["whoami"])).line(0).to_owned()
}

#[test]
fn each_algorithm_signs_a_send() {
    let live = Live::new();
    for (n, script) in [ED25519, SECP256K1, P256].into_iter().enumerate() {
        let key = Key::made_by(script);
        live.world.register_with(ProducerArgs::new(format!("producer {n}"), key.principal()));
        let args = ["send", "Hello", "--to", &notify_tests::user(1).to_text()];
        run(live.command(&args).env("NOTIFY_IDENTITY", key.path())).line(0);
        assert_eq!(live.newest().producer, format!("producer {n}"));
    }
}

#[test]
fn every_form_of_a_key_gives_the_same_principal() {
    let any_key = [
        "cat first.pem",
        "openssl pkcs8 -topk8 -nocrypt -in first.pem",
        "openssl pkey -text -in first.pem",
        r#"awk '{ printf "%s\r\n", $0 }' first.pem"#,
        r"printf '\357\273\277'; cat first.pem",
        r#"printf %s "$(cat first.pem)""#,
        "echo; sed 's/^/  /; s/$/ /' first.pem",
        "openssl pkey -pubout -in first.pem; cat first.pem",
    ];
    let ec_key = ["openssl ec -in first.pem", "openssl ec -no_public -in first.pem"];
    for (script, more) in [(ED25519, &[][..]), (SECP256K1, &ec_key), (P256, &ec_key)] {
        let key = Key::made_by(&format!("{script}; cp key.pem first.pem"));
        let principal = key.principal().to_text();
        for form in any_key.iter().chain(more) {
            fs::write(key.path(), key.shell(form)).unwrap();
            assert_eq!(whoami(&key), principal, "{script}; {form}");
        }
    }
}

#[test]
fn an_ed25519_key_from_an_early_dfx_is_read() {
    let key = Key::made_by(ED25519);
    let principal = key.principal();
    let last_32 = |flags| key.shell(&format!("openssl pkey -in key.pem {flags} | tail -c 32"));
    // PKCS#8 version 2, with the public key under the wrong kind of tag.
    let der = [
        hex::decode("3053020101300506032b657004220420").unwrap(),
        last_32("-outform DER"),
        hex::decode("a123032100").unwrap(),
        last_32("-outform DER -pubout"),
    ];
    fs::write(key.path(), pem::encode(&pem::Pem::new("PRIVATE KEY", der.concat()))).unwrap();
    assert_eq!(whoami(&key), principal.to_text());
}

#[test]
fn what_icp_exports_gives_the_principal_that_icp_shows() {
    let icp = Icp::new();
    let principal = icp.shell(
        "icp identity new ci --storage plaintext >/dev/null
         icp identity export ci >ci.pem
         echo a long password >password
         icp identity export ci --encrypt --encryption-password-file password >locked.pem
         icp identity principal --identity ci",
    );
    let whoami = |file| run(&mut notify(&icp.folder().join(file), &["whoami", "--json"]));
    assert_eq!(whoami("ci.pem").json(0)["principal"], principal.trim());
    assert!(whoami("locked.pem").json(2)["message"].as_str().unwrap().contains("is encrypted"));
}

#[test]
fn a_file_that_cannot_sign_is_exit_2_with_the_cause() {
    let key = Key::made_by(&format!("{SECP256K1}; cp key.pem first.pem"));
    for (form, cause) in [
        ("openssl pkcs8 -topk8 -passout pass:secret -in first.pem", "is encrypted"),
        ("openssl ec -aes256 -passout pass:secret -in first.pem", "is encrypted"),
        ("openssl pkey -pubout -in first.pem", "is a public key"),
        ("openssl ecparam -name secp384r1 -genkey", "not an Ed25519, secp256k1 or P-256 key"),
        ("openssl genpkey -algorithm x25519", "not an Ed25519, secp256k1 or P-256 key"),
        ("sed 6d first.pem", "damaged"),
        ("head -n 5 first.pem", "damaged"),
        ("openssl pkey -outform DER -in first.pem", "no private key in PEM form"),
        ("true", "no private key in PEM form"),
    ] {
        fs::write(key.path(), key.shell(form)).unwrap();
        run(&mut key.command(&["whoami"])).says(2, cause);
    }
    key.shell("openssl rand -out key.pem.encrypted 240");
    let from_dfx = key.path().with_extension("pem.encrypted");
    run(&mut notify(&from_dfx, &["whoami"])).says(2, "dfx identity export");
    run(&mut notify("/dev/zero".as_ref(), &["whoami"])).says(2, "no private key");
}

#[test]
fn a_key_given_in_place_of_its_path_is_never_printed() {
    let pem = fs::read_to_string(Key::made_by(ED25519).path()).unwrap();
    run(&mut notify(pem.as_ref(), &["whoami"])).says(2, "not its contents");
    for args in [&["whoami"][..], &["--help"], &["whoami", "--identity", &pem]] {
        let ran = run(&mut notify(pem.as_ref(), args));
        assert!(!(ran.stdout + &ran.stderr).contains(pem.lines().nth(1).unwrap()), "{args:?}");
    }
}
