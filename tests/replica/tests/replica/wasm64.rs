//! Modules with a 64-bit memory.

use candid::{Principal, encode_one};
use ic_management_canister_types::{CanisterSettings, EnvironmentVariable, UpdateSettingsArgs};
use notify_replica::Usage;
use pocket_ic::ErrorCode;

use crate::fixture::{BILLION, Fixture, OWNER, module64, number};

/// `call` hands its callback an argument that needs more than 32 bits.
const CALLS: &str = r#"
(data (i64.const 128) "bump")
(table i64 1 funcref)
(elem (i64.const 0) $report)
(func $report (param i64) (call $answer (local.get 0)))
(func $send (param $callback i64)
  (call $read_arg)
  (call $call_new (i64.const 64) (i64.const 10) (i64.const 128) (i64.const 4)
    (local.get $callback) (i64.const 0x100000007) (local.get $callback) (i64.const 0))
  (drop (call $perform)))
(func (export "canister_update call") (call $send (i64.const 0)))
(func (export "canister_update tell") (call $send (i64.const -1)) (call $reply))
(func (export "canister_query price")
  (call $cost_call (i64.const 0) (i64.const 0) (i64.const 32)) (call $answer (i64.load (i64.const 32))))
(func (export "canister_update drain") (call $burn (i64.const -1) (i64.const -1) (i64.const 32)) (call $reply))"#;

fn running(body: &str) -> Fixture {
    Fixture::running(&module64(body))
}

#[test]
fn callbacks_take_64_bits_and_one_way_calls_need_none() {
    let mut canister = running(CALLS);
    let Fixture { subnet, id } = &mut canister;
    let mut call_itself = |method| subnet.update(*id, OWNER, method, id.as_slice().to_vec());
    assert_eq!(call_itself("call").map(number), Ok(0x1_0000_0007));
    assert_eq!(call_itself("tell"), Ok(vec![]));
    assert_eq!(canister.read("count"), 2);
}

#[test]
fn an_instruction_costs_two_cycles() {
    let Fixture { mut subnet, id } = running(CALLS);
    let before = subnet.balance(id).unwrap();
    subnet.update(id, OWNER, "call", id.as_slice().to_vec()).unwrap();
    let usage = subnet.take_usage(id).unwrap();
    let instructions = u128::from(usage.instructions);
    assert_eq!(usage.fees, 3 * 5_000_000 + 260_000 + 1_000 * (4 + 8) + instructions);
    let spent = usage.fees + usage.ingress_fees + instructions;
    assert_eq!(before - subnet.balance(id).unwrap(), spent);
}

#[test]
fn an_update_needs_80_billion_and_a_call_holds_82() {
    let mut canister = running(CALLS);
    assert_eq!(u128::from(canister.read("price")) / BILLION, 82);
    // This leaves a little under the 80B that its own execution held.
    canister.update("drain").unwrap();
    assert_eq!(canister.update("bump").unwrap_err().error_code, ErrorCode::CanisterOutOfCycles);
    canister.subnet.top_up(canister.id, BILLION / 10).unwrap();
    canister.update("bump").unwrap();
}

#[test]
fn loads_and_stores_weigh_two_and_bulk_operations_mark_their_pages() {
    let usage = |code: &str| -> Usage {
        let mut canister = running(&format!(
            r#"(data $text "12345678") (func (export "canister_update run") {code} (call $reply))"#
        ));
        canister.update("run").unwrap();
        canister.subnet.take_usage(canister.id).unwrap()
    };
    let overhead = usage("").code;
    for (code, weight, page_charges) in [
        ("(drop (i32.load (i64.const 8)))", 4, 1),
        ("(i32.store offset=65536 (i64.const 8) (i32.const 1))", 4, 2),
        ("(memory.fill (i64.const 65535) (i32.const 0) (i64.const 2))", 105, 4),
        ("(memory.copy (i64.const 65536) (i64.const 0) (i64.const 10))", 113, 3),
        ("(memory.init $text (i64.const 65532) (i32.const 1) (i32.const 7))", 110, 4),
    ] {
        let usage = usage(code);
        assert_eq!(usage.code - overhead, weight, "{code}");
        assert_eq!(usage.instructions - usage.code, page_charges * 80_000, "{code}");
    }
}

#[test]
fn a_trap_undoes_writes_and_growth() {
    for code in [
        "(call $count) unreachable",
        "(memory.init $text (i64.const 0) (i32.const 0) (i32.const 8)) unreachable",
        "(call $count) (drop (memory.grow (i64.const 3))) unreachable",
        "(call $count) (i64.store (i64.const 0x100000000) (i64.const 9))",
        "(call $count) (drop (i64.load (i64.const -8)))",
        "(call $count) (call $reply_data (i64.const 8) (i64.const -1))",
    ] {
        let mut canister = running(&format!(
            r#"(data $text "12345678") (func (export "canister_update run") {code} (call $reply))"#
        ));
        canister.update("bump").unwrap();
        canister.update("run").unwrap_err();
        assert_eq!(canister.update("bump").map(number), Ok(2), "{code}");
        assert_eq!(canister.subnet.footprint(canister.id).unwrap().heap, 2 << 16, "{code}");
    }
}

#[test]
fn the_heap_passes_4_gib_and_ends_at_6() {
    // Queries, so that the heap is never copied for keeping.
    let mut canister = running(
        r#"(func (export "canister_query far")
          (drop (memory.grow (i64.const 98302)))
          (i64.store (i64.const 0x140000000) (i64.const 7))
          (call $answer (i64.add (i64.load (i64.const 0x140000000)) (memory.grow (i64.const 1)))))"#,
    );
    assert_eq!(canister.read("far"), 7 - 1);
    assert_eq!(canister.subnet.take_usage(canister.id).unwrap().heap_pages_written, 2);
}

#[test]
fn environment_variables_are_read_by_index_and_by_name() {
    let mut canister = running(
        r#"(func (export "canister_query last") (local $index i64) (local $name i64) (local $value i64)
          (local.set $index (i64.sub (call $variables) (i64.const 1)))
          (local.set $name (call $name_size (local.get $index)))
          (call $name_copy (local.get $index) (i64.const 128) (i64.const 0) (local.get $name))
          (if (call $name_exists (i64.const 128) (i64.const 1)) (then unreachable))
          (local.set $value (call $value_size (i64.const 128) (local.get $name)))
          (call $value_copy (i64.const 128) (local.get $name) (i64.const 256) (i64.const 0) (local.get $value))
          (call $reply_data (i64.const 256) (local.get $value))
          (call $reply))"#,
    );
    let refusal = canister.query("last").unwrap_err();
    assert_eq!(refusal.error_code, ErrorCode::CanisterContractViolation);

    let variable = EnvironmentVariable { name: "COLOUR".into(), value: "green".into() };
    let settings =
        CanisterSettings { environment_variables: Some(vec![variable]), ..Default::default() };
    let args =
        UpdateSettingsArgs { canister_id: canister.id, settings, sender_canister_version: None };
    let management = Principal::management_canister();
    canister
        .subnet
        .update(management, OWNER, "update_settings", encode_one(args).unwrap())
        .unwrap();
    assert_eq!(canister.query("last"), Ok(b"green".to_vec()));
}
