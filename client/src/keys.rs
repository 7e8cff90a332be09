//! Idempotency keys for events that have none.

use candid::Principal;

/// Makes keys that no other canister makes, and that this one never makes again.
///
/// The platform raises a canister's version with every upgrade, reinstall and snapshot load, which
/// are all the ways to lose or rewind the count. The clock would not do: it may stand still.
#[derive(Default)]
pub struct Keys {
    version: u64,
    made: u64,
}

impl Keys {
    pub fn next(&mut self, canister: Principal, version: u64) -> String {
        if version != self.version {
            *self = Self { version, made: 0 };
        }
        let mut bytes = Vec::with_capacity(24);
        for number in [version, self.made] {
            leb128::write::unsigned(&mut bytes, number).expect("a Vec takes any write");
        }
        self.made += 1;
        // Each byte sent costs cycles, and canister ids are counters of one length.
        bytes.extend(canister.as_slice().iter().skip_while(|byte| **byte == 0));
        format!("~{}", data_encoding::BASE64URL_NOPAD.encode(&bytes))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn keys_differ_across_canisters_versions_and_events_and_are_short() {
        let mut seen = HashSet::new();
        for index in [0, 1, 256, 0x0230_0001_u64] {
            let canister = Principal::from_slice(&[&index.to_be_bytes()[..], &[1, 1]].concat());
            for version in [0, 1, 127, 128, 200_000_000] {
                let mut keys = Keys::default();
                for _ in 0..300 {
                    let key = keys.next(canister, version);
                    assert!(key.len() <= 17, "{key}");
                    assert!(seen.insert(key));
                }
            }
        }
    }
}
