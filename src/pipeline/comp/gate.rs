//! The gate: freezes a check's inputs, captures from that copy, and accepts only if the originals
//! are still the same.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::{
    Checker,
    frozen::{self, Contents, FrozenFiles, FrozenSite},
};
use crate::{
    comp::{
        Project, Spec,
        evidence::{self, Evidence, Inputs, Receipt, Transport, sha256},
    },
    config::{self, Files},
    model::{
        Digest,
        comp::{Comp, MAIN_VIEW},
        plan::{Plan, Serve},
        protocol::Routing,
        report::{Check, Layer, Report, Status},
        tree::Tree,
    },
    pipeline::{
        pins,
        pool::{App, Host, Pool},
        source::{Source, Sources},
    },
    sandbox::Sandbox,
    store::Store,
};

const MOST_APPROVED_BYTES: usize = 256 << 20;

/// A project's specs and approved pictures, as they were when it was opened.
pub struct Gate {
    project: Project,
    config: Vec<u8>,
    plan: Plan,
    approved: Contents,
    /// Where a report may be written, which is no part of the source.
    out: Option<Utf8PathBuf>,
}

/// What the page was made from.
enum Origin<'a> {
    /// Only the files that it read matter.
    Files(&'a FrozenSite),
    Build(&'a Tree),
}

impl Gate {
    /// Refuses a config with no comps, or with one that could not fail.
    pub fn open(config: &Utf8Path, out: Option<&Utf8Path>) -> Result<Self> {
        let project = Project::open(&camino::absolute_utf8(config)?.with_file_name(""))?;
        let name = config.file_name().with_context(|| format!("{config} names no file"))?;
        let files = FrozenFiles::new(&project, Contents::new());
        let bytes = files.read(name)?.with_context(|| format!("there is no {config}, so there are no comps"))?;
        let plan = config::parse(config.as_str(), &bytes, &files)?;
        ensure!(!plan.comps.is_empty(), "{config} has no [[comp]]: docs/comps.md shows how to write one");
        let pictures: BTreeSet<_> =
            plan.comps.iter().flat_map(|comp| &comp.views).map(|view| &view.image).collect();
        let mut size = 0;
        for picture in pictures {
            size += files.read(picture.as_str())?.map_or(0, |bytes| bytes.len());
            ensure!(size <= MOST_APPROVED_BYTES, "the pictures are over {} MiB", MOST_APPROVED_BYTES >> 20);
        }
        let approved = files.into_contents();
        Ok(Self { project, config: bytes, plan, approved, out: out.map(Into::into) })
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn comps(&self) -> &[Comp] {
        &self.plan.comps
    }

    pub fn comp(&self, name: &str) -> Result<&Comp> {
        self.comps().iter().find(|comp| comp.name == name).with_context(|| {
            let names: Vec<_> = self.comps().iter().map(|comp| &comp.name).collect();
            format!("no comp is named {name:?}: there are {names:?}")
        })
    }

    pub fn spec(&self, comp: &Comp) -> Result<Spec> {
        Spec::load(comp, &self.files())
    }

    /// The config's bytes.
    pub fn config(&self) -> &[u8] {
        &self.config
    }

    pub fn approved(&self) -> Inputs {
        frozen::hashes(&self.approved)
    }

    /// Whether the config makes or serves its pages with commands.
    pub fn has_commands(&self) -> bool {
        let build = &self.plan.build;
        [&build.prepare, &build.command, &build.nix].iter().any(|command| command.is_some())
            || matches!(self.plan.serve, Serve::Server(_))
    }

    /// Checks comps on the app as its config builds and serves it.
    pub fn check(&self, comps: &[&Comp], sandbox: &Sandbox) -> Result<Vec<Evidence>> {
        if !self.has_commands() {
            return self.check_files(comps, sandbox, &Transport::Local);
        }
        let specs = self.specs(comps)?;
        let host = Host::new(Store::open()?, sandbox.clone(), None);
        let source = self.source(&host.store)?;
        let (pool, plan) = crate::pipeline::alone(&host, self.project.root(), &source, &self.plan)?;
        let checked = specs.into_iter().map(|(spec, files)| {
            self.evidence(&host, &pool, &plan, (&spec, files), Origin::Build(&source.tree), &Transport::Local)
        });
        let evidence = checked.collect();
        host.store.finish().and(evidence)
    }

    /// Checks comps on the files in the output folder as they stand. No command of the config is run.
    pub fn check_files(&self, comps: &[&Comp], sandbox: &Sandbox, transport: &Transport) -> Result<Vec<Evidence>> {
        let specs = self.specs(comps)?;
        let folder = sandbox.folder("snapshot")?;
        let host = Host::new(Store::at(&*folder)?, sandbox.clone(), None);
        let site = FrozenSite::new(&self.project, &self.plan.build.output, &host.store)?;
        let routing = match &self.plan.serve {
            Serve::Static(routing) => routing.clone(),
            Serve::Server(_) => Routing::default(),
        };
        let pool = Pool::new(&host, App { serve: Serve::Static(routing), ..App::of_static(site.tree.clone()) });
        let checked = specs.into_iter().map(|(spec, files)| {
            self.evidence(&host, &pool, &self.plan, (&spec, files), Origin::Files(&site), transport)
        });
        checked.collect()
    }

    fn files(&self) -> FrozenFiles<'_> {
        FrozenFiles::new(&self.project, self.approved.clone())
    }

    fn specs(&self, comps: &[&Comp]) -> Result<Vec<(Spec, FrozenFiles<'_>)>> {
        let load = |comp: &&Comp| {
            let files = self.files();
            Ok((Spec::load(comp, &files)?, files))
        };
        comps.iter().map(load).collect()
    }

    fn evidence(
        &self,
        host: &Host,
        pool: &Pool,
        plan: &Plan,
        (spec, files): (&Spec, FrozenFiles),
        origin: Origin,
        transport: &Transport,
    ) -> Result<Evidence> {
        // The files are the disk's already, so pins need no second folder to be looked for in.
        let pins = pins::load(&files, &host.sandbox.folder("empty")?, |bytes| host.store.put(bytes))?;
        let (mut judged, seen) = Checker { host, pool, plan, source: &files, pins: &pins }.check(spec)?;
        let outcomes = || seen.iter().flatten();

        let named = frozen::hashes(&files.into_contents());
        let hash = |blob: Option<Digest>| blob.map(|blob| host.store.get(blob).map(sha256)).transpose();
        let (mut inputs, source): (Inputs, _) = match origin {
            Origin::Files(site) => {
                let reads = outcomes().flat_map(|outcome| &outcome.reads);
                (reads.map(|(path, blob)| Ok((site.folder.join(path), hash(*blob)?))).collect::<Result<_>>()?, None)
            }
            Origin::Build(tree) => {
                let paths = tree.entries().keys().map(Utf8PathBuf::from);
                (paths.map(|path| Ok((path.clone(), self.hash(&path)?))).collect::<Result<_>>()?, Some(tree.digest()))
            }
        };
        // A file that both the spec and the page name was read twice, and both readings must hold.
        let mut changed = self.changed(&inputs);
        inputs.extend(named);

        let mut receipt = Receipt {
            version: evidence::VERSION,
            comp: spec.comp.name.clone(),
            verdict: Default::default(),
            transport: transport.clone(),
            spec: sha256(serde_json::to_vec(&spec.comp)?),
            inputs,
            source,
            engine: spec.comp.engine,
            browser: outcomes().next().map(|outcome| outcome.browser.clone()).unwrap_or_default(),
            runtime: crate::pipeline::runtime_summary(host, spec.comp.engine)?,
            captures: Default::default(),
            files: Default::default(),
        };
        changed.extend(self.changed_since(&receipt)?);
        changed.sort();
        changed.dedup();
        judged.checks.extend((!changed.is_empty()).then(|| Check {
            scenario: receipt.comp.clone(),
            profile: MAIN_VIEW.into(),
            name: "page (inputs)".into(),
            layer: Layer::Comp,
            status: Status::Fail,
            reason: format!("changed after being frozen: {}", changed.join(", ")),
            ..Check::default()
        }));
        receipt.verdict = Report { results: judged.checks.clone(), ..Report::default() }.judge();
        Evidence::new(receipt, judged)
    }

    /// What a receipt's check depended on, and is no longer as it was.
    pub fn changed_since(&self, receipt: &Receipt) -> Result<Vec<String>> {
        let mut changed = self.changed(&receipt.inputs);
        if let Some(frozen) = receipt.source.filter(|_| changed.is_empty())
            && self.source(&Store::open()?)?.tree.digest() != frozen
        {
            changed.push("the source's list of files".into());
        }
        Ok(changed)
    }

    /// A file that can't be read counts as changed.
    pub fn changed(&self, inputs: &Inputs) -> Vec<String> {
        let is_changed = |(path, hash): &(&Utf8PathBuf, &Option<String>)| !self.hash(path).is_ok_and(|now| now == **hash);
        inputs.iter().filter(is_changed).map(|(path, _)| path.to_string()).collect()
    }

    fn hash(&self, path: &Utf8Path) -> Result<Option<String>> {
        Ok(self.project.input(path)?.map(sha256))
    }

    fn source(&self, store: &Store) -> Result<Source> {
        Sources::open(store, "git", self.project.root(), self.out.as_slice())?.working_tree()
    }
}
