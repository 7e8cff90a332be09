//! Installs and upgrades.

use ic_cdk::api::{CanisterStatusCode, canister_status, msg_caller, time};
use notify_types::Settings;

use super::endpoints::prepare_types;
use super::state::{self, with_store};
use super::{sweeps, wire, workers};
use crate::api::settings;
use crate::storage::Store;

#[ic_cdk::init]
fn init() {
    start();
}

#[ic_cdk::post_upgrade]
fn post_upgrade() {
    start();
}

/// An upgrade applies its argument as `update_settings` would, unless it replaces some other code
/// that stored nothing: that is an install.
fn start() {
    let is_install = ic_cdk::stable::stable_size() == 0;
    state::open();
    with_store(migrate);
    prepare_types();
    // Tools encode this argument without the interface, and Candid reads a field of the wrong type
    // as absent. So that no setting is lost in silence, nothing here may be skipped.
    let settings = wire::decode(0, |arguments| arguments.next::<Option<Settings>>());
    let settings = settings.unwrap_or_else(|error| {
        ic_cdk::trap(format!(
            "the argument must be an `opt Settings`, with fields named as in notify.did and \
             numbers typed, as in `opt (100 : nat32)`; {error}"
        ))
    });
    let settings = settings.unwrap_or_default();
    let configured = with_store(|store| {
        if is_install {
            settings::install(store, msg_caller(), settings, time())
        } else {
            settings::upgrade(store, settings, time())
        }
    });
    configured.unwrap_or_else(|error| ic_cdk::trap(error.to_string()));
    workers::start();
    sweeps::start();
}

/// The builds that wrote layout 1 waited for replies to their timers' calls, and left no sign of
/// whether one is still to come.
fn migrate(store: &mut Store) {
    if store.has_older_layout() {
        if canister_status() != CanisterStatusCode::Stopped {
            ic_cdk::trap(
                "stop the canister first, then upgrade and start it: the running version may have \
                 calls in flight, whose replies would reach code that never asked",
            );
        }
        store.begin_migration();
    }
}
