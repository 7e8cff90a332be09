//! Cloud engines: ranges of canister ids that pay nothing, and the boundary around each.

use std::ops::Range;

use candid::Principal;
use pocket_ic::ErrorCode;

use super::messaging::Request;
use super::{FIRST_CANISTER, Subnet, management};
use crate::costs::MESSAGE_BYTES;
use crate::reject::{Reject, require};

/// As many as a subnet of PocketIC has.
const IDS_PER_ENGINE: u64 = 1 << 20;

/// A cloud engine beside the subnet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Engine(u64);

impl Engine {
    /// The numbers of its canisters. Engines lie one after another below the subnet's own.
    pub(crate) fn numbers(self) -> Range<u64> {
        let end = FIRST_CANISTER - self.0 * IDS_PER_ENGINE;
        end - IDS_PER_ENGINE..end
    }
}

impl Subnet {
    pub fn add_engine(&mut self) -> Engine {
        self.engines_added += 1;
        Engine(self.engines_added - 1)
    }

    /// Creates a canister with no cycles, since it will need none.
    pub fn create_on_engine(&mut self, engine: Engine, controller: Principal) -> Principal {
        let id = self.next_canister_id(Some(engine));
        self.insert(self.new_system_state(id, controller, 0));
        id
    }

    pub(crate) fn engines(&self) -> impl Iterator<Item = Engine> + use<> {
        (0..self.engines_added).map(Engine)
    }

    pub(crate) fn engine_of(&self, canister: Principal) -> Option<Engine> {
        let number = canister.as_slice().strip_suffix(&[1, 1])?.try_into().ok()?;
        self.engines().find(|engine| engine.numbers().contains(&u64::from_be_bytes(number)))
    }

    /// A call to the management canister goes to the subnet of the canister that it is about.
    pub(super) fn crosses_boundary(&self, request: &Request) -> bool {
        if self.engines_added == 0 || request.is_ingress() {
            return false;
        }
        let destination = if request.callee == Principal::management_canister() {
            management::subject(&request.method, &request.arg).ok().flatten()
        } else {
            Some(request.callee)
        };
        destination.is_some_and(|id| self.engine_of(id) != self.engine_of(request.caller))
    }
}

/// Whether a call may enter or leave an engine.
pub(super) fn require_fit_to_cross(request: &Request) -> Result<(), Reject> {
    if request.deadline == 0 || request.cycles > 0 {
        // The replica's words. A canister sees only the reject code, and this error is a SYS_FATAL.
        let message =
            "Unbounded-wait calls and calls with cycles are not allowed to CloudEngine subnets";
        return Err(Reject::new(ErrorCode::SubnetOversubscribed, message));
    }
    let bytes = (request.method.len() + request.arg.len()) as u64;
    require!(
        bytes <= MESSAGE_BYTES,
        CanisterContractViolation,
        "a call of {bytes} bytes to another subnet is over {MESSAGE_BYTES}"
    );
    Ok(())
}
