//! Shows a failed request as a page.

use askama::Template;
use axum::{
    extract::Request,
    http::{Method, StatusCode, header},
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

pub(in crate::web) async fn show_errors(request: Request, next: Next) -> Response {
    let wanted = request.uri().path_and_query().filter(|_| request.method() == Method::GET);
    let wanted = wanted
        .map(ToString::to_string)
        .filter(|path| !path.starts_with("/sign-in"))
        .unwrap_or_default();
    let (mut head, body) = next.run(request).await.into_parts();
    let Some(error) = head.extensions.remove::<HttpError>() else {
        return Response::from_parts(head, body);
    };
    head.headers.remove(header::CONTENT_TYPE);
    head.headers.remove(header::CONTENT_LENGTH);
    (head, error_page(&error, &wanted)).into_response()
}
