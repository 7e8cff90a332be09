//! Checking and cleaning, done once for an event however many inboxes it reaches.

use std::cell::OnceCell;

use candid::Principal;
use notify_types::text::{clean_body, clean_title, cut, is_visible};
use notify_types::{Done, Error, Event, Level, Timestamp, limits};

use super::check;
use crate::inbox::Arrival;
use crate::model::{Content, Gist, NEVER, ProducerId, SharedId, Terms, hash};
use crate::storage::{Account, JobRecord, Store};

/// An event whose fields are valid and clean. Nothing else can become a [`Message`].
pub struct Checked {
    producer: ProducerId,
    content: Content,
    terms: Terms,
    actor: Option<Principal>,
    pub idempotency_key: Option<String>,
    pub clamped_to: Option<Level>,
    pub truncated: bool,
}

impl Checked {
    pub fn new(account: &Account, event: Event) -> Result<Self, Error> {
        // Senders fill these from variables and forms, where nothing is an empty string.
        let [subject_ref, link, idempotency_key] =
            [event.subject_ref, event.link, event.idempotency_key]
                .map(|field| field.filter(|text| !text.is_empty()));
        check::name("kind", &event.kind)?;
        subject_ref.iter().try_for_each(|subject| check::reference("subject_ref", subject))?;
        idempotency_key.iter().try_for_each(|key| check::reference("idempotency_key", key))?;
        event.expires_at.iter().try_for_each(|&at| check::time("expires_at", at))?;
        let data = clean_data(event.data.unwrap_or_default())?;

        let mut title = clean_title(event.title);
        if !title.contains(is_visible) {
            let reason = "must not be empty, or invisible, once it is cleaned and trimmed";
            return Err(Error::invalid("title", reason));
        }
        let mut truncated = cut(&mut title, limits::TITLE_BYTES);
        let [body, tally_body] = [event.body, event.tally_body].map(|text| {
            let mut text = clean_body(text?);
            truncated |= cut(&mut text, limits::BODY_BYTES);
            (!text.is_empty()).then_some(text)
        });
        link.iter().try_for_each(|link| check::link("link", link))?;

        let (asked, cap) = (event.level.unwrap_or_default(), account.level_cap());
        let (producer, kind) = (account.name().to_owned(), event.kind);
        Ok(Self {
            producer: account.id,
            content: Content { producer, kind, subject_ref, title, body, tally_body, link, data },
            terms: Terms { level: asked.min(cap), expires_at: event.expires_at.unwrap_or(NEVER) },
            actor: event.actor,
            idempotency_key,
            clamped_to: (asked > cap).then_some(cap),
            truncated,
        })
    }

    /// Gives the event its place in the order of all events.
    pub fn accept(self, store: &mut Store) -> Message {
        let Self { producer, content, terms, actor, .. } = self;
        let encoded = content.encode();
        Message::new(store.next_serial(), producer, terms, actor, content, encoded)
    }
}

fn clean_data(data: Vec<(String, String)>) -> Result<Vec<(String, String)>, Error> {
    check::at_most("data", data.len(), limits::DATA_PAIRS)?;
    check_data_size(&data)?;
    let data: Vec<_> =
        data.into_iter().map(|(key, value)| (clean_body(key), clean_body(value))).collect();
    // Closing isolates makes text longer.
    check_data_size(&data).map(|()| data)
}

fn check_data_size(data: &[(String, String)]) -> Done {
    if data.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > limits::DATA_BYTES {
        let reason = format!("must be at most {} bytes in all", limits::DATA_BYTES);
        return Err(Error::invalid("data", reason));
    }
    Ok(())
}

/// An accepted event: the only thing that an inbox takes.
pub struct Message {
    arrival: Arrival,
    actor: Option<Principal>,
    content: Content,
    encoded: Vec<u8>,
    gist: OnceCell<Gist>,
}

impl Message {
    fn new(
        serial: u64,
        producer: ProducerId,
        terms: Terms,
        actor: Option<Principal>,
        content: Content,
        encoded: Vec<u8>,
    ) -> Self {
        // An event with no subject is its own source.
        let source =
            Self::source_hash(content.subject_ref.as_ref().map_or(&encoded, String::as_bytes));
        let kind = hash(content.kind.as_bytes()) as u32;
        let arrival = Arrival { serial, producer, source, kind, terms, is_warning: false };
        Self { arrival, actor, content, encoded, gist: OnceCell::new() }
    }

    /// The message that a job stored when it was accepted.
    pub fn of_job(store: &Store, job: &JobRecord, text: SharedId, terms: Terms) -> Self {
        let stored = store.inboxes.shared.get(text);
        let (actor, content) = (stored.actors.first().copied(), Content::decode(&stored.content));
        Self::new(job.id, job.producer, terms, actor, content, stored.content)
    }

    /// Makes it one of the watchdog's.
    pub fn into_warning(mut self) -> Self {
        self.arrival.is_warning = true;
        self
    }

    pub fn source_hash(source: &[u8]) -> u32 {
        hash(source) as u32
    }

    pub fn arrival(&self) -> &Arrival {
        &self.arrival
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.arrival.terms.expires_at <= now
    }

    pub fn actor(&self) -> Option<Principal> {
        self.actor
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    pub fn encoded(&self) -> &[u8] {
        &self.encoded
    }

    pub fn gist(&self) -> Gist {
        *self.gist.get_or_init(|| Gist::new(&self.content, &self.encoded))
    }
}
