//! Who may send as a producer: its owner, and the principals that have accepted its invitation.

use candid::Principal;
use notify_types::Delegate;

use super::producers::{Account, Producers, sender_key};
use crate::model::ProducerId;

/// A principal's number in its producer's set.
const ACCEPTED: u64 = 0;
const INVITED: u64 = 1;

impl Producers {
    /// The producer that `sender` owns or is a delegate of.
    pub fn by_sender(&self, sender: Principal) -> Option<Account> {
        let account = self.get(self.senders.get(&sender_key(sender))?)?;
        let was_dropped = account.owner != sender.into()
            && self.ledgers.get(account.id).generation > 0
            && self.delegates.get(self.set_of(account.id), sender) != Some(ACCEPTED);
        (!was_dropped).then_some(account)
    }

    /// The number of a producer's set. Dropping its delegates moves it to a new, empty one.
    pub fn set_of(&self, producer: ProducerId) -> u64 {
        u64::from(self.ledgers.get(producer).generation) << 32 | u64::from(producer)
    }

    pub fn set_owner(&mut self, producer: ProducerId, owner: Principal) {
        let old =
            self.update(producer, |account| std::mem::replace(&mut account.owner, owner.into()));
        if let Some(old) = old.filter(|old| self.senders.get(&old.0) == Some(producer)) {
            self.senders.remove(&old.0);
        }
        self.remove_delegate(producer, owner);
        self.senders.insert(sender_key(owner), producer);
    }

    pub fn invite(&mut self, producer: ProducerId, principal: Principal) {
        let set = self.set_of(producer);
        if self.delegates.get(set, principal).is_none() {
            self.delegates.insert(set, principal, INVITED);
        }
    }

    /// Returns whether there was an invitation.
    pub fn accept(&mut self, producer: ProducerId, principal: Principal) -> bool {
        let set = self.set_of(producer);
        let is_invited = self.delegates.get(set, principal) == Some(INVITED);
        if is_invited {
            self.delegates.insert(set, principal, ACCEPTED);
            self.senders.insert(sender_key(principal), producer);
            self.update(producer, |account| account.delegates += 1);
        }
        is_invited
    }

    pub fn remove_delegate(&mut self, producer: ProducerId, delegate: Principal) {
        if self.delegates.remove(self.set_of(producer), delegate) == Some(ACCEPTED) {
            self.senders.remove(&sender_key(delegate));
            self.update(producer, |account| account.delegates -= 1);
        }
    }

    /// Takes effect at once. Returns the set that is left to reclaim.
    pub fn drop_delegates(&mut self, producer: ProducerId) -> u64 {
        let set = self.set_of(producer);
        self.ledgers.update(producer, |ledger| ledger.generation += 1);
        self.update(producer, |account| account.delegates = 0);
        set
    }

    pub fn delegates_after(
        &self,
        producer: ProducerId,
        after: Option<Principal>,
    ) -> impl Iterator<Item = Delegate> {
        let named = self.delegates.after(self.set_of(producer), after);
        named.map(|(id, state)| Delegate { id, accepted: state == ACCEPTED })
    }

    /// Frees one principal of a set that is no longer in force. Returns whether there was one.
    pub fn reclaim_delegate(&mut self, set: u64) -> bool {
        let Some(delegate) = self.delegates.pop(set) else { return false };
        // It may be a sender again by now.
        if self.by_sender(delegate).is_none() {
            self.senders.remove(&sender_key(delegate));
        }
        true
    }
}
