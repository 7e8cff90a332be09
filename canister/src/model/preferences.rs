use candid::Principal;
use serde::{Deserialize, Serialize};

/// Quiet hours, in minutes after local midnight. Equal ends are no window.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    pub start: u16,
    pub end: u16,
    pub zone: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MuteRule {
    #[serde(rename = "p", default, skip_serializing_if = "Option::is_none")]
    pub producer: Option<String>,
    #[serde(rename = "k", default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(rename = "s", default, skip_serializing_if = "Option::is_none")]
    pub subject_ref: Option<String>,
    #[serde(rename = "a", default, skip_serializing_if = "Option::is_none")]
    pub actor: Option<Principal>,
}

/// One recipient's choices. The default takes no space.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preferences {
    /// Absent follows the operator's default.
    pub quiet_hours: Option<Window>,
    pub mutes: Vec<MuteRule>,
}
