//! The methods of notify.did.

use candid::Principal;
use ic_cdk::api::{accept_message, canister_cycle_balance, msg_method_name};
use notify_types::*;

use super::dispatch::{self, methods};
use super::state::heap_bytes;
use super::workers::{wake_all, wake_jobs, wake_retention};
use super::{sweeps, wire};
use crate::api::access::{Call, Caller, Operator, Owner, Sender, User};
use crate::api::metrics::{self, Vitals};
use crate::api::{jobs, preferences, producers, projects, reading, sending, settings, topics};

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
    update watch_project(project: Project) -> Done, Sender, LISTS, projects::watch_project, then sweeps::wake;
    update unwatch_project(id: String) -> Done, Sender, SHORT, projects::unwatch_project;
    query projects(after: Option<String>) -> Vec<Runway>, Sender, SHORT, projects::projects;
    query runway(producer: String, id: String) -> Option<Runway>, Caller, SHORT, projects::runway;

    update add_delegates(delegates: Vec<Principal>) -> Done, Owner, CROWD, producers::add_delegates;
    update remove_delegates(delegates: Vec<Principal>) -> Done, Owner, CROWD, producers::remove_delegates;

    update set_producer(args: ProducerArgs) -> Done, Operator, LISTS, producers::set_producer;
    update remove_producer(name: String) -> Done, Operator, SHORT, producers::remove_producer, then wake_all;
    query producers(after: Option<String>) -> Vec<Producer>, Operator, SHORT, producers::producers;
    query rejects() -> Vec<Reject>, Operator, SHORT, producers::rejects;
    query settings() -> Settings, Operator, SHORT, settings::settings;
    update update_settings(changes: Settings) -> Done,
        Operator, LISTS, settings::update_settings, then wake_retention;

    query http_request(request: HttpRequest) -> HttpResponse, Caller, SHORT, metrics_page;
}

fn metrics_page(call: Call<Caller>, request: HttpRequest) -> Result<HttpResponse, Error> {
    let vitals = Vitals { cycles: canister_cycle_balance(), heap_bytes: heap_bytes() };
    metrics::http_request(call, request, vitals)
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
