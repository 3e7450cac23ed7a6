//! The commands of a fleet.

use std::{num::NonZeroU32, path::PathBuf, time::Duration};

use canonball_fuzzer::Focus;
use canonball_route::Step;
use canonball_server::Role;
use canonball_workers::RequiredGpu;
use clap::{ArgGroup, Args, Subcommand, ValueEnum, builder::BoolishValueParser, value_parser};
use itertools::Itertools;
use strum::VariantArray;
use tracing::Level;

use super::{Effort, limits::duration};

pub(crate) const LOCAL_SERVER: &str = "http://127.0.0.1:8470";
pub(crate) const SPOOL_MEBIBYTES: u64 = 256;
pub(crate) const INSPECTION_INTERVAL: &str = "30m";

#[derive(Args)]
pub(crate) struct Server {
    /// The address of the dashboard and the API
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8470")]
    pub(crate) listen: String,

    /// Let anyone read the pages and the API without a token
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_value = "false", default_missing_value = "true", value_parser = BoolishValueParser::new(), action = clap::ArgAction::Set)]
    pub(crate) public: bool,

    /// Serve HTTPS with this PEM certificate chain
    #[arg(long, value_name = "FILE")]
    pub(crate) tls_certificate: Option<PathBuf>,

    /// The certificate's private key
    #[arg(long, value_name = "FILE")]
    pub(crate) tls_key: Option<PathBuf>,

    /// Write each finding's reproducer into a folder under this one
    #[arg(long, value_name = "DIR")]
    pub(crate) reproducers: Option<PathBuf>,

    /// How long a worker may be silent before its jobs go to other workers
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = whole_seconds)]
    pub(crate) lease: Duration,

    /// The rate limit for one token at one client address
    #[arg(long, value_name = "N", default_value = "200")]
    pub(crate) requests_per_second: NonZeroU32,

    /// With this many jobs open, refuse unreduced programs; the workers keep them and send them later
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_backlog: u32,

    /// How often to run the same programs on every kind of device and compare the results, or `never`
    #[arg(long, value_name = "DURATION", default_value = "6h", value_parser = interval)]
    pub(crate) comparison_interval: Interval,

    /// The most connections that this server opens to Postgres
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(2..=1000))]
    pub(crate) database_connections: u32,

    #[command(flatten)]
    pub(crate) log: Log,
}

#[derive(Clone, Copy)]
pub(crate) struct Interval(pub(crate) Option<Duration>);

#[derive(Args)]
pub(crate) struct Worker {
    /// The server's address
    #[arg(long, value_name = "URL", default_value = LOCAL_SERVER)]
    pub(crate) server: String,

    #[command(flatten)]
    pub(crate) credentials: Credentials,

    /// The name under which the server shows this worker [default: the host's name]
    #[arg(long, value_name = "NAME")]
    pub(crate) name: Option<String>,

    /// The folder in which results wait until the server has them; each worker needs its own [default: ~/.local/share/canonball/spool]
    #[arg(long, value_name = "DIR")]
    pub(crate) spool: Option<PathBuf>,

    /// Pause fuzzing while the spool holds this much; a fraction is allowed
    #[arg(long, value_name = "MIB", default_value_t = SPOOL_MEBIBYTES as f64, value_parser = mebibytes)]
    pub(crate) spool_size: f64,

    /// Let the server's routes use these tool flags too, written as in 'llc(-enable-misched)'; may be repeated
    #[arg(long, value_name = "STEP", value_parser = step)]
    pub(crate) allow: Vec<Step>,

    /// Exit with an error unless a GPU passes its self-test through this API, which is cuda, vulkan, opencl or any; may be repeated
    #[arg(long = "require-gpu", value_name = "API")]
    pub(crate) required_gpus: Vec<RequiredGpu>,

    /// How often to look for new tools and to test the devices
    #[arg(long, value_name = "DURATION", default_value = INSPECTION_INTERVAL, value_parser = duration)]
    pub(crate) inspection_interval: Duration,

    /// Run only the campaigns on this route, which may be a name from canonball.toml; may be repeated [default: all that this machine has the tools for]
    #[arg(long = "route", value_name = "ROUTE")]
    pub(crate) routes: Vec<String>,

    #[command(flatten)]
    pub(crate) effort: Effort,

    #[command(flatten)]
    pub(crate) log: Log,
}

/// The token itself may be in `CANONBALL_TOKEN`. It is no flag, since others can read those.
#[derive(Args)]
pub(crate) struct Credentials {
    /// A file that holds the token [default: the variable CANONBALL_TOKEN]
    #[arg(long, value_name = "FILE", env = "CANONBALL_TOKEN_FILE", global = true)]
    pub(crate) token_file: Option<PathBuf>,

    /// Trust the PEM certificates in this file, and no others
    #[arg(long, value_name = "FILE", env = "CANONBALL_CA_FILE", global = true)]
    pub(crate) ca_file: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Log {
    /// How each line of the log is written
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    pub(crate) log_format: LogFormat,

    /// error, warn, info, or debug for every request
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub(crate) log_level: Level,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum LogFormat {
    Text,
    Json,
}

#[derive(Args)]
pub(crate) struct Token {
    #[command(subcommand)]
    pub(crate) action: TokenAction,

    /// The folder of a running `canonball up`, if there is no DATABASE_URL [default: ~/.local/share/canonball]
    #[arg(long, value_name = "DIR", global = true)]
    pub(crate) data: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum TokenAction {
    /// Create a token and print it; it cannot be shown again
    #[command(after_help = "Example:\n  canonball token create ada --role triager")]
    Create {
        /// The holder's name, as it will appear in the history of findings
        name: String,

        /// worker, reader, triager or admin
        #[arg(long, value_parser = role)]
        role: Role,
    },
    /// List each token's name and role
    #[command(after_help = "Example:\n  canonball token list --json")]
    List {
        /// Print JSON Lines
        #[arg(long)]
        json: bool,
    },
    /// Revoke a token; the next request that uses it is refused
    #[command(after_help = "Example:\n  canonball token revoke rack-7")]
    Revoke { name: String },
}

#[derive(Args)]
pub(crate) struct Campaigns {
    #[command(subcommand)]
    pub(crate) action: CampaignAction,

    /// The server's address
    #[arg(long, value_name = "URL", env = "CANONBALL_SERVER", default_value = LOCAL_SERVER, global = true)]
    pub(crate) server: String,

    #[command(flatten)]
    pub(crate) credentials: Credentials,

    /// Print JSON Lines
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(Subcommand)]
pub(crate) enum CampaignAction {
    /// List each campaign's id, state, weight and route, and why no worker runs one that waits
    #[command(after_help = "Example:\n  canonball campaign list --token-file admin.token")]
    List,
    /// Start fuzzing these routes on every worker that has the tools for them
    #[command(
        after_help = "Example:\n  canonball campaign create 'llc(mix) | cpu' --focus minnum,maxnum"
    )]
    Create {
        /// Routes, or names from canonball.toml
        #[arg(value_name = "ROUTE", required_unless_present = "defaults")]
        routes: Vec<String>,

        /// Create a campaign for each default route
        #[arg(long)]
        defaults: bool,

        /// The campaign's share of a worker's effort, relative to the others, from 1 to 1000 [default: 10]
        #[arg(long, value_name = "N")]
        weight: Option<u16>,

        /// Put one of these operations into every program
        #[arg(long, value_name = "OP,…")]
        focus: Option<Focus>,
    },
    /// Pause a campaign on all workers
    #[command(after_help = "Example:\n  canonball campaign pause 3")]
    Pause { id: i64 },
    /// Resume a paused campaign
    #[command(after_help = "Example:\n  canonball campaign resume 3")]
    Resume { id: i64 },
    /// Change a campaign's share of a worker's effort
    #[command(after_help = "Example:\n  canonball campaign weight 3 50")]
    Weight { id: i64, weight: u16 },
    /// Change a campaign's route or its focus; it keeps its id and its statistics
    #[command(
        after_help = "Example:\n  canonball campaign edit 3 --route 'opt(-O3) | model' --no-focus",
        group = ArgGroup::new("change").required(true).multiple(true)
    )]
    Edit {
        id: i64,

        /// A route, or a name from canonball.toml
        #[arg(long, value_name = "ROUTE", group = "change")]
        route: Option<String>,

        /// Put one of these operations into every program
        #[arg(long, value_name = "OP,…", group = "change")]
        focus: Option<Focus>,

        /// Take the campaign's focus away
        #[arg(long, group = "change", conflicts_with = "focus")]
        no_focus: bool,
    },
    /// Delete a campaign; its findings and its statistics stay
    #[command(after_help = "Example:\n  canonball campaign delete 3")]
    Delete { id: i64 },
}

fn whole_seconds(text: &str) -> Result<Duration, String> {
    let seconds = duration(text)?.as_secs();
    (1..=3600)
        .contains(&seconds)
        .then(|| Duration::from_secs(seconds))
        .ok_or_else(|| "a lease must be from 1s to 1h".to_owned())
}

fn interval(text: &str) -> Result<Interval, String> {
    let time = (!text.eq_ignore_ascii_case("never")).then(|| duration(text)).transpose()?;
    Ok(Interval(time.map(|time| Duration::from_secs(time.as_secs().min(u32::MAX.into())))))
}

fn mebibytes(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|&size: &f64| size > 0.0)
        .ok_or_else(|| "write a number of mebibytes, such as 256".to_owned())
}

fn step(text: &str) -> Result<Step, String> {
    Step::parse(text.trim()).ok_or_else(|| "write a step as tool(flags)".to_owned())
}

fn role(text: &str) -> Result<Role, String> {
    text.parse().map_err(|_| format!("the roles are {}", Role::VARIANTS.iter().join(", ")))
}
