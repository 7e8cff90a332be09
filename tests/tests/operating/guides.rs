//! docs/motoko.md and docs/your-project.md, followed as a newcomer would.

use std::fs;
use std::os::unix::fs::symlink;

use candid::Principal;
use notify_tests::{World, operator, root};

use crate::icp::Icp;
use crate::{local_network, page};

/// Each code block: the paragraph before it, its language, and its text.
fn blocks(page: &str) -> Vec<(&str, &str, &str)> {
    let parts: Vec<_> = page.split("```").collect();
    let blocks = parts.chunks_exact(2).map(|pair| {
        let (language, text) = pair[1].split_once('\n').unwrap();
        (pair[0].trim_end().rsplit("\n\n").next().unwrap(), language, text)
    });
    blocks.collect()
}

/// A scratch project on a live world, with the files of the pages in it.
struct Project {
    world: World,
    icp: Icp,
    url: String,
    admin: Principal,
}

impl Project {
    fn new(pages: &[&str]) -> Self {
        let (mut world, icp) = (World::at_wall_clock(), Icp::new());
        let url = world.go_live();
        for (lead, _, text) in pages.iter().flat_map(|page| blocks(page)) {
            if let Some(name) = lead.strip_prefix('`').and_then(|lead| lead.strip_suffix("`:")) {
                let network = if name == "icp.yaml" { local_network(&url) } else { String::new() };
                fs::write(icp.folder().join(name), format!("{text}{network}")).unwrap();
            }
        }
        symlink(root().join("tests/tools/node_modules"), icp.folder().join("node_modules"))
            .unwrap();
        icp.shell("icp identity new admin --storage plaintext; icp identity default admin");
        let admin = Principal::from_text(icp.shell("icp identity principal").trim()).unwrap();
        Self { world, icp, url, admin }
    }

    fn empty_canister(&self) -> Principal {
        let canister = self.world.pic.create_canister_with_settings(Some(operator()), None);
        self.world.pic.set_controllers(canister, Some(operator()), vec![self.admin]).unwrap();
        canister
    }

    /// Runs a script with the variables that the pages ask for.
    fn run(&self, script: &str) -> String {
        let (repository, notify, url) = (root().display(), self.world.notify, &self.url);
        let variables =
            format!("export NOTIFY_REPO='{repository}' NOTIFY={notify} NOTIFY_URL={url}");
        let output = self.icp.shell(&format!("{variables}\n{script}"));
        assert!(!output.contains("Err ="), "a call was refused:\n{output}");
        output
    }

    #[track_caller]
    fn expect_rows(&self, expected: &[(&str, &str)]) {
        let rows = || self.world.caller(self.admin).rows();
        self.world.tick_until("the rows have come", || rows().len() >= expected.len());
        let rows = rows();
        let rows: Vec<_> = rows.iter().map(|row| (&*row.producer, &*row.title)).collect();
        assert_eq!(rows, expected);
    }
}

fn commands(page: &str) -> Vec<&str> {
    blocks(page).into_iter().filter(|block| block.1 == "sh").map(|block| block.2).collect()
}

#[test]
fn the_motoko_guide_gets_to_a_first_notification() {
    let page = page("motoko.md");
    let project = Project::new(&[&page]);
    let (notify, controllers) = (project.world.notify, vec![operator(), project.admin]);
    project.world.pic.set_controllers(notify, Some(operator()), controllers).unwrap();
    project.run(&format!("icp canister link hello {}", project.empty_canister()));

    project.run(&commands(&page).concat());
    project.expect_rows(&[("hello", "Hello from Motoko")]);
}

#[test]
fn one_icp_deploy_installs_a_pinned_notify_beside_an_app() {
    let (motoko, page) = (page("motoko.md"), page("your-project.md"));
    let mut project = Project::new(&[&motoko, &page]);
    let (backend, notify) = (project.empty_canister(), project.empty_canister());
    project.world.notify = notify;

    // The stand-in has no cycles ledger to pay for new canisters.
    let script = (commands(&page).concat())
        .replace("canister create backend", &format!("canister link backend {backend}"))
        .replace("canister create notify", &format!("canister link notify {notify}"));
    assert_eq!(script.matches("icp deploy").count(), 1);
    project.run(&script);
    project.expect_rows(&[("reports", "Your report is ready"), ("my-app", "Hello from Motoko")]);

    let refusal = project.run("echo >>vendor/notify.wasm.gz; ! icp deploy notify 2>&1");
    assert!(refusal.contains("checksum"), "{refusal}");
}

#[test]
fn the_steps_of_the_dfx_json_make_what_it_installs() {
    let (motoko, page) = (page("motoko.md"), page("your-project.md"));
    let mut project = Project::new(&[&motoko, &page]);
    let (backend, notify) = (project.empty_canister(), project.empty_canister());
    project.world.notify = notify;
    let manifest = fs::read(project.icp.folder().join("dfx.json")).unwrap();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap();

    let mut builds = format!("export CANISTER_ID_BACKEND={backend} CANISTER_ID_NOTIFY={notify}\n");
    let mut installs = String::new();
    for (name, id) in [("backend", backend), ("notify", notify)] {
        let canister = &manifest["canisters"][name];
        for step in canister["build"].as_array().unwrap() {
            builds += &format!("{}\n", step.as_str().unwrap());
        }
        let (wasm, args, did) =
            (&canister["wasm"], &canister["init_arg_file"], &canister["candid"]);
        installs +=
            &format!("test -f {did}\nicp canister install {id} --wasm {wasm} --args-file {args}\n");
    }
    let pin = commands(&page)[0];
    project.run(&format!("{pin}{builds}{installs}icp canister call {backend} greet '()'"));
    project.expect_rows(&[("my-app", "Hello from Motoko")]);
}
