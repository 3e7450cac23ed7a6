//! What a step of a route can name, one row for each.

use std::fmt;

use canonball_ir::Dialect::{self, Kernel, Llvm, Ptx, Shader};
use strum::{IntoEnumIterator, VariantArray};

use crate::{Api, Binary};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum Tool {
    Lower,
    Opt,
    Llc,
    LlvmSpirv,
    Link,
    Emit,
    SpirvOpt,
    SpirvCross,
    Glslang,
    Naga,
    Ptxas,
    Radv,
    #[strum(disabled)]
    Executor(Executor),
    /// A stage that some machine's `canonball.toml` may declare.
    #[strum(disabled)]
    Other(String),
}

/// What gives the result bits at the end of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Executor {
    /// It reads the last stage's output back, and evaluates that.
    Model,
    Cpu,
    Driver(Api),
}

/// What is known of a tool that runs a list of passes.
pub struct Passes {
    /// What comes before a pass's name in the flag that runs it alone.
    pub prefix: &'static str,
    /// Those that reason about floats, and those that set the scene for them. The first is the one
    /// whose folds the others call.
    pub known: &'static [&'static str],
}

impl Passes {
    /// The passes that may hold a fault that showed in `pass`, the most basic first.
    pub const fn suspects_for<'p>(&self, pass: &'p str) -> [&'p str; 2] {
        [self.known[0], pass]
    }
}

struct Row<'t> {
    name: &'t str,
    /// `None` for what is part of Canonball.
    binary: Option<Binary>,
    /// What programs are generated in if it comes first, the likeliest first.
    reads: &'static [Dialect],
    passes: Option<&'static Passes>,
}

const OPT_PASSES: Passes = Passes {
    prefix: "-passes=",
    known: &[
        "instsimplify",
        "instcombine",
        "aggressive-instcombine",
        "early-cse",
        "gvn",
        "newgvn",
        "sccp",
        "correlated-propagation",
        "jump-threading",
        "simplifycfg",
        "reassociate",
        "float2int",
        "vector-combine",
        "slp-vectorizer",
        "scalarizer",
        "bdce",
        "indvars",
        "licm",
        "loop-unroll",
        "loop-vectorize",
    ],
};

/// Those of `opt` that do nothing without a loop.
pub const LOOP_PASSES: &[&str] = OPT_PASSES.known.split_at(OPT_PASSES.known.len() - 4).1;

const SPIRV_OPT_PASSES: Passes = Passes {
    prefix: "--",
    known: &[
        "simplify-instructions",
        "ccp",
        "if-conversion",
        "redundancy-elimination",
        "vector-dce",
        "merge-blocks",
        "eliminate-dead-branches",
        "inline-entry-points-exhaustive",
        "eliminate-dead-code-aggressive",
    ],
};

impl Tool {
    fn row(&self) -> Row<'_> {
        let own = |name, reads| Row { name, binary: None, reads, passes: None };
        let runs = |name, binary, reads| Row { binary: Some(binary), ..own(name, reads) };
        match self {
            Self::Lower => own("lower", &[Llvm]),
            Self::Opt => Row { passes: Some(&OPT_PASSES), ..runs("opt", Binary::Opt, &[Llvm]) },
            Self::Llc => runs("llc", Binary::Llc, &[Llvm]),
            Self::LlvmSpirv => runs("llvm-spirv", Binary::LlvmSpirv, &[Llvm]),
            Self::Link => runs("link", Binary::LlvmLink, &[Llvm]),
            Self::Emit => own("emit", &[Llvm]),
            Self::SpirvOpt => Row {
                passes: Some(&SPIRV_OPT_PASSES),
                ..runs("spirv-opt", Binary::SpirvOpt, &[Shader, Kernel])
            },
            Self::SpirvCross => runs("spirv-cross", Binary::SpirvCross, &[Shader]),
            Self::Glslang => runs("glslang", Binary::Glslang, &[Shader]),
            Self::Naga => runs("naga", Binary::Naga, &[Shader]),
            Self::Ptxas => runs("ptxas", Binary::Ptxas, &[Ptx]),
            Self::Radv => runs("radv", Binary::Radv, &[Shader]),
            Self::Executor(executor) => own(executor.name(), &[]),
            Self::Other(name) => own(name, &[]),
        }
    }

    pub fn named(name: &str) -> Self {
        let mut known = Self::iter().chain(Executor::all().map(Self::Executor));
        known.find(|tool| tool.name() == name).unwrap_or_else(|| Self::Other(name.to_owned()))
    }

    pub fn name(&self) -> &str {
        self.row().name
    }

    pub fn binary(&self) -> Option<Binary> {
        self.row().binary
    }

    pub fn passes(&self) -> Option<&'static Passes> {
        self.row().passes
    }

    pub(crate) fn reads(&self) -> &'static [Dialect] {
        self.row().reads
    }

    /// Whether it is a device's driver, which takes a module with an entry point.
    pub const fn is_driver(&self) -> bool {
        matches!(self, Self::Radv | Self::Executor(Executor::Driver(_)))
    }

    /// Whether it is part of Canonball, so that every worker has it.
    pub const fn is_built_in(&self) -> bool {
        matches!(self, Self::Lower | Self::Emit | Self::Executor(Executor::Model | Executor::Cpu))
    }
}

impl Executor {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Model, Self::Cpu].into_iter().chain(Api::VARIANTS.iter().copied().map(Self::Driver))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Cpu => "cpu",
            Self::Driver(api) => api.into(),
        }
    }

    pub const fn api(self) -> Option<Api> {
        match self {
            Self::Driver(api) => Some(api),
            Self::Model | Self::Cpu => None,
        }
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
