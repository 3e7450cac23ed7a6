//! Finds the functions of a module, and checks that it is whole.

use foldhash::HashMap;

use super::tokens::Kind;
use crate::{cursor::Tokens, unreadable::Result};

pub(crate) struct Module<'a> {
    pub(super) tokens: Tokens<'a, Kind>,
    /// The name and the `.func` or `.entry` token of each function with a body.
    pub(super) definitions: Vec<(&'a str, usize)>,
    pub(super) by_name: HashMap<&'a str, usize>,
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
}
