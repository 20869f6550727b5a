//! Where the ids of a page stand, and which of them a file links to.

use std::{cell::RefCell, collections::BTreeMap, sync::LazyLock};

use lol_html::{HtmlRewriter, Settings, doc_text, element, html_content::TextType};
use percent_encoding::percent_decode_str;
use regex::Regex;

/// An id stands for the place where this many characters of text follow.
const PLACE_CHARS: usize = 40;

/// Each id of a markup snapshot, with the text that follows it.
pub fn places(markup: &str) -> BTreeMap<String, String> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^<\S+ (?:[^\s=]+="(?:[^"\\]|\\.)*" )*?id="([^"]+)"|^<a (?:.* )?name="([^"]+)""#)
            .expect("a valid pattern")
    });
    let (mut text, mut starts) = (String::new(), Vec::new());
    for line in markup.lines().map(str::trim_start) {
        if let Ok(words) = serde_json::from_str::<String>(line) {
            text.extend(words.split_whitespace());
        } else if let Some(id) = ID.captures(line).and_then(|found| found.get(1).or(found.get(2))) {
            starts.push((id.as_str(), text.len()));
        }
    }
    // Of several elements with one id, the first is the one.
    starts
        .iter()
        .rev()
        .map(|(id, start)| (id.to_string(), text[*start..].chars().take(PLACE_CHARS).collect()))
        .collect()
}

/// The last part of a page's path, the same for `/docs`, `docs.html` and `/docs/index.html`. And whether it is a folder's page.
pub fn page_name(address: &str) -> (String, bool) {
    let path = address.split(['?', '#']).next().unwrap_or_default();
    let path = path.trim_end_matches(".html").trim_end_matches(".htm");
    let folder = path
        .strip_suffix("index")
        .filter(|folder| folder.is_empty() || folder.ends_with('/'))
        .unwrap_or(path);
    let name = folder.rsplit('/').find(|part| !matches!(*part, "" | "." | "..")).unwrap_or_default();
    (percent_decode_str(name).decode_utf8_lossy().into(), folder.ends_with('/'))
}

/// The page's name and the id of each relative address with a fragment, in markup or in code.
pub fn links_in(source: &str) -> impl Iterator<Item = (String, String)> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?:["'`(]|href=)([\w./%~-]+(?:\?[\w=&;%.+-]*)?)#([^\s"'`()<>\\#]+)["'`)>\s\\]"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    LINK.captures_iter(source)
        .filter(|link| !link[1].starts_with("//"))
        .map(|link| (page_name(&link[1]).0, percent_decode_str(&link[2]).decode_utf8_lossy().into_owned()))
}

/// The place of an id in a page's file: how much text comes before it, and the text that follows.
pub fn place_in_html(html: &[u8], id: &str) -> Option<(usize, String)> {
    let (text, start) = (RefCell::new(String::new()), RefCell::new(None));
    let settings = Settings::new()
        .append_element_content_handler(element!("[id], a[name]", |element| {
            if ["id", "name"].iter().any(|name| element.get_attribute(name).as_deref() == Some(id)) {
                start.borrow_mut().get_or_insert(text.borrow().len());
            }
            Ok(())
        }))
        .append_document_content_handler(doc_text!(|piece| {
            if piece.text_type() == TextType::Data {
                text.borrow_mut().extend(piece.as_str().split_whitespace());
            }
            Ok(())
        }));
    let mut reader = HtmlRewriter::new(settings, |_: &[u8]| {});
    reader.write(html).and_then(|()| reader.end()).ok()?;
    let start = start.take()?;
    Some((start, text.take()[start..].chars().take(PLACE_CHARS).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_found_in_markup_and_in_code_and_selectors_are_not() {
        let source = r##"<a href="../docs.html#a"> <a href=/docs/#b> go(`/docs?x=1#c`) [d](docs/index.html#d) "/#e"
            <a href="#own"> <a href="https://elsewhere.example/docs#f"> "url(#g)" a{color:#fff}"##;
        let found = Vec::from_iter(links_in(source).map(|(page, id)| format!("{page}#{id}")));
        assert_eq!(found, ["docs#a", "docs#b", "docs#c", "docs#d", "#e"]);
    }

    #[test]
    fn an_id_keeps_its_place_on_a_wrapper_and_with_text_split_otherwise() {
        let on_heading = places("<h2 class=\"x\" id=\"a\">\n  \"One two\"\n<a name=\"b\">\n\"End\"\n");
        let on_wrapper = places(
            "<div data-id=\"c\" id=\"a\">\n  <h2>\n    \"One\"\n    \"two\"\n<p id=\"b\">\n  \"End\"\n",
        );
        assert_eq!(on_heading, on_wrapper);
        assert_eq!(on_heading["b"], "End");
    }
}
