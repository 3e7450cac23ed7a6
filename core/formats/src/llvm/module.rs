//! Finds the functions and attribute groups of a module.

use canonball_ir::Program;
use foldhash::HashMap;

use super::{
    function,
    tokens::{Cursor, Kind, Token, tokenize},
};
use crate::Unreadable;

pub(crate) struct Module<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    /// The token after each `define`.
    functions: HashMap<&'a str, usize>,
    /// The token after each group's opening brace.
    groups: HashMap<&'a str, usize>,
}

impl<'a> Module<'a> {
    pub(crate) fn index(source: &'a str) -> Self {
        let tokens = tokenize(source);
        let (mut functions, mut groups) = (HashMap::default(), HashMap::default());
        let mut definition = None;
        for (at, token) in tokens.iter().enumerate() {
            match token.kind {
                Kind::Word if token.text == "define" => definition = Some(at + 1),
                Kind::Global => functions.extend(definition.take().map(|at| (token.name(), at))),
                Kind::Group if at > 0 && tokens[at - 1].text == "attributes" => {
                    groups.insert(token.text, at + 3);
                }
                _ => {}
            }
        }
        Self { source, tokens, functions, groups }
    }

    pub(crate) fn function(&self, name: &str) -> Result<Program, Unreadable> {
        let start =
            self.functions.get(name).ok_or_else(|| Unreadable::new("a missing function"))?;
        function::read(self, self.cursor(*start))?.lift()
    }

    pub(super) fn group(&self, name: &str) -> Option<Cursor<'_, 'a>> {
        self.groups.get(name).map(|&start| self.cursor(start))
    }

    fn cursor(&self, start: usize) -> Cursor<'_, 'a> {
        Cursor::new(self.source, self.tokens.get(start..).unwrap_or_default())
    }
}
