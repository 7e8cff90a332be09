//! A canister's log, which keeps its newest records.

use std::collections::VecDeque;

use ic_management_canister_types::{CanisterLogFilter, CanisterLogRecord};

#[derive(Default)]
pub struct Log {
    records: VecDeque<CanisterLogRecord>,
    bytes: usize,
    next_index: u64,
}

impl Log {
    pub fn push(&mut self, time: u64, mut content: Vec<u8>, capacity: usize) {
        content.truncate(capacity);
        self.bytes += content.len();
        let record = CanisterLogRecord { idx: self.next_index, timestamp_nanos: time, content };
        self.records.push_back(record);
        self.next_index += 1;
        while self.bytes > capacity
            && let Some(oldest) = self.records.pop_front()
        {
            self.bytes -= oldest.content.len();
        }
    }

    pub fn clear(&mut self) {
        *self = Self { next_index: self.next_index, ..Self::default() };
    }

    pub fn fetch(&self, filter: Option<CanisterLogFilter>) -> Vec<CanisterLogRecord> {
        let wanted = |record: &&CanisterLogRecord| match filter {
            None => true,
            Some(CanisterLogFilter::ByIdx { start, end }) => (start..end).contains(&record.idx),
            Some(CanisterLogFilter::ByTimestampNanos { start, end }) => {
                (start..end).contains(&record.timestamp_nanos)
            }
        };
        self.records.iter().filter(wanted).cloned().collect()
    }
}
