//! A test producer, and what the tests ask of it.

use std::ops::Range;

use candid::utils::{ArgumentDecoder, ArgumentEncoder};
use candid::{Principal, encode_args, encode_one};
use notify_client::{BatchItem, ProducerArgs, Settings, Status, Timestamp};
use notify_tests::{World, event, operator, user, wasm};
use pocket_ic::{query_candid_as, update_candid_as};

pub const PRODUCER: &str = "app";

/// The settings of the outbox; what is absent has the client's default.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub capacity: Option<u64>,
    pub linger_seconds: Option<u64>,
    pub timeout_seconds: Option<u32>,
}

impl Options {
    pub fn settings(self) -> Option<(Option<u64>, Option<u64>, Option<u32>)> {
        Some((self.capacity, self.linger_seconds, self.timeout_seconds))
    }

    fn install_arg(self, notify: Option<Principal>) -> Vec<u8> {
        encode_args((notify, self.settings())).unwrap()
    }
}

/// A world whose inboxes hold 500 rows.
pub fn world() -> World {
    World::with_settings(Settings { max_rows: Some(500), ..Settings::default() })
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

/// `tests/canisters/test_producer`.
pub struct Producer<'w> {
    pub world: &'w World,
    pub id: Principal,
}

impl<'w> Producer<'w> {
    /// Registered, and with the default settings.
    pub fn new(world: &'w World) -> Self {
        Self::with(world, Options::default())
    }

    pub fn with(world: &'w World, options: Options) -> Self {
        let producer = Self::unregistered(world, world.notify, options);
        world.register_with(ProducerArgs::new(PRODUCER, producer.id));
        producer
    }

    pub fn unregistered(world: &'w World, notify: Principal, options: Options) -> Self {
        Self { world, id: world.install("test-producer", options.install_arg(Some(notify))) }
    }

    /// A producer whose calls pass through a go-between, which notify takes for the producer.
    pub fn behind_go_between(world: &'w World, options: Options) -> (Self, GoBetween<'w>) {
        let id = world.install("go-between", encode_one(world.notify).unwrap());
        world.register_with(ProducerArgs::new(PRODUCER, id));
        (Self::unregistered(world, id, options), GoBetween { world, id })
    }

    #[track_caller]
    pub fn ask<R>(&self, method: &str, args: impl ArgumentEncoder) -> R
    where
        R: for<'a> ArgumentDecoder<'a>,
    {
        update_candid_as(&self.world.pic, self.id, operator(), method, args).unwrap()
    }

    #[track_caller]
    pub fn tell(&self, method: &str, args: impl ArgumentEncoder) {
        self.ask(method, args)
    }

    #[track_caller]
    pub fn send(&self, items: Vec<BatchItem>) {
        self.tell("send", (items,));
    }

    pub fn status(&self) -> Status {
        let (status,) =
            query_candid_as(&self.world.pic, self.id, operator(), "status", ()).unwrap();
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

    /// Upgrades without naming notify again.
    pub fn upgrade(&self, options: Options) {
        self.world.stop(self.id);
        let (wasm, arg) = (wasm("test-producer"), options.install_arg(None));
        self.world.pic.upgrade_canister(self.id, wasm, arg, Some(operator())).unwrap();
        self.world.restart(self.id);
    }

    pub fn reinstall(&self) {
        let arg = Options::default().install_arg(Some(self.world.notify));
        let pic = &self.world.pic;
        pic.reinstall_canister(self.id, wasm("test-producer"), arg, Some(operator())).unwrap();
    }

    pub fn log(&self) -> String {
        let records = self.world.pic.fetch_canister_logs(self.id, operator()).unwrap();
        records.into_iter().map(|line| String::from_utf8(line.content).unwrap() + "\n").collect()
    }
}

/// `tests/canisters/go_between`.
pub struct GoBetween<'w> {
    world: &'w World,
    pub id: Principal,
}

pub struct Seen {
    pub method: String,
    pub time: Timestamp,
    pub bytes: u64,
}

impl GoBetween<'_> {
    pub fn set_fault(&self, fault: &str) {
        update_candid_as(&self.world.pic, self.id, operator(), "set_fault", (fault,)).unwrap()
    }

    pub fn calls(&self) -> Vec<Seen> {
        let (calls,): (Vec<(String, u64, u64)>,) =
            query_candid_as(&self.world.pic, self.id, operator(), "calls", ()).unwrap();
        calls.into_iter().map(|(method, time, bytes)| Seen { method, time, bytes }).collect()
    }

    pub fn methods(&self) -> Vec<String> {
        self.calls().into_iter().map(|call| call.method).collect()
    }
}
