//! Ingest, jobs, comparison rounds, filing, the API and the dashboard.
//!
//! Postgres is the only state, so there may be many servers. A server never runs a compiler, and
//! never trusts a worker's verdict: it judges what it is sent with its own oracle.
//!
//! Each module imports only from those in later rows:
//!
//! | Module | Job |
//! |---|---|
//! | `server` | Starts and stops everything |
//! | `web` | Routes, access checks, JSON and pages |
//! | `domain` | The rules: ingest, jobs, grouping, retests, triage and filing |
//! | `app` | The options, metrics and state that one process shares |
//! | `store`, `database`, `delivery` | The SQL, the connection, and output to trackers and folders |
//! | `model` | Types with no I/O |

mod app;
mod database;
mod delivery;
mod domain;
mod model;
mod server;
mod store;
mod web;

pub use app::Options;
pub use database::{Database, PrivatePostgres, installed_postgres};
pub use delivery::{Tracker, TrackerSettings, folder_name, write_folder, write_reproducer};
pub use domain::access::Tokens;
pub use model::Role;
pub use server::Server;
pub use store::TokenRecord;
