use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

/// The canisters that are written in Motoko, and their sources.
const MOTOKO: [(&str, &str); 2] = [
    ("test-producer-motoko", "tests/motoko/Producer.mo"),
    ("auction", "examples/auction/Auction.mo"),
];

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is inside the repository")
}

/// The path of `dist/NAME.wasm.gz`, built first unless this process has done so or
/// `NOTIFY_SKIP_BUILD` is set. `name` is "notify", the package of an example or a test canister,
/// or the name of one in Motoko.
pub fn wasm_path(name: &str) -> PathBuf {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

    let path = root().join(format!("dist/{name}.wasm.gz"));
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if env::var_os("NOTIFY_SKIP_BUILD").is_none() && !built.contains(name) {
        let build = match MOTOKO.iter().find(|(known, _)| *known == name) {
            Some((_, source)) => Command::new(root().join("scripts/compile-motoko"))
                .args([&root().join(source), &path])
                .output(),
            None => Command::new(root().join("scripts/build"))
                .args((name != "notify").then_some(name))
                .output(),
        };
        let build = build.expect("the build script runs");
        let errors = String::from_utf8_lossy(&build.stderr);
        assert!(build.status.success(), "could not build {name}:\n{errors}");
        built.insert(name.to_owned());
    }
    path
}

/// The gzipped module at [`wasm_path`].
pub fn wasm(name: &str) -> Vec<u8> {
    let path = wasm_path(name);
    fs::read(&path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}
