//! The module that lets native code be called: one caller for each signature, and the OpenCL
//! built-ins. It is compiled apart from the programs, by the same `llc` with the same flags, so the
//! two agree on the calling convention and the compiler under test never sees an input.

use std::{collections::BTreeMap, fmt::Write};

use canonball_ir::{DenormalMode, Float, Literal, Program, Scalar, Type};
use itertools::Itertools;

use super::{Form, builtin::Builtin, spelling, tokens};

/// The words to take out of IR before it is compiled for a CPU. The harness calls by the C
/// convention; and given any other, `llc -O0` falls back to a selector that folds `x * 1.0`.
pub const SPIR_CONVENTIONS: [&str; 2] = [" spir_kernel", " spir_func"];

/// The name of the function `void caller(void *program, void *arguments, void *result)`.
pub fn caller_name(program: &Program) -> String {
    let types = program.params().iter().map(|param| param.ty);
    format!(
        "call_{}",
        [program.result_type()].into_iter().chain(types).map(spelling::suffix).join("_")
    )
}

/// The bits of x86's MXCSR that put it in the program's denormal mode, if any do. One setting
/// serves float and double, it keeps the sign, and half is computed in float, where it is normal.
pub fn mxcsr_bits(program: &Program) -> Option<u32> {
    const FLUSH_TO_ZERO: u32 = 0x8000;
    const DENORMALS_ARE_ZERO: u32 = 0x40;
    let bit = |mode, bit| match mode {
        DenormalMode::Ieee | DenormalMode::Dynamic => Some(0),
        DenormalMode::PreserveSign => Some(bit),
        DenormalMode::PositiveZero => None,
    };
    let wanted = |float| {
        let modes = program.environment().of(float);
        let bits = bit(modes.output, FLUSH_TO_ZERO)? | bit(modes.input, DENORMALS_ARE_ZERO)?;
        (float != Float::Half || bits == 0).then_some(bits)
    };
    // LangRef promises the float override only on GPUs, so the general mode must agree with it.
    program.formats().chain([Float::Double]).map(wanted).all_equal_value().ok()?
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

/// The harness for `programs`, written in `form`, which a route has turned into the IR `compiled`.
pub fn write<'p>(
    programs: impl IntoIterator<Item = &'p Program>,
    form: Form,
    compiled: &str,
) -> String {
    let mut definitions = BTreeMap::new();
    for program in programs {
        definitions.entry(caller_name(program)).or_insert_with(|| caller(program, form));
    }
    for declaration in compiled.lines().filter(|line| line.starts_with("declare")) {
        definitions
            .extend(declared_builtin(declaration).into_iter().flat_map(Builtin::definitions));
    }
    definitions.values().join("\n")
}

fn caller(program: &Program, form: Form) -> String {
    let name = caller_name(program);
    let mut text = format!("define void @{name}(i8* %program, i8* %in, i8* %out) {{\n");
    let mut line = |line: String| writeln!(text, "  {line}").expect("a string takes any text");
    let (mut offset, mut args) = (0, Vec::new());
    let result = program.result_type();
    if form != Form::Function {
        args.push(("i8*".to_owned(), "%out".to_owned()));
    }
    for (n, param) in program.params().iter().enumerate() {
        let ty = param.ty;
        line(format!("%at{n} = getelementptr i8, i8* %in, i64 {offset}"));
        line(format!("%slot{n} = bitcast i8* %at{n} to {ty}*"));
        line(format!("%arg{n} = load {ty}, {ty}* %slot{n}, align 1"));
        args.push((ty.to_string(), format!("%arg{n}")));
        offset += size_of(ty);
    }
    let types = args.iter().map(|(ty, _)| ty).join(", ");
    let args = args.iter().map(|(ty, name)| format!("{ty} {name}")).join(", ");
    match form {
        Form::Kernel { .. } => {
            line(format!("%callee = bitcast i8* %program to void ({types})*"));
            line(format!("call void %callee({args})"));
        }
        Form::Function => {
            line(format!("%callee = bitcast i8* %program to {result} ({types})*"));
            line(format!("%result = call {result} %callee({args})"));
            line(format!("%slot = bitcast i8* %out to {result}*"));
            line(format!("store {result} %result, {result}* %slot, align 1"));
        }
    }
    text + "  ret void\n}\n"
}

fn declared_builtin(declaration: &str) -> Option<Builtin> {
    let tokens = tokens::tokenize(declaration);
    let mut cursor = tokens::Cursor::new(declaration, &tokens);
    while !cursor.is_at_type() && !cursor.is_at_end() {
        cursor.skip_attribute();
    }
    let ty = cursor.ty().ok()?;
    Builtin::named(cursor.take(tokens::Kind::Global).ok()?, ty)
}
