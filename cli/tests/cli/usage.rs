//! Mistakes that are caught before the network is touched.

use crate::setup::{Key, run};

#[test]
fn a_bad_argument_is_exit_2_and_named() {
    let key = Key::new();
    for (args, cause) in [
        ("send hi --level loud", "low, normal and urgent"),
        ("send hi --to alice", "not a principal"),
        ("send hi --to aaaaa-aa --topic news", "cannot be used with"),
        ("send hi --url localhost:8000", "http://localhost:8000"),
        ("send hi --root-key abc", "266 hexadecimal digits"),
        ("send hi --timeout 121", "1 to 120"),
        ("send hi", "NOTIFY_CANISTER"),
        ("send --canister aaaaa-aa", "nothing to send"),
        ("send \x1b[0m --canister aaaaa-aa", "nothing to send"),
        ("runway shop --canister aaaaa-aa", "NOTIFY_PRODUCER"),
        ("inbox --limit 0", "--limit"),
    ] {
        let ran = run(&mut key.command(&args.split(' ').collect::<Vec<_>>()));
        assert_eq!((ran.code, &*ran.stdout), (Some(2), ""), "{args}: {ran:?}");
        assert!(ran.stderr.contains(cause), "{args}: {ran:?}");
    }
    run(key.command(&["whoami"]).env_remove("NOTIFY_IDENTITY")).says(2, "NOTIFY_IDENTITY");
}
