use ic_stable_structures::{RestrictedMemory, VectorMemory};
use notify_types::limits::{BATCH_ITEMS, MESSAGE_BYTES};
use notify_types::{Audience, Event, Level, Submitted};

use super::*;
use crate::timer_calls::TimerCalls;
use crate::{event, topic};

const NOTIFY: Principal = Principal::from_slice(&[0, 0, 0, 0, 0, 0, 0, 1, 1, 1]);
const ANN: Principal = Principal::from_slice(&[7; 29]);
const MIB: u64 = 1 << 20;
const NOW: Timestamp = 1_800_000_000_000_000_000;
const DONE: OperationResult = Ok(Submitted { job: None, duplicate: false });

fn open(memory: &VectorMemory, bytes: u64) -> Outbox {
    Outbox::open(Box::new(memory.clone()), Some(NOTIFY), bytes, NOW).unwrap()
}

fn titled(title: &str) -> Entry {
    Entry::Append(ANN, event("note", title).into())
}

/// Every batch, each answered with success.
fn drain(outbox: &mut Outbox) -> Vec<Batch> {
    let mut batches = Vec::new();
    while !outbox.is_empty() {
        let batch = outbox.next_batch(BATCH_ITEMS);
        outbox.settle(&vec![DONE; batch.serials.len()]);
        batches.push(batch);
    }
    batches
}

fn titles(batch: &Batch) -> Vec<&str> {
    let titles = batch.operations.iter().map(|operation| match operation {
        Operation::Append { event, .. } => event.title.as_str(),
        other => panic!("{other:?} is no append"),
    });
    titles.collect()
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

/// Producers upgrade with entries waiting, so these images must open in every later version.
#[test]
fn an_outbox_of_each_layout_opens_whole_and_keeps_its_serials() {
    for image in [&include_bytes!("layout-1.bin")[..], include_bytes!("layout-2.bin")] {
        let memory = VectorMemory::default();
        memory.grow(1);
        memory.write(0, image);
        Outbox::open(Box::new(memory.clone()), None, 4096, NOW).unwrap();
        let mut outbox = Outbox::open(Box::new(memory), None, 4096, NOW + 100).unwrap();
        outbox.push(titled("new"), NOW);

        assert_eq!(outbox.notify, NOTIFY);
        let [batch] = &drain(&mut outbox)[..] else { panic!("one batch") };
        let entries = one_of_each().into_iter().chain([titled("new")]);
        assert_eq!(batch.operations, entries.map(Operation::from).collect::<Vec<_>>());
        assert_eq!(batch.serials, (NOW + 1..=NOW + 8).collect::<Vec<_>>());
    }
}

#[test]
fn the_longest_header_fits_before_the_ring() {
    let counts = Counts { delivered: u64::MAX, full: u64::MAX, invalid: u64::MAX, aside: u64::MAX };
    let mut bytes = MAGIC.to_vec();
    let mut calls = TimerCalls::default();
    [u64::MAX, u64::MAX - 1].into_iter().for_each(|due| calls.set(due, 0));
    calls.finish(u64::MAX, u64::MAX / 2);
    let header = Header { ring: Extent::default(), notify: ANN, counts, timers: calls.in_flight() };
    ciborium::into_writer(&header, &mut bytes).unwrap();
    // The layout, and six numbers of the extent at their longest.
    assert!(bytes.len() as u64 + 1 + 6 * 8 <= HEADER_BYTES);
}

#[test]
fn memory_that_cannot_serve_is_refused_and_left_alone() {
    let later = [MAGIC, &[LAYOUT + 1]].concat();
    for (contents, cause) in [(&b"BTR\x02"[..], "something else"), (&later, "later")] {
        let memory = VectorMemory::default();
        memory.grow(1);
        memory.write(0, contents);
        let before = memory.borrow().clone();
        let error = Outbox::open(Box::new(memory.clone()), Some(NOTIFY), MIB, NOW).err().unwrap();
        assert!(error.contains(cause), "{error}");
        assert!(*memory.borrow() == before);
    }
    let small = RestrictedMemory::new(VectorMemory::default(), 0..2);
    assert!(Outbox::open(Box::new(small), Some(NOTIFY), MIB, NOW).err().unwrap().contains("grow"));
    let blank = Box::new(VectorMemory::default());
    assert!(Outbox::open(blank, None, MIB, NOW).err().unwrap().contains("id of the notify"));
}

#[test]
fn an_entry_that_may_yet_pass_is_sent_again_with_its_serial_and_all_behind_it() {
    let mut outbox = open(&VectorMemory::default(), MIB);
    ["a", "b", "c", "d"].into_iter().for_each(|title| outbox.push(titled(title), NOW));
    outbox.push(titled("e"), NOW + 50);
    let limited = Error::RateLimited { retry_at: 5, suppressed: 1, since: 0, quota: None };

    assert_eq!(outbox.settle(&[DONE, Err(Error::invalid("link", "no")), Err(limited)]), 2);

    let rest = &drain(&mut outbox)[0];
    assert_eq!(titles(rest), ["c", "d", "e"]);
    assert_eq!(rest.serials, [NOW + 2, NOW + 3, NOW + 50]);
    let status = outbox.status();
    assert_eq!((status.delivered, status.given_up.invalid, status.used_bytes), (4, 1, 0));
}

#[test]
fn batches_fit_a_message_whatever_their_entries() {
    let mut outbox = open(&VectorMemory::default(), 8 * MIB);
    let long = "é".repeat(MESSAGE_BYTES);
    for _ in 0..50 {
        let event = event("k", &long).body(&long).tally_body(&long);
        outbox.push(Entry::Append(ANN, event.into()), NOW);
    }
    outbox.push(Entry::Append(ANN, Event { link: Some(long), ..Event::default() }), NOW);
    (0..2500).for_each(|_| outbox.push(titled("short"), NOW));

    let mut sent = 0;
    for Batch { operations, serials } in drain(&mut outbox) {
        sent += operations.len();
        assert!(candid::encode_args((operations, Some(serials))).unwrap().len() < MESSAGE_BYTES);
    }
    assert_eq!((sent, outbox.status().given_up.invalid), (2550, 1));
}

#[test]
fn an_entry_that_cannot_be_read_blocks_nothing() {
    let mut outbox = open(&VectorMemory::default(), MIB);
    outbox.push(titled("a"), NOW);
    outbox.ring.push(b"\xa1\x61?\x00", NOW, 0);
    outbox.push(titled("b"), NOW);
    let batches = drain(&mut outbox);
    assert_eq!(batches.iter().flat_map(titles).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(outbox.status().given_up.invalid, 1);
}
