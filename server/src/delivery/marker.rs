//! The comment in a filed report by which the server finds that report again.

use sha2::{Digest, Sha256};
use uuid::Uuid;

const START: &str = "<!-- canonball ";

/// The marker of a report that a tracker has, and the report's address or folder.
pub(crate) type FiledReport = (Uuid, String);

/// The marker does not depend on the finding's id, so a database that has lost the finding derives the same one.
pub(crate) fn of(signature: &str, predecessors: i64) -> Uuid {
    let digest = Sha256::digest(format!("{predecessors} {signature}"));
    Uuid::from_slice(&digest[..16]).expect("a UUID has 16 bytes")
}

pub(crate) fn mark(marker: Uuid, body: &str) -> String {
    format!("{START}{marker} -->\n\n{body}")
}

pub(crate) fn find(text: &str) -> Option<Uuid> {
    text.split_once(START)?.1.split_once(' ')?.0.parse().ok()
}
