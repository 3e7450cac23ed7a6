//! The SPIR kernel that runs a module's functions on [`Cells`], for a route that ends on a device.

use std::fmt::Write;

use canonball_ir::Type;
use itertools::Itertools;

use crate::{Cells, KERNEL_NAME, Named};

pub(super) const GLOBAL_ID: &str = "i64 @_Z13get_global_idj(i32)";
pub(super) const CELLS: &str = "i64 addrspace(1)*";

pub(super) fn kernel(programs: &[Named]) -> String {
    let cells = Cells::of(programs.iter().map(|(_, program)| *program));
    let mut body = Body::default();
    let id = body.value("call spir_func i64 @_Z13get_global_idj(i32 0)".into());
    let first = body.value(format!("mul i64 {id}, {}", cells.per_row()));
    let row = body.value(format!("getelementptr i64, {CELLS} %cells, i64 {first}"));
    let address =
        |body: &mut Body, cell| body.value(format!("getelementptr i64, {CELLS} {row}, i64 {cell}"));
    let selector = body.value(format!("load i64, {CELLS} {row}"));
    for (index, (name, program)) in programs.iter().enumerate() {
        let own = Cells::selector(index, program.result_type().scalar);
        let is_chosen = body.value(format!("icmp eq i64 {selector}, {own}"));
        body.text += &format!(
            "  br i1 {is_chosen}, label %call{index}, label %after{index}\ncall{index}:\n"
        );
        let (mut next, mut arguments) = (cells.arguments(), Vec::new());
        for ty in program.param_types() {
            let (mut whole, scalar) = ("undef".to_owned(), ty.with_lanes(1));
            for (lane, cell) in next.by_ref().take(ty.lane_count()).enumerate() {
                let address = address(&mut body, cell);
                let word = body.value(format!("load i64, {CELLS} {address}"));
                let bits = body.cast("trunc", word, Type::int(64), scalar.as_int());
                let value = body.cast("bitcast", bits, scalar.as_int(), scalar);
                whole = match ty.is_vector() {
                    true => body
                        .value(format!("insertelement {ty} {whole}, {scalar} {value}, i32 {lane}")),
                    false => value,
                };
            }
            arguments.push(format!("{ty} {whole}"));
        }
        let (ty, scalar) = (program.result_type(), program.result_type().with_lanes(1));
        let result =
            body.value(format!("call spir_func {ty} @{name}({})", arguments.iter().format(", ")));
        for (lane, cell) in cells.result().take(ty.lane_count()).enumerate() {
            let value = match ty.is_vector() {
                true => body.value(format!("extractelement {ty} {result}, i32 {lane}")),
                false => result.clone(),
            };
            let bits = body.cast("bitcast", value, scalar, scalar.as_int());
            let (word, address) =
                (body.cast("zext", bits, scalar.as_int(), Type::int(64)), address(&mut body, cell));
            body.text += &format!("  store i64 {word}, {CELLS} {address}\n");
        }
        body.text += &format!("  ret void\nafter{index}:\n");
    }
    format!(
        "define spir_kernel void @{KERNEL_NAME}({CELLS} %cells) {{\n{}  ret void\n}}\n",
        body.text
    )
}

#[derive(Default)]
struct Body {
    text: String,
    values: usize,
}

impl Body {
    fn value(&mut self, instruction: String) -> String {
        self.values += 1;
        writeln!(self.text, "  %c{} = {instruction}", self.values)
            .expect("a string takes any text");
        format!("%c{}", self.values)
    }

    fn cast(&mut self, kind: &str, value: String, from: Type, to: Type) -> String {
        if from == to { value } else { self.value(format!("{kind} {from} {value} to {to}")) }
    }
}
