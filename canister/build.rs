//! Places the stack, so that a message touches as few heap pages as it can.
//!
//! The linker lays out the stack (growing down, so that an overflow traps), then constants, then
//! statics, then the heap. With this size the top of the stack shares a page with the first
//! constants, and the statics share one with the start of the heap. When the constants have grown
//! enough to undo that, `scripts/bench --check` fails on `unread_count`: try other remainders.

const STACK_BYTES: u32 = (1 << 20) + (22 << 10);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={STACK_BYTES}");
    }
}
