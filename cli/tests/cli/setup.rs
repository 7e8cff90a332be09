//! A live canister, a key, and ways to run the binary.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use candid::Principal;
use notify_tests::{World, user};
use notify_types::{Notification, ProducerArgs};
use serde_json::Value;
use tempfile::TempDir;

/// A canister in which the key in `key.pem` owns the producer "backup", whose default recipient is
/// user 1.
pub struct Live {
    pub world: World,
    pub url: String,
    pub me: Principal,
    pub key: Key,
}

impl Live {
    pub fn new() -> Self {
        Self::with_producer(|_| {})
    }

    pub fn with_producer(change: impl FnOnce(&mut ProducerArgs)) -> Self {
        let key = Key::new();
        let me = key.principal();
        let mut world = World::at_wall_clock();
        let mut producer = ProducerArgs::new("backup", me);
        producer.default_recipients = Some(vec![user(1)]);
        change(&mut producer);
        world.register_with(producer);
        Self { url: world.go_live(), world, me, key }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.key.command(args);
        command.env("NOTIFY_URL", &self.url).env("NOTIFY_CANISTER", self.world.notify.to_text());
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        run(&mut self.command(args))
    }

    /// Runs a shell script in the key's folder. In it, "$NOTIFY" is the binary.
    pub fn script(&self, script: &str) -> Ran {
        let notify = self.command(&[]);
        let settings = notify.get_envs().filter_map(|(name, value)| Some((name, value?)));
        let mut shell = Command::new("sh");
        shell.env_clear().envs(settings).env("PATH", env::var_os("PATH").unwrap());
        shell.env("NOTIFY", notify.get_program()).current_dir(&self.key.folder);
        run(shell.args(["-ec", script]))
    }

    /// Fails unless all of `input` could be written.
    pub fn pipe(&self, args: &[&str], input: &[u8]) -> Ran {
        let mut child = self.command(args).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).expect("the writer's pipe stays open");
        child.wait_with_output().unwrap().into()
    }

    /// The default recipient's rows.
    pub fn rows(&self) -> Vec<Notification> {
        self.world.user(1).rows()
    }

    pub fn newest(&self) -> Notification {
        self.rows().remove(0)
    }
}

/// A private key in a scratch folder.
pub struct Key {
    folder: TempDir,
}

impl Key {
    pub fn new() -> Self {
        Self::made_by("openssl ecparam -name secp256k1 -genkey -out key.pem")
    }

    /// `script` runs in the folder and leaves `key.pem` there.
    pub fn made_by(script: &str) -> Self {
        let key = Self { folder: TempDir::new().unwrap() };
        key.shell(script);
        key
    }

    pub fn shell(&self, script: &str) -> Vec<u8> {
        let output = Command::new("sh").args(["-ec", script]).current_dir(&self.folder).output();
        let Output { status, stdout, stderr } = output.unwrap();
        assert!(status.success(), "{script}: {}", String::from_utf8_lossy(&stderr));
        stdout
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("key.pem")
    }

    /// Worked out from openssl's reading of the key, not from the binary's.
    pub fn principal(&self) -> Principal {
        Principal::self_authenticating(self.shell("openssl pkey -in key.pem -pubout -outform DER"))
    }

    pub fn command(&self, args: &[&str]) -> Command {
        notify(&self.path(), args)
    }
}

/// The binary, with nothing inherited. It is aimed at a loopback port on which nothing can listen,
/// so that no test falls back on the main network.
pub fn notify(identity: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_notify"));
    command.env_clear().env("NOTIFY_URL", "http://127.0.0.1:0").env("NOTIFY_IDENTITY", identity);
    command.args(args).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    /// The one line of output, on the stream where that exit code puts it.
    #[track_caller]
    pub fn line(&self, code: i32) -> &str {
        match code {
            0 | 3 => self.only(code, &self.stdout),
            _ => self.only(code, &self.stderr),
        }
    }

    #[track_caller]
    pub fn says(&self, code: i32, part: &str) {
        assert!(self.line(code).contains(part), "expected {part:?} in {self:?}");
    }

    #[track_caller]
    pub fn json(&self, code: i32) -> Value {
        serde_json::from_str(self.only(code, &self.stdout)).unwrap()
    }

    #[track_caller]
    fn only<'a>(&self, code: i32, stream: &'a str) -> &'a str {
        assert_eq!(self.code, Some(code), "{self:?}");
        assert_eq!(self.stdout.len() + self.stderr.len(), stream.len(), "{self:?}");
        assert_eq!(stream.lines().count(), 1, "{self:?}");
        stream.strip_suffix('\n').expect("the line ends")
    }
}
