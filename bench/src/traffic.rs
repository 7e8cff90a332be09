//! Seeded users and events.

use candid::Principal;
use notify_types::{BatchItem, Event, limits};

const KINDS: [&str; 6] = [
    "claim_received",
    "vendor_empty",
    "export_complete",
    "royalty_paid",
    "vendor_started",
    "activity_published",
];
const LETTERS: &[u8] = b"abcdefghijklmnopqrst  ";
const TITLE_BYTES: usize = 20;

pub struct Traffic {
    /// A linear congruential generator, so that no library's upgrade moves the figures.
    state: u32,
    subject: u32,
    body_bytes: usize,
}

impl Traffic {
    pub fn new(seed: u32, body_bytes: usize) -> Self {
        Self { state: seed, subject: 1_000_000, body_bytes }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((u64::from(self.state) * bound as u64) >> 32) as usize
    }

    /// Shaped like a signed-in user's: 28 bytes of hash and a tag.
    pub fn principal(&mut self) -> Principal {
        let mut bytes = [2; 29];
        bytes[..28].fill_with(|| self.below(256) as u8);
        Principal::from_slice(&bytes)
    }

    pub fn principals(&mut self, count: usize) -> Vec<Principal> {
        (0..count).map(|_| self.principal()).collect()
    }

    /// Up to `count` of `all`, each once, in a random order.
    pub fn sample(&mut self, all: &[Principal], count: usize) -> Vec<Principal> {
        let mut ranked: Vec<_> = all.iter().map(|&one| (self.below(1_000_000_000), one)).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().take(count).map(|(_, one)| one).collect()
    }

    pub fn text(&mut self, bytes: usize) -> String {
        let letters: String =
            (0..bytes).map(|_| char::from(LETTERS[self.below(LETTERS.len())])).collect();
        format!("{:x<bytes$}", letters.trim())
    }

    pub fn body(&mut self) -> Option<String> {
        Some(self.text(self.body_bytes))
    }

    /// An event on a subject of its own, so that it coalesces with no other.
    pub fn event(&mut self) -> Event {
        let subject = self.subject;
        self.subject += 1;
        Event {
            kind: KINDS[self.below(KINDS.len())].to_owned(),
            subject_ref: Some(format!("vendor:{subject}")),
            title: self.text(TITLE_BYTES),
            body: self.body(),
            link: Some(format!("/projects/{}/vendors/{subject}/claims", 1000 + self.below(9000))),
            ..Event::default()
        }
    }

    pub fn keyed_event(&mut self) -> Event {
        let event = self.event();
        Event { idempotency_key: Some(self.text(32)), ..event }
    }

    /// Every text of a row at its limit.
    pub fn longest_event(&mut self) -> Event {
        let half_pair = limits::DATA_BYTES / limits::DATA_PAIRS / 2;
        let data = (0..limits::DATA_PAIRS).map(|_| (self.text(half_pair), self.text(half_pair)));
        Event {
            data: Some(data.collect()),
            kind: self.text(limits::NAME_BYTES),
            subject_ref: Some(self.text(limits::REFERENCE_BYTES)),
            title: self.text(limits::TITLE_BYTES),
            body: Some(self.text(limits::BODY_BYTES)),
            tally_body: Some(self.text(limits::BODY_BYTES)),
            link: Some(format!("/{}", "l".repeat(limits::LINK_BYTES - 1))),
            ..Event::default()
        }
    }

    /// An event from `make` for each recipient.
    pub fn batch(
        &mut self,
        recipients: &[Principal],
        mut make: impl FnMut(&mut Self) -> Event,
    ) -> Vec<BatchItem> {
        recipients.iter().map(|&recipient| BatchItem { recipient, event: make(self) }).collect()
    }
}
