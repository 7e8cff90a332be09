//! Ways to make the shipped wasm trap, which work on real PocketIC too.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

use candid::Principal;
use flate2::Compression;
use flate2::write::GzEncoder;
use pocket_ic::CanisterSettings;
use pocket_ic::common::rest::BlobCompression;

use crate::World;

impl World {
    pub fn set_stable_memory(&self, canister: Principal, memory: &[u8]) {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        let packed = packer.write_all(memory).and_then(|()| packer.finish());
        self.pic.set_stable_memory(canister, packed.expect("memory packs"), BlobCompression::Gzip);
    }

    /// Writes notify's stable memory to a gzipped file.
    pub fn save_image(&self, path: &str) -> io::Result<()> {
        let mut image = GzEncoder::new(File::create(path)?, Compression::best());
        image.write_all(&self.pic.get_stable_memory(self.notify))?;
        image.try_finish()
    }

    /// Overwrites the bytes at `offsets` from each copy of each marker in notify's stable memory.
    #[track_caller]
    pub fn damage(&self, markers: &[&[u8]], offsets: Range<usize>) {
        let mut memory = self.pic.get_stable_memory(self.notify);
        for marker in markers {
            let places: Vec<_> = memchr::memmem::find_iter(&memory, marker).collect();
            assert!(!places.is_empty(), "{marker:x?} is not stored");
            for place in places {
                memory[place..][offsets.clone()].fill(0xff);
            }
        }
        self.set_stable_memory(self.notify, &memory);
    }

    /// While notify's heap is over its limit every update traps, and each timer runs as one.
    pub fn limit_heap(&self, bytes: u64) {
        let wasm_memory_limit = Some(bytes.into());
        self.configure(self.notify, CanisterSettings { wasm_memory_limit, ..Default::default() });
    }
}
