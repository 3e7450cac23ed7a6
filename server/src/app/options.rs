//! How a server is configured.

use std::{num::NonZeroU32, path::PathBuf, time::Duration};

use crate::delivery::Tracker;

pub struct Options {
    /// Whether reading needs no token.
    pub public: bool,
    /// The certificate chain and its key, as PEM files.
    pub tls: Option<[PathBuf; 2]>,
    /// The folder that each finding's reproducer is filed in.
    pub reproducers: Option<PathBuf>,
    pub trackers: Vec<Tracker>,
    /// How long a job stays with a worker that sends no heartbeat.
    pub lease: Duration,
    /// The limit for one token at one address.
    pub requests_per_second: NonZeroU32,
    /// With more open jobs than this, divergences wait in the workers' spools.
    pub max_backlog: u32,
    /// The time between comparison rounds. With `None`, only an operator starts them.
    pub comparison_interval: Option<Duration>,
    pub database_connections: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            public: false,
            tls: None,
            reproducers: None,
            trackers: Vec::new(),
            lease: Duration::from_secs(60),
            requests_per_second: NonZeroU32::new(200).expect("it is not zero"),
            max_backlog: 100_000,
            comparison_interval: Some(Duration::from_secs(6 * 3600)),
            database_connections: 10,
        }
    }
}
