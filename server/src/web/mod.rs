//! The routes, by who may call them. Handlers check what they are given, call on the rest of the
//! server, and shape the answer.

mod api;
mod error;
mod filter;
mod guard;
mod pages;
mod worker;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, State},
    http::{HeaderValue, header},
    middleware::{from_fn_with_state, map_response},
    response::{Redirect, Response},
    routing::{get, post},
};
use canonball_protocol::{
    Claim, Completion, CorpusOffer, Heartbeat, MAX_BODY_BYTES, Request, Upload,
};
pub(crate) use error::{Error, Result};
use tower_http::decompression::RequestDecompressionLayer;

use crate::{App, Role};

pub(crate) fn routes(app: &App) -> Router {
    let only = |role, routes: Router<App>| {
        routes.route_layer(from_fn_with_state((app.clone(), role), guard::require))
    };
    let api::Routes { reading, triaging, operating, document } = api::routes();
    let reading = reading
        .route("/", get(Redirect::to("/findings")))
        .route("/findings", get(pages::list))
        .route("/findings/{id}", get(pages::finding))
        .route("/findings/{id}/files/{name}", get(pages::file))
        .route("/api/v1/openapi.json", get(async move || Json(document)))
        .route("/metrics", get(metrics));
    let working = Router::new()
        .route(Heartbeat::PATH, post(worker::heartbeat))
        .route(Upload::PATH, post(worker::upload))
        .route(CorpusOffer::PATH, post(worker::corpus))
        .route(Claim::PATH, post(worker::claim))
        .route(Completion::PATH, post(worker::complete));
    Router::new()
        .merge(only(Role::Reader, reading))
        .merge(only(Role::Triager, triaging))
        .merge(only(Role::Admin, operating))
        .merge(only(Role::Worker, working))
        .route("/sign-in", get(guard::sign_in))
        .layer(from_fn_with_state(app.clone(), guard::admit))
        // These must answer under any load.
        .route(
            "/style.css",
            get(([(header::CONTENT_TYPE, "text/css")], include_str!("../../assets/style.css"))),
        )
        .route("/healthz", get("alive\n"))
        .route("/readyz", get(ready))
        .fallback(async || Error::not_found("there is no such route"))
        // The limit is inside, so it counts what comes out of the decompression.
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(RequestDecompressionLayer::new())
        .layer(map_response(restrict))
        .with_state(app.clone())
}

async fn ready(State(app): State<App>) -> Result<&'static str> {
    sqlx::query("SELECT").execute(&app.pool).await?;
    Ok("ready\n")
}

async fn metrics(State(app): State<App>) -> ([(header::HeaderName, &'static str); 1], String) {
    (
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        app.metrics.text(),
    )
}

/// Pages show text from tools and workers, so they may run no script and load nothing foreign.
async fn restrict(mut response: Response) -> Response {
    const POLICY: &str =
        "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'";
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
