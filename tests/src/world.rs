use std::time::{Duration, SystemTime};

use candid::{Principal, encode_one};
use notify_types::{ProducerArgs, Settings};
use pocket_ic::{PocketIc, RejectResponse, Time};

use crate::canisters::create_on_engine;
use crate::replica::{pocket_ic_with_engine, pocket_ic_with_root_key};
use crate::{Caller, START, operator, owner, pocket_ic, user, wasm};

/// An instance of its own with notify installed by [`operator`].
pub struct World {
    pub pic: PocketIc,
    pub notify: Principal,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// Default settings, with the clock at [`START`].
    pub fn new() -> Self {
        Self::start(pocket_ic(), Time::from_nanos_since_unix_epoch(START), None)
    }

    /// `settings` is the install argument.
    pub fn with_settings(settings: Settings) -> Self {
        Self::start(pocket_ic(), Time::from_nanos_since_unix_epoch(START), Some(settings))
    }

    /// With notify outside a cloud engine, for [`install_on_engine`](Self::install_on_engine).
    pub fn beside_engine() -> Self {
        Self::start(pocket_ic_with_engine(), Time::from_nanos_since_unix_epoch(START), None)
    }

    /// With notify on a cloud engine. [`install`](Self::install) puts canisters outside it.
    pub fn on_engine() -> Self {
        let pic = pocket_ic_with_engine();
        pic.set_time(Time::from_nanos_since_unix_epoch(START));
        let notify = create_on_engine(&pic);
        pic.install_canister(notify, wasm("notify"), install_arg(None), Some(operator()));
        Self { pic, notify }
    }

    /// With the clock at the real time, so that it can [`go_live`](Self::go_live).
    pub fn at_wall_clock() -> Self {
        Self::before_wall_clock(Duration::ZERO)
    }

    /// As [`at_wall_clock`](Self::at_wall_clock), with `lead` in which to play a past.
    pub fn before_wall_clock(lead: Duration) -> Self {
        Self::start(pocket_ic_with_root_key(), (SystemTime::now() - lead).into(), None)
    }

    fn start(pic: PocketIc, time: Time, settings: Option<Settings>) -> Self {
        pic.set_time(time);
        let notify = pic.create_canister_with_settings(Some(operator()), None);
        pic.install_canister(notify, wasm("notify"), install_arg(settings), Some(operator()));
        Self { pic, notify }
    }

    /// Lets rounds run by themselves, and returns the loopback URL at which agents reach them.
    pub fn go_live(&mut self) -> String {
        let port = self.pic.make_live(None).port().expect("the gateway's port");
        format!("http://127.0.0.1:{port}")
    }

    /// Upgrades notify to the same wasm, with no argument.
    pub fn upgrade(&self) {
        self.try_upgrade(None).expect("the upgrade succeeds");
    }

    pub fn try_upgrade(&self, settings: Option<Settings>) -> Result<(), RejectResponse> {
        let arg = install_arg(settings);
        self.pic.upgrade_canister(self.notify, wasm("notify"), arg, Some(operator()))
    }

    /// Calls notify by ingress as `sender`.
    pub fn caller(&self, sender: Principal) -> Caller<'_> {
        Caller::by_ingress(self, sender)
    }

    /// Calls notify from the canister `puppet` (see [`install_puppet`](Self::install_puppet)).
    pub fn through(&self, puppet: Principal) -> Caller<'_> {
        Caller::through_puppet(self, puppet)
    }

    pub fn operator(&self) -> Caller<'_> {
        self.caller(operator())
    }

    pub fn user(&self, n: usize) -> Caller<'_> {
        self.caller(user(n))
    }

    /// Registers a producer with the default cap and rate, and calls as its [`owner`].
    pub fn register(&self, name: &str) -> Caller<'_> {
        self.register_with(ProducerArgs::new(name, owner(name)))
    }

    /// Registers or changes a producer, and calls as its owner by ingress.
    pub fn register_with(&self, args: ProducerArgs) -> Caller<'_> {
        let owner = self.caller(args.owner);
        self.operator().set_producer(args).expect("the producer is registered");
        owner
    }
}

fn install_arg(settings: Option<Settings>) -> Vec<u8> {
    encode_one(settings).expect("settings encode")
}
