//! The HTTP gateway: the agents' interface for any origin, and plain HTTP to `http_request`.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use candid::{CandidType, Principal};
use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::failure::Failure;
use super::https;
use super::instance::Instance;

#[derive(CandidType)]
struct HttpRequest {
    method: String,
    url: String,
    headers: Vec<(String, String)>,
    body: ByteBuf,
}

#[derive(CandidType, Deserialize)]
struct HttpResponse {
    status_code: u16,
    headers: Vec<(String, String)>,
    body: ByteBuf,
    upgrade: Option<bool>,
}

pub fn router(instance: Arc<Instance>) -> Router {
    https::router().fallback(forward).layer(middleware::from_fn(any_origin)).with_state(instance)
}

async fn any_origin(request: Request, next: Next) -> Response {
    let mut response = match *request.method() {
        Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        _ => next.run(request).await,
    };
    for (name, value) in [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "*"),
        (header::ACCESS_CONTROL_MAX_AGE, "600"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Passes the response on unverified, as a gateway's `raw` domains do.
async fn forward(
    State(instance): State<Arc<Instance>>,
    head: Parts,
    body: Bytes,
) -> Result<Response, Failure> {
    let canister = addressee(&head).ok_or_else(|| {
        Failure::bad_request("name a canister, as CANISTER.raw.localhost or ?canisterId=CANISTER")
    })?;
    let headers = head.headers.iter().map(|(name, value)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    });
    let request = HttpRequest {
        method: head.method.to_string(),
        url: head.uri.to_string(),
        headers: headers.collect(),
        body: ByteBuf::from(body),
    };
    let arg = candid::encode_one(request).map_err(bad_gateway)?;
    let anonymous = Principal::anonymous();
    let reply = instance.with(move |subnet| subnet.query(canister, anonymous, "http_request", arg));
    let reply = reply.await.map_err(bad_gateway)?;
    let HttpResponse { status_code, headers, body, upgrade } =
        candid::decode_one(&reply).map_err(bad_gateway)?;
    if upgrade == Some(true) {
        return Err(Failure::unsupported("http_request_update"));
    }
    let response = Response::builder().status(status_code);
    let response = headers.into_iter().fold(response, |it, (name, value)| it.header(name, value));
    response.body(Body::from(body.into_vec())).map_err(bad_gateway)
}

fn addressee(head: &Parts) -> Option<Principal> {
    let host = head.headers.get(header::HOST).and_then(|host| host.to_str().ok());
    let subdomain = host.and_then(|host| host.split('.').next());
    let mut parameters = head.uri.query().unwrap_or_default().split('&');
    let parameter = parameters.find_map(|pair| pair.strip_prefix("canisterId="));
    [subdomain, parameter].into_iter().flatten().find_map(|text| text.parse().ok())
}

fn bad_gateway(error: impl ToString) -> Failure {
    Failure(StatusCode::BAD_GATEWAY, error.to_string())
}
