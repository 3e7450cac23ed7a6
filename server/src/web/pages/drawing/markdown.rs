//! A report, roughly as its tracker will show it.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};

/// HTML in the text stays text, an image is its description, and a link leads only to the web.
pub(crate) fn to_html(text: &str) -> String {
    let is_web = |url: &str| url.starts_with("https://") || url.starts_with("http://");
    let harmless = |event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
        Event::Start(Tag::Link { link_type, dest_url, title, id }) if !is_web(&dest_url) => {
            Some(Event::Start(Tag::Link { link_type, dest_url: "#".into(), title, id }))
        }
        // An alignment would be written as a style, which the pages' policy forbids.
        Event::Start(Tag::Table(columns)) => {
            Some(Event::Start(Tag::Table(vec![pulldown_cmark::Alignment::None; columns.len()])))
        }
        event => Some(event),
    };
    let mut html = String::new();
    push_html(&mut html, Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(harmless));
    html
}
