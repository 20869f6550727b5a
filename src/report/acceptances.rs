//! `parity.accepted`: the differences that somebody has looked at and intends.
//!
//! After `version 1`, each line is one result, as a JSON array: its scenario, profile, name and layer, and the
//! digests of the reference and the candidate (`null` for a side that lacks the capture). Lines are sorted
//! and stand alone, so that branches merge. Those that start with `#` are comments.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs,
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{files, groups::place};
use crate::model::{
    Digest,
    report::{Check, Layer, Report, Status},
};

const VERSION: &str = "version 1";
const HEADER: &str = "\
# Intended differences, written by `parity accept`. Commit this file.
# [scenario, profile, name, layer, reference digest, candidate digest]";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Acceptances(BTreeSet<Entry>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry(String, String, String, Layer, Option<Digest>, Option<Digest>);

impl Entry {
    fn of(check: &Check) -> Self {
        let [scenario, profile, name] = place(check).map(String::from);
        Self(scenario, profile, name, check.layer, check.reference, check.candidate)
    }
}

impl Acceptances {
    /// It lies beside `parity.toml`.
    pub const FILE: &str = "parity.accepted";

    /// Reads the file in this folder. With no file, nothing is accepted.
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(Self::FILE);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            text => Self::parse(&text.with_context(|| format!("cannot read {path:?}"))?),
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        const FILE: &str = Acceptances::FILE;
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        if let Some((number, line)) = lines.next() {
            ensure!(
                line == VERSION,
                "{FILE}:{number}: expected `{VERSION}`: update parity, or delete the file and run `parity accept`"
            );
        }
        let entry = |(number, line): (usize, &str)| match serde_json::from_str(line) {
            Ok(entry) => Ok(entry),
            Err(_) if line.starts_with("<<<<<<<") => {
                bail!("{FILE}:{number}: this is a merge conflict: keep the lines of both sides")
            }
            Err(_) => {
                bail!("{FILE}:{number}: this line is not an acceptance: remove it, and run `parity accept`")
            }
        };
        lines.map(entry).collect::<Result<_>>().map(Self)
    }

    /// Writes the file in this folder, or removes it when nothing is accepted.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(Self::FILE);
        if self.0.is_empty() {
            return files::remove(&path);
        }
        files::replace(&path, |file| {
            writeln!(file, "{HEADER}\n{VERSION}")?;
            self.0.iter().try_for_each(|entry| Ok(writeln!(file, "{}", serde_json::to_string(entry)?)?))
        })
    }

    /// Turns each failure that is recorded here into `accepted`. Call it before the report is judged.
    pub fn apply(&self, report: &mut Report) {
        let mut current = self.clone();
        current.follow_older_forms(report);
        for check in report.results.iter_mut().filter(|check| Self::can_record(check)) {
            if current.0.contains(&Entry::of(check)) {
                check.status = Status::Accepted;
            }
        }
        // A shard sees too little to count them.
        let stale = if report.shard.is_none() { current.drop_stale(report) } else { 0 };
        if stale > 0 {
            let lines = super::counted(stale, "stale line");
            report.warnings.push(format!("{} has {lines}, which `parity accept` drops", Self::FILE));
        }
    }

    fn follow_older_forms(&mut self, report: &Report) {
        for check in &report.results {
            self.follow_renamed_page(Entry::of(check), report);
            // Older files hold the digests of the exact markup and error lines.
            let Some([reference, candidate]) = check.exact.filter(|_| check.reference != check.candidate)
            else {
                continue;
            };
            let older = Entry { 4: reference, 5: candidate, ..Entry::of(check) };
            self.follow_renamed_page(older.clone(), report);
            if self.0.remove(&older) {
                self.0.insert(Entry::of(check));
            }
        }
    }

    /// Older files name the page `/share/{token}` with the seed's value in it.
    fn follow_renamed_page(&mut self, renamed: Entry, report: &Report) {
        let Entry(page, ..) = &renamed;
        let Some((start, _)) = page.split_once('{').filter(|_| page.starts_with(['/', '{'])) else { return };
        let is_older = |entry: &&Entry| {
            let Entry(scenario, ..) = entry;
            scenario.starts_with(start)
                && Entry { 0: page.clone(), ..(*entry).clone() } == renamed
                && report.results.iter().all(|other| other.scenario != *scenario)
        };
        if let Some(older) = self.0.iter().find(is_older).cloned() {
            self.0.remove(&older);
            self.0.insert(renamed);
        }
    }

    /// Only a confirmed difference between the sides can be intended.
    pub fn can_record(check: &Check) -> bool {
        check.status == Status::Fail && check.acceptable && check.reference != check.candidate
    }

    /// Whether it was new.
    pub fn record(&mut self, check: &Check) -> bool {
        self.0.insert(Entry::of(check))
    }

    /// Drops the entries that this report shows to be of no more use, and counts them.
    /// What the run left out or could not settle is kept.
    pub fn drop_stale(&mut self, report: &Report) -> usize {
        self.follow_older_forms(report);
        let before = self.0.len();
        if before == 0 || report.error.is_some() {
            return 0;
        }
        let results: HashMap<_, _> =
            report.results.iter().map(|check| ((place(check), check.layer), check)).collect();
        let is_open = |check: &Check| matches!(check.status, Status::NotRun | Status::Unstable);
        let open: HashSet<_> = report
            .results
            .iter()
            .filter(|check| is_open(check))
            .map(|check| (&check.scenario, &check.profile))
            .collect();
        let is_whole = !report.partial && report.shard.is_none();
        self.0.retain(|Entry(scenario, profile, name, layer, reference, candidate)| {
            match results.get(&([scenario.as_str(), profile, name], *layer)) {
                Some(check) => {
                    is_open(check) || (check.reference, check.candidate) == (*reference, *candidate)
                }
                None => !is_whole || open.contains(&(scenario, profile)),
            }
        });
        before - self.0.len()
    }
}
