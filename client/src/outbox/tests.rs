use ic_stable_structures::{RestrictedMemory, VectorMemory};
use notify_types::limits::{BATCH_ITEMS, MESSAGE_BYTES};
use notify_types::{Audience, Event, Level};

use super::*;
use crate::{event, topic};

const NOTIFY: Principal = Principal::from_slice(&[0, 0, 0, 0, 0, 0, 0, 1, 1, 1]);
const ANN: Principal = Principal::from_slice(&[7; 29]);
const MIB: u64 = 1 << 20;

fn open(memory: &VectorMemory, bytes: u64) -> Outbox {
    Outbox::open(Box::new(memory.clone()), Some(NOTIFY), bytes).unwrap()
}

fn titled(title: &str) -> Entry {
    Entry::Append(ANN, event("note", title).into())
}

/// Every request, each answered with success.
fn drain(outbox: &mut Outbox) -> Vec<Request> {
    let mut requests = Vec::new();
    while let Some((batch, request)) = outbox.next_batch(BATCH_ITEMS) {
        let answers = vec![Ok(()); batch.entries()];
        outbox.settle(batch, Ok(answers));
        requests.push(request);
    }
    requests
}

fn titles(request: &Request) -> Vec<&str> {
    let Request::AppendBatch(items) = request else { panic!("{request:?} is no batch") };
    items.iter().map(|item| item.event.title.as_str()).collect()
}

fn one_of_each() -> Vec<Entry> {
    let full = event("kind", "title").subject("s").body("b").tally_body("t").link("/l");
    let full = full.level(Level::Urgent).actor(NOTIFY).data("k", 1).expires_at(9);
    vec![
        Entry::Append(ANN, full.idempotency_key("key").into()),
        Entry::FanOut(topic("t"), event("k", "t").level(Level::Low).into()),
        Entry::FanOut(Audience::Default, event("k", "t").level(Level::Normal).into()),
        Entry::Retract(Audience::Recipients(vec![NOTIFY]), "s".into()),
        Entry::AddMembers("t".into(), vec![NOTIFY]),
        Entry::RemoveMembers("t".into(), vec![NOTIFY]),
        Entry::DeleteTopic("t".into()),
    ]
}

/// Producers upgrade with entries waiting, so this image must open in every later version.
#[test]
fn an_outbox_of_layout_1_opens_whole() {
    let memory = VectorMemory::default();
    memory.grow(1);
    memory.write(0, include_bytes!("layout-1.bin"));
    let mut outbox = Outbox::open(Box::new(memory), None, 4096).unwrap();
    assert_eq!(outbox.notify, NOTIFY);
    let expected: Vec<_> = one_of_each().into_iter().map(Request::from).collect();
    assert_eq!(drain(&mut outbox), expected);
}

#[test]
fn the_longest_header_fits_before_the_ring() {
    let counts = Counts { delivered: u64::MAX, full: u64::MAX, invalid: u64::MAX };
    let mut bytes = MAGIC.to_vec();
    let header = Header { ring: Extent::default(), notify: ANN, counts };
    ciborium::into_writer(&header, &mut bytes).unwrap();
    // The layout, and four numbers of the extent at their longest.
    assert!(bytes.len() as u64 + 1 + 4 * 8 <= HEADER_BYTES);
}

#[test]
fn memory_that_cannot_serve_is_refused_and_left_alone() {
    let later = [MAGIC, &[LAYOUT + 1]].concat();
    for (contents, cause) in [(&b"BTR\x02"[..], "something else"), (&later, "later")] {
        let memory = VectorMemory::default();
        memory.grow(1);
        memory.write(0, contents);
        let before = memory.borrow().clone();
        let error = Outbox::open(Box::new(memory.clone()), Some(NOTIFY), MIB).err().unwrap();
        assert!(error.contains(cause), "{error}");
        assert!(*memory.borrow() == before);
    }
    let small = RestrictedMemory::new(VectorMemory::default(), 0..2);
    assert!(Outbox::open(Box::new(small), Some(NOTIFY), MIB).err().unwrap().contains("grow"));
    let blank = Box::new(VectorMemory::default());
    assert!(Outbox::open(blank, None, MIB).err().unwrap().contains("id of the notify"));
}

#[test]
fn only_the_items_that_may_yet_pass_are_sent_again() {
    let mut outbox = open(&VectorMemory::default(), MIB);
    ["a", "b", "c", "d", "e"].into_iter().for_each(|title| outbox.push(titled(title)));
    let (batch, _) = outbox.next_batch(BATCH_ITEMS).unwrap();
    outbox.push(titled("f"));
    let limited = Error::RateLimited { retry_at: 5, suppressed: 1, since: 0, quota: None };
    let invalid = Error::invalid("link", "no");
    let answers = vec![Ok(()), Err(limited.clone()), Ok(()), Err(invalid), Err(limited.clone())];

    let progress = outbox.settle(batch, Ok(answers));

    assert!(matches!(progress.obstacle, Some(CallError::Refused(error)) if error == limited));
    assert_eq!(titles(&drain(&mut outbox)[0]), ["b", "e", "f"]);
    let status = outbox.status();
    assert_eq!((status.delivered, status.given_up.invalid, status.used_bytes), (5, 1, 0));
}

#[test]
fn requests_fit_a_message_whatever_their_entries() {
    let mut outbox = open(&VectorMemory::default(), 8 * MIB);
    let long = "é".repeat(MESSAGE_BYTES);
    for _ in 0..50 {
        outbox.push(Entry::Append(ANN, event("k", &long).body(&long).tally_body(&long).into()));
    }
    outbox.push(Entry::Append(ANN, Event { link: Some(long), ..Event::default() }));
    (0..2500).for_each(|_| outbox.push(titled("short")));

    let mut sent = 0;
    for request in drain(&mut outbox) {
        let Request::AppendBatch(items) = request else { unreachable!() };
        assert!(items.len() <= BATCH_ITEMS);
        assert!(candid::encode_one(&items).unwrap().len() < MESSAGE_BYTES);
        sent += items.len();
    }
    assert_eq!((sent, outbox.status().given_up.invalid), (2550, 1));
}

#[test]
fn an_entry_that_cannot_be_read_blocks_nothing() {
    let mut outbox = open(&VectorMemory::default(), MIB);
    outbox.push(titled("a"));
    outbox.ring.push(b"\xa1\x61?\x00", 0);
    outbox.push(titled("b"));
    let requests = drain(&mut outbox);
    assert_eq!(requests.iter().flat_map(titles).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(outbox.status().given_up.invalid, 1);
}
