//! The records of refusals: `rejects`, and the totals behind the metrics.

use std::collections::BTreeMap;

use candid::Principal;
use notify_types::{Error, Reject, Timestamp};

use crate::storage::Store;

/// A reason may end in this and the input that it is about. That part is not recorded, or each input
/// would be a reason of its own and push the others out.
pub const BEFORE_INPUT: &str = ". It is ";

/// Records a call's refusals, with one write for each distinct reason.
pub fn record<'a>(
    store: &mut Store,
    caller: Principal,
    errors: impl IntoIterator<Item = &'a Error>,
    now: Timestamp,
) {
    let mut counts: BTreeMap<String, u64> = BTreeMap::new();
    for error in errors {
        store.totals.update(|totals| match error {
            Error::Unauthorized { .. } => totals.unauthorized += 1,
            Error::Invalid { .. } | Error::Other { .. } => totals.invalid += 1,
            Error::RateLimited { quota: None, .. } => totals.rate_limited += 1,
            Error::RateLimited { .. } => totals.over_quota += 1,
            Error::AtCapacity { .. } => totals.at_capacity += 1,
        });
        // Their figures differ each time, and would make each refusal a reason of its own.
        let reason = match error {
            Error::RateLimited { quota: None, .. } => "rate limited".into(),
            Error::RateLimited { quota: Some(quota), .. } => {
                format!("the quota {quota} is used up")
            }
            _ => error.to_string().split(BEFORE_INPUT).take(1).collect(),
        };
        *counts.entry(reason).or_default() += 1;
    }
    for (reason, count) in counts {
        let from_producer = store.producers.by_sender(caller).is_some();
        let serial = store.next_serial();
        store.rejects.record(
            &Reject { caller, reason, count, last_at: now },
            from_producer,
            serial,
        );
    }
}
