//! Functions that a module only declares. LLVM's tests call such a one to use a value, or to get one.

use std::ops::Range;

use canonball_ir::Promise;

use super::{
    Module,
    constant::Value,
    tokens::{Cursor, Kind},
    types::Shape,
};
use crate::lift::Expr;

/// With one of these, a tool may drop a call or merge two.
const EFFECTS: [&str; 6] =
    ["memory", "readnone", "readonly", "writeonly", "argmemonly", "speculatable"];

pub(super) struct Declaration {
    pub(super) result: (Shape, Promise),
    pub(super) params: Vec<(Shape, Promise)>,
    is_variadic: bool,
    /// The tokens that follow those.
    attributes: Range<usize>,
}

impl<'a> Module<'a> {
    pub(super) fn declaration(&self, symbol: &str) -> Option<Declaration> {
        let tokens = self.declarations.get(symbol)?;
        let mut cursor = self.tokens.cursor(tokens.start + 1);
        while cursor.peek().kind == Kind::Metadata {
            cursor.advance();
        }
        let promise = cursor.promise(Cursor::is_at_type).ok()?;
        let result = (cursor.shape(self).ok()?, promise);
        cursor.position += 2;
        let mut is_variadic = false;
        let params = cursor.list(")", |cursor| {
            if cursor.eat("...") {
                is_variadic = true;
                return Ok(None);
            }
            let param = (cursor.shape(self)?, cursor.promise(|_| false)?);
            cursor.position += usize::from(cursor.peek().kind == Kind::Local);
            Ok(Some(param))
        });
        let params = params.ok()?.into_iter().flatten().collect();
        Some(Declaration { result, params, is_variadic, attributes: cursor.position..tokens.end })
    }

    /// Whether one of the `words` is among these attributes, or in their groups.
    pub(super) fn has_attribute(&self, tokens: Range<usize>, words: &[&str]) -> bool {
        let token = |at| self.tokens.cursor(at).peek();
        let in_groups =
            tokens.clone().filter_map(|at| self.group_tokens.get(token(at).text).cloned());
        in_groups.flatten().chain(tokens).any(|at| words.contains(&token(at).text))
    }

    /// For a callee that only takes numbers, or only gives one. Any other may be a library function that a
    /// tool knows and Canonball does not.
    pub(super) fn opaque_call(
        &self,
        symbol: &str,
        result: &Shape,
        args: Vec<Value<'a>>,
        call_attributes: Range<usize>,
    ) -> Option<Value<'a>> {
        let declared = self.declaration(symbol)?;
        let types = declared.params.iter().map(|(shape, _)| shape.number().map(Some));
        let fixed = if declared.is_variadic { declared.params.len() } else { args.len() };
        let is_plain = declared.result.0 == *result
            && types.eq(args.iter().take(fixed).map(|arg| Some(arg.ty())))
            && args.iter().all(|arg| arg.ty().is_some())
            && !symbol.contains(';')
            && !self.has_attribute(call_attributes.clone(), &EFFECTS)
            && ![call_attributes, declared.attributes.clone()]
                .into_iter()
                .any(|own| self.has_attribute(own, &["noreturn"]));
        let is_pure =
            is_plain.then(|| self.has_attribute(declared.attributes.clone(), &EFFECTS))?;
        let args = declared.promised(args);
        match *result {
            Shape::Void if is_pure => Some(Expr::Tuple(args)),
            Shape::Void => Some(Expr::Observe(symbol.into(), args)),
            Shape::Number(ty) if args.is_empty() => Some(
                Expr::Supply { callee: symbol.into(), ty, is_pure }.promised(declared.result.1),
            ),
            _ => None,
        }
    }
}

impl Declaration {
    /// Whether some bits break one of its promises.
    pub(super) fn restricts(&self) -> bool {
        self.params.iter().chain([&self.result]).any(|(_, promise)| promise.restricts())
    }

    pub(super) fn promised<'a>(&self, args: Vec<Value<'a>>) -> Vec<Value<'a>> {
        let promises =
            self.params.iter().map(|param| param.1).chain(std::iter::repeat(Promise::NONE));
        args.into_iter().zip(promises).map(|(arg, promise)| arg.promised(promise)).collect()
    }
}
