//! Finds what a module defines, and checks that it is whole.

use std::{collections::BTreeMap, ops::Range};

use foldhash::HashMap;

use super::{
    attributes::FunctionAttributes,
    tokens::{Cursor, Kind},
};
use crate::{Unreadable, cursor::Tokens, unreadable::Result};

/// The words that can start an entity, besides those that are read.
const OTHER_ENTITIES: [&str; 5] =
    ["source_filename", "module", "uselistorder", "uselistorder_bb", "deplibs"];

/// Numbers of tokens.
pub(super) struct Definition<'a> {
    pub(super) name: &'a str,
    /// From `define` to the closing brace.
    pub(super) tokens: Range<usize>,
    /// What follows the parameters.
    pub(super) attributes: usize,
    /// The opening brace.
    pub(super) body: usize,
}

#[derive(Default)]
pub(crate) struct Module<'a> {
    pub(super) tokens: Tokens<'a, Kind>,
    pub(super) definitions: Vec<Definition<'a>>,
    pub(super) by_name: HashMap<&'a str, usize>,
    /// The tokens of each `declare`, by its name.
    pub(super) declarations: BTreeMap<&'a str, Range<usize>>,
    /// The token after the `=` of each global variable.
    pub(super) globals: HashMap<&'a str, usize>,
    /// LLVM takes a group that is never defined to be empty.
    pub(super) groups: HashMap<&'a str, Result<FunctionAttributes>>,
    /// The tokens between the braces of each.
    pub(super) group_tokens: HashMap<&'a str, Range<usize>>,
    /// The token after the `=` of each named type and metadata node.
    entities: HashMap<&'a str, usize>,
    pub(crate) triple: Option<&'a str>,
    source_file: &'a str,
    pub(super) is_big_endian: bool,
}

impl<'a> Module<'a> {
    pub(crate) fn index(source: &'a str) -> Result<Self> {
        let tokens = Tokens::of(source);
        let mut module = Self::default();
        let mut cursor = tokens.cursor(0);
        while !cursor.is_at_end() {
            module.entity(&mut cursor)?;
        }
        Ok(Self { tokens, ..module })
    }

    fn entity(&mut self, cursor: &mut Cursor<'_, 'a>) -> Result<()> {
        let (start, first) = (*cursor, cursor.advance());
        let mut declared = None;
        match first.text {
            "define" => {
                let (name, attributes) = (signature(cursor)?, cursor.position);
                while cursor.peek().text != "{" {
                    if cursor.is_at_end() || matches!(cursor.peek().text, "define" | "declare") {
                        return Err(cursor.expected("the function's body"));
                    }
                    cursor.skip_attribute()?;
                }
                let body = cursor.position;
                cursor.skip()?;
                if self.by_name.insert(name, self.definitions.len()).is_some() {
                    return Err(start.malformed(format!("@{name:.40} is defined twice")));
                }
                self.definitions.push(Definition {
                    name,
                    tokens: start.position..cursor.position,
                    attributes,
                    body,
                });
            }
            "declare" => declared = Some(signature(cursor)?),
            "attributes" => {
                let name = cursor.take(Kind::Group)?;
                cursor.expect("=")?;
                self.groups.insert(name, group(*cursor));
                let first = cursor.position + 1;
                cursor.skip()?;
                self.group_tokens.insert(name, first..cursor.position - 1);
            }
            "target" => {
                let key = cursor.take(Kind::Word)?;
                cursor.expect("=")?;
                let value = cursor.take(Kind::Quoted)?;
                match key {
                    "triple" => self.triple = Some(value),
                    _ => self.is_big_endian = value.split('-').any(|part| part == "E"),
                }
            }
            "source_filename" => self.source_file = cursor.peek_past(1).name(),
            _ if OTHER_ENTITIES.contains(&first.text) => {}
            _ if first.text.starts_with(['%', '@', '!', '$', '^']) => {
                while first.kind == Kind::Word
                    && !cursor.starts_a_line()
                    && cursor.peek().text != "="
                {
                    cursor.skip()?;
                }
                cursor.expect("=")?;
                if cursor.is_at_end() {
                    return Err(cursor.expected("a definition"));
                }
                self.globals
                    .extend((first.kind == Kind::Global).then(|| (first.name(), cursor.position)));
                if matches!(first.kind, Kind::Local | Kind::Metadata) {
                    self.entities.insert(
                        first.text.trim_start_matches('%').trim_matches('"'),
                        cursor.position,
                    );
                }
            }
            _ => return Err(start.expected("a definition or declaration of LLVM IR")),
        }
        while first.text != "define" && !starts_an_entity(cursor) {
            cursor.skip()?;
        }
        self.declarations.extend(declared.map(|name| (name, start.position..cursor.position)));
        Ok(())
    }

    pub(super) fn definition(&self, name: &str) -> Result<&Definition<'a>> {
        let index =
            self.by_name.get(name).ok_or_else(|| Unreadable::outside("a missing function"))?;
        Ok(&self.definitions[*index])
    }

    /// There is at least one of the `tokens`.
    pub(super) fn bytes_of(&self, tokens: Range<usize>) -> Range<usize> {
        let last = self.tokens.cursor(tokens.end - 1).peek();
        self.tokens.cursor(tokens.start).peek().at..last.at + last.text.len()
    }

    /// The line that the `!dbg` of the instruction or the definition at this byte names, unless that is in
    /// a header.
    pub(super) fn debug_line(&self, at: usize) -> Option<usize> {
        let (_, rest) = self.tokens.source.get(at..)?.lines().next()?.split_once("!dbg ")?;
        let field = |node: &str, label: &str| {
            let mut cursor = self.metadata(node)?;
            while !cursor.eat(label) {
                (!matches!(cursor.advance().text, ")" | "")).then_some(())?;
            }
            Some(cursor.peek().text)
        };
        let node = rest.split([' ', ',']).next()?;
        let file = field(node, "file:").or_else(|| field(field(node, "scope:")?, "file:"))?;
        let is_own = field(file, "filename:")?.trim_matches('"').ends_with(self.source_file);
        field(node, "line:")?.parse().ok().filter(|&line| is_own && line > 0)
    }

    /// A number from which no metadata node has one.
    pub(super) fn unused_metadata(&self) -> u64 {
        let numbers = self.entities.keys().filter_map(|name| name.strip_prefix('!')?.parse().ok());
        numbers.max().map_or(0, |last: u32| u64::from(last) + 1)
    }

    pub(super) fn named_type(&self, name: &str) -> Option<Cursor<'_, 'a>> {
        self.entities.get(name).map(|&position| self.tokens.cursor(position + 1))
    }

    /// By its name, with the `!`.
    pub(super) fn metadata(&self, name: &str) -> Option<Cursor<'_, 'a>> {
        self.entities.get(name).map(|&position| self.tokens.cursor(position))
    }
}

/// Skips to the end of a function's parameters, and returns its name.
fn signature<'a>(cursor: &mut Cursor<'_, 'a>) -> Result<&'a str> {
    while cursor.peek().kind != Kind::Global && !matches!(cursor.peek().text, "" | "define") {
        cursor.skip()?;
    }
    let name = cursor.take(Kind::Global)?;
    if cursor.peek().text != "(" {
        return Err(cursor.expected("`(`"));
    }
    cursor.skip().map(|()| name)
}

fn group(mut cursor: Cursor) -> Result<FunctionAttributes> {
    let mut attributes = FunctionAttributes::default();
    cursor.expect("{")?;
    while !cursor.eat("}") {
        attributes.read(&mut cursor)?;
    }
    Ok(attributes)
}

fn starts_an_entity(cursor: &Cursor) -> bool {
    let token = cursor.peek();
    let is_named = matches!(token.kind, Kind::Local | Kind::Global | Kind::Metadata);
    matches!(token.text, "" | "define" | "declare" | "attributes")
        || cursor.starts_a_line()
            && (OTHER_ENTITIES.contains(&token.text) || token.text.starts_with(['$', '^']))
        || is_named && cursor.peek_past(1).text == "="
        || token.text == "target" && cursor.peek_past(2).text == "="
}
