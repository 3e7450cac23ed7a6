//! Highlights LLVM IR and SPIR-V assembly.

use std::sync::LazyLock;

use regex::Regex;

/// Each CSS class, with its pattern. The first pattern that matches wins.
const TOKENS: [(&str, &str); 8] = [
    ("comment", ";.*"),
    ("string", r#""[^"\n]*""#),
    ("local", r"%[\w.]+"),
    ("operation", r"@[\w.]+|\bOp[A-Z]\w*"),
    ("type", r"\b(?:half|float|double|void|ptr|i\d+)\b"),
    ("number", r"-?\b\d[\w.]*(?:[+-]\d+)?|\b(?:poison|undef|true|false|zeroinitializer)\b"),
    ("flag", r"\b(?:nnan|ninf|nsz|arcp|contract|afn|reassoc|fast|nsw|nuw|exact|nneg|nofpclass)\b"),
    ("keyword", r"\b(?:define|declare|call|ret|br|label|to)\b"),
];

/// All of `text`, in pieces with their classes.
pub(crate) fn highlight(text: &str) -> Vec<(Option<&'static str>, &str)> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&TOKENS.map(|(_, pattern)| format!("({pattern})")).join("|"))
            .expect("a valid pattern")
    });
    let (mut pieces, mut end) = (Vec::new(), 0);
    for found in PATTERN.captures_iter(text) {
        let (token, kind) =
            (found.get_match(), found.iter().skip(1).position(|group| group.is_some()));
        pieces.extend([
            (None, &text[end..token.start()]),
            (kind.map(|kind| TOKENS[kind].0), token.as_str()),
        ]);
        end = token.end();
    }
    pieces.push((None, &text[end..]));
    pieces
}
