//! Reads a call: of an intrinsic, of a library function, or of another function in the module.

use std::ops::Range;

use canonball_ir::{Flags, Op, Rounding, Type};

use super::{
    builtin,
    constant::{Value, bits_of},
    function::{Reader, flagged},
    intrinsic,
    spelling::without_types,
    tokens::{Cursor, Kind},
    types::Shape,
};
use crate::{library, lift::Expr, unreadable::Result};

/// Intrinsics that change no result, by the start of their names.
const IGNORED: [&str; 5] =
    ["dbg.", "donothing", "experimental.noalias.scope.decl", "fake.use", "sideeffect"];

/// The words that start a constant, and so end an argument's attributes.
const CONSTANTS: [&str; 19] = [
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
    "shufflevector",
];

impl<'a> Reader<'_, 'a> {
    /// Also says whether it has a value.
    pub(super) fn call(&mut self) -> Result<(Value<'a>, bool)> {
        let flags = self.flags();
        let promise = self.cursor.promise(Cursor::is_at_type)?;
        let result = self.cursor.result_shape(self.module)?;
        if self.cursor.peek().text == "(" {
            self.cursor.skip()?;
        }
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

        if intrinsic.is_some_and(|name| IGNORED.iter().any(|start| name.starts_with(start))) {
            self.cursor.skip().and_then(|()| self.call_attributes())?;
            return Ok((Expr::nothing(), false));
        }
        let is_defined = self.module.by_name.contains_key(symbol);
        if is_defined && self.module.header(symbol).is_ok_and(|own| own.returns != result) {
            return Err(callee.outside("a call that does not match its function"));
        }
        // What is wrong with the arguments of an unknown function matters less than that it is.
        let is_known = is_defined || intrinsic.and_then(Op::from_name).is_some();
        let (args, words) =
            self.arguments().map_err(|error| if is_known { error } else { unknown() })?;
        let attributes = self.call_attributes()?;
        let flags = flags | self.function_flags.when(result.number().is_some_and(Type::is_float));
        let expr = match intrinsic {
            _ if is_defined => {
                let args = args.into_iter().map(|arg| flagged(arg.ty(), flags, arg));
                Some(flagged(result.number(), flags, Expr::Call(symbol, args.collect())))
            }
            Some("set.rounding") => {
                self.rounding = args.first().and_then(bits_of).and_then(Rounding::from_number);
                self.rounding.map(|_| Expr::nothing())
            }
            Some(name) => match name.strip_prefix("experimental.constrained.") {
                Some(name) => {
                    intrinsic::constrained(name, flags, self.rounding, &words, &result, args)
                }
                None if name == "fptrunc.round" => {
                    intrinsic::rounded_narrowing(flags, &words, &result, args)
                }
                None => intrinsic::call(name, symbol, flags, &result, args),
            },
            None => self.library_call(symbol, flags, &result, args.clone()).or_else(|| {
                Some(flagged(
                    result.number(),
                    flags,
                    self.module.opaque_call(symbol, &result, args, attributes)?,
                ))
            }),
        };
        let expr = expr.filter(|expr| is_known || expr.is_well_typed()).ok_or_else(unknown)?;
        Ok((expr.promised(promise), !matches!(result, Shape::Void)))
    }

    fn library_call(
        &self,
        symbol: &str,
        flags: Flags,
        result: &Shape,
        args: Vec<Value<'a>>,
    ) -> Option<Value<'a>> {
        let call = |args| match symbol.starts_with("_Z") {
            true => builtin::call(symbol, flags, result.number(), args),
            false => library::c(symbol, flags, result.number()?, args),
        };
        match self.module.declaration(symbol).filter(|declared| declared.restricts()) {
            Some(declared) => Some(call(declared.promised(args))?.promised(declared.result.1)),
            None => call(args),
        }
    }

    /// Its values, and the strings of those that are metadata.
    fn arguments(&mut self) -> Result<(Vec<Value<'a>>, Vec<&'a str>)> {
        let (module, mut values, mut words) = (self.module, Vec::new(), Vec::new());
        self.cursor.expect("(")?;
        self.cursor.list(")", |cursor| {
            if cursor.eat("metadata") {
                return cursor
                    .expect("!")
                    .and_then(|()| cursor.take(Kind::Quoted))
                    .map(|word| words.push(word));
            }
            let shape = cursor.shape(module)?;
            let is_value = |cursor: &Cursor| {
                let word = cursor.peek().text;
                CONSTANTS.contains(&word) || Op::from_name(word).is_some()
            };
            let promise = cursor.promise(is_value)?;
            cursor.value(&shape, module).map(|value| values.push(value.promised(promise)))
        })?;
        Ok((values, words))
    }

    /// They follow on the call's own line.
    fn call_attributes(&mut self) -> Result<Range<usize>> {
        let (start, cursor) = (self.cursor.position, &mut self.cursor);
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
        Ok(start..cursor.position)
    }
}
