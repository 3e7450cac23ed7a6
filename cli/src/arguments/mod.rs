//! The command line. Scripts rely on it, so it only ever grows.

pub(crate) mod fleet;
mod layers;
pub(crate) mod query;

use std::{path::PathBuf, time::Duration};

use canonball_findings::{Api, Export, Table};
use canonball_fuzzer::Focus;
use canonball_oracle::Contract;
use canonball_protocol::FILTERS;
use canonball_workers::parse_contract;
use clap::{Args, Parser, Subcommand, value_parser};
use itertools::Itertools;
pub(crate) use layers::configured;
use strum::VariantArray;

/// Finds the floating-point guarantees that compilers and translators break.
#[derive(Parser)]
#[command(name = "canonball", version, after_help = "\
Examples:
  canonball doctor      # what can be tested here
  canonball fuzz        # a minute's campaign
  canonball up          # the service and its dashboard")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the whole service here: database, server, dashboard and workers
    #[command(after_help = "\
Uses the Postgres at DATABASE_URL if that is set, and otherwise starts a private one.

Example:
  canonball up --listen 127.0.0.1:9000 --data ./canonball-data")]
    Up(Up),

    /// Serve the API and the dashboard to a fleet, from the Postgres at DATABASE_URL
    #[command(after_help = "\
Each option can also be in the [server] section of canonball.toml.

Example:
  DATABASE_URL=postgres://canonball@db/canonball canonball server --listen 0.0.0.0:8470")]
    Server(fleet::Server),

    /// Run a server's campaigns and jobs on this machine, until SIGTERM or Ctrl-C
    #[command(after_help = "\
Each option can also be in the [worker] section of canonball.toml.

Example:
  canonball worker --server https://canonball.example.org --token-file worker.token")]
    Worker(fleet::Worker),

    /// Create, list and revoke tokens, in the Postgres at DATABASE_URL or that of `canonball up`
    #[command(after_help = "\
Example:
  canonball token create rack-7 --role worker > worker.token")]
    Token(fleet::Token),

    /// Create, list, pause and weight a server's campaigns
    #[command(after_help = "\
Examples:
  canonball campaign create --defaults
  canonball campaign create 'opt(mix) | emit | vulkan' --weight 30
  canonball campaign pause 3")]
    Campaign(fleet::Campaigns),

    /// Run a campaign with no server, and print its findings, reduced
    #[command(after_help = "\
Exits with 1 if there is a finding, 0 if there is none, and 2 on an error.

Examples:
  canonball fuzz --route 'opt(-passes=instcombine) | model' --time 60s --out findings
  canonball fuzz --route 'opt@mine(mix) | model' --baseline 22 --focus fcmp,select      # gate a patch")]
    Fuzz(Fuzz),

    /// Send the functions of your own files down a route, and judge what comes out
    #[command(after_help = "\
Exits with 1 if a verdict is fileable, 0 if none is, and 2 on an error or if nothing could be judged.

Examples:
  canonball check test.ll --route 'opt(-passes=instcombine) | model'
  canonball check tests/ --route 'llc(-mtriple=aarch64-linux-gnu) | cpu'
  canonball check test.ll --route cpu --route vulkan --route opencl      # side by side
  canonball check rewrite.ll --exhaustive      # @tgt against @src")]
    Check(Check),

    /// Print all that a function may return, and why
    #[command(after_help = "\
With --observed, exits with 1 if that result is forbidden.

Example:
  canonball eval test.ll --input snan,1.0 --observed 0x7fa00000")]
    Eval(Eval),

    /// Shrink a function of your own that goes wrong, and its route, to a finding
    #[command(after_help = "\
Exits with 1 if there is a finding, 0 if there is none, and 2 on an error or if nothing could be judged.

Example:
  canonball reduce big.ll --route 'opt(-O2) | model' --out findings")]
    Reduce(Reduce),

    /// Run reproducers again, and say whether each is fixed, still failing or changed
    #[command(after_help = "\
Exits as `git bisect run` expects: with 1 if one still fails, 0 if all are fixed, and else with 125.

Examples:
  canonball retest findings/0003-miscompile --with ~/llvm-project/build
  git bisect run sh -c 'ninja -C build opt || exit 125; canonball retest ../0003-miscompile --with build'")]
    Retest(Retest),

    /// List a server's findings
    #[command(after_help = "\
Exits with 0 if any finding matches, 1 if none does, and 2 on an error.

Examples:
  canonball query --status open --pass instcombine --regressed 19..22
  canonball query --tool vulkan --mode preserve-sign --since 2026-12-01 --json")]
    Query(query::Query),

    /// Write reproducers, or a server's findings, as lit tests, Alive2 pairs, links, scripts or reports
    #[command(after_help = "\
Examples:
  canonball export findings/0003-miscompile --format lit
  canonball export findings --format lit --out llvm/test/Transforms/Canonball
  canonball export --pass instcombine --regressed 19..22 --out tests      # from a server")]
    Export(ExportTo),

    /// Measure tables of what the installed tools and devices do with the hard cases
    #[command(after_help = "\
Exits with 1 if a cell's verdict is fileable, 0 if none is, and 2 on an error.

Examples:
  canonball matrix
  canonball matrix canonicalize --lowering mine.ll --markdown")]
    Matrix(Matrix),

    /// List the tools, devices and routes that work here, and what to install for more
    #[command(after_help = "\
With --self-test, exits with 1 if a device cannot be trusted.

Examples:
  CANONBALL_TOOLCHAINS=~/llvm-project/build canonball doctor
  canonball doctor --self-test")]
    Doctor(Doctor),

    /// Print the script that completes commands and flags in a shell
    #[command(after_help = "\
Example:
  canonball completions bash > ~/.local/share/bash-completion/completions/canonball")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },

    /// What batching gains on each route; `./x bench` runs this
    #[command(hide = true)]
    Bench(Campaign),

    /// The child process in which compiled code or a driver runs
    #[command(hide = true)]
    Executor { api: Option<Api> },
}

#[derive(Args)]
pub(crate) struct Up {
    /// The address of the dashboard and the API
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8470")]
    pub(crate) listen: String,

    /// The folder for the database and the reproducers [default: ~/.local/share/canonball]
    #[arg(long, value_name = "DIR")]
    pub(crate) data: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) campaign: Campaign,
}

#[derive(Args)]
pub(crate) struct Fuzz {
    #[command(flatten)]
    pub(crate) campaign: Campaign,

    /// Start no batch after this long, such as 90s or 2h [default: 60s, unless --programs is given]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(crate) time: Option<Duration>,

    /// Stop after this many programs
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub(crate) programs: Option<u64>,

    /// Keep the corpus in this folder, and go on from what is there
    #[arg(long, value_name = "DIR")]
    pub(crate) corpus: Option<PathBuf>,

    /// Report only what this build gets right: a version, a label, a prefix or one tool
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
pub(crate) struct Reduce {
    /// A file that ends in .ll, .bc, .spv, .spvasm or .ptx
    #[arg(value_name = "FILE")]
    pub(crate) path: PathBuf,

    /// Stages and an executor, such as 'opt@19(-O2) | model', or a name from canonball.toml; may be repeated
    #[arg(long = "route", value_name = "ROUTE", required = true)]
    pub(crate) routes: Vec<String>,

    /// Only this function; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub(crate) names: Vec<String>,

    /// The arguments on which it goes wrong, such as 0x7fc00000,-1.5 [default: search for them]
    #[arg(long, value_name = "BITS,…", allow_hyphen_values = true)]
    pub(crate) input: Option<String>,

    /// How long a tool may take on one function before it counts as hung
    #[arg(long, value_name = "DURATION", value_parser = tool_timeout, default_value = DEFAULT_TOOL_TIMEOUT)]
    pub(crate) tool_timeout: Duration,

    /// Write each finding's reproducer into a folder under this one
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Retest {
    /// Reproducers' folders, or folders of them
    #[arg(value_name = "REPRODUCER", required = true)]
    pub(crate) paths: Vec<PathBuf>,

    /// The build to try: a version, a label, a prefix or one tool [default: the recorded versions, or else the newest]
    #[arg(long = "with", value_name = "VERSION-OR-PATH")]
    pub(crate) build: Option<String>,

    /// How long a tool may take on one function before it counts as hung
    #[arg(long, value_name = "DURATION", value_parser = tool_timeout, default_value = DEFAULT_TOOL_TIMEOUT)]
    pub(crate) tool_timeout: Duration,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct ExportTo {
    /// Reproducers' folders, or folders of them [default: the server's findings that the filters choose]
    #[arg(value_name = "REPRODUCER", conflicts_with_all = FILTERS.map(|filter| filter.name))]
    pub(crate) paths: Vec<PathBuf>,

    /// markdown, lit, alive2, link, spvasm, vkrunner, or folder for all of those and the script [default: lit from a server, else folder]
    #[arg(long, value_name = "FORMAT", value_parser = export)]
    pub(crate) format: Option<Form>,

    /// The folder to write into [default: print]
    #[arg(long, value_name = "DIR", required_unless_present = "format")]
    pub(crate) out: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) selection: query::Selection,
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    File(Export),
    Folder,
}

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    pub(crate) functions: Functions,

    /// Stages and an executor, such as 'opt@19(-O2) | model', or a name from canonball.toml; may be repeated [default: judge @tgt against @src]
    #[arg(long = "route", value_name = "ROUTE")]
    pub(crate) routes: Vec<String>,

    /// Try every input of a function whose arguments have up to 32 bits, and not just up to 16
    #[arg(long, conflicts_with = "input")]
    pub(crate) exhaustive: bool,

    /// How many inputs to try besides the special values; a vector's lanes each count
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLES, value_parser = value_parser!(u64).range(..=1 << 40))]
    pub(crate) samples: u64,

    /// The number of threads [default: one for each processor]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) jobs: Option<u16>,

    /// How long a tool may take on one function before it counts as hung
    #[arg(long, value_name = "DURATION", value_parser = tool_timeout, default_value = DEFAULT_TOOL_TIMEOUT)]
    pub(crate) tool_timeout: Duration,
}

#[derive(Args)]
pub(crate) struct Eval {
    #[command(flatten)]
    pub(crate) functions: Functions,

    /// A result to judge
    #[arg(long, value_name = "BITS", allow_hyphen_values = true)]
    pub(crate) observed: Option<String>,
}

#[derive(Args)]
pub(crate) struct Functions {
    /// Files that end in .ll, .bc, .spv, .spvasm or .ptx, or folders of them
    #[arg(value_name = "FILE", required = true)]
    pub(crate) paths: Vec<PathBuf>,

    /// The arguments, such as 0x7fc00000,-1.5,'<1 inf>' [default: check searches, eval shows each class]
    #[arg(long, value_name = "BITS,…", allow_hyphen_values = true)]
    pub(crate) input: Option<String>,

    /// Only this function; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub(crate) names: Vec<String>,

    /// Whose rules apply: llvm@19, say, or vulkan(PROPERTY …) for a device that declares only those
    #[arg(long, value_name = "CONTRACT", value_parser = parse_contract)]
    pub(crate) contract: Option<Contract>,

    /// Print every function in full, and not just the fileable ones
    #[arg(long, short)]
    pub(crate) verbose: bool,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Matrix {
    /// canonicalize, sign, nvvm, classify, minmax, portability or support [default: the first five]
    #[arg(value_name = "TABLE", value_parser = table)]
    pub(crate) tables: Vec<Table>,

    /// A column in place of the table's own; may be repeated
    #[arg(long = "route", value_name = "ROUTE")]
    pub(crate) routes: Vec<String>,

    /// A further lowering of canonicalize: a function for each float type; may be repeated
    #[arg(long = "lowering", value_name = "FILE.ll")]
    pub(crate) lowerings: Vec<String>,

    /// The folder for the programs that the cells' commands name
    #[arg(long, value_name = "DIR", default_value = "canonball-matrix")]
    pub(crate) out: PathBuf,

    /// Send the tables to this server too, such as http://127.0.0.1:8470; that needs a worker's token
    #[arg(long, value_name = "URL")]
    pub(crate) server: Option<String>,

    #[command(flatten)]
    pub(crate) credentials: fleet::Credentials,

    /// Print each cell's command
    #[arg(long, short)]
    pub(crate) verbose: bool,

    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    pub(crate) markdown: bool,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Doctor {
    /// Run programs with known answers on every device, and say which devices can be trusted
    #[arg(long)]
    pub(crate) self_test: bool,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Campaign {
    /// Stages and an executor, such as 'opt@19(-O2) | model', or a name from canonball.toml; may be repeated [default: what doctor lists]
    #[arg(long = "route", value_name = "ROUTE")]
    pub(crate) routes: Vec<String>,

    /// Put these operations into every program, such as fcmp,select,is.fpclass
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

    /// With --jobs 1, a seed gives the same programs again [default: a random one]
    #[arg(long, value_name = "N")]
    pub(crate) seed: Option<u64>,

    /// Mutate the functions of these files too, such as LLVM's tests; may be repeated
    #[arg(long = "seed-corpus", value_name = "DIR")]
    pub(crate) seed_corpora: Vec<PathBuf>,

    /// How long a tool may take on one program before it counts as hung
    #[arg(long, value_name = "DURATION", value_parser = tool_timeout, default_value = DEFAULT_TOOL_TIMEOUT)]
    pub(crate) tool_timeout: Duration,
}

pub(crate) const DEFAULT_SAMPLES: u64 = 16_384;
pub(crate) const DEFAULT_TOOL_TIMEOUT: &str = "5s";

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, String> {
    let parsed = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
    parsed
        .ok()
        .filter(|time| !time.is_zero())
        .ok_or_else(|| "write a time such as 90s, 10m or 2h".to_owned())
}

fn tool_timeout(text: &str) -> Result<Duration, String> {
    Some(duration(text)?)
        .filter(|time| time.as_secs() <= 60)
        .ok_or_else(|| "the most is 60s".to_owned())
}

fn table(text: &str) -> Result<Table, String> {
    text.parse().map_err(|_| format!("the tables are {}", Table::VARIANTS.iter().join(", ")))
}

fn export(text: &str) -> Result<Form, String> {
    let folder = text.eq_ignore_ascii_case("folder").then_some(Form::Folder);
    folder
        .or(text.parse().ok().map(Form::File))
        .ok_or_else(|| format!("the formats are {}, folder", Export::VARIANTS.iter().join(", ")))
}
