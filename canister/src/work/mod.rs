//! What runs in the background, in slices.

mod audience;
pub mod budget;
pub mod jobs;
pub mod retention;
pub mod turns;
mod walks;
