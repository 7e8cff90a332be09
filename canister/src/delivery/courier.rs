//! Putting a message into inboxes. Appends, batches, fan-outs, jobs and notices all come through
//! [`Courier::deliver`].

use std::ops::Range;

use candid::Principal;
use notify_types::{Level, Outcome, Tally, Timestamp};

use super::quiet_hours::Zones;
use crate::gate::Message;
use crate::inbox::{Home, Likeness, Retention};
use crate::model::{Entry, Heading, MuteRule, SharedId, Text, Version};
use crate::storage::{OpenInbox, Store};

/// What became of a message in one inbox.
pub struct Landing {
    pub outcome: Outcome,
    pub held_until: Option<Timestamp>,
}

impl From<Outcome> for Landing {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, held_until: None }
    }
}

/// What became of a message in all its inboxes.
pub struct Report {
    pub tally: Tally,
    /// It did nothing but count up rows that already said the same, at the same level.
    pub only_repeated: bool,
}

/// Where the rows of one message keep its text.
#[derive(Clone, Copy)]
pub enum Copies {
    /// Each in its own inbox.
    Own,
    /// In one copy, which is stored when the first row needs it.
    ToShare,
    /// In the copy that a job holds.
    Shared(SharedId),
}

impl Copies {
    pub fn for_list_of(recipients: usize) -> Self {
        if recipients == 1 { Self::Own } else { Self::ToShare }
    }
}

/// Takes one message to its recipients. The round must end in [`Courier::finish`].
pub struct Courier<'a> {
    message: &'a Message,
    copies: Copies,
    /// The copy that it stored, and holds until it finishes.
    stored: Option<SharedId>,
    zones: &'a mut Zones,
    now: Timestamp,
    /// The serials of the rows that the message may coalesce with.
    joinable: Range<u64>,
    tally: Tally,
    repeats: u64,
    unread_evicted: u64,
    /// The last fan-out's row that it was compared with: most recipients have the same.
    compared: Option<(Likeness, Version)>,
}

impl<'a> Courier<'a> {
    pub fn new(
        store: &Store,
        message: &'a Message,
        copies: Copies,
        zones: &'a mut Zones,
        now: Timestamp,
    ) -> Self {
        Self {
            message,
            copies,
            stored: None,
            zones,
            now,
            joinable: joinable(store, message),
            tally: Tally::default(),
            repeats: 0,
            unread_evicted: 0,
            compared: None,
        }
    }

    pub fn deliver(&mut self, store: &mut Store, recipient: Principal) -> Landing {
        // This comes before mutes, or an event that leaves no trace would show who has muted it.
        let landing = if self.message.has_expired(self.now) {
            Outcome::Dropped {}.into()
        } else {
            self.land(store, recipient)
        };
        self.count(&landing);
        landing
    }

    pub fn finish(self, store: &mut Store) -> Report {
        self.stored.inspect(|&id| store.inboxes.shared.release(id));
        let Tally { appended, held, coalesced, muted, dropped, .. } = self.tally;
        store.totals.update(|totals| {
            totals.appended += appended;
            totals.held += held;
            totals.coalesced += coalesced;
            totals.muted += muted;
            totals.dropped += dropped;
            totals.unread_evicted += self.unread_evicted;
        });
        let only_repeated =
            self.repeats > 0 && self.repeats == appended + coalesced + muted + dropped;
        Report { tally: self.tally, only_repeated }
    }

    fn land(&mut self, store: &mut Store, recipient: Principal) -> Landing {
        let (config, inboxes) = store.config_and_inboxes();
        let mut open = inboxes.load(recipient, Retention::at(self.now, config));
        open.make_known();
        let preferences = open.preferences();
        let (arrival, joinable) = (self.message.arrival(), self.joinable.clone());
        let is_urgent = arrival.terms.level == Level::Urgent;

        let landing = if !is_urgent && preferences.mutes.iter().any(|rule| self.is_muted_by(rule)) {
            Outcome::Muted {}.into()
        } else if let Some(home) =
            open.inbox.home_for(arrival, &joinable, |entry| self.compare(&open, entry))
        {
            self.coalesce(&mut open, home)
        } else {
            let window = preferences.quiet_hours.as_ref().or(config.default_quiet_hours.as_ref());
            let window = window.filter(|_| !is_urgent);
            let held_until = window.and_then(|window| self.zones.quiet_until(window, self.now));
            self.start_row(&mut open, held_until, config.max_rows)
        };
        open.save();
        landing
    }

    fn is_muted_by(&self, rule: &MuteRule) -> bool {
        let content = self.message.content();
        // Someone who mutes a producer's chatter has not asked to lose their canister.
        let names_it = rule.kind.is_some() || rule.subject_ref.is_some();
        (names_it || !self.message.arrival().is_warning)
            && rule.producer.as_ref().is_none_or(|producer| *producer == content.producer)
            && rule.kind.as_ref().is_none_or(|kind| *kind == content.kind)
            && (rule.subject_ref.is_none() || rule.subject_ref == content.subject_ref)
            && (rule.actor.is_none() || rule.actor == self.message.actor())
    }

    fn compare(&mut self, open: &OpenInbox, entry: &Entry) -> (Likeness, Text) {
        if let Some((likeness, version)) = &self.compared
            && version.serial == entry.serial
            && !entry.has_own_text()
        {
            return (*likeness, open.text_like(entry, version));
        }
        let mut text = open.text(entry);
        let likeness = self.likeness(&text.shown.content);
        if !entry.has_own_text() {
            text.shown.gist();
            self.compared = Some((likeness, text.shown.clone()));
        }
        (likeness, text)
    }

    fn likeness(&self, content: &[u8]) -> Likeness {
        if content == self.message.encoded() {
            return Likeness::SameSourceAndKind;
        }
        let (ours, theirs) = (self.message.content(), Heading::of(content));
        if ours.subject_ref.is_none() || ours.subject_ref.as_deref() != theirs.subject_ref {
            Likeness::OtherSource
        } else if ours.kind == theirs.kind {
            Likeness::SameSourceAndKind
        } else {
            Likeness::SameSource
        }
    }

    fn coalesce(&mut self, open: &mut OpenInbox, home: Home<Text>) -> Landing {
        let (arrival, shown) = (self.message.arrival(), &home.text.shown);
        let (before, shows) = open.inbox.coalesce(&home, shown.serial, arrival);
        if before.level() == arrival.terms.level && shown.content == self.message.encoded() {
            self.repeats += 1;
        }
        let version = Version { gist: Some(self.message.gist()), ..self.version(open) };
        let newest = open.inbox.newest();
        open.set_text(newest, home.text.merge(version, shows));
        let row = open.inbox.entries()[newest];
        let outcome = Outcome::Coalesced { id: row.id, count: row.count };
        Landing { outcome, held_until: row.held_until() }
    }

    fn start_row(
        &mut self,
        open: &mut OpenInbox,
        held_until: Option<Timestamp>,
        max_rows: u32,
    ) -> Landing {
        let id = self.message.arrival().serial;
        open.inbox.start_row(self.message.arrival(), held_until);
        match open.inbox.make_room(max_rows) {
            Some(evicted) if evicted.id == id => return Outcome::Dropped {}.into(),
            Some(evicted) if evicted.read_at().is_none() => self.unread_evicted += 1,
            _ => {}
        }
        let text = Text::of(self.version(open));
        open.set_text(open.inbox.newest(), text);
        Landing { outcome: Outcome::Appended { id }, held_until }
    }

    /// The message, as it has just reached the newest row.
    fn version(&mut self, open: &mut OpenInbox) -> Version {
        let (actor, encoded) = (self.message.actor(), self.message.encoded());
        let shared = match self.copies {
            Copies::Own => None,
            Copies::ToShare => {
                Some(*self.stored.get_or_insert_with(|| open.shared_texts().store(actor, encoded)))
            }
            Copies::Shared(id) => Some(id),
        };
        let content = if shared.is_none() { encoded.to_vec() } else { Vec::new() };
        let (arrival, at) = (self.message.arrival(), open.inbox.last_stamp());
        Version {
            serial: arrival.serial,
            at,
            terms: arrival.terms,
            actor,
            content,
            shared,
            gist: None,
        }
    }

    fn count(&mut self, landing: &Landing) {
        match landing.outcome {
            Outcome::Appended { .. } => {
                self.tally.appended += 1;
                self.tally.held += u64::from(landing.held_until.is_some());
            }
            Outcome::Coalesced { .. } => self.tally.coalesced += 1,
            Outcome::Muted {} => self.tally.muted += 1,
            Outcome::Dropped {} | Outcome::Duplicate {} => self.tally.dropped += 1,
        }
    }
}

/// A retraction or a purge deletes whole rows, and may still be on its way to an inbox. So events on
/// either side of one never share a row: the later would be lost, or the earlier would survive.
fn joinable(store: &Store, message: &Message) -> Range<u64> {
    let arrival = message.arrival();
    let Range { start, end } =
        message.content().subject_ref.as_ref().map_or(0..u64::MAX, |subject| {
            store.jobs.between_retractions(arrival.producer, subject, arrival.serial)
        });
    start.max(store.producers.ledgers.get(arrival.producer).purged_at)..end
}
