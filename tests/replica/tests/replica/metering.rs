use notify_replica::Usage;

use crate::fixture::Fixture;

/// Entering the function, `call`, and `msg_reply`.
const OVERHEAD: u64 = 1 + 5 + 500;

fn usage(kind: &str, code: &str) -> Usage {
    let mut canister = Fixture::new(&format!(
        r#"(func (export "canister_init") (drop (call $stable_grow (i64.const 4))))
        (func (export "canister_{kind} run") (local $i i32) {code} (call $reply))"#
    ));
    canister.update("run").unwrap();
    canister.subnet.take_usage(canister.id).unwrap()
}

#[test]
fn operators_and_system_calls_have_the_replicas_weights() {
    for (code, weight) in [
        ("(block)", 0),
        ("(drop (i32.div_u (i32.const 1) (i32.const 1)))", 13),
        ("(drop (f64.add (f64.const 1) (f64.const 1)))", 23),
        ("(drop (memory.size))", 21),
        ("(if (i32.const 0) (then (drop (memory.size))))", 3),
        (
            "(loop (br_if 0 (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 10))))",
            80,
        ),
        ("(memory.copy (i32.const 0) (i32.const 9) (i32.const 1000))", 1103),
        ("(drop (call $time))", 506),
        ("(call $reply_data (i32.const 0) (i32.const 10))", 1007),
        ("(call $stable_read (i64.const 0) (i64.const 0) (i64.const 10))", 38),
    ] {
        assert_eq!(usage("update", code).code, OVERHEAD + weight, "{code}");
    }
}

#[test]
fn a_page_is_charged_for_its_first_access_and_again_for_its_first_write() {
    let load = "(drop (i32.load (i32.const 8)))";
    let store = "(i32.store offset=65536 (i32.const 8) (i32.const 1))";
    for (code, in_update, in_query) in [
        (format!("{load} {load}"), 1, 1),
        (format!("{store} {store}"), 2, 1),
        (format!("{load} {store}"), 3, 2),
        ("(memory.fill (i32.const 65535) (i32.const 0) (i32.const 2))".into(), 4, 2),
        ("(memory.fill (i32.const 65535) (i32.const 0) (i32.const 0))".into(), 0, 0),
        ("(call $stable_write (i64.const 65535) (i64.const 0) (i64.const 2))".into(), 5, 3),
    ] {
        for (kind, charges) in [("update", in_update), ("query", in_query)] {
            let usage = usage(kind, &code);
            assert_eq!(usage.instructions - usage.code, charges * 80_000, "{kind} {code}");
        }
    }
}

#[test]
fn the_performance_counter_includes_page_charges_in_every_message() {
    let mut canister = Fixture::new(
        r#"(func (export "canister_update spent") (call $count) (call $answer (call $instructions (i32.const 0))))"#,
    );
    let spent = [(); 2].map(|()| crate::fixture::number(canister.update("spent").unwrap()));
    assert!((160_000..161_000).contains(&spent[0]), "{spent:?}");
    assert_eq!(spent[0], spent[1]);
}

#[test]
fn stable_memory_takes_room_only_where_it_is_written() {
    let Fixture { mut subnet, id } = Fixture::new(
        r#"(func (export "canister_init")
          (drop (call $stable_grow (i64.const 160000)))
          (call $stable_write (i64.const 10000000000) (i64.const 0) (i64.const 1)))"#,
    );
    let footprint = subnet.footprint(id).unwrap();
    assert_eq!((footprint.stable_allocated, footprint.stable_written), (160_000 << 16, 1 << 16));
}
