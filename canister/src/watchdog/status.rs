//! What a `canister_status` reply says about a canister's cycles (rule 6.2).

use candid::{CandidType, DecoderConfig, Principal, Reserved};
use notify_types::text::{clean_title, cut};
use serde::Deserialize;

use super::units::{Cycles, SECONDS_PER_DAY, scale};

/// A genuine reply takes about 500 bytes, and 6,000 with every list in the settings full.
const MAX_REPLY_BYTES: usize = 32 * 1024;
/// Candid's measure of decoding work. Skipping a field that notify does not read counts 50-fold.
const DECODING_QUOTA: usize = 2_000_000;
const SKIPPING_QUOTA: usize = 40_000;
const MOST_TYPES: usize = 100;
const REJECT_BYTES: usize = 1024;
pub const CAUSE_BYTES: usize = 300;

/// What a 64-bit canister, as Motoko's are, needs above its freezing limit to start an update and
/// make one call from it, on a subnet of 13 nodes.
pub const DEFAULT_RESERVE: Cycles = 165_000_000_000;
const DEFAULT_FREEZING_SECONDS: u128 = 30 * SECONDS_PER_DAY as u128;

// Prices a second on a subnet of 13 nodes.
const PRICE_OF_CANISTER: Cycles = 10_000;
const PRICE_OF_GIB: Cycles = 317_500;
const PRICE_OF_COMPUTE_PERCENT: Cycles = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub cycles: Cycles,
    /// The balance at which the canister is dry.
    pub floor: Cycles,
    /// Zero for a canister that pays nothing, as on a cloud engine.
    pub idle_per_day: Cycles,
}

/// Why a poll gave no reading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unread {
    pub cause: String,
    /// Whether the cause is that the canister has run out of cycles.
    pub dry: bool,
}

/// The fields that the management canister, blackholes, and SNS and NNS roots have in common.
#[derive(CandidType, Deserialize, Default)]
struct Status {
    cycles: Cycles,
    reserved_cycles: Option<Cycles>,
    idle_cycles_burned_per_day: Option<Cycles>,
    memory_size: Option<u128>,
    module_hash: Option<Reserved>,
    settings: Option<Settings>,
}

#[derive(CandidType, Deserialize, Default)]
struct Settings {
    /// In seconds of idle burn.
    freezing_threshold: Option<u128>,
    memory_allocation: Option<u128>,
    compute_allocation: Option<u128>,
}

impl Status {
    fn reading(self, reserve: Cycles) -> Reading {
        let settings = self.settings.unwrap_or_default();
        let idle_per_day = self.idle_cycles_burned_per_day.unwrap_or_else(|| {
            // A canister that pays is uninstalled when its balance reaches zero.
            if self.cycles == 0 && self.module_hash.is_some() {
                return 0;
            }
            let bytes = self.memory_size.max(settings.memory_allocation);
            idle_burn_per_day(bytes.unwrap_or(0), settings.compute_allocation.unwrap_or(0))
        });
        let freezing_seconds = settings.freezing_threshold.unwrap_or(DEFAULT_FREEZING_SECONDS);
        let freezing_limit = scale(idle_per_day, freezing_seconds, SECONDS_PER_DAY);
        let locked = freezing_limit.saturating_sub(self.reserved_cycles.unwrap_or(0));
        let floor = if idle_per_day == 0 { 0 } else { locked.saturating_add(reserve) };
        Reading { cycles: self.cycles, floor, idle_per_day }
    }
}

pub fn idle_burn_per_day(bytes: u128, compute_percent: u128) -> Cycles {
    let fixed =
        PRICE_OF_COMPUTE_PERCENT.saturating_mul(compute_percent).saturating_add(PRICE_OF_CANISTER);
    let day = Cycles::from(SECONDS_PER_DAY);
    scale(bytes, PRICE_OF_GIB * day, 1u32 << 30).saturating_add(fixed.saturating_mul(day))
}

pub fn read_reply(reply: &[u8], reserve: Cycles) -> Result<Reading, Unread> {
    let reply = &reply[..reply.len().min(MAX_REPLY_BYTES)];
    let mut config = DecoderConfig::new();
    config
        .set_decoding_quota(DECODING_QUOTA)
        .set_skipping_quota(SKIPPING_QUOTA)
        .set_max_type_len(MOST_TYPES)
        .set_full_error_message(false);
    match candid::utils::decode_one_with_config::<Status>(reply, &config) {
        Ok(status) => Ok(status.reading(reserve)),
        Err(_) => Err(Unread { cause: "the reply is not a canister status".into(), dry: false }),
    }
}

/// The platform has no reject code for a lack of cycles, so this goes by its words. From a proxy they
/// must name `canister`, since it may be the proxy that has run out.
pub fn read_reject(reader: Principal, canister: Principal, code: u32, message: &str) -> Unread {
    let message = &message[..message.floor_char_boundary(REJECT_BYTES)];
    let name = match code {
        1 => "SYS_FATAL",
        2 => "SYS_TRANSIENT",
        3 => "DESTINATION_INVALID",
        4 => "CANISTER_REJECT",
        5 => "CANISTER_ERROR",
        _ => "SYS_UNKNOWN",
    };
    let dry = message.split_once("out of cycles").is_some_and(|(who, _)| {
        reader == Principal::management_canister() || who.contains(&canister.to_text())
    });
    let mut cause = clean_title(format!("{name}: {message}"));
    cut(&mut cause, CAUSE_BYTES);
    Unread { cause, dry }
}

#[cfg(test)]
mod tests {
    use super::*;

    const B: Cycles = 1_000_000_000;

    fn read(text: &str) -> Result<Reading, Unread> {
        read_reply(&candid_parser::parse_idl_args(text).unwrap().to_bytes().unwrap(), 40 * B)
    }

    fn status(cycles: Cycles, idle: Cycles, freezing_days: u128, reserved: Cycles) -> Reading {
        let status = Status {
            cycles,
            reserved_cycles: Some(reserved),
            idle_cycles_burned_per_day: Some(idle),
            settings: Some(Settings {
                freezing_threshold: Some(freezing_days * 86_400),
                ..Settings::default()
            }),
            ..Status::default()
        };
        status.reading(40 * B)
    }

    #[test]
    fn the_freezing_threshold_is_seconds_of_idle_burn_and_not_cycles() {
        assert_eq!(status(1000 * B, 10 * B, 30, 0).floor, 340 * B);
    }

    #[test]
    fn reserved_cycles_cover_the_freezing_limit_and_no_more() {
        assert_eq!(status(1000 * B, 10 * B, 30, 100 * B).floor, 240 * B);
        assert_eq!(status(1000 * B, 10 * B, 30, 5000 * B).floor, 40 * B);
    }

    #[test]
    fn products_past_64_bits_are_exact_and_past_128_saturate() {
        assert_eq!(status(1 << 100, 1 << 70, 32, 0).floor, (1 << 75) + 40 * B);
        assert_eq!(status(u128::MAX, u128::MAX, 1 << 100, 0).floor, u128::MAX);
        assert_eq!(idle_burn_per_day(u128::MAX, u128::MAX), u128::MAX);
    }

    #[test]
    fn a_blackhole_gives_no_idle_burn_so_it_is_estimated() {
        let reading = read(
            "(record { status = variant { running }; cycles = 90_000_000_000_000 : nat; memory_size = 1000 : nat;
                module_hash = opt blob \"ab\"; settings = record { controllers = vec { principal \"aaaaa-aa\" };
                freezing_threshold = 86_400 : nat; memory_allocation = 2_147_483_648 : nat;
                compute_allocation = 1 : nat } })",
        );
        let idle_per_day = (2 * 317_500 + 10_000_000 + 10_000) * 86_400;
        let floor = idle_per_day + 40 * B;
        assert_eq!(reading, Ok(Reading { cycles: 90_000 * B, floor, idle_per_day }));
    }

    #[test]
    fn a_canister_that_pays_nothing_needs_no_reserve_but_an_uninstalled_one_is_dry() {
        let free = Reading { cycles: 0, floor: 0, idle_per_day: 0 };
        assert_eq!(status(0, 0, 30, 0), free);
        assert_eq!(read("(record { cycles = 0 : nat; module_hash = opt blob \"ab\" })"), Ok(free));
        assert!(read("(record { cycles = 0 : nat; module_hash = null })").unwrap().floor > 0);
    }

    #[test]
    fn a_root_may_wrap_fields_in_opt_or_leave_them_null() {
        let reading = read(
            "(record { cycles = 1_000_000_000_000 : nat; idle_cycles_burned_per_day = opt (1_000_000_000 : nat);
                reserved_cycles = null; settings = record { freezing_threshold = null } })",
        );
        assert_eq!(reading.unwrap().floor, 70 * B);
    }

    #[test]
    fn a_status_with_every_list_full_is_within_the_quota() {
        let principals = format!("principal \"{}\";", Principal::from_slice(&[7; 29])).repeat(10);
        let variables =
            format!("record {{ name = \"{0}\"; value = \"{0}\" }};", "x".repeat(128)).repeat(20);
        let reading = read(&format!(
            "(record {{ cycles = 5 : nat; settings = record {{ controllers = vec {{ {principals} }};
                log_visibility = variant {{ allowed_viewers = vec {{ {principals} }} }};
                status_visibility = variant {{ allowed_viewers = vec {{ {principals} }} }};
                environment_variables = vec {{ {variables} }} }} }})"
        ));
        assert_eq!(reading.unwrap().cycles, 5);
    }

    #[test]
    fn garbage_and_decoding_bombs_are_no_reading() {
        assert!(read("(record { balance = 5 : nat })").is_err());
        assert!(read_reply(b"", 0).is_err());
        // Nulls take no bytes, so the message ends with their number: make that 2^35.
        let harmless = candid::encode_args((Status::default(), Vec::<()>::new())).unwrap();
        assert!(read_reply(&harmless, 0).is_ok());
        let bomb = [&harmless[..harmless.len() - 1], &[0x80; 5], &[1]].concat();
        assert!(read_reply(&bomb, 0).is_err());
    }

    #[test]
    fn only_the_canister_being_out_of_cycles_makes_it_dry() {
        let (canister, proxy) = (Principal::from_slice(&[1; 10]), Principal::from_slice(&[2; 10]));
        assert!(
            read_reject(proxy, canister, 2, &format!("Canister {canister} is out of cycles")).dry
        );
        assert!(
            !read_reject(proxy, canister, 2, &format!("Canister {proxy} is out of cycles")).dry
        );
        assert!(!read_reject(proxy, canister, 3, &format!("Canister {canister} not found")).dry);
        assert!(read_reject(Principal::management_canister(), canister, 2, "out of cycles").dry);
    }

    #[test]
    fn a_cause_is_one_short_clean_line() {
        let anyone = Principal::anonymous();
        let cause = read_reject(anyone, anyone, 4, &"\x1b[31mé\n\u{202e}".repeat(500)).cause;
        assert!(cause.starts_with("CANISTER_REJECT: é é") && cause.len() <= CAUSE_BYTES, "{cause}");
    }
}
