//! A producer that does with notify-client whatever a test tells it to.
//! `tests/motoko/Producer.mo` has the methods that the shared scenarios use.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use candid::Principal;
use ic_cdk::call::Call;
use ic_cdk::{init, post_upgrade, pre_upgrade, query, update};
use ic_stable_structures::memory_manager::{MemoryId, MemoryManager};
use ic_stable_structures::{DefaultMemoryImpl, Memory};
use notify_client::{
    AppendResult, Audience, BatchItem, CallError, Client, Config, Event, Level, Operation, Project,
    Status, event, topic,
};

thread_local! {
    /// The method of [`Memory`] that traps.
    static BROKEN: RefCell<String> = RefCell::default();
    /// What `pre_upgrade` sends.
    static FAREWELL: RefCell<Vec<BatchItem>> = RefCell::default();
    static TICKS: Cell<u64> = const { Cell::new(0) };
}

struct Breakable<M>(M);

impl<M> Breakable<M> {
    fn for_method(&self, method: &str) -> &M {
        assert!(BROKEN.with_borrow(|broken| broken != method), "{method} is broken");
        &self.0
    }
}

impl<M: Memory> Memory for Breakable<M> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn grow(&self, pages: u64) -> i64 {
        self.for_method("grow").grow(pages)
    }

    fn read(&self, offset: u64, into: &mut [u8]) {
        self.for_method("read").read(offset, into);
    }

    fn write(&self, offset: u64, from: &[u8]) {
        self.for_method("write").write(offset, from);
    }
}

/// The capacity in bytes, the linger and the timeout in seconds, and the producer's name.
type Settings = (Option<u64>, Option<u64>, Option<u32>, Option<String>);

/// With no settings, the client is not started.
#[init]
fn init(notify: Option<Principal>, settings: Option<Settings>) {
    let Some((capacity, linger, timeout, producer)) = settings else { return };
    let mut config = Config::new();
    config = capacity.into_iter().fold(config, Config::capacity);
    config = linger.map(Duration::from_secs).into_iter().fold(config, Config::linger);
    config = timeout.into_iter().fold(config, Config::bounded_wait);
    config = producer.into_iter().fold(config, Config::producer);
    let memory = MemoryManager::init(DefaultMemoryImpl::default()).get(MemoryId::new(0));
    config.start(Breakable(memory), notify);
}

#[pre_upgrade]
fn pre_upgrade() {
    send(FAREWELL.take());
}

#[post_upgrade]
fn post_upgrade(
    notify: Option<Principal>,
    settings: Option<Settings>,
    items: Option<Vec<BatchItem>>,
) {
    init(notify, settings);
    send(items.unwrap_or_default());
}

#[update]
fn send_in_pre_upgrade(items: Vec<BatchItem>) {
    FAREWELL.set(items);
}

#[update]
fn start_again(notify: Option<Principal>, settings: Option<Settings>) {
    init(notify, settings);
}

#[update]
fn send(items: Vec<BatchItem>) {
    for BatchItem { recipient, event } in items {
        notify_client::send(recipient, event);
    }
}

#[update]
fn send_built(recipient: Principal, who: Principal) {
    let event = event("shipped", "On its way").subject("order:7").body("Soon").link("/orders/7");
    let event = event.level(Level::Low).actor(who).tally_body("{count} parcels");
    let event = event.data("a", 1).data("b", 2).expires_in(Duration::from_secs(3600));
    notify_client::send(recipient, event.clone());
    notify_client::send(recipient, event.idempotency_key("key"));
}

#[update]
fn follow(topic: String, member: Principal, item: BatchItem) {
    notify_client::add_members(topic, [member]);
    notify_client::send(item.recipient, item.event);
}

#[query]
fn send_in_query(items: Vec<BatchItem>) {
    send(items);
}

#[update]
fn send_and_trap(items: Vec<BatchItem>) {
    send(items);
    ic_cdk::trap("the action failed");
}

#[update]
async fn send_and_trap_later(items: Vec<BatchItem>) {
    send(items);
    _ = Call::unbounded_wait(ic_cdk::api::canister_self(), "status").await;
    ic_cdk::trap("the callback failed");
}

/// Sends from a destructor that runs in the cleanup after a trap in a callback.
#[update]
async fn send_in_cleanup(items: Vec<BatchItem>) {
    struct SendOnDrop(Vec<BatchItem>);
    impl Drop for SendOnDrop {
        fn drop(&mut self) {
            send(std::mem::take(&mut self.0));
        }
    }
    let _guard = SendOnDrop(items);
    let _ = Call::unbounded_wait(ic_cdk::api::canister_self(), "status").await;
    ic_cdk::trap("the callback failed");
}

/// What sending is measured against: the same message, and no notification.
#[update]
fn send_nothing(_items: Vec<BatchItem>) {}

#[update]
fn follow_nothing(_topic: String, _member: Principal, _item: BatchItem) {}

#[update]
fn fan_out_nothing(_audience: Audience, _event: Event) {}

/// Sends with a plain call for each item, all at once.
#[update]
fn call_for_each(items: Vec<BatchItem>) {
    let client = client();
    for BatchItem { recipient, event } in items {
        ic_cdk::futures::spawn(async move {
            client.append(recipient, event).await.expect("notify takes the event");
        });
    }
}

#[update]
fn fan_out(audience: Audience, event: Event) {
    notify_client::fan_out(audience, event);
}

#[update]
fn retract(audience: Audience, subject_ref: String) {
    notify_client::retract(audience, subject_ref);
}

#[update]
fn add_members(topic: String, members: Vec<Principal>) {
    notify_client::add_members(topic, members);
}

#[update]
fn remove_members(topic: String, members: Vec<Principal>) {
    notify_client::remove_members(topic, members);
}

#[update]
fn delete_topic(topic: String) {
    notify_client::delete_topic(topic);
}

#[update]
fn retry_now() {
    notify_client::retry_now();
}

#[query]
fn status() -> Status {
    notify_client::status()
}

#[update]
fn break_memory(method: String) {
    BROKEN.set(method);
}

#[cfg(feature = "app-timers")]
#[update]
fn tick_every(seconds: u64) {
    let tick = || async { TICKS.set(TICKS.get() + 1) };
    ic_cdk_timers::set_timer_interval(Duration::from_secs(seconds), tick);
}

#[query]
fn tick_count() -> u64 {
    TICKS.get()
}

/// A checksum of all memory above the stack, which takes the first MiB.
#[cfg(target_arch = "wasm32")]
#[query]
fn heap_checksum() -> u64 {
    let addresses = (1 << 20..core::arch::wasm32::memory_size(0) << 16).step_by(8);
    // SAFETY: every address below the memory's size can be read.
    let words = addresses.map(|address| unsafe { (address as *const u64).read_volatile() });
    words.fold(0, |sum, word| sum.wrapping_mul(0x0100_0000_01b3).wrapping_add(word))
}

/// Uses up the canister's share of a round, so that the messages behind this one wait.
#[update]
fn fill_round() {
    let mut bytes = vec![0_u8; 1 << 20];
    while ic_cdk::api::instruction_counter() < 2_100_000_000 {
        std::hint::black_box(&mut bytes).fill(1);
    }
}

#[update]
fn lose_timer() {
    ic_cdk::api::global_timer_set(0);
}

/// A plain call. The outer error is one that did not come from notify.
#[update]
async fn append(recipient: Principal, event: Event) -> Result<AppendResult, String> {
    match client().append(recipient, event).await {
        Ok(receipt) => Ok(Ok(receipt)),
        Err(CallError::Refused(error)) => Ok(Err(error)),
        Err(other) => Err(other.to_string()),
    }
}

/// Makes the plain calls that the outbox does not, and traps on a wrong answer.
#[update]
async fn try_other_calls(producer: String, project: Project, member: Principal, event: Event) {
    let client = client();
    assert_eq!(client.add_members("all", &[member]).await.unwrap().members, 1);
    assert_eq!(client.members("all", None).await.unwrap(), [member]);
    let delivery = client.fan_out(topic("all"), event).await.unwrap();
    assert!(client.job(delivery.job.unwrap()).await.unwrap().is_some());
    let deletion = [Operation::DeleteTopic { topic: "all".into() }];
    assert!(matches!(client.submit(&deletion, None).await.unwrap()[..], [Ok(_)]));
    assert!(client.members("all", None).await.unwrap().is_empty());

    client.watch_project(&project).await.unwrap();
    assert_eq!(client.projects(None).await.unwrap()[0].project.id, project.id);
    assert!(client.runway(&producer, &project.id).await.unwrap().is_some());
    client.unwatch_project(&project.id).await.unwrap();
    assert!(client.projects(None).await.unwrap().is_empty());

    client.add_delegates(&[member, project.admins[0]]).await.unwrap();
    client.remove_delegates(&[member]).await.unwrap();
    let [invited] = &client.delegates(&producer, None).await.unwrap()[..] else { panic!("one") };
    assert_eq!((invited.id, invited.accepted), (project.admins[0], false));
}

#[update]
async fn accept_delegation(producer: String) -> bool {
    client().accept_delegation(&producer).await.is_ok()
}

fn client() -> Client {
    Client::new(notify_client::status().notify.expect("the client is started"))
}
