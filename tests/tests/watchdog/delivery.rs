//! Rule 6.4: a warning reaches each admin, whatever is going on in their inbox or another's.

use crate::support::*;

/// A proxy whose canisters have two days left.
fn low(world: &World) -> Proxy<'_> {
    let proxy = Proxy::install(world);
    proxy.report(Proxy::CYCLES, 2);
    proxy
}

fn warnings(reader: Caller) -> usize {
    reader.rows().iter().filter(|row| row.kind == "cycle_runway").count()
}

#[test]
fn only_a_mute_of_its_kind_or_subject_silences_a_warning_and_only_while_it_lasts() {
    let world = World::new();
    // Under the default cap the warning is not urgent, which would pass any mute.
    world.register("cloud");
    let mutes = [
        Mute { producer: Some("cloud".into()), ..Mute::default() },
        Mute { kind: Some("cycle_runway".into()), ..Mute::default() },
        Mute { subject_ref: Some("shop:3".into()), ..Mute::default() },
    ];
    (1..).zip(&mutes).for_each(|(n, mute)| world.user(n).mute(mute.clone()).unwrap());
    watch(&world, Project { admins: users(1..4), ..low(&world).project("shop", 0..1) });
    let counts = || [1, 2, 3].map(|n| warnings(world.user(n)));
    assert_eq!(counts(), [1, 0, 0]);

    let first = only_row(world.user(1));
    world.user(2).unmute(mutes[1].clone()).unwrap();
    sweep(&world);
    assert_eq!((counts(), only_row(world.user(1))), ([1, 1, 0], first));
}

#[test]
fn the_producers_flood_neither_keeps_a_warning_out_nor_pushes_it_out() {
    let world = World::new();
    let cloud = world.register("cloud");
    let flood = |round: u32| {
        for n in 0..60 {
            cloud.send(user(1), event(&format!("kind {round} {n}"), &format!("{round} {n}")));
        }
    };
    flood(0);
    watch(&world, low(&world).project("shop", 0..1));
    flood(1);
    assert_eq!(warnings(world.user(1)), 1);
}

#[test]
fn a_warning_that_found_no_room_is_sent_when_there_is_some() {
    let world = World::new();
    world.register("cloud");
    let args = ProducerArgs::new("pager", owner("pager"));
    let pager = world.register_with(ProducerArgs { level_cap: Some(Level::Urgent), ..args });
    for n in 0..50 {
        pager.send(user(1), Event { level: Some(Level::Urgent), ..event("page", &n.to_string()) });
    }
    watch(&world, low(&world).project("shop", 0..1));
    world.user(1).dismiss(&[world.user(1).rows().last().unwrap().id], None);
    sweep(&world);
    assert_eq!(warnings(world.user(1)), 1);
}

#[test]
fn an_admin_whose_inbox_traps_keeps_a_warning_from_no_other_and_gets_it_once_mended() {
    let world = World::new();
    cloud(&world);
    world.user(3).mute(Mute { kind: Some("BAD INBOX".into()), ..Mute::default() }).unwrap();
    world.damage(&[b"BAD INBOX"], 0..1);
    watch(&world, Project { admins: users(1..7), ..low(&world).project("shop", 0..1) });
    let others = || [1, 2, 4, 5, 6].map(|n| world.user(n).rows());
    world.tick_until("the others are warned", || others().iter().all(|rows| rows.len() == 1));
    let first = others();

    world.advance_in_steps(2 * HOUR, 10 * MINUTE);
    assert!(world.metric("notify_stalls_total") > 0);
    let mut memory = world.pic.get_stable_memory(world.notify);
    let places: Vec<_> = memchr::memmem::find_iter(&memory, b"\xffAD INBOX").collect();
    places.into_iter().for_each(|place| memory[place] = b'B');
    world.set_stable_memory(world.notify, &memory);
    assert_eq!(world.user(3).rows(), []);
    sweep(&world);
    world.tick_until("the last is warned", || warnings(world.user(3)) == 1);
    assert_eq!(others(), first);
}

#[test]
fn a_top_up_leaves_the_producers_own_row_on_the_subject() {
    let world = World::new();
    let cloud = cloud(&world);
    let proxy = low(&world);
    let own = cloud.add_row(user(1), event("order", "shop:3"));
    watch(&world, proxy.project("shop", 0..1));
    assert_eq!(world.user(1).rows().len(), 2);
    proxy.report(2 * Proxy::CYCLES, 100);
    world.advance(2 * HOUR);
    assert_eq!(only_row(world.user(1)).id, own);
}
