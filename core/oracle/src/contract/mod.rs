//! Contracts, and the rules that each gives an operation. Nothing here computes a result.

mod amdgpu;
mod describe;
mod llvm;
pub(crate) mod opencl;
mod ptx;
mod rules;
mod site;
mod vulkan;

use canonball_ir::{Dialect, Environment, Flags, Op, Program, Rounding};
pub(crate) use rules::*;
use serde::{Deserialize, Serialize};
pub(crate) use site::Site;
pub use vulkan::Declared;

use crate::{Spec, Specs};

/// Whose rules give a program its meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Contract {
    /// The LangRef of one major release. `extra_nans` is for targets that document no set of NaN
    /// payloads, as GPUs do not: there a computed NaN may be any quiet one.
    Llvm {
        version: u32,
        extra_nans: bool,
        /// Whether release 23 or a later one has a say too, in IR that an older one handles.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        shared_with_23: bool,
        /// Whether results come from machine code, and not from IR that has choices left.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_compiled: bool,
        /// Whether the IR may become SPIR-V, PTX or code of some unknown kind.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_lowered: bool,
        /// The mode that the program is run in, if that is not the default one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        rounding: Option<Rounding>,
    },
    /// A SPIR-V kernel on a full-profile device. Of `declared`, only DenormPreserve counts: it stands
    /// for `CL_FP_DENORM`, which needs no execution mode.
    OpenCl { declared: Declared },
    /// A SPIR-V shader on a device with these float-control properties.
    Vulkan { declared: Declared },
    /// For sm_20 and later.
    Ptx,
}

impl Contract {
    /// The LangRef for IR on which no LLVM tool has a say.
    pub const NEWEST_LLVM: u32 = 22;

    pub const fn llvm(version: u32, extra_nans: bool) -> Self {
        Self::Llvm {
            version,
            extra_nans,
            shared_with_23: false,
            is_compiled: false,
            is_lowered: false,
            rounding: None,
        }
    }

    /// The contract of a dialect when nothing is known of the tools or the device.
    pub const fn of(dialect: Dialect) -> Self {
        match dialect {
            Dialect::Llvm => Self::llvm(Self::NEWEST_LLVM, false),
            Dialect::Kernel => Self::OpenCl { declared: Declared::empty() },
            Dialect::Shader => Self::Vulkan { declared: Declared::all() },
            Dialect::Ptx => Self::Ptx,
        }
    }

    /// For results that may have come through any back end.
    pub const fn lowered(mut self) -> Self {
        if let Self::Llvm { is_lowered, .. } = &mut self {
            *is_lowered = true;
        }
        self
    }

    pub const fn dialect(self) -> Dialect {
        match self {
            Self::Llvm { .. } => Dialect::Llvm,
            Self::OpenCl { .. } => Dialect::Kernel,
            Self::Vulkan { .. } => Dialect::Shader,
            Self::Ptx => Dialect::Ptx,
        }
    }

    /// The first of those `known` that is for `dialect`, or else that dialect's usual one.
    pub fn among(known: impl IntoIterator<Item = Self>, dialect: Dialect) -> Self {
        known
            .into_iter()
            .find(|contract| contract.dialect() == dialect)
            .unwrap_or(Self::of(dialect))
    }

    /// The documents that have a say in `program`.
    pub(crate) fn specs(self, program: &Program) -> Specs {
        let own = match self {
            Self::Llvm { .. } => Spec::LangRef,
            Self::OpenCl { .. } => Spec::OpenCl,
            Self::Vulkan { .. } => Spec::Vulkan,
            Self::Ptx => Spec::Ptx,
        };
        let borrowed = [
            (Flags::OPENCL, Spec::OpenCl),
            (Flags::NVVM, Spec::Ptx),
            (Flags::AMDGCN, Spec::Amdgpu),
        ];
        let borrowed = borrowed.into_iter().filter(|(flag, _)| program.carries(*flag));
        borrowed.map(|(_, spec)| spec).chain([own]).collect()
    }

    /// The rounding mode that a program starts in.
    pub const fn rounding(self) -> Rounding {
        match self {
            Self::Llvm { rounding: Some(rounding), .. } => rounding,
            _ => Rounding::Nearest,
        }
    }

    /// Whether a broken flag or an undefined lane is poison, or merely some value.
    pub const fn has_poison(self) -> bool {
        matches!(self, Self::Llvm { .. })
    }

    /// LangRef, shufflevector: a lane without a source is undef up to release 16.
    pub(crate) const fn shuffles_in_poison(self) -> bool {
        matches!(self, Self::Llvm { version: 17.., .. })
    }

    /// The flags among `reassoc`, `arcp`, `contract` and `afn` that are in force on some arithmetic of the program.
    pub fn rewriting_flags(self, program: &Program) -> Flags {
        let open = program.insts().filter(|(_, inst)| {
            !inst.flags.contains(Flags::PRECISE) && inst.op.row().computes_on_floats
        });
        let rules = open.filter_map(|(id, inst)| {
            self.rules(Site::of(program, inst, program.type_of(id)), program.environment())
        });
        rules.map(|rules| rules.flags & Flags::REWRITING).collect()
    }

    /// Whether the device can be asked for the program's modes at all.
    pub(crate) fn admits(self, program: &Program) -> bool {
        match self {
            Self::Vulkan { declared } => declared.covers(program),
            Self::Llvm { .. } | Self::OpenCl { .. } | Self::Ptx => true,
        }
    }

    /// `None` for an instruction that neither takes nor gives a float.
    pub(crate) fn rules(self, site: Site, environment: Environment) -> Option<OpRules> {
        let formats = site.formats()?;
        Some(match self {
            Self::Llvm { .. } if site.flags.contains(Flags::NVVM) => {
                ptx::intrinsic_rules(site, formats, environment)
            }
            Self::Llvm { .. } if site.flags.contains(Flags::OPENCL) => {
                opencl::builtin_rules(site, formats, environment)
            }
            Self::Llvm {
                version,
                extra_nans,
                shared_with_23,
                is_compiled,
                is_lowered,
                rounding,
            } => {
                let mut rules = llvm::rules(
                    site,
                    formats,
                    environment,
                    version,
                    extra_nans,
                    shared_with_23,
                    is_compiled || is_lowered,
                );
                // "llvm.canonicalize" lets IR count on an operation's result being canonical. Code that does so
                // must then make it so (llvm#82937), so there the two readings agree.
                rules.assumes_canonical = !is_compiled;
                // "Constrained Floating-Point Intrinsics": round.dynamic is whatever mode is in force.
                if let (Op::Math(_), None, Some(mode)) = (site.op, site.flags.rounding(), rounding)
                {
                    rules.rounding = mode;
                }
                match site.flags.contains(Flags::AMDGCN) {
                    true => amdgpu::intrinsic_rules(site, formats[0], rules),
                    false => rules,
                }
            }
            Self::OpenCl { declared } => opencl::rules(site, formats, environment, declared),
            Self::Vulkan { .. } => vulkan::rules(site, formats, environment),
            Self::Ptx => ptx::rules(site, formats),
        })
    }
}
