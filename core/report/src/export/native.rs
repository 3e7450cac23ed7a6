//! What a script needs to run machine code: the harness and `main.c`, and for QEMU a whole program.

use askama::Template;
use canonball_findings::Invocation;
use canonball_formats::{
    Artifact,
    llvm::{
        guest::{self, Processor},
        harness::{self, Callee},
    },
};
use canonball_oracle::PermittedRange;

use super::{file::ReproducerFile, materials::Materials};

#[derive(Template)]
#[template(path = "main.c", escape = "none")]
struct Main {
    /// It then only judges what a program under QEMU has answered.
    is_emulated: bool,
    function: String,
    caller: String,
    input: Vec<u8>,
    result_bytes: usize,
    lane_bits: u32,
    permitted: Vec<Vec<PermittedRange>>,
    mxcsr_bits: u32,
}

pub(super) struct Native {
    pub(super) files: Vec<ReproducerFile>,
    /// Whatever is not x86 is run under QEMU, so that the script works on any machine.
    pub(super) guest: Option<Processor>,
}

impl Native {
    pub(super) fn new(materials: &Materials, llc: &Invocation) -> Self {
        let Materials { case, source, .. } = materials;
        let (program, input, name) =
            (&case.program, &case.diagnosis.input, case.wording.function(0));
        let mut outputs = case.stages.iter().rev().filter_map(|stage| stage.output.as_ref());
        let compiled: &Artifact = outputs.find(|output| output.text().is_some()).unwrap_or(source);
        let convention = compiled.open().map(|module| module.convention(&name)).unwrap_or_default();
        let callees = [Callee { name, source: program, convention }];
        let guest =
            llc.triple().and_then(Processor::of).filter(|processor| processor.can_be_guest());
        let control_bits = guest
            .unwrap_or(Processor::X86_64)
            .control_bits(program, case.contracts.source.rounding())
            .unwrap_or(0);

        let main = Main {
            is_emulated: guest.is_some(),
            function: callees[0].name.clone(),
            caller: callees[0].caller(),
            input: harness::pack_all(input),
            result_bytes: harness::size_of(program.result_type()),
            lane_bits: program.result_type().scalar.width(),
            permitted: materials.permitted_ranges(),
            mxcsr_bits: if guest.is_some() { 0 } else { control_bits },
        };
        let mut files = vec![
            ReproducerFile::new(
                "harness.ll",
                harness::write(&callees, compiled.text().unwrap_or_default()),
            ),
            ReproducerFile::new("main.c", main.to_string()),
        ];
        if let Some(processor) = guest {
            let request = [guest::header(0, program, control_bits, 1), harness::pack_all(input)];
            files.push(ReproducerFile::new("guest.ll", guest::write(processor, &callees)));
            files.push(ReproducerFile::new("request.bin", request.concat()));
        }
        Self { files, guest }
    }
}
