//! What a check of one comp leaves in the workspace, in `.parity/comps/NAME/`:
//!
//! - `receipt.json`: the verdict, how it was reached, and the SHA-256 of each input and of each other file
//! - `observations.json`: the results, as in a report
//! - the picture, the shots and their differences, as PNG files
//! - `finished.json`: the receipt of the last `parity comp finish`

use std::{collections::BTreeMap, fs, io::ErrorKind};

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{Judged, Project, judge::PROBES};
use crate::model::{
    Digest,
    outcome::BrowserInfo,
    profile::Engine,
    report::{Check, RuntimeSummary, Verdict},
};

pub const VERSION: u32 = 1;
pub const RECEIPT: &str = "receipt.json";
pub const FINISHED: &str = "finished.json";
const OBSERVATIONS: &str = "observations.json";

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The SHA-256 of each file, by its path in the project. `None` is a path that was found missing.
pub type Inputs = BTreeMap<Utf8PathBuf, Option<String>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub version: u32,
    pub comp: String,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub transport: Transport,
    /// The SHA-256 of the comp as it was understood.
    pub spec: String,
    pub inputs: Inputs,
    /// The source's digest, if the page came from a build or a server and so depends on all of it.
    pub source: Option<Digest>,
    pub engine: Engine,
    pub browser: BrowserInfo,
    pub runtime: RuntimeSummary,
    /// The digest of the decoded pixels of each view and state.
    pub captures: BTreeMap<String, Digest>,
    /// The SHA-256 of each file beside the receipt.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "transport", rename_all = "lowercase")]
pub enum Transport {
    Local,
    /// The handle is random, so no other service can write the same receipt.
    Service {
        handle: String,
    },
}

impl Receipt {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let receipt: Self = serde_json::from_slice(json)?;
        ensure!(
            receipt.version == VERSION,
            "its version is {}, and this parity reads {VERSION}",
            receipt.version
        );
        Ok(receipt)
    }

    /// The record of the last finish, if there is one.
    pub fn of_finish(project: &Project, comp: &str) -> Result<Option<Self>> {
        let path = folder(comp).join(FINISHED);
        match project.plain_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            json => Self::parse(&json?).map(Some).with_context(|| format!("can't read {path}")),
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Observations {
    version: u32,
    results: Vec<Check>,
}

pub struct Evidence {
    pub receipt: Receipt,
    pub checks: Vec<Check>,
    /// By name, with the receipt and the observations.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Evidence {
    /// Fills in the receipt's `captures` and `files`.
    pub fn new(mut receipt: Receipt, Judged { checks, images }: Judged) -> Result<Self> {
        let mut roles = BTreeMap::new();
        for check in &checks {
            for view in &check.evidence.views {
                let shown = [(&view.diff, "diff"), (&view.reference, "picture"), (&view.candidate, "page")];
                roles
                    .extend(shown.into_iter().filter_map(|(image, role)| Some((image.as_ref()?.blob, role))));
            }
            // Every result of a view is about one shot, and a state has one result.
            let state = check.name.strip_suffix(PROBES);
            let shot =
                state.map_or_else(|| check.profile.clone(), |state| format!("{}/{state}", check.profile));
            receipt.captures.extend(check.candidate.map(|pixels| (shot, pixels)));
        }
        let name =
            |blob: Digest| format!("{}-{}.png", roles.get(&blob).unwrap_or(&"suppressed"), blob.short());
        let mut files: BTreeMap<_, _> = images.into_iter().map(|(blob, png)| (name(blob), png)).collect();
        let observations = Observations { version: VERSION, results: checks };
        files.insert(OBSERVATIONS.into(), serde_json::to_vec_pretty(&observations)?);
        receipt.files = files.iter().map(|(name, bytes)| (name.clone(), sha256(bytes))).collect();
        files.insert(RECEIPT.into(), serde_json::to_vec_pretty(&receipt)?);
        Ok(Self { receipt, checks: observations.results, files })
    }

    /// Evidence that came from elsewhere, if its files are the ones that its receipt lists.
    pub fn from_files(files: BTreeMap<String, Vec<u8>>) -> Result<Self> {
        let file = |name: &str| files.get(name).with_context(|| format!("{name} is missing"));
        let receipt = Receipt::parse(file(RECEIPT)?)?;
        for (name, hash) in &receipt.files {
            let is_plain = Utf8Path::new(name).file_name() == Some(name) && name != FINISHED;
            ensure!(is_plain && sha256(file(name)?) == *hash, "{name:?} is not what its receipt says");
        }
        ensure!(files.len() == receipt.files.len() + 1, "there are files that the receipt doesn't list");
        let observations: Observations = serde_json::from_slice(file(OBSERVATIONS)?)?;
        Ok(Self { receipt, checks: observations.results, files })
    }

    /// Takes the place of the comp's last check. The record of a finish stays.
    pub fn save(&self, project: &Project) -> Result<()> {
        let folder = project.root().join(folder(&self.receipt.comp));
        let write = || {
            fs::create_dir_all(&folder)?;
            fs::write(project.root().join(FOLDER).join(".gitignore"), "*\n")?;
            for old in fs::read_dir(&folder)? {
                let old = old?;
                if old.file_name() != FINISHED {
                    fs::remove_file(old.path())?;
                }
            }
            self.files.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))
        };
        write().with_context(|| format!("can't save the evidence in {folder}"))
    }

    pub fn record_finish(&self, project: &Project) -> Result<()> {
        let path = project.root().join(folder(&self.receipt.comp)).join(FINISHED);
        fs::write(&path, &self.files[RECEIPT]).with_context(|| format!("can't write {path}"))
    }
}

/// Takes back a finish, so that one that is cut short leaves the work open.
pub fn reopen(project: &Project, comp: &str) -> Result<()> {
    let path = project.root().join(folder(comp)).join(FINISHED);
    match fs::remove_file(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("can't remove {path}")),
    }
}

const FOLDER: &str = ".parity/comps";

/// A comp's folder, relative to the project. A name that is no safe file name gets a digest instead.
pub fn folder(comp: &str) -> Utf8PathBuf {
    let is_safe = |letter: &char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
    let safe: String = comp.chars().filter(is_safe).take(60).collect();
    Utf8Path::new(FOLDER).join(if safe == comp {
        safe
    } else {
        format!("{safe}+{}", Digest::of(comp).short())
    })
}
