//! The module that lets native code be called: one caller for each signature, and the OpenCL
//! built-ins. It is compiled apart from the programs, by the same `llc` with the same flags, so the
//! two agree on the calling convention and the compiler under test never sees an input.

use std::{collections::BTreeMap, hash::BuildHasher};

use canonball_ir::{Literal, Program, Scalar, Type};
use foldhash::fast::FixedState;
use itertools::Itertools;

use super::{Form, Module, Style, spelling, write_call::write_call, write_module};
pub use crate::calling::Convention;

/// The words to take out of IR before it is compiled for a CPU. The harness calls by the C
/// convention; and given any other, `llc -O0` falls back to a selector that folds `x * 1.0`.
pub const SPIR_CONVENTIONS: [&str; 2] = [" spir_kernel", " spir_func"];

/// A compiled function that the harness calls.
pub struct Callee<'p> {
    pub name: String,
    /// What it was made of.
    pub source: &'p Program,
    pub convention: Convention,
}

impl Callee<'_> {
    /// The name of the function `void caller(void *program, void *arguments, void *result)`.
    pub fn caller(&self) -> String {
        let types = self.source.signature().map(spelling::suffix);
        let (attributes, interface) = (&self.convention.attributes, self.source.interface());
        let target = match interface {
            Some(_) => Some(FixedState::default().hash_one((&self.convention, interface))),
            None => (!attributes.is_empty()).then(|| FixedState::default().hash_one(attributes)),
        };
        let target = target.map(|hash| format!("{hash:x}"));
        format!(
            "{}_{}",
            if self.convention.stores_result { "launch" } else { "call" },
            types.chain(target).join("_")
        )
    }
}

/// The bytes that a value takes among the arguments, which follow each other without padding.
pub const fn size_of(ty: Type) -> usize {
    ty.width().div_ceil(8) as usize
}

/// Appends a value as a little-endian machine stores it, with the lanes' bits end to end.
pub fn pack(ty: Type, lanes: impl Iterator<Item = u64>, bytes: &mut Vec<u8>) {
    let (mut pending, mut count) = (0u128, 0);
    for lane in lanes {
        pending |= u128::from(lane) << count;
        count += ty.scalar.width();
        let whole = count / 8;
        bytes.extend(&pending.to_le_bytes()[..whole as usize]);
        (pending, count) = (pending >> (8 * whole), count % 8);
    }
    if count > 0 {
        bytes.push(pending as u8);
    }
}

pub fn pack_all(values: &[Literal]) -> Vec<u8> {
    let mut bytes = Vec::new();
    values.iter().for_each(|value| pack(value.ty, value.bits(), &mut bytes));
    bytes
}

/// One lane of a value that [`pack`] laid out.
pub fn unpack(scalar: Scalar, bytes: &[u8], lane: usize) -> u64 {
    let first_bit = lane * scalar.width() as usize;
    let covering = bytes[first_bit / 8..].iter().take(9).rev();
    let window = covering.fold(0u128, |window, &byte| window << 8 | u128::from(byte));
    (window >> (first_bit % 8)) as u64 & scalar.mask()
}

/// The harness for `callees`, which a route has turned into the IR `compiled`.
pub fn write(callees: &[Callee], compiled: &str) -> String {
    parts(callees, compiled).join("\n")
}

/// The same in parts. A harness that has them all serves too, whatever else it has.
pub fn parts(callees: &[Callee], compiled: &str) -> Vec<String> {
    let mut callers = BTreeMap::new();
    for callee in callees {
        callers.entry(callee.caller()).or_insert_with(|| caller(callee));
    }
    let declarations = compiled.lines().filter(|line| line.starts_with("declare")).join("\n");
    let builtins = Module::index(&declarations).map(|module| module.builtins().collect_vec());
    let builtins =
        builtins.iter().flatten().filter(|(_, program)| Form::Function.expresses(program));
    let builtins = builtins.map(|(symbol, program)| ((*symbol).to_owned(), program));
    let routines = compiled.contains("bfloat").then(|| include_str!("bfloat.ll").to_owned());
    let builtins = Some(builtins.collect_vec()).filter(|all| !all.is_empty());
    callers
        .into_values()
        .chain(routines)
        .chain(builtins.map(|all| write_module(&all, Style::STORED)))
        .collect()
}

fn caller(callee: &Callee) -> String {
    let (name, program, attributes) =
        (callee.caller(), callee.source, &callee.convention.attributes);
    let mut text = format!("define void @{name}(i8* %program, i8* %in, i8* %out){attributes} {{\n");
    let (mut offset, mut arguments, result) = (0, Vec::new(), program.result_type());
    for (n, ty) in program.param_types().enumerate() {
        text += &format!("  %at{n} = getelementptr i8, i8* %in, i64 {offset}\n");
        text += &format!("  %cell{n} = bitcast i8* %at{n} to {ty}*\n");
        text += &format!("  %arg{n} = load {ty}, {ty}* %cell{n}, align 1\n");
        arguments.push(format!("%arg{n}"));
        offset += size_of(ty);
    }
    text += &write_call(program, &callee.convention, &arguments, |ty| {
        (Some(format!("%callee = bitcast i8* %program to {ty}*")), "%callee".into())
    });
    text + &format!(
        "  %cell = bitcast i8* %out to {result}*\n  store {result} %result, {result}* %cell, align 1\n  ret void\n}}\n"
    )
}
