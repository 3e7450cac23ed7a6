//! All the SQL, a file for each subject. Nothing here judges or knows of HTTP.

pub(crate) mod cells;
pub(crate) mod divergences;
pub(crate) mod findings;
pub(crate) mod jobs;
pub(crate) mod notes;
