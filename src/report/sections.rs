//! The lists of things that bound what a verdict means. What was not checked comes with its way on.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::{place_name, some_of, title};
use crate::model::{
    gap::GapKind,
    report::{GapReport, Report, Unseen},
};

pub(super) struct Section {
    pub(super) title: &'static str,
    pub(super) entries: Vec<Entry>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub(super) text: String,
    /// Which file, or how often.
    pub(super) detail: String,
    /// What would get it checked.
    pub(super) cure: String,
    /// It needs the reader's attention.
    pub(super) flagged: bool,
    /// The captures or scenarios in which it came up.
    pub(super) places: Vec<String>,
}

impl Entry {
    /// Its detail, or the first of its places.
    pub(super) fn whereabouts(&self, most: usize) -> String {
        if self.places.is_empty() {
            self.detail.clone()
        } else {
            format!("in {}", some_of(&self.places, most))
        }
    }
}

/// Something that went unchecked in a scenario, or in one of its captures.
pub(super) struct Caveat<'a> {
    pub(super) entry: Entry,
    pub(super) scenario: &'a str,
    /// A profile, and the name of a capture.
    pub(super) capture: Option<[&'a str; 2]>,
}

/// Those that aren't empty, each with its flagged entries first.
pub(super) fn of(report: &Report) -> Vec<Section> {
    let plain = |text: &str| Entry { text: text.into(), ..Entry::default() };
    let flagged =
        |texts: &[String]| texts.iter().map(|text| Entry { flagged: true, ..plain(text) }).collect();
    let gaps =
        report.gaps.iter().map(|gap| (of_gap(gap), place_name(&gap.scenario, &gap.name, &gap.profile)));
    let rules = report.rules.iter().map(|rule| Entry {
        detail: match rule.matches {
            0 => "matched nothing".into(),
            1 => "1 match".into(),
            count => format!("{count} matches"),
        },
        flagged: rule.matches == 0,
        ..plain(&rule.rule)
    });
    let evals = report.evals.iter().map(|note| (plain(&note.text), note.scenario.clone()));
    let problems = report.shared_problems.iter().map(|problem| {
        let entry = if problem.needs_answer { of_blocked(&problem.text) } else { plain(&problem.text) };
        (entry, problem.scenario.clone())
    });
    let quiet = report.results.iter().filter(|check| check.has_quiet_difference());
    let quiet = quiet.map(|check| (plain("The dom result of each has its diff"), title(check)));
    let sections = [
        ("Coverage gaps", gathered(gaps)),
        ("Unseen changes", report.unseen.iter().map(|unseen| of_unseen(report, unseen)).collect()),
        ("Changes to what is checked", flagged(&report.config_changes)),
        ("Rules", rules.collect()),
        ("Scripts run by eval steps", gathered(evals)),
        ("Problems on both sides", gathered(problems)),
        ("Markup that differs and means the same", gathered(quiet)),
        ("Warnings", flagged(&report.warnings)),
    ];
    let filled = sections.into_iter().filter(|(_, entries)| !entries.is_empty());
    let section = |(title, mut entries): (_, Vec<Entry>)| {
        entries.sort_by_cached_key(|entry| (!entry.flagged, entry.cure.clone()));
        Section { title, entries }
    };
    filled.map(section).collect()
}

/// The gaps, blocked requests and unseen changes, each where it applies.
pub(super) fn caveats(report: &Report) -> Vec<Caveat<'_>> {
    const NAMED_PIECES: usize = 3;
    let gaps = report.gaps.iter().map(|gap| Caveat {
        entry: of_gap(gap),
        scenario: &gap.scenario,
        capture: Some([&gap.profile, &gap.name]),
    });
    let blocked = report.shared_problems.iter().filter(|problem| problem.needs_answer).map(|problem| {
        Caveat { entry: of_blocked(&problem.text), scenario: &problem.scenario, capture: None }
    });
    let unseen = report.unseen_in.iter().flat_map(|(file, scenarios)| {
        let pieces = Vec::from_iter(report.unseen.iter().filter(|unseen| unseen.file == *file));
        let labels = Vec::from_iter(pieces.iter().map(|unseen| unseen.label.clone()));
        let entry = Entry {
            text: format!("no capture used these changes in {file}: {}", some_of(&labels, NAMED_PIECES)),
            cure: pieces.first().map(|unseen| of_unseen(report, unseen).cure).unwrap_or_default(),
            flagged: true,
            ..Entry::default()
        };
        scenarios.iter().map(move |scenario| Caveat { entry: entry.clone(), scenario, capture: None })
    });
    gaps.chain(blocked).chain(unseen).collect()
}

fn of_gap(GapReport { gap, declared, .. }: &GapReport) -> Entry {
    let first_choice = match gap.kind {
        // Their details end with their cures.
        GapKind::MissingResource | GapKind::BrokenScript | GapKind::ExploringLimit => "",
        GapKind::EndlessScroll => "Give the page less data, with the seed or a [[mock]]",
        GapKind::HeldScroll => "Add a step that closes whatever holds the page, or ends what makes it leave",
        GapKind::EndlessStream => {
            "Wait for the stream's last message with an `expect` step before the capture"
        }
        GapKind::EndlessMedia => "Answer it with a short file in a [[mock]], or raise `timing.timeout`",
        GapKind::EndlessRedirect => "Open an address at which the page stays, or mend the loop",
        GapKind::Flood => "Mend what repeats",
        GapKind::Stalled | GapKind::Download => "Check that it works with `parity open --app candidate`",
        GapKind::Pdf => "Offer the file as a download too, whose bytes are compared",
        GapKind::Video => "Answer it with a WebM file in a [[mock]]",
        _ => "Run this scenario only in profiles of another engine",
    };
    let cure = match first_choice {
        _ if *declared => String::new(),
        "" => String::new(),
        _ => format!(
            "{first_choice}. To go without, add `gaps = [\"{}\"]` to the scenario or the profile.",
            gap.kind
        ),
    };
    let text = format!("{}{}: {}", gap.kind, if *declared { " (declared)" } else { "" }, gap.detail);
    Entry { text, cure, flagged: !declared, ..Entry::default() }
}

fn of_unseen(report: &Report, unseen: &Unseen) -> Entry {
    let cure = match report.unseen_in.contains_key(&unseen.file) {
        true => "Add a scenario that reaches it, or seed the data that it needs.",
        false => {
            "No page loaded its file. Add the page that does to `pages`, or a scenario that leads there."
        }
    };
    Entry {
        text: unseen.label.clone(),
        detail: format!("in {}", unseen.source.as_ref().unwrap_or(&unseen.file)),
        cure: cure.into(),
        flagged: true,
        places: Vec::new(),
    }
}

fn of_blocked(text: &str) -> Entry {
    let cure = "Run `parity pin` to keep a copy, or answer it with a [[mock]]. If the page needs neither, add it to `do_without`.";
    Entry { text: text.into(), cure: cure.into(), flagged: true, ..Entry::default() }
}

/// One of each entry, with the places where it came up.
fn gathered(items: impl Iterator<Item = (Entry, String)>) -> Vec<Entry> {
    let mut places = BTreeMap::<_, BTreeSet<String>>::new();
    for (entry, place) in items {
        places.entry(entry).or_default().insert(place);
    }
    places
        .into_iter()
        .map(|(entry, places)| Entry { places: places.into_iter().collect(), ..entry })
        .collect()
}
