//! The cycle-runway watchdog (rule 6). docs/watchdog.md says how it reads and estimates.
//!
//! | Step | Modules |
//! |---|---|
//! | Choose whom to poll | `schedule` among producers, `lanes` among one producer's proxies, `access` |
//! | Read a reply | `status` |
//! | Estimate | `falls`, `bursts` and `burn` give a rate, and `outlook` a date |
//! | Decide | `alarms` for each canister and `rows` for the project, at the end of its `visits` |
//! | Tell the admins | `errands`, in the words of `wording` |
//! | Pay | `billing` |

pub mod access;
mod alarms;
pub mod billing;
mod burn;
mod bursts;
pub mod errands;
mod falls;
mod lanes;
pub mod outlook;
mod rows;
pub mod schedule;
#[cfg(test)]
mod simulations;
pub mod status;
pub mod units;
pub mod visits;
mod wording;
