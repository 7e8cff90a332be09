//! notify-client inside a real producer canister, sending to the shipped notify.

mod cost;
mod engines;
mod exactly_once;
mod giving_up;
mod never_traps;
mod order;
mod plain_calls;
mod retries;
mod rig;
