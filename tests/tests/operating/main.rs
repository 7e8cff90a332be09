//! docs/operating.md and docs/watchdog.md, run as they are written by the real `icp` CLI.

mod guides;
mod icp;

use std::collections::BTreeSet;
use std::fs;

use candid::Principal;
use icp::Icp;
use notify_tests::{HOUR, World, operator, root, wasm};
use notify_types::{Project, QuietHours, Settings};

/// A second build packs the wasm in another way, so that an upgrade shows in the module's hash.
const BUILD: &str = "#!/bin/sh
if [ -f dist/notify.wasm.gz ]; then gunzip <built.wasm.gz | gzip -1; else cat built.wasm.gz; fi >new
mv new dist/notify.wasm.gz
";

fn page(name: &str) -> String {
    fs::read_to_string(root().join("docs").join(name)).unwrap()
}

/// The page's command blocks, as one script.
fn commands(page: &str) -> String {
    let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let scripts = blocks.filter(|(language, _)| *language != "yaml").map(|(language, script)| {
        assert_eq!(language, "sh", "a block that this test would not run:\n{script}");
        script
    });
    scripts.collect()
}

/// What an `icp.yaml` needs in order to use the network at `url`.
fn local_network(url: &str) -> String {
    format!("networks: [{{ name: local, mode: connected, url: '{url}', root-key: fetch }}]")
}

/// The repository's `icp.yaml` in a scratch project whose local network is `url`. The harness has
/// run the real `scripts/build`, so the one here only puts its result in place.
fn project(url: &str) -> Icp {
    let icp = Icp::new();
    let manifest = fs::read_to_string(root().join("icp.yaml")).unwrap();
    fs::write(icp.folder().join("icp.yaml"), manifest + &local_network(url)).unwrap();
    fs::write(icp.folder().join("built.wasm.gz"), wasm("notify")).unwrap();
    fs::write(icp.folder().join("build"), BUILD).unwrap();
    icp.shell(
        "mkdir scripts dist
         mv build scripts
         chmod +x scripts/build
         icp identity new admin --storage plaintext
         icp identity default admin",
    );
    icp
}

/// A project that is linked to an empty canister, which its identity controls.
fn linked_project() -> (World, Icp, Principal) {
    let mut world = World::at_wall_clock();
    let icp = project(&world.go_live());
    let admin = Principal::from_text(icp.shell("icp identity principal").trim()).unwrap();
    world.notify = world.pic.create_canister_with_settings(Some(operator()), None);
    world.pic.set_controllers(world.notify, Some(operator()), vec![admin]).unwrap();
    icp.shell(&format!("icp canister link notify {}", world.notify));
    (world, icp, admin)
}

#[test]
fn an_install_argument_that_would_be_dropped_fails_the_install() {
    let (world, icp, admin) = linked_project();
    for field in ["max_rows = opt 100", "maxrows = opt (100 : nat32)"] {
        let deploy =
            format!("icp deploy notify --mode install --args '(opt record {{ {field} }})'");
        let output = icp.shell(&format!("! {deploy} 2>&1"));
        assert!(output.contains("nat32"), "{output}");
    }
    assert_eq!(world.pic.canister_status(world.notify, Some(admin)).unwrap().module_hash, None);
}

#[test]
fn every_command_on_the_page_works() {
    let (world, icp, admin) = linked_project();
    let output =
        icp.shell(&format!("dfx() {{ icp \"$@\"; }}\n{}", commands(&page("operating.md"))));
    assert!(!output.contains("Err ="), "a call was refused:\n{output}");
    let rotated = icp.shell("icp identity principal --identity backup-2");
    for shown in ["Hello from backup", rotated.trim(), "notify_inboxes 1"] {
        assert!(output.contains(shown), "expected {shown:?} in:\n{output}");
    }

    let status = world.pic.canister_status(world.notify, Some(admin)).unwrap();
    let hash: String =
        status.module_hash.unwrap().iter().map(|byte| format!("{byte:02x}")).collect();
    let [first, second] = ["built.wasm.gz", "dist/notify.wasm.gz"]
        .map(|file| icp.shell(&format!("shasum -a 256 {file}"))[..64].to_owned());
    assert!(output.contains(&first) && hash == second && first != second, "{hash}:\n{output}");

    // All of this but the thresholds was set before the upgrade.
    let admin_calls = world.caller(admin);
    assert_eq!(admin_calls.rows()[0].title, "Hello from backup");
    assert_eq!(admin_calls.producers(None), []);
    let [start, end, zone] = ["22:00", "07:00", "Europe/Zurich"].map(String::from);
    let expected = Settings {
        operators: Some(vec![admin]),
        alert_recipients: Some(vec![admin]),
        max_rows: Some(100),
        read_retention_days: Some(30),
        default_quiet_hours: Some(QuietHours { start, end, zone }),
        runway_thresholds_days: Some(vec![60, 14, 3]),
        ..World::new().operator().settings()
    };
    assert_eq!(admin_calls.settings(), expected);
}

#[test]
fn the_watchdogs_page_gets_a_canister_watched() {
    let (world, icp, admin) = linked_project();
    let backend = world.install_puppet();
    world.pic.set_controllers(backend, Some(operator()), vec![admin]).unwrap();
    icp.shell("icp deploy notify --mode install --args '(null)'");

    let page = page("watchdog.md");
    let setup = commands(page.split_once("## What admins get").unwrap().0);
    let output = icp.shell(&setup.replace("rrkah-fqaaa-aaaaa-aaaaq-cai", &backend.to_text()));
    assert!(!output.contains("Err ="), "a call was refused:\n{output}");
    world.tick_until("the canister is sampled", || {
        world.caller(admin).runway("ops", "shop").unwrap().canisters[0].cycles.is_some()
    });
}

#[test]
fn the_page_names_exactly_the_metrics_that_are_served() {
    fn names(text: &str) -> BTreeSet<&str> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        words.filter(|word| word.starts_with("notify_")).collect()
    }
    // The shortest runway is served only once a canister has one.
    let world = World::new();
    let (canisters, id) = (vec![world.notify], String::from("own"));
    let project = Project { name: id.clone(), id, canisters, ..Project::default() };
    world.register("ops").watch_project(project).unwrap();
    world.advance(HOUR);
    assert_eq!(names(&page("operating.md")), names(&world.metrics().text));
}

#[test]
fn dfx_json_names_what_the_build_makes() {
    let manifest: serde_json::Value =
        serde_json::from_slice(&fs::read(root().join("dfx.json")).unwrap()).unwrap();
    let path = |field: &str| root().join(manifest["canisters"]["notify"][field].as_str().unwrap());
    assert_eq!(path("wasm"), notify_tests::wasm_path("notify"));
    assert!(path("build").is_file() && path("candid").is_file());
}
