//! What an HTML page says of its scripts and styles.

use std::{cell::RefCell, collections::BTreeSet};

use lol_html::{RewriteStrSettings, element, rewrite_str, text};

use super::paths::file_name;

/// The text of a page's style elements, and the page without that text.
pub fn split_styles(html: &str) -> Option<(String, String)> {
    let styles = RefCell::new(String::new());
    let settings = RewriteStrSettings::new().append_element_content_handler(text!("style", |piece| {
        styles.borrow_mut().push_str(piece.as_str());
        piece.remove();
        Ok(())
    }));
    let rest = rewrite_str(html, settings).ok()?;
    Some((styles.take(), rest))
}

/// How some pages load their scripts.
#[derive(Clone, Default)]
pub struct ScriptTags {
    /// The last parts of the addresses.
    modules: BTreeSet<String>,
    classic: BTreeSet<String>,
}

impl ScriptTags {
    /// Takes note of a page's tags, and gives the page without the addresses in them.
    pub fn read(&mut self, html: &str) -> String {
        let settings = RewriteStrSettings::new()
            .append_element_content_handler(element!("script[src]", |script| {
                let is_module = script.get_attribute("type").is_some_and(|kind| kind == "module");
                let names = if is_module { &mut self.modules } else { &mut self.classic };
                names.extend(script.get_attribute("src").map(|address| name_in(&address).to_owned()));
                script.remove_attribute("src");
                Ok(())
            }))
            .append_element_content_handler(element!("link[rel$=preload]", |link| {
                link.remove_attribute("href");
                Ok(())
            }));
        rewrite_str(html, settings).unwrap_or_else(|_| html.into())
    }

    pub fn load_only_as_module(&self, address: &str) -> bool {
        self.modules.contains(name_in(address)) && !self.classic.contains(name_in(address))
    }
}

/// The name of the file at an address.
pub fn name_in(address: &str) -> &str {
    file_name(address.split(['?', '#']).next().unwrap_or(address))
}
