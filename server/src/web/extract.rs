//! What a handler can take as an argument. Unlike axum's own extractors, these fail with an `HttpError`.

use axum::{
    extract::{self, FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use serde::de::DeserializeOwned;

use super::error::{HttpError, Result};
use crate::app::App;

macro_rules! extractor {
    ($name:ident, $inner:ident, $source:ident :: $method:ident, $input:ty) => {
        pub(crate) struct $name<T>(pub(crate) T);

        impl<T: DeserializeOwned + Send> $source<App> for $name<T> {
            type Rejection = HttpError;

            async fn $method(input: $input, app: &App) -> Result<Self> {
                match extract::$inner::<T>::$method(input, app).await {
                    Ok(value) => Ok(Self(value.0)),
                    Err(rejection) => {
                        Err(HttpError::new(rejection.status(), rejection.body_text()))
                    }
                }
            }
        }
    };
}

extractor!(Path, Path, FromRequestParts::from_request_parts, &mut Parts);
extractor!(Query, Query, FromRequestParts::from_request_parts, &mut Parts);
extractor!(Form, Form, FromRequest::from_request, Request);
extractor!(Body, Json, FromRequest::from_request, Request);

impl FromRequestParts<App> for App {
    type Rejection = HttpError;

    async fn from_request_parts(_: &mut Parts, app: &App) -> Result<Self> {
        Ok(app.clone())
    }
}
