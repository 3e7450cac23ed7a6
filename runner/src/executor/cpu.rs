//! The `cpu` executor: links a batch with its harness, and has a child call each program. That is
//! this program again for the host's code, and QEMU for another processor's.

use std::{env::consts::ARCH, fs, ops::Range, path::PathBuf};

use anyhow::Result;
use canonball_findings::{Failure, Results};
use canonball_formats::{
    Artifact,
    llvm::{
        guest::{self, Processor},
        harness::{self, Callee},
    },
};
use canonball_ir::{Program, Rounding};
use canonball_oracle::{Column, Inputs, Outcome};
use canonball_route::Binary;
use itertools::Itertools;
use uuid::Uuid;

use super::{
    child::{Child, LACKING, Reply},
    harnesses::{self, Harnesses},
    native::Call,
};
use crate::{
    Executable, Toolchains,
    command::Command,
    process::{Shell, ToolResult},
};

pub(crate) struct Cpu {
    linker: Executable,
    pub(super) target: Target,
    /// For the operations whose mode is dynamic.
    pub(super) rounding: Rounding,
}

#[derive(Clone)]
pub(super) enum Target {
    /// With the emulator for the instructions that it lacks, if there is one.
    Host(Option<PathBuf>),
    Guest {
        processor: Processor,
        emulator: PathBuf,
    },
}

impl Target {
    /// What the control register needs for the program's modes, if it has them.
    pub(super) fn control_bits(&self, program: &Program, rounding: Rounding) -> Option<u32> {
        match self {
            Self::Host(_) => Processor::X86_64
                .control_bits(program, rounding)
                .filter(|&bits| bits == 0 || ARCH == "x86_64"),
            Self::Guest { processor, .. } => processor.control_bits(program, rounding),
        }
    }
}

/// A batch as a shared library or a guest's program, for as long as this lives.
pub(crate) struct Library {
    path: PathBuf,
    target: Target,
    rounding: Rounding,
    /// The name of each program, and of its caller.
    symbols: Vec<[String; 2]>,
}

impl Cpu {
    pub(super) fn new(
        processor: Option<Processor>,
        rounding: Rounding,
        toolchains: &Toolchains,
    ) -> Result<Self> {
        let Some(processor) = processor.filter(|processor| processor.name() != ARCH) else {
            let emulator = toolchains.newest(&Binary::QemuX86_64).ok().filter(|_| ARCH == "x86_64");
            let target = Target::Host(emulator.map(|emulator| emulator.path));
            return Ok(Self { linker: toolchains.newest(&Binary::Cc)?, target, rounding });
        };
        let emulator = toolchains.newest(&format!("qemu-{}", processor.name()).into())?.path;
        Ok(Self {
            linker: toolchains.newest(&Binary::Lld)?,
            target: Target::Guest { processor, emulator },
            rounding,
        })
    }

    /// `llc` made `object` of the IR `compiled`, which a route made of the named `sources`.
    pub(crate) fn link<'p>(
        &self,
        sources: impl Iterator<Item = (&'p String, &'p Program)>,
        [compiled, object]: [&Artifact; 2],
        llc: &Command,
        harnesses: &Harnesses,
        shell: &Shell,
    ) -> ToolResult<Library> {
        let module = compiled.open().ok();
        let callee = |(name, source): (&String, _)| {
            let convention = module.as_ref().map(|module| module.convention(name));
            Callee { name: name.clone(), source, convention: convention.unwrap_or_default() }
        };
        let callees = sources.map(callee).collect_vec();
        let parts = harness::parts(&callees, compiled.text().unwrap_or_default());
        let mut built = harnesses.provide(parts, llc, shell)?;
        // The loader remembers a library by its name, so each gets a new one.
        let name = format!("{}.so", Uuid::new_v4());
        let mut arguments =
            ["-o", &name, "programs.o", harnesses::OBJECT].map(PathBuf::from).to_vec();
        match self.target {
            Target::Host(_) => arguments
                .extend(["-shared", "-Wl,--no-undefined,-Bsymbolic", "-lm"].map(PathBuf::from)),
            Target::Guest { processor, .. } => {
                let (llc, text) = (
                    llc.with(llc.invocation.on("guest.ll", "guest.o")),
                    guest::write(processor, &callees),
                );
                built = built.and(llc.invoke(text.as_bytes(), callees.len(), shell)?.map(drop));
                let archives = processor
                    .archives()
                    .into_iter()
                    .filter_map(|pattern| glob::glob(&pattern).ok()?.flatten().last());
                arguments.extend(["guest.o".into()].into_iter().chain(archives));
            }
        }

        shell.write("programs.o", object.bytes())?;
        if built.is_ok() {
            built = shell.run(&self.linker.path, arguments, callees.len())?.map(drop);
        }
        let symbols = callees.iter().map(|callee| [callee.name.clone(), callee.caller()]).collect();
        let library = Library {
            path: shell.path(&name),
            target: self.target.clone(),
            rounding: self.rounding,
            symbols,
        };
        // What goes wrong with the harness is no fault of the program's, so never a finding.
        Ok(built.map(|()| library).map_err(|failure| Failure {
            printed: failure.printed,
            ..Failure::refusal(failure.message)
        }))
    }
}

impl Library {
    /// Runs program `index`, which was made of `source`.
    pub(crate) fn run(
        &self,
        index: usize,
        source: &Program,
        inputs: &Inputs,
        child: &mut Child,
    ) -> Result<Results> {
        let mut call = |rows| self.call(index, source, inputs, rows, child);
        let results = match call(0..inputs.rows())? {
            Reply::Results(results) => results,
            Reply::Unavailable(reason) => return Ok(Results::Unavailable(reason.to_owned())),
            // Row by row, to find the one that kills it, or to recover if it was killed from outside.
            Reply::Died => {
                let mut results = Vec::new();
                for row in 0..inputs.rows() {
                    match call(row..row + 1)? {
                        Reply::Results(result) => results.extend(result),
                        Reply::Unavailable(reason) => {
                            return Ok(Results::Unavailable(reason.to_owned()));
                        }
                        Reply::Died => {
                            return Ok(Results::One { row, outcome: Outcome::UndefinedBehaviour });
                        }
                    }
                }
                results
            }
        };
        let (ty, rows) = (source.result_type(), results.chunks(results.len() / inputs.rows()));
        let lane = |lane| rows.clone().map(move |row| harness::unpack(ty.scalar, row, lane));
        Ok(Results::Columns(vec![Column::new(ty, (0..ty.lane_count()).flat_map(lane).collect())]))
    }

    fn call(
        &self,
        index: usize,
        source: &Program,
        inputs: &Inputs,
        rows: Range<usize>,
        child: &mut Child,
    ) -> Result<Reply> {
        let mut arguments = Vec::new();
        for (row, column) in rows.clone().cartesian_product(inputs.columns()) {
            harness::pack(column.ty(), column.row_bits(row), &mut arguments);
        }
        let (ty, rows, control_bits) = (
            source.result_type(),
            rows.len(),
            self.target.control_bits(source, self.rounding).unwrap_or(0),
        );
        match &self.target {
            Target::Host(emulator) => {
                let [function, caller] = self.symbols[index].clone();
                let (library, result_size) = (self.path.clone(), harness::size_of(ty));
                let call = Call { library, function, caller, control_bits, rows, result_size };
                // QEMU does not flush just as a processor does.
                match (
                    child.call(&call, &arguments, None)?,
                    emulator.as_deref().filter(|_| !source.flushes()),
                ) {
                    (Reply::Unavailable(LACKING), emulator @ Some(_)) => {
                        child.call(&call, &arguments, emulator)
                    }
                    (reply, _) => Ok(reply),
                }
            }
            Target::Guest { .. }
                if arguments.len().max(rows * guest::result_stride(ty)) > guest::BUFFER_BYTES =>
            {
                Ok(Reply::Unavailable("more arguments than the guest has room for"))
            }
            Target::Guest { emulator, processor } => {
                let request =
                    [guest::header(index, source, control_bits, rows), arguments].concat();
                child.ask_guest(
                    (emulator, *processor),
                    &self.path,
                    &request,
                    rows * guest::result_stride(ty),
                )
            }
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // The scratch folder goes in the end, and takes whatever is left.
        let _ = fs::remove_file(&self.path);
    }
}
