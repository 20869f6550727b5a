//! Points out a route that only shows what the app shows for any unknown address.
//!
//! A single-page app answers every address with status 200, so a mistyped route passes and checks nothing.

use std::{collections::BTreeSet, sync::LazyLock};

use anyhow::Result;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{confirm::Runs, explore::page_of, selection::Task, testbed::Testbed};
use crate::{
    model::{
        Digest,
        footprint::RequestKind,
        job::Job,
        offers::Offers,
        outcome::{Capture, Outcome},
        plan::Serve,
        report::Report,
        side::Side,
        step::{Action, Area, Step},
    },
    store::{Output, Store},
};

const UNKNOWN_ROUTE: &str = "no-such-route";

static SAYS_NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)\b404\b|not.?found|\bno (route|match|page|such)\b|(not|n.t) (exist|find|be found)|unknown",
    )
    .expect("a valid pattern")
});

/// What the app shows at an unknown address.
#[derive(Default, Serialize, Deserialize)]
struct Unknown {
    dom: String,
    pixels: Option<Digest>,
    /// Where the app leaves the visitor, which may be its home or its login.
    address: String,
}

impl Output for Unknown {}

/// It asks the reference, whose answer lasts from one change to the next, about pages that both sides show alike.
pub fn point_out(testbed: &Testbed, tasks: &[Task], runs: &[Runs], report: &mut Report) -> Result<()> {
    let (store, mut asked) = (testbed.workspace.store(), BTreeSet::new());
    for (task, runs) in tasks.iter().zip(runs) {
        let [Some((job, old)), Some((_, new))] = runs else { continue };
        let Some((address, page)) = first_page(job, old) else { continue };
        let is_unchanged = new.captures.first().is_some_and(|new| new.compared_dom() == page.compared_dom());
        let Some((prefix, route)) = routed_by_script(testbed, address, old) else { continue };
        if !is_unchanged || SAYS_NOT_FOUND.is_match(route) || !asked.insert(address) {
            continue;
        }
        let open = Action::Goto { url: format!("{prefix}{UNKNOWN_ROUTE}"), status: None };
        let capture = Action::Capture { name: "page".into(), area: Area::Page, blank: false };
        let steps = vec![Step::new("goto", open), Step::new("capture", capture)];
        let job = Job { steps, skips_survey: false, ..job.clone() };
        let read = |outcome| Unknown::read(&outcome, store);
        let Some(unknown) = testbed.find_out("not-found page", Side::Reference, job, read)? else { continue };
        let dom = String::from_utf8(store.get(page.compared_dom())?)?;
        if page_of(&unknown.address) != page_of(address)
            && unknown.is_shown(route, &dom, page.pixels_digest())
        {
            report.warnings.push(format!(
                "{address} shows only the app's not-found page, or whatever else it shows for an unknown address. \
                 Check the route in the scenario {:?}",
                task.case().scenario.name
            ));
        }
    }
    Ok(())
}

/// The address and the capture of a job that captures a whole page as it opens.
fn first_page<'a>(job: &'a Job, outcome: &'a Outcome) -> Option<(&'a str, &'a Capture)> {
    let mut actions = job.steps.iter().filter(|step| !step.asserts()).map(|step| &step.action);
    match (actions.next()?, actions.next()?) {
        (Action::Goto { url, status: None }, Action::Capture { area: Area::Page, .. }) => {
            Some((url, outcome.captures.first().filter(|page| !page.blank && page.http_error.is_none())?))
        }
        _ => None,
    }
}

/// Splits an address before its route, if only the page's script can tell whether that route exists.
fn routed_by_script<'a>(
    testbed: &Testbed,
    address: &'a str,
    outcome: &Outcome,
) -> Option<(&'a str, &'a str)> {
    let app = &testbed.sides[Side::Reference].app;
    let (page, answer) =
        outcome.footprint.answers().find(|(exchange, _)| exchange.kind == RequestKind::Document)?;
    let start = match (address.find("#/"), &app.serve) {
        (Some(hash), _) => hash + "#/".len(),
        (None, Serve::Static(routing)) => {
            let fallback = routing.fallback.as_ref()?;
            let fell_back = page.lookups.contains_key(fallback) && page.lookups.values().any(Option::is_none);
            (fell_back && address.starts_with(&routing.base)).then_some(routing.base.len())?
        }
        (None, Serve::Server(_)) => {
            let mut shells = app.root.entries().iter().filter(|(path, _)| path.ends_with("index.html"));
            let is_named = |shell: &str| page_of(&format!("/{shell}")).ends_with(&page_of(address));
            shells
                .any(|(path, file)| file.blob().map(|file| file.digest) == answer.digest && !is_named(path))
                .then_some(1)?
        }
    };
    let (prefix, rest) = address.split_at_checked(start)?;
    Some((prefix, rest.split(['?', '#']).next().filter(|route| !route.is_empty())?))
}

impl Unknown {
    fn read(outcome: &Outcome, store: &Store) -> Result<Self> {
        let (Some(page), Some(offers)) = (outcome.captures.first(), outcome.footprint.offers) else {
            return Ok(Self::default());
        };
        let Offers { address, .. } = serde_json::from_slice(&store.get(offers)?)?;
        let dom = String::from_utf8(store.get(page.compared_dom())?)?;
        Ok(Self { dom, pixels: Some(page.pixels_digest()), address })
    }

    /// A page that repeats its route may be a person's or a product's, so it must also say that it found nothing.
    fn is_shown(&self, route: &str, dom: &str, pixels: Digest) -> bool {
        let repeats_route = self.dom.replace(UNKNOWN_ROUTE, route) == dom;
        self.pixels == Some(pixels) || (repeats_route && SAYS_NOT_FOUND.is_match(dom))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_that_repeats_its_route_must_say_that_it_found_nothing() {
        let is_shown = |unknown: &str, dom: &str| {
            Unknown { dom: unknown.into(), pixels: Some(Digest::of(unknown)), address: String::new() }
                .is_shown("userz", dom, Digest::of(dom))
        };
        assert!(is_shown("Nichts da", "Nichts da"));
        assert!(is_shown("/no-such-route was not found", "/userz was not found"));
        assert!(!is_shown("Profile of no-such-route", "Profile of userz"));
        assert!(!is_shown("Not found", "Users"));
    }
}
