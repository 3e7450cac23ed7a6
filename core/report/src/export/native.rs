//! What a script needs to run machine code: the harness, and `main.c` or a program for QEMU.

use askama::Template;
use canonball_findings::{Evidence, Invocation, Rejection};
use canonball_formats::{
    Artifact,
    llvm::{
        guest::{self, Processor},
        harness::{self, Callee},
    },
};
use canonball_ir::{Literal, Program};
use canonball_oracle::{Outcome, Permitted, PermittedRange};
use itertools::Itertools;

use super::materials::ReproducerFile;

#[derive(Template)]
#[template(path = "main.c", escape = "none")]
struct Main {
    function: String,
    caller: String,
    input: Vec<u8>,
    result_bytes: usize,
    lane_bits: u32,
    permitted: Vec<Vec<PermittedRange>>,
    mxcsr_bits: u32,
}

pub(super) struct Native<'a> {
    evidence: &'a Evidence,
    callee: Callee<'a>,
    /// The IR that `llc` was given.
    compiled: Artifact,
    input: &'a [Literal],
    /// Whatever is not x86 is run under QEMU, so that the script works on any machine.
    guest: Option<Processor>,
}

impl<'a> Native<'a> {
    pub(super) fn new(
        evidence: &'a Evidence,
        source: &'a Program,
        input: &'a [Literal],
        llc: &Invocation,
    ) -> Self {
        let processor = llc.triple().and_then(Processor::of);
        let mut outputs = evidence.stages.iter().rev().filter_map(|stage| stage.output.as_ref());
        let compiled = outputs.find(|output| output.text().is_some()).cloned();
        let (compiled, name) =
            (compiled.unwrap_or_else(|| evidence.source(source)), evidence.wording.function(0));
        let convention = compiled.open().map(|module| module.convention(&name)).unwrap_or_default();
        let callee = Callee { name, source, convention };
        Self {
            evidence,
            callee,
            compiled,
            input,
            guest: processor.filter(|processor| processor.can_be_guest()),
        }
    }

    pub(super) fn files(&self) -> Vec<ReproducerFile> {
        let (program, callees) = (self.callee.source, std::slice::from_ref(&self.callee));
        let compiled = self.compiled.text().unwrap_or_default();
        let harness = ReproducerFile::new("harness.ll", harness::write(callees, compiled));
        let control_bits =
            self.guest.unwrap_or(Processor::X86_64).control_bits(program).unwrap_or(0);
        if let Some(processor) = self.guest {
            let request =
                [guest::header(0, program, control_bits, 1), harness::pack_all(self.input)]
                    .concat();
            let guest = ReproducerFile::new("guest.ll", guest::write(processor, callees));
            return vec![harness, guest, ReproducerFile::new("request.bin", request)];
        }
        let (result, permitted) = (
            program.result_type(),
            Permitted::of(program, self.evidence.divergence.contract, self.input),
        );
        let main = Main {
            function: self.callee.name.clone(),
            caller: self.callee.caller(),
            input: harness::pack_all(self.input),
            result_bytes: harness::size_of(result),
            lane_bits: result.scalar.width(),
            permitted: (0..result.lane_count()).map(|lane| permitted.ranges(lane)).collect(),
            mxcsr_bits: control_bits,
        };
        vec![harness, ReproducerFile::new("main.c", main.to_string())]
    }

    /// For a guest: the command that links it, the one that runs it, and a shell pattern for the
    /// bytes of the `observed` result in hex.
    pub(super) fn emulation(
        &self,
        object: &str,
        observed: &str,
    ) -> Result<Option<[String; 3]>, Rejection> {
        let Some(processor) = self.guest else { return Ok(None) };
        let pattern = match Outcome::parse(observed, self.callee.source.result_type())? {
            Outcome::Value(value) => {
                harness::pack_all(&[value]).iter().map(|byte| format!("{byte:02x}")).join("") + "*"
            }
            Outcome::UndefinedBehaviour => "''".to_owned(),
        };
        let archives = processor.archives().join(" ");
        Ok(Some([
            format!(
                "set --; for archive in {archives}; do [ -f \"$archive\" ] && set -- \"$@\" \"$archive\"; done\n\"${{LD_LLD:-$(tool ld.lld-22)}}\" guest.o harness.o {object} \"$@\" -o main"
            ),
            format!("qemu-{} ./main", processor.name()),
            pattern,
        ]))
    }
}
