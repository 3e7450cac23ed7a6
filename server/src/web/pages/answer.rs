//! Gives each answer the form that a browser needs: a page, or data for the script that sent a form.

use askama::Template;
use axum::{
    extract::Request,
    http::{HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{
    frame::{Frame, Page, render},
    session,
};
use crate::web::HttpError;

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    frame: Frame,
    error: &'a HttpError,
}

/// If a token is missing, it is the sign-in form, which then leads to `wanted`.
pub(in crate::web) fn error_page(error: &HttpError, wanted: &str) -> (StatusCode, Page) {
    let page = match error.status {
        StatusCode::UNAUTHORIZED => session::form(Some(&error.message), wanted),
        _ => render(&ErrorPage { frame: Frame::default(), error }),
    };
    (error.status, page)
}

pub(in crate::web) async fn answer_a_browser(request: Request, next: Next) -> Response {
    let wanted = request.uri().path_and_query().filter(|_| request.method() == Method::GET);
    let wanted = wanted
        .map(ToString::to_string)
        .filter(|path| !path.starts_with("/sign-in"))
        .unwrap_or_default();
    let is_script =
        request.headers().get(header::ACCEPT).is_some_and(|to| to == "application/json");
    let (mut head, body) = next.run(request).await.into_parts();
    // Or else Back would show findings as they were before a decision.
    head.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    // A script cannot read where a redirection leads.
    if is_script && head.status == StatusCode::SEE_OTHER {
        head.status = StatusCode::NO_CONTENT;
    }
    let Some(error) = head.extensions.remove::<HttpError>().filter(|_| !is_script) else {
        return Response::from_parts(head, body);
    };
    head.headers.remove(header::CONTENT_TYPE);
    head.headers.remove(header::CONTENT_LENGTH);
    (head, error_page(&error, &wanted)).into_response()
}
