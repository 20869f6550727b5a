//! Compares what lies in the workspace with what the service captured.
//!
//! Nothing in the workspace is believed: its files are only hashed and held against the ledger.

use std::{collections::BTreeMap, io::ErrorKind};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::ledger::{Ledger, Snapshot};
use crate::{
    comp::{
        Project,
        evidence::{self, FINISHED, Inputs, RECEIPT, sha256},
    },
    model::{
        Digest,
        report::{Attachment, Check, Report, RunKind, Verdict},
    },
    pipeline::comp::Gate,
};

const VERSION: u32 = 1;
const REPORT_FOLDER: &str = ".parity/report";
/// More strangers than this in a folder add nothing to the finding.
const MOST_STRANGERS: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Audit {
    pub version: u32,
    /// `pass` if there are no problems, and else `fail`.
    pub status: Verdict,
    pub problems: Vec<String>,
    /// The SHA-256 of the config and of each picture, as they were when the service started.
    pub approved: Inputs,
    pub comps: BTreeMap<String, AuditedComp>,
}

/// The latest capture of a comp.
#[derive(Serialize, Deserialize)]
pub struct AuditedComp {
    pub status: Verdict,
    pub inputs: Inputs,
    pub captures: BTreeMap<String, Digest>,
    /// The SHA-256 of each saved file, by its path in the project.
    pub evidence: BTreeMap<Utf8PathBuf, String>,
}

impl Audit {
    /// Stands for an audit that could not be had.
    pub(super) fn missing() -> Self {
        Self {
            version: VERSION,
            status: Verdict::Fail,
            problems: Vec::new(),
            approved: Inputs::new(),
            comps: BTreeMap::new(),
        }
    }

    pub(super) fn fail(&mut self, problem: String) {
        self.status = Verdict::Fail;
        self.problems.push(problem);
    }
}

pub fn audit(gate: &Gate, ledger: &Ledger) -> Result<Audit> {
    let approved = gate.approved();
    let changed = gate.changed(&approved);
    let mut problems: Vec<_> =
        changed.iter().map(|path| format!("{path} has changed since the service started")).collect();
    let mut comps = BTreeMap::new();
    for name in gate.comps().iter().map(|comp| &comp.name) {
        let Some(snapshot) = ledger.latest.get(name) else {
            problems.push(format!("{name}: this service never captured it"));
            continue;
        };
        let comp = audited(snapshot);
        let mut found = evidence_problems(gate.project(), name, &comp, ledger);
        let sources =
            gate.changed_since(&snapshot.receipt)?.into_iter().filter(|path| !changed.contains(path));
        found.extend(sources.map(|path| format!("{path} has changed since the last capture")));
        if comp.status != Verdict::Pass {
            found.push(format!("its last capture ended as `{}`", comp.status));
        }
        problems.extend(found.into_iter().map(|problem| format!("{name}: {problem}")));
        comps.insert(name.clone(), comp);
    }
    problems.extend(report_problem(gate.project(), ledger));
    let status = if problems.is_empty() { Verdict::Pass } else { Verdict::Fail };
    Ok(Audit { version: VERSION, status, problems, approved, comps })
}

fn audited(Snapshot { receipt, receipt_hash, .. }: &Snapshot) -> AuditedComp {
    let folder = evidence::folder(&receipt.comp);
    let files =
        receipt.files.iter().map(|(name, hash)| (name.as_str(), hash)).chain([(RECEIPT, receipt_hash)]);
    AuditedComp {
        status: receipt.verdict,
        inputs: receipt.inputs.clone(),
        captures: receipt.captures.clone(),
        evidence: files.map(|(name, hash)| (folder.join(name), hash.clone())).collect(),
    }
}

fn evidence_problems(project: &Project, name: &str, comp: &AuditedComp, ledger: &Ledger) -> Vec<String> {
    let mut problems = Vec::new();
    for (path, hash) in &comp.evidence {
        match project.plain_file(path) {
            Ok(saved) if sha256(&saved) == *hash => {}
            Ok(_) => problems.push(format!("{path} is not what the service made")),
            Err(error) => problems.push(format!("{path} can't be read: {error}")),
        }
    }
    let folder = evidence::folder(name);
    let finish = folder.join(FINISHED);
    match project.plain_file(&finish) {
        Ok(saved) if ledger.issued.contains(&(name.to_owned(), sha256(&saved))) => {}
        Ok(_) => {
            problems.push(format!("{finish} is no receipt of this service: run `parity comp finish` again"))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => problems.push(format!("{finish} can't be read: {error}")),
    }
    // Only now is the folder known to be no link, whose listing would tell of the host's files.
    if problems.is_empty() {
        let entries = project.root().join(&folder).read_dir().into_iter().flatten().flatten();
        let paths = entries.map(|entry| folder.join(entry.file_name().to_string_lossy().as_ref()));
        let strangers = paths.filter(|path| *path != finish && !comp.evidence.contains_key(path));
        problems
            .extend(strangers.take(MOST_STRANGERS).map(|path| format!("{path} was not made by the service")));
    }
    problems
}

/// A report of `parity comp` in the default folder must say and show what the service found.
fn report_problem(project: &Project, ledger: &Ledger) -> Option<String> {
    let folder = Utf8Path::new(REPORT_FOLDER);
    let path = folder.join("report.json");
    let report = match project.plain_file(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return None,
        json => json.and_then(|json| Ok(serde_json::from_slice::<Report>(&json)?)),
    };
    let report = match report {
        Ok(report) if report.kind == RunKind::Comp && report.error.is_none() => report,
        Ok(_) => return None,
        Err(error) => return Some(format!("{path} can't be read: {error}")),
    };
    let reported = |comp: &String| report.results.iter().any(|check| check.scenario == *comp);
    let held = ledger.latest.iter().filter(|(comp, _)| reported(comp)).flat_map(|(_, held)| &held.checks);
    if gist(held) != gist(&report.results) || report.verdict != report.judge() {
        return Some(format!("{path} doesn't say what the service found"));
    }
    let saved: BTreeMap<_, _> =
        report.results.iter().flat_map(images).map(|image| (&image.path, image.blob)).collect();
    saved.into_iter().filter(|(path, _)| !path.is_empty()).find_map(|(path, blob)| {
        let path = folder.join(path);
        let is_intact = project.plain_file(&path).is_ok_and(|png| Digest::of(png) == blob);
        (!is_intact).then(|| format!("{path} is not what the service made"))
    })
}

fn images(check: &Check) -> impl Iterator<Item = &Attachment> {
    check.evidence.views.iter().flat_map(|view| [&view.reference, &view.candidate, &view.diff]).flatten()
}

/// What results say, in whatever order they stand and wherever their images were written.
fn gist<'a>(checks: impl IntoIterator<Item = &'a Check>) -> Vec<Digest> {
    let of_one = |check: &Check| {
        let blobs: Vec<_> = images(check).map(|image| image.blob).collect();
        Digest::of_value(&(Check { evidence: Default::default(), ..check.clone() }, blobs))
    };
    let mut gist: Vec<_> = checks.into_iter().map(of_one).collect();
    gist.sort();
    gist
}
