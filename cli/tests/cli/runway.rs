//! `notify runway`.

use notify_tests::{HOUR, World, operator, user};
use notify_types::{ProducerArgs, Project};
use serde_json::json;

use crate::setup::{Key, Live, run};

const T: u128 = 1_000_000_000_000;

/// The project "shop" has a canister that cannot be read, and one that has burnt 1T an hour for
/// 17 hours. `admin` administers it.
fn live(admin: &Key) -> (Live, Project) {
    let key = Key::new();
    let (me, mut world) = (key.principal(), World::before_wall_clock(17 * HOUR));
    let producer = world.register_with(ProducerArgs::new("backup", me));
    let [closed, busy] = [(); 2].map(|()| world.install_puppet());
    world.pic.set_controllers(busy, Some(operator()), vec![operator(), world.notify]).unwrap();
    let shop = Project {
        id: "shop".into(),
        name: "Corner Shop".into(),
        admins: vec![admin.principal()],
        canisters: vec![closed, busy],
        ..Project::default()
    };
    producer.watch_project(shop.clone()).unwrap();
    producer
        .watch_project(Project { id: "zoo".into(), admins: vec![user(1)], ..shop.clone() })
        .unwrap();
    world.ticks(5);
    for _ in 0..17 {
        world.burn(busy, T);
        world.advance(HOUR);
    }
    (Live { url: world.go_live(), world, me, key }, shop)
}

#[test]
fn it_shows_days_left_and_a_plot_to_the_producer_and_to_admins() {
    let admin = Key::new();
    let (live, shop) = live(&admin);
    let [closed, busy] = shop.canisters[..] else { unreachable!() };
    let as_admin = |args: &[&str]| {
        run(live
            .command(args)
            .env("NOTIFY_IDENTITY", admin.path())
            .env("NOTIFY_PRODUCER", "backup"))
    };

    let ran = as_admin(&["runway", "shop"]);
    let lines: Vec<_> = ran.stdout.lines().collect();
    assert_eq!((ran.code, lines.len(), lines[0]), (Some(0), 4, "Corner Shop (shop)"), "{ran:?}");
    assert_eq!(lines[1], format!("  {busy}     4 days  83.0T  24.0T/day  {:>21}", "█▅▁"));
    assert_eq!(lines[2], format!("  {closed}    unknown"));
    assert!(lines[3].starts_with("    cannot be read: "), "{ran:?}");

    let json = live.run(&["runway", "--producer", "backup", "--json"]).json(0);
    let [first, second] = &json["projects"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!((&first["name"], &first["days_left"]), (&json!(shop.name), &json!(4)));
    assert_eq!((&second["id"], &first["canisters"][0]["days_left"]), (&json!("zoo"), &json!(null)));
    let seen = &first["canisters"][1];
    assert_eq!(seen["balances"].as_array().unwrap().len(), 18);
    assert_eq!(seen["balances"][17], json!({ "at": seen["sampled_at"], "cycles": seen["cycles"] }));

    as_admin(&["runway", "zoo"]).says(4, "backup has no project zoo that you may read");
    as_admin(&["runway"]).says(4, "not a producer");
}
