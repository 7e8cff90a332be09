//! The part of notify.did that the benchmark times, and the endpoints every peer exports.
//! Peers coalesce, cap and evict. They skip the gate, holds and retention, which favours them.

use std::borrow::Cow;

use candid::{CandidType, Principal};
use ic_stable_structures::{Storable, storable::Bound};
use serde::{Deserialize, Serialize};

pub const MAX_ROWS: usize = 50;
pub const SOURCE_CAP: usize = 5;

#[derive(CandidType, Deserialize, Serialize, Clone, Copy)]
pub enum Level {
    Low,
    Normal,
    Urgent,
}

#[derive(CandidType, Deserialize, Clone)]
pub struct Event {
    pub kind: String,
    pub subject_ref: Option<String>,
    pub title: String,
    pub body: Option<String>,
    pub tally_body: Option<String>,
    pub link: Option<String>,
    pub level: Option<Level>,
    pub actor: Option<Principal>,
    pub data: Option<Vec<(String, String)>>,
    pub expires_at: Option<u64>,
    pub idempotency_key: Option<String>,
}

#[derive(CandidType, Deserialize)]
pub struct Addressed {
    pub recipient: Principal,
    pub event: Event,
}

#[derive(CandidType, Deserialize)]
pub enum Audience {
    Recipients(Vec<Principal>),
    Topic(String),
    Default,
}

#[derive(CandidType, Deserialize)]
pub struct PageArgs {
    pub cursor: Option<u64>,
    pub limit: Option<u32>,
    pub unread_only: Option<bool>,
}

#[derive(CandidType)]
pub enum Outcome {
    Appended { id: u64 },
    Coalesced { id: u64, count: u32 },
    Duplicate {},
    Muted {},
    Dropped {},
}

#[derive(CandidType)]
pub enum Error {
    Unauthorized { reason: String },
    Invalid { field: String, reason: String },
    RateLimited { retry_at: u64, suppressed: u64, since: u64 },
    AtCapacity { what: String },
    Other { code: String, message: String },
}

#[derive(CandidType)]
pub struct Receipt {
    pub outcome: Outcome,
    pub clamped_to: Option<Level>,
    pub truncated: bool,
    pub held_until: Option<u64>,
}

#[derive(CandidType, Default)]
pub struct Tally {
    pub appended: u64,
    pub held: u64,
    pub coalesced: u64,
    pub muted: u64,
    pub dropped: u64,
    pub retracted: u64,
}

#[derive(CandidType, Default)]
pub struct Delivery {
    pub tally: Tally,
    pub job: Option<u64>,
    pub duplicate: bool,
    pub clamped_to: Option<Level>,
    pub truncated: bool,
}

#[derive(CandidType)]
pub struct Change {
    pub changed: u32,
    pub unread: u32,
}

#[derive(CandidType)]
pub struct Notification {
    id: u64,
    producer: String,
    kind: String,
    subject_ref: Option<String>,
    title: String,
    body: Option<String>,
    link: Option<String>,
    level: Level,
    actors: Vec<Principal>,
    data: Vec<(String, String)>,
    count: u32,
    mixed: bool,
    first_at: u64,
    created_at: u64,
    read_at: Option<u64>,
}

impl From<Row> for Notification {
    fn from(
        Row {
            id,
            kind,
            subject_ref,
            title,
            body,
            link,
            level,
            count,
            first_at,
            created_at,
            read_at,
        }: Row,
    ) -> Self {
        let (producer, subject_ref, body) = ("bench".into(), Some(subject_ref), Some(body));
        Self {
            id,
            producer,
            kind,
            subject_ref,
            title,
            body,
            link,
            level,
            actors: vec![],
            data: vec![],
            count,
            mixed: false,
            first_at,
            created_at,
            read_at,
        }
    }
}

impl Event {
    pub fn subject(&self) -> &str {
        self.subject_ref.as_deref().unwrap_or_default()
    }
}

#[derive(CandidType, Deserialize, Serialize, Clone)]
pub struct Row {
    pub id: u64,
    pub kind: String,
    pub subject_ref: String,
    pub title: String,
    pub body: String,
    pub link: Option<String>,
    pub level: Level,
    pub count: u32,
    pub first_at: u64,
    pub created_at: u64,
    pub read_at: Option<u64>,
}

#[derive(CandidType)]
pub struct Page {
    pub rows: Vec<Notification>,
    pub next: Option<u64>,
    pub unread: u32,
}

impl Row {
    pub fn new(id: u64, event: &Event, now: u64) -> Self {
        Self {
            id,
            kind: event.kind.clone(),
            subject_ref: event.subject().into(),
            title: event.title.clone(),
            body: event.body.clone().unwrap_or_default(),
            link: event.link.clone(),
            level: event.level.unwrap_or(Level::Normal),
            count: 1,
            first_at: now,
            created_at: now,
            read_at: None,
        }
    }
}

impl Storable for Row {
    const BOUND: Bound = Bound::Unbounded;
    fn to_bytes(&self) -> Cow<'_, [u8]> {
        let mut bytes = Vec::with_capacity(384);
        ciborium::into_writer(self, &mut bytes).unwrap();
        Cow::Owned(bytes)
    }
    fn into_bytes(self) -> Vec<u8> {
        self.to_bytes().into_owned()
    }
    fn from_bytes(bytes: Cow<[u8]>) -> Self {
        ciborium::from_reader(&*bytes).unwrap()
    }
}

pub trait Inbox {
    fn append(to: Principal, event: &Event, now: u64) -> Outcome;
    fn unread_count(who: Principal) -> u32;
    fn newest(who: Principal, limit: usize) -> Vec<Row>;
    fn mark_read(who: Principal, id: u64, now: u64) -> bool;
    fn mark_all_read(who: Principal, now: u64) -> u32;
    fn dismiss(who: Principal, id: u64) -> bool;
    /// Ends a send. A peer may hold its writes until then, since no timed send names a recipient twice.
    fn flush() {}
}

/// Exports the endpoints over `$store`; `$scope` wraps each message's work.
#[macro_export]
macro_rules! endpoints {
    ($store:ty) => {
        $crate::endpoints!($store, (|work: &mut dyn FnMut()| work()));
    };
    ($store:ty, $scope:expr) => {
        mod endpoints {
            use super::*;
            use candid::Principal;
            use ic_cdk::api::{msg_caller, time};
            use $crate::*;

            fn scoped<T>(mut work: impl FnMut() -> T) -> T {
                let mut out = None;
                $scope(&mut || out = Some(work()));
                out.unwrap()
            }
            fn flushed<T>(reply: T) -> T {
                scoped(<$store>::flush);
                reply
            }
            fn change(work: impl Fn() -> u32) -> Change {
                scoped(|| Change { changed: work(), unread: <$store>::unread_count(msg_caller()) })
            }
            fn receipt(to: Principal, event: &Event) -> Result<Receipt, Error> {
                Ok(Receipt {
                    outcome: <$store>::append(to, event, time()),
                    clamped_to: None,
                    truncated: false,
                    held_until: None,
                })
            }
            #[ic_cdk::update]
            fn append(to: Principal, event: Event) -> Result<Receipt, Error> {
                flushed(scoped(|| receipt(to, &event)))
            }
            #[ic_cdk::update]
            fn append_batch(items: Vec<Addressed>) -> Result<Vec<Result<Receipt, Error>>, Error> {
                flushed(Ok(items
                    .iter()
                    .map(|item| scoped(|| receipt(item.recipient, &item.event)))
                    .collect()))
            }
            #[ic_cdk::update]
            fn fan_out(audience: Audience, event: Event) -> Result<Delivery, Error> {
                let Audience::Recipients(all) = audience else { ic_cdk::trap("no topics") };
                let now = time();
                let fresh = |to: &&Principal| {
                    matches!(
                        scoped(|| <$store>::append(**to, &event, now)),
                        Outcome::Appended { .. }
                    )
                };
                let appended = all.iter().filter(fresh).count() as u64;
                let tally =
                    Tally { appended, coalesced: all.len() as u64 - appended, ..Tally::default() };
                flushed(Ok(Delivery { tally, ..Delivery::default() }))
            }
            #[ic_cdk::query]
            fn unread_count() -> u32 {
                scoped(|| <$store>::unread_count(msg_caller()))
            }
            #[ic_cdk::query]
            fn page(args: PageArgs) -> Page {
                scoped(|| {
                    let rows = <$store>::newest(msg_caller(), args.limit.unwrap_or(20) as usize);
                    let next = rows.last().map(|row| row.created_at);
                    Page {
                        next,
                        rows: rows.into_iter().map(Into::into).collect(),
                        unread: <$store>::unread_count(msg_caller()),
                    }
                })
            }
            #[ic_cdk::update]
            fn mark_read(ids: Vec<u64>, _seen_up_to: Option<u64>) -> Change {
                change(|| {
                    ids.iter().filter(|id| <$store>::mark_read(msg_caller(), **id, time())).count()
                        as u32
                })
            }
            #[ic_cdk::update]
            fn mark_all_read(_seen_up_to: Option<u64>) -> Change {
                change(|| <$store>::mark_all_read(msg_caller(), time()))
            }
            #[ic_cdk::update]
            fn dismiss(ids: Vec<u64>, _seen_up_to: Option<u64>) -> Change {
                change(|| {
                    ids.iter().filter(|id| <$store>::dismiss(msg_caller(), **id)).count() as u32
                })
            }
        }
    };
}
