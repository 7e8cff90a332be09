//! The gate that every event passes (rule 4). The caller is checked by `access`; mutes and quiet
//! hours, which differ by recipient, by `delivery`.

mod message;
pub mod rate;
pub mod refusals;

pub use message::{Checked, Message};
use notify_types::{Done, Timestamp};

use crate::notices;
use crate::storage::{Account, Store};

/// Takes a token for one event, and counts it. The caller saves the account.
pub fn take_token(store: &mut Store, account: &mut Account, now: Timestamp) -> Done {
    account.last_seen = now;
    let taken = rate::take(&mut account.bucket, now);
    if taken.is_ok() {
        account.delivered += 1;
    } else {
        account.suppressed += 1;
        notices::report_rate_limit(store, account, now);
    }
    taken
}
