//! `parity verify`: the candidate against itself. It is built and seeded twice, and captured afresh.

use anyhow::Result;

use super::{
    confirm::count_captures,
    evidence::{self, Explained},
    fingerprint::Engines,
    judge::{notes, steadiness},
    options::Candidate,
    selection::{Selection, Task},
    sides::Draft,
    tally,
    testbed::Testbed,
    unstable::{self, Take},
    workspace::Workspace,
};
use crate::model::{
    job::{Job, Provocation},
    report::Report,
    service::SEED_FOLDER,
    side::Side,
    tree::Tree,
};

/// The first run is as in a comparison. The later ones take these in turn.
const PROVOCATIONS: [Option<Provocation>; 3] =
    [Some(Provocation::WithholdFrames), Some(Provocation::ForceFrames), None];

/// Captures each scenario `runs` times, from the two builds in turn.
pub fn verify(workspace: &Workspace, candidate: &Candidate, runs: u32, report: &mut Report) -> Result<()> {
    let draft = Draft::of_candidate(workspace, candidate)?;
    let first = draft.clone().build(workspace, Side::Candidate, false, report)?;
    report.reference = report.candidate.clone();
    report.same_source = true;
    let second = draft.build(workspace, Side::Candidate, true, report)?;
    if let Some(path) = first_difference(&first.app.build, &second.app.build) {
        report.warnings.push(format!(
            "the build does not repeat: {path} differs between two builds of one source. Captures that \
             read it can't be reused, and are unstable if it shows"
        ));
    }

    let testbed = Testbed::new(workspace, [first, second], None, report)?;
    if let Some(seeder) = testbed.seeder() {
        let again = seeder.run(&mut report.work)?;
        let exported = (again.exports != testbed.seed.exports).then_some("what it exports");
        // A database's files hold ids and times of their own, whatever its rows are.
        let [one, other] = [&testbed.seed, &again].map(|seed| seed.data.graft(SEED_FOLDER, &Tree::default()));
        if let Some(what) = first_difference(&one?, &other?).or(exported) {
            report.warnings.push(format!(
                "the seed does not repeat: {what} differs between two runs. Both sides still get one seed, \
                 but each new one means capturing again, and shards must share it (--save-seed)"
            ));
        }
    }
    let selection = Selection::new(&testbed, None, report)?;
    let engines = Engines::probe(&workspace.host, &selection.profiles, report)?;
    tally::each_task(workspace, &selection.tasks(), &engines, report, |task, _| repeat(&testbed, task, runs))
}

fn repeat(testbed: &Testbed, task: &Task, runs: u32) -> Result<Report> {
    let (case, jobs, store) = (task.case(), task.jobs(testbed), testbed.workspace.store());
    let job = testbed.jobs.job(case.scenario, task.profile);
    // A page that only one of the builds has shows as added or removed.
    let side = if jobs[Side::Reference].is_some() { Side::Reference } else { Side::Candidate };
    let first = testbed.capture(side, &job)??;
    let round = jobs.each_ref().map(|job| job.as_ref().map(|_| &first));
    let mut part = Report { results: case.judge(round), ..Report::default() };
    notes::add(&mut part, case, round);
    evidence::attach(store, &mut part.results, round, &Explained::new(store, round)?)?;
    part.work.captures_run += count_captures(&first);

    let sides = [Side::Candidate, Side::Reference].into_iter().filter(|&side| jobs[side].is_some()).cycle();
    let later_runs = sides.zip(PROVOCATIONS.into_iter().cycle());
    for (later_side, provocation) in later_runs.take(runs.max(2) as usize - 1) {
        let later_job = Job { provocation, ..job.clone() };
        let later = testbed.recapture(later_side, &later_job, &[])?;
        part.work.captures_run += count_captures(&later);
        if steadiness::agree(&first, &later) {
            continue;
        }
        let checks = case.judge([round[Side::Reference], Some(&later)]);
        for (index, _) in steadiness::reconcile(&mut part.results, checks.clone()) {
            let check = &mut part.results[index];
            let twin = checks.iter().find(|twin| (&twin.name, twin.layer) == (&check.name, check.layer));
            check.candidate = twin.and_then(|twin| twin.candidate);
            let takes = [
                Take { side, job: &job, outcome: &first },
                Take { side: later_side, job: &later_job, outcome: &later },
            ];
            unstable::explain(testbed, Side::Candidate, takes, check)?;
        }
    }
    Ok(part)
}

fn first_difference<'a>(one: &'a Tree, other: &'a Tree) -> Option<&'a str> {
    let mut paths = one.entries().keys().chain(other.entries().keys());
    paths.find(|path| one.get(path) != other.get(path)).map(String::as_str)
}
