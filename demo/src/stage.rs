//! The canisters behind the page, and what its buttons make them do.

use std::sync::atomic::{AtomicUsize, Ordering};

use candid::utils::{ArgumentDecoder, ArgumentEncoder};
use candid::{CandidType, Principal, Reserved, encode_one};
use ic_ed25519::PrivateKey;
use notify_tests::{Caller, DAY, HOUR, MINUTE, World, operator, owner, principal, user};
use notify_types::{BatchItem, Level, ProducerArgs, Project};
use pocket_ic::{CanisterSettings, CreateCanisterParams, update_candid_as};
use serde::{Deserialize, Serialize};

use crate::market;

const FLOOD_EVENTS: usize = 300;
/// What a canister needs above its freezing limit to run an update, and so each project's reserve.
const UPDATE_CYCLES: u128 = 40_000_000_000;
/// The runway of each project in turn: one under each of the watchdog's thresholds.
const RUNWAY_DAYS: [u128; 3] = [12, 2, 25];
const POSTS: [&str; 3] =
    ["Harbour Studio posted new work", "Harbour Studio opened a drop", "Harbour Studio is live"];

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cue {
    Claim,
    Flood,
    Post,
    Runway,
}

/// A test user. The page signs with the same key.
#[derive(Clone, Serialize)]
pub struct User {
    pub name: &'static str,
    pub principal: Principal,
    key: [u8; 32],
}

impl User {
    fn new(name: &'static str) -> Self {
        let key = PrivateKey::generate_from_seed(name.as_bytes());
        let principal = Principal::self_authenticating(key.public_key().serialize_rfc8410_der());
        Self { name, principal, key: key.serialize_raw() }
    }
}

/// The part of `activity_feed`'s type that the demo sends.
#[derive(CandidType)]
enum Visibility {
    Public,
}

pub struct Stage {
    /// Where agents reach the canisters.
    pub host: String,
    pub users: [User; 2],
    world: World,
    feed: Principal,
    /// How often each cue has been played.
    turns: [AtomicUsize; 4],
}

impl Stage {
    /// Live canisters, with a day's history in the users' inboxes.
    pub fn new(guest: Option<Principal>) -> Self {
        let world = World::before_wall_clock(DAY + MINUTE);
        let feed = world.install("activity-feed", encode_one(world.notify).expect("it encodes"));
        let producers = [(market::PRODUCER, owner(market::PRODUCER)), ("feed", feed)];
        for (name, owner) in producers.into_iter().chain(guest.map(|guest| ("guest", guest))) {
            let level_cap = Some(Level::Urgent);
            world.register_with(ProducerArgs { level_cap, ..ProducerArgs::new(name, owner) });
        }
        let users = [User::new("Creator"), User::new("Collector")];
        let mut stage = Self { host: String::new(), users, world, feed, turns: Default::default() };
        stage.play_history();
        stage.host = stage.world.go_live();
        stage
    }

    pub fn canister(&self) -> Principal {
        self.world.notify
    }

    pub fn play(&self, cue: Cue, recipient: Principal) {
        let turn = self.turns[cue as usize].fetch_add(1, Ordering::Relaxed);
        match cue {
            Cue::Claim => _ = self.market().send(recipient, market::claim(user(turn))),
            Cue::Flood => self.flood(recipient),
            Cue::Post => self.post(POSTS[turn % POSTS.len()]),
            Cue::Runway => self.run_low(recipient, turn),
        }
    }

    fn play_history(&self) {
        let [creator, _] = self.users.each_ref().map(|user| self.world.caller(user.principal));
        self.call_feed::<()>(studio(), "set_open", (true,));
        for user in &self.users {
            self.call_feed::<(Reserved,)>(user.principal, "follow", (studio(),));
            let inbox = self.world.caller(user.principal);
            self.world.tick_until("the follow is accepted", || inbox.unread_count() == 1);
            inbox.mark_all_read(None);
        }
        self.market().send(creator.principal, market::export_finished());
        creator.mark_all_read(None);

        self.world.jump(19 * HOUR);
        for _ in 0..12 {
            self.world.jump(15 * MINUTE);
            self.play(Cue::Claim, creator.principal);
        }
        self.world.jump(90 * MINUTE);
        self.market().send(creator.principal, market::review());
    }

    fn flood(&self, recipient: Principal) {
        let events = market::vendor_news().into_iter().cycle().take(FLOOD_EVENTS);
        let batch = events.map(|event| BatchItem { recipient, event }).collect();
        self.market().append_batch(batch).expect("the batch is taken");
    }

    /// The feed canister fans it out to the studio's followers, who are the two users.
    fn post(&self, title: &str) {
        let (published,): (Result<u64, String>,) =
            self.call_feed(studio(), "publish", (title, Visibility::Public));
        published.expect("the post is published");
    }

    /// Has the watchdog watch a new canister that really has only days of cycles left.
    fn run_low(&self, admin: Principal, turn: usize) {
        let controllers = Some(vec![operator(), self.world.notify]);
        let params = CreateCanisterParams {
            cycles: Some(UPDATE_CYCLES),
            settings: Some(CanisterSettings { controllers, ..Default::default() }),
            placement: None,
        };
        let pic = &self.world.pic;
        let canister = pic.create_canister_with_params(Some(operator()), params).expect("creation");

        let status = self.world.status(canister);
        let frozen_days = status.settings.freezing_threshold / DAY.as_secs();
        let days = frozen_days + RUNWAY_DAYS[turn % RUNWAY_DAYS.len()];
        let cycles = (status.idle_cycles_burned_per_day * days).0;
        pic.add_cycles(canister, cycles.try_into().expect("weeks of idle burn fit"));

        let id = format!("storefront-{}", turn + 1);
        let project = Project {
            name: format!("Storefront {}", turn + 1),
            admins: vec![admin],
            canisters: vec![canister],
            billing_link: Some(format!("/billing/{id}")),
            status_proxy: None,
            reserve: Some(UPDATE_CYCLES),
            id,
        };
        self.market().watch_project(project).expect("the project is watched");
    }

    fn market(&self) -> Caller<'_> {
        self.world.caller(owner(market::PRODUCER))
    }

    fn call_feed<R>(&self, sender: Principal, method: &str, args: impl ArgumentEncoder) -> R
    where
        R: for<'a> ArgumentDecoder<'a>,
    {
        update_candid_as(&self.world.pic, self.feed, sender, method, args)
            .unwrap_or_else(|reject| panic!("activity_feed rejects {method}: {reject}"))
    }
}

/// The account that both users follow.
fn studio() -> Principal {
    principal("studio")
}
