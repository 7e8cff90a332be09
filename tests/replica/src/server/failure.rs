//! HTTP errors.

use std::fmt::Display;

use axum::Json;
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};

use crate::Reject;

pub struct Failure(pub StatusCode, pub String);

impl Failure {
    pub fn bad_request(message: impl Display) -> Self {
        Self(StatusCode::BAD_REQUEST, message.to_string())
    }

    pub fn forbidden(message: impl Display) -> Self {
        Self(StatusCode::FORBIDDEN, message.to_string())
    }

    pub fn unsupported(what: impl Display) -> Self {
        Self(StatusCode::NOT_FOUND, Reject::unsupported(what).message)
    }
}

impl From<Reject> for Failure {
    fn from(reject: Reject) -> Self {
        Self::bad_request(reject)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0, Json(serde_json::json!({ "message": self.1 }))).into_response()
    }
}

pub async fn unknown_route(method: Method, uri: Uri) -> Failure {
    Failure::unsupported(format!("{method} {uri}"))
}
