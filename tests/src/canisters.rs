//! Other canisters, and any canister's cycles and settings.

use candid::{Nat, Principal, encode_args};
use pocket_ic::{
    CanisterSettings, CanisterStatusResult, CreateCanisterParams, CreateCanisterPlacement,
    PocketIc, update_candid_as,
};

use crate::{DAY, World, operator, wasm};

const DEFAULT_FREEZING_THRESHOLD: u64 = 30 * DAY.as_secs();

impl World {
    /// Installs `dist/NAME.wasm.gz` in a new canister of 100T cycles that [`operator`] controls.
    pub fn install(&self, name: &str, arg: Vec<u8>) -> Principal {
        let canister = self.pic.create_canister_with_settings(Some(operator()), None);
        self.pic.install_canister(canister, wasm(name), arg, Some(operator()));
        canister
    }

    /// As [`install`](Self::install), with no cycles, on the cloud engine of a world made by
    /// [`beside_engine`](Self::beside_engine) or [`on_engine`](Self::on_engine).
    pub fn install_on_engine(&self, name: &str, arg: Vec<u8>) -> Principal {
        let canister = create_on_engine(&self.pic);
        self.pic.install_canister(canister, wasm(name), arg, Some(operator()));
        canister
    }

    /// Installs `tests/canisters/puppet`.
    pub fn install_puppet(&self) -> Principal {
        self.install("puppet", encode_args(()).expect("nothing encodes"))
    }

    /// Makes a puppet burn up to `cycles`, and returns how many it burnt.
    pub fn burn(&self, puppet: Principal, cycles: u128) -> u128 {
        let (burnt,) = update_candid_as(&self.pic, puppet, operator(), "burn", (cycles,))
            .expect("the puppet burns cycles");
        burnt
    }

    pub fn status(&self, canister: Principal) -> CanisterStatusResult {
        self.pic.canister_status(canister, Some(operator())).expect("the canister's status")
    }

    pub fn configure(&self, canister: Principal, settings: CanisterSettings) {
        self.pic
            .update_canister_settings(canister, Some(operator()), settings)
            .expect("the settings are accepted");
    }

    /// Leaves a canister out of cycles until [`thaw`](Self::thaw). Nothing can take cycles out of
    /// a canister, so its freezing limit is raised to twice its balance.
    pub fn freeze(&self, canister: Principal) {
        let status = self.status(canister);
        let seconds = status.cycles * 2u8 * DAY.as_secs() / status.idle_cycles_burned_per_day;
        self.set_freezing_threshold(canister, seconds);
    }

    /// Raises a canister's freezing limit to about `cycles` below its balance, until
    /// [`thaw`](Self::thaw). With so high a limit, a few more megabytes would cost trillions.
    pub fn leave_liquid(&self, canister: Principal, cycles: u128) {
        let status = self.status(canister);
        let seconds = (status.cycles - cycles) * DAY.as_secs() / status.idle_cycles_burned_per_day;
        self.set_freezing_threshold(canister, seconds);
    }

    /// Tops a frozen canister up past its freezing limit, and puts the limit back to the default.
    pub fn thaw(&self, canister: Principal) {
        self.pic.add_cycles(canister, 4 * self.pic.cycle_balance(canister));
        self.set_freezing_threshold(canister, DEFAULT_FREEZING_THRESHOLD.into());
    }

    pub fn set_freezing_threshold(&self, canister: Principal, seconds: Nat) {
        let freezing_threshold = Some(seconds);
        self.configure(canister, CanisterSettings { freezing_threshold, ..Default::default() });
    }

    pub fn stop(&self, canister: Principal) {
        self.pic.stop_canister(canister, Some(operator())).expect("the canister stops");
    }

    pub fn restart(&self, canister: Principal) {
        self.pic.start_canister(canister, Some(operator())).expect("the canister starts");
    }
}

pub(crate) fn create_on_engine(pic: &PocketIc) -> Principal {
    let engine = pic.topology().get_cloud_engines().pop().expect("a world with a cloud engine");
    let placement = Some(CreateCanisterPlacement::SubnetId(engine));
    let params = CreateCanisterParams { cycles: Some(0), settings: None, placement };
    pic.create_canister_with_params(Some(operator()), params).expect("the engine has room")
}
