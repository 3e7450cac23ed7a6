//! Part of a user's module, for a tool. Every line stays where it was, so the tool's messages point
//! into the user's file.

use std::{borrow::Cow, ops::Range};

use super::{Module, tokens::Kind};

/// A function must stay visible, or a tool may drop it or fit it to its callers. And the harness
/// calls it as C would, with no promise about the spare bits of an argument.
const STRIPPED: [&str; 20] = [
    "internal",
    "private",
    "available_externally",
    "linkonce",
    "linkonce_odr",
    "weak",
    "weak_odr",
    "hidden",
    "protected",
    "signext",
    "zeroext",
    "inreg",
    "fastcc",
    "coldcc",
    "spir_func",
    "ptx_device",
    "amdgpu_gfx",
    "spir_kernel",
    "ptx_kernel",
    "amdgpu_kernel",
];

impl Module<'_> {
    /// With the functions `names`, and those that they refer to.
    pub(crate) fn excerpt(&self, names: &[&str]) -> String {
        let mut is_kept = vec![false; self.definitions.len()];
        let mut pending: Vec<_> =
            names.iter().filter_map(|name| self.by_name.get(name).copied()).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_kept[index], true) {
                pending.extend(self.mentions(self.definitions[index].tokens.clone()));
            }
        }
        // What a global or metadata refers to must stay defined, and numbered names consecutive.
        let mut is_needed: Vec<_> =
            self.definitions.iter().map(|d| d.name.parse::<u64>().is_ok()).collect();
        let ends = self.definitions.iter().map(|definition| definition.tokens.end);
        let starts = self.definitions.iter().map(|definition| definition.tokens.start);
        for (start, end) in [0].into_iter().chain(ends).zip(starts.chain([usize::MAX])) {
            self.mentions(start..end).for_each(|index| is_needed[index] = true);
        }

        let mut editor = Editor {
            source: self.tokens.source.trim_start_matches('\u{feff}'),
            text: String::new(),
            copied: 0,
        };
        let skipped = self.tokens.source.len() - editor.source.len();
        let bytes = |first: usize, last: usize| {
            let last = self.tokens.cursor(last).peek();
            self.tokens.cursor(first).peek().at - skipped..last.at + last.text.len() - skipped
        };
        for (index, definition) in self.definitions.iter().enumerate() {
            let Range { start, end } = definition.tokens;
            if is_kept[index] {
                let words = (start..end)
                    .filter(|&at| STRIPPED.contains(&self.tokens.cursor(at).peek().text));
                words
                    .for_each(|at| editor.replace(bytes(at, at), &" ".repeat(bytes(at, at).len())));
            } else if is_needed[index] {
                editor.replace(bytes(definition.body, end - 1), "{ unreachable }");
            } else {
                editor.replace(bytes(start, end - 1), "");
            }
        }
        (editor.text + &editor.source[editor.copied..])
            .split_inclusive('\n')
            .map(adjusted)
            .collect()
    }

    /// The definitions that these tokens name.
    fn mentions(&self, tokens: Range<usize>) -> impl Iterator<Item = usize> {
        let tokens = tokens
            .map(|at| self.tokens.cursor(at).peek())
            .take_while(|token| !token.text.is_empty());
        tokens
            .filter(|token| token.kind == Kind::Global)
            .filter_map(|token| self.by_name.get(token.name()).copied())
    }
}

/// A declaration must keep to the convention of its calls, and nothing may run when code is loaded.
fn adjusted(line: &str) -> Cow<'_, str> {
    match line.trim_start() {
        text if text.starts_with("declare") => {
            line.replace(" spir_func ", " ").replace(" fastcc ", " ").into()
        }
        text if text.starts_with("@llvm.global_") => "\n".into(),
        _ => line.into(),
    }
}

struct Editor<'a> {
    source: &'a str,
    text: String,
    copied: usize,
}

impl Editor<'_> {
    /// Keeps the line breaks of what it replaces.
    fn replace(&mut self, bytes: Range<usize>, new: &str) {
        self.text += &self.source[self.copied..bytes.start];
        self.text += new;
        self.text.extend(self.source[bytes.clone()].matches('\n'));
        self.copied = bytes.end;
    }
}
