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
    pub fn expiry(&self) -> Timestamp {
        self.event.expires_at.unwrap_or(Timestamp::MAX)
    }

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
    /// Newest first.
    pub earlier: Vec<Sent>,
    pub level: Level,
    /// That of the last event that it showed on arrival.
    pub kind: String,
    pub count: u32,
    pub mixed: bool,
    /// All of them, newest first.
    pub actors: Vec<Principal>,
    pub read_at: Option<Timestamp>,
    pub held_until: Option<Timestamp>,
    /// `id` and `first_at`, learnt when the row is first seen.
    pub identity: Option<(u64, Timestamp)>,
    /// Learnt when the row is seen, and forgotten when it moves to the top.
    pub created_at: Option<Timestamp>,
}

impl Row {
    /// Returns whether any text is left.
    fn drop_expired(&mut self, now: Timestamp) -> bool {
        self.earlier.retain(|text| text.expiry() > now);
        if self.shown.expiry() <= now && !self.earlier.is_empty() {
            self.shown = self.earlier.remove(0);
        }
        self.shown.expiry() > now
    }

    fn keep(&mut self, sent: &Sent, shows: bool) {
        let shown = if shows { sent.clone() } else { self.shown.clone() };
        let mut texts = [vec![self.shown.clone(), sent.clone()], self.earlier.clone()].concat();
        texts.sort_by_key(|text| u64::MAX - text.order);

        let mut twins: Vec<Sent> =
            texts.iter().filter(|text| text.same_words(sent)).cloned().collect();
        twins[0].level = twins.iter().map(|twin| twin.level).max().unwrap();
        twins[0].event.expires_at = twins.iter().map(Sent::expiry).max();
        texts.retain(|text| !text.same_words(sent) || text.order == twins[0].order);
        *texts.iter_mut().find(|text| text.same_words(sent)).unwrap() = twins.remove(0);

        self.shown = texts.iter().find(|text| text.same_words(&shown)).unwrap().clone();
        let is_replaced = |text: &Sent| {
            let replaces = |other: &Sent| {
                other.event.kind == text.event.kind
                    && other.order > text.order
                    && other.expiry() >= text.expiry()
            };
            text.event.tally_body.is_some() && texts.iter().any(replaces)
        };
        let is_kept = |text: &&Sent| !text.same_words(&shown) && !is_replaced(text);
        self.earlier = texts.iter().filter(is_kept).cloned().collect();
        if self.earlier.len() > 8 {
            let all = || self.earlier.iter().chain([&self.shown]);
            let is_only =
                |text: &Sent| all().filter(|it| it.event.kind == text.event.kind).count() == 1;
            let worth = |text: &&Sent| (is_only(text), text.level, text.order);
            let least = self.earlier.iter().min_by_key(worth).unwrap().order;
            self.earlier.retain(|text| text.order != least);
        }
    }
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
    pub missed: u32,
}

impl Inbox {
    pub fn pass_time(&mut self, now: Timestamp, retention_days: u64) {
        let mut released: Vec<Row> =
            self.rows.extract_if(.., |row| row.held_until.is_some_and(|at| at <= now)).collect();
        released.sort_by_key(|row| row.held_until);
        self.rows.extend(released.into_iter().map(|row| Row { held_until: None, ..row }));
        self.rows.retain_mut(|row| row.drop_expired(now));
        self.rows.retain(|row| row.read_at.is_none_or(|at| at + retention_days * DAY > now));
    }

    /// `dividers` are the orders of the retractions and purges that keep events from sharing a row.
    pub fn take(
        &mut self,
        sent: &Sent,
        now: Timestamp,
        default_quiet: Option<Quiet>,
        max_rows: usize,
        dividers: &[u64],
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
        if sent.expiry() <= now {
            return Fate::Dropped;
        }
        if !urgent && self.mutes.iter().any(mutes) {
            return Fate::Muted;
        }
        let unread_of_source = |&index: &usize| {
            let Row { shown, read_at, .. } = &self.rows[index];
            let is_divided = dividers.iter().any(|&at| (shown.order < at) != (sent.order < at));
            read_at.is_none() && shown.same_source(sent) && !is_divided
        };
        let of_source: Vec<usize> = (0..self.rows.len()).filter(unread_of_source).collect();
        if let Some(&index) =
            of_source.iter().rfind(|&&index| self.rows[index].shown.event.kind == event.kind)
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
            earlier: Vec::new(),
            level: sent.level,
            kind: event.kind.clone(),
            count: 1,
            mixed: false,
            actors: event.actor.into_iter().collect(),
            read_at: None,
            held_until,
            identity: None,
            created_at: None,
        });
        if self.rows.len() > max_rows {
            let victim = self.victim();
            self.missed += u32::from(self.rows.remove(victim).read_at.is_none());
            if victim == max_rows {
                return Fate::Dropped;
            }
        }
        Fate::Appended { held_until }
    }

    fn merge(&mut self, index: usize, sent: &Sent, folds: bool) -> Fate {
        let mut row = self.rows.remove(index);
        let repeat = row.shown.same_words(sent) && row.level == sent.level;
        let shows = if folds { sent.level >= row.level } else { sent.order > row.shown.order };
        row.keep(sent, shows);
        if shows {
            row.kind = sent.event.kind.clone();
        }
        if let Some(actor) = sent.event.actor {
            row.actors.retain(|&other| other != actor);
            row.actors.insert(0, actor);
        }
        row.count += 1;
        row.mixed |= folds;
        row.created_at = None;
        row.level = row.level.max(sent.level);
        row.held_until = row.held_until.filter(|_| sent.level != Level::Urgent);
        let fate = Fate::Coalesced { count: row.count, repeat, held_until: row.held_until };
        self.rows.push(row);
        fate
    }

    fn victim(&self) -> usize {
        if let Some(index) = self.rows.iter().position(|row| row.read_at.is_some()) {
            return index;
        }
        let largest = |left: Vec<usize>, together: fn(&Row, &Row) -> bool| {
            let group_of = |&index: &usize| -> Vec<usize> {
                let is_with = |&other: &usize| together(&self.rows[index], &self.rows[other]);
                left.iter().copied().filter(is_with).collect()
            };
            left.iter()
                .map(group_of)
                .min_by_key(|group| (usize::MAX - group.len(), group[0]))
                .unwrap()
        };
        let mut left =
            largest((0..self.rows.len()).collect(), |a, b| a.shown.producer == b.shown.producer);
        let lowest = left.iter().map(|&index| self.rows[index].level).min().unwrap();
        left.retain(|&index| self.rows[index].level == lowest);
        largest(left, |a, b| a.kind == b.kind)[0]
    }

    /// Deletes the rows from before `order` that are `meant`, and returns how many.
    pub fn take_back(&mut self, order: u64, meant: impl Fn(&Sent) -> bool) -> u64 {
        self.rows.extract_if(.., |row| row.shown.order < order && meant(&row.shown)).count() as u64
    }
}
