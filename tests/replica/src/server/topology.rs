//! The subnets that the `pocket-ic` crate is told of, and its choice among them.

use candid::{Principal, decode_one, encode_one};
use ic_management_canister_types::ProvisionalCreateCanisterWithCyclesArgs;
use pocket_ic::common::rest::{
    CanisterCyclesCostSchedule, CanisterIdRange, RawEffectivePrincipal, SubnetConfig,
    SubnetInstructionConfig, SubnetKind, Topology,
};

use super::certificate::KEYS;
use super::failure::Failure;
use crate::subnet::{CREATE, FIRST_CANISTER, Ingress, canister_id};
use crate::{Engine, Subnet};

/// The cloud engines that were asked for, and one subnet for all the rest. That one holds the root
/// key, so clients know it as the NNS.
pub fn topology(subnet: &Subnet) -> Topology {
    let own_ranges = match subnet.engines().last() {
        Some(lowest) => vec![range(0, lowest.numbers().start - 1), range(FIRST_CANISTER, u64::MAX)],
        None => vec![range(0, u64::MAX)],
    };
    let own = SubnetConfig {
        subnet_kind: SubnetKind::NNS,
        subnet_admins: None,
        cost_schedule: CanisterCyclesCostSchedule::Normal,
        subnet_seed: [0; 32],
        instruction_config: SubnetInstructionConfig::Production,
        canister_ranges: own_ranges,
    };
    let engines = subnet.engines().map(|engine| {
        let config = SubnetConfig {
            subnet_kind: SubnetKind::CloudEngine,
            cost_schedule: CanisterCyclesCostSchedule::Free,
            canister_ranges: vec![range(engine.numbers().start, engine.numbers().end - 1)],
            ..own.clone()
        };
        (subnet_id(Some(engine)), config)
    });
    Topology {
        subnet_configs: engines.chain([(subnet_id(None), own.clone())]).collect(),
        default_effective_canister_id: canister_id(FIRST_CANISTER).into(),
    }
}

pub fn subnet_id(engine: Option<Engine>) -> Principal {
    engine.map_or(KEYS.subnet_id, |engine| {
        Principal::self_authenticating(engine.numbers().start.to_be_bytes())
    })
}

/// If `ingress` creates a canister and is sent to an engine, gives that canister an id there.
pub fn place(
    subnet: &mut Subnet,
    ingress: &mut Ingress,
    sent_to: &RawEffectivePrincipal,
) -> Result<(), Failure> {
    let engine = match sent_to {
        RawEffectivePrincipal::SubnetId(id) => {
            subnet.engines().find(|engine| subnet_id(Some(*engine)).as_slice() == id)
        }
        RawEffectivePrincipal::CanisterId(id) => subnet.engine_of(Principal::from_slice(id)),
        RawEffectivePrincipal::None => None,
    };
    let creates = ingress.canister == Principal::management_canister() && ingress.method == CREATE;
    if creates && engine.is_some() {
        let mut args: ProvisionalCreateCanisterWithCyclesArgs =
            decode_one(&ingress.arg).map_err(Failure::bad_request)?;
        args.specified_id.get_or_insert_with(|| subnet.next_canister_id(engine));
        ingress.arg = encode_one(args).expect("management types encode");
    }
    Ok(())
}

fn range(first: u64, last: u64) -> CanisterIdRange {
    CanisterIdRange { start: canister_id(first).into(), end: canister_id(last).into() }
}
