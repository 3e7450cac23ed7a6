//! The OpenCL built-ins that the translator calls in IR that comes back from SPIR-V: their mangled
//! names, and definitions with which such IR can run on a CPU.

use canonball_ir::{Classes, Float, IntOp, IntPredicate, MathOp, Op, Resize, Scalar, SignOp, Type};
use itertools::Itertools;

use super::spelling::suffix;

/// Stands for `signbit`, which is this comparison of a float's bits with zero.
pub(super) const SIGN_TEST: Op = Op::ICmp(IntPredicate::Slt);

/// These answer in an integer: 1 for a scalar, and all ones in a vector's lane.
const TESTS: [(&str, Op); 5] = [
    ("isnan", Op::IsFpClass(Classes::NAN)),
    ("isinf", Op::IsFpClass(Classes::INFINITY)),
    ("isfinite", Op::IsFpClass(Classes::NAN.union(Classes::INFINITY).complement())),
    ("isnormal", Op::IsFpClass(Classes::NORMAL)),
    ("signbit", SIGN_TEST),
];

/// An operation whose operands are all of the type `from`.
#[derive(Clone, Copy)]
pub(super) struct Builtin {
    pub(super) op: Op,
    pub(super) from: Type,
    pub(super) to: Type,
}

impl Builtin {
    /// The built-in behind `symbol`, whose result is `to`.
    pub(super) fn named(symbol: &str, to: Type) -> Option<Self> {
        let rest = symbol.strip_prefix("_Z")?;
        let name = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let name = name.get(..rest[..rest.len() - name.len()].parse().ok()?)?;
        let integer = [IntOp::SMin, IntOp::SMax, IntOp::UMin, IntOp::UMax].map(Op::Int);
        let same_type = Op::from_opencl_name(name).into_iter().chain(integer).map(|op| (op, to));
        let on_floats = Float::ALL.into_iter().flat_map(|float| {
            let conversion =
                if float.width() < to.scalar.width() { MathOp::FpExt } else { MathOp::FpTrunc };
            let ops = TESTS.map(|(_, test)| test).into_iter().chain([Op::Math(conversion)]);
            ops.map(move |op| (op, to.with_scalar(Scalar::Float(float))))
        });
        let mut candidates = same_type.chain(on_floats).map(|(op, from)| Self { op, from, to });
        candidates.find(|builtin| builtin.symbol().is_some_and(|own| own == symbol))
    }

    pub(super) const fn is_test(self) -> bool {
        matches!(self.op, Op::IsFpClass(_) | SIGN_TEST)
    }

    /// How a test's truth becomes its integer.
    pub(super) const fn answer(self) -> Op {
        Op::Resize(if self.to.is_vector() { Resize::SExt } else { Resize::ZExt })
    }

    pub(super) fn arity(self) -> usize {
        self.op.arity().filter(|_| !self.is_test()).unwrap_or(1)
    }

    /// Its Itanium name, if OpenCL has it.
    pub(super) fn symbol(self) -> Option<String> {
        let (Self { op, from, to }, arity) = (self, self.arity());
        let name = match op {
            Op::Math(MathOp::FpExt | MathOp::FpTrunc) if to.is_vector() => {
                format!("convert_{}{}", to.scalar, to.lanes)
            }
            Op::Math(MathOp::FpExt | MathOp::FpTrunc) => format!("convert_{}", to.scalar),
            Op::Int(_) => op.name()[1..].to_owned(),
            _ => TESTS
                .iter()
                .find(|test| test.1 == op)
                .map(|test| test.0)
                .or(op.opencl_name())?
                .to_owned(),
        };
        let is_signed = matches!(op, Op::Int(IntOp::SMin | IntOp::SMax));
        let scalar = match from.scalar {
            Scalar::Float(float) => ["Dh", "f", "d"][float as usize],
            Scalar::Int(width) => {
                let size = [8, 16, 32, 64].iter().position(|&known| known == width)?;
                (if is_signed { ["c", "s", "i", "l"] } else { ["h", "t", "j", "m"] })[size]
            }
        };
        let operands = match from.is_vector() {
            true => format!("Dv{}_{scalar}{}", from.lanes, "S_".repeat(arity - 1)),
            false => scalar.repeat(arity),
        };
        let is_typed =
            if self.is_test() { !to.is_float() } else { op.accepts(&vec![from; arity], to) };
        is_typed.then(|| format!("_Z{}{name}{operands}", name.len()))
    }

    /// Its definition and the declaration that this needs, each after its symbol.
    pub(super) fn definitions(self) -> Vec<(String, String)> {
        let (Self { from, to, .. }, arity) = (self, self.arity());
        let mut body = Body::default();
        let mut result = "undef".to_owned();
        for lane in 0..to.lanes {
            let mut args = (0..arity).map(|n| format!("%a{n}")).collect_vec();
            if from.is_vector() {
                body.map(&mut args, |arg| format!("extractelement {from} {arg}, i32 {lane}"));
            }
            let value = self.lane(&mut body, args);
            result = match to.is_vector() {
                true => body.emit(format!(
                    "insertelement {to} {result}, {} {value}, i32 {lane}",
                    to.scalar
                )),
                false => value,
            };
        }
        let (symbol, lines) = (self.symbol().unwrap_or_default(), body.lines.concat());
        let params = (0..arity).map(|n| format!("{from} %a{n}")).join(", ");
        let definition =
            format!("define {to} @{symbol}({params}) {{\n{lines}  ret {to} {result}\n}}\n");
        body.callee.into_iter().chain([(symbol, definition)]).collect()
    }

    fn lane(self, body: &mut Body, mut args: Vec<String>) -> String {
        let (op, from, to) = (self.op, self.from.with_lanes(1), self.to.with_lanes(1));
        let c_name = op.opencl_name().unwrap_or_default();
        match (op, from.format()) {
            (Op::Math(MathOp::FpExt | MathOp::FpTrunc), _) => {
                body.emit(format!("{} {from} {} to {to}", op.name(), args[0]))
            }
            (_, Some(float)) if self.is_test() => {
                let int = from.as_int();
                let bits = body.emit(format!("bitcast {from} {} to {int}", args[0]));
                let holds = if let Op::IsFpClass(classes) = op {
                    // Each of the four is one run of magnitudes.
                    let positive = &float.class_ranges()[..6];
                    let ranges = positive.iter().filter(|range| classes.contains(range.0));
                    let (first, last) = ranges
                        .fold((u64::MAX, 0), |(first, _), range| (first.min(range.1), range.2));
                    let magnitude =
                        body.emit(format!("and {int} {bits}, {}", float.sign_bit() - 1));
                    let offset = body.emit(format!("sub {int} {magnitude}, {first}"));
                    body.emit(format!("icmp ule {int} {offset}, {}", last - first))
                } else {
                    body.emit(format!("icmp slt {int} {bits}, 0"))
                };
                body.emit(format!("{} i1 {holds} to {to}", self.answer().name()))
            }
            // A conversion would quiet a NaN, so the sign is handled as C does it, on the bits.
            (Op::Sign(_), _) => {
                let (int, low_bits) = (from.as_int(), from.scalar.mask() >> 1);
                body.map(&mut args, |arg| format!("bitcast {from} {arg} to {int}"));
                let mut bits = body.emit(format!("and {int} {}, {low_bits}", args[0]));
                if op == Op::Sign(SignOp::CopySign) {
                    let sign = body.emit(format!("and {int} {}, {}", args[1], !low_bits as i64));
                    bits = body.emit(format!("or {int} {bits}, {sign}"));
                }
                body.emit(format!("bitcast {int} {bits} to {to}"))
            }
            (_, None) => body.call(format!("llvm.{}.{}", op.name(), suffix(to)), to, &args),
            (_, Some(Float::Single)) => body.call(format!("{c_name}f"), to, &args),
            (_, Some(Float::Double)) => body.call(c_name.to_owned(), to, &args),
            // C has no half. Double is wide enough to hold a half fma without a second rounding.
            (_, Some(Float::Half)) => {
                body.map(&mut args, |arg| format!("fpext half {arg} to double"));
                let wide = body.call(c_name.to_owned(), Type::float(Float::Double), &args);
                body.emit(format!("fptrunc double {wide} to half"))
            }
        }
    }
}

#[derive(Default)]
struct Body {
    lines: Vec<String>,
    /// The symbol and declaration of what it calls.
    callee: Option<(String, String)>,
}

impl Body {
    /// Returns the name of the instruction's value.
    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%t{}", self.lines.len());
        self.lines.push(format!("  {name} = {instruction}\n"));
        name
    }

    fn map(&mut self, values: &mut [String], instruction: impl Fn(&str) -> String) {
        values.iter_mut().for_each(|value| *value = self.emit(instruction(value)));
    }

    /// `nobuiltin` keeps `llc` from putting its own expansion in the library's place.
    fn call(&mut self, symbol: String, ty: Type, args: &[String]) -> String {
        let declaration =
            format!("declare {ty} @{symbol}({})\n", args.iter().map(|_| ty).join(", "));
        let args = args.iter().map(|arg| format!("{ty} {arg}")).join(", ");
        let value = self.emit(format!("call {ty} @{symbol}({args}) nobuiltin"));
        self.callee = Some((symbol, declaration));
        value
    }
}
