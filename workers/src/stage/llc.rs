//! LLVM's code generator, to SPIR-V or to this machine's code.

use std::env::consts::ARCH;

use anyhow::{Result, bail};
use canonball_findings::{Role, Step};
use canonball_formats::{Format, llvm::Form};

use super::{Command, Slot, Stage, Work, allow_float_controls, flag_value};

pub(super) fn plan(step: &Step, slot: &Slot) -> Result<Stage> {
    slot.expect(&[Format::LlvmIr])?;
    let tool = slot.toolchains.for_step(step)?;
    let mut flags = step.flags.clone();
    let (role, output) = match flag_value(&step.flags, "mtriple") {
        Some(triple) if triple.starts_with("spirv") => {
            allow_float_controls(&mut flags);
            (Role::Translation, Format::Spirv)
        }
        Some(triple) if !triple.starts_with(ARCH) => {
            bail!(
                "{step} makes code that nothing here can run or read; use an {ARCH} or spirv64 triple"
            )
        }
        triple => {
            // IR that came back from SPIR-V still names that target.
            flags.extend(triple.is_none().then(|| format!("-mtriple={ARCH}-unknown-linux-gnu")));
            flags.push("-relocation-model=pic".into());
            (Role::Rewrite, Format::Object)
        }
    };
    flags.push("-filetype=obj".into());
    let mut command = Command::new(&tool, flags, slot.input_file(), slot.output_file(output));
    command.invocation.without_spir_conventions = output == Format::Object && slot.after_spirv;
    let form = (output == Format::Spirv).then_some(Form::Kernel { names_contraction_off: true });
    Ok(Stage {
        version: Some(tool.version),
        role,
        output,
        form,
        work: Work::Commands(vec![command]),
    })
}
