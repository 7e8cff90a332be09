use pocket_ic::ErrorCode;

use crate::fixture::Fixture;

/// `change` alters everything that a message can, and `state` reports it all.
const CHANGES: &str = r#"
(global $global (mut i64) (i64.const 5))
(func (export "canister_init") (drop (call $stable_grow (i64.const 1))))
(func $change
  (call $count)
  (global.set $global (i64.add (global.get $global) (i64.const 1)))
  (i64.store (i32.const 65532) (i64.mul (global.get $global) (i64.const 0x0101010101010101)))
  (drop (call $stable_grow (i64.const 1)))
  (call $stable_write (i64.const 65532) (i64.const 65532) (i64.const 8))
  (call $reply))
(func $grow (drop (memory.grow (i32.const 1))) (call $change))
(func (export "canister_update change") (call $change))
(func (export "canister_update grow") (call $grow))
(func (export "canister_update trap") (call $change) unreachable)
(func (export "canister_update grow_and_trap") (call $grow) unreachable)
(func (export "canister_update fill_and_trap")
  (memory.fill (i32.const 0) (i32.const 9) (i32.const 131072)) unreachable)
(func (export "canister_query look") (call $grow))
(func (export "canister_query state")
  (i64.store (i32.const 8) (global.get $global))
  (i64.store (i32.const 16) (call $stable_size))
  (i32.store (i32.const 24) (memory.size))
  (call $stable_read (i64.const 32) (i64.const 65528) (i64.const 8))
  (call $reply_data (i32.const 0) (i32.const 40))
  (call $reply_data (i32.const 65532) (i32.const 8))
  (call $reply))"#;

#[test]
fn a_trap_undoes_the_heap_globals_stable_memory_and_reply() {
    let mut canister = Fixture::new(CHANGES);
    let mut before = canister.query("state").unwrap();
    for kept in ["change", "grow", "change"] {
        for method in ["trap", "grow_and_trap", "fill_and_trap"] {
            assert_eq!(canister.update(method).unwrap_err().error_code, ErrorCode::CanisterTrapped);
            assert_eq!(canister.query("state").unwrap(), before, "after {method}");
        }
        canister.update(kept).unwrap();
        let after = canister.query("state").unwrap();
        assert_ne!(after, before);
        before = after;
    }
    assert_eq!(canister.read("count"), 3);
}

#[test]
fn a_query_leaves_no_trace_even_when_called_as_an_update() {
    let mut canister = Fixture::new(CHANGES);
    canister.update("change").unwrap();
    let before = canister.query("state").unwrap();
    canister.query("look").unwrap();
    canister.update("look").unwrap();
    assert_eq!(canister.query("state").unwrap(), before);
}

#[test]
fn a_trap_undoes_the_timer_and_the_calls_made() {
    let mut canister = Fixture::new(
        r#"(data (i32.const 128) "bump")
        (func (export "canister_global_timer") (call $count))
        (func (export "canister_update trap")
          (call $fire_next_round)
          (call $read_arg)
          (call $call_new (i32.const 64) (call $arg_size) (i32.const 128) (i32.const 4)
            (i32.const 0) (i32.const 0) (i32.const 0) (i32.const 0))
          (drop (call $perform))
          unreachable)"#,
    );
    let Fixture { subnet, id } = &mut canister;
    subnet.update(*id, *id, "trap", id.as_slice().to_vec()).unwrap_err();
    subnet.settle();
    assert_eq!(canister.read("count"), 0);
}
