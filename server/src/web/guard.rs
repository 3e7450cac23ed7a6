//! Who gets in, and how many at once.

use std::{
    net::{IpAddr, SocketAddr},
    time::{Duration, Instant},
};

use axum::{
    body::Bytes,
    extract::{ConnectInfo, FromRequest, MatchedPath, Request, State},
    http::{HeaderMap, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use axum_extra::extract::cookie::CookieJar;
use tokio::time::timeout;

use super::{Error, Result};
use crate::{App, Role, access::hash, store::tokens};

pub(super) const COOKIE: &str = "canonball";
const FORM_KEY: &str = "form_key";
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

/// Whoever sent a valid token.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(super) name: String,
    pub(super) role: Role,
    /// What a form must carry. A foreign page can make a browser send its cookie, but cannot read this.
    pub(super) form_key: String,
}

fn bearer_token(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().to_owned())
}

async fn identify(app: &App, token: &str) -> Result<Option<Caller>> {
    let form_key =
        || hash(&format!("form {token}")).iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(tokens::find(&app.pool, &hash(token)).await?.map(|(name, role)| Caller {
        name,
        role,
        form_key: form_key(),
    }))
}

/// The request without the key, if its form has the right one.
async fn without_form_key(request: Request, caller: &Caller) -> Result<Request> {
    let (head, body) = request.into_parts();
    let form = Bytes::from_request(Request::from_parts(head.clone(), body), &()).await?;
    let (keys, fields): (Vec<_>, Vec<_>) =
        form_urlencoded::parse(&form).partition(|(name, _)| name == FORM_KEY);
    // Hashes are compared, so that the time it takes says nothing of the key.
    if keys.first().is_none_or(|(_, key)| hash(key) != hash(&caller.form_key)) {
        return Err(Error::new(
            StatusCode::FORBIDDEN,
            "this form is not from this site, or is from an earlier sign-in; reload its page",
        ));
    }
    let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    Ok(Request::from_parts(head, form.into()))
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
    let bearer = bearer_token(request.headers());
    let cookie = CookieJar::from_headers(request.headers())
        .get(COOKIE)
        .map(|cookie| cookie.value().to_owned());
    let caller = match bearer.as_ref().or(cookie.as_ref()) {
        Some(token) => identify(&app, token).await?,
        None => None,
    };
    if app.rates.check_key(&(caller.as_ref().map(|caller| caller.name.clone()), peer.ip())).is_err()
    {
        let most = app.options.requests_per_second;
        return Err(Error::new(
            StatusCode::TOO_MANY_REQUESTS,
            format!("a token may make {most} requests a second from one address"),
        ));
    }
    let only_reads = request.method().is_safe();
    let is_open = only_reads
        && needed == Role::Reader
        && (app.options.public || app.is_on_loopback && is_local(request.headers()));
    match caller {
        Some(caller) if caller.role.includes(needed) => {
            let mut request = if only_reads || bearer.is_some() {
                request
            } else {
                without_form_key(request, &caller).await?
            };
            request.extensions_mut().insert(caller);
            Ok(next.run(request).await)
        }
        _ if is_open => Ok(next.run(request).await),
        Some(Caller { role, .. }) => Err(Error::new(
            StatusCode::FORBIDDEN,
            format!("this needs the role {needed}, and the token's is {role}"),
        )),
        None => Err(Error::new(
            StatusCode::UNAUTHORIZED,
            format!("this needs a valid token with the role {needed}"),
        )),
    }
}
