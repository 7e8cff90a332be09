//! What only the Rust client does, or has to guard against.

mod contexts;
mod cost;
mod faults;
mod late_replies;
mod plain_calls;
