mod allocations;
mod arena;
mod audit;
mod content;
mod decoders;
mod due_queue;
mod table;

use super::memory::Regions;

fn regions() -> Regions {
    Regions::open(Default::default()).unwrap()
}
