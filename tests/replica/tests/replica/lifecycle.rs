use candid::Principal;
use ic_management_canister_types::{CanisterSettings, StatusVisibility, UpdateSettingsArgs};
use notify_replica::CanisterInstallMode::{Install, Reinstall, Upgrade};
use pocket_ic::ErrorCode;
use pocket_ic::common::rest::BlobCompression;

use crate::fixture::{Fixture, OWNER, count, deploy, module, number, pocket_ic};

const SAVES: &str = r#"
(func (export "canister_global_timer") (i64.store (i32.const 0) (i64.const 1000)))
(func (export "canister_update arm") (call $fire_next_round) (call $reply))
(func (export "canister_query pages") (call $answer (call $stable_size)))
(func (export "canister_pre_upgrade")
  (call $count)
  (drop (call $stable_grow (i64.const 1)))
  (call $stable_write (i64.const 0) (i64.const 0) (i64.const 8)))"#;

const RESTORES: &str = r#"
(func (export "canister_post_upgrade") (call $stable_read (i64.const 0) (i64.const 0) (i64.const 8)))"#;

#[test]
fn an_upgrade_keeps_stable_memory_and_drops_the_heap_and_timer() {
    let mut canister = Fixture::new(SAVES);
    canister.update("bump").unwrap();
    canister.update("arm").unwrap();
    canister.install(Upgrade(None), SAVES).unwrap();
    canister.subnet.settle();
    assert_eq!((canister.read("count"), canister.read("pages")), (0, 1));

    canister.update("bump").unwrap();
    canister.install(Upgrade(None), RESTORES).unwrap();
    assert_eq!(canister.read("count"), 2);
    canister.install(Reinstall, SAVES).unwrap();
    assert_eq!(canister.read("pages"), 0);
}

#[test]
fn a_failed_install_changes_nothing() {
    let mut canister = Fixture::new(SAVES);
    canister.update("bump").unwrap();
    canister.update("arm").unwrap();
    let traps = r#"(func (export "canister_init") (export "canister_post_upgrade") unreachable)"#;
    for mode in [Upgrade(None), Reinstall, Install] {
        canister.install(mode, traps).unwrap_err();
        assert_eq!((canister.read("count"), canister.read("pages")), (1, 0));
    }
    canister.subnet.tick();
    assert_eq!(canister.read("count"), 1000);
}

#[test]
fn what_the_stand_in_lacks_is_refused_by_name() {
    let Fixture { mut subnet, id } = Fixture::new("");
    let wasm = wat::parse_str(r#"(module (import "ic0" "root_key_size" (func (result i32))))"#);
    let refusal = subnet.install(id, OWNER, Reinstall, &wasm.unwrap(), vec![]).unwrap_err();
    assert!(refusal.message.contains("root_key_size"), "{refusal}");
    let refusal = subnet.install(id, OWNER, Reinstall, b"not wasm", vec![]).unwrap_err();
    assert_eq!(refusal.error_code, ErrorCode::CanisterInvalidWasm);
}

#[test]
fn a_large_module_installs_in_chunks_and_stable_memory_can_be_replaced() {
    let pic = pocket_ic();
    let id = deploy(&pic, "");
    pic.set_stable_memory(id, 7_u64.to_le_bytes().to_vec(), BlobCompression::NoCompression);
    let large = format!(r#"{RESTORES} (@custom "padding" "{}")"#, "x".repeat(2_000_000));
    pic.upgrade_canister(id, module(&large), vec![], None).unwrap();
    assert_eq!(count(&pic, id), 7);
    assert_eq!(number(pic.get_stable_memory(id)[..8].to_vec()), 7);
}

#[test]
fn only_controllers_manage_a_canister_and_read_its_logs() {
    let pic = pocket_ic();
    let logs = r#"(data (i32.const 128) "hello")
        (func (export "canister_update log") (call $print (i32.const 128) (i32.const 5)) unreachable)"#;
    let id = deploy(&pic, logs);
    pic.update_call(id, OWNER, "log", vec![]).unwrap_err();
    let records = pic.fetch_canister_logs(id, Principal::anonymous()).unwrap();
    assert_eq!(records[0].content, b"hello");
    assert!(records[1].content.starts_with(b"[TRAP]"));

    pic.fetch_canister_logs(id, OWNER).unwrap_err();
    pic.stop_canister(id, Some(OWNER)).unwrap_err();
    pic.upgrade_canister(id, module(""), vec![], Some(OWNER)).unwrap_err();
    assert_eq!(
        pic.delete_canister(id, None).unwrap_err().error_code,
        ErrorCode::CanisterNotStopped
    );
}

#[test]
fn status_is_shown_to_those_whom_the_settings_allow() {
    let pic = pocket_ic();
    let id = deploy(&pic, "");
    let stranger = Principal::from_slice(&[2]);
    for (visibility, expected) in [
        (StatusVisibility::Controllers, [true, true, false, false]),
        (StatusVisibility::AllowedViewers(vec![OWNER]), [true, true, true, false]),
        (StatusVisibility::Public, [true; 4]),
    ] {
        let settings =
            CanisterSettings { status_visibility: Some(visibility), ..Default::default() };
        let args = UpdateSettingsArgs { canister_id: id, settings, sender_canister_version: None };
        let (management, controller) = (Principal::management_canister(), Principal::anonymous());
        let args = candid::encode_one(args).unwrap();
        pic.update_call(management, controller, "update_settings", args).unwrap();
        let callers = [controller, id, OWNER, stranger];
        assert_eq!(callers.map(|it| pic.canister_status(id, Some(it)).is_ok()), expected);
    }
}
