//! A typed call for each method of `notify.did`.

use candid::Principal;
use notify_types::{
    AppendResult, Audience, BatchItem, BatchResult, Change, Delegate, DeliveryResult, Done,
    Earlier, Event, HttpRequest, HttpResponse, Job, MembersResult, Mute, Operation, Page, PageArgs,
    Preferences, Producer, ProducerArgs, Project, QuietHours, Reject, Runway, Settings,
    SubmitResult, Timestamp,
};

use crate::Caller;

macro_rules! methods {
    ($($call:ident $name:ident($($arg:ident: $type:ty),*) -> $reply:ty;)*) => {$(
        #[track_caller]
        pub fn $name(&self, $($arg: $type),*) -> $reply {
            let (reply,) = self
                .$call(stringify!($name), ($($arg,)*))
                .expect(concat!(stringify!($name), " is answered"));
            reply
        }
    )*};
}

impl Caller<'_> {
    methods! {
        try_query unread_count() -> u32;
        try_query page(args: PageArgs) -> Page;
        try_query earlier(id: u64) -> Vec<Earlier>;
        try_update mark_read(ids: &[u64], seen_up_to: Option<Timestamp>) -> Change;
        try_update mark_all_read(seen_up_to: Option<Timestamp>) -> Change;
        try_update dismiss(ids: &[u64], seen_up_to: Option<Timestamp>) -> Change;
        try_update clear_read() -> Change;
        try_query preferences() -> Preferences;
        try_update set_quiet_hours(hours: Option<QuietHours>) -> Done;
        try_update mute(mute: Mute) -> Done;
        try_update unmute(mute: Mute) -> Done;

        try_update append(recipient: Principal, event: Event) -> AppendResult;
        try_update append_batch(items: Vec<BatchItem>) -> BatchResult;
        try_update fan_out(audience: Audience, event: Event) -> DeliveryResult;
        try_update retract(audience: Audience, subject_ref: &str) -> DeliveryResult;
        try_update submit(operations: &[Operation], serials: Option<&[u64]>) -> SubmitResult;
        try_query job(id: u64) -> Option<Job>;
        try_update add_members(topic: &str, members: &[Principal]) -> MembersResult;
        try_update remove_members(topic: &str, members: &[Principal]) -> MembersResult;
        try_query members(topic: &str, after: Option<Principal>) -> Vec<Principal>;
        try_update delete_topic(topic: &str) -> Done;
        try_update watch_project(project: Project) -> Done;
        try_update unwatch_project(id: &str) -> Done;
        try_query projects(after: Option<&str>) -> Vec<Runway>;
        try_query runway(producer: &str, id: &str) -> Option<Runway>;
        try_update assign_canister(canister: Principal, producer: &str) -> Done;

        try_update add_delegates(delegates: &[Principal]) -> Done;
        try_update remove_delegates(delegates: &[Principal]) -> Done;
        try_query delegates(producer: &str, after: Option<Principal>) -> Vec<Delegate>;
        try_update accept_delegation(producer: &str) -> Done;

        try_update set_producer(args: ProducerArgs) -> Done;
        try_update remove_producer(name: &str) -> Done;
        try_update purge_producer(name: &str) -> DeliveryResult;
        try_update clear_strangers(since: Timestamp, until: Option<Timestamp>) -> DeliveryResult;
        try_query producers(after: Option<&str>) -> Vec<Producer>;
        try_query rejects() -> Vec<Reject>;
        try_query settings() -> Settings;
        try_update update_settings(settings: Settings) -> Done;

        try_query http_request(request: HttpRequest) -> HttpResponse;
    }

    #[track_caller]
    pub fn erase_inbox(&self) {
        self.try_update::<()>("erase_inbox", ()).expect("erase_inbox is answered");
    }
}
