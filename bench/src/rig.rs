//! One canister on a subnet of its own, its users, and the meter that workloads read.

use candid::{Principal, encode_one};
use notify_replica::{CanisterInstallMode, Footprint, Subnet, Usage};
use notify_tests::operator;
use notify_types::{ProducerArgs, Quota, Rate, Settings};

use crate::figures::{Cost, Sheet, Value};
use crate::traffic::Traffic;

pub const SECOND: u64 = 1_000_000_000;
pub const MINUTE: u64 = 60 * SECOND;
pub const HOUR: u64 = 60 * MINUTE;
pub const DAY: u64 = 24 * HOUR;
/// Midnight UTC on 1 January 2027.
const START: u64 = 1_798_761_600 * SECOND;
pub const AMPLE_CYCLES: u128 = 1 << 60;
/// How many times an operation on one inbox is run for its mean.
pub const SAMPLES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Design {
    Notify,
    /// An inbox with no gate or retention.
    Peer,
    /// It stores nothing, so its answers are not checked.
    Floor,
}

/// A module to measure.
pub struct Subject {
    pub wasm: Vec<u8>,
    pub design: Design,
}

/// The size of a workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::Args)]
pub struct Shape {
    #[arg(long, default_value_t = Shape::STANDARD.inboxes)]
    pub inboxes: usize,
    /// Rows in a full inbox.
    #[arg(long, default_value_t = Shape::STANDARD.max_rows)]
    pub max_rows: u32,
    #[arg(long, default_value_t = Shape::STANDARD.body_bytes)]
    pub body_bytes: usize,
    #[arg(long, default_value_t = Shape::STANDARD.seed)]
    pub seed: u32,
}

impl Shape {
    pub const STANDARD: Self = Self { inboxes: 2000, max_rows: 50, body_bytes: 70, seed: 1 };

    pub const fn of(inboxes: usize) -> Self {
        Self { inboxes, ..Self::STANDARD }
    }
}

pub struct Rig<'a> {
    pub subject: &'a Subject,
    pub shape: Shape,
    pub subnet: Subnet,
    pub canister: Principal,
    pub producer: Principal,
    pub users: Vec<Principal>,
    pub traffic: Traffic,
    pub sheet: Sheet,
}

impl<'a> Rig<'a> {
    /// With a producer that meets neither its rate nor its quota, and users whose inboxes are empty.
    pub fn new(subject: &'a Subject, shape: Shape) -> Self {
        let mut subnet = Subnet::default();
        subnet.round_nanos = SECOND / 10;
        subnet.skip_to(START);
        let canister = subnet.create(operator(), AMPLE_CYCLES);
        let mut traffic = Traffic::new(shape.seed, shape.body_bytes);
        let users = traffic.principals(shape.inboxes);
        let (producer, sheet) = (notify_tests::owner("bench"), Sheet::default());
        let mut rig = Self { subject, shape, subnet, canister, producer, users, traffic, sheet };

        let settings = Settings { max_rows: Some(shape.max_rows), ..Settings::default() };
        rig.install(CanisterInstallMode::Install, Some(settings));
        rig.subnet.advance(MINUTE);
        if subject.design == Design::Notify {
            rig.register("bench", producer);
        }
        rig
    }

    fn install(&mut self, mode: CanisterInstallMode, settings: Option<Settings>) {
        let arg = encode_one(settings).expect("settings encode");
        let installed =
            self.subnet.install(self.canister, operator(), mode, &self.subject.wasm, arg);
        installed.expect("the module installs");
    }

    pub fn register(&mut self, name: &str, owner: Principal) {
        let rate = Some(Rate { burst: u32::MAX, per_day: u32::MAX });
        let quota = Some(Quota { bytes_per_day: Some(u64::MAX), cycles_per_day: Some(u64::MAX) });
        self.done(
            operator(),
            "set_producer",
            (ProducerArgs { rate, quota, ..ProducerArgs::new(name, owner) },),
        );
    }

    /// Up to `count` users, each once.
    pub fn some_users(&mut self, count: usize) -> Vec<Principal> {
        self.traffic.sample(&self.users, count)
    }

    /// Gives each user `rows` more rows, in batches whose recipients are in no order.
    pub fn fill(&mut self, rows: u32) {
        for _ in 0..rows {
            for recipients in self.some_users(usize::MAX).chunks(100) {
                let items = self.traffic.batch(recipients, Traffic::event);
                self.append_batch(items);
                self.subnet.advance(SECOND);
            }
        }
    }

    #[track_caller]
    pub fn expect<T: PartialEq + std::fmt::Debug>(&self, got: T, wanted: T) {
        if self.subject.design != Design::Floor {
            assert_eq!(got, wanted, "a wrong answer, so the figures would mean nothing");
        }
    }

    pub fn take_usage(&mut self) -> Usage {
        self.subnet.take_usage(self.canister).expect("the canister exists")
    }

    pub fn footprint(&mut self) -> Footprint {
        self.subnet.footprint(self.canister).expect("the canister exists")
    }

    /// Waits until five past an hour, which is clear of earlier work and of periodic timers, and
    /// zeroes the meter.
    pub fn start_meter(&mut self) {
        self.subnet.advance(HOUR - self.subnet.time() % HOUR + 5 * MINUTE);
        self.take_usage();
    }

    /// Lets the timers that the work has set run for half an hour, and reads the meter.
    pub fn stop_meter(&mut self) -> Usage {
        self.subnet.advance(30 * MINUTE);
        self.take_usage()
    }

    pub fn record(&mut self, name: &str, usage: Usage, items: usize) {
        self.sheet.push(name, Value::Cost(Cost::each(usage, Usage::default(), items)));
    }

    /// Runs `operation` on each input, a second apart, and records the mean cost of a run.
    pub fn time<T>(
        &mut self,
        name: &str,
        inputs: impl IntoIterator<Item = T>,
        operation: impl FnMut(&mut Self, T),
    ) {
        self.time_each(name, 1, inputs, operation);
    }

    /// As [`time`](Self::time), for each of the `items` that one run handles.
    pub fn time_each<T>(
        &mut self,
        name: &str,
        items: usize,
        inputs: impl IntoIterator<Item = T>,
        mut operation: impl FnMut(&mut Self, T),
    ) {
        self.start_meter();
        let mut runs = 0;
        for input in inputs {
            operation(self, input);
            self.subnet.advance(SECOND);
            runs += 1;
        }
        let usage = self.stop_meter();
        self.record(name, usage, runs * items);
    }

    /// As [`time`](Self::time), on a fresh sample of users.
    pub fn time_users(&mut self, name: &str, operation: impl FnMut(&mut Self, Principal)) {
        let users = self.some_users(SAMPLES);
        self.time(name, users, operation);
    }

    /// What timers use in `days` with no calls.
    pub fn wait(&mut self, days: u64) -> Usage {
        self.take_usage();
        self.subnet.advance(days * DAY);
        self.take_usage()
    }

    /// Records the work that was left to timers: what the next `days` take beyond as many idle ones.
    pub fn time_deferred(&mut self, name: &str, items: usize, days: u64) {
        let (busy, idle) = (self.wait(days), self.wait(days));
        self.sheet.push(name, Value::Cost(Cost::each(busy, idle, items)));
    }

    pub fn time_upgrade(&mut self) {
        // An upgrade restarts the periodic timers, which must stay on the hour.
        self.subnet.advance(DAY - self.subnet.time() % DAY);
        self.take_usage();
        self.install(CanisterInstallMode::Upgrade(None), None);
        let usage = self.take_usage();
        self.record("upgrade", usage, 1);
    }

    /// Records the stable bytes written since `earlier`, for each of `items`.
    pub fn record_bytes(&mut self, name: &str, earlier: u64, items: usize) {
        let written = self.footprint().stable_written - earlier;
        self.sheet.push(name, Value::Bytes((written as f64 / items as f64).round() as u64));
    }

    pub fn record_heap(&mut self, name: &str) -> u64 {
        let heap = self.footprint().heap;
        self.sheet.push(name, Value::Bytes(heap));
        heap
    }
}
