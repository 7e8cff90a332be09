//! What the system knows of a canister, apart from its memories and messages.

use std::collections::BTreeMap;

use candid::{Nat, Principal};
use ic_management_canister_types::{
    CanisterSettings, CanisterStatusType, DefiniteCanisterSettings, LogVisibility, StatusVisibility,
};
use pocket_ic::ErrorCode;

use crate::costs::{self, GIB};
use crate::prices::Prices;
use crate::reject::{Reject, require};

/// An execution works on a copy, which replaces the original unless it traps.
#[derive(Clone)]
pub struct SystemState {
    pub id: Principal,
    pub settings: DefiniteCanisterSettings,
    pub status: CanisterStatusType,
    pub version: u64,
    pub balance: u128,
    pub prices: Prices,
    /// When the global timer is due; 0 when it is off.
    pub timer: u64,
    pub code_bytes: u64,
    pub heap_bytes: u64,
    pub stable_bytes: u64,
    /// Calls awaiting a response, by callee.
    pub in_flight: BTreeMap<Principal, usize>,
}

impl SystemState {
    pub fn new(id: Principal, controller: Principal, balance: u128) -> Self {
        let settings = DefiniteCanisterSettings {
            controllers: vec![controller],
            freezing_threshold: (30 * 86_400_u64).into(),
            reserved_cycles_limit: 5_000_000_000_000_u64.into(),
            log_memory_limit: 4096_u64.into(),
            wasm_memory_limit: (3 * GIB).into(),
            ..Default::default()
        };
        Self {
            id,
            settings,
            status: CanisterStatusType::Running,
            version: 0,
            balance,
            prices: Prices::default(),
            timer: 0,
            code_bytes: 0,
            heap_bytes: 0,
            stable_bytes: 0,
            in_flight: BTreeMap::new(),
        }
    }

    pub fn memory_bytes(&self) -> u64 {
        self.code_bytes + self.heap_bytes + self.stable_bytes
    }

    pub fn idle_fee(&self, seconds: u64) -> u128 {
        let memory = self.memory_bytes().max(to_u64(&self.settings.memory_allocation));
        self.prices.idle(memory, to_u64(&self.settings.compute_allocation), seconds)
    }

    fn freezing_limit(&self) -> u128 {
        self.idle_fee(86_400) * u128::from(to_u64(&self.settings.freezing_threshold)) / 86_400
    }

    pub fn liquid(&self) -> u128 {
        self.balance.saturating_sub(self.freezing_limit())
    }

    /// Refuses with `code` unless `amount` can be spent without freezing the canister.
    pub fn afford(&self, amount: u128, code: ErrorCode) -> Result<(), Reject> {
        let needed = self.freezing_limit().saturating_add(amount);
        match needed.saturating_sub(self.balance) {
            0 => Ok(()),
            short => Err(Reject::new(
                code,
                format!("Canister {} is out of cycles: it needs {short} more", self.id),
            )),
        }
    }

    pub fn withdraw(&mut self, amount: u128) -> Result<(), Reject> {
        self.afford(amount, ErrorCode::CanisterOutOfCycles)?;
        self.balance -= amount;
        Ok(())
    }

    pub fn require_running(&self) -> Result<(), Reject> {
        use CanisterStatusType::{Stopped, Stopping};
        require!(self.status != Stopping, CanisterStopping, "Canister {} is stopping", self.id);
        require!(self.status != Stopped, CanisterStopped, "Canister {} is stopped", self.id);
        Ok(())
    }

    pub fn is_controller(&self, principal: Principal) -> bool {
        self.settings.controllers.contains(&principal)
    }

    pub fn shows_status_to(&self, caller: Principal) -> bool {
        let viewer = match &self.settings.status_visibility {
            StatusVisibility::Controllers => false,
            StatusVisibility::Public => true,
            StatusVisibility::AllowedViewers(viewers) => viewers.contains(&caller),
        };
        viewer || caller == self.id || self.is_controller(caller)
    }

    pub fn shows_logs_to(&self, caller: Principal) -> bool {
        let viewer = match &self.settings.log_visibility {
            LogVisibility::Controllers => false,
            LogVisibility::Public => true,
            LogVisibility::AllowedViewers(viewers) => viewers.contains(&caller),
        };
        viewer || self.is_controller(caller)
    }

    pub fn change_settings(&mut self, change: CanisterSettings) -> Result<(), Reject> {
        let mut settings = self.settings.clone();
        macro_rules! apply {
            ($($field:ident),+) => { $(settings.$field = change.$field.unwrap_or(settings.$field);)+ };
        }
        apply!(controllers, compute_allocation, memory_allocation, freezing_threshold);
        apply!(reserved_cycles_limit, wasm_memory_limit, wasm_memory_threshold);
        apply!(log_visibility, log_memory_limit, snapshot_visibility, status_visibility);
        apply!(environment_variables, minimum_incoming_canister_call_cycles);

        if settings.minimum_incoming_canister_call_cycles != 0_u8 {
            return Err(Reject::unsupported("minimum_incoming_canister_call_cycles"));
        }
        let viewers = match &settings.status_visibility {
            StatusVisibility::AllowedViewers(viewers) => viewers.len(),
            _ => 0,
        };
        require!(viewers <= 10, InvalidManagementPayload, "more than 10 viewers");
        require!(settings.controllers.len() <= 10, InvalidManagementPayload, "over 10 controllers");
        require!(
            settings.compute_allocation <= 100_u8
                && settings.memory_allocation <= costs::STABLE_BYTES
                && settings.freezing_threshold <= u64::MAX,
            InvalidManagementPayload,
            "an allocation or the freezing threshold is out of range"
        );

        let changed = Self { settings, ..self.clone() };
        if changed.settings.compute_allocation > self.settings.compute_allocation {
            changed.afford(0, ErrorCode::InsufficientCyclesInComputeAllocation)?;
        }
        if changed.settings.memory_allocation > self.settings.memory_allocation {
            changed.afford(0, ErrorCode::InsufficientCyclesInMemoryAllocation)?;
        }
        *self = changed;
        Ok(())
    }
}

pub fn to_u64(number: &Nat) -> u64 {
    u64::try_from(&number.0).unwrap_or(u64::MAX)
}
