//! A test producer, and what the tests ask of it.

use std::ops::Range;

use candid::utils::{ArgumentDecoder, ArgumentEncoder};
use candid::{Principal, encode_args};
use notify_client::{BatchItem, ProducerArgs, Settings, Status};
use notify_tests::{World, event, operator, principal, user, wasm};
use pocket_ic::{RejectResponse, query_candid_as, update_candid_as};

pub const PRODUCER: &str = "app";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    Rust,
    /// Rust without ic-cdk-timers. Its function table differs from the other's.
    OwnTimer,
    Motoko,
}

impl Build {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rust => "test-producer",
            Self::OwnTimer => "test-producer-own-timer",
            Self::Motoko => "test-producer-motoko",
        }
    }
}

/// The settings of the outbox; what is absent has the client's default.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub capacity: Option<u64>,
    pub linger_seconds: Option<u64>,
    pub timeout_seconds: Option<u32>,
    pub producer: Option<&'static str>,
}

type Tuple = (Option<u64>, Option<u64>, Option<u32>, Option<&'static str>);

impl Options {
    pub fn lingering(seconds: u64) -> Self {
        Self { linger_seconds: Some(seconds), ..Self::default() }
    }

    pub fn settings(self) -> Option<Tuple> {
        Some((self.capacity, self.linger_seconds, self.timeout_seconds, self.producer))
    }

    pub fn install_arg(self, notify: Principal) -> Vec<u8> {
        encode_args((Some(notify), self.settings())).unwrap()
    }
}

/// A world whose inboxes hold 500 rows.
pub fn world() -> World {
    World::with_settings(Settings { max_rows: Some(500), ..Settings::default() })
}

/// Who calls the producer. It is no controller, as an app's users are not.
pub fn visitor() -> Principal {
    principal("visitor")
}

/// Events for user 1 whose subjects are their numbers.
pub fn numbered(numbers: Range<usize>) -> Vec<BatchItem> {
    let item = |n: usize| BatchItem { recipient: user(1), event: event("note", &n.to_string()) };
    numbers.map(item).collect()
}

/// Asserts that user 1 has exactly these [`numbered`] events, in this order, and each once.
#[track_caller]
pub fn assert_arrived(world: &World, numbers: impl IntoIterator<Item = usize>) {
    let rows = world.user(1).rows().into_iter().rev();
    let arrived: Vec<_> = rows.map(|row| (row.subject_ref.unwrap(), row.count)).collect();
    assert_eq!(arrived, numbers.into_iter().map(|n| (n.to_string(), 1)).collect::<Vec<_>>());
}

/// `tests/canisters/test_producer` or `tests/motoko/Producer.mo`.
pub struct Producer<'w> {
    pub world: &'w World,
    pub id: Principal,
    pub build: Build,
    /// Where it sends.
    pub notify: Principal,
}

impl<'w> Producer<'w> {
    /// Registered, and with the default settings.
    pub fn new(world: &'w World, build: Build) -> Self {
        Self::with(world, build, Options::default())
    }

    pub fn with(world: &'w World, build: Build, options: Options) -> Self {
        let producer = Self::unregistered(world, build, world.notify, options);
        world.register_with(ProducerArgs::new(PRODUCER, producer.id));
        producer
    }

    pub fn unregistered(
        world: &'w World,
        build: Build,
        notify: Principal,
        options: Options,
    ) -> Self {
        Self { world, id: world.install(build.name(), options.install_arg(notify)), build, notify }
    }

    #[track_caller]
    pub fn ask<R>(&self, method: &str, args: impl ArgumentEncoder) -> R
    where
        R: for<'a> ArgumentDecoder<'a>,
    {
        update_candid_as(&self.world.pic, self.id, visitor(), method, args).unwrap()
    }

    #[track_caller]
    pub fn tell(&self, method: &str, args: impl ArgumentEncoder) {
        self.ask(method, args)
    }

    /// Calls a method that must trap, and returns the reject's message.
    #[track_caller]
    pub fn fail(&self, method: &str, args: impl ArgumentEncoder) -> String {
        let answer = update_candid_as::<_, ()>(&self.world.pic, self.id, visitor(), method, args);
        answer.unwrap_err().reject_message
    }

    #[track_caller]
    pub fn send(&self, items: Vec<BatchItem>) {
        self.tell("send", (items,));
    }

    pub fn status(&self) -> Status {
        let (status,) = query_candid_as(&self.world.pic, self.id, visitor(), "status", ()).unwrap();
        status
    }

    /// Runs rounds, leaping over the waits between retries, until nothing waits.
    #[track_caller]
    pub fn drain(&self) {
        self.world.tick_until("the outbox is empty", || {
            self.leap_to_retry();
            self.status().waiting == 0
        });
    }

    pub fn leap_to_retry(&self) {
        if let Some(time) = self.status().retry_at.filter(|time| *time > self.world.now()) {
            self.world.jump_to(time);
        }
    }

    /// Runs rounds until the outbox is held up, and returns the cause.
    #[track_caller]
    pub fn hold_up(&self) -> String {
        self.world.tick_until("the outbox is held up", || self.status().held_up_by.is_some());
        self.status().held_up_by.unwrap()
    }

    /// Stops the canister for an upgrade.
    pub fn upgrade(&self, options: Options) {
        self.world.stop(self.id);
        self.upgrade_running(self.build, options).unwrap();
        self.world.restart(self.id);
    }

    pub fn upgrade_running(&self, to: Build, options: Options) -> Result<(), RejectResponse> {
        let (pic, wasm, arg) = (&self.world.pic, wasm(to.name()), options.install_arg(self.notify));
        match to {
            Build::Motoko => pic.upgrade_eop_canister(self.id, wasm, arg, Some(operator())),
            _ => pic.upgrade_canister(self.id, wasm, arg, Some(operator())),
        }
    }

    pub fn reinstall(&self) {
        let (wasm, arg) = (wasm(self.build.name()), Options::default().install_arg(self.notify));
        self.world.pic.reinstall_canister(self.id, wasm, arg, Some(operator())).unwrap();
    }

    pub fn log(&self) -> String {
        let records = self.world.pic.fetch_canister_logs(self.id, operator()).unwrap();
        records.into_iter().map(|line| String::from_utf8(line.content).unwrap() + "\n").collect()
    }
}
