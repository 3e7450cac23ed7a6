//! Text as code in Markdown, where nothing in it can end the code.

pub(super) const MAX_BLOCK_BYTES: usize = 6000;

/// Longer than any run of backticks in `text`, so that `text` cannot close it.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// `text` as inline code in Markdown.
pub fn code_span(text: impl ToString) -> String {
    let text = text.to_string();
    let (fence, space) =
        (fence(&text, 1), if text.is_empty() || text.contains('`') { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

pub(super) fn code_block(language: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// With only the start of a long text.
pub(super) fn short_block(language: &str, text: &str) -> String {
    match text
        .get(..text.floor_char_boundary(MAX_BLOCK_BYTES))
        .filter(|start| start.len() < text.len())
    {
        Some(start) => {
            code_block(language, &format!("{start}\n… and {} more bytes", text.len() - start.len()))
        }
        None => code_block(language, text),
    }
}
