//! An example producer: people follow each other, and public activities reach accepted followers.
//!
//! Each method changes the feed and then tells notify. None waits for notify or can fail by it.

mod activities;
mod follows;
mod storage;

use candid::Principal;
use notify_client::Status;

pub use activities::{Activity, Visibility};
pub use follows::Follow;

#[ic_cdk::init]
fn init(notify: Principal) {
    notify_client::start(storage::outbox_memory(), notify);
}

#[ic_cdk::post_upgrade]
fn post_upgrade(notify: Option<Principal>) {
    notify_client::start(storage::outbox_memory(), notify);
}

#[ic_cdk::query]
fn outbox() -> Status {
    notify_client::status()
}

fn signed_in() -> Result<(), String> {
    if ic_cdk::api::msg_caller() == Principal::anonymous() {
        return Err("sign in first".into());
    }
    Ok(())
}

/// The topic of an account's accepted followers.
fn followers_of(owner: Principal) -> String {
    format!("followers:{owner}")
}

#[cfg(test)]
mod tests {
    use candid_parser::utils::{CandidSource, service_equal};

    use super::*;

    #[test]
    fn the_did_file_matches_the_code() {
        candid::export_service!();
        let declared = CandidSource::Text(include_str!("../activity_feed.did"));
        service_equal(CandidSource::Text(&__export_service()), declared).unwrap();
    }
}
