//! The flags of a query, which are the API's filters.

use canonball_protocol::FILTERS;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::fleet::{Credentials, LOCAL_SERVER};

#[derive(Args)]
pub(crate) struct Query {
    #[command(flatten)]
    pub(crate) selection: Selection,

    /// Print at most this many findings
    #[arg(long, value_name = "N")]
    pub(crate) limit: Option<usize>,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

/// Some of a server's findings.
#[derive(Args)]
pub(crate) struct Selection {
    /// The server's address
    #[arg(long, value_name = "URL", env = "CANONBALL_SERVER", default_value = LOCAL_SERVER)]
    pub(crate) server: String,

    #[command(flatten)]
    pub(crate) credentials: Credentials,

    #[command(flatten)]
    pub(crate) filters: Filters,
}

/// The server checks the values, so a newer one can have more.
pub(crate) struct Filters(pub(crate) Vec<(&'static str, String)>);

impl Args for Filters {
    fn augment_args(command: Command) -> Command {
        command.args(FILTERS.iter().map(|filter| {
            let flag = Arg::new(filter.name)
                .value_name(filter.placeholder)
                .help(filter.help)
                .help_heading("Filters")
                .action(ArgAction::Append);
            if filter.name == "q" { flag.short('q').long("text") } else { flag.long(filter.name) }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Filters {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |name| {
            matches
                .get_many::<String>(name)
                .into_iter()
                .flatten()
                .map(move |value| (name, value.clone()))
        };
        Ok(Self(FILTERS.iter().flat_map(|filter| values(filter.name)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|filters| *self = filters)
    }
}
