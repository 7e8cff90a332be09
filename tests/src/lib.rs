//! The harness for tests that drive the shipped wasm through the `pocket-ic` crate.
//!
//! A test makes a [`World`], registers producers, and calls notify as anyone:
//!
//! ```text
//! let world = World::new();
//! let shop = world.register("shop");
//! shop.send(user(1), event("claim", "vendor:42"));
//! assert_eq!(world.user(1).unread_count(), 1);
//! ```
//!
//! | Variable | Effect |
//! |---|---|
//! | `POCKET_IC_BIN` | Run on that PocketIC server, not on the stand-in replica |
//! | `NOTIFY_POCKET_IC` | Run on real PocketIC, which the `pocket-ic` crate downloads |
//! | `NOTIFY_SKIP_BUILD` | Use what is in `dist/` without building it |

mod caller;
mod canisters;
mod clock;
mod cycles;
mod memory;
mod methods;
mod metrics;
mod replica;
mod samples;
mod wasm;
mod world;

pub use caller::{Caller, Refusal};
pub use clock::{DAY, HOUR, MINUTE, SECOND, START, nanos};
pub use metrics::Metrics;
pub use replica::pocket_ic;
pub use samples::{
    event, full_event_without_subject, operator, owner, principal, short_principal, user, users,
};
pub use wasm::{root, wasm, wasm_path};
pub use world::World;
