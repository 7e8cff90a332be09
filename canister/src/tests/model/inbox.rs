//! One inbox as docs/rules.md tells it, with no thought for cost.

use candid::Principal;
use notify_types::{Event, Level, Mute, Timestamp};

use crate::model::time::{DAY, SECOND};

/// An event that has passed the gate.
#[derive(Clone, Debug)]
pub struct Sent {
    /// Differs between two producers of one name.
    pub producer: u64,
    pub name: String,
    pub order: u64,
    pub level: Level,
    pub event: Event,
}

impl Sent {
    fn same_words(&self, other: &Self) -> bool {
        let words = |sent: &Self| Event {
            level: None,
            actor: None,
            expires_at: None,
            idempotency_key: None,
            ..sent.event.clone()
        };
        words(self) == words(other)
    }

    fn same_source(&self, other: &Self) -> bool {
        self.producer == other.producer
            && self.event.subject_ref == other.event.subject_ref
            && (self.event.subject_ref.is_some() || self.same_words(other))
    }
}

#[derive(Clone, Debug)]
pub struct Row {
    pub shown: Sent,
    pub count: u32,
    pub mixed: bool,
    pub actors: Vec<Principal>,
    pub expires_at: Option<Timestamp>,
    pub read_at: Option<Timestamp>,
    pub held_until: Option<Timestamp>,
    /// `id` and `first_at`, learnt when the row is first seen.
    pub identity: Option<(u64, Timestamp)>,
    /// Learnt when the row is seen, and forgotten when it moves to the top.
    pub created_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Appended { held_until: Option<Timestamp> },
    Coalesced { count: u32, repeat: bool, held_until: Option<Timestamp> },
    Muted,
    Dropped,
}

/// Minutes after midnight, in a zone that is `offset` minutes east of UTC all year.
#[derive(Clone, Copy, Debug)]
pub struct Quiet {
    pub start: u64,
    pub end: u64,
    pub offset: u64,
}

impl Quiet {
    pub fn until(self, now: Timestamp) -> Option<Timestamp> {
        let inside = |minute: u64| match ((minute + self.offset) % 1440, self.start <= self.end) {
            (local, true) => self.start <= local && local < self.end,
            (local, false) => self.start <= local || local < self.end,
        };
        let minute = now / (60 * SECOND);
        inside(minute).then(|| (minute..).find(|&later| !inside(later)).unwrap() * 60 * SECOND)
    }
}

#[derive(Default)]
pub struct Inbox {
    /// Oldest first.
    pub rows: Vec<Row>,
    pub mutes: Vec<Mute>,
    pub quiet: Option<Quiet>,
}

impl Inbox {
    pub fn pass_time(&mut self, now: Timestamp, retention_days: u64) {
        let mut released: Vec<Row> =
            self.rows.extract_if(.., |row| row.held_until.is_some_and(|at| at <= now)).collect();
        released.sort_by_key(|row| row.held_until);
        self.rows.extend(released.into_iter().map(|row| Row { held_until: None, ..row }));
        self.rows.retain(|row| row.expires_at.is_none_or(|at| at > now));
        self.rows.retain(|row| row.read_at.is_none_or(|at| at + retention_days * DAY > now));
    }

    pub fn take(
        &mut self,
        sent: &Sent,
        now: Timestamp,
        default_quiet: Option<Quiet>,
        max_rows: usize,
    ) -> Fate {
        let (event, urgent) = (&sent.event, sent.level == Level::Urgent);
        let mutes = |mute: &Mute| {
            mute.producer.iter().all(|name| *name == sent.name)
                && mute.kind.iter().all(|kind| *kind == event.kind)
                && mute
                    .subject_ref
                    .iter()
                    .all(|subject| Some(subject) == event.subject_ref.as_ref())
                && mute.actor.iter().all(|actor| Some(*actor) == event.actor)
        };
        if !urgent && self.mutes.iter().any(mutes) {
            return Fate::Muted;
        }
        if event.expires_at.is_some_and(|at| at <= now) {
            return Fate::Dropped;
        }
        let unread_of_source = |&index: &usize| {
            self.rows[index].read_at.is_none() && self.rows[index].shown.same_source(sent)
        };
        let of_source: Vec<usize> = (0..self.rows.len()).filter(unread_of_source).collect();
        if let Some(&index) =
            of_source.iter().find(|&&index| self.rows[index].shown.event.kind == event.kind)
        {
            return self.merge(index, sent, false);
        }
        if of_source.len() >= 5 {
            return self.merge(*of_source.last().unwrap(), sent, true);
        }

        let held_until =
            self.quiet.or(default_quiet).filter(|_| !urgent).and_then(|quiet| quiet.until(now));
        self.rows.push(Row {
            shown: sent.clone(),
            count: 1,
            mixed: false,
            actors: event.actor.into_iter().collect(),
            expires_at: event.expires_at,
            read_at: None,
            held_until,
            identity: None,
            created_at: None,
        });
        if self.rows.len() > max_rows {
            let victim = self.victim();
            self.rows.remove(victim);
            if victim == max_rows {
                return Fate::Dropped;
            }
        }
        Fate::Appended { held_until }
    }

    fn merge(&mut self, index: usize, sent: &Sent, folds: bool) -> Fate {
        let mut row = self.rows.remove(index);
        let repeat = row.shown.same_words(sent) && row.shown.level == sent.level;
        let keeps_content = if folds {
            sent.level <= row.shown.level
        } else {
            sent.level < row.shown.level
                || (sent.level == row.shown.level && sent.order < row.shown.order)
        };
        if !keeps_content {
            row.shown = sent.clone();
        }
        if let Some(actor) = sent.event.actor {
            row.actors.retain(|&other| other != actor);
            row.actors.insert(0, actor);
            row.actors.truncate(8);
        }
        row.count += 1;
        row.mixed |= folds;
        row.created_at = None;
        row.expires_at = row.expires_at.zip(sent.event.expires_at).map(|(a, b)| a.max(b));
        row.held_until = row.held_until.filter(|_| sent.level != Level::Urgent);
        let fate = Fate::Coalesced { count: row.count, repeat, held_until: row.held_until };
        self.rows.push(row);
        fate
    }

    fn victim(&self) -> usize {
        if let Some(index) = self.rows.iter().position(|row| row.read_at.is_some()) {
            return index;
        }
        let shown = |index: usize| &self.rows[index].shown;
        let lowest = self.rows.iter().map(|row| row.shown.level).min().unwrap();
        let mut left: Vec<usize> =
            (0..self.rows.len()).filter(|&index| shown(index).level == lowest).collect();
        let groupings: [fn(&Sent, &Sent) -> bool; 2] =
            [|a, b| a.producer == b.producer, |a, b| a.event.kind == b.event.kind];
        for together in groupings {
            let group_of = |&index: &usize| -> Vec<usize> {
                left.iter().copied().filter(|&other| together(shown(index), shown(other))).collect()
            };
            left = left
                .iter()
                .map(group_of)
                .min_by_key(|group| (usize::MAX - group.len(), group[0]))
                .unwrap();
        }
        left[0]
    }

    pub fn retract(&mut self, producer: u64, subject: &str, before: u64) -> u64 {
        let goes = |Row { shown, .. }: &mut Row| {
            shown.producer == producer
                && shown.event.subject_ref.as_deref() == Some(subject)
                && shown.order < before
        };
        self.rows.extract_if(.., goes).count() as u64
    }
}
