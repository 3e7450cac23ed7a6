//! Reaching Postgres: one that the user runs, or a private one.

mod connection;
mod private;

pub use connection::Database;
pub use private::{PrivatePostgres, installed_postgres};
