//! Where a rule is written.

use enumset::{EnumSet, EnumSetType};
use itertools::Itertools;

#[derive(Debug, EnumSetType)]
pub(crate) enum Spec {
    LangRef,
    OpenCl,
    Vulkan,
    Ptx,
    Amdgpu,
}

pub(crate) type Specs = EnumSet<Spec>;

/// A statement, and its section in each document that makes it.
pub(crate) struct Rule(pub(crate) &'static str, pub(crate) &'static [(Spec, &'static str)]);

impl Rule {
    /// With another statement of it, for a reader of `specs` who does not use LLVM's words.
    pub(crate) fn outside_llvm(self, statement: Option<&'static str>, specs: Specs) -> Self {
        Self(statement.filter(|_| !specs.contains(Spec::LangRef)).unwrap_or(self.0), self.1)
    }

    /// With its sections in `specs`, or else with all of them.
    pub(crate) fn cited(&self, specs: Specs) -> String {
        let Self(statement, sections) = self;
        let is_known = sections.iter().any(|(spec, _)| specs.contains(*spec));
        let sections = sections.iter().filter(|(spec, _)| !is_known || specs.contains(*spec));
        let sections = sections.map(|(spec, section)| {
            let document = match spec {
                Spec::LangRef => "LangRef",
                Spec::OpenCl => "OpenCL SPIR-V Environment",
                Spec::Vulkan => "Vulkan Environment for SPIR-V",
                Spec::Ptx => "PTX ISA",
                Spec::Amdgpu => "AMD's instruction set guides",
            };
            // A document that the environment builds on is named by the section itself.
            section
                .strip_prefix('@')
                .map_or_else(|| format!("{document}, {section}"), str::to_owned)
        });
        match sections.dedup().join("; ") {
            sections if sections.is_empty() => (*statement).to_owned(),
            sections => format!("{statement} ({sections})"),
        }
    }
}

pub(crate) const VULKAN_PRECISION: (Spec, &str) =
    (Spec::Vulkan, "Precision and Operation of SPIR-V Instructions");
pub(crate) const VULKAN_OPERATIONS: (Spec, &str) =
    (Spec::Vulkan, "Precision of Individual Operations");
pub(crate) const OPENCL_SPECIALS: (Spec, &str) =
    (Spec::OpenCl, "INF, NaN, and Denormalized Numbers");
pub(crate) const OPENCL_ULPS: (Spec, &str) = (Spec::OpenCl, "Relative Error as ULPs");
pub(crate) const LLVM_NANS: (Spec, &str) = (Spec::LangRef, "Behavior of Floating-Point NaN values");
pub(crate) const LLVM_DENORMALS: (Spec, &str) = (Spec::LangRef, "denormal-fp-math");
pub(crate) const LLVM_FLAGS: (Spec, &str) = (Spec::LangRef, "Fast-Math Flags");
pub(crate) const PTX_FLOATS: (Spec, &str) = (Spec::Ptx, "9.7.3");
pub(crate) const LLVM_REWRITES: (Spec, &str) = (Spec::LangRef, "Rewrite-based flags");
pub(crate) const SPIRV_FAST_MATH: (Spec, &str) = (Spec::OpenCl, "@SPIR-V, FP Fast Math Mode");
pub(crate) const VULKAN_EVALUATION: (Spec, &str) = (Spec::Vulkan, "Evaluation of Expressions");
