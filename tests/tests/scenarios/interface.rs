//! What the wasm declares, against candid/notify.did.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;

use candid_parser::utils::CandidSource;
use flate2::read::GzDecoder;
use wasmparser::{Parser, Payload};

use crate::support::*;

/// The method through which notify's timers call it.
pub const TIMER_EXECUTOR: &str = "<notify internal> timer";

fn module() -> Vec<u8> {
    let mut module = Vec::new();
    GzDecoder::new(&wasm("notify")[..]).read_to_end(&mut module).unwrap();
    module
}

fn exports() -> Vec<String> {
    let module = module();
    let section = Parser::new(0).parse_all(&module).find_map(|payload| match payload.unwrap() {
        Payload::ExportSection(section) => Some(section),
        _ => None,
    });
    section.unwrap().into_iter().map(|export| export.unwrap().name.to_owned()).collect()
}

/// The name of each method that the wasm exports, and whether it is a query.
pub fn exported_methods() -> BTreeSet<(String, bool)> {
    let method = |export: &String| {
        let (kind, name) = export.split_once(' ')?;
        Some((name.to_owned(), kind != "canister_update"))
    };
    exports().iter().filter_map(method).collect()
}

fn did() -> String {
    fs::read_to_string(root().join("candid/notify.did")).unwrap()
}

#[test]
fn the_wasm_carries_notify_did_as_its_public_candid_service() {
    let module = module();
    let embedded = Parser::new(0).parse_all(&module).find_map(|payload| match payload.unwrap() {
        Payload::CustomSection(section) if section.name() == "icp:public candid:service" => {
            Some(str::from_utf8(section.data()).unwrap())
        }
        _ => None,
    });
    assert_eq!(embedded, Some(did().as_str()));
}

#[test]
fn the_wasm_exports_the_methods_of_notify_did_and_no_test_hook() {
    let (env, service) = CandidSource::Text(&did()).load().unwrap();
    let service = service.unwrap();
    let methods = env.as_service(&service).unwrap().iter();
    let declared =
        methods.map(|(name, func)| (name.clone(), env.as_func(func).unwrap().is_query()));
    assert_eq!(exported_methods(), declared.chain([(TIMER_EXECUTOR.into(), false)]).collect());
}

#[test]
fn the_wasm_has_no_pre_upgrade_that_could_block_an_upgrade() {
    let exports = exports();
    assert!(exports.contains(&"canister_post_upgrade".into()));
    assert!(!exports.contains(&"canister_pre_upgrade".into()));
}
