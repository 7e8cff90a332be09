/// A number that no later producer gets, whatever its name.
pub type ProducerId = u32;

/// The canister itself, as the sender of its own notices.
pub const OWN_ID: ProducerId = 0;
pub const OWN_NAME: &str = "notify";

/// The number of a text that is stored once for many rows. It is never zero.
pub type SharedId = u32;
