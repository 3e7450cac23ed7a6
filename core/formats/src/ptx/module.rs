//! Finds the functions of a module, and checks that it is whole.

use canonball_ir::Program;
use foldhash::HashMap;

use super::{function, kernel::Declaration, tokens::Kind};
use crate::{Lifted, Unreadable, cursor::Tokens, lift, unreadable::Result};

pub(crate) struct Module<'a> {
    tokens: Tokens<'a, Kind>,
    /// The name and the `.func` or `.entry` token of each function with a body.
    definitions: Vec<(&'a str, usize)>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> Module<'a> {
    pub(crate) fn index(source: &'a str) -> Result<Self> {
        let (tokens, mut definitions) = (Tokens::of(source), Vec::new());
        let mut cursor = tokens.cursor(0);
        cursor.expect(".version")?;
        while !cursor.is_at_end() {
            let start = cursor.position;
            if !(cursor.eat(".func") || cursor.eat(".entry")) {
                cursor.skip()?;
                continue;
            }
            let mut name = None;
            while !matches!(cursor.peek().text, "{" | ";") {
                let token = cursor.peek();
                name = name.or((token.kind == Kind::Word && !token.text.starts_with('.'))
                    .then_some(token.text));
                cursor.skip()?;
            }
            definitions
                .extend(name.filter(|_| cursor.peek().text == "{").map(|name| (name, start)));
            cursor.skip()?;
        }
        Ok(Self { by_name: definitions.iter().copied().collect(), tokens, definitions })
    }

    pub(crate) const fn text(&self) -> &str {
        self.tokens.source
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = (&str, usize)> {
        self.definitions.iter().map(|&(name, start)| (name, self.tokens.cursor(start).peek().at))
    }

    /// The result of a function, and then its parameters.
    pub(super) fn parameters(&self, name: &str) -> Option<Vec<Declaration<'a>>> {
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

    /// PTX passes mere bits, so the types are those of the `source` where there is one.
    pub(crate) fn lift(&self, name: &str, source: Option<&Program>) -> Result<Lifted> {
        let start =
            self.by_name.get(name).ok_or_else(|| Unreadable::outside("a missing function"))?;
        let draft = function::read(self.tokens.cursor(*start), source)?;
        lift::lift(&draft, None, &|_| Err(Unreadable::outside("a call")))
    }
}
