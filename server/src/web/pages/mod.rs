//! The dashboard. A page shows what the API gives at the same path. Templates escape every value, and
//! only what `drawing::markdown` writes is marked safe.

mod comparisons;
mod drawing;
mod filing;
mod finding;
mod fleet;
mod frame;
mod list;
mod overview;
mod session;
mod tables;
mod triage;

use askama::Template;
use axum::{
    Router,
    extract::{Request, rejection::FormRejection},
    http::{Method, StatusCode, header},
    middleware::Next,
    response::{Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use frame::Frame;

use super::{Error, Result, Routes};
use crate::App;

type Page = Result<Html<String>>;
type Submitted<T> = Result<axum::Form<T>, FormRejection>;

pub(super) fn routes() -> Routes {
    let reading = Router::new()
        .route("/", get(overview::show))
        .route("/findings", get(list::show))
        .route("/findings/{id}", get(finding::show))
        .route("/findings/{id}/files/{name}", get(finding::file))
        .route("/findings/{id}/reproducer.tar", get(finding::archive))
        .route("/findings/{id}/filing", get(filing::show))
        .route("/filings", get(filing::list))
        .route("/matrix", get(Redirect::to("/matrix/canonicalize")))
        .route("/matrix/{table}", get(tables::show))
        .route("/notes", get(tables::notes))
        .route("/comparisons", get(comparisons::list))
        .route("/comparisons/{id}", get(comparisons::show))
        .route("/workers", get(fleet::workers))
        .route("/campaigns", get(fleet::campaigns))
        .route("/jobs", get(fleet::jobs))
        .route("/sign-out", post(session::sign_out));
    let triaging = Router::new()
        .route("/triage", post(triage::change))
        .route("/triage/undo", post(triage::undo))
        .route("/findings/{id}/retest", post(triage::retest))
        .route("/findings/{id}/filing", post(filing::submit));
    let operating = Router::new()
        .route("/campaigns", post(fleet::create_campaign))
        .route("/campaigns/{id}", post(fleet::change_campaign))
        .route("/jobs/{id}/retry", post(fleet::retry_job))
        .route("/matrix/{table}", post(tables::measure))
        .route("/comparisons", post(comparisons::start));
    Routes { reading, triaging, operating }
}

pub(super) fn entrance() -> Router<App> {
    Router::new().route("/sign-in", get(session::by_link).post(session::by_form))
}

fn render(page: &impl Template) -> Page {
    page.render().map(Html).map_err(Error::internal)
}

/// A form says where to go afterwards, which must be on this site.
fn local(path: &str) -> &str {
    let is_local = path.starts_with('/')
        && !path.starts_with("//")
        && path.chars().all(|c| c.is_ascii_graphic() && c != '\\');
    if is_local { path } else { "/" }
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    frame: Frame,
    error: &'a Error,
}

/// Where a token would help, it asks for one, and then leads to `wanted`.
pub(super) fn error_page(error: &Error, wanted: &str) -> (StatusCode, Page) {
    let page = match error.status {
        StatusCode::UNAUTHORIZED => session::form(Some(&error.message), wanted),
        _ => render(&ErrorPage { frame: Frame::default(), error }),
    };
    (error.status, page)
}

pub(super) async fn show_errors(request: Request, next: Next) -> Response {
    let wanted = request.uri().path_and_query().filter(|_| request.method() == Method::GET);
    let wanted = wanted
        .map(ToString::to_string)
        .filter(|path| !path.starts_with("/sign-in"))
        .unwrap_or_default();
    let (mut head, body) = next.run(request).await.into_parts();
    let Some(error) = head.extensions.remove::<Error>() else {
        return Response::from_parts(head, body);
    };
    head.headers.remove(header::CONTENT_TYPE);
    head.headers.remove(header::CONTENT_LENGTH);
    (head, error_page(&error, &wanted)).into_response()
}
