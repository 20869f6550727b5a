//! Names explored states, and puts into the report those that say something new.

use std::collections::HashSet;

use super::{
    frontier::Shortfall,
    news::Reported,
    state::{Move, State},
};
use crate::{
    config,
    model::{
        gap::{Gap, GapKind},
        plan::{NamedProfile, Scenario},
        report::{Check, Finding, GapReport, Report, Status},
    },
    pipeline::{judge::Case, tally},
    report::counted,
};

/// What a state's results are called.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Names {
    pub scenario: String,
    pub capture: String,
}

impl Names {
    /// A state is compared as a scenario of its own, under this name.
    pub fn whole(&self) -> String {
        format!("{} › {}", self.scenario, self.capture)
    }
}

/// One profile's.
pub struct Results<'a> {
    profile: &'a NamedProfile,
    names: HashSet<Names>,
    reported: Reported,
}

impl<'a> Results<'a> {
    pub fn new(report: &Report, profile: &'a NamedProfile) -> Self {
        let ours = || report.results.iter().filter(|check| check.profile == profile.name);
        let names =
            ours().map(|check| Names { scenario: check.scenario.clone(), capture: check.name.clone() });
        let mut reported = Reported::default();
        ours().for_each(|check| reported.add(check));
        Self { profile, names: names.collect(), reported }
    }

    /// Whether a state's results fail, and only for what has been reported.
    pub fn is_a_repeat(&self, checks: &[Check], after_a_difference: bool) -> bool {
        let failed = Vec::from_iter(checks.iter().filter(|check| check.status < Status::NotRun));
        let is_reported =
            |check: &&Check| check.status == Status::Fail && self.reported.covers(check, after_a_difference);
        !failed.is_empty() && failed.iter().all(is_reported)
    }

    /// Names that no other result has. `conceal` takes the seed's values out of what came from a page.
    pub fn name(
        &mut self,
        state: &State,
        origin: &Scenario,
        is_logged_in: bool,
        conceal: impl Fn(&str) -> String,
    ) -> Names {
        let page = state.trail.last().map(|visit| conceal(&visit.address));
        let after = (page.is_some() && is_logged_in).then(|| format!("after {}", origin.name));
        let conditions = state.emulate.describe(&origin.emulate.over(&self.profile.profile));
        let parts = after.into_iter().chain([conditions]).chain(state.moves.iter().map(Move::describe));
        let words = conceal(&Vec::from_iter(parts.filter(|part| !part.is_empty())).join(", "));
        let capture = if words.is_empty() { "page".into() } else { words };
        let scenario = page.unwrap_or_else(|| origin.name.clone());
        let numbered = |number| if number == 1 { capture.clone() } else { format!("{capture} #{number}") };
        let mut candidates =
            (1..).map(|number| Names { scenario: scenario.clone(), capture: numbered(number) });
        candidates.find(|names| self.names.insert(names.clone())).expect("there are more numbers than names")
    }

    /// Frees the names of a state that will be reached in another way.
    pub fn release(&mut self, names: &Names) {
        self.names.remove(names);
    }

    /// Moves a state's results and notes from `part` to the report. Says whether it fails.
    pub fn add(
        &mut self,
        names: &Names,
        state: &Scenario,
        origin: &Scenario,
        checks: Vec<Check>,
        part: &mut Report,
        report: &mut Report,
    ) -> bool {
        let has = |status| checks.iter().any(|check| check.status == status);
        let (fails, scenario, whole) = (has(Status::Fail), &names.scenario, names.whole());
        checks.iter().for_each(|check| self.reported.add(check));
        if fails || has(Status::Unstable) {
            report.findings.push(Finding {
                scenario: scenario.clone(),
                profile: self.profile.name.clone(),
                name: names.capture.clone(),
                config: config::snippet(state, &origin.name, &self.profile.name),
            });
        }
        let rename = |check| Check { scenario: scenario.clone(), name: names.capture.clone(), ..check };
        // Nothing comes after an explored state's capture.
        report.results.extend(checks.into_iter().filter(|check| check.name == names.capture).map(rename));
        // Nobody asked for this state, so what it couldn't look at is listed and spoils no verdict.
        let gaps = part.gaps.extract_if(.., |gap| gap.scenario == whole);
        report.gaps.extend(gaps.map(|gap| GapReport { scenario: scenario.clone(), declared: true, ..gap }));
        for mut note in part.shared_problems.extract_if(.., |note| note.scenario == whole) {
            note.scenario = scenario.clone();
            report.shared_problems.push(note);
        }
        fails
    }

    /// Adds what is left of a round's report: its work, and what its rules matched.
    pub fn end_round(&self, mut part: Report, states: usize, report: &mut Report) {
        part.work.states_explored = states as u32;
        tally::absorb(
            report,
            Report { work: part.work, rules: part.rules, warnings: part.warnings, ..Report::default() },
        );
    }

    pub fn add_limit(&self, shortfall: &Shortfall, case: Case, report: &mut Report) {
        let Shortfall { limit, states, hides_a_change } = shortfall;
        let unseen = if *hides_a_change { ", and a change is still unseen" } else { "" };
        let detail = format!(
            "exploring stopped with {} untried{unseen}. Raise `[explore] {limit}`, or write a scenario for the change",
            counted(*states, "state")
        );
        report.gaps.push(GapReport {
            scenario: case.scenario.name.clone(),
            profile: self.profile.name.clone(),
            name: "exploring".into(),
            gap: Gap::new(GapKind::ExploringLimit, detail),
            declared: !hides_a_change || case.declares(GapKind::ExploringLimit),
        });
    }
}
