//! Random operations, played against the real storage and against a plain model of the rules.
//!
//! `NOTIFY_MODEL_GAMES=1000 cargo test -p notify-canister model` plays a million.

mod dice;
mod inbox;
mod jobs;
mod reads;
mod sends;
mod service;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use candid::Principal;
use dice::{Dice, USERS};
use notify_types::{Settings, Timestamp};
use service::{MAX_ROWS, Service};

use super::{Canister, START, operator, principal};
use crate::api::reading;
use crate::api::settings;
use crate::model::time::{DAY, HOUR};
use crate::work::budget::Budget;
use crate::work::retention;

const OPERATIONS_A_GAME: u32 = 1000;
/// Seeds that once failed. They are always played.
const KEPT_SEEDS: [u64; 0] = [];

struct Game {
    real: Canister,
    model: Service,
    dice: Dice,
    used_ids: BTreeSet<(Principal, u64)>,
    latest_stamps: BTreeMap<Principal, Timestamp>,
}

impl Game {
    fn new(seed: u64) -> Self {
        Self {
            real: Canister::install(Settings {
                max_rows: Some(MAX_ROWS as u32),
                ..Settings::default()
            }),
            model: Service { now: START, retention_days: 7, ..Service::default() },
            dice: Dice::new(seed),
            used_ids: BTreeSet::new(),
            latest_stamps: BTreeMap::new(),
        }
    }

    fn play_one(&mut self) {
        match self.dice.below(200) {
            0 => self.purge_producer(),
            1..4 => self.converse(),
            4..50 => self.append(),
            50..62 => self.append_batch(),
            62..100 => self.fan_out(),
            100..108 => self.retract(),
            108..120 => self.change_topic(),
            120..145 => {
                let steps = self.dice.below(16);
                self.run_jobs(steps);
            }
            145..160 => self.read_or_dismiss(),
            160..164 => self.change_mutes(),
            164..169 => self.change_quiet_hours(),
            169..186 => {
                let span = self.dice.span();
                self.pass(span);
            }
            186..191 => {
                let steps = self.dice.below(6);
                self.run_retention(steps);
            }
            191..193 => self.purge(),
            193..196 => self.real.upgrade(),
            196..198 => self.change_settings(),
            198 => self.erase(),
            _ => self.remove_producer(),
        }
        (0..USERS).for_each(|user| self.compare_inbox(principal(user)));
        self.real.store.audit(&everyone(), None);
    }

    fn pass(&mut self, nanos: u64) {
        self.model.pass(nanos);
        self.real.now += nanos;
    }

    fn run_retention(&mut self, steps: u64) {
        retention::run_slice(
            &mut self.real.store,
            self.real.now,
            &mut Budget::for_slice(steps, || 0),
        );
    }

    /// After a whole sweep, nothing is stored that was due a period of the queue before it.
    fn purge(&mut self) {
        let due_by = self.real.now;
        self.pass(6 * HOUR);
        self.run_retention(u64::MAX);
        self.real.store.audit(&everyone(), Some(due_by));
    }

    fn change_settings(&mut self) {
        let days = self.dice.pick(&[1, 2, 7, 200]);
        let (quiet, hours) = self.dice.maybe(50, Dice::quiet).unzip();
        let changes = Settings {
            read_retention_days: Some(days),
            default_quiet_hours: hours,
            ..Settings::default()
        };
        self.real.call(operator(), |call| settings::update_settings(call, changes)).unwrap();
        self.model.retention_days = days.into();
        self.model.default_quiet = quiet.or(self.model.default_quiet);
        self.model.pass(0);
    }

    /// With every job run and every inbox erased, all space must come back.
    fn wind_down(&mut self) {
        while self.real.store.jobs.unfinished() > 0 {
            self.run_jobs(1);
        }
        for user in everyone() {
            self.real.call(user, reading::erase_inbox).unwrap();
        }
        self.pass(8 * DAY);
        self.run_retention(u64::MAX);
        let members =
            self.model.producers.values().flat_map(|producer| producer.topics.values().flatten());
        assert_eq!(self.real.store.topics.members.count(), members.count() as u64);
        self.real.store.audit_empty();
    }
}

/// The operator gets the notices about rates.
fn everyone() -> Vec<Principal> {
    (0..USERS).map(principal).chain([operator()]).collect()
}

#[test]
fn random_operations_agree_with_the_model() {
    let games = std::env::var("NOTIFY_MODEL_GAMES").map_or(4, |games| games.parse().unwrap());
    for seed in KEPT_SEEDS.into_iter().chain(0..games) {
        let mut game = Game::new(seed);
        for step in 0..OPERATIONS_A_GAME {
            let played = catch_unwind(AssertUnwindSafe(|| game.play_one()));
            assert!(played.is_ok(), "seed {seed} fails at step {step}; add it to KEPT_SEEDS");
        }
        assert!(
            catch_unwind(AssertUnwindSafe(|| game.wind_down())).is_ok(),
            "seed {seed} fails to wind down"
        );
    }
}
