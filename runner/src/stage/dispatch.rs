//! From a step to the stage that it names.

use anyhow::Result;
use canonball_route::Tool;

use super::{
    Slot, Stage, custom, emit, glslang, link, llc, llvm_spirv, lower, naga, opt, ptxas, radv,
    spirv_cross, spirv_opt,
};
use crate::mix;

pub(crate) fn plan(slot: &Slot) -> Result<Stage> {
    slot.route.stages[slot.index].expect(slot.input, slot.dialect)?;
    let step = mix::usual(&slot.route.stages[slot.index], slot.route);
    let plan = match step.tool {
        Tool::Lower => lower::plan,
        Tool::Opt => opt::plan,
        Tool::Llc => llc::plan,
        Tool::LlvmSpirv => llvm_spirv::plan,
        Tool::Link => link::plan,
        Tool::Emit => emit::plan,
        Tool::SpirvOpt => spirv_opt::plan,
        Tool::SpirvCross => spirv_cross::plan,
        Tool::Glslang => glslang::plan,
        Tool::Naga => naga::plan,
        Tool::Ptxas => ptxas::plan,
        Tool::Radv => radv::plan,
        Tool::Other(_) | Tool::Executor(_) => custom::plan,
    };
    let mut stage = plan(&step, slot)?;
    for command in stage.commands_mut() {
        command.invocation.environment = step.environment();
    }
    Ok(stage)
}
