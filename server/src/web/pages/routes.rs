//! The address of each page and form.

use axum::{
    Router,
    response::Redirect,
    routing::{get, post},
};

use super::{
    campaigns, comparisons, downloads, filing, finding, fleet, list, overview, session, tables,
    triage,
};
use crate::{app::App, web::guard::RoutesByRole};

pub(in crate::web) fn routes() -> RoutesByRole {
    let reading = Router::new()
        .route("/", get(overview::show))
        .route("/findings", get(list::show))
        .route("/findings/tests.tar", get(downloads::tests))
        .route("/findings/{id}", get(finding::show))
        .route("/findings/{id}/files/{name}", get(downloads::file))
        .route("/findings/{id}/reproducer.tar", get(downloads::archive))
        .route("/findings/{id}/filing", get(filing::show))
        .route("/filings", get(filing::list))
        .route("/matrix", get(Redirect::to("/matrix/canonicalize")))
        .route("/matrix/{table}", get(tables::show))
        .route("/notes", get(tables::notes))
        .route("/comparisons", get(comparisons::list))
        .route("/comparisons/{id}", get(comparisons::show))
        .route("/workers", get(fleet::workers))
        .route("/campaigns", get(campaigns::show))
        .route("/jobs", get(fleet::jobs))
        .route("/sign-out", post(session::sign_out));
    let triaging = Router::new()
        .route("/triage", post(triage::change))
        .route("/triage/undo", post(triage::undo))
        .route("/findings/{id}/retest", post(triage::retest))
        .route("/findings/{id}/filing", post(filing::submit))
        .route("/findings/{id}/filing/withdraw", post(triage::withdraw));
    let operating = Router::new()
        .route("/campaigns", post(campaigns::create))
        .route("/campaigns/{id}", post(campaigns::change))
        .route("/campaigns/{id}/edit", post(campaigns::edit))
        .route("/campaigns/{id}/delete", post(campaigns::delete))
        .route("/jobs/{id}/cancel", post(fleet::cancel_job))
        .route("/jobs/{id}/retry", post(fleet::retry_job))
        .route("/matrix/{table}", post(tables::measure))
        .route("/comparisons", post(comparisons::start));
    RoutesByRole { reading, triaging, operating }
}

pub(in crate::web) fn sign_in_routes() -> Router<App> {
    Router::new().route("/sign-in", get(session::by_link).post(session::by_form))
}
