//! The routes. Handlers check what they are given, call the store, and shape the answer.

mod api;
mod error;
mod filter;
mod pages;
mod worker;

use axum::{
    Router,
    extract::DefaultBodyLimit,
    http::{HeaderValue, header},
    middleware::map_response,
    response::{Redirect, Response},
    routing::{get, post},
};
use canonball_protocol::{CELLS_PATH, CLAIM_PATH, COMPLETE_PATH, MAX_BODY_BYTES, UPLOAD_PATH};

use crate::App;

pub(crate) fn routes(app: App) -> Router {
    Router::new()
        .route("/", get(Redirect::to("/findings")))
        .route("/findings", get(pages::list))
        .route("/findings/{id}", get(pages::finding))
        .route("/findings/{id}/files/{name}", get(pages::file))
        .route(
            "/style.css",
            get(([(header::CONTENT_TYPE, "text/css")], include_str!("../../assets/style.css"))),
        )
        .route("/api/v1/findings", get(api::list))
        .route("/api/v1/findings/{id}", get(api::finding))
        .route("/api/v1/matrix/{table}", get(api::matrix))
        .route(CELLS_PATH, post(worker::tabulate))
        .route(UPLOAD_PATH, post(worker::upload))
        .route(CLAIM_PATH, post(worker::claim))
        .route(COMPLETE_PATH, post(worker::complete))
        .fallback(async || error::Error::not_found("there is no such route"))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(map_response(restrict))
        .with_state(app)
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
