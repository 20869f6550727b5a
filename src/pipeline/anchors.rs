//! Ids that other pages link to. Their spelling counts, though nothing on their own page shows it.
//!
//! The links are found in the candidate's files, so it doesn't matter which pages a run or a shard captures.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{LazyLock, Mutex, PoisonError},
};

use anyhow::Result;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::{evidence, judge::Round};
use crate::{
    compare::visible,
    model::{
        report::{Check, Status},
        tree::Tree,
    },
    store::Store,
};

/// An id stands for the place where this many characters of text follow.
const PLACE_CHARS: usize = 40;

/// By a page's name and an id, the first file that links there.
type Links = HashMap<(String, String), String>;

pub struct Anchors<'a> {
    /// The build, and a server's source.
    trees: [&'a Tree; 2],
    /// Few runs lose an id, so the files are read only then.
    links: Mutex<Option<Links>>,
}

impl<'a> Anchors<'a> {
    pub fn new(trees: [&'a Tree; 2]) -> Self {
        Self { trees, links: Mutex::default() }
    }

    /// Fails each `dom` result that would pass, if a link no longer leads to the same place in its page.
    pub fn check(&self, store: &Store, checks: &mut [Check], round: Round) -> Result<()> {
        for check in checks.iter_mut().filter(|check| check.has_quiet_difference()) {
            let [Some(old), Some(new)] = round.map(|outcome| outcome?.capture(&check.name)) else { continue };
            let [before, after] = [evidence::snapshot(store, old.dom)?, evidence::snapshot(store, new.dom)?];
            let sentences = self.broken_links(store, &before, &after)?;
            if let Some(first) = sentences.first() {
                (check.status, check.acceptable, check.reason) = (Status::Fail, true, first.clone());
                (check.reference, check.candidate) = (Some(old.dom), Some(new.dom));
                check.evidence.diff = Some(sentences.join("\n") + "\n");
            }
        }
        Ok(())
    }

    fn broken_links(&self, store: &Store, before: &str, after: &str) -> Result<Vec<String>> {
        let now = places(after);
        let lost =
            Vec::from_iter(places(before).into_iter().filter(|(id, place)| now.get(id) != Some(place)));
        if lost.is_empty() {
            return Ok(Vec::new());
        }
        let mut links = self.links.lock().unwrap_or_else(PoisonError::into_inner);
        let links = match &mut *links {
            Some(links) => links,
            unread => unread.insert(read_links(store, self.trees)?),
        };
        let address = after.lines().next().unwrap_or_default().trim_start_matches("#document ");
        let (page, is_index) = page_name(address);
        let sentence = |(id, _): (String, String)| {
            // `./#id` and `index.html#id` don't name their folder.
            let mut names = [page.clone()].into_iter().chain(is_index.then(String::new));
            let file = names.find_map(|name| links.get(&(name, id.clone())))?;
            let fate = if now.contains_key(&id) { "has moved" } else { "is gone" };
            Some(visible(&format!("the id \"{id}\" {fate}, and {file} links to it")))
        };
        Ok(lost.into_iter().filter_map(sentence).collect())
    }
}

/// Each id of a markup snapshot, with the text that follows it.
fn places(markup: &str) -> BTreeMap<String, String> {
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
fn page_name(address: &str) -> (String, bool) {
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
fn links_in(source: &str) -> impl Iterator<Item = (String, String)> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?:["'`(]|href=)([\w./%~-]+(?:\?[\w=&;%.+-]*)?)#([^\s"'`()<>\\#]+)["'`)>\s\\]"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    LINK.captures_iter(source)
        .filter(|link| !link[1].starts_with("//"))
        .map(|link| (page_name(&link[1]).0, percent_decode_str(&link[2]).decode_utf8_lossy().into_owned()))
}

fn read_links(store: &Store, trees: [&Tree; 2]) -> Result<Links> {
    static MAY_LINK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\.(x?html?|[mc]?[jt]sx?|json|vue|svelte|mdx?|py|rb|erb|php|go|tmpl|twig|njk|hbs|ejs|jinja2?|cshtml)$";
        Regex::new(pattern).expect("a valid pattern")
    });
    let is_own = |path: &str| !path.split('/').any(|part| matches!(part, "node_modules" | "site-packages"));
    let mut links = Links::new();
    for (path, entry) in trees.iter().flat_map(|tree| tree.entries()) {
        let Some(blob) = entry.blob().filter(|_| MAY_LINK.is_match(path) && is_own(path)) else { continue };
        for link in links_in(&String::from_utf8_lossy(&store.get(blob.digest)?)) {
            links.entry(link).or_insert_with(|| path.clone());
        }
    }
    Ok(links)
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
