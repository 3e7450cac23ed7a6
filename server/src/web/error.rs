//! A failed request. The client is told its own mistakes; the server's go to the log.

use axum::{
    Extension, Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use canonball_protocol::Problem;

use crate::domain;

/// In seconds. Workers add a random delay of their own.
const RETRY_AFTER: HeaderValue = HeaderValue::from_static("2");

pub(crate) type Result<T, E = HttpError> = std::result::Result<T, E>;

#[derive(Clone)]
pub(crate) struct HttpError {
    pub(crate) status: StatusCode,
    pub(crate) message: String,
    field: Option<&'static str>,
    rest: Vec<i64>,
}

impl HttpError {
    pub(crate) fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string(), field: None, rest: Vec::new() }
    }

    pub(crate) fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::warn!("a request failed: {cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says why")
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let advice = match self.status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some([(header::RETRY_AFTER, RETRY_AFTER)])
            }
            StatusCode::UNAUTHORIZED => {
                Some([(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))])
            }
            _ => None,
        };
        // The extension lets the dashboard show the error as a page.
        let (extension, Self { status, message, field, rest }) = (Extension(self.clone()), self);
        let problem = Problem { error: message, field: field.map(str::to_owned), rest };
        (status, advice, extension, Json(problem)).into_response()
    }
}

impl<E: Into<domain::Error>> From<E> for HttpError {
    fn from(error: E) -> Self {
        let error = error.into();
        let status = match error {
            domain::Error::Invalid(_) => StatusCode::BAD_REQUEST,
            domain::Error::Unproven(_) => StatusCode::UNPROCESSABLE_ENTITY,
            domain::Error::NotFound(_) => StatusCode::NOT_FOUND,
            domain::Error::Conflict(_) => StatusCode::CONFLICT,
            domain::Error::Partial { why, rest } => {
                return Self { rest, ..Self::new(StatusCode::CONFLICT, why) };
            }
            domain::Error::InField { field, cause } => {
                return Self { field: Some(field), ..Self::from(*cause) };
            }
            domain::Error::Unavailable(_) => StatusCode::SERVICE_UNAVAILABLE,
            domain::Error::Internal(cause) => return Self::internal(cause),
        };
        Self::new(status, error)
    }
}
