//! The commands that take a user's own files.

use std::path::PathBuf;

use canonball_inspect::parse_contract;
use canonball_oracle::Contract;
use clap::{Args, value_parser};

use super::Limits;

pub(crate) const DEFAULT_SAMPLES: u64 = 16_384;

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    pub(crate) functions: Functions,

    /// The tools to test and what runs their output, such as 'opt@19(-O2) | model', or a route's name from canonball.toml; may be repeated [default: a test's RUN lines, or else @tgt against @src, or else a usual route for the file]
    #[arg(long = "route", value_name = "ROUTE")]
    pub(crate) routes: Vec<String>,

    /// Test this build of the route's tools: a version, a label from canonball.toml, a prefix or one tool
    #[arg(long, value_name = "BUILD")]
    pub(crate) build: Option<String>,

    /// Fail only on what this other build gets right; it is named as for --build
    #[arg(long, value_name = "BUILD")]
    pub(crate) baseline: Option<String>,

    /// Fail only on what no reproducer in this folder has; may be repeated
    #[arg(long, value_name = "DIR")]
    pub(crate) known: Vec<PathBuf>,

    /// Fail on a disputed result too
    #[arg(long)]
    pub(crate) strict: bool,

    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(crate) junit: Option<PathBuf>,

    /// Try every input if the arguments have at most 32 bits in all; without this flag the limit is 16
    #[arg(long, conflicts_with = "input")]
    pub(crate) exhaustive: bool,

    /// How many inputs to try besides the special values; each lane of a vector counts as one
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SAMPLES, value_parser = value_parser!(u64).range(..=1 << 40))]
    pub(crate) samples: u64,

    /// The number of threads [default: one for each processor]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) jobs: Option<u16>,

    #[command(flatten)]
    pub(crate) limits: Limits,
}

#[derive(Args)]
pub(crate) struct Eval {
    #[command(flatten)]
    pub(crate) functions: Functions,

    /// Say whether this result is permitted
    #[arg(long, value_name = "BITS", allow_hyphen_values = true)]
    pub(crate) observed: Option<String>,
}

#[derive(Args)]
pub(crate) struct Functions {
    /// Files that end in .ll, .bc, .spv, .spvasm, .ptx, .c, .cl, .comp or .wgsl, or folders of them
    #[arg(value_name = "FILE", required = true)]
    pub(crate) paths: Vec<PathBuf>,

    /// The function's arguments, such as 0x7fc00000,-1.5,'<1 inf>' [default: check tries many inputs, and eval shows each class of value]
    #[arg(long, value_name = "BITS,…", allow_hyphen_values = true)]
    pub(crate) input: Option<String>,

    /// Take only this function; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub(crate) names: Vec<String>,

    /// The rules to judge by, such as llvm@19, or vulkan(PROPERTY …) for a device that declares only those, named as by Vulkan or by `canonball doctor`
    #[arg(long, value_name = "CONTRACT", value_parser = parse_contract)]
    pub(crate) contract: Option<Contract>,

    #[command(flatten)]
    pub(crate) front_end: FrontEnd,

    /// Print every function in full, and not just those that show a bug
    #[arg(long, short)]
    pub(crate) verbose: bool,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct Reduce {
    /// A file that ends in .ll, .bc, .spv, .spvasm, .ptx, .c, .cl, .comp or .wgsl
    #[arg(value_name = "FILE")]
    pub(crate) path: PathBuf,

    /// The tools to test and what runs their output, such as 'opt@19(-O2) | model', or a route's name from canonball.toml; may be repeated
    #[arg(long = "route", value_name = "ROUTE", required = true)]
    pub(crate) routes: Vec<String>,

    /// Take only this function; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    pub(crate) names: Vec<String>,

    /// The arguments on which the function goes wrong, such as 0x7fc00000,-1.5 [default: search for them]
    #[arg(long, value_name = "BITS,…", allow_hyphen_values = true)]
    pub(crate) input: Option<String>,

    #[command(flatten)]
    pub(crate) front_end: FrontEnd,

    #[command(flatten)]
    pub(crate) limits: Limits,

    /// Write each finding's reproducer into a folder under this one
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,

    /// Print JSON Lines
    #[arg(long)]
    pub(crate) json: bool,
}

#[derive(Args)]
pub(crate) struct FrontEnd {
    /// A flag for the compiler that reads a source file, such as -DFAST or -I/usr/include/mine; may be repeated
    #[arg(long = "front-end-flag", value_name = "FLAG", allow_hyphen_values = true)]
    pub(crate) flags: Vec<String>,
}
