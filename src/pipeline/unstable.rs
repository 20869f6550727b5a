//! Says of a side that differs from itself what moved, what may have moved it, and how to hold it still.

use std::{collections::BTreeSet, sync::LazyLock};

use anyhow::Result;
use regex::Regex;

use super::{both::both, evidence, testbed::Testbed};
use crate::{
    compare,
    model::{
        job::Job,
        outcome::Outcome,
        plan::Serve,
        report::{Check, Evidence, Layer},
        side::Side,
    },
};

const NAMED_ELEMENTS: usize = 3;
const QUOTED_CHARS: usize = 80;

/// An outcome, and the side whose workers gave it.
#[derive(Clone, Copy)]
pub struct Take<'a> {
    pub side: Side,
    pub outcome: &'a Outcome,
}

/// Makes an unstable result show two takes of one job against each other.
pub fn explain(
    testbed: &Testbed,
    job: &Job,
    blamed: Side,
    takes: [Take; 2],
    check: &mut Check,
) -> Result<()> {
    let (store, outcomes) = (testbed.workspace.store(), takes.map(|take| take.outcome));
    let has_server = matches!(testbed.pools[takes[1].side].app().serve, Serve::Server(_));
    let captions = Some(["one capture".into(), "another of the same".into()]);
    let captures = outcomes.map(|outcome| outcome.capture(&check.name));
    let finding = if let (Layer::Pixels, [Some(_), Some(_)]) = (check.layer, captures) {
        let mut views = evidence::views(store, outcomes.map(Some), &check.name)?;
        let inspections = compare::inspections(&check.name, &views);
        let inspected = both(|take| testbed.recapture(takes[take].side, job, &inspections[take]))?;
        let [first, second] = evidence::shots(inspected.each_ref().map(Some), &check.name);
        compare::explain(&mut views, first, second);
        let causes = Vec::from_iter(views.iter().flat_map(|view| &view.areas).flat_map(|area| &area.causes));
        let named: BTreeSet<_> = causes.iter().take(NAMED_ELEMENTS).map(ToString::to_string).collect();
        let cure = match causes.first() {
            Some(cause) if cause.note.as_ref().is_some_and(|note| note.starts_with("text")) => {
                cure(has_server, "a [[rule]] with `rewrite`")
            }
            Some(cause) => cure(has_server, &format!("[[rule]] mask = {:?}", cause.element)),
            None => cure(has_server, "a [[rule]] with `mask`"),
        };
        let place: String = named.iter().map(|cause| format!(", at {cause}")).collect();
        let finding = format!("{}{place}. {cure}", compare::pixels_reason(&views));
        check.evidence = Evidence { views, captions, ..Evidence::default() };
        finding
    } else if let Some(change) = evidence::text_change(store, check, outcomes)? {
        check.evidence = Evidence { diff: Some(change.diff), captions, ..Evidence::default() };
        if let (Layer::Dom, [Some(first), Some(second)]) = (check.layer, captures) {
            evidence::attach_snapshots(check, outcomes.map(Some));
            let [first, second] =
                [evidence::snapshot(store, first.dom)?, evidence::snapshot(store, second.dom)?];
            let (place, rule) = first_departure(&first, &second);
            format!("{place}. {}", cure(has_server, &rule))
        } else {
            let rule = "a [[rule]] with `rewrite` and `within = \"errors\"`";
            format!("{}. {}", change.reason, cure(has_server, rule))
        }
    } else {
        return Ok(());
    };
    check.reason = format!("the {} differs from itself: {finding}", blamed);
    Ok(())
}

/// The page's own clock and chance are held, so with a server the cause is most likely there.
fn cure(has_server: bool, rule: &str) -> String {
    if has_server {
        format!(
            "The server may send a time or a random value. For a time, use PARITY_NOW or \
             `[serve] freeze_clock = true`; else add {rule}"
        )
    } else {
        format!("Make the page draw it the same each time, or add {rule}")
    }
}

/// Where two DOM snapshots first differ, and the rule that would leave that out.
fn first_departure(first: &str, second: &str) -> (String, String) {
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([^\s=<]+)="(?:[^"\\]|\\.)*""#).expect("a valid pattern"));
    let shared = first.lines().zip(second.lines()).take_while(|(one, other)| one == other).count();
    let [old, new] = [first, second].map(|text| text.lines().nth(shared).unwrap_or_default());
    let quoted = |line: &str| line.trim().chars().take(QUOTED_CHARS).collect::<String>();
    let depth = |line: &str| line.len() - line.trim_start().len();

    if !new.trim_start().starts_with('<') {
        let parent = second.lines().take(shared).filter(|line| depth(line) < depth(new)).last();
        let place = format!("{} → {} in {}", quoted(old), quoted(new), quoted(parent.unwrap_or("the page")));
        return (place, "a [[rule]] with `rewrite`".into());
    }
    match ATTRIBUTE.captures_iter(new).find(|attribute| !old.contains(&attribute[0])) {
        Some(attribute) if old.contains(&format!("{}=", &attribute[1])) => (
            format!("the attribute {} of {}", &attribute[1], quoted(new)),
            format!("[[rule]] ignore_attribute = {:?}", &attribute[1]),
        ),
        _ => (format!("at {}", quoted(new)), "a [[rule]] with `mask`".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::first_departure;

    #[test]
    fn names_the_attribute_that_moves() {
        let page = |token| format!("<form>\n  <input name=\"csrf\" value=\"{token}\">\n");
        let (place, rule) = first_departure(&page("a"), &page("b"));
        assert_eq!(place, r#"the attribute value of <input name="csrf" value="b">"#);
        assert_eq!(rule, r#"[[rule]] ignore_attribute = "value""#);
    }

    #[test]
    fn names_the_element_whose_text_moves() {
        let page = |time| format!("<p id=\"took\">\n  <b>\n    \"took\"\n  \"{time} ms\"\n");
        assert_eq!(first_departure(&page(3), &page(4)).0, r#""3 ms" → "4 ms" in <p id="took">"#);
    }
}
