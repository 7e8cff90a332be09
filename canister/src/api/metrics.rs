//! `/metrics`, for Prometheus. It is public, so it holds totals alone, each of them kept as it
//! changes and not counted here.

use std::io;

use ic_metrics_encoder::MetricsEncoder;
use notify_types::{Error, HttpRequest, HttpResponse, Timestamp};

use super::access::{Call, Caller};
use super::allowances;
use crate::model::time::{DAY, SECOND, day_of};
use crate::storage::{LAYOUT_VERSION, Store};

type Encoder = MetricsEncoder<Vec<u8>>;

/// What only the platform knows.
#[derive(Clone, Copy)]
pub struct Vitals {
    pub cycles: u128,
    pub heap_bytes: u64,
}

pub fn http_request(
    call: Call<Caller>,
    request: HttpRequest,
    vitals: Vitals,
) -> Result<HttpResponse, Error> {
    let path = request.url.split('?').next();
    let (status_code, content_type, body) = match (path, request.method.as_str()) {
        (Some("/metrics"), "GET" | "HEAD") => {
            let body =
                encode(call.store, call.now, vitals).expect("writing to a vector cannot fail");
            (200, "text/plain; version=0.0.4; charset=utf-8", body)
        }
        (Some("/metrics"), _) => (405, "text/plain", b"Use GET.\n".to_vec()),
        _ => (404, "text/plain", b"Only /metrics is served here.\n".to_vec()),
    };
    let headers =
        [("Content-Type", content_type), ("Cache-Control", "no-store"), ("Allow", "GET, HEAD")];
    let headers = headers.map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
    Ok(HttpResponse { status_code, headers, body })
}

fn encode(store: &Store, now: Timestamp, vitals: Vitals) -> io::Result<Vec<u8>> {
    let mut encoder = MetricsEncoder::new(Vec::new(), (now / 1_000_000) as i64);
    encode_counters(&mut encoder, store)?;
    for (name, value, help) in gauges(store, now, vitals) {
        encoder.encode_gauge(name, value as f64, help)?;
    }
    if let Some(dry_at) = store.watches.shortest_dry_at() {
        let seconds = (dry_at.saturating_sub(now) / SECOND) as f64;
        let help = "Until the first watched canister is dry. Absent while none has a projection.";
        encoder.encode_gauge("notify_shortest_runway_seconds", seconds, help)?;
    }
    encoder.encode_gauge("notify_cycles", vitals.cycles as f64, "The canister's balance.")?;
    Ok(encoder.into_inner())
}

fn gauges(store: &Store, now: Timestamp, vitals: Vitals) -> Vec<(&'static str, u64, &'static str)> {
    let inboxes = &store.inboxes;
    let counts = inboxes.counts();
    let watches = store.watches.summary.get();
    vec![
        ("notify_inboxes", counts.inboxes, "Inboxes with a stored row."),
        ("notify_rows", counts.rows, "Stored rows, with those that await their purge."),
        (
            "notify_stored_texts",
            counts.texts,
            "Texts stored for one inbox, with those that await their purge.",
        ),
        ("notify_shared_contents", inboxes.shared.count(), "Texts of fan-outs, each stored once."),
        (
            "notify_unaddressed_principals",
            counts.strangers,
            "Principals with preferences that no producer knows.",
        ),
        (
            "notify_stranger_places",
            store.config().stranger_places,
            "How many of those there may be.",
        ),
        (
            "notify_stranger_cycles_today",
            store.guard.get().stranger_cycles_on(day_of(now)),
            "What strangers have spent of their allowance since midnight UTC.",
        ),
        ("notify_producers", store.producers.count(), "Registered producers."),
        ("notify_topics", store.topics.count(), "Topics with a member."),
        (
            "notify_topic_members",
            store.topics.members.count(),
            "Memberships, with those that await reclaiming.",
        ),
        (
            "notify_job_notes",
            store.notes.count(),
            "Principals noted for queued jobs, with those that await reclaiming.",
        ),
        ("notify_idempotency_keys", store.keys.count(), "Stored idempotency keys."),
        ("notify_jobs_unfinished", store.jobs.unfinished(), "Jobs that are queued or running."),
        (
            "notify_purges_overdue",
            inboxes.due.due_by(now.saturating_sub(DAY * 3 / 4)),
            "Inboxes whose purge is a day late.",
        ),
        (
            "notify_chores",
            store.chores.count(),
            "Finished jobs, topics and producers whose space is still to be reclaimed.",
        ),
        ("notify_watched_canisters", watches.canisters, "Canisters in watched projects."),
        ("notify_unreadable_canisters", watches.unreadable, "Those whose last poll failed."),
        (
            "notify_last_sweep_timestamp_seconds",
            watches.last_sweep_at / SECOND,
            "When the watchdog last finished a sweep.",
        ),
        (
            "notify_data_bytes",
            store.bytes_in_use(),
            "The part of stable memory that is in use, about.",
        ),
        ("notify_capacity_bytes", store.config().capacity_bytes, "Where new data is refused."),
        ("notify_stable_memory_bytes", store.regions.bytes(), "The size of stable memory."),
        ("notify_heap_memory_bytes", vitals.heap_bytes, "The size of the wasm heap."),
        ("notify_layout_version", LAYOUT_VERSION.into(), "The layout of stable memory."),
    ]
}

fn encode_counters(encoder: &mut Encoder, store: &Store) -> io::Result<()> {
    let totals = store.totals.get();
    let outcomes = [
        ("appended", totals.appended),
        ("held", totals.held),
        ("coalesced", totals.coalesced),
        ("duplicate", totals.duplicate),
        ("muted", totals.muted),
        ("dropped", totals.dropped),
        ("retracted", totals.retracted),
    ];
    let help = "What became of events, by recipient. Held is a part of appended.";
    encode_labelled(encoder, "notify_outcomes_total", help, "outcome", &outcomes)?;
    let refusals = [
        ("unauthorized", totals.unauthorized),
        ("invalid", totals.invalid),
        ("rate_limited", totals.rate_limited),
        ("over_quota", totals.over_quota),
        ("at_capacity", totals.at_capacity),
    ];
    let help = "Refusals by producers' methods.";
    encode_labelled(encoder, "notify_refusals_total", help, "reason", &refusals)?;
    let [known, strangers] = allowances::updates_of_users_and_strangers();
    let help = "Users' updates since the last upgrade.";
    let counts = [("known", known.count), ("stranger", strangers.count)];
    encode_labelled(encoder, "notify_user_updates_total", help, "caller", &counts)?;
    let cycles = [("known", known.cycles), ("stranger", strangers.cycles)];
    encode_labelled(encoder, "notify_user_cycles_total", "What those cost.", "caller", &cycles)?;
    let help = "Unread rows dropped to make room in a full inbox.";
    encoder.encode_counter(
        "notify_unread_rows_evicted_total",
        totals.unread_evicted as f64,
        help,
    )?;
    let help = "Times that jobs, retention or a poll stopped, by a trap or for want of cycles, and were restarted.";
    encoder.encode_counter("notify_stalls_total", totals.stalls as f64, help)
}

fn encode_labelled(
    encoder: &mut Encoder,
    name: &str,
    help: &str,
    label: &str,
    values: &[(&str, u64)],
) -> io::Result<()> {
    let mut counter = encoder.counter_vec(name, help)?;
    for &(value, count) in values {
        counter = counter.value(&[(label, value)], count as f64)?;
    }
    Ok(())
}
