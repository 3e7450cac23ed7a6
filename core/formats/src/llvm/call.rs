//! Reads a call: of an intrinsic, of a library function, or of another function in the module.

use canonball_ir::{Classes, Flags, IntOp, IntPredicate, MathOp, Op, ToIntOp, Type};

use super::{
    amdgcn, builtin,
    constant::Value,
    function::{Reader, flagged},
    nvvm,
    spelling::{self, Layout, without_types},
    tokens::{Cursor, Kind},
    types::Shape,
};
use crate::{library, lift::Expr, unreadable::Result};

/// Intrinsics that change no result, by the start of their names.
const IGNORED: [&str; 5] =
    ["dbg.", "donothing", "experimental.noalias.scope.decl", "fake.use", "sideeffect"];

/// The words that start a constant, and so end an argument's attributes.
const CONSTANTS: [&str; 18] = [
    "true",
    "false",
    "undef",
    "poison",
    "zeroinitializer",
    "splat",
    "null",
    "none",
    "c",
    "getelementptr",
    "ptrtoint",
    "inttoptr",
    "ptrtoaddr",
    "icmp",
    "fcmp",
    "addrspacecast",
    "blockaddress",
    "extractelement",
];

impl<'a> Reader<'_, 'a> {
    /// Also says whether it has a value.
    pub(super) fn call(&mut self) -> Result<(Value<'a>, bool)> {
        let flags = self.flags();
        let promise = self.cursor.promise(Cursor::is_at_type)?;
        let result = self.cursor.shape(self.module)?;
        let callee = self.cursor;
        if callee.peek().kind != Kind::Global && !callee.is_at_end() {
            return Err(callee.outside("an indirect call or inline assembly"));
        }
        let symbol = self.cursor.take(Kind::Global)?;
        let intrinsic =
            symbol.strip_prefix("llvm.").or(symbol.strip_prefix("canonball.")).map(without_types);
        let unknown = || {
            callee.outside(format!(
                "a call of {:.60}",
                intrinsic.map_or(symbol.into(), |name| format!("llvm.{name}"))
            ))
        };

        let expr =
            if intrinsic.is_some_and(|name| IGNORED.iter().any(|start| name.starts_with(start))) {
                self.cursor.skip().map(|()| Expr::nothing())?
            } else {
                let is_defined = self.module.by_name.contains_key(symbol);
                // What is wrong with the arguments of an unknown function matters less than that it is.
                let args = self.arguments().map_err(|error| {
                    if error.is_malformed || is_defined { error } else { unknown() }
                })?;
                let flags =
                    flags | self.function_flags.when(result.number().is_some_and(Type::is_float));
                match (intrinsic, result.number()) {
                    _ if is_defined => {
                        let args = args.into_iter().map(|arg| flagged(arg.ty(), flags, arg));
                        flagged(result.number(), flags, Expr::Call(symbol, args.collect()))
                    }
                    (Some(name), _) => {
                        self::intrinsic(name, symbol, flags, &result, args).ok_or_else(unknown)?
                    }
                    _ if self.module.promising.contains(symbol) => return Err(unknown()),
                    (None, Some(ty)) if symbol.starts_with("_Z") => {
                        builtin::call(symbol, flags, ty, args).ok_or_else(unknown)?
                    }
                    (None, Some(ty)) => library::c(symbol, flags, ty, args).ok_or_else(unknown)?,
                    (None, None) => return Err(unknown()),
                }
            };
        self.call_attributes()?;
        Ok((expr.promised(promise), !matches!(result, Shape::Void)))
    }

    fn arguments(&mut self) -> Result<Vec<Value<'a>>> {
        let module = self.module;
        self.cursor.expect("(")?;
        self.cursor.list(")", |cursor| {
            let shape = cursor.shape(module)?;
            let is_value = |cursor: &Cursor| {
                let word = cursor.peek().text;
                CONSTANTS.contains(&word) || Op::from_name(word).is_some()
            };
            let promise = cursor.promise(is_value)?;
            Ok(cursor.value(&shape)?.promised(promise))
        })
    }

    /// They follow on the call's own line.
    fn call_attributes(&mut self) -> Result<()> {
        let cursor = &mut self.cursor;
        while !cursor.starts_a_line() {
            let token = cursor.peek();
            match (token.kind, token.text) {
                (_, "[") => return Err(cursor.outside("an operand bundle")),
                (_, "ret" | "br" | "switch" | "unreachable" | "store" | "call" | "tail") => break,
                (Kind::Word | Kind::Group | Kind::Quoted, _) => cursor.skip_attribute()?,
                (_, "=") => cursor.position += 1,
                _ => break,
            }
        }
        Ok(())
    }
}

fn constant(expr: &Value) -> Option<u64> {
    match expr {
        Expr::Const(literal) => literal.lanes[0].bits(),
        Expr::Promised(_, inner) => constant(inner),
        _ => None,
    }
}

fn intrinsic<'a>(
    name: &str,
    symbol: &str,
    mut flags: Flags,
    result: &Shape,
    mut args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    let Some(ty) = result.number() else { return without_a_number(name, flags, result, args) };
    if let Some(name) = name.strip_prefix("nvvm.") {
        return nvvm::call(name, flags, ty, args);
    }
    if let Some(name) = name.strip_prefix("vector.reduce.") {
        return reduction(name, flags, ty, args);
    }
    let op = match name {
        "expect" | "arithmetic.fence" | "ssa.copy" => {
            return Some(flagged(Some(ty), flags, args.into_iter().next()?));
        }
        "is.fpclass" => {
            Op::IsFpClass(Classes::from_bits(u16::try_from(constant(&args.pop()?)?).ok()?)?)
        }
        "trunc" => Op::Math(MathOp::FTrunc),
        _ if let Some(op) = name.strip_prefix("amdgcn.").and_then(amdgcn::operation) => {
            flags |= Flags::AMDGCN;
            match op {
                Op::IsFpClass(_) => {
                    Op::IsFpClass(Classes::from_bits_truncate(constant(&args.pop()?)? as u16))
                }
                op => op,
            }
        }
        "fptosi.sat" | "fptoui.sat" => {
            flags |= Flags::SAT;
            Op::from_name(name.strip_suffix(".sat")?)?
        }
        "abs" | "ctlz" | "cttz" => {
            let op = Op::from_name(name)?;
            flags |= op.llvm_flags(ty).when(constant(&args.pop()?)? == 1);
            op
        }
        // A result that does not fit is unspecified, which is what frozen poison is.
        "lround" | "llround" | "lrint" | "llrint" => {
            let op = if name.ends_with("round") { MathOp::Round } else { MathOp::Rint };
            let whole = Expr::Apply(Op::Math(op), flags, args.first()?.ty()?, args);
            // Always true, unless the operand is poison, which must not be frozen away.
            let is_defined = Expr::of(Op::IsFpClass(Classes::all()), ty.as_bool(), [whole.clone()]);
            let frozen =
                Expr::of(Op::Freeze, ty, [Expr::of(Op::ToInt(ToIntOp::FpToSi), ty, [whole])]);
            return Some(Expr::of(Op::Select, ty, [is_defined, frozen.clone(), frozen]));
        }
        "scmp" | "ucmp" => {
            let [greater, less] = if name == "scmp" {
                [IntPredicate::Sgt, IntPredicate::Slt]
            } else {
                [IntPredicate::Ugt, IntPredicate::Ult]
            };
            let holds = |predicate| {
                Expr::Apply(Op::ICmp(predicate), flags, ty.as_bool(), args.clone()).resized(
                    ty.as_bool(),
                    ty.scalar,
                    false,
                )
            };
            return Some(Expr::of(Op::Int(IntOp::Sub), ty, [holds(greater), holds(less)]));
        }
        _ if symbol.starts_with("canonball.") => Op::from_name(name)?,
        _ => Op::from_name(name)
            .filter(|&op| matches!(spelling::layout(op), Layout::Intrinsic { .. }))?,
    };
    Some(Expr::Apply(op, flags, ty, args))
}

/// The intrinsics that give a pair, or nothing.
fn without_a_number<'a>(
    name: &str,
    flags: Flags,
    result: &Shape,
    mut args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    Some(match (name, result, &args[..]) {
        ("frexp", Shape::Record(fields), _) => {
            library::frexp(flags, fields.iter().map(Shape::number), &args)?
        }
        ("assume", ..) => Expr::Apply(Op::Assume, Flags::empty(), Type::BOOL, args),
        ("lifetime.start" | "lifetime.end", ..) => Expr::Clear(args.pop()?.into()),
        ("memcpy" | "memmove", _, [to, from, size, _]) => {
            Expr::Copy(to.clone().into(), from.clone().into(), constant(size)?)
        }
        ("memset", _, [to, byte, size, _]) => {
            let size = constant(size).filter(|&size| size <= 256)?;
            let store = |offset| to.clone().plus_bytes(offset).store(byte.clone());
            Expr::Tuple((0..size).map(store).collect())
        }
        _ => return None,
    })
}

/// Lane after lane, from the start value if there is one.
fn reduction<'a>(
    name: &str,
    flags: Flags,
    ty: Type,
    mut args: Vec<Value<'a>>,
) -> Option<Value<'a>> {
    let op = match name {
        // The order is open, and shows where a lane is a signalling NaN.
        "fmin" | "fmax" if !flags.contains(Flags::NNAN) => return None,
        "fmin" => Op::Math(MathOp::MinNum),
        "fmax" => Op::Math(MathOp::MaxNum),
        "fminimum" | "fmaximum" => Op::from_name(&name[1..])?,
        _ => Op::from_name(name)?,
    };
    let vector = args.pop()?;
    let shape = vector.ty().filter(|shape| shape.scalar == ty.scalar)?;
    let lanes = (0..shape.lanes).map(|lane| vector.clone().lane(shape, lane));
    args.into_iter()
        .chain(lanes)
        .reduce(|so_far, lane| Expr::Apply(op, flags, ty, vec![so_far, lane]))
}
