//! Writes a call of a function on its program's arguments, with each in the place where the function finds it.

use std::collections::BTreeMap;

use canonball_ir::{Area, Holder, Interface, Program, Type};
use itertools::Itertools;

use crate::calling::Convention;

/// Instructions that leave the program's result in `%result`. `callee` is given the function's type, and
/// answers with any instructions that it needs, and the operand to call.
pub(super) fn write_call(
    program: &Program,
    convention: &Convention,
    arguments: &[String],
    callee: impl FnOnce(&str) -> (Option<String>, String),
) -> String {
    let result = program.result_type();
    let Interface { inputs, output, .. } = program.interface().cloned().unwrap_or_else(|| {
        let (first, holder) =
            if convention.stores_result { (1, Holder::Pointee) } else { (0, Holder::Result) };
        let inputs =
            (first..).take(arguments.len()).map(|at| Area::at(Holder::Argument, at).place(0));
        Interface {
            inputs: inputs.collect(),
            output: Area::at(holder, 0).place(0),
            is_external: false,
        }
    });
    let given =
        inputs.iter().map(|place| place.area.position).zip(program.param_types().zip(arguments));
    let mut given: BTreeMap<usize, (Type, &String)> = given.collect();
    let (mut lines, mut passed) = (Vec::new(), BTreeMap::new());
    for &position in &convention.pointers {
        let held = given.remove(&position);
        let (ty, slot) = (held.map_or(result, |(ty, _)| ty), format!("%slot{position}"));
        lines.push(format!("{slot} = alloca {ty}, align 128"));
        lines.extend(held.map(|(_, value)| format!("store {ty} {value}, {ty}* {slot}")));
        passed.insert(position, (format!("{ty}*"), slot));
    }
    passed.extend(
        given
            .into_iter()
            .map(|(position, (ty, value))| (position, (ty.to_string(), value.clone()))),
    );

    let returns =
        if convention.returns.is_empty() { &result.to_string() } else { &convention.returns };
    let (preparation, callee) =
        callee(&format!("{returns} ({})", passed.values().map(|(ty, _)| ty).format(", ")));
    let call = format!(
        "call {returns} {callee}({})",
        passed.values().map(|(ty, value)| format!("{ty} {value}")).format(", ")
    );
    lines.extend(preparation);
    lines.extend(match output.area.holder {
        Holder::Result if returns.starts_with('{') => {
            vec![
                format!("%fields = {call}"),
                format!("%result = extractvalue {returns} %fields, {}", output.offset),
            ]
        }
        Holder::Result => vec![format!("%result = {call}")],
        _ => {
            vec![call, format!("%result = load {result}, {result}* %slot{}", output.area.position)]
        }
    });
    lines.into_iter().map(|line| format!("  {line}\n")).join("")
}
