//! The client's side of HTTP.

use std::{io::Write, thread, time::Duration};

use flate2::{Compression, write::GzEncoder};
use serde::{Serialize, de::DeserializeOwned};
use ureq::{
    Agent,
    http::{self, Method, Uri, header},
    tls::RootCerts,
};

use crate::{Problem, Request, certificates, tls_trusting};

const TIMEOUT: Duration = Duration::from_secs(30);
/// For the server's rate limit, in one reading.
const MOST_WAITS: usize = 3;
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// Below this, it costs the server more than it saves the network.
const COMPRESSED_FROM_BYTES: usize = 64 << 10;

/// Where a server is, and how to talk to it.
#[derive(Clone, Default)]
pub struct Endpoint {
    pub url: String,
    pub token: Option<String>,
    /// The certificates, as PEM, that are trusted in place of the public ones.
    pub authority: Option<Vec<u8>>,
}

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("{0}")]
    Unusable(&'static str),
    #[error("the server is not answering: {0}")]
    Unreachable(String),
    #[error("the server answered {status}: {message}")]
    Answered { status: u16, message: String, retry_after: Option<Duration> },
}

impl ClientError {
    /// Whether the request itself is at fault, so that no waiting and no other token will help.
    pub const fn is_final(&self) -> bool {
        matches!(self, Self::Answered { status: 400 | 409 | 413 | 422, .. })
    }
}

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    url: String,
    token: Option<String>,
}

impl Client {
    pub fn new(Endpoint { url, token, authority }: &Endpoint) -> Result<Self, ClientError> {
        let is_web =
            |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some();
        if !url.parse().is_ok_and(is_web) {
            return Err(ClientError::Unusable("a server's URL is written as https://HOST:PORT"));
        }
        if token.as_ref().is_some_and(|token| !token.chars().all(|c| c.is_ascii_graphic())) {
            return Err(ClientError::Unusable(
                "a token is one word, as `canonball token create` prints it",
            ));
        }
        let roots = authority.as_deref().map_or(Some(RootCerts::WebPki), certificates);
        let roots = roots.ok_or(ClientError::Unusable("the CA's file holds no PEM certificate"))?;
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .timeout_global(Some(TIMEOUT))
            .max_redirects(0)
            .tls_config(tls_trusting(roots))
            // A proxy from the environment has no way to a server on loopback or in a cluster.
            .proxy(None);
        Ok(Self {
            agent: config.build().into(),
            url: url.trim_end_matches('/').to_owned(),
            token: token.clone(),
        })
    }

    pub fn send<R: Request>(&self, request: &R) -> Result<R::Reply, ClientError> {
        self.post(R::PATH, request)
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ClientError> {
        for _ in 0..MOST_WAITS {
            match self.call(Method::GET, path, Vec::new()) {
                Err(ClientError::Answered { status: 429, retry_after: Some(wait), .. }) => {
                    thread::sleep(wait.min(TIMEOUT))
                }
                answer => return answer,
            }
        }
        self.call(Method::GET, path, Vec::new())
    }

    pub fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        self.call(Method::POST, path, serde_json::to_vec(body).expect("a request is plain data"))
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        mut body: Vec<u8>,
    ) -> Result<T, ClientError> {
        let unreachable = |error: ureq::Error| ClientError::Unreachable(error.to_string());
        let mut request = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header(header::CONTENT_TYPE, "application/json");
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
        }
        if body.len() >= COMPRESSED_FROM_BYTES {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            body = encoder
                .write_all(&body)
                .and_then(|()| encoder.finish())
                .expect("memory takes every write");
            request = request.header(header::CONTENT_ENCODING, "gzip");
        }
        let request = request.body(body).map_err(|error| unreachable(error.into()))?;
        let (head, mut body) = self.agent.run(request).map_err(unreachable)?.into_parts();
        let bytes = body.with_config().limit(MAX_REPLY_BYTES).read_to_vec().map_err(unreachable)?;
        if head.status.is_success() {
            return serde_json::from_slice(&bytes).map_err(|error| {
                ClientError::Unreachable(format!("its answer is not Canonball's ({error})"))
            });
        }
        let seconds = head
            .headers
            .get(header::RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        let reason = head.status.canonical_reason().unwrap_or_default();
        Err(ClientError::Answered {
            status: head.status.as_u16(),
            message: serde_json::from_slice(&bytes)
                .map_or_else(|_| reason.to_owned(), |problem: Problem| problem.error),
            retry_after: seconds.map(Duration::from_secs),
        })
    }
}
