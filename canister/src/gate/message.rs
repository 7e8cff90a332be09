//! Checking and cleaning, done once for an event however many inboxes it reaches.

use candid::Principal;
use notify_types::text::{clean_body, clean_title, cut};
use notify_types::{Error, Event, Level, limits};

use crate::gate::check;
use crate::inbox::Arrival;
use crate::model::{NEVER, ProducerId, SharedId, Terms};
use crate::storage::{Account, Content, JobRecord, Store, Text, hash};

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
        check::name("kind", &event.kind)?;
        event
            .subject_ref
            .iter()
            .try_for_each(|subject| check::reference("subject_ref", subject))?;
        event
            .idempotency_key
            .iter()
            .try_for_each(|key| check::reference("idempotency_key", key))?;
        let data = clean_data(event.data.unwrap_or_default())?;

        let mut title = clean_title(event.title);
        if title.is_empty() {
            return Err(Error::invalid(
                "title",
                "must not be empty once it is cleaned and trimmed",
            ));
        }
        let mut truncated = cut(&mut title, limits::TITLE_BYTES);
        let [body, tally_body] = [event.body, event.tally_body].map(|text| {
            let mut text = clean_body(text?);
            truncated |= cut(&mut text, limits::BODY_BYTES);
            (!text.is_empty()).then_some(text)
        });
        event.link.iter().try_for_each(|link| check::link("link", link))?;

        let (asked, cap) = (event.level.unwrap_or_default(), account.level_cap());
        let Event { kind, subject_ref, link, .. } = event;
        let producer = account.name().to_owned();
        Ok(Self {
            producer: account.id,
            content: Content { producer, kind, subject_ref, title, body, tally_body, link, data },
            terms: Terms { level: asked.min(cap), expires_at: event.expires_at.unwrap_or(NEVER) },
            actor: event.actor,
            idempotency_key: event.idempotency_key,
            clamped_to: (asked > cap).then_some(cap),
            truncated,
        })
    }

    /// Gives the event its place in the order of all events.
    pub fn accept(self, store: &mut Store) -> Message {
        let encoded = self.content.encode();
        Message::new(
            store.next_serial(),
            self.producer,
            self.terms,
            self.actor,
            self.content,
            encoded,
        )
    }
}

fn clean_data(data: Vec<(String, String)>) -> Result<Vec<(String, String)>, Error> {
    check::at_most("data", data.len(), limits::DATA_PAIRS)?;
    if data.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > limits::DATA_BYTES {
        let reason = format!("must be at most {} bytes in all", limits::DATA_BYTES);
        return Err(Error::invalid("data", reason));
    }
    Ok(data.into_iter().map(|(key, value)| (clean_body(key), clean_body(value))).collect())
}

/// An accepted event: the only thing that an inbox takes.
pub struct Message {
    arrival: Arrival,
    actor: Option<Principal>,
    content: Content,
    encoded: Vec<u8>,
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
        let arrival =
            Arrival { serial, producer, source, kind: hash(content.kind.as_bytes()) as u32, terms };
        Self { arrival, actor, content, encoded }
    }

    /// The message that a job stored when it was accepted.
    pub fn of_job(store: &Store, job: &JobRecord, text: SharedId, terms: Terms) -> Self {
        let Text { actors, content } = store.inboxes.shared.get(text);
        Self::new(
            job.id,
            job.producer,
            terms,
            actors.first().copied(),
            Content::decode(&content),
            content,
        )
    }

    pub fn source_hash(source: &[u8]) -> u32 {
        hash(source) as u32
    }

    pub fn arrival(&self) -> &Arrival {
        &self.arrival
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

    /// As it is stored when rows share it.
    pub fn shared_text(&self) -> Vec<u8> {
        Text::encode(self.actor.as_slice(), &self.encoded)
    }
}
