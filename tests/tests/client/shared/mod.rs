//! What both outboxes promise. Each scenario runs against each producer.

/// Makes a test of each scenario for Rust and for Motoko. One that is not listed is dead code,
/// which fails the lint.
macro_rules! scenarios {
    (@for $module:ident $build:ident $($scenario:ident)*) => {
        mod $module {
            $(#[test]
            fn $scenario() {
                super::$scenario(crate::rig::Build::$build);
            })*
        }
    };
    (also_with_own_timer: $($scenario:ident,)*) => {
        scenarios!($($scenario,)*);
        scenarios!(@for own_timer OwnTimer $($scenario)*);
    };
    ($($scenario:ident,)*) => {
        scenarios!(@for rust Rust $($scenario)*);
        scenarios!(@for motoko Motoko $($scenario)*);
    };
}

mod access;
mod events;
mod exactly_once;
mod giving_up;
mod order;
mod outages;
mod poison;
