//! The kernel that runs a module's functions on [`Cells`], each thread on its own row. It declares
//! parameters in the functions' own words, so it can follow what any release of `llc` wrote.

use std::fmt::Write;

use canonball_ir::Type;
use itertools::Itertools;

use super::{
    Module,
    function::{self, in_memory},
};
use crate::{Cells, KERNEL_NAME, Named};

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

/// The end of `module`, if that is a kernel from [`kernel_for`].
pub fn kernel_in(module: &str) -> Option<&str> {
    module.find(COMMENT).map(|start| &module[start..])
}

impl<'a> Module<'a> {
    /// The result of a function, and then its parameters.
    fn parameters(&self, name: &str) -> Option<Vec<Declaration<'a>>> {
        let (mut cursor, mut declarations) =
            (self.tokens.cursor(*self.by_name.get(name)?), Vec::new());
        while cursor.peek().text != "{" {
            if cursor.peek().text != ".param" {
                cursor.advance();
                continue;
            }
            let start = cursor.peek().at;
            let (name, scalar, _) = function::parameter(&mut cursor).ok()?;
            let text = self.tokens.source[start..cursor.peek().at].trim_end();
            declarations.push(Declaration { text, name, scalar });
        }
        Some(declarations)
    }

    /// Its text, with a kernel for the `functions` in place of any that it got from here before.
    pub(crate) fn with_kernel(&self, functions: &[Named]) -> String {
        let own = self.tokens.source.split(COMMENT).next().unwrap_or_default();
        own.trim_start_matches('\u{feff}').to_owned()
            + &kernel_for(own, functions).unwrap_or_default()
    }
}

/// `None` unless `module` has a function for each of the `programs`.
pub fn kernel_for(module: &str, programs: &[Named]) -> Option<String> {
    let (module, cells) =
        (Module::index(module).ok()?, Cells::of(programs.iter().map(|(_, program)| *program)));
    let mut text = format!("{COMMENT}.visible .entry {KERNEL_NAME}(.param .u64 cells)\n{{\n");
    let mut line = |line: &str| writeln!(text, "\t{line}").expect("a string takes any text");
    PROLOGUE.iter().for_each(|instruction| line(&format!("{instruction};")));
    line(&format!("mad.wide.u32 %row, %thread, {}, %row;", 8 * cells.per_row()));
    line("ld.global.u32 %selector, [%row+0];");
    for (index, (name, program)) in programs.iter().enumerate() {
        let declarations = module.parameters(name)?;
        let (result, params) = declarations
            .split_first()
            .filter(|(_, params)| params.len() == program.params().len())?;
        line(&format!(
            "setp.ne.u32 %is_another, %selector, {};",
            Cells::selector(index, program.result_type().scalar)
        ));
        line(&format!("@%is_another bra $after{index};"));
        line("{");
        declarations.iter().for_each(|declaration| line(&format!("{};", declaration.text)));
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

/// A parameter or a result, as its function declares it.
struct Declaration<'a> {
    text: &'a str,
    name: &'a str,
    /// Unless it is an array of bytes.
    scalar: Option<Type>,
}

impl Declaration<'_> {
    /// Its width and address. A scalar is moved whole, however little of it the type takes.
    fn lane(&self, ty: Type, lane: usize) -> (u32, String) {
        let width = self.scalar.unwrap_or(in_memory(ty)).scalar.width();
        (width, format!("[{}+{}]", self.name, lane * width as usize / 8))
    }
}
