//! Native tests of the real rules and storage, with time and caller as arguments.

mod cleaning;
mod collisions;
mod layers;
mod model;
mod quiet_hours;
mod walks;

use candid::Principal;
use ic_stable_structures::DefaultMemoryImpl;
use notify_types::{Error, Settings, Timestamp};
use proptest::test_runner::{Config, RngSeed};

use crate::api::access::{Call, Caller, Request, Role, serve};
use crate::api::billing::Purpose;
use crate::api::settings;
use crate::model::time::SECOND;
use crate::storage::Store;
use crate::work::budget::Budget;

/// 2027-01-01.
const START: Timestamp = 1_798_761_600 * SECOND;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn principal(n: u8) -> Principal {
    Principal::from_slice(&[n; 29])
}

fn operator() -> Principal {
    principal(200)
}

/// A store, its memory and a clock.
struct Canister {
    memory: DefaultMemoryImpl,
    store: Store,
    now: Timestamp,
}

impl Canister {
    fn install(settings: Settings) -> Self {
        let memory = DefaultMemoryImpl::default();
        let mut store = Store::open(memory.clone()).unwrap();
        settings::install(&mut store, operator(), settings, START).unwrap();
        Self { memory, store, now: START }
    }

    fn upgrade(&mut self) {
        self.store = Store::open(self.memory.clone()).unwrap();
    }

    fn call<Who: Role, T>(
        &mut self,
        principal: Principal,
        handler: impl FnOnce(Call<Who>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.call_within(u64::MAX, principal, handler)
    }

    /// A call with the budget for so many recipients.
    fn call_within<Who: Role, T>(
        &mut self,
        steps: u64,
        principal: Principal,
        handler: impl FnOnce(Call<Who>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (caller, budget) =
            (Caller { principal, is_controller: false }, Budget::for_call(steps, || 0));
        let request =
            Request { caller, now: self.now, purpose: Purpose::Changes, fee: || 0, budget };
        serve(&mut self.store, request, handler)
    }

    fn run_jobs(&mut self, steps: u64) {
        crate::work::turns::run_slice(
            &mut self.store,
            self.now,
            &mut Budget::for_slice(steps, || 0),
        );
    }
}
