//! A wrong skip is a false pass: over random edits to bundled apps, reuse changes no result.
//!
//! Several apps lie side by side in one site, so that a run's start is paid once for an edit to each.
//! `PARITY_TEST_EDITS` asks for more edits, and `PARITY_TEST_SEED` for other ones.

use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{
    apps::{App, ROUTES},
    *,
};
use crate::support::BINARY;

const APPS: usize = 5;
/// After so many edits each app gives way to a new one.
const ROUNDS_OF_AN_APP: usize = 20;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The results of these scenarios, with their statuses and digests.
fn results(run: &Run, scenarios: &[String]) -> Vec<String> {
    let wanted =
        run.results().iter().filter(|result| scenarios.iter().any(|name| result["scenario"] == **name));
    let fields = ["scenario", "layer", "status", "reference", "candidate"];
    wanted.map(|result| fields.map(|field| result[field].to_string()).join(" ")).collect()
}

/// The new build against itself. That costs one capture for a page, and no confirming.
fn alone(project: &Project, cache: &str, more: &[&str]) -> Run {
    let flags = ["--base-build", "new", "--candidate-build", "new", "--explain", "--no-explore"];
    project
        .finish(project.command(BINARY).env("XDG_CACHE_HOME", project.beside(cache)).args(flags).args(more))
}

#[test]
fn over_random_edits_to_bundled_apps_reuse_changes_no_result() {
    let mut seed = [0; 32];
    seed[..8].copy_from_slice(&(setting("PARITY_TEST_SEED", 0) as u64).to_le_bytes());
    let random = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
    let pages = Vec::from_iter((0..APPS).flat_map(|app| ROUTES.map(|route| format!("{app}/{route}.html"))));
    let (mut apps, mut project, mut skips) = (Vec::new(), Project::new(), 0);
    let rounds = setting("PARITY_TEST_EDITS", 20).div_ceil(APPS);
    for round in 0..rounds {
        let is_first = round % ROUNDS_OF_AN_APP == 0;
        if is_first {
            (apps, project) =
                (Vec::from_iter((0..APPS).map(|_| App::new(random))), twins("timing.load = '1s'", &[]));
            apps.iter().enumerate().for_each(|(index, app)| app.build(&project, &format!("old/{index}")));
        }
        let edits = Vec::from_iter(apps.iter_mut().map(|app| app.edit(random)));
        apps.iter().enumerate().for_each(|(index, app)| app.build(&project, &format!("new/{index}")));

        // The first edit is compared with the reference. Each later one finds the outcomes of the edits before it.
        let reused = if is_first { compare(&project, &[]) } else { alone(&project, "cache", &[]) };
        let captured = captured(&reused, if is_first { "candidate" } else { "reference" });
        let skipped = Vec::from_iter(pages.iter().filter(|page| !captured.contains(page)).cloned());
        if !skipped.is_empty() {
            let only = Vec::from_iter(skipped.iter().flat_map(|page| ["--only", page]));
            let fresh = match is_first {
                true => compare(&project, &[&only[..], &["--no-cache"]].concat()),
                false => alone(&project, &format!("empty {round}"), &only),
            };
            assert!(results(&fresh, &skipped).len() >= 3 * skipped.len(), "{}", fresh.output);
            for page in skipped.chunks(1) {
                assert_eq!(results(&reused, page), results(&fresh, page), "round {round}, after {edits:#?}");
            }
        }
        skips += skipped.len();
        eprintln!(
            "{} edits: {skips} of {} captures were skipped",
            (round + 1) * APPS,
            (round + 1) * pages.len()
        );
    }
    assert!(skips * 4 > rounds * pages.len(), "too few captures were skipped to show anything");
}
