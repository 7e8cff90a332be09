//! The watchdog's units, and arithmetic on cycles that cannot overflow.

pub type Cycles = u128;

pub const SECONDS_PER_DAY: u32 = 86_400;

/// `amount * times / per`, saturating. Balances come from strangers and may fill all 128 bits.
pub fn scale(amount: Cycles, times: impl Into<u128>, per: impl Into<u128>) -> Cycles {
    let (times, per) = (times.into(), per.into());
    (amount / per).saturating_mul(times).saturating_add((amount % per).saturating_mul(times) / per)
}
