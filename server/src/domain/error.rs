//! Why the domain did not do what it was asked. `web` gives each kind an HTTP status.

use canonball_findings::Rejection;
use tokio::task::JoinError;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The input breaks a rule or a limit.
    #[error("{0}")]
    Invalid(String),
    /// The input is well formed, but does not show what it claims.
    #[error("{0}")]
    Unproven(String),
    #[error("{0}")]
    NotFound(String),
    /// What is stored does not allow it.
    #[error("{0}")]
    Conflict(String),
    /// What is stored allows it only for some ids of the request, which are the `rest`.
    #[error("{why}")]
    Partial { why: String, rest: Vec<i64> },
    /// The `cause` lies in one field of the request.
    #[error("{cause}")]
    InField { field: &'static str, cause: Box<Self> },
    /// The same call may succeed later.
    #[error("{0}")]
    Unavailable(&'static str),
    /// The server's own fault. The text is for the log, and not for a client.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub(crate) const fn is_callers_fault(&self) -> bool {
        !matches!(self, Self::Unavailable(_) | Self::Internal(_))
    }

    pub(crate) fn in_field(self, field: &'static str) -> Self {
        if self.is_callers_fault() { Self::InField { field, cause: self.into() } } else { self }
    }

    pub(crate) fn of_no_field(self) -> Self {
        if let Self::InField { cause, .. } = self { *cause } else { self }
    }
}

/// Fails with the `rule` as its message, unless the rule `holds`.
pub(crate) fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(rule.to_owned())) }
}

pub(crate) fn require_field(field: &'static str, holds: bool, rule: &str) -> Result<()> {
    require(holds, rule).map_err(|error| error.in_field(field))
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        Self::Unproven(rejection.to_string())
    }
}

impl From<JoinError> for Error {
    fn from(error: JoinError) -> Self {
        Self::Internal(error.to_string())
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let code = error.as_database_error().and_then(|refusal| Some(refusal.code()?.into_owned()));
        match (code.as_deref().and_then(|code| code.get(..2)), error) {
            // Data that Postgres cannot hold, such as a NUL, and data that is too big.
            (Some("22" | "54"), sqlx::Error::Database(refusal)) => {
                Self::Invalid(refusal.to_string())
            }
            // A lost connection, a deadlock, a lack of resources, and a shutdown.
            (Some("08" | "40" | "53" | "57"), _)
            | (_, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut) => {
                Self::Unavailable("the database is unreachable or busy")
            }
            (_, error) => Self::Internal(error.to_string()),
        }
    }
}
