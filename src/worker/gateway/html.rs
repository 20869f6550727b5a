//! What the footprint says of a page's HTML.

use std::cell::RefCell;

use lol_html::{HtmlRewriter, Settings, element, text};
use memchr::memmem::find;

use crate::model::Digest;

pub fn declares_shadow_roots(html: &[u8]) -> bool {
    ["shadowrootmode", "shadowRootMode", "SHADOWROOTMODE"]
        .iter()
        .any(|name| find(html, name.as_bytes()).is_some())
}

/// Covers the text of its script elements, and its handler attributes. `None` if it has neither.
pub fn inline_script(html: &[u8]) -> Option<Digest> {
    let code = RefCell::new(String::new());
    let settings = Settings::new()
        .append_element_content_handler(text!("script:not([type='application/ld+json'])", |piece| {
            code.borrow_mut().push_str(piece.as_str());
            Ok(())
        }))
        .append_element_content_handler(element!("*", |element| {
            let handlers = element.attributes().iter().filter(|attribute| attribute.name().starts_with("on"));
            code.borrow_mut().extend(handlers.map(|handler| handler.value()));
            Ok(())
        }));
    let mut reader = HtmlRewriter::new(settings, |_: &[u8]| {});
    match reader.write(html).and_then(|()| reader.end()) {
        Ok(()) => Some(code.take()).filter(|code| !code.is_empty()).map(Digest::of),
        // Any part of markup that can't be read may be script.
        Err(_) => Some(Digest::of(html)),
    }
}

#[cfg(test)]
mod tests {
    use super::inline_script;

    #[test]
    fn only_code_counts_as_script() {
        let page = |text, code, handler| {
            inline_script(format!("<p onclick={handler}>{text}<script>{code}</script>").as_bytes())
        };
        assert_eq!(page("a", "b", "c"), page("x", "b", "c"));
        assert_ne!(page("a", "b", "c"), page("a", "x", "c"));
        assert_ne!(page("a", "b", "c"), page("a", "b", "x"));
        assert_eq!(inline_script(b"<p>a<script src=b.js></script><!-- <script>c</script> -->"), None);
    }
}
