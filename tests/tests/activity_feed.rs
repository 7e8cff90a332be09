//! The example producer and notify, driven as people would use them.

use candid::utils::{ArgumentDecoder, ArgumentEncoder};
use candid::{CandidType, Principal, encode_args, encode_one};
use notify_client::{Job, Notification, ProducerArgs, Status, Tally};
use notify_tests::{DAY, MINUTE, World, operator, user, wasm};
use pocket_ic::{query_candid_as, update_candid_as};
use serde::Deserialize;

const OWNER: usize = 1;

#[derive(CandidType, Deserialize, Debug, PartialEq)]
enum Follow {
    Pending,
    Accepted,
}

#[derive(CandidType, Clone, Copy)]
enum Visibility {
    Public,
    Unlisted,
    Private,
}

struct Feed {
    world: World,
    id: Principal,
}

impl Feed {
    fn new() -> Self {
        let world = World::new();
        let id = world.install("activity-feed", encode_one(world.notify).unwrap());
        world.register_with(ProducerArgs::new("feed", id));
        Self { world, id }
    }

    fn with_followers(followers: &[usize]) -> Self {
        let feed = Self::new();
        for &follower in followers {
            feed.follow(follower);
            feed.approve(follower).unwrap();
        }
        feed.settle();
        feed
    }

    fn call<R>(&self, caller: usize, method: &str, args: impl ArgumentEncoder) -> R
    where
        R: for<'a> ArgumentDecoder<'a>,
    {
        update_candid_as(&self.world.pic, self.id, user(caller), method, args).unwrap()
    }

    fn follow(&self, follower: usize) -> Follow {
        self.call::<(Result<_, String>,)>(follower, "follow", (user(OWNER),)).0.unwrap()
    }

    fn approve(&self, follower: usize) -> Result<(), String> {
        self.call::<(_,)>(OWNER, "approve", (user(follower),)).0
    }

    fn publish(&self, visibility: Visibility) -> u64 {
        self.call::<(Result<_, String>,)>(OWNER, "publish", ("Morning run", visibility)).0.unwrap()
    }

    fn set_visibility(&self, caller: usize, id: u64, to: Visibility) -> Result<(), String> {
        self.call::<(_,)>(caller, "set_visibility", (id, to)).0
    }

    fn outbox(&self) -> Status {
        query_candid_as::<_, (_,)>(&self.world.pic, self.id, operator(), "outbox", ()).unwrap().0
    }

    /// The feed's jobs. Little happens in these tests, so their ids are small.
    fn jobs(&self) -> Vec<Job> {
        (0..30).filter_map(|id| self.world.caller(self.id).job(id)).collect()
    }

    fn settle(&self) {
        self.world.tick_until("the outbox is empty and every job has finished", || {
            self.outbox().waiting == 0 && self.world.metric("notify_jobs_unfinished") == 0
        });
    }

    fn rows(&self, reader: usize, kind: &str) -> Vec<Notification> {
        self.world.user(reader).rows().into_iter().filter(|row| row.kind == kind).collect()
    }

    fn activities(&self, reader: usize) -> Vec<String> {
        let rows = self.rows(reader, "activity_published");
        assert!(rows.iter().all(|row| row.count == 1 && row.actors == [user(OWNER)]));
        rows.into_iter().map(|row| row.subject_ref.unwrap()).collect()
    }

    fn followers(&self) -> Vec<Principal> {
        self.world.caller(self.id).members(&format!("followers:{}", user(OWNER)), None)
    }
}

#[test]
fn a_request_notifies_its_target_and_approval_notifies_and_adds_the_follower() {
    let feed = Feed::new();
    assert!(feed.approve(2).is_err());
    assert_eq!([feed.follow(2), feed.follow(2)], [Follow::Pending, Follow::Pending]);
    feed.settle();
    let [request] = &feed.rows(OWNER, "follow_requested")[..] else { panic!("one request") };
    assert_eq!((request.count, &request.actors[..]), (1, &[user(2)][..]));
    assert!(feed.followers().is_empty() && feed.world.user(2).rows().is_empty());

    feed.approve(2).unwrap();
    feed.approve(2).unwrap();
    feed.settle();
    let [approval] = &feed.rows(2, "follow_accepted")[..] else { panic!("one approval") };
    assert_eq!((approval.count, &approval.actors[..]), (1, &[user(OWNER)][..]));
    assert_eq!(feed.followers(), [user(2)]);
}

#[test]
fn an_open_account_accepts_at_once() {
    let feed = Feed::new();
    feed.call::<()>(OWNER, "set_open", (true,));
    assert_eq!(feed.follow(2), Follow::Accepted);
    feed.settle();

    assert_eq!(feed.followers(), [user(2)]);
    assert_eq!(feed.rows(OWNER, "new_follower")[0].actors, [user(2)]);
    assert_eq!(feed.rows(2, "follow_accepted").len(), 1);
}

#[test]
fn a_public_activity_reaches_each_accepted_follower_once_and_no_one_else() {
    let feed = Feed::with_followers(&[2, 3, 4]);
    feed.call::<()>(4, "unfollow", (user(OWNER),));
    feed.follow(5);
    let id = feed.publish(Visibility::Public);
    feed.settle();

    for follower in [2, 3] {
        assert_eq!(feed.activities(follower), [format!("activity:{id}")]);
    }
    for other in [OWNER, 4, 5] {
        assert!(feed.activities(other).is_empty());
    }
}

#[test]
fn a_private_or_unlisted_activity_starts_no_job() {
    let feed = Feed::with_followers(&[2]);
    let id = feed.publish(Visibility::Private);
    feed.publish(Visibility::Unlisted);
    feed.set_visibility(OWNER, id, Visibility::Unlisted).unwrap();
    feed.settle();
    assert!(feed.jobs().is_empty() && feed.activities(2).is_empty());

    feed.set_visibility(OWNER, id, Visibility::Public).unwrap();
    feed.settle();
    assert_eq!(feed.jobs().len(), 1);
    assert_eq!(feed.activities(2), [format!("activity:{id}")]);
}

#[test]
fn with_no_followers_the_job_runs_and_writes_no_rows() {
    let feed = Feed::new();
    feed.publish(Visibility::Public);
    feed.settle();
    assert_eq!(feed.jobs(), [Job { finished: true, tally: Tally::default() }]);
}

#[test]
fn making_an_activity_private_retracts_it_read_or_not() {
    let feed = Feed::with_followers(&[2, 3]);
    let [hidden, kept] = [Visibility::Public; 2].map(|public| feed.publish(public));
    feed.settle();
    feed.world.user(2).mark_all_read(None);
    assert!(feed.set_visibility(2, kept, Visibility::Private).is_err());
    feed.set_visibility(OWNER, hidden, Visibility::Private).unwrap();
    feed.settle();

    for follower in [2, 3] {
        assert_eq!(feed.activities(follower), [format!("activity:{kept}")]);
    }
}

#[test]
fn with_notify_stopped_publishing_succeeds_and_the_rows_arrive_once_it_is_started() {
    let feed = Feed::with_followers(&[2]);
    let Feed { world, id: canister } = &feed;
    world.stop(world.notify);
    feed.follow(3);
    feed.approve(3).unwrap();
    let id = feed.publish(Visibility::Public);
    world.advance_in_steps(5 * MINUTE, MINUTE);
    let (wasm, no_arg) = (wasm("activity-feed"), encode_args(()).unwrap());
    world.stop(*canister);
    world.pic.upgrade_canister(*canister, wasm, no_arg, Some(operator())).unwrap();
    world.restart(*canister);
    world.advance_in_steps(2 * DAY, DAY);
    assert_eq!(feed.outbox().waiting, 4);

    world.restart(world.notify);
    feed.settle();
    for follower in [2, 3] {
        assert_eq!(feed.activities(follower), [format!("activity:{id}")]);
    }
}
