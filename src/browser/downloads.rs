//! A context's downloads, from the page's asking until the witness has their bytes.
//!
//! A browser tells of a download only some time after the page has asked for it, and by then the
//! page may be at rest. So each engine also reports the asking, by a sign of its own.

use std::{fs, time::Instant};

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

use super::{
    Fault, Result,
    queue::PATIENCE,
    start::POLL,
    witness::{Witness, without_random_id},
};
use crate::model::{
    effect::{Content, Effect},
    gap::{Gap, GapKind},
};

/// Declares `watchLinks` for the isolated world. It calls its argument with each `LinkReport`, as JSON.
pub const LINK_WATCHER: &str = include_str!("page/effects/links.js");

/// In place of a name that the browser drew at random.
pub const UNNAMED: &str = "download";

#[derive(serde::Deserialize)]
#[serde(rename_all = "lowercase")]
enum LinkReport {
    Followed { url: String, name: String },
    Prevented { url: String },
}

pub struct Downloads {
    folder: TempDir,
    /// The addresses asked for. A redirect changes an address, so only their number is matched.
    expected: Vec<(String, Instant)>,
    begun: usize,
    /// The `download` attribute of each link that was followed.
    link_names: Vec<String>,
    /// Each id, with its name.
    running: Vec<(String, String)>,
    /// Each name, with its file unless the download failed.
    ended: Vec<(String, Option<Utf8PathBuf>)>,
}

impl Downloads {
    /// They are saved in a new folder inside `parent`.
    pub fn new(parent: &Utf8Path) -> Result<Self> {
        let folder = tempfile::tempdir_in(parent)
            .map_err(|error| Fault::Broken(format!("no folder for downloads could be made: {error}")))?;
        Ok(Self {
            folder,
            expected: Vec::new(),
            begun: 0,
            link_names: Vec::new(),
            running: Vec::new(),
            ended: Vec::new(),
        })
    }

    pub fn folder(&self) -> &Utf8Path {
        Utf8Path::from_path(self.folder.path()).expect("its parent's path is UTF-8")
    }

    pub fn expect(&mut self, url: &str) {
        self.expected.push((without_random_id(url), Instant::now()));
    }

    pub fn note_link(&mut self, report: &str) {
        match serde_json::from_str(report) {
            Ok(LinkReport::Followed { url, name }) => {
                self.expect(&url);
                self.link_names.push(name);
            }
            Ok(LinkReport::Prevented { url }) => {
                let url = without_random_id(&url);
                if let Some(index) = self.expected.iter().rposition(|(expected, _)| *expected == url) {
                    self.expected.remove(index);
                }
            }
            Err(error) => tracing::warn!("a link's report is damaged: {error}"),
        }
    }

    /// For a request that failed before it became a download. False if none was expected of it.
    pub fn fail_expected(&mut self, url: &str) -> bool {
        let is_expected = self.missing().iter().any(|(expected, _)| expected == url);
        if is_expected {
            self.count_begun();
            self.add_ended(url, None);
        }
        is_expected
    }

    /// Whether a link asked for a name that starts so. A browser replaces what can't be in a file's name.
    pub fn was_named(&self, start: &str) -> bool {
        let letters = |name: &str| name.replace(|letter: char| !letter.is_alphanumeric(), "");
        self.link_names.iter().any(|name| letters(name).starts_with(&letters(start)))
    }

    /// For an engine that says which download it was only at the end.
    pub fn count_begun(&mut self) {
        self.begun += 1;
    }

    pub fn begin(&mut self, id: &str, url: &str, name: &str) {
        self.count_begun();
        self.running.push((id.into(), steady_name(url, name)));
    }

    /// For an engine that learns a download's name after it has begun.
    pub fn rename(&mut self, id: &str, url: &str, name: &str) {
        if let Some((_, known)) = self.running.iter_mut().find(|(running, _)| running == id) {
            *known = steady_name(url, name);
        }
    }

    pub fn end(&mut self, id: &str, file: Option<Utf8PathBuf>) {
        if let Some(index) = self.running.iter().position(|(running, _)| running == id) {
            let (_, name) = self.running.remove(index);
            self.add_ended(&name, file);
        }
    }

    pub fn add_ended(&mut self, name: &str, file: Option<Utf8PathBuf>) {
        self.ended.push((name.into(), file));
    }

    fn missing(&self) -> &[(String, Instant)] {
        self.expected.get(self.begun..).unwrap_or_default()
    }

    /// What settling has to wait for, so that the request has reached the gateway when it goes on.
    pub fn loading(&self) -> impl Iterator<Item = String> {
        self.missing().iter().filter(|(_, since)| since.elapsed() < PATIENCE).map(|(url, _)| url.clone())
    }

    /// `navigating` says that some window's address may yet turn out to be a download.
    pub fn progress(&self, navigating: bool) -> Progress {
        match self.running.is_empty() {
            false => Progress::Running,
            true if navigating || !self.missing().is_empty() => Progress::Expected,
            true => Progress::Done,
        }
    }

    /// Hands over all that have ended, by name: two that run at once end in no fixed order.
    pub fn report(&mut self, witness: &Witness) -> Result<()> {
        let gap = |detail: String| witness.gap(Gap::new(GapKind::Download, detail));
        for (url, _) in self.missing() {
            gap(format!("the browser never began to download {url}"));
        }
        (self.expected, self.begun) = (Vec::new(), 0);
        let mut saved = Vec::new();
        for (name, file) in self.ended.drain(..) {
            let Some(file) = file else {
                gap(format!("the download of {name:?} failed, so its content is not known"));
                continue;
            };
            let content =
                fs::read(&file).and_then(|bytes| fs::remove_file(&file).map(|()| Content::of(&bytes)));
            let unread = |error| Fault::Broken(format!("the download {name:?} can't be read: {error}"));
            saved.push((name.clone(), content.map_err(unread)?));
        }
        saved.sort();
        saved.into_iter().for_each(|(name, content)| witness.effect(Effect::Download { name, content }));
        Ok(())
    }
}

/// A blob that the page gave no name is saved under its random id, or under no name.
fn steady_name(url: &str, name: &str) -> String {
    let blob_id = url.strip_prefix("blob:").and_then(|url| url.rsplit('/').next());
    match blob_id {
        _ if name.is_empty() => UNNAMED.into(),
        Some(id) => name.replace(id, UNNAMED),
        None => name.into(),
    }
}

#[derive(Debug, PartialEq)]
pub enum Progress {
    Running,
    Expected,
    Done,
}

/// Waits for the running downloads to end, and for no longer than `PATIENCE` for others to begin.
pub async fn wait(progress: impl Fn() -> Result<Progress>) -> Result<()> {
    let start = Instant::now();
    loop {
        match progress()? {
            Progress::Done => return Ok(()),
            Progress::Expected if start.elapsed() >= PATIENCE => return Ok(()),
            Progress::Expected | Progress::Running => tokio::time::sleep(POLL).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn downloads() -> Downloads {
        Downloads::new(Utf8Path::from_path(&std::env::temp_dir()).unwrap()).unwrap()
    }

    #[test]
    fn a_download_is_awaited_from_its_asking_to_its_end() {
        let (mut downloads, witness) = (downloads(), Witness::default());
        for (what, url) in [("followed", "/b"), ("followed", "/c"), ("followed", "/d"), ("prevented", "/c")] {
            downloads.note_link(&serde_json::json!({ what: { "url": url, "name": "" } }).to_string());
        }
        assert_eq!(downloads.progress(false), Progress::Expected);
        downloads.begin("1", "/b", "b.txt");
        downloads.begin("2", "blob:null/7f3a", "7f3a.txt");
        for id in ["2", "1"] {
            assert_eq!(downloads.progress(false), Progress::Running);
            let file = downloads.folder().join(id);
            fs::write(&file, id).unwrap();
            downloads.end(id, Some(file));
        }
        assert_eq!(
            (downloads.progress(false), downloads.progress(true)),
            (Progress::Done, Progress::Expected)
        );
        downloads.report(&witness).unwrap();
        let saved = |name: &str, text| Effect::Download { name: name.into(), content: Content::of(text) };
        let seen = witness.take();
        assert_eq!(seen.effects, [saved("b.txt", b"1"), saved("download.txt", b"2")]);
        assert!(seen.gaps.is_empty());
    }

    #[test]
    fn one_that_fails_or_never_begins_is_a_gap() {
        let (mut downloads, witness) = (downloads(), Witness::default());
        downloads.expect("/broken");
        downloads.begin("1", "/broken", "broken.csv");
        downloads.end("1", None);
        downloads.expect("/lost");
        downloads.report(&witness).unwrap();
        let details: Vec<_> = witness.take().gaps.into_iter().map(|gap| gap.detail).collect();
        let failed = "the download of \"broken.csv\" failed, so its content is not known";
        assert_eq!(details, ["the browser never began to download /lost", failed]);
        assert_eq!(downloads.progress(false), Progress::Done);
    }
}
