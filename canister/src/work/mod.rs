//! What runs in the background, in slices.

pub mod budget;
pub mod jobs;
pub mod retention;
