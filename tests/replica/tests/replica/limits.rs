use pocket_ic::{CanisterSettings, ErrorCode};

use crate::fixture::{Fixture, OWNER, count, deploy, pocket_ic};

fn error_of(kind: &str, code: &str) -> Option<ErrorCode> {
    let mut canister = Fixture::new(&format!(
        r#"(func (export "canister_{kind} try") (local $i i64) {code} (call $reply))"#
    ));
    let answer = if kind == "query" { canister.query("try") } else { canister.update("try") };
    answer.err().map(|reject| reject.error_code)
}

#[test]
fn a_system_call_traps_outside_its_entry_points() {
    let illegal = Some(ErrorCode::CanisterContractViolation);
    assert_eq!(error_of("update", "(call $fire_next_round)"), None);
    assert_eq!(error_of("query", "(call $fire_next_round)"), illegal);
    assert_eq!(
        error_of("query", "(call $burn (i64.const 0) (i64.const 1) (i32.const 16))"),
        illegal
    );
    assert_eq!(error_of("update", "(call $accept)"), illegal);
    assert_eq!(error_of("update", "(drop (call $method_size))"), illegal);
    assert_eq!(error_of("update", "(drop (call $reject_code))"), illegal);
    assert_eq!(error_of("update", "(drop (call $perform))"), illegal);
    assert_eq!(error_of("update", "(call $reply)"), illegal);

    let replies = r#"(func (export "canister_init") (call $reply))"#;
    let refusal = Fixture::new("").install(notify_replica::CanisterInstallMode::Reinstall, replies);
    assert_eq!(refusal.err().map(|reject| reject.error_code), illegal);
}

#[test]
fn an_endless_loop_meets_the_instruction_limit() {
    let exceeded = ErrorCode::CanisterInstructionLimitExceeded;
    let fills = "(loop (memory.fill (i32.const 0) (i32.const 0) (i32.const 16384)) (br 0))";
    assert_eq!(error_of("query", fills), Some(exceeded));
    let mut canister = Fixture::new(r#"(func (export "canister_inspect_message") (loop (br 0)))"#);
    assert_eq!(canister.update("bump").unwrap_err().error_code, exceeded);
}

#[test]
fn replies_and_ingress_have_size_limits() {
    let reply = |bytes: u32| {
        format!(
            "(drop (memory.grow (i32.const 64))) (call $reply_data (i32.const 0) (i32.const {bytes}))"
        )
    };
    let too_large = Some(ErrorCode::CanisterContractViolation);
    for (kind, limit) in [("update", 2 << 20), ("query", 3 << 20)] {
        assert_eq!(error_of(kind, &reply(limit)), None);
        assert_eq!(error_of(kind, &reply(limit + 1)), too_large);
    }
    let Fixture { mut subnet, id } = Fixture::new("");
    subnet.update(id, id, "bump", vec![0; 2 << 20]).unwrap_err();
}

#[test]
fn a_message_may_touch_only_so_much_stable_memory() {
    let touch = |pages: u32| {
        format!(
            "(drop (call $stable_grow (i64.const {pages})))
            (loop
              (call $stable_read (i64.const 16) (i64.shl (local.get $i) (i64.const 16)) (i64.const 1))
              (br_if 0 (i64.lt_u (local.tee $i (i64.add (local.get $i) (i64.const 1))) (i64.const {pages}))))"
        )
    };
    for (kind, limit) in [("query", 1 << 14), ("update", 1 << 15)] {
        assert_eq!(error_of(kind, &touch(limit)), None);
        assert_eq!(
            error_of(kind, &touch(limit + 1)),
            Some(ErrorCode::CanisterMemoryAccessLimitExceeded)
        );
    }
}

#[test]
fn a_heap_over_its_limit_fails_updates_but_not_queries() {
    let pic = pocket_ic();
    let id = deploy(&pic, "");
    let settings = CanisterSettings { wasm_memory_limit: Some(1_u8.into()), ..Default::default() };
    pic.update_canister_settings(id, None, settings).unwrap();
    let refusal = pic.update_call(id, OWNER, "bump", vec![]).unwrap_err();
    assert_eq!(refusal.error_code, ErrorCode::CanisterWasmMemoryLimitExceeded);
    assert_eq!(count(&pic, id), 0);
}
