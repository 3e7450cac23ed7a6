//! The command line. Scripts rely on it, so it only ever grows.

mod files;
pub(crate) mod fleet;
mod layers;
mod limits;
pub(crate) mod query;
mod reproducers;
mod search;
mod survey;

use canonball_route::Api;
use clap::{Parser, Subcommand};
pub(crate) use files::*;
pub(crate) use layers::configured;
pub(crate) use limits::{Limits, USUAL_LIMITS};
pub(crate) use reproducers::*;
pub(crate) use search::*;
pub(crate) use survey::*;

/// Finds the floating-point guarantees that compilers and translators break.
#[derive(Parser)]
#[command(
    name = "canonball",
    version,
    after_help = "\
Examples:
  canonball doctor      # what can be tested here
  canonball fuzz        # a minute's campaign
  canonball up          # the service and its dashboard"
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run the whole service on this machine: database, server, dashboard and workers
    #[command(after_help = "\
Uses the Postgres at DATABASE_URL if that is set, and otherwise starts a private one.

Example:
  canonball up --listen 127.0.0.1:9000 --data ./canonball-data")]
    Up(Up),

    /// Run the server that workers report to, with its API and dashboard, on the Postgres at DATABASE_URL
    #[command(after_help = "\
Each option can also be in the [server] section of canonball.toml.

Example:
  DATABASE_URL=postgres://canonball@db/canonball canonball server --listen 0.0.0.0:8470")]
    Server(fleet::Server),

    /// Fuzz and run jobs for a server, until SIGTERM or Ctrl-C
    #[command(after_help = "\
Each option can also be in the [worker] section of canonball.toml.

Example:
  canonball worker --server https://canonball.example.org --token-file worker.token")]
    Worker(fleet::Worker),

    /// Create, list and revoke access tokens, in the Postgres at DATABASE_URL or that of `canonball up`
    #[command(after_help = "\
Example:
  canonball token create rack-7 --role worker > worker.token")]
    Token(fleet::Token),

    /// Choose which routes a server's workers fuzz, and how much effort each route gets
    #[command(after_help = "\
Examples:
  canonball campaign create --defaults
  canonball campaign create 'opt(mix) | emit | vulkan' --weight 30
  canonball campaign pause 3")]
    Campaign(fleet::Campaigns),

    /// Fuzz without a server, and print each finding with its reduced program
    #[command(after_help = "\
Exits with 1 if there is a finding, 0 if there is none, and 2 on an error.

Examples:
  canonball fuzz --route 'opt(-passes=instcombine) | model' --time 60s --out findings
  canonball fuzz --route 'opt@mine(mix) | model' --baseline 22 --focus fcmp,select      # gate a patch")]
    Fuzz(Fuzz),

    /// Send your own functions through the tools of a route, and judge the results
    #[command(after_help = "\
Exits with 1 if it finds a bug, 0 if it finds none, and 2 on an error or if nothing could be judged.

Examples:
  canonball check test.ll --route 'opt(-passes=instcombine) | model'
  canonball check tests/ --route 'llc(-mtriple=aarch64-linux-gnu) | cpu'
  canonball check test.ll --route cpu --route vulkan --route opencl      # side by side
  canonball check rewrite.ll --exhaustive      # @tgt against @src")]
    Check(Check),

    /// Print every result that a function is permitted to return, and why
    #[command(after_help = "\
With --observed, exits with 1 if that result is forbidden.

Example:
  canonball eval test.ll --input snan,1.0 --observed 0x7fa00000")]
    Eval(Eval),

    /// Shrink a function that the tools get wrong, and the route too, and print the finding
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

    /// Turn reproducers or a server's findings into lit tests, Alive2 pairs, links, scripts or reports
    #[command(after_help = "\
Examples:
  canonball export findings/0003-miscompile --format lit
  canonball export findings --format lit --out llvm/test/Transforms/Canonball
  canonball export --pass instcombine --regressed 19..22 --out tests      # from a server")]
    Export(ExportTo),

    /// Tabulate how the installed tools and devices handle canonicalize, sign, NVVM intrinsics, class tests, min and max
    #[command(after_help = "\
Exits with 1 if a cell shows a bug, 0 if none does, and 2 on an error.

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

    /// Measure what batching gains on each route; `./x bench` runs this
    #[command(hide = true)]
    Bench(SearchOptions),

    /// The child process in which compiled code or a driver runs
    #[command(hide = true)]
    Executor { api: Option<Api> },
}
