//! The commands that run campaigns.

use std::{path::PathBuf, time::Duration};

use canonball_fuzzer::Focus;
use clap::{Args, value_parser};

use super::limits::{Limits, duration};

#[derive(Args)]
pub(crate) struct Up {
    /// The address of the dashboard and the API
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8470")]
    pub(crate) listen: String,

    /// Let anyone who can reach that address read without a token
    #[arg(long)]
    pub(crate) public: bool,

    /// The folder for the database and the reproducers [default: ~/.local/share/canonball]
    #[arg(long, value_name = "DIR")]
    pub(crate) data: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) campaign: SearchOptions,
}

#[derive(Args)]
pub(crate) struct Fuzz {
    #[command(flatten)]
    pub(crate) campaign: SearchOptions,

    /// How long to fuzz, such as 90s or 2h [default: 60s, unless --programs is given]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) time: Option<Duration>,

    /// Stop after this many programs
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) programs: Option<u64>,

    /// Save the programs that are worth mutating in this folder, and resume from those already there
    #[arg(long, value_name = "DIR")]
    pub(crate) corpus: Option<PathBuf>,

    /// Report only regressions from this build: a version, a label from canonball.toml, a build or install folder, or the path of one tool
    #[arg(long, value_name = "VERSION-OR-PATH")]
    pub(crate) baseline: Option<String>,

    /// Write each finding's reproducer into a folder under this one
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,

    /// Use no feedback; the benchmarks compare with this
    #[arg(long, hide = true)]
    pub(crate) blind: bool,

    /// Reduce and report nothing; the benchmarks compare with this
    #[arg(long, hide = true)]
    pub(crate) search_only: bool,
}

#[derive(Args)]
pub(crate) struct SearchOptions {
    /// The tools to test and what runs their output, such as 'opt@19(-O2) | model', or a route's name from canonball.toml; may be repeated [default: the usable routes that doctor lists]
    #[arg(long = "route", value_name = "ROUTE")]
    pub(crate) routes: Vec<String>,

    /// Put one of these operations into every program, such as fcmp,select,is.fpclass
    #[arg(long, value_name = "OP,…")]
    pub(crate) focus: Option<Focus>,

    #[command(flatten)]
    pub(crate) effort: Effort,
}

/// How a machine goes about its campaigns.
#[derive(Args)]
pub(crate) struct Effort {
    /// The number of threads [default: one for each processor]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) jobs: Option<u16>,

    /// The random seed; with --jobs 1, the same seed gives the same programs [default: a random one]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,

    /// Also mutate the functions in this folder's files, such as LLVM's tests; may be repeated
    #[arg(long = "seed-corpus", value_name = "DIR")]
    pub(crate) seed_corpora: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) limits: Limits,
}
