//! What the flags of a step mean.

use crate::{Executor, Tool};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Flag {
    kind: FlagKind,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlagKind {
    /// It says what the stage is: the translator's `-r`, a lowering, `emit`'s target, a library to link.
    Variant,
    /// One of the words that together choose SPIRV-Cross's kind of GLSL, as in `--es --version 310`.
    Language,
    /// `device=NAME`.
    Device,
    /// `rounding=MODE`, for `cpu` and `model`.
    Rounding,
    /// `env:NAME=VALUE`.
    Environment,
    /// `mix`, for which a campaign draws other flags.
    Mix,
    /// `-O2` and the like.
    Level,
    /// It names passes to run.
    Passes,
    /// `-mtriple`.
    Triple,
    /// It chooses the processor, its features or the instruction selector.
    Tuning,
    Other,
}

impl FlagKind {
    /// Whether it says what a tool is doing, and not only what it took to get there.
    pub const fn identifies_stage(self) -> bool {
        matches!(self, Self::Variant | Self::Language | Self::Device)
    }
}

/// The ways that have been proposed to express `llvm.canonicalize` in SPIR-V, as `lower` names them.
#[derive(Clone, Copy, Debug, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Lowering {
    /// `x * 1.0`
    MulOne,
    /// `minnum(x, x)`
    MinSelf,
    /// `x + -0.0`
    AddNegZero,
    /// Tests the class, and flushes or quiets on the bits.
    ClassSelect,
}

const LEVELS: [&str; 7] = ["-O", "-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"];

impl Flag {
    pub fn new(tool: &Tool, text: impl Into<String>) -> Self {
        use Tool::{Llc, LlvmSpirv, Opt, Ptxas, SpirvCross, SpirvOpt};
        let text = text.into();
        let (name, has_value) =
            text.split_once('=').map_or((&*text, false), |(name, _)| (name, true));
        let is_variable = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let is_setting = ["--target-env", "--skip-", "--preserve-"]
            .iter()
            .any(|option| text.starts_with(option));
        let kind = match (tool, name.trim_start_matches('-')) {
            _ if has_value && name.strip_prefix("env:").is_some_and(is_variable) => {
                FlagKind::Environment
            }
            (Tool::Executor(Executor::Driver(_)), _) if text.starts_with("device=") => {
                FlagKind::Device
            }
            (Tool::Executor(Executor::Cpu | Executor::Model), _)
                if name.eq_ignore_ascii_case("rounding") =>
            {
                FlagKind::Rounding
            }
            (Opt | Llc | SpirvOpt, _) if text == "mix" => FlagKind::Mix,
            (LlvmSpirv, _) if text == "-r" => FlagKind::Variant,
            (SpirvCross, _) if text == "--es" || text == "--version" => FlagKind::Language,
            (SpirvCross, _) if text.parse::<u16>().is_ok() => FlagKind::Language,
            (Tool::Radv, _) => FlagKind::Tuning,
            _ if !text.starts_with('-') => FlagKind::Variant,
            (Opt | Llc | SpirvOpt | Ptxas, _) if LEVELS.contains(&&*text) => FlagKind::Level,
            (_, "mtriple") => FlagKind::Triple,
            (Opt | Llc, "mcpu" | "mattr" | "global-isel" | "fast-isel" | "force-vector-width") => {
                FlagKind::Tuning
            }
            (Opt, "passes" | "p") if has_value => FlagKind::Passes,
            (Opt, "O0" | "O1" | "O2" | "O3" | "Os" | "Oz") => FlagKind::Level,
            (SpirvOpt, _) if !is_setting => FlagKind::Passes,
            _ => FlagKind::Other,
        };
        Self { kind, text }
    }

    pub const fn kind(&self) -> FlagKind {
        self.kind
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// For a tool that has passes.
    pub const fn chooses_passes(&self) -> bool {
        matches!(self.kind, FlagKind::Mix | FlagKind::Level | FlagKind::Passes)
    }

    /// Whether it only chooses among passes, targets, languages and devices. Any other flag of the `tool`'s might
    /// load a plugin or overwrite a file.
    pub fn is_harmless(&self, tool: &Tool) -> bool {
        let is_list =
            |value: &str| value.chars().all(|c| c.is_ascii_alphanumeric() || "+-_,.".contains(c));
        match self.kind {
            FlagKind::Language
            | FlagKind::Device
            | FlagKind::Rounding
            | FlagKind::Mix
            | FlagKind::Level => true,
            FlagKind::Variant => match tool {
                Tool::LlvmSpirv => self.text == "-r",
                Tool::Lower => self.text.parse::<Lowering>().is_ok(),
                other => *other == Tool::Emit,
            },
            FlagKind::Passes => tool.passes().is_some_and(|passes| {
                let names = self.text.strip_prefix(passes.prefix);
                names.is_some_and(|names| names.split(',').all(|name| passes.known.contains(&name)))
            }),
            FlagKind::Tuning if *tool == Tool::Radv => is_list(&self.text),
            // Without a value of its own, such a flag would take the next argument.
            FlagKind::Triple | FlagKind::Tuning => {
                matches!(tool, Tool::Opt | Tool::Llc)
                    && (self.text.split_once('='))
                        .map_or(self.text.ends_with("-isel"), |(_, value)| is_list(value))
            }
            FlagKind::Environment | FlagKind::Other => false,
        }
    }
}

impl AsRef<str> for Flag {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

/// The value of `-name=value`, `--name=value` or `-name value`.
pub fn flag_value<'f>(flags: &'f [impl AsRef<str>], name: &str) -> Option<&'f str> {
    flags.iter().enumerate().rev().find_map(|(at, flag)| {
        match flag.as_ref().trim_start_matches('-').strip_prefix(name)? {
            "" => flags.get(at + 1).map(AsRef::as_ref),
            rest => rest.strip_prefix('='),
        }
    })
}
