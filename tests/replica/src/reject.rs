use std::fmt;

use pocket_ic::{ErrorCode, RejectCode, RejectResponse};

/// The reply to a call, or why there is none.
pub type Answer = Result<Vec<u8>, Reject>;

/// A refusal by the system or by a canister.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reject {
    pub error_code: ErrorCode,
    pub message: String,
}

impl Reject {
    pub(crate) fn new(error_code: ErrorCode, message: impl Into<String>) -> Self {
        Self { error_code, message: message.into() }
    }

    /// Also printed, since a canister or a test may take a reject for an ordinary failure.
    pub(crate) fn unsupported(what: impl fmt::Display) -> Self {
        let message = format!("the stand-in replica does not support {what}");
        eprintln!("{message}");
        Self::new(ErrorCode::CanisterContractViolation, message)
    }

    pub fn code(&self) -> RejectCode {
        RejectCode::try_from(self.error_code as u64 / 100)
            .expect("an error code starts with its reject code")
    }

    pub(crate) fn is_trap(&self) -> bool {
        matches!(self.error_code, ErrorCode::CanisterTrapped | ErrorCode::CanisterCalledTrap)
    }

    pub(crate) fn into_response(self, certified: bool) -> RejectResponse {
        RejectResponse {
            reject_code: self.code(),
            error_code: self.error_code,
            reject_message: self.message,
            certified,
        }
    }
}

impl fmt::Display for Reject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.error_code, self.message)
    }
}

impl std::error::Error for Reject {}

/// Returns a [`Reject`] with this error code and message unless the condition holds.
macro_rules! require {
    ($condition:expr, $code:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            let message = format!($($message)+);
            Err($crate::Reject::new(pocket_ic::ErrorCode::$code, message))?
        }
    };
}
pub(crate) use require;
