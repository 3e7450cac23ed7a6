//! The upstream project that can fix a finding.

use canonball_findings::ConfirmedCase;
use canonball_route::{Executor, Tool};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::title::component;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[derive(strum::Display, strum::EnumString)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Project {
    #[strum(to_string = "llvm", serialize = "llvm-project")]
    Llvm,
    Mesa,
    Pocl,
    SpirvTools,
    SpirvCross,
    SpirvLlvmTranslator,
    Glslang,
    #[strum(to_string = "naga", serialize = "wgpu")]
    Naga,
}

impl Project {
    /// `None` if the culprit is a vendor's closed code, or a stage of Canonball's or of the user's.
    pub(crate) fn of(case: &ConfirmedCase) -> Option<Self> {
        let culprit = &case.diagnosis.culprit;
        Some(match case.route.step(culprit.step).tool {
            Tool::Opt | Tool::Llc | Tool::Link | Tool::Executor(Executor::Cpu) => Self::Llvm,
            Tool::Radv => Self::Mesa,
            Tool::SpirvOpt => Self::SpirvTools,
            Tool::SpirvCross => Self::SpirvCross,
            Tool::LlvmSpirv => Self::SpirvLlvmTranslator,
            Tool::Glslang => Self::Glslang,
            Tool::Naga => Self::Naga,
            // The name of an open driver starts with its project's, as in `Mesa lavapipe`.
            Tool::Executor(_) => component(case, culprit).split(' ').next()?.parse().ok()?,
            Tool::Lower | Tool::Emit | Tool::Ptxas | Tool::Other(_) => return None,
        })
    }
}
