//! The `?v=` by which a page makes browsers load a changed script or sheet afresh.

use std::{borrow::Cow, collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use super::answers::{Role, body_of, role_of};
use crate::{
    change::{Contents, markup::name_in, renames::Renames},
    model::{Digest, footprint::Exchange},
};

/// Each old `site.css?v=1` of a job's pages, with the new one.
#[derive(Default)]
pub struct Versions {
    pairs: BTreeMap<String, String>,
    renames: Renames,
}

impl Versions {
    /// Pairs them by their order in the pages. As with hashes, that is a guess, which the texts must then bear out.
    pub fn between(old: &[Exchange], new: &[Exchange], contents: &Contents) -> Self {
        let mut pairs = BTreeMap::new();
        for (old, new) in old.iter().zip(new) {
            let is_page = old.answer.as_ref().is_some_and(|answer| role_of(old.kind, answer) == Role::Page);
            if let (true, Some((_, old)), Some((_, new))) = (is_page, body_of(old), body_of(new))
                && old != new
                && let [Some(old), Some(new)] = [old, new].map(|page| contents.text(page))
            {
                let changed = versioned(&old).zip(versioned(&new)).filter(|(old, new)| old != new);
                let of_one_file = changed.filter(|(old, new)| name_in(old) == name_in(new));
                pairs.extend(of_one_file.map(|(old, new)| (old.to_owned(), new.to_owned())));
            }
        }
        // A script that asks for its own address may act on the version.
        pairs.retain(|old_address, _| {
            let mut loads = old.iter().filter(|exchange| exchange.address.ends_with(old_address));
            let asks =
                |(_, body)| ["currentScript", "import.meta"].iter().any(|way| contents.mentions(body, way));
            !loads.any(|exchange| body_of(exchange).is_some_and(asks))
        });
        Self { renames: Renames::new(pairs.clone()), pairs }
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub fn apply<'t>(&self, old: &'t str) -> Cow<'t, str> {
        self.renames.apply(old)
    }

    /// Both the old and the new.
    pub(super) fn all(&self) -> impl Iterator<Item = &str> {
        self.pairs.iter().flat_map(|(old, new)| [&**old, new])
    }

    /// A module that is asked for under two versions runs twice.
    pub(super) fn are_named_in(&self, bodies: [Digest; 2], contents: &Contents) -> bool {
        self.all().any(|version| bodies.iter().any(|body| contents.mentions(*body, version)))
    }
}

fn versioned(html: &str) -> impl Iterator<Item = &str> {
    const PATTERN: &str =
        r"(?-u)([\w.~-]+\.(?:css|m?js)\?(?:(?:v|ver|version|rev|hash|t)=[\w.-]+|[0-9a-f]{6,}))[\x22'\s>]";
    static VERSIONED: LazyLock<Regex> = LazyLock::new(|| Regex::new(PATTERN).expect("a valid pattern"));
    VERSIONED.captures_iter(html).filter_map(|found| Some(found.get(1)?.as_str()))
}
