//! Signing a browser in and out. Its cookie holds the token.

use askama::Template;
use axum::{
    Form,
    extract::{Query, State, rejection::QueryRejection},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use serde::Deserialize;

use super::{Frame, Page, Submitted, error_page, local, render};
use crate::{
    App,
    access::hash,
    store::tokens,
    web::{Error, Result, guard::COOKIE},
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

/// There is no key before a sign-in, so the browser's own word on who sent it here must do.
fn is_foreign(headers: &HeaderMap) -> bool {
    headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none")
}

/// The redirection takes the token out of the address bar.
async fn sign_in(
    app: &App,
    headers: &HeaderMap,
    SignIn { token, next }: SignIn,
) -> Result<Response> {
    let Some(token) = token.as_deref().map(str::trim) else {
        return Ok(form(None, &next).into_response());
    };
    if tokens::find(&app.pool, &hash(token)).await?.is_none() {
        return Ok(error_page(
            &Error::new(StatusCode::UNAUTHORIZED, "that token is unknown or revoked"),
            &next,
        )
        .into_response());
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
    State(app): State<App>,
    headers: HeaderMap,
    query: Result<Query<SignIn>, QueryRejection>,
) -> Result<Response> {
    let Query(given) = query?;
    sign_in(
        &app,
        &headers,
        SignIn { token: given.token.filter(|_| !is_foreign(&headers)), ..given },
    )
    .await
}

pub(super) async fn by_form(
    State(app): State<App>,
    headers: HeaderMap,
    submitted: Submitted<SignIn>,
) -> Result<Response> {
    if is_foreign(&headers) {
        return Err(Error::new(StatusCode::FORBIDDEN, "this form is not from this site"));
    }
    let Form(given) = submitted?;
    sign_in(&app, &headers, given).await
}

pub(super) async fn sign_out(jar: CookieJar) -> (CookieJar, Redirect) {
    (jar.remove(Cookie::build(COOKIE).path("/")), Redirect::to("/sign-in"))
}
