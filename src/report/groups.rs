//! Gathers the results that did not pass, so that one change across many captures is told once.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
};

use crate::model::report::{Cause, Check, Layer, Report, Status};

/// Unchanged words that stay on each side of a change, so that it can be placed.
const CONTEXT_CHARS: usize = 24;

#[derive(Debug)]
pub(super) struct Group {
    pub(super) status: Status,
    /// The config allows for these not being run.
    pub(super) declared: bool,
    pub(super) layers: BTreeSet<Layer>,
    /// What changed. Never empty.
    pub(super) lines: Vec<String>,
    /// Indices into `Report::results`, one for each capture or step.
    pub(super) members: Vec<usize>,
}

impl Group {
    pub(super) fn layer_names(&self) -> String {
        self.layers.iter().map(Layer::to_string).collect::<Vec<_>>().join(", ")
    }

    /// A member's own reason, unless the group's lines say it already.
    pub(super) fn remark<'a>(&self, check: &'a Check) -> Option<&'a str> {
        let rest = check.reason.strip_prefix(&self.lines[0]);
        let is_said = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(", and "));
        (!check.reason.is_empty() && !is_said).then_some(&check.reason)
    }
}

/// The worst first. Among equals, what a person can't do comes before what they see.
pub(super) fn of(report: &Report) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut by_change = HashMap::new();
    for (index, check) in report.results.iter().enumerate().filter(|(_, check)| check.status != Status::Pass)
    {
        let Change { lines, identity } = change(check);
        // A capture that was added, or not reached, says the same in each of its three layers.
        let spans_layers = check.layer <= Layer::Errors && identity.is_none();
        let (status, declared) = (check.status, check.declared);
        let key = (
            status,
            declared,
            (!spans_layers).then_some(check.layer),
            identity.unwrap_or_else(|| lines.clone()),
        );
        let position = *by_change.entry(key).or_insert(groups.len());
        if position == groups.len() {
            groups.push(Group { status, declared, layers: BTreeSet::new(), lines, members: Vec::new() });
        }
        let group = &mut groups[position];
        group.layers.insert(check.layer);
        if group.members.last().is_none_or(|&last| place(&report.results[last]) != place(check)) {
            group.members.push(index);
        }
    }
    groups.sort_by_key(|group| {
        let layer = group.layers.first().copied();
        (
            group.declared,
            group.status,
            !matches!(layer, Some(Layer::Behaviour | Layer::Readback)),
            layer,
            Reverse(group.members.len()),
        )
    });
    groups
}

/// For a summary: without the results of an engine that was not run, which a notice tells in one line.
pub(super) fn beyond_notices<'a>(report: &Report, groups: &'a [Group]) -> Vec<&'a Group> {
    let absent: Vec<_> = report.profiles.iter().filter(|profile| profile.not_run.is_some()).collect();
    let was_run = |check: &Check| absent.iter().all(|profile| profile.name != check.profile);
    let is_news = |group: &&Group| {
        group.status != Status::NotRun || group.members.iter().any(|&index| was_run(&report.results[index]))
    };
    groups.iter().filter(is_news).collect()
}

pub(super) fn place(check: &Check) -> [&str; 3] {
    [&check.scenario, &check.profile, &check.name]
}

struct Change {
    lines: Vec<String>,
    /// What must be equal for two changes to be the same, if that is not just their reason.
    identity: Option<Vec<String>>,
}

fn change(check: &Check) -> Change {
    let reason = || vec![check.reason.clone()];
    let evidence = &check.evidence;
    let one_sided = check.reference.is_none() || check.candidate.is_none();
    let areas = || evidence.views.iter().flat_map(|view| &view.areas);
    let (lines, identity) = match (check.layer, &evidence.diff) {
        (Layer::Pixels, _) if areas().next().is_some() => {
            let lines = causes(check);
            if lines.is_empty() {
                let sizes = areas().map(|area| format!("{}×{}", area.rect.width, area.rect.height));
                (reason(), Some(sizes.chain(reason()).collect()))
            } else {
                let sorted: BTreeSet<_> = lines.iter().cloned().collect();
                (lines, Some(sorted.into_iter().collect()))
            }
        }
        (Layer::Dom, Some(diff)) if !one_sided && diff.starts_with("@@") => text_change(diff),
        // A change of meaning has a sentence a line.
        (Layer::Dom, Some(diff)) if !one_sided && check.status != Status::Unstable => {
            let lines = Vec::from_iter(diff.lines().map(String::from));
            (lines.clone(), Some(lines))
        }
        (Layer::Behaviour, Some(diff)) => {
            let (lines, identity) = text_change(diff);
            ([reason(), lines].concat(), identity.map(|words| [reason(), words].concat()))
        }
        (Layer::Errors, Some(diff)) if !one_sided => {
            let lines =
                distinct(diff.lines().filter_map(signed).map(|(sign, text)| format!("{sign} {text}")));
            (lines.clone(), Some(lines))
        }
        _ => (reason(), None),
    };
    if lines.is_empty() { Change { lines: reason(), identity: None } } else { Change { lines, identity } }
}

/// The edits behind a result's changed areas. If none is known, the elements under them.
pub(super) fn causes(check: &Check) -> Vec<String> {
    let all = || check.evidence.views.iter().flat_map(|view| &view.areas).flat_map(|area| &area.causes);
    let any_edit = all().any(|cause| !cause.follows);
    distinct(all().filter(|cause| !(any_edit && cause.follows)).map(Cause::to_string))
}

fn distinct(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    lines.filter(|line| seen.insert(line.clone())).collect()
}

fn signed(line: &str) -> Option<(char, &str)> {
    let sign = line.chars().next().filter(|sign| matches!(sign, '+' | '-'))?;
    Some((sign, line[1..].trim_start()))
}

/// A diff's changed lines. Its identity is only the words that changed, whatever stands around them.
fn text_change(diff: &str) -> (Vec<String>, Option<Vec<String>>) {
    let (mut lines, mut identity) = (Vec::new(), BTreeSet::new());
    let all: Vec<_> = diff.lines().map(signed).collect();
    for run in all.split(Option::is_none).filter(|run| !run.is_empty()) {
        let (old, new): (Vec<(char, &str)>, Vec<_>) =
            run.iter().flatten().partition(|(sign, _)| *sign == '-');
        if old.len() != new.len() {
            let whole = old.iter().chain(&new).map(|(sign, text)| format!("{sign} {text}"));
            identity.extend(whole.clone());
            lines.extend(whole);
            continue;
        }
        for ((_, old), (_, new)) in old.into_iter().zip(new) {
            let (start, [old_words, new_words]) = changed_words(old, new);
            if identity.insert(format!("{}\n{}", old_words.trim(), new_words.trim())) {
                lines
                    .extend([format!("- {}", from_near(old, start)), format!("+ {}", from_near(new, start))]);
            }
        }
    }
    (distinct(lines.into_iter()), Some(identity.into_iter().collect()))
}

/// Where two lines part, and the whole words in which they differ.
fn changed_words<'a>(old: &'a str, new: &'a str) -> (usize, [&'a str; 2]) {
    let words = |line: &'a str| -> Vec<&'a str> {
        let mut cuts: Vec<_> = line.match_indices([' ', '>']).map(|(at, _)| at).collect();
        cuts.push(line.len());
        let starts = [0].into_iter().chain(cuts.clone());
        starts.zip(cuts).map(|(start, end)| &line[start..end]).collect()
    };
    let (old_words, new_words) = (words(old), words(new));
    let head = old_words.iter().zip(&new_words).take_while(|(a, b)| a == b).count();
    let tails = old_words[head..].iter().rev().zip(new_words[head..].iter().rev());
    let end: usize = tails.take_while(|(a, b)| a == b).map(|(word, _)| word.len()).sum();
    let start = old_words[..head].iter().map(|word| word.len()).sum();
    (start, [old, new].map(|line| &line[start..line.len() - end]))
}

/// The line, without most of a long start before the byte `change`.
fn from_near(line: &str, change: usize) -> String {
    match line[..change].char_indices().nth_back(CONTEXT_CHARS) {
        Some((start, _)) if start > 2 * CONTEXT_CHARS => format!("…{}", &line[start..]),
        _ => line.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{compare, model::Digest};

    fn dom_check(scenario: &str, old: &str, new: &str) -> Check {
        let change = compare::dom(old, new);
        let mut check =
            Check { scenario: scenario.into(), layer: Layer::Dom, status: Status::Fail, ..Check::default() };
        (check.reference, check.candidate) = (Some(Digest::of(old)), Some(Digest::of(new)));
        check.evidence.diff = Some(change.diff);
        check
    }

    #[test]
    fn one_new_attribute_is_one_group_whatever_it_stands_beside() {
        let results = vec![
            dom_check("a", "<b id=\"1\">\n", "<b id=\"1\" hidden>\n"),
            dom_check("other", "<b id=\"1\">\n", "<b id=\"1\" inert>\n"),
            dom_check("b", "<p>\n  <b id=\"é\" lang>\n", "<p>\n  <b id=\"é\" hidden lang>\n"),
        ];
        let groups = of(&Report { results, ..Report::default() });
        assert_eq!(groups.iter().map(|group| &group.members[..]).collect::<Vec<_>>(), [&[0, 2][..], &[1]]);
        assert_eq!(groups[0].lines, ["- <b id=\"1\">", "+ <b id=\"1\" hidden>"]);
    }

    #[test]
    fn a_capture_that_was_not_reached_is_told_once_and_after_failures() {
        let unreached = |layer| Check { layer, reason: "not reached".into(), ..Check::default() };
        let mut results = Vec::from([Layer::Pixels, Layer::Dom, Layer::Errors].map(unreached));
        results.push(dom_check("a", "x\n", "y\n"));
        let groups = of(&Report { results, ..Report::default() });
        assert_eq!(groups.iter().map(|group| &group.members[..]).collect::<Vec<_>>(), [[3], [0]]);
        assert_eq!(groups[1].layer_names(), "pixels, dom, errors");
    }
}
