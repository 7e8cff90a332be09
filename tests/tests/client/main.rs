//! The Rust client and the Motoko package, inside real producer canisters that send to the shipped
//! notify.

mod motoko;
mod rig;
mod rust;
mod saboteur;
mod shared;
