//! The kernel that runs a module's functions on [`Cells`], each thread on its own row. It declares
//! parameters in the functions' own words, so it can follow what any release of `llc` wrote.

use std::{fmt::Write, iter};

use canonball_ir::Program;
use itertools::Itertools;

use super::{Module, parameter::Parameter};
use crate::{Cells, KERNEL_NAME, Named, Unreadable, unreadable::Result};

const COMMENT: &str =
    "\n// Each thread has a row of cells, which names a function and holds its arguments.\n";
const PROLOGUE: [&str; 9] = [
    ".reg .u32 %block, %size, %thread, %selector",
    ".reg .pred %is_another",
    ".reg .b64 %row, %lane",
    "mov.u32 %block, %ctaid.x",
    "mov.u32 %size, %ntid.x",
    "mov.u32 %thread, %tid.x",
    "mad.lo.u32 %thread, %block, %size, %thread",
    "ld.param.u64 %row, [cells]",
    "cvta.to.global.u64 %row, %row",
];

/// The end of `module`, if that is a kernel from here.
pub fn kernel_in(module: &str) -> Option<&str> {
    module.find(COMMENT).map(|start| &module[start..])
}

impl<'a> Module<'a> {
    /// The result of a function that was made of `source`, and then its parameters, each with its text.
    fn parameters(&self, name: &str, source: &Program) -> Result<Vec<(&'a str, Parameter<'a>)>> {
        let start = self.by_name.get(name).ok_or_else(|| Unreadable::outside("a missing function"));
        let (mut cursor, mut declarations) = (self.tokens.cursor(*start?), Vec::new());
        while cursor.peek().text != "{" {
            if cursor.peek().text != ".param" {
                cursor.advance();
                continue;
            }
            let (start, declared) = (cursor.peek().at, Parameter::read(&mut cursor)?);
            declarations.push((self.tokens.source[start..cursor.peek().at].trim_end(), declared));
        }
        if declarations.len() != 1 + source.params().len() {
            return Err(Unreadable::outside("a function with other parameters than its source"));
        }
        let types = iter::once(source.result_type()).chain(source.param_types());
        types.zip(&declarations).try_for_each(|(ty, (_, declared))| declared.check_holds(ty))?;
        Ok(declarations)
    }

    /// Its text, with a kernel for the `functions` in place of any that it got from here before.
    pub(crate) fn with_kernel(&self, functions: &[Named]) -> String {
        let own = self.tokens.source.split(COMMENT).next().unwrap_or_default();
        own.trim_start_matches('\u{feff}').to_owned()
            + &kernel_for(own, functions).unwrap_or_default()
    }
}

/// A kernel that calls those of the `programs` that it can, and their names. An error says what `module`
/// has instead. It comes for a program only if that is alone, so that the others of a batch go on.
pub fn kernel_for_callable(
    module: &str,
    mut programs: Vec<Named>,
) -> Result<(String, Vec<String>), String> {
    let module = Module::index(module).map_err(|_| "no function to call")?;
    if let [(name, program)] = &programs[..] {
        module.parameters(name, program).map_err(|obstacle| obstacle.construct)?;
    }
    programs.retain(|(name, program)| module.parameters(name, program).is_ok());
    let kernel = write_kernel(&module, &programs).expect("each of them can be called");
    Ok((kernel, programs.into_iter().map(|(name, _)| name).collect()))
}

/// `None` unless it can call a function of `module` for each of the `programs`.
pub(super) fn kernel_for(module: &str, programs: &[Named]) -> Option<String> {
    write_kernel(&Module::index(module).ok()?, programs)
}

fn write_kernel(module: &Module, programs: &[Named]) -> Option<String> {
    let cells = Cells::of(programs.iter().map(|(_, program)| *program));
    let mut text = format!("{COMMENT}.visible .entry {KERNEL_NAME}(.param .u64 cells)\n{{\n");
    let mut line = |line: &str| writeln!(text, "\t{line}").expect("a string takes any text");
    PROLOGUE.iter().for_each(|instruction| line(&format!("{instruction};")));
    line(&format!("mad.wide.u32 %row, %thread, {}, %row;", 8 * cells.per_row()));
    line("ld.global.u32 %selector, [%row+0];");
    for (index, (name, program)) in programs.iter().enumerate() {
        let (texts, declared): (Vec<_>, Vec<_>) =
            module.parameters(name, program).ok()?.into_iter().unzip();
        let (result, params) = declared.split_first()?;
        line(&format!(
            "setp.ne.u32 %is_another, %selector, {};",
            Cells::selector(index, program.result_type().scalar)
        ));
        line(&format!("@%is_another bra $after{index};"));
        line("{");
        texts.iter().for_each(|text| line(&format!("{text};")));
        let mut next = cells.arguments();
        for (declared, param) in params.iter().zip(program.params()) {
            for (lane, cell) in next.by_ref().take(param.ty.lane_count()).enumerate() {
                let (width, place) = declared.lane(param.ty, lane);
                line(&format!("ld.global.b64 %lane, [%row+{}];", 8 * cell));
                line(&format!("st.param.b{width} {place}, %lane;"));
            }
        }
        line(&format!(
            "call ({}), {name}, ({});",
            result.name,
            params.iter().map(|param| param.name).format(", ")
        ));
        for (lane, cell) in cells.result().take(program.result_type().lane_count()).enumerate() {
            let (width, place) = result.lane(program.result_type(), lane);
            line(&format!("ld.param.b{width} %lane, {place};"));
            line(&format!("st.global.b64 [%row+{}], %lane;", 8 * cell));
        }
        line("}");
        line(&format!("$after{index}:"));
    }
    Some(text + "\tret;\n}\n")
}
