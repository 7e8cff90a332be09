use std::ops::Range;

pub use candid::Principal;
use candid::{CandidType, encode_args, encode_one};
pub use notify_tests::*;
pub use notify_types::*;
use pocket_ic::common::rest::{RawEffectivePrincipal, RawMessageId};
use pocket_ic::{CanisterSettings, query_candid_as, update_candid_as};

pub const B: u128 = 1_000_000_000;
pub const T: u128 = 1000 * B;

/// Rows are sent by a timer, after the poll that calls for them.
const ROUNDS_TO_TELL: usize = 2;

/// The producer "cloud", which may send urgent rows.
pub fn cloud(world: &World) -> Caller<'_> {
    let args = ProducerArgs::new("cloud", owner("cloud"));
    world.register_with(ProducerArgs { level_cap: Some(Level::Urgent), ..args })
}

/// A project that user 1 administers.
pub fn project(id: &str, canisters: Vec<Principal>) -> Project {
    Project {
        id: id.into(),
        name: format!("Project {id}"),
        admins: vec![user(1)],
        canisters,
        billing_link: Some(format!("https://cloud.example/{id}/billing")),
        ..Project::default()
    }
}

/// A real canister that `reader` controls.
pub fn readable_by(world: &World, reader: Principal) -> Principal {
    let canister = world.install_puppet();
    let controllers = Some(vec![operator(), reader]);
    world.configure(canister, CanisterSettings { controllers, ..Default::default() });
    canister
}

/// Starts a call to the management canister about `canister`, as its controller.
pub fn manage(
    world: &World,
    canister: Principal,
    method: &str,
    arg: impl CandidType,
) -> RawMessageId {
    let route = RawEffectivePrincipal::CanisterId(canister.as_slice().to_vec());
    let (callee, arg) = (Principal::management_canister(), encode_one(arg).unwrap());
    world.pic.submit_call_with_effective_principal(callee, route, operator(), method, arg).unwrap()
}

/// Leaves notify this many liquid cycles. That makes any more memory unaffordable, so the first
/// rows and the first deletion, which need some, come beforehand.
pub fn drain(world: &World, cycles: u128) {
    let sender = world.register("first");
    sender.send(user(8), event("first", "of its own"));
    sender.fan_out(Audience::Recipients(users([8, 9])), event("first", "shared")).unwrap();
    sender.retract(Audience::Recipients(users([8])), "of its own").unwrap();
    world.settle_idle_fees();
    world.leave_liquid(world.notify, cycles);
}

/// Ids that only a [`Proxy`] answers for.
pub fn imaginary(numbers: Range<u32>) -> Vec<Principal> {
    numbers.map(|n| Principal::from_slice(&[&n.to_be_bytes()[..], &[9; 6]].concat())).collect()
}

pub fn canisters_of(world: &World, id: &str) -> Vec<CanisterRunway> {
    world.operator().runway("cloud", id).expect("the project is watched").canisters
}

pub fn is_polled(canister: &CanisterRunway) -> bool {
    canister.sampled_at.is_some() || canister.error.is_some()
}

/// Watches a project for "cloud", and waits for the first poll of each of its canisters.
#[track_caller]
pub fn watch(world: &World, project: Project) -> Vec<CanisterRunway> {
    let id = project.id.clone();
    world.caller(owner("cloud")).watch_project(project).unwrap();
    world.ticks(3);
    world.tick_until("each canister is polled", || canisters_of(world, &id).iter().all(is_polled));
    world.ticks(ROUNDS_TO_TELL);
    canisters_of(world, &id)
}

/// Moves on an hour, and waits for that sweep to end.
#[track_caller]
pub fn sweep(world: &World) {
    world.jump(HOUR);
    await_sweep(world, world.now());
}

#[track_caller]
pub fn await_sweep(world: &World, begun: Timestamp) {
    let ended = || world.metric("notify_last_sweep_timestamp_seconds");
    world.tick_until("the sweep has ended", || ended() >= u128::from(begun / nanos(SECOND)));
    world.ticks(ROUNDS_TO_TELL);
}

/// The subject of each row, oldest first. None may have been sent twice.
#[track_caller]
pub fn subjects(reader: Caller) -> Vec<String> {
    let rows = reader.rows();
    assert!(rows.iter().all(|row| row.count == 1), "a row was sent again: {rows:#?}");
    rows.into_iter().rev().map(|row| row.subject_ref.unwrap()).collect()
}

#[track_caller]
pub fn datum<'r>(row: &'r Notification, key: &str) -> &'r str {
    &row.data.iter().find(|(name, _)| name == key).expect("the row has that datum").1
}

#[derive(CandidType)]
pub enum Answer {
    Status { cycles: u128, idle_per_day: u128 },
    Bytes(Vec<u8>),
    Reject(String),
}

/// `tests/canisters/scripted-proxy`.
#[derive(Clone, Copy)]
pub struct Proxy<'w> {
    world: &'w World,
    pub id: Principal,
}

impl<'w> Proxy<'w> {
    pub const CYCLES: u128 = 100 * T;

    /// At first it reports [`Self::CYCLES`], which last a hundred days.
    pub fn install(world: &'w World) -> Self {
        let proxy = Self { world, id: world.install("scripted-proxy", encode_args(()).unwrap()) };
        proxy.report(Self::CYCLES, 100);
        proxy
    }

    /// Reports a balance, and the idle burn at which it lasts about `days`.
    pub fn report(&self, cycles: u128, days: u128) {
        self.answer(Answer::Status { cycles, idle_per_day: cycles / days });
    }

    /// Reports a balance of one of the [`imaginary`] canisters, whatever the others have.
    pub fn report_of(&self, number: u32, cycles: u128, idle_per_day: u128) {
        let args = (imaginary(number..number + 1)[0], Answer::Status { cycles, idle_per_day });
        update_candid_as::<_, ()>(&self.world.pic, self.id, operator(), "answer_for", args)
            .unwrap();
    }

    pub fn answer(&self, answer: Answer) {
        update_candid_as::<_, ()>(&self.world.pic, self.id, operator(), "answer", (answer,))
            .unwrap();
    }

    pub fn hold(&self, holding: bool) {
        update_candid_as::<_, ()>(&self.world.pic, self.id, operator(), "hold", (holding,))
            .unwrap();
    }

    pub fn asked(&self) -> u64 {
        self.counts().0
    }

    /// How often it was asked about a canister while it still owed an answer about it.
    pub fn overlaps(&self) -> u64 {
        self.counts().1
    }

    fn counts(&self) -> (u64, u64) {
        query_candid_as(&self.world.pic, self.id, operator(), "asked", ()).unwrap()
    }

    /// A project of [`imaginary`] canisters behind this proxy.
    pub fn project(&self, id: &str, numbers: Range<u32>) -> Project {
        Project { status_proxy: Some(self.id), ..project(id, imaginary(numbers)) }
    }

    /// Watches full projects "p0", "p1", ... for "cloud", without waiting for their polls.
    pub fn watch_hundreds(&self, projects: Range<u32>) {
        for n in projects {
            let project = self.project(&format!("p{n}"), 100 * n..100 * (n + 1));
            self.world.caller(owner("cloud")).watch_project(project).unwrap();
        }
    }
}

/// The only row of an inbox.
#[track_caller]
pub fn only_row(reader: Caller) -> Notification {
    let [row] = reader.rows().try_into().expect("exactly one row");
    row
}

/// All the projects of "cloud", by a walk of its pages.
pub fn all_projects(world: &World) -> Vec<Runway> {
    let mut all = Vec::<Runway>::new();
    loop {
        let page =
            world.caller(owner("cloud")).projects(all.last().map(|last| &last.project.id[..]));
        if page.is_empty() {
            return all;
        }
        all.extend(page);
    }
}

/// Checks that every imaginary canister has a sample from `since` or later, with its own balance.
#[track_caller]
pub fn assert_all_sampled(world: &World, since: Timestamp, cycles: u128, count: usize) {
    let canisters: Vec<_> =
        all_projects(world).into_iter().flat_map(|runway| runway.canisters).collect();
    assert_eq!(canisters.len(), count);
    for canister in canisters {
        let own =
            cycles + u128::from(u32::from_be_bytes(*canister.id.as_slice().first_chunk().unwrap()));
        assert!(canister.sampled_at >= Some(since), "{canister:?}");
        assert_eq!((canister.cycles, canister.error), (Some(own), None));
    }
}
