//! What a merged row keeps of the events that it does not show (rule 2.4).

use std::cmp::Reverse;

use candid::Principal;
use notify_types::{Timestamp, limits};

use crate::model::{Actors, Gist, Text, Version, hash};

const ACTORS_LISTED: usize = 8;
const ACTORS_REMEMBERED: usize = 100;

impl Text {
    /// Takes in another event's version, and shows it if `shows`.
    pub fn merge(self, new: Version, shows: bool) -> Self {
        let Self { shown, earlier, mut actors } = self;
        if let Some(actor) = new.actor {
            actors.add(actor);
        }
        let mut all: Vec<_> = [shown].into_iter().chain(earlier).map(with_gist).collect();
        let (gist, mut new) = with_gist(new);
        let shown = if shows { gist } else { all[0].0 };
        if let Some(twin) = all.iter().position(|(other, _)| *other == gist) {
            new = joined(all.remove(twin).1, new);
        }
        all.push((gist, new));
        all.sort_unstable_by_key(|(_, version)| Reverse(version.serial));

        while let Some(index) = surplus(&all, shown) {
            all.remove(index);
        }
        let index = all.iter().position(|(gist, _)| *gist == shown).expect("it is never surplus");
        let shown = all.remove(index).1;
        Self { shown, earlier: all.into_iter().map(|(_, version)| version).collect(), actors }
    }

    /// Drops the versions that have expired. The newest of the rest replaces the one shown.
    pub fn drop_expired(&mut self, now: Timestamp) {
        self.earlier.retain(|version| version.terms.expires_at > now);
        if self.shown.terms.expires_at <= now && !self.earlier.is_empty() {
            self.shown = self.earlier.remove(0);
        }
    }
}

fn with_gist(mut version: Version) -> (Gist, Version) {
    (version.gist(), version)
}

/// Two events with the same words: the later one, with the higher level and the longer life.
fn joined(one: Version, other: Version) -> Version {
    let (mut later, first) = if one.serial > other.serial { (one, other) } else { (other, one) };
    later.terms.level = later.terms.level.max(first.terms.level);
    later.terms.expires_at = later.terms.expires_at.max(first.terms.expires_at);
    later
}

/// The next version to drop, of all of a row's, which are newest first.
fn surplus(all: &[(Gist, Version)], shown: Gist) -> Option<usize> {
    let hidden = (0..all.len()).filter(|&index| all[index].0 != shown);
    let of_kind = |index: usize| all.iter().filter(move |(gist, _)| gist.kind == all[index].0.kind);
    let is_replaced = |&index: &usize| {
        let (gist, version) = &all[index];
        gist.has_tally
            && of_kind(index).any(|(_, other)| {
                other.serial > version.serial && other.terms.expires_at >= version.terms.expires_at
            })
    };
    hidden.clone().find(is_replaced).or_else(|| {
        let is_one_too_many = all.len() > limits::EARLIER_TEXTS + 1;
        hidden.filter(|_| is_one_too_many).min_by_key(|&index| {
            (of_kind(index).count() == 1, all[index].1.terms.level, all[index].1.serial)
        })
    })
}

impl Actors {
    fn add(&mut self, actor: Principal) {
        let before = self.recent.len() + self.older.len();
        self.recent.retain(|&other| other != actor);
        if !self.older.is_empty() {
            let actor = hash(actor.as_slice());
            self.older.retain(|&other| other != actor);
        }
        if self.recent.len() + self.older.len() == before {
            self.count = self.count.saturating_add(1);
        }
        self.recent.insert(0, actor);
        if self.recent.len() > ACTORS_LISTED {
            self.older.insert(0, hash(self.recent.remove(ACTORS_LISTED).as_slice()));
            self.older.truncate(ACTORS_REMEMBERED - ACTORS_LISTED);
        }
    }
}
