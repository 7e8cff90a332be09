use std::env;
use std::sync::LazyLock;

use notify_replica::Server;
use pocket_ic::common::rest::{
    CanisterCyclesCostSchedule, ExtendedSubnetConfigSet, IcpConfig, IcpConfigFlag, SubnetSpec,
};
use pocket_ic::{PocketIc, PocketIcBuilder};

/// A new, empty instance: on real PocketIC if `POCKET_IC_BIN` or `NOTIFY_POCKET_IC` is set, else on
/// this process's stand-in replica.
pub fn pocket_ic() -> PocketIc {
    builder(Vec::new()).build()
}

/// An instance with a cloud engine beside its application subnet.
pub(crate) fn pocket_ic_with_engine() -> PocketIc {
    builder(vec![SubnetSpec::default().with_cost_schedule(CanisterCyclesCostSchedule::Free)])
        .build()
}

/// An instance whose certificates an agent can check. Real PocketIC's root key is its NNS subnet's.
pub(crate) fn pocket_ic_with_root_key() -> PocketIc {
    if is_real() { builder(Vec::new()).with_nns_subnet().build() } else { pocket_ic() }
}

fn is_real() -> bool {
    ["POCKET_IC_BIN", "NOTIFY_POCKET_IC"].iter().any(|name| env::var_os(name).is_some())
}

fn builder(cloud_engine: Vec<SubnetSpec>) -> PocketIcBuilder {
    static STAND_IN: LazyLock<Server> = LazyLock::new(Server::start);

    let subnets = ExtendedSubnetConfigSet { cloud_engine, ..Default::default() };
    let builder = PocketIcBuilder::new_with_config(subnets).with_application_subnet();
    if is_real() {
        // Tests upgrade many times in a row, which a subnet would throttle.
        builder.with_icp_config(IcpConfig {
            canister_execution_rate_limiting: Some(IcpConfigFlag::Disabled),
            ..IcpConfig::default()
        })
    } else {
        builder.with_server_url(STAND_IN.url().parse().expect("the stand-in's URL"))
    }
}
