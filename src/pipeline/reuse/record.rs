//! An outcome as the store keeps it.

use serde::{Deserialize, Serialize};

use crate::{
    change::Files,
    model::{
        Digest,
        footprint::Answerer,
        job::Job,
        outcome::{Outcome, StopKind},
    },
    store::Output,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub outcome: Outcome,
    /// A second capture showed the same.
    pub confirmed: bool,
    #[serde(default)]
    pub basis: Basis,
}

/// The build that an outcome is for.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Basis {
    /// A blob with the paths and digests of its scripts, its sheets and its files with hashed names.
    pub(super) names: Option<Digest>,
    /// Covers all that its server can read.
    pub(super) server: Option<Digest>,
    pub(super) is_committed: bool,
    pub(super) is_carried_from_uncommitted: bool,
}

impl Record {
    /// Whether it holds all that the job asks for.
    pub(super) fn answers(&self, job: &Job) -> bool {
        job.skips_survey || !self.outcome.footprint.is_unsurveyed
    }

    /// Whether the job would go the same way on a build with these files. One that was cut short may not
    /// have listed all that it read.
    pub fn holds_for(&self, files: &Files) -> bool {
        let was_cut_short = self.outcome.stop.as_ref().is_some_and(|stop| stop.kind == StopKind::NotRun);
        !was_cut_short && self.outcome.footprint.first_change(files).is_none()
    }

    /// The files that carrying it has to compare with those of a later build.
    pub(super) fn files_to_compare(&self) -> impl Iterator<Item = Digest> {
        let answers = self.outcome.footprint.answers();
        let code =
            answers.filter(|(exchange, answer)| exchange.answerer == Answerer::File && answer.is_code());
        code.flat_map(|(exchange, _)| exchange.lookups.values().flatten().copied())
    }

    /// A page that showed nothing, or that met a limit of real time, might have been unlucky. From the cache
    /// it would stay so.
    pub fn is_worth_keeping(&self, confirmed: bool) -> bool {
        let Outcome { captures, footprint, stop, .. } = &self.outcome;
        let shows = captures.iter().all(|capture| !capture.blank && capture.http_error.is_none());
        let lost_answers = footprint.exchanges.iter().any(|exchange| exchange.failure.is_some());
        let timed_out = footprint.gaps.iter().any(|gap| gap.what.kind.depends_on_real_time());
        stop.is_none() && !timed_out && (confirmed || (shows && !lost_answers))
    }
}

impl Output for Record {
    fn blobs(&self) -> Vec<Digest> {
        // A record that a working tree made is published if a commit has all that it read. Its other names are not.
        let names = self.basis.names.filter(|_| self.basis.is_committed);
        self.outcome.blobs().chain(self.files_to_compare()).chain(names).collect()
    }

    fn variant(&self) -> Digest {
        let footprint = &self.outcome.footprint;
        Digest::of_value(&(footprint.reads(), self.basis.server, footprint.is_unsurveyed))
    }

    fn is_private(&self) -> bool {
        self.basis.is_carried_from_uncommitted
    }
}
