//! Whether an outcome holds for another build, and what its footprint would be there.
//!
//! It holds if each request gets the same answer, once hashed names are set aside, or one that differs only in
//! rules and functions that the job didn't use. And the outcome must not show any of those names.

mod answers;
mod obstacle;
mod shown;
mod versions;

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
};

use self::answers::{Body, Role};
pub use self::{answers::answers_of_files, obstacle::Obstacle, versions::Versions};
use super::{
    Contents, Pairing,
    builds::screens_of,
    markup::ScriptTags,
    script::{self, ScriptFile},
};
use crate::model::{
    Digest,
    footprint::{Exchange, Footprint},
    job::Job,
    outcome::Outcome,
    usage::ScriptUse,
};

/// One job's outcome on the old build of a pairing.
pub struct Carry<'a> {
    pub job: &'a Job,
    pub outcome: &'a Outcome,
    pub pairing: &'a Pairing,
    pub contents: &'a Contents<'a>,
}

impl Carry<'_> {
    /// The outcome on the new build, where its requests fare as `exchanges` say, one for one.
    pub fn onto(&self, exchanges: Vec<Exchange>, versions: &Versions) -> Result<Outcome, Obstacle> {
        let old = &self.outcome.footprint;
        let bodies = self.bodies(&exchanges, versions)?;
        self.check_checksums(&bodies)?;
        self.check_sheets(&bodies)?;
        let script = self.script_use(&bodies)?;
        self.check_shown(&bodies, versions)?;
        Ok(Outcome { footprint: Footprint { exchanges, script, ..old.clone() }, ..self.outcome.clone() })
    }

    /// A browser refuses a changed file whose checksum was left as it was. `Pairing` renames those that it knows.
    fn check_checksums(&self, bodies: &[Body]) -> Result<(), Obstacle> {
        let is_named = |prefixes: [&str; 3]| {
            let answers = self.outcome.footprint.answers();
            let headers = Vec::from_iter(answers.flat_map(|(_, answer)| &answer.headers));
            prefixes.iter().any(|prefix| {
                headers.iter().any(|[_, value]| value.contains(prefix))
                    || bodies.iter().any(|body| self.contents.mentions(body.digests[1], prefix))
            })
        };
        // The browser's complaint quotes the checksum.
        let was_refused = self.outcome.problems().any(|problem| problem.to_string().contains("integrity"));
        let is_at_risk = |body: &&Body| match body.role {
            _ if body.digests[0] == body.digests[1] => false,
            _ if was_refused => true,
            // A security policy names inline scripts so.
            Role::Page => is_named(["'sha256-", "'sha384-", "'sha512-"]),
            _ => !self.pairing.knows_checksums(body.digests) && is_named(["sha256-", "sha384-", "sha512-"]),
        };
        bodies.iter().find(is_at_risk).map_or(Ok(()), |body| Err(body.obstacle()))
    }

    fn check_sheets(&self, bodies: &[Body]) -> Result<(), Obstacle> {
        let (used, screens) = (self.outcome.footprint.style.as_ref(), screens_of(self.job));
        for sheet in bodies.iter().filter(|body| body.role == Role::Sheet && body.is_edited) {
            let is_named_elsewhere = |word: &str| {
                let others = bodies.iter().filter(|body| body.address != sheet.address);
                others.flat_map(|body| body.digests).any(|body| self.contents.mentions(body, word))
                    || self.job_text().contains(word)
            };
            let change =
                self.pairing.sheet_change(sheet.digests, self.contents).ok_or_else(|| sheet.obstacle())?;
            if let Some(touch) = change.touch(used, &screens, &is_named_elsewhere) {
                return Err(sheet.obstacle().at(touch.label, touch.positions));
            }
        }
        Ok(())
    }

    fn script_use(&self, bodies: &[Body]) -> Result<ScriptUse, Obstacle> {
        let used = &self.outcome.footprint.script;
        let scripts = Vec::from_iter(bodies.iter().filter(|body| body.role == Role::Script));
        let Some(edited) = scripts.iter().find(|script| script.is_edited) else {
            return Ok(with_new_digests(used, &scripts));
        };
        let (mut tags, mut other_texts) = (ScriptTags::default(), vec![self.job_text()]);
        for body in bodies.iter().filter(|body| matches!(body.role, Role::Page | Role::Data)) {
            let bytes = self.contents.bytes(body.digests[0]).ok_or_else(|| edited.obstacle())?;
            let text = String::from_utf8_lossy(&bytes);
            other_texts.push(if body.role == Role::Page { tags.read(&text) } else { text.into() });
        }
        let mut loaded = Vec::new();
        for body in &scripts {
            let file = |side: usize| {
                Ok(ScriptFile {
                    path: body.name.clone(),
                    address: body.address[side].clone(),
                    digest: body.digests[side],
                    script: self.contents.script(body.digests[side]).ok_or_else(|| body.obstacle())?,
                    is_module: tags.load_only_as_module(&body.address[0]),
                })
            };
            loaded.push([file(0)?, file(1)?]);
        }
        let other_texts = Vec::from_iter(other_texts.iter().map(String::as_str));
        let words = LazyCell::new(|| self.shown_words());
        let shows = |word: &str| words.as_ref().is_none_or(|words| words.contains(word));
        script::carry(&loaded, used, &self.pairing.renames, &other_texts, &shows).map_err(|touch| {
            let script = scripts.iter().find(|script| script.name == touch.file).unwrap_or(edited);
            script.obstacle().at(touch.label, touch.positions)
        })
    }

    /// Steps, mocks and stored values can name files and run script too.
    fn job_text(&self) -> String {
        let Job { steps, state, rules, mocks, long_polls, .. } = self.job;
        serde_json::json!([steps, state, rules, mocks, long_polls]).to_string()
    }
}

/// A new hash is as long as the old one, so each function is where it was.
fn with_new_digests(used: &ScriptUse, scripts: &[&Body]) -> ScriptUse {
    let mut successors = BTreeMap::<Digest, BTreeSet<Digest>>::new();
    for script in scripts {
        successors.entry(script.digests[0]).or_default().insert(script.digests[1]);
    }
    let ran = used.ran.iter().flat_map(|(old, functions)| {
        successors.get(old).into_iter().flatten().map(|new| (*new, functions.clone()))
    });
    ScriptUse { ran: ran.collect(), ..used.clone() }
}
