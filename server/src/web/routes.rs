//! Assembles all routes, each behind the check for its role.

use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    http::{HeaderValue, Uri, header},
    middleware::{from_fn, from_fn_with_state, map_response},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use canonball_protocol::{Claim, Completion, CorpusOffer, Heartbeat, Request, Upload};
use tower_http::decompression::RequestDecompressionLayer;

use super::{
    api,
    error::{HttpError, Result},
    guard::{self, RoutesByRole},
    limits, pages, worker,
};
use crate::{app::App, model::Role, store::health};

const SCRIPT: &str = concat!(
    include_str!("../../assets/forms.js"),
    include_str!("../../assets/keys.js"),
    // It comes last, because it fails in a browser that forbids local storage.
    include_str!("../../assets/drafts.js"),
);

pub(crate) fn routes(app: &App) -> Router {
    let only = |role, routes: Router<App>| {
        routes.route_layer(from_fn_with_state((app.clone(), role), guard::require_role))
    };
    let (api, document) = api::routes();
    let describing = Router::new()
        .route("/api/v1/openapi.json", get(async move || Json(document)))
        .route("/metrics", get(metrics));
    let guarded = |RoutesByRole { reading, triaging, operating }| {
        only(Role::Reader, reading)
            .merge(only(Role::Triager, triaging))
            .merge(only(Role::Admin, operating))
    };
    let signing_in =
        pages::sign_in_routes().route_layer(from_fn_with_state(app.clone(), guard::allow_anyone));
    let pages = guarded(pages::routes()).merge(signing_in).layer(from_fn(pages::answer_a_browser));
    let working = Router::new()
        .route(Heartbeat::PATH, post(worker::heartbeat))
        .route(Upload::PATH, post(worker::upload))
        .route(CorpusOffer::PATH, post(worker::corpus))
        .route(Claim::PATH, post(worker::claim))
        .route(Completion::PATH, post(worker::complete));
    Router::new()
        .merge(guarded(api))
        .merge(pages)
        .merge(only(Role::Reader, describing))
        .merge(only(Role::Worker, working))
        .layer(from_fn_with_state(app.clone(), limits::measure))
        // These must answer under any load.
        .route(
            "/style.css",
            get(([(header::CONTENT_TYPE, "text/css")], include_str!("../../assets/style.css"))),
        )
        .route("/dashboard.js", get(([(header::CONTENT_TYPE, "text/javascript")], SCRIPT)))
        .route(
            "/icon.svg",
            get(([(header::CONTENT_TYPE, "image/svg+xml")], include_str!("../../assets/icon.svg"))),
        )
        .route("/healthz", get("alive\n"))
        .route("/readyz", get(ready))
        .fallback(not_found)
        // The guards have their own limits, which count what comes out of the decompression.
        .layer(DefaultBodyLimit::disable())
        .layer(RequestDecompressionLayer::new())
        .layer(map_response(restrict))
        .with_state(app.clone())
}

async fn not_found(uri: Uri) -> Response {
    let error = HttpError::not_found("there is no such route");
    if ["/api/", "/worker/"].iter().any(|start| uri.path().starts_with(start)) {
        error.into_response()
    } else {
        pages::error_page(&error, "/").into_response()
    }
}

async fn ready(app: App) -> Result<&'static str> {
    health::ping(&app.pool).await?;
    Ok("ready\n")
}

async fn metrics(app: App) -> impl IntoResponse {
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, format)], app.metrics.text())
}

/// Pages show text from tools and workers, so they may run no inline script and load nothing from other sites.
async fn restrict(mut response: Response) -> Response {
    const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}
