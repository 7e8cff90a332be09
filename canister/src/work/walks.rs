//! What a walk does at each principal.

use std::collections::BTreeMap;

use candid::Principal;
use notify_types::Timestamp;

use crate::delivery::retraction::take_back;
use crate::model::{Entry, Heading, Preferences, ProducerId};
use crate::storage::{Standing, Store, Walk};

pub struct Walker<'a> {
    walk: &'a Walk,
    /// When it was asked for. Later rows stay.
    serial: u64,
    now: Timestamp,
    /// Whether each producer met so far is one to purge. A removed one's name is in its rows alone.
    is_named: BTreeMap<ProducerId, bool>,
}

impl<'a> Walker<'a> {
    pub fn new(walk: &'a Walk, serial: u64, now: Timestamp) -> Self {
        Self { walk, serial, now, is_named: BTreeMap::new() }
    }

    /// Returns how many things it deleted.
    pub fn visit(&mut self, store: &mut Store, principal: Principal) -> u64 {
        match *self.walk {
            Walk::PurgeProducer(ref name) => self.purge(store, principal, name),
            Walk::ClearStrangers { since, until } => {
                let standing = store.inboxes.standing(principal, self.now);
                let is_meant = matches!(standing, Standing::Stranger { since: Some(at) } if (since..=until).contains(&at));
                if is_meant {
                    let mut open = store.load_inbox(principal, self.now);
                    open.set_preferences(&Preferences::default());
                    open.save();
                }
                is_meant.into()
            }
            Walk::MakeMembersKnown => {
                store.inboxes.make_known(principal);
                0
            }
        }
    }

    fn purge(&mut self, store: &mut Store, owner: Principal, name: &str) -> u64 {
        take_back(store, owner, self.now, |open| {
            let is_named = |entry: &&Entry| {
                let read = || Heading::of(&open.text(entry).shown.content).producer == name;
                *self.is_named.entry(entry.producer).or_insert_with(read)
            };
            let earlier = open.inbox.entries().iter().filter(|entry| entry.serial < self.serial);
            earlier.filter(is_named).map(|entry| entry.id).collect()
        })
    }
}
