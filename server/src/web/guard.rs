//! Who gets in, and how many at once.

use std::{
    net::{IpAddr, SocketAddr},
    time::{Duration, Instant},
};

use axum::{
    extract::{ConnectInfo, MatchedPath, Query, Request, State, rejection::QueryRejection},
    http::{HeaderMap, Method, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use serde::Deserialize;
use tokio::time::timeout;

use super::{Error, Result};
use crate::{App, Role, access::hash, store::tokens};

const COOKIE: &str = "canonball";
/// Together they stay under a client's 30 seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const LONGEST_SERVICE: Duration = Duration::from_secs(15);

/// Requests take turns, and those that would wait too long are told to come back.
pub(super) async fn admit(State(app): State<App>, request: Request, next: Next) -> Response {
    let (started, method) = (Instant::now(), request.method().clone());
    let route =
        request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str).to_owned();
    let serve = async {
        let _place = app.admitted.try_acquire().ok()?;
        let _turn = timeout(LONGEST_WAIT, app.served.acquire()).await.ok()?;
        timeout(LONGEST_SERVICE, next.run(request)).await.ok()
    };
    let busy = || Error::new(StatusCode::SERVICE_UNAVAILABLE, "the server is busy").into_response();
    let response = serve.await.unwrap_or_else(busy);
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    tracing::debug!(%method, route, status, seconds, "request");
    app.metrics.requests.get_or_create(&[("route", route), ("status", status.to_string())]).inc();
    app.metrics.request_seconds.observe(seconds);
    response
}

/// A browser sends its cookie for any site that asks, so that is good only for reading.
fn token_in(request: &Request) -> Option<String> {
    let bearer = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let bearer = bearer
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim().to_owned());
    let cookie = || {
        CookieJar::from_headers(request.headers())
            .get(COOKIE)
            .map(|cookie| cookie.value().to_owned())
    };
    bearer.or_else(|| cookie().filter(|_| request.method() == Method::GET))
}

/// A foreign page can reach loopback under a name of its own, and a proxy can bring the world there.
fn is_local(headers: &HeaderMap) -> bool {
    let authority =
        headers.get(header::HOST).and_then(|host| host.to_str().ok()?.parse::<Authority>().ok());
    let is_loopback = |host: &str| {
        host == "localhost"
            || host
                .trim_matches(['[', ']'])
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback())
    };
    authority.is_some_and(|authority| is_loopback(authority.host()))
        && !["forwarded", "x-forwarded-for"].iter().any(|&name| headers.contains_key(name))
}

pub(super) async fn require(
    State((app, needed)): State<(App, Role)>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let caller = match token_in(&request) {
        Some(token) => tokens::find(&app.pool, &hash(&token)).await?,
        None => None,
    };
    if app.rates.check_key(&(caller.map(|(id, _)| id), peer.ip())).is_err() {
        let most = app.options.requests_per_second;
        return Err(Error::new(
            StatusCode::TOO_MANY_REQUESTS,
            format!("a token may make {most} requests a second from one address"),
        ));
    }
    let is_open = needed == Role::Reader
        && (app.options.public || app.is_on_loopback && is_local(request.headers()));
    match caller {
        _ if is_open => Ok(next.run(request).await),
        Some((_, role)) if role.includes(needed) => Ok(next.run(request).await),
        Some((_, role)) => Err(Error::new(
            StatusCode::FORBIDDEN,
            format!("this needs the role {needed}, and the token's is {role}"),
        )),
        None => Err(Error::new(
            StatusCode::UNAUTHORIZED,
            format!(
                "this needs a valid token with the role {needed}: send it as a bearer token, or open /sign-in?token=TOKEN"
            ),
        )),
    }
}

#[derive(Deserialize)]
pub(super) struct SignIn {
    token: String,
}

/// The redirection takes the token out of the address bar.
pub(super) async fn sign_in(
    State(app): State<App>,
    headers: HeaderMap,
    query: Result<Query<SignIn>, QueryRejection>,
) -> Result<(CookieJar, Redirect)> {
    let Query(SignIn { token }) = query?;
    let found = tokens::find(&app.pool, &hash(&token)).await?;
    found
        .ok_or_else(|| Error::new(StatusCode::UNAUTHORIZED, "that token is unknown or revoked"))?;
    let is_secure = app.options.tls.is_some()
        || headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    let cookie = Cookie::build((COOKIE, token))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_secure);
    Ok((CookieJar::new().add(cookie), Redirect::to("/findings")))
}
