//! Updates and queries from outside the subnet.

use candid::Principal;
use pocket_ic::ErrorCode;

use super::canister::Canister;
use super::messaging::{Origin, Output, Request};
use super::{MessageId, Subnet};
use crate::costs;
use crate::reject::{Answer, Reject, require};
use crate::wasm::{Entry, Message};

/// How long to wait for an answer, as PocketIC does.
const AWAITED_ROUNDS: usize = 100;

pub(crate) struct Ingress {
    pub sender: Principal,
    pub canister: Principal,
    pub method: String,
    pub arg: Vec<u8>,
}

pub(crate) struct IngressStatus {
    pub sender: Principal,
    pub answer: Option<Answer>,
}

impl Subnet {
    /// Sends an update, and runs rounds until it is answered.
    ///
    /// # Panics
    /// If there is no answer within 100 rounds.
    pub fn update(
        &mut self,
        canister: Principal,
        sender: Principal,
        method: &str,
        arg: Vec<u8>,
    ) -> Answer {
        let id = self.next_message_id();
        self.submit(id, Ingress { sender, canister, method: method.to_owned(), arg })?;
        let answer = self.await_answer(id);
        self.ingress.remove(&id);
        answer.unwrap_or_else(|| panic!("no answer to {method} in {AWAITED_ROUNDS} rounds"))
    }

    pub fn query(
        &mut self,
        canister: Principal,
        sender: Principal,
        method: &str,
        arg: Vec<u8>,
    ) -> Answer {
        require_small(method, &arg)?;
        if canister == Principal::management_canister() {
            return self.management_query(sender, method, &arg);
        }
        let time = self.time;
        self.canister(canister)?.query(time, sender, method, arg)
    }

    pub(crate) fn next_message_id(&mut self) -> MessageId {
        self.messages_numbered += 1;
        let mut id = [0; 32];
        id[..8].copy_from_slice(&self.messages_numbered.to_be_bytes());
        id
    }

    /// Queues an update for the next round, unless one with this id was queued before.
    pub(crate) fn submit(&mut self, id: MessageId, ingress: Ingress) -> Result<(), Reject> {
        if self.ingress.contains_key(&id) {
            return Ok(());
        }
        self.admit(&ingress)?;
        let Ingress { sender, canister, method, arg } = ingress;
        self.ingress.insert(id, IngressStatus { sender, answer: None });
        self.route(Output::Request(Request {
            origin: Origin::Ingress(id),
            caller: sender,
            callee: canister,
            method,
            arg,
            cycles: 0,
            deadline: 0,
        }));
        Ok(())
    }

    /// Decides whether a message gets in, and charges the canister that it is for or about.
    fn admit(&mut self, ingress: &Ingress) -> Result<(), Reject> {
        let Ingress { sender, canister, method, arg } = ingress;
        require_small(method, arg)?;
        let time = self.time;
        let fee = |payer: &Canister| payer.system.prices.ingress(method.len() + arg.len());
        let payer = if *canister == Principal::management_canister() {
            require!(method != "deposit_cycles", CanisterRejectedMessage, "only for canisters");
            let Some(subject) = self.authorise(*sender, method, arg)? else { return Ok(()) };
            // What it takes to see that a canister is frozen, and to thaw it.
            let always = ["canister_status", "update_settings", "provisional_top_up_canister"];
            if !always.contains(&method.as_str()) {
                subject.system.afford(fee(subject), ErrorCode::CanisterOutOfCycles)?;
            }
            subject
        } else {
            let callee = self.canister(*canister)?;
            callee.system.afford(fee(callee), ErrorCode::CanisterOutOfCycles)?;
            callee.system.require_running()?;
            let message = Message::new(Entry::Inspect, time, *sender, arg.clone());
            callee.inspect(Message { method: method.clone(), ..message })?;
            callee
        };
        let fee = fee(payer);
        payer.system.balance = payer.system.balance.saturating_sub(fee);
        payer.usage.ingress_fees += fee;
        Ok(())
    }

    pub(crate) fn ingress_status(&self, id: MessageId) -> Option<&IngressStatus> {
        self.ingress.get(&id)
    }

    /// Runs rounds until the message is answered, or for as long as PocketIC would.
    pub(crate) fn await_answer(&mut self, id: MessageId) -> Option<Answer> {
        for _ in 0..AWAITED_ROUNDS {
            if self.ingress_status(id)?.answer.is_some() {
                break;
            }
            self.tick();
        }
        self.ingress_status(id)?.answer.clone()
    }
}

fn require_small(method: &str, arg: &[u8]) -> Result<(), Reject> {
    let (bytes, limit) = ((method.len() + arg.len()) as u64, costs::MESSAGE_BYTES);
    require!(bytes <= limit, CanisterRejectedMessage, "message of {bytes} bytes is over {limit}");
    Ok(())
}
