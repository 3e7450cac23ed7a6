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
    is_big_endian: bool,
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
        let layout = tokens.windows(3).find(|tokens| tokens[0].text == "datalayout");
        let is_big_endian =
            layout.is_some_and(|tokens| tokens[2].name().split('-').any(|part| part == "E"));
        Self { source, tokens, functions, groups, is_big_endian }
    }

    pub(crate) fn function(&self, name: &str) -> Result<Program, Unreadable> {
        // A bitcast between shapes would put the lanes in another order.
        if self.is_big_endian {
            return Err(Unreadable::new("a big-endian module"));
        }
        let start =
            self.functions.get(name).ok_or_else(|| Unreadable::new("a missing function"))?;
        function::read(self, self.cursor(*start))?.lift()
    }

    /// The first of `words` that occurs in the module.
    pub(super) fn mention<'w>(&self, words: &[&'w str]) -> Option<&'w str> {
        words.iter().copied().find(|&word| self.tokens.iter().any(|token| token.text == word))
    }

    pub(super) fn group(&self, name: &str) -> Option<Cursor<'_, 'a>> {
        self.groups.get(name).map(|&start| self.cursor(start))
    }

    fn cursor(&self, start: usize) -> Cursor<'_, 'a> {
        Cursor::new(self.source, self.tokens.get(start..).unwrap_or_default())
    }
}
