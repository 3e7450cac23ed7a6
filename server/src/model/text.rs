//! Checks and limits for text that comes from outside the server.

use canonball_route::to_line;
use ureq::http::Uri;

const MAX_ADDRESS_BYTES: usize = 500;

pub(crate) fn is_web_address(text: &str) -> bool {
    let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https"));
    text.len() <= MAX_ADDRESS_BYTES && text.parse().is_ok_and(is_web)
}

/// The first 1,000 characters, with a space for each control character.
pub(crate) fn one_line(text: &str) -> String {
    to_line(text, 1000)
}

/// Searches ignore case, and Postgres cannot take a NUL.
pub(super) fn searchable(text: &str) -> String {
    text.to_lowercase().replace('\0', "\u{fffd}")
}
