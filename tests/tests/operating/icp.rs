//! The real `icp` CLI, kept away from the user's own identities and settings.

use std::env::{self, consts};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use notify_tests::root;
use tempfile::TempDir;

/// A scratch folder that is both the home and the working directory of `icp`.
pub struct Icp {
    folder: TempDir,
    bin: PathBuf,
}

impl Icp {
    pub fn new() -> Self {
        static BIN: LazyLock<PathBuf> = LazyLock::new(installed);
        let icp = Self { folder: TempDir::new().expect("a scratch folder"), bin: BIN.clone() };
        icp.shell("icp settings update-check disabled");
        icp
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a bash script that has `icp` on its path and must succeed. Returns its standard output.
    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let path = format!("{}:{}", self.bin.display(), env::var("PATH").expect("PATH is set"));
        let output = Command::new("bash")
            .args(["-euxo", "pipefail", "-c", script])
            .current_dir(self.folder())
            .env_clear()
            .envs([("HOME", self.folder()), ("ICP_HOME", &self.folder().join("icp-home"))])
            .envs([("PATH", &*path), ("DO_NOT_TRACK", "1"), ("npm_config_offline", "true")])
            .output()
            .expect("bash runs");
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(output.status.success(), "the script failed:\n{stdout}\n{stderr}");
        stdout
    }
}

/// The folder of the binary that `tests/tools` pins, which is installed if it is missing.
fn installed() -> PathBuf {
    let tools = root().join("tests/tools");
    let os = if consts::OS == "macos" { "darwin" } else { consts::OS };
    let cpu = if consts::ARCH == "aarch64" { "arm64" } else { "x64" };
    let bin = tools.join(format!("node_modules/@icp-sdk/icp-cli-{os}-{cpu}/bin"));

    let npm = Command::new(root().join("scripts/install-tools")).output().expect("the script runs");
    let errors = String::from_utf8_lossy(&npm.stderr);
    assert!(bin.join("icp").exists(), "npm installed no icp for {os}-{cpu}:\n{errors}");
    bin
}
