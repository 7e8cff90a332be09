use notify_types::{Level, Timestamp};
use serde::{Deserialize, Serialize};

/// What an event carries beside its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    #[serde(with = "stored_level")]
    pub level: Level,
    pub expires_at: Timestamp,
}

pub fn level_to_byte(level: Level) -> u8 {
    match level {
        Level::Low => 0,
        Level::Normal => 1,
        Level::Urgent => 2,
    }
}

pub fn level_from_byte(byte: u8) -> Level {
    let levels = [Level::Low, Level::Normal, Level::Urgent];
    *levels.get(usize::from(byte)).expect("a stored level is damaged")
}

mod stored_level {
    use notify_types::Level;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(level: &Level, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(super::level_to_byte(*level))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Level, D::Error> {
        u8::deserialize(deserializer).map(super::level_from_byte)
    }
}
