//! Serves the page that bell/demo builds, and takes its buttons' cues.

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::Context;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use candid::Principal;
use serde::{Deserialize, Serialize};

use crate::stage::{Cue, Stage, User};

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Config {
    host: String,
    canister_id: Principal,
    users: [User; 2],
}

#[derive(Deserialize)]
struct CueRequest {
    cue: Cue,
    recipient: Principal,
}

pub fn serve(listener: TcpListener, stage: Stage) -> anyhow::Result<()> {
    let config = Config {
        host: stage.host.clone(),
        canister_id: stage.canister(),
        users: stage.users.clone(),
    };
    let file = |name, content_type| file(name, content_type, &stage.host);
    let routes = Router::new()
        .route("/config.json", get(Json(config)))
        .route("/cues", post(play))
        .route("/demo.js", file("demo.js", "text/javascript")?)
        .route("/demo.css", file("demo.css", "text/css")?)
        // Rows link to pages of the make-believe marketplace, which are all this one.
        .fallback(file("index.html", "text/html; charset=utf-8")?)
        .with_state(Arc::new(stage));

    listener.set_nonblocking(true)?;
    tokio::runtime::Runtime::new()?
        .block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
        .context("the page's server failed")
}

fn file(name: &str, content_type: &str, host: &str) -> anyhow::Result<MethodRouter<Arc<Stage>>> {
    let path = notify_tests::root().join("bell/build/demo").join(name);
    let bytes = std::fs::read(&path)
        .with_context(|| format!("cannot read {}, which scripts/demo builds", path.display()))?;
    let policy = format!("default-src 'self'; connect-src 'self' {host}");
    let headers = [(CONTENT_TYPE, content_type.to_owned()), (CONTENT_SECURITY_POLICY, policy)];
    Ok(get((headers, bytes)))
}

async fn play(
    State(stage): State<Arc<Stage>>,
    Json(CueRequest { cue, recipient }): Json<CueRequest>,
) -> Result<(), (StatusCode, String)> {
    tokio::task::spawn_blocking(move || stage.play(cue, recipient))
        .await
        .map_err(|panic| (StatusCode::INTERNAL_SERVER_ERROR, panic.to_string()))
}
