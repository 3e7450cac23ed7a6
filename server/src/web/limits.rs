//! Limits the size, the duration and the number of requests. A request takes a slot only when all of it
//! has arrived, so a client that stalls does not block the others.

use std::time::{Duration, Instant};

use axum::{
    body::{Body, Bytes},
    extract::{MatchedPath, Request},
    http::StatusCode,
    middleware::Next,
    response::Response,
};
use http_body_util::BodyExt;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use super::error::{HttpError, Result};
use crate::app::App;

const LONGEST_ARRIVAL: Duration = Duration::from_secs(15);
/// These two add up to less than a client's timeout of 30 seconds.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const LONGEST_SERVICE: Duration = Duration::from_secs(15);

fn busy() -> HttpError {
    HttpError::new(StatusCode::SERVICE_UNAVAILABLE, "the server is busy")
}

/// Reads the whole body. Its size counts against the `budget` until the permit is dropped.
pub(super) async fn receive(
    mut body: Body,
    most_bytes: usize,
    budget: &Semaphore,
) -> Result<(Bytes, SemaphorePermit<'_>)> {
    // The network is at fault, so the status must tell the sender to retry.
    let broke_off =
        || HttpError::new(StatusCode::REQUEST_TIMEOUT, "the request did not arrive whole");
    let read = async {
        let (mut bytes, mut share) = (Vec::new(), budget.try_acquire_many(0).or(Err(busy()))?);
        while let Some(frame) = body.frame().await {
            let data = frame.map_err(|_| broke_off())?.into_data().unwrap_or_default();
            if bytes.len() + data.len() > most_bytes {
                let limit = format!("this request is at most {most_bytes} bytes");
                return Err(HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, limit));
            }
            share.merge(budget.try_acquire_many(data.len() as u32).map_err(|_| busy())?);
            bytes.extend(data);
        }
        Ok((bytes.into(), share))
    };
    timeout(LONGEST_ARRIVAL, read).await.map_err(|_| broke_off())?
}

/// A request that would wait too long is told to retry later.
pub(super) async fn serve(app: &App, request: Request, next: Next) -> Result<Response> {
    let _admitted = app.admitted.try_acquire().map_err(|_| busy())?;
    let _slot = timeout(LONGEST_WAIT, app.served.acquire()).await.map_err(|_| busy())?;
    timeout(LONGEST_SERVICE, next.run(request)).await.map_err(|_| busy())
}

pub(super) async fn measure(app: App, request: Request, next: Next) -> Response {
    let (started, method) = (Instant::now(), request.method().clone());
    let route =
        request.extensions().get::<MatchedPath>().map_or("", MatchedPath::as_str).to_owned();
    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), started.elapsed().as_secs_f64());
    tracing::debug!(%method, route, status, seconds, "request");
    app.metrics.requests.get_or_create(&[("route", route), ("status", status.to_string())]).inc();
    app.metrics.request_seconds.observe(seconds);
    response
}
