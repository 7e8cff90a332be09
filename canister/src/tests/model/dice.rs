//! Random input, drawn from small pools so that things meet.

use candid::Principal;
use notify_types::{Event, Level, Mute, QuietHours, Timestamp};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::inbox::Quiet;
use crate::model::time::{DAY, HOUR, SECOND};
use crate::tests::principal;

pub const USERS: u8 = 6;
pub const PRODUCERS: [&str; 3] = ["shop", "feed", "cron"];

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, end: u64) -> u64 {
        self.0.random_range(0..end)
    }

    pub fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all.choose(&mut self.0).unwrap().clone()
    }

    pub fn maybe<T>(&mut self, percent: u64, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.below(100) < percent).then(|| make(self))
    }

    fn numbered(&mut self, name: &str, choices: u64) -> String {
        format!("{name}{}", self.below(choices))
    }

    pub fn user(&mut self) -> Principal {
        principal(self.below(USERS.into()) as u8)
    }

    /// With repeats.
    pub fn users(&mut self) -> Vec<Principal> {
        (0..self.below(8)).map(|_| self.user()).collect()
    }

    fn actor(&mut self) -> Principal {
        principal(self.below(12) as u8)
    }

    pub fn topic(&mut self) -> String {
        self.numbered("topic", 2)
    }

    /// One subject is busy enough to reach the per-source cap.
    pub fn subject(&mut self) -> String {
        let choices = self.pick(&[1, 6]);
        self.numbered("subject", choices)
    }

    fn kind(&mut self) -> String {
        let choices = self.pick(&[2, 9]);
        self.numbered("kind", choices)
    }

    pub fn level(&mut self) -> Level {
        self.pick(&[Level::Low, Level::Normal, Level::Normal, Level::Urgent])
    }

    pub fn span(&mut self) -> u64 {
        let longest = self.pick(&[3, 3, SECOND, SECOND, HOUR, HOUR, 12 * HOUR, 3 * DAY]);
        self.maybe(1, |dice| dice.below(300 * DAY)).unwrap_or_else(|| self.below(longest))
    }

    pub fn event(&mut self, now: Timestamp) -> Event {
        let plain = Event {
            kind: self.kind(),
            subject_ref: self.maybe(80, Self::subject),
            title: "Title".into(),
            level: self.maybe(60, Self::level),
            actor: self.maybe(50, Self::actor),
            expires_at: self.maybe(20, |dice| now + dice.span()),
            idempotency_key: self.maybe(15, |dice| dice.numbered("key", 6)),
            ..Event::default()
        };
        if self.below(2) == 0 {
            return plain;
        }
        let text = |dice: &mut Self| "x".repeat(dice.pick(&[1, 70, 900, 4096]));
        Event {
            title: self.numbered("Title ", 3),
            body: self.maybe(80, text),
            tally_body: self.maybe(40, |dice| {
                format!("{{count}}/{{actors}}{}", &text(dice)[..1]).repeat(dice.pick(&[1, 200]))
            }),
            link: self.maybe(50, |dice| dice.numbered("/path/", 3)),
            data: self.maybe(20, |dice| vec![("key".into(), dice.numbered("value", 3))]),
            ..plain
        }
    }

    pub fn mute(&mut self) -> Mute {
        let mute = Mute {
            producer: self.maybe(40, |dice| dice.pick(&PRODUCERS).into()),
            ..Mute::default()
        };
        match self.below(3) {
            0 => Mute { kind: Some(self.kind()), ..mute },
            1 => Mute { subject_ref: Some(self.subject()), ..mute },
            _ => Mute { actor: Some(self.actor()), ..mute },
        }
    }

    pub fn quiet(&mut self) -> (Quiet, QuietHours) {
        let (zone, offset) = self.pick(&[("UTC", 0), ("Asia/Kathmandu", 345), ("Asia/Tokyo", 540)]);
        let [start, end] = [(); 2].map(|()| self.below(6) * 250);
        let [from, to] = [start, end].map(|minute| format!("{}:{:02}", minute / 60, minute % 60));
        (Quiet { start, end, offset }, QuietHours { start: from, end: to, zone: zone.into() })
    }
}
