//! A function's attributes as its module writes them, whether or not they bear on its results.

use std::ops::Range;

use super::{Module, module::Definition, tokens::Kind};

/// These stand among the attributes of a definition, and are none.
const BEFORE: [&str; 3] = ["unnamed_addr", "local_unnamed_addr", "addrspace"];
const AFTER: [&str; 8] =
    ["section", "partition", "comdat", "align", "gc", "prefix", "prologue", "personality"];

impl Module<'_> {
    /// The tokens of each attribute, or reference to a group, among the `tokens`.
    pub(super) fn each_attribute(
        &self,
        tokens: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let mut cursor = self.tokens.cursor(tokens.start);
        std::iter::from_fn(move || {
            let start = Some(cursor.position).filter(|start| tokens.contains(start))?;
            cursor.skip_attribute().ok()?;
            cursor.position += if cursor.peek().text == "=" { 2 } else { 0 };
            Some(start..cursor.position.min(tokens.end))
        })
    }

    /// With those of its groups.
    pub(super) fn attributes_of(
        &self,
        definition: &Definition,
    ) -> impl Iterator<Item = Range<usize>> {
        let first = |tokens: &Range<usize>| self.tokens.cursor(tokens.start).peek();
        self.each_attribute(definition.attributes..definition.body)
            .skip_while(move |tokens| BEFORE.contains(&first(tokens).text))
            .take_while(move |tokens| {
                first(tokens).kind != Kind::Metadata && !AFTER.contains(&first(tokens).text)
            })
            .flat_map(move |tokens| {
                self.each_attribute(match first(&tokens) {
                    group if group.kind == Kind::Group => {
                        self.group_tokens.get(group.text).cloned().unwrap_or_default()
                    }
                    _ => tokens,
                })
            })
    }
}
