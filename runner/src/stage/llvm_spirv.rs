//! Khronos's translator between LLVM and SPIR-V, in both directions. It reads and writes bitcode,
//! so `llvm-as` goes before it or `llvm-dis` after it.

use anyhow::{Result, anyhow};
use canonball_findings::Role;
use canonball_formats::{Format, llvm::Form};
use canonball_ir::Dialect;
use canonball_route::{Binary, Step};

use super::{Slot, Stage, Work, slot::allow_float_controls};
use crate::command::Command;

const BITCODE: &str = "module.bc";

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    let reverse = step.reads() == [Dialect::Kernel];
    let output = if reverse { Format::LlvmIr } else { Format::Spirv };
    let tool = slot.toolchains.for_step(step)?;
    let (major, mut flags) = (tool.major(), step.arguments());
    let (input_file, output_file) = (slot.input_file(), slot.output_file(output));
    let missing = |helper: &str, age: &str| {
        anyhow!(
            "llvm-spirv {major} needs {helper} {major} or {age}; install LLVM {major} (Debian: llvm-{major})"
        )
    };

    // Bitcode can be read by its own release and later ones; the nearest keeps the text closest.
    let commands = if reverse {
        let dis =
            slot.toolchains.all(&Binary::LlvmDis).into_iter().rfind(|dis| dis.major() >= major);
        let dis = dis.ok_or_else(|| missing("llvm-dis", "newer"))?;
        vec![
            Command::new(&tool, flags, input_file, BITCODE.into()),
            Command::new(&dis, vec![], BITCODE.into(), output_file),
        ]
    } else {
        let assembler =
            slot.toolchains.all(&Binary::LlvmAs).into_iter().find(|found| found.major() <= major);
        let assembler = assembler.ok_or_else(|| missing("llvm-as", "older"))?;
        allow_float_controls(&mut flags);
        vec![
            Command::new(&assembler, vec![], input_file, BITCODE.into()),
            Command::new(&tool, flags, BITCODE.into(), output_file),
        ]
    };
    let stage = Stage::new(Some(tool.version), Role::Translation, output, Work::Commands(commands));
    Ok(Stage { form: Some(Form::Kernel { names_contraction_off: false }), ..stage })
}
