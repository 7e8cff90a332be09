//! The caller's private key. No message here may quote the key.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use ic_agent::Identity;
use ic_agent::identity::{BasicIdentity, Prime256v1Identity, Secp256k1Identity};

use crate::args::Target;
use crate::report::Report;

/// Far more than any key, so that a wrong path cannot fill memory.
const MAX_FILE_BYTES: u64 = 64 * 1024;
/// What follows the version in PKCS#8: the algorithm 1.3.101.112, and the start of a 32-byte key.
const ED25519_PKCS8_MARK: &[u8] = b"\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

const ENCRYPTED: &str = "the key is encrypted, and notify cannot ask for a password. Write a plain \
    copy with `icp identity export NAME`, `dfx identity export NAME` or `openssl pkey -in FILE`";
const UNUSABLE: &str = "the key is damaged, or is not an Ed25519, secp256k1 or P-256 key in \
    PKCS#8 or SEC1 form. `openssl genpkey -algorithm ed25519` makes one";

pub fn load(target: &Target) -> Result<Box<dyn Identity>, Report> {
    let Some(path) = &target.identity else {
        return Err(Report::usage("no identity: give a PEM file in --identity or NOTIFY_IDENTITY"));
    };
    if path.to_string_lossy().contains("PRIVATE KEY") {
        return Err(Report::usage("the identity must be the path of a PEM file, not its contents"));
    }
    read(path).map_err(|cause| Report::usage(format!("identity {}: {cause}", path.display())))
}

fn read(path: &Path) -> Result<Box<dyn Identity>, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes))
        .map_err(|error| error.to_string())?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    parse(&text).ok_or_else(|| why_unusable(path, &text).to_owned())
}

fn parse(text: &str) -> Option<Box<dyn Identity>> {
    let blocks = pem::parse_many(text).ok()?;
    let block = blocks.iter().find(|block| block.tag().ends_with("PRIVATE KEY"))?;
    let key = pem::encode(block);
    // The Ed25519 reader takes any key of its length, so it is not left to judge.
    if block.contents().get(5..16) == Some(ED25519_PKCS8_MARK) {
        Some(Box::new(BasicIdentity::from_pem(key).ok()?))
    } else if let Ok(identity) = Secp256k1Identity::from_pem(&key) {
        Some(Box::new(identity))
    } else {
        Some(Box::new(Prime256v1Identity::from_pem(key).ok()?))
    }
}

fn why_unusable(path: &Path, text: &str) -> &'static str {
    // dfx keeps a key that has a password as raw ciphertext, in identity.pem.encrypted.
    if text.contains("ENCRYPTED") || path.extension().is_some_and(|end| end == "encrypted") {
        ENCRYPTED
    } else if text.contains("PRIVATE KEY") {
        UNUSABLE
    } else if text.contains("PUBLIC KEY") {
        "this is a public key, and signing needs the private one"
    } else {
        "the file holds no private key in PEM form"
    }
}
