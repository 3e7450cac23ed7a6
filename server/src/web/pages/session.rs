//! Signing a browser in and out. Its cookie holds the token.

use askama::Template;
use axum::{
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use serde::Deserialize;

use super::frame::{Frame, Page, local, render};
use crate::{
    app::App,
    domain::access::hash,
    store::tokens,
    web::{Form, HttpError, Query, Result, guard::COOKIE},
};

#[derive(Deserialize)]
pub(super) struct SignIn {
    token: Option<String>,
    #[serde(default)]
    next: String,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    frame: Frame,
    problem: Option<&'a str>,
    next: &'a str,
}

pub(super) fn form(problem: Option<&str>, next: &str) -> Page {
    render(&SignInPage { frame: Frame::default(), problem, next })
}

/// There is no form key before a sign-in, so this relies on the browser to say which site sent the request.
fn is_cross_site(headers: &HeaderMap) -> bool {
    headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none")
}

/// The redirect takes the token out of the address bar.
async fn sign_in(
    app: &App,
    headers: &HeaderMap,
    SignIn { token, next }: SignIn,
) -> Result<Response> {
    let Some(token) = token.as_deref().map(str::trim) else {
        return Ok(form(None, &next).into_response());
    };
    if tokens::find(&app.pool, &hash(token)).await?.is_none() {
        let page = form(Some("that token is unknown or revoked"), &next);
        return Ok((StatusCode::UNAUTHORIZED, page).into_response());
    }
    let is_secure = app.options.tls.is_some()
        || headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    let cookie = Cookie::build((COOKIE, token.to_owned()))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_secure);
    Ok((CookieJar::new().add(cookie), Redirect::to(local(&next))).into_response())
}

pub(super) async fn by_link(
    app: App,
    headers: HeaderMap,
    Query(given): Query<SignIn>,
) -> Result<Response> {
    let token = given.token.filter(|_| !is_cross_site(&headers));
    sign_in(&app, &headers, SignIn { token, ..given }).await
}

pub(super) async fn by_form(
    app: App,
    headers: HeaderMap,
    Form(given): Form<SignIn>,
) -> Result<Response> {
    if is_cross_site(&headers) {
        return Err(HttpError::new(StatusCode::FORBIDDEN, "this form is not from this site"));
    }
    sign_in(&app, &headers, given).await
}

pub(super) async fn sign_out(jar: CookieJar) -> (CookieJar, Redirect) {
    (jar.remove(Cookie::build(COOKIE).path("/")), Redirect::to("/sign-in"))
}
