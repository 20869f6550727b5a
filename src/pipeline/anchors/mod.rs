//! Links from one page to an id in another. No single capture has both ends, so the other end is read from the builds.
//! Thus it doesn't matter which pages a run or a shard captures.

mod places;

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, PoisonError},
};

use anyhow::Result;
use percent_encoding::percent_decode_str;
use regex::Regex;

use self::places::{links_in, page_name, place_in_html, places};
use super::{evidence, judge::Round, pool::App};
use crate::{
    compare::visible,
    model::{
        outcome::Capture,
        plan::Serve,
        report::{Check, Layer, Status},
        side::Side,
        tree::Tree,
    },
    store::Store,
};

/// By a page's name and an id, the first file that links there.
type Links = HashMap<(String, String), String>;

pub struct Anchors<'a> {
    apps: [&'a App; 2],
    /// Few runs lose an id, so the files are read only then.
    links: Mutex<Option<Links>>,
}

impl<'a> Anchors<'a> {
    pub fn new(apps: [&'a App; 2]) -> Self {
        Self { apps, links: Mutex::default() }
    }

    /// Passes a `dom` result whose links only follow renamed ids, and fails one whose page lost an id that is linked to.
    pub fn revise(&self, store: &Store, checks: &mut [Check], round: Round) -> Result<()> {
        for check in checks.iter_mut().filter(|check| check.layer == Layer::Dom) {
            let [Some(old), Some(new)] = round.map(|outcome| outcome?.capture(&check.name)) else { continue };
            if check.status == Status::Fail && self.only_follows_renamed_ids(store, [old, new])? {
                (check.status, check.acceptable) = (Status::Pass, false);
                check.reason.clear();
            }
            if !check.has_quiet_difference() {
                continue;
            }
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

    fn only_follows_renamed_ids(&self, store: &Store, [old, new]: [&Capture; 2]) -> Result<bool> {
        static LINK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r##"^( *link .*?to="(/[^"#?]*)[^"#]*#)([^"]+)(".*)$"##).expect("a valid pattern")
        });
        let (Some(old), Some(new)) = (old.meaning, new.meaning) else { return Ok(false) };
        let [before, after] = [evidence::snapshot(store, old)?, evidence::snapshot(store, new)?];
        if before.lines().count() != after.lines().count() {
            return Ok(false);
        }
        for (one, other) in before.lines().zip(after.lines()).filter(|(one, other)| one != other) {
            let [Some(one), Some(other)] = [one, other].map(|line| LINK.captures(line)) else {
                return Ok(false);
            };
            if (&one[1], &one[4]) != (&other[1], &other[4]) {
                return Ok(false);
            }
            let place = self.place_in_build(store, Side::Reference, &one[2], &one[3])?;
            if place.is_none()
                || place != self.place_in_build(store, Side::Candidate, &other[2], &other[3])?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Known only where the page is a file, and has the id without any script.
    fn place_in_build(
        &self,
        store: &Store,
        side: Side,
        path: &str,
        id: &str,
    ) -> Result<Option<(usize, String)>> {
        let App { build, serve: Serve::Static(routing), .. } = self.apps[side] else { return Ok(None) };
        let [path, id] = [path, id].map(|part| percent_decode_str(part).decode_utf8_lossy());
        let name = path.strip_prefix(&routing.base).unwrap_or(&path);
        let mut endings = ["", ".html", "index.html", "/index.html"].iter();
        let Some(page) = endings.find_map(|ending| build.get(&format!("{name}{ending}"))?.blob()) else {
            return Ok(None);
        };
        Ok(place_in_html(&store.get(page.digest)?, &id))
    }

    fn broken_links(&self, store: &Store, before: &str, after: &str) -> Result<Vec<String>> {
        let now = places(after);
        let lost =
            Vec::from_iter(places(before).into_iter().filter(|(id, place)| now.get(id) != Some(place)));
        if lost.is_empty() {
            return Ok(Vec::new());
        }
        let candidate = self.apps[Side::Candidate];
        let mut links = self.links.lock().unwrap_or_else(PoisonError::into_inner);
        let links = match &mut *links {
            Some(links) => links,
            unread => unread.insert(read_links(store, [&candidate.build, &candidate.root])?),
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
