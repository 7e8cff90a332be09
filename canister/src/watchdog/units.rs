//! The watchdog's units, and arithmetic on cycles that cannot overflow.

pub type Cycles = u128;
/// Cycles a second. Balances come from strangers and may fill all 128 bits, so rates are floats.
pub type Rate = f64;

pub const SECONDS_PER_HOUR: u64 = 3600;
pub const SECONDS_PER_DAY: u64 = 24 * SECONDS_PER_HOUR;

/// `amount * times / per`, saturating.
pub fn scale(amount: Cycles, times: impl Into<u128>, per: impl Into<u128>) -> Cycles {
    let (times, per) = (times.into(), per.into());
    (amount / per).saturating_mul(times).saturating_add((amount % per).saturating_mul(times) / per)
}
