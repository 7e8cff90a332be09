//! Topics and jobs. One slice serves some 20,000 members, so work that is to be caught half done,
//! or to keep another job waiting, is many jobs queued in one round.

use std::ops::Range;

use notify_tests::{Caller, SECOND, World, users};
use notify_types::limits::PRINCIPALS_PER_CALL;
use notify_types::{Delivery, DeliveryResult, Event, Job, Operation, Tally};

use super::{call_at_once, expired, notes, to_topic, to_users};

pub const CROWD: usize = 5000;

pub fn subscribe(sender: Caller, topic: &str, numbers: Range<usize>) {
    for chunk in users(numbers).chunks(PRINCIPALS_PER_CALL) {
        sender.add_members(topic, chunk).unwrap();
    }
}

/// Starts a topic fan-out, and returns its job.
#[track_caller]
pub fn publish(sender: Caller, topic: &str, event: Event) -> u64 {
    job_of(sender.fan_out(to_topic(topic), event).unwrap())
}

#[track_caller]
pub fn job_of(delivery: Delivery) -> u64 {
    delivery.job.expect("a topic is served by a job")
}

pub fn publish_at_once(
    world: &World,
    sender: Caller,
    topic: &str,
    events: impl IntoIterator<Item = Event>,
) -> Vec<u64> {
    let calls = events.into_iter().map(|event| (sender.principal, (to_topic(topic), event)));
    let answers = call_at_once::<_, DeliveryResult>(world, "fan_out", calls);
    answers.into_iter().map(|answer| job_of(answer.unwrap())).collect()
}

pub fn post(topic: &str, event: Event) -> Operation {
    Operation::FanOut { audience: to_topic(topic), event }
}

/// Submits operations that must all be done in one call, and returns the jobs that they started.
#[track_caller]
pub fn submit_posts(sender: Caller, operations: &[Operation]) -> Vec<u64> {
    let answers = sender.submit(operations, None).unwrap();
    assert_eq!(answers.len(), operations.len());
    answers.into_iter().filter_map(|answer| answer.unwrap().job).collect()
}

/// The rounds until all these jobs have finished.
pub fn rounds_to_finish(world: &World, sender: Caller, jobs: &[u64]) -> usize {
    let mut rounds = 0;
    for &job in jobs {
        while !sender.job(job).unwrap().finished {
            world.jump(SECOND);
            rounds += 1;
            assert!(rounds < 100, "the jobs do not finish");
        }
    }
    rounds
}

/// Members that no test reads.
const BYSTANDERS: Range<usize> = 1_000_000..1_000_000 + CROWD;

/// Makes the topic's next jobs wait, behind dozens of slices of work that leaves no row: a crowd
/// joins the topic, and is sent events that have expired.
pub fn keep_busy(sender: Caller, topic: &str) {
    subscribe(sender, topic, BYSTANDERS);
    let answers = sender.submit(&vec![post(topic, expired("too late")); 600], None).unwrap();
    assert!(answers.len() > 300 && answers.iter().all(Result::is_ok), "{}", answers.len());
}

/// Checks that `job` is still waiting behind [`keep_busy`], and takes the crowd out of its way.
#[track_caller]
pub fn let_run(sender: Caller, topic: &str, job: u64) {
    assert_waiting(sender, job);
    sender.remove_members(topic, &users(BYSTANDERS)).unwrap();
}

#[track_caller]
pub fn assert_waiting(sender: Caller, job: u64) {
    assert_eq!(sender.job(job), Some(Job { finished: false, tally: Tally::default() }));
}

/// Checks that some job is still to finish, where a test depends on that.
#[track_caller]
pub fn assert_under_way(world: &World) {
    assert_ne!(world.metric("notify_jobs_unfinished"), 0, "the jobs finished too soon");
}

/// Jobs that send [`notes`] to the topic "fans", and have just had their first slice.
pub struct Series<'w> {
    sender: Caller<'w>,
    jobs: Vec<u64>,
}

impl<'w> Series<'w> {
    pub fn begin(world: &World, sender: Caller<'w>, jobs: usize) -> Self {
        let jobs = publish_at_once(world, sender, "fans", notes(0..jobs));
        world.tick_until("the jobs have begun", || world.metric("notify_rows") > 0);
        assert_under_way(world);
        Self { sender, jobs }
    }

    /// Lets the jobs finish, and checks that each reached each of these members exactly once
    /// (rule 5.3). A query each would be slow, so retracting the rows counts them; a second
    /// delivery would have coalesced.
    #[track_caller]
    pub fn assert_reaches_once(&self, members: Range<usize>) {
        for &job in &self.jobs {
            let tally = self.sender.finish(job);
            assert_eq!((tally.coalesced, tally.dropped), (0, 0));
            assert!(tally.appended >= members.len() as u64);
        }
        for first in members.clone().step_by(PRINCIPALS_PER_CALL) {
            let some = first..members.end.min(first + PRINCIPALS_PER_CALL);
            let audience = to_users(some.clone());
            for note in notes(0..self.jobs.len()) {
                let delivery = self.sender.retract(audience.clone(), &note.title).unwrap();
                assert_eq!(delivery.tally.retracted, some.len() as u64);
            }
        }
    }
}
