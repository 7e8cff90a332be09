//! Putting a message into inboxes. Appends, batches, fan-outs, jobs and notices all come through
//! [`Courier::deliver`].

use candid::Principal;
use notify_types::{Level, Outcome, Tally, Timestamp};

use crate::delivery::quiet_hours::Clock;
use crate::delivery::retraction;
use crate::gate::Message;
use crate::inbox::{Home, Likeness, Retention, with_actor};
use crate::model::{Entry, MuteRule, SharedId};
use crate::storage::{Content, OpenInbox, Store, Text};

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
    Shared(SharedId),
}

/// Takes one message to its recipients. The round must end in [`Courier::finish`].
pub struct Courier<'a> {
    pub message: &'a Message,
    copies: Copies,
    clock: &'a mut Clock,
    tally: Tally,
    /// Rows that show the shared copy and are not yet among its holders.
    new_holders: u32,
    repeats: u64,
    unread_evicted: u64,
    /// The last fan-out's row that it was compared with, by serial: most recipients have the same.
    compared: Option<(u64, (Likeness, Text))>,
}

impl<'a> Courier<'a> {
    pub fn new(message: &'a Message, copies: Copies, clock: &'a mut Clock) -> Self {
        let tally = Tally::default();
        Self {
            message,
            copies,
            clock,
            tally,
            new_holders: 0,
            repeats: 0,
            unread_evicted: 0,
            compared: None,
        }
    }

    pub fn deliver(&mut self, store: &mut Store, recipient: Principal) -> Landing {
        let (config, inboxes) = store.config_and_inboxes();
        let mut open = inboxes.load(recipient, Retention::at(self.clock.now, config));
        open.mark_addressed();
        let preferences = open.preferences();
        let arrival = self.message.arrival();
        let is_urgent = arrival.terms.level == Level::Urgent;

        let landing = if !is_urgent && preferences.mutes.iter().any(|rule| self.is_muted_by(rule)) {
            Outcome::Muted {}.into()
        } else if arrival.terms.expires_at <= self.clock.now {
            Outcome::Dropped {}.into()
        } else if let Some(home) = open.inbox.home_for(arrival, |entry| self.compare(&open, entry))
        {
            self.coalesce(&mut open, &home)
        } else {
            let window = preferences.quiet_hours.as_ref().or(config.default_quiet_hours.as_ref());
            let held_until = window.filter(|_| !is_urgent).and_then(|w| self.clock.quiet_until(w));
            self.start_row(&mut open, held_until, config.max_rows)
        };
        open.save();
        self.count(&landing);
        landing
    }

    pub fn finish(self, store: &mut Store) -> Report {
        if let (Copies::Shared(id), 1..) = (self.copies, self.new_holders) {
            store.inboxes.shared.hold(id, self.new_holders);
        }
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

    fn is_muted_by(&self, rule: &MuteRule) -> bool {
        let content = self.message.content();
        rule.producer.as_ref().is_none_or(|producer| *producer == content.producer)
            && rule.kind.as_ref().is_none_or(|kind| *kind == content.kind)
            && (rule.subject_ref.is_none() || rule.subject_ref == content.subject_ref)
            && (rule.actor.is_none() || rule.actor == self.message.actor())
    }

    fn compare(&mut self, open: &OpenInbox, entry: &Entry) -> (Likeness, Text) {
        let shared_serial = (!entry.has_own_text()).then_some(entry.serial);
        if let Some((serial, known)) = &self.compared
            && Some(*serial) == shared_serial
        {
            return known.clone();
        }
        let text = open.text(entry);
        let found = (self.likeness(&text), text);
        if let Some(serial) = shared_serial {
            self.compared = Some((serial, found.clone()));
        }
        found
    }

    fn likeness(&self, text: &Text) -> Likeness {
        if text.content == self.message.encoded() {
            return Likeness::SameSourceAndKind;
        }
        let (ours, (kind, subject_ref)) =
            (self.message.content(), Content::kind_and_subject(&text.content));
        if ours.subject_ref.is_none() || ours.subject_ref != subject_ref {
            Likeness::OtherSource
        } else if ours.kind == kind {
            Likeness::SameSourceAndKind
        } else {
            Likeness::SameSource
        }
    }

    fn coalesce(&mut self, open: &mut OpenInbox, home: &Home<Text>) -> Landing {
        let arrival = self.message.arrival();
        let (before, takes_content) = open.inbox.coalesce(home, arrival);
        let actors = with_actor(&home.text.actors, self.message.actor());
        if takes_content {
            self.show_message(open, &actors);
        } else if actors != home.text.actors {
            open.set_actors(&actors, &home.text.content);
        }
        if before.level() == arrival.terms.level && home.text.content == self.message.encoded() {
            self.repeats += 1;
        }
        let row = open.inbox.newest_mut();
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
        self.show_message(open, self.message.actor().as_slice());
        Landing { outcome: Outcome::Appended { id }, held_until }
    }

    fn show_message(&mut self, open: &mut OpenInbox, actors: &[Principal]) {
        let id = match self.copies {
            Copies::Own => return open.show_own(actors, self.message.encoded()),
            Copies::ToShare => open.shared_texts().store(self.message.shared_text()),
            Copies::Shared(id) => {
                self.new_holders += 1;
                id
            }
        };
        self.copies = Copies::Shared(id);
        open.show_shared(id, Some(actors).filter(|&own| own != self.message.actor().as_slice()));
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

/// Delivers a message now, ahead of any queued job, to each of `recipients`, who are distinct.
pub fn deliver_to_all(
    store: &mut Store,
    message: &Message,
    recipients: &[Principal],
    clock: &mut Clock,
    mut on_landing: impl FnMut(Landing),
) -> Report {
    retraction::catch_up(store, message, recipients, clock.now);
    let copies = if recipients.len() == 1 { Copies::Own } else { Copies::ToShare };
    let mut courier = Courier::new(message, copies, clock);
    for &recipient in recipients {
        on_landing(courier.deliver(store, recipient));
    }
    courier.finish(store)
}
