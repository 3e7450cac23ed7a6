//! Checks the token, the role, the form key and the rate of each request.

use std::net::SocketAddr;

use axum::{
    Router,
    body::Bytes,
    extract::{ConnectInfo, FromRequestParts, Request, State},
    http::{HeaderMap, StatusCode, header, request::Parts},
    middleware::Next,
    response::Response,
};
use axum_extra::extract::cookie::CookieJar;
use canonball_protocol::MAX_BODY_BYTES;
use tokio::sync::Semaphore;

use super::{
    error::{HttpError, Result},
    limits::{receive, serve},
};
use crate::{app::App, domain::access::hash, model::Role, store::tokens};

pub(super) const COOKIE: &str = "canonball";
const FORM_KEY: &str = "form_key";
const MAX_SIGN_IN_BYTES: usize = 8 << 10;

/// Routes, grouped by the role that they need.
pub(super) struct RoutesByRole {
    pub(super) reading: Router<App>,
    pub(super) triaging: Router<App>,
    pub(super) operating: Router<App>,
}

/// The sender of a valid token.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(super) name: String,
    pub(super) role: Role,
    /// Every form must carry this. Another site can make a browser send its cookie, but cannot read this.
    pub(super) form_key: String,
}

/// For the routes that `require_role` never opens to the public.
impl FromRequestParts<App> for Caller {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(|| HttpError::internal("a route has no guard"))
    }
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

/// Checks the form's key, and returns the other fields.
fn without_form_key(form: &[u8], caller: &Caller) -> Result<Bytes> {
    let (keys, fields): (Vec<_>, Vec<_>) =
        form_urlencoded::parse(form).partition(|(name, _)| name == FORM_KEY);
    // Hashes are compared, so that the timing reveals nothing about the key.
    if keys.first().is_none_or(|(_, key)| hash(key) != hash(&caller.form_key)) {
        return Err(HttpError::new(
            StatusCode::FORBIDDEN,
            "this form is not from this site, or is from an earlier sign-in; reload its page",
        ));
    }
    Ok(form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().into())
}

fn check_rate(app: &App, caller: Option<&Caller>, peer: SocketAddr) -> Result<()> {
    let (name, most) = (caller.map(|caller| caller.name.clone()), app.options.requests_per_second);
    app.rates.check_key(&(name, peer.ip())).map_err(|_| {
        HttpError::new(
            StatusCode::TOO_MANY_REQUESTS,
            format!("a token may make {most} requests a second from one address"),
        )
    })
}

/// For signing in. These requests have no token, so they do not use the shared memory budget for bodies.
pub(super) async fn allow_anyone(
    app: App,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response> {
    check_rate(&app, None, peer)?;
    let ((head, body), own) = (request.into_parts(), Semaphore::new(MAX_SIGN_IN_BYTES));
    let (body, _) = receive(body, MAX_SIGN_IN_BYTES, &own).await?;
    serve(&app, Request::from_parts(head, body.into()), next).await
}

pub(super) async fn require_role(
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
    check_rate(&app, caller.as_ref(), peer)?;
    let only_reads = request.method().is_safe();
    match caller {
        Some(caller) if caller.role.includes(needed) => {
            let (mut head, body) = request.into_parts();
            let (mut body, _share) = receive(body, MAX_BODY_BYTES, &app.received_bytes).await?;
            if !only_reads && bearer.is_none() {
                body = without_form_key(&body, &caller)?;
            }
            head.extensions.insert(caller);
            serve(&app, Request::from_parts(head, body.into()), next).await
        }
        _ if only_reads && needed == Role::Reader && app.options.public => {
            serve(&app, request, next).await
        }
        Some(Caller { role, .. }) => Err(HttpError::new(
            StatusCode::FORBIDDEN,
            format!("this needs the role {needed}, and the token's is {role}"),
        )),
        None => Err(HttpError::new(
            StatusCode::UNAUTHORIZED,
            format!("this needs a valid token with the role {needed}"),
        )),
    }
}
