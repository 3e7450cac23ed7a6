//! HTTP. A handler checks its input, calls the domain or the store, and shapes the answer.

mod api;
mod error;
mod extract;
mod guard;
mod limits;
mod pages;
mod routes;
mod worker;

pub(crate) use error::{HttpError, Result};
pub(crate) use extract::{Body, Form, Path, Query};
pub(crate) use guard::Caller;
pub(crate) use routes::routes;
