//! Entry points, timers and the allocator: all that knows the CDK.

mod dispatch;
mod endpoints;
#[cfg(target_arch = "wasm32")]
mod heap;
mod install;
mod own_watch;
mod polls;
mod state;
mod sweeps;
mod timers;
mod wire;
mod workers;
