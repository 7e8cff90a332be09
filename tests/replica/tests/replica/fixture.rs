use std::sync::LazyLock;

use candid::Principal;
use notify_replica::{Answer, CanisterInstallMode, Reject, Server, Subnet};
use pocket_ic::common::rest::{CanisterCyclesCostSchedule, ExtendedSubnetConfigSet, SubnetSpec};
use pocket_ic::{PocketIc, PocketIcBuilder};

pub const OWNER: Principal = Principal::from_slice(&[1]);
pub const BILLION: u128 = 1_000_000_000;
pub const SECOND: u64 = 1_000_000_000;

pub fn module(body: &str) -> Vec<u8> {
    wat::parse_str(format!("(module {} {body})", include_str!("prelude.wat"))).unwrap()
}

/// A module with a 64-bit memory.
pub fn module64(body: &str) -> Vec<u8> {
    wat::parse_str(format!("(module {} {body})", include_str!("prelude64.wat"))).unwrap()
}

pub fn number(reply: Vec<u8>) -> u64 {
    u64::from_le_bytes(reply.try_into().unwrap())
}

/// A subnet with one canister to begin with.
pub struct Fixture {
    pub subnet: Subnet,
    pub id: Principal,
}

impl Fixture {
    pub fn new(body: &str) -> Self {
        Self::running(&module(body))
    }

    pub fn running(wasm: &[u8]) -> Self {
        let mut subnet = Subnet::default();
        let id = subnet.create(OWNER, 100_000 * BILLION);
        subnet.install(id, OWNER, CanisterInstallMode::Install, wasm, vec![]).unwrap();
        subnet.take_usage(id).unwrap();
        Self { subnet, id }
    }

    pub fn install(&mut self, mode: CanisterInstallMode, body: &str) -> Result<(), Reject> {
        self.subnet.install(self.id, OWNER, mode, &module(body), vec![])
    }

    pub fn update(&mut self, method: &str) -> Answer {
        self.subnet.update(self.id, OWNER, method, vec![])
    }

    pub fn query(&mut self, method: &str) -> Answer {
        self.subnet.query(self.id, OWNER, method, vec![])
    }

    pub fn read(&mut self, method: &str) -> u64 {
        number(self.query(method).unwrap())
    }
}

pub fn pocket_ic() -> PocketIc {
    pocket_ic_with_engines(0)
}

pub fn pocket_ic_with_engines(engines: usize) -> PocketIc {
    static SERVER: LazyLock<Server> = LazyLock::new(Server::start);
    let url = SERVER.url().parse().unwrap();
    let engine = SubnetSpec::default().with_cost_schedule(CanisterCyclesCostSchedule::Free);
    let subnets =
        ExtendedSubnetConfigSet { cloud_engine: vec![engine; engines], ..Default::default() };
    PocketIcBuilder::new_with_config(subnets).with_application_subnet().with_server_url(url).build()
}

pub fn deploy(pic: &PocketIc, body: &str) -> Principal {
    let id = pic.create_canister();
    pic.install_canister(id, module(body), vec![], None);
    id
}

pub fn count(pic: &PocketIc, id: Principal) -> u64 {
    number(pic.query_call(id, OWNER, "count", vec![]).unwrap())
}
