//! Records as bytes. Decoding gives nothing for bytes that are damaged.

use serde::de::DeserializeOwned;

use super::layout_1;
use super::records::{History, Outlook, OwnWatch, Point, Track, WatchedProject};
use crate::storage::encoding::to_cbor;

/// The first byte of a record. Those of layout 1 start as a CBOR map does.
const LAYOUT_2: u8 = 2;

pub fn is_layout_1(bytes: &[u8]) -> bool {
    bytes.first() != Some(&LAYOUT_2)
}

/// Decodes the value at the start of `bytes`, and moves past it.
fn cbor<T: DeserializeOwned>(bytes: &mut &[u8]) -> Option<T> {
    ciborium::de::from_reader_with_buffer(bytes, &mut [0; 256]).ok()
}

pub fn encode_project(project: &WatchedProject) -> Vec<u8> {
    to_cbor_after(&[LAYOUT_2], project)
}

pub fn decode_project(mut bytes: &[u8]) -> Option<WatchedProject> {
    match bytes {
        [LAYOUT_2, rest @ ..] => cbor(&mut &*rest),
        _ => cbor::<layout_1::Project>(&mut bytes).map(Into::into),
    }
}

pub fn encode_own(own: &OwnWatch) -> Vec<u8> {
    [to_cbor_after(&[LAYOUT_2], &own.alarms), encode_track(&own.track)].concat()
}

pub fn decode_own(mut bytes: &[u8]) -> Option<OwnWatch> {
    match bytes {
        [] => Some(OwnWatch::default()),
        [LAYOUT_2, rest @ ..] => {
            let rest = &mut &*rest;
            Some(OwnWatch { alarms: cbor(rest)?, track: decode_track(rest)? })
        }
        _ => cbor::<layout_1::OwnWatch>(&mut bytes).map(Into::into),
    }
}

/// The outlook comes first, so that it can be decoded alone. Each point is its difference from the
/// one before, which takes a third of the bytes of CBOR and far fewer instructions.
pub fn encode_track(Track { outlook, history }: &Track) -> Vec<u8> {
    let mut bytes = to_cbor_after(&[LAYOUT_2], outlook);
    bytes.extend(to_cbor(&(history.inferred, &history.rare_costs)));
    let mut last = Point { second: 0, cycles: 0 };
    for &point in &history.points {
        let change = point.cycles.wrapping_sub(last.cycles).cast_signed();
        push_varint(&mut bytes, (point.second - last.second).into());
        push_varint(&mut bytes, (change << 1 ^ change >> 127).cast_unsigned());
        last = point;
    }
    bytes
}

pub fn decode_outlook(bytes: &[u8]) -> Option<Outlook> {
    cbor(&mut bytes.strip_prefix(&[LAYOUT_2]).unwrap_or(bytes))
}

pub fn decode_track(mut bytes: &[u8]) -> Option<Track> {
    let Some(mut bytes) = bytes.strip_prefix(&[LAYOUT_2]) else {
        let outlook = cbor(&mut bytes)?;
        return Some(Track { outlook, history: cbor::<layout_1::History>(&mut bytes)?.into() });
    };
    let outlook = cbor(&mut bytes)?;
    let (inferred, rare_costs) = cbor(&mut bytes)?;
    let (mut points, mut last) =
        (Vec::with_capacity(bytes.len() / 4), Point { second: 0, cycles: 0 });
    while !bytes.is_empty() {
        last.second = last.second.checked_add(take_varint(&mut bytes)?.try_into().ok()?)?;
        let zigzag = take_varint(&mut bytes)?;
        last.cycles = last.cycles.wrapping_add(zigzag >> 1 ^ (zigzag & 1).wrapping_neg());
        points.push(last);
    }
    Some(Track { outlook, history: History { points, inferred, rare_costs } })
}

fn to_cbor_after(head: &[u8], value: &impl serde::Serialize) -> Vec<u8> {
    [head, &to_cbor(value)].concat()
}

/// Seven bits a byte, highest first. Only the last byte is under 128.
fn push_varint(bytes: &mut Vec<u8>, mut number: u128) {
    let start = bytes.len();
    bytes.push(number as u8 & 0x7f);
    while number >= 0x80 {
        number >>= 7;
        bytes.push(number as u8 | 0x80);
    }
    bytes[start..].reverse();
}

fn take_varint(bytes: &mut &[u8]) -> Option<u128> {
    let mut number = 0;
    loop {
        let byte = *bytes.split_off_first()?;
        number = number << 7 | u128::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
}

#[cfg(test)]
mod tests {
    use ciborium::cbor;
    use proptest::prelude::*;

    use super::*;
    use crate::model::time::SECOND;

    proptest! {
        #[test]
        fn any_balances_come_back_as_they_were(steps: Vec<(u32, u128, u8)>) {
            let mut track = Track::default();
            let mut second = 0;
            for (seconds, cycles, shift) in steps {
                second += u64::from(seconds);
                track.history.points.push(Point { second, cycles: cycles >> (shift % 128) });
            }
            prop_assert_eq!(decode_track(&encode_track(&track)), Some(track));
        }
    }

    #[test]
    fn a_history_of_layout_1_keeps_its_rate_across_a_top_up() {
        let intervals = [(3600, Some(10)), (3600, None), (7200, Some(20))];
        let history = cbor!({ "e" => (20_000 * SECOND, 500), "i" => intervals, "d" => null });
        let bytes = [to_cbor(&Outlook::default()), to_cbor(&history.unwrap())].concat();
        let history = decode_track(&bytes).unwrap().history;
        let points: Vec<_> =
            history.points.iter().map(|point| (point.second, point.cycles)).collect();
        assert_eq!(points, [(5600, 540), (9200, 530), (12_800, 520), (20_000, 500)]);
        assert_eq!(history.inferred, 3);
    }
}
