//! Refuses an outcome that shows a name or a position which the new build would show otherwise.

use std::collections::HashSet;

use aho_corasick::AhoCorasick;
use serde_json::json;

use super::{
    Carry, Obstacle, Versions,
    answers::{Body, Role},
};
use crate::{
    change::markup::name_in,
    model::{
        footprint::{Answerer, Footprint},
        outcome::{Outcome, Problem},
    },
};

/// An engine's own errors quote variables, which a minifier names anew.
const ENGINE_ERRORS: [&str; 8] = [
    "TypeError",
    "ReferenceError",
    "is not a function",
    "is not a constructor",
    "is not defined",
    "is not iterable",
    "before initialization",
    "Cannot destructure",
];

/// A shorter version, such as `2`, is on most pages by chance.
const SHORTEST_TELLING_VERSION: usize = 3;

impl Carry<'_> {
    /// The words of its texts, errors, effects and writes. `None` if a snapshot is no longer in the cache.
    pub(super) fn shown_words(&self) -> Option<HashSet<String>> {
        let Outcome { captures, footprint, .. } = self.outcome;
        let writes = footprint.exchanges.iter().filter_map(|exchange| exchange.body.as_ref());
        let problems = Vec::from_iter(self.outcome.problems());
        let mut text = json!([problems, footprint.effects, Vec::from_iter(writes)]).to_string();
        for capture in captures {
            text += &String::from_utf8_lossy(&self.contents.bytes(capture.compared_dom())?);
        }
        let is_in_a_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
        Some(text.split(|letter| !is_in_a_name(letter)).map(Into::into).collect())
    }

    pub(super) fn check_shown(&self, bodies: &[Body], versions: &Versions) -> Result<(), Obstacle> {
        let scripts = || bodies.iter().filter(|body| body.role == Role::Script);
        // A stack trace has lines and columns.
        let moved = scripts().filter(|script| script.is_edited).map(|script| name_in(&script.address[0]));
        let mut words = Vec::from_iter(moved.filter(|name| !name.is_empty()).chain(versions.all()));
        let values = versions.all().filter_map(|version| version.rsplit(['?', '=']).next());
        words.extend(values.filter(|value| value.len() >= SHORTEST_TELLING_VERSION));
        if let Some(edited) = scripts().find(|script| script.is_edited) {
            if self.outcome.problems().any(|problem| matches!(problem, Problem::Page { .. })) {
                return Err(Obstacle::new(format!(
                    "{} changed, and the page has an uncaught error",
                    edited.name
                )));
            }
            words.extend(ENGINE_ERRORS);
        }
        let finder = AhoCorasick::new(&words).map_err(|error| Obstacle::new(error.to_string()))?;
        if words.is_empty() && !self.pairing.has_hashes() {
            return Ok(());
        }
        let check = |text: Option<Vec<u8>>| {
            let text = text.ok_or_else(|| Obstacle::new("its last snapshot is no longer in the cache"))?;
            let word = finder.find(&text).map(|found| &text[found.range()]);
            word.or_else(|| self.pairing.hash_in(&text)).map_or(Ok(()), |word| {
                let word = String::from_utf8_lossy(word);
                Err(Obstacle::new(format!("it shows or sends {word:?}, which may differ on this build")))
            })
        };
        let sent =
            self.outcome.footprint.exchanges.iter().filter_map(|exchange| exchange.sent.as_ref()?.body);
        let snapshots = self.outcome.texts();
        snapshots.chain(sent).try_for_each(|blob| check(self.contents.bytes(blob)))?;
        check(Some(self.job_text().into())).and(check(Some(texts_of(self.outcome).into())))
    }
}

/// By way of its JSON form, so that no field can be left out. The site's own addresses are what is renamed.
fn texts_of(outcome: &Outcome) -> String {
    let mut exchanges = outcome.footprint.exchanges.clone();
    exchanges.retain(|exchange| match exchange.answerer {
        Answerer::App | Answerer::File => exchange.is_write(),
        _ => true,
    });
    for exchange in &mut exchanges {
        exchange.sent = None;
        exchange.answer.take_if(|_| exchange.answerer == Answerer::App);
    }
    let footprint = Footprint { exchanges, script: Default::default(), ..outcome.footprint.clone() };
    json!(Outcome { footprint, ..outcome.clone() }).to_string()
}
