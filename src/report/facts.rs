//! The sentences that the terminal, Markdown and HTML share. They are plain text, which each form escapes.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    compare::visible,
    model::report::{Check, Layer, Report, RunKind, ScenarioNote, Status},
};

pub(super) const STATUSES: [Status; 5] =
    [Status::Fail, Status::Unstable, Status::NotRun, Status::Accepted, Status::Pass];

/// `1 capture`, `2 captures`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `thread › landing [desktop]`.
pub fn title(check: &Check) -> String {
    place_name(&check.scenario, &check.name, &check.profile)
}

pub(super) fn place_name(scenario: &str, name: &str, profile: &str) -> String {
    let name = if name.is_empty() { String::new() } else { format!(" › {name}") };
    let profile = if profile.is_empty() { String::new() } else { format!(" [{profile}]") };
    format!("{scenario}{name}{profile}")
}

/// One line of at most about this many characters, with nothing in it that a terminal would obey.
pub(super) fn one_line(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => visible(&text[..end]) + "…",
        None => visible(text),
    }
}

/// What was compared with what.
pub(super) fn subject(report: &Report) -> String {
    let (reference, candidate) = (&report.reference.label, &report.candidate.label);
    match report.kind {
        RunKind::Verify => format!("{candidate} against itself").trim_start().into(),
        RunKind::Comp => "design comps".into(),
        _ if reference.is_empty() && candidate.is_empty() => String::new(),
        RunKind::Compare | RunKind::Diff => format!("{reference} → {candidate}"),
    }
}

/// For each layer that has results, how many have each of `STATUSES`.
pub(super) fn by_layer(report: &Report) -> BTreeMap<Layer, [usize; 5]> {
    let mut layers = BTreeMap::<_, [usize; 5]>::new();
    for check in &report.results {
        layers.entry(check.layer).or_default()[check.status as usize] += 1;
    }
    layers
}

/// `2 failed, 40 passed`.
pub(super) fn tally(counts: [usize; 5]) -> String {
    let words = ["failed", "unstable", "not run", "accepted", "passed"];
    let parts = counts.into_iter().zip(words).filter(|(count, _)| *count > 0);
    parts.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}

pub(super) fn overall(report: &Report) -> String {
    let mut counts = [0; 5];
    report.results.iter().for_each(|check| counts[check.status as usize] += 1);
    let gaps = report.gaps.iter().filter(|gap| !gap.declared).count();
    let results = match (report.results.len(), gaps) {
        (0, _) => "nothing was checked".into(),
        (all, 0) => format!("{}: {}", counted(all, "result"), tally(counts)),
        (all, gaps) => {
            format!("{}: {}; {}", counted(all, "result"), tally(counts), counted(gaps, "coverage gap"))
        }
    };
    results + &exercise(report).map(|exercise| format!("; {exercise}")).unwrap_or_default()
}

/// `12 of 14 changed pieces were exercised`.
pub(super) fn exercise(report: &Report) -> Option<String> {
    let all = report.exercised + report.unseen.len();
    let verb = if all == 1 { "was" } else { "were" };
    (all > 0).then(|| format!("{} of {} {verb} exercised", report.exercised, counted(all, "changed piece")))
}

/// What a reader must know before trusting any result.
pub(super) fn notices(report: &Report) -> Vec<String> {
    let mut notices = Vec::new();
    if report.same_source && report.kind == RunKind::Compare {
        notices.push("Both sides have the same source, so this run says nothing about a change.".into());
    }
    let mut absent = BTreeMap::<_, Vec<&str>>::new();
    for profile in &report.profiles {
        if let Some(reason) = &profile.not_run {
            absent.entry((profile.engine, reason)).or_default().push(&profile.name);
        }
    }
    for ((engine, reason), profiles) in absent {
        let said = format!("{engine} was not run");
        let reason = reason.strip_prefix(&said).unwrap_or(reason).trim_start_matches([':', ' ']);
        notices.push(format!("{said} ({}): {reason}", profiles.join(", ")));
    }
    if let Some(shard) = &report.shard {
        notices.push(format!(
            "This is shard {} of {}. `parity merge` gives the verdict of all.",
            shard.index, shard.count
        ));
    }
    if report.partial {
        notices.push("Only some scenarios or profiles were selected.".into());
    }
    notices
}

/// The runtime and the work done, in a few words each.
pub(super) fn circumstances(report: &Report) -> Vec<String> {
    let (runtime, work) = (&report.runtime, &report.work);
    let mut parts = Vec::new();
    if !runtime.fingerprint.is_empty() {
        let short: String = runtime.fingerprint.chars().take(12).collect();
        parts.push(format!("{} runtime {short}", if runtime.pinned { "pinned" } else { "unpinned" }));
        parts.extend((!runtime.sandboxed).then(|| "no sandbox".into()));
    }
    for (stage, run, cached) in [
        ("builds", work.builds_run, work.builds_cached),
        ("seeds", work.seeds_run, work.seeds_cached),
        ("captures", work.captures_run, work.captures_cached),
    ] {
        parts.extend((run + cached > 0).then(|| format!("{stage}: {run} run, {cached} cached")));
    }
    parts.extend(
        (work.states_explored > 0)
            .then(|| format!("{} explored", counted(work.states_explored as usize, "state"))),
    );
    parts
}

/// A list of things that bound what the verdict means.
pub(super) struct Section {
    pub(super) title: &'static str,
    pub(super) entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub(super) text: String,
    /// Where, or how often.
    pub(super) detail: String,
    /// It needs the reader's attention.
    pub(super) flagged: bool,
}

/// Those that aren't empty, each with its flagged entries first.
pub(super) fn sections(report: &Report) -> Vec<Section> {
    let flagged = |texts: &[String]| {
        texts.iter().map(|text| Entry { text: text.clone(), detail: String::new(), flagged: true }).collect()
    };
    let gaps = report.gaps.iter().map(|entry| {
        let declared = if entry.declared { " (declared)" } else { "" };
        let text = format!("{}{declared}: {}", entry.gap.kind, entry.gap.detail);
        (text, !entry.declared, place_name(&entry.scenario, &entry.name, &entry.profile))
    });
    let rules = report.rules.iter().map(|rule| Entry {
        text: rule.rule.clone(),
        detail: match rule.matches {
            0 => "matched nothing".into(),
            1 => "1 match".into(),
            count => format!("{count} matches"),
        },
        flagged: rule.matches == 0,
    });
    let unseen = report.unseen.iter().map(|unseen| Entry {
        text: unseen.label.clone(),
        detail: format!("in {}", unseen.source.as_ref().unwrap_or(&unseen.file)),
        flagged: true,
    });
    let notes = |notes: &[ScenarioNote]| {
        gathered(notes.iter().map(|note| (note.text.clone(), false, note.scenario.clone())))
    };
    let quiet = report.results.iter().filter(|check| check.has_quiet_difference());
    let quiet = quiet.map(|check| ("The dom result of each has its diff".to_owned(), false, title(check)));
    let sections = [
        ("Coverage gaps", gathered(gaps)),
        ("Unseen changes", unseen.collect()),
        ("Changes to what is checked", flagged(&report.config_changes)),
        ("Rules", rules.collect()),
        ("Scripts run by eval steps", notes(&report.evals)),
        ("Problems on both sides", notes(&report.shared_problems)),
        ("Markup that differs and means the same", gathered(quiet)),
        ("Warnings", flagged(&report.warnings)),
    ];
    let filled = sections.into_iter().filter(|(_, entries)| !entries.is_empty());
    let section = |(title, mut entries): (_, Vec<Entry>)| {
        entries.sort_by_key(|entry| !entry.flagged);
        Section { title, entries }
    };
    filled.map(section).collect()
}

/// One entry for each text, with the places where it came up.
fn gathered(items: impl Iterator<Item = (String, bool, String)>) -> Vec<Entry> {
    const NAMED: usize = 3;
    let mut places = BTreeMap::<_, BTreeSet<String>>::new();
    for (text, flagged, place) in items {
        places.entry((text, flagged)).or_default().insert(place);
    }
    let entry = |((text, flagged), places): ((String, bool), BTreeSet<String>)| {
        let more =
            places.len().checked_sub(NAMED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
        let places: Vec<_> = places.into_iter().take(NAMED).chain(more).collect();
        Entry { text, detail: format!("in {}", places.join(", ")), flagged }
    };
    places.into_iter().map(entry).collect()
}

/// Whether `parity accept` would record anything.
pub(super) fn can_accept(report: &Report) -> bool {
    report.kind == RunKind::Compare
        && report.results.iter().any(|check| check.status == Status::Fail && check.acceptable)
}
