//! The methods of notify.did.

use candid::Principal;
use ic_cdk::api::{accept_message, canister_cycle_balance, msg_method_name};
use notify_types::*;

use super::dispatch::{self, methods};
use super::state::heap_bytes;
use super::workers::{wake_all, wake_jobs, wake_retention};
use super::{sweeps, wire};
use crate::api::access::{Call, Caller, Operator, OperatorOrOwner, Owner, Sender, User};
use crate::api::billing::Purpose;
use crate::api::metrics::{self, Vitals};
use crate::api::{
    delegates, jobs, preferences, producers, projects, reading, sending, settings, submit, topics,
};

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
    #[busy] query unread_count() -> u32, User Reads, SHORT, reading::unread_count;
    #[busy] query page(args: PageArgs) -> Page, User Reads, SHORT, reading::page;
    query earlier(id: u64) -> Vec<Earlier>, User Reads, SHORT, reading::earlier;
    #[busy] update mark_read(ids: Vec<u64>, seen_up_to: Option<Timestamp>) -> Change,
        User Changes, LISTS, reading::mark_read;
    #[busy] update mark_all_read(seen_up_to: Option<Timestamp>) -> Change, User Changes, SHORT, reading::mark_all_read;
    #[busy] update dismiss(ids: Vec<u64>, seen_up_to: Option<Timestamp>) -> Change, User Changes, LISTS, reading::dismiss;
    #[busy] update clear_read() -> Change, User Changes, SHORT, reading::clear_read;
    update erase_inbox(), User Removes, SHORT, reading::erase_inbox;
    query preferences() -> Preferences, User Reads, SHORT, preferences::preferences;
    update set_quiet_hours(hours: Option<QuietHours>) -> Done, User Changes, SHORT, preferences::set_quiet_hours;
    update mute(rule: Mute) -> Done, User Changes, SHORT, preferences::mute;
    update unmute(rule: Mute) -> Done, User Changes, SHORT, preferences::unmute;

    #[busy] update append(recipient: Principal, event: Event) -> AppendResult, Sender Changes, EVENT, sending::append;
    #[busy] update append_batch(items: Vec<BatchItem>) -> BatchResult,
        Sender Changes, limits::MESSAGE_BYTES, sending::append_batch;
    #[busy] update fan_out(audience: Audience, event: Event) -> DeliveryResult,
        Sender Changes, CROWD + EVENT, sending::fan_out, then wake_jobs;
    #[busy] update retract(audience: Audience, subject_ref: String) -> DeliveryResult,
        Sender Removes, CROWD, sending::retract, then wake_jobs;
    #[busy] update submit(operations: Vec<Operation>, serials: Option<Vec<u64>>) -> SubmitResult,
        Sender Varies, limits::MESSAGE_BYTES, submit::submit, then wake_all;
    query job(id: u64) -> Option<Job>, Caller Reads, SHORT, jobs::job;
    #[busy] update add_members(topic: String, members: Vec<Principal>) -> MembersResult,
        Sender Changes, CROWD, topics::add_members;
    #[busy] update remove_members(topic: String, members: Vec<Principal>) -> MembersResult,
        Sender Removes, CROWD, topics::remove_members;
    query members(topic: String, after: Option<Principal>) -> Vec<Principal>,
        Sender Reads, SHORT, topics::members;
    update delete_topic(topic: String) -> Done,
        Sender Removes, SHORT, topics::delete_topic, then wake_retention;
    update watch_project(project: Project) -> Done,
        Sender Changes, LISTS, projects::watch_project, then sweeps::wake;
    update unwatch_project(id: String) -> Done, Sender Removes, SHORT, projects::unwatch_project;
    query projects(after: Option<String>) -> Vec<Runway>, Sender Reads, SHORT, projects::projects;
    query runway(producer: String, id: String) -> Option<Runway>, Caller Reads, SHORT, projects::runway;

    update add_delegates(delegates: Vec<Principal>) -> Done, Owner Changes, CROWD, delegates::add_delegates;
    update remove_delegates(delegates: Vec<Principal>) -> Done,
        Owner Removes, CROWD, delegates::remove_delegates;
    query delegates(producer: String, after: Option<Principal>) -> Vec<Delegate>,
        OperatorOrOwner Reads, SHORT, delegates::delegates;
    update accept_delegation(producer: String) -> Done, User Changes, SHORT, delegates::accept_delegation;

    update set_producer(args: ProducerArgs) -> Done,
        Operator Changes, LISTS, producers::set_producer, then wake_all;
    update remove_producer(name: String) -> Done,
        Operator Removes, SHORT, producers::remove_producer, then wake_all;
    update purge_producer(name: String) -> DeliveryResult,
        Operator Removes, SHORT, jobs::purge_producer, then wake_jobs;
    update clear_strangers(since: Timestamp, until: Option<Timestamp>) -> DeliveryResult,
        Operator Removes, SHORT, jobs::clear_strangers, then wake_jobs;
    query producers(after: Option<String>) -> Vec<Producer>, Operator Reads, SHORT, producers::producers;
    query rejects() -> Vec<Reject>, Operator Reads, SHORT, producers::rejects;
    update assign_canister(canister: Principal, producer: String) -> Done,
        Operator Changes, SHORT, projects::assign_canister, then sweeps::wake;
    query settings() -> Settings, Operator Reads, SHORT, settings::settings;
    update update_settings(changes: Settings) -> Done,
        Operator Changes, LISTS, settings::update_settings, then wake_all;

    query http_request(request: HttpRequest) -> HttpResponse, Caller Reads, SHORT, metrics_page;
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
#[allow(dead_code, reason = "it is read from the module; `#[used]` would copy it to the heap too")]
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
