//! The `cpu` executor: links a batch with its harness, and has the child call each program.

use std::{fs, path::PathBuf};

use anyhow::Result;
use canonball_formats::{
    Artifact, function_name,
    llvm::{Form, harness},
};
use canonball_ir::Program;
use canonball_oracle::{Column, Inputs};
use uuid::Uuid;

use super::{
    Results,
    child::{Call, Child, Reply},
};
use crate::{
    Tool,
    shell::{Failure, Shell, ToolResult},
    stage::Command,
};

/// What the control register needs for the program's denormal mode, if this processor has that
/// mode.
pub(super) fn control_bits(program: &Program) -> Option<u32> {
    harness::mxcsr_bits(program).filter(|&bits| bits == 0 || cfg!(target_arch = "x86_64"))
}

/// A batch as a shared library, for as long as this lives.
pub(crate) struct Library(PathBuf);

impl Library {
    /// `llc` made `object` of the IR `compiled`, which a route made of `programs`.
    pub(crate) fn link(
        programs: &[&Program],
        form: Form,
        [compiled, object]: [&Artifact; 2],
        llc: &Command,
        linker: &Tool,
        shell: &Shell,
    ) -> ToolResult<Self> {
        let compiled = compiled.listing().unwrap_or_default();
        shell.write(
            "harness.ll",
            harness::write(programs.iter().copied(), form, &compiled).as_bytes(),
        )?;
        shell.write("programs.o", object.bytes())?;
        // The loader remembers a library by its name, so each gets a new one.
        let name = format!("{}.so", Uuid::new_v4());
        let harness = llc.invocation.on("harness.ll", "harness.o");
        let link = [
            "-shared",
            "-Wl,--no-undefined,-Bsymbolic",
            "harness.o",
            "programs.o",
            "-lm",
            "-o",
            &name,
        ];
        let built = match shell.run(&llc.path, harness.arguments(), programs.len())? {
            Ok(_) => shell.run(&linker.path, link, programs.len())?,
            failed => failed,
        };
        // What goes wrong with the harness is no fault of the program's, so never a finding.
        Ok(built
            .map(|_| Self(shell.path(&name)))
            .map_err(|failure| Failure::refusal(failure.message)))
    }

    /// Runs program `index`, which was made of `source`.
    pub(crate) fn run(
        &self,
        index: usize,
        source: &Program,
        inputs: &Inputs,
        child: &mut Child,
    ) -> Result<Results> {
        let ty = source.result_type();
        let mut arguments = Vec::new();
        for row in 0..inputs.rows() {
            inputs
                .columns()
                .iter()
                .for_each(|c| harness::pack(c.ty(), c.row_bits(row), &mut arguments));
        }
        let mut call = Call {
            library: self.0.clone(),
            function: function_name(index),
            caller: harness::caller_name(source),
            control_bits: control_bits(source).unwrap_or(0),
            rows: inputs.rows(),
            result_size: harness::size_of(ty),
        };

        let mut reply = child.call(&call, &arguments)?;
        if let Reply::Died = reply {
            // Row by row, to find the one that kills it, or to recover if it was killed from
            // outside.
            let (size, mut results) = (arguments.len() / inputs.rows(), Vec::new());
            call.rows = 1;
            for row in 0..inputs.rows() {
                match child.call(&call, &arguments[row * size..][..size])? {
                    Reply::Results(result) => results.extend(result),
                    Reply::Died | Reply::Unavailable(_) => return Ok(Results::Died { row }),
                }
            }
            reply = Reply::Results(results);
        }
        Ok(match reply {
            Reply::Results(results) => {
                let lane = |lane| {
                    results
                        .chunks(call.result_size)
                        .map(move |row| harness::unpack(ty.scalar, row, lane))
                };
                Results::Columns(vec![Column::new(
                    ty,
                    (0..ty.lane_count()).flat_map(lane).collect(),
                )])
            }
            Reply::Unavailable(reason) => Results::Unavailable(reason.to_owned()),
            Reply::Died => Results::Died { row: 0 },
        })
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // The scratch folder goes in the end, and takes whatever is left.
        let _ = fs::remove_file(&self.0);
    }
}
