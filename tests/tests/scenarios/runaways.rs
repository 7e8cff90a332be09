//! Rule 8, end to end: for a day, a producer with a bug runs beside a quiet one.

use crate::support::*;

/// Small, so that a runaway meets it within seconds. `gate::producers` checks the default.
const QUOTA: Quota = Quota { bytes_per_day: Some(8 << 20), cycles_per_day: Some(4_000_000_000) };
/// What rule 8.3 gives removals beyond the quota: 100B at once, and 400B a day.
const FOR_REMOVALS: u128 = 500_000_000_000;
/// What rule 8.2 lets typed refusals cost.
const FOR_REFUSALS: u128 = 50_000_000_000;
/// More than any one of these calls costs, and the last may overshoot by that much.
const ONE_CALL: u128 = 3_000_000_000;

/// Has the quiet producer send a row and a post, and returns the rounds that the post took.
fn be_quiet(world: &World, hour: usize) -> usize {
    let (quiet, subject) = (world.caller(owner("quiet")), format!("hour {hour}"));
    quiet.add_row(user(0), event("direct", &subject));
    let job = publish(quiet, "readers", note(&subject));
    let rounds = rounds_to_finish(world, quiet, &[job]);
    assert_eq!(quiet.finish(job), appended(200));
    assert_eq!(inbox(world.user(0)).len(), 2 * (hour + 1));
    rounds
}

struct Day {
    /// The most rounds that a post of the quiet producer took.
    slowest: usize,
    cycles: u128,
    bytes: u128,
}

/// One UTC day. In every hour, `bug` is called again and again until its ingress is turned away.
fn day(world: &World, mut bug: impl FnMut() -> bool) -> Day {
    subscribe(world.register("quiet"), "readers", 0..200);
    world.jump_to(MIDNIGHT);
    let (mut slowest, before) = (0, world.metric("notify_data_bytes"));
    let cycles = world.cycles_spent(&[world.notify], || {
        for hour in 0..24 {
            world.jump_to(MIDNIGHT + nanos(hour as u32 * HOUR + MINUTE));
            // The quiet one sends just after the hour's first call, while that call's jobs are queued.
            let is_let_in = bug();
            slowest = slowest.max(be_quiet(world, hour));
            assert!(!is_let_in || (0..1000).any(|_| !bug()), "nothing stops it");
        }
    });
    Day { slowest, cycles, bytes: world.metric("notify_data_bytes") - before }
}

/// `arguments` are those of the runaway's nth call, and `beyond` what it may spend past its quota.
fn runs_away<A: candid::utils::ArgumentEncoder>(
    method: &str,
    beyond: u128,
    arguments: impl Fn(usize) -> A,
) {
    let alone = day(&World::new(), || false);

    let world = World::new();
    let runaway = world.register("runaway");
    subscribe(runaway, "everyone", 1000..11_000);
    set_quota(&world, "runaway", QUOTA);
    let mut calls = 0;
    let beside = day(&world, || {
        calls += 1;
        let Err(refusal) = runaway.try_update::<()>(method, arguments(calls)) else { return true };
        assert!(refusal.message.contains("cycles_per_day"), "{refusal:?}");
        false
    });

    assert_eq!(beside.slowest, alone.slowest);
    let (bill, bytes) = (beside.cycles - alone.cycles, beside.bytes.saturating_sub(alone.bytes));
    assert!(bill < u128::from(QUOTA.cycles_per_day.unwrap()) + beyond + ONE_CALL, "{bill} cycles");
    assert!(bytes < u128::from(QUOTA.bytes_per_day.unwrap()) * 3 / 2, "{bytes} bytes");
    let alerts = inbox(world.operator());
    let alert = alerts.iter().find(|row| row.kind == "producer_over_quota").expect("an alert");
    assert_eq!((&*alert.title, alert.count), ("runaway has used up its quota", 1));
}

/// 10,000 principals that no earlier call has named.
fn fresh(call: usize) -> Vec<candid::Principal> {
    let bytes = |n: usize| [&call.to_be_bytes()[..], &n.to_be_bytes(), &[2; 13]].concat();
    (0..10_000).map(|n| candid::Principal::from_slice(&bytes(n))).collect()
}

#[test]
fn fan_outs_to_new_principals() {
    runs_away("fan_out", FOR_REFUSALS, |call| (Audience::Recipients(fresh(call)), note("hello")));
}

#[test]
fn new_members() {
    runs_away("add_members", FOR_REFUSALS, |call| ("fans", fresh(call)));
}

#[test]
fn new_delegates() {
    runs_away("add_delegates", FOR_REFUSALS, |call| (fresh(call),));
}

#[test]
fn retractions() {
    // Retracting from the topic alone would take minutes to spend so much.
    let subject = |call| if call % 20 == 1 { "hour 0".into() } else { dear_subject() };
    runs_away("retract", FOR_REMOVALS, |call| (to_topic("everyone"), subject(call)));
}

#[test]
fn repeats_with_a_new_key_each() {
    runs_away("append_batch", FOR_REFUSALS, |call| {
        let event = note("crashed").saying(&"x".repeat(200));
        (batch(user(1), (0..1000).map(|n| event.clone().keyed(&format!("{call}:{n}")))),)
    });
}

#[test]
fn posts_to_a_large_topic() {
    runs_away("submit", FOR_REFUSALS, |call| {
        (vec![post("everyone", note(&format!("post {call}")).saying(&"x".repeat(4000))); 50],)
    });
}
