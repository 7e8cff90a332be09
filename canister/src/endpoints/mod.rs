//! The canister's entry points.

mod dispatch;
mod wire;

use candid::Principal;
use dispatch::methods;
use ic_cdk::api::{accept_message, msg_caller, msg_method_name, time};
use notify_types::*;

use crate::access::{Caller, Operator, Owner, Sender, User};
use crate::state::{self, with_store};
use crate::workers::{self, wake_all, wake_jobs, wake_retention};
use crate::{jobs, metrics, preferences, producers, reading, sending, settings, topics, watchdog};

// The largest ingress that is let in. Each leaves room to pass its method's limits, so that the
// method itself can name the one that was passed.
/// A few short fields.
const SHORT: usize = 4 << 10;
/// 1,000 ids, or a few lists of 100 principals.
const LISTS: usize = 16 << 10;
/// 10,000 principals.
const CROWD: usize = 400 << 10;
/// An event with up to 1 MiB of text, which is then cut.
const EVENT: usize = 1088 << 10;

methods! {
    query unread_count() -> u32, User, SHORT, reading::unread_count;
    query page(args: PageArgs) -> Page, User, SHORT, reading::page;
    update mark_read(ids: Vec<u64>, seen_up_to: Option<Timestamp>) -> Change, User, LISTS, reading::mark_read;
    update mark_all_read(seen_up_to: Option<Timestamp>) -> Change, User, SHORT, reading::mark_all_read;
    update dismiss(ids: Vec<u64>, seen_up_to: Option<Timestamp>) -> Change, User, LISTS, reading::dismiss;
    update clear_read() -> Change, User, SHORT, reading::clear_read;
    update erase_inbox(), User, SHORT, reading::erase_inbox;
    query preferences() -> Preferences, User, SHORT, preferences::preferences;
    update set_quiet_hours(hours: Option<QuietHours>) -> Done, User, SHORT, preferences::set_quiet_hours;
    update mute(rule: Mute) -> Done, User, SHORT, preferences::mute;
    update unmute(rule: Mute) -> Done, User, SHORT, preferences::unmute;

    update append(recipient: Principal, event: Event) -> AppendResult, Sender, EVENT, sending::append;
    update append_batch(items: Vec<BatchItem>) -> BatchResult,
        Sender, limits::MESSAGE_BYTES, sending::append_batch;
    update fan_out(audience: Audience, event: Event) -> DeliveryResult,
        Sender, CROWD + EVENT, sending::fan_out, then wake_jobs;
    update retract(audience: Audience, subject_ref: String) -> DeliveryResult,
        Sender, CROWD, sending::retract, then wake_jobs;
    query job(id: u64) -> Option<Job>, Caller, SHORT, jobs::job;
    update add_members(topic: String, members: Vec<Principal>) -> MembersResult,
        Sender, CROWD, topics::add_members;
    update remove_members(topic: String, members: Vec<Principal>) -> MembersResult,
        Sender, CROWD, topics::remove_members;
    query members(topic: String, after: Option<Principal>) -> Vec<Principal>, Sender, SHORT, topics::members;
    update delete_topic(topic: String) -> Done, Sender, SHORT, topics::delete_topic, then wake_retention;
    update watch_project(project: Project) -> Done, Sender, LISTS, watchdog::watch_project, then watchdog::wake;
    update unwatch_project(id: String) -> Done, Sender, SHORT, watchdog::unwatch_project;
    query projects(after: Option<String>) -> Vec<Runway>, Sender, SHORT, watchdog::projects;
    query runway(producer: String, id: String) -> Option<Runway>, Caller, SHORT, watchdog::runway;

    update add_delegates(delegates: Vec<Principal>) -> Done, Owner, CROWD, producers::add_delegates;
    update remove_delegates(delegates: Vec<Principal>) -> Done, Owner, CROWD, producers::remove_delegates;

    update set_producer(args: ProducerArgs) -> Done, Operator, LISTS, producers::set_producer;
    update remove_producer(name: String) -> Done, Operator, SHORT, producers::remove_producer, then wake_all;
    query producers(after: Option<String>) -> Vec<Producer>, Operator, SHORT, producers::producers;
    query rejects() -> Vec<Reject>, Operator, SHORT, producers::rejects;
    query settings() -> Settings, Operator, SHORT, settings::settings;
    update update_settings(changes: Settings) -> Done,
        Operator, LISTS, settings::update_settings, then wake_retention;

    query http_request(request: HttpRequest) -> HttpResponse, Caller, SHORT, metrics::http_request;
}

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
            settings::apply(store, settings, time())
        }
    });
    configured.unwrap_or_else(|error| ic_cdk::trap(error.to_string()));
    workers::start();
    watchdog::start();
}

/// A trap is the only way to give a reason from here.
#[ic_cdk::inspect_message]
fn inspect_message() {
    match admit(&msg_method_name()) {
        Ok(()) => accept_message(),
        Err(error) => ic_cdk::trap(error.to_string()),
    }
}

const INTERFACE: &[u8] = include_bytes!("../../../candid/notify.did");

#[cfg_attr(target_arch = "wasm32", unsafe(link_section = "icp:public candid:service"))]
#[used]
static CANDID_SERVICE: [u8; INTERFACE.len()] = *INTERFACE.first_chunk().unwrap();

#[cfg(test)]
mod tests {
    use candid_parser::utils::{CandidSource, service_compatible, service_equal};

    fn interface() -> CandidSource<'static> {
        CandidSource::Text(str::from_utf8(super::INTERFACE).unwrap())
    }

    #[test]
    fn the_interface_file_equals_the_code() {
        service_equal(CandidSource::Text(&super::service::text()), interface()).unwrap();
    }

    #[test]
    fn the_interface_is_compatible_with_the_released_one() {
        let released = include_str!("../../../candid/released.did");
        service_compatible(interface(), CandidSource::Text(released)).unwrap();
    }
}
