//! The gate: freezes a check's inputs, captures from that copy, and accepts only if the originals
//! are still the same.

use anyhow::{Context, Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};

use super::frozen::{self, Contents, FrozenFiles, FrozenSite};
use crate::{
    comp::{
        self, Judged, Project, Seen, Spec,
        evidence::{self, Evidence, Inputs, Receipt, Transport, sha256},
    },
    config::{self, Files},
    model::{
        Digest,
        comp::{Comp, MAIN_VIEW, WHOLE_PAGE},
        plan::{NamedProfile, Plan, Serve},
        profile::Profile,
        protocol::Routing,
        report::{Check, Layer, Report, RuntimeSummary, Status},
        side::Side,
    },
    pipeline::{
        fingerprint::Engines,
        jobs::JobMaker,
        options::Scope,
        pins,
        pool::{App, Host, Pool},
        sides::Draft,
        source::{Source, Sources},
        testbed::Testbed,
        workspace::Workspace,
    },
    report::Progress,
    runtime::Runtime,
    sandbox::{self, Sandbox},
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

/// A spec, with the files that it was loaded from.
pub struct FrozenSpec<'a> {
    pub spec: Spec,
    files: FrozenFiles<'a>,
}

/// Where a gate's pages are drawn.
pub struct Browsers {
    sandbox: Sandbox,
    runtime: RuntimeSummary,
}

/// A comp that has been judged, and what its page was made from.
struct Checked<'a> {
    comp: &'a Comp,
    judged: Judged,
    seen: Vec<Seen>,
    /// What the config names: itself, pictures, assets, mocks and pins.
    named: Contents,
    /// The page and its dependencies.
    read: Inputs,
    source: Option<Digest>,
}

impl Gate {
    pub fn open(config: &Utf8Path, out: Option<&Utf8Path>) -> Result<Self> {
        let project = Project::open(&camino::absolute_utf8(config)?.with_file_name(""))?;
        let name = config.file_name().with_context(|| format!("{config} names no file"))?;
        let files = FrozenFiles::new(&project, Contents::new());
        let bytes =
            files.read(name)?.with_context(|| format!("there is no {config}, so there are no comps"))?;
        let plan = config::parse(config.as_str(), &bytes, &files)?;
        ensure!(!plan.comps.is_empty(), "{config} has no [[comp]]: docs/comps.md shows how to write one");
        let mut size = 0;
        for picture in super::pictures(&plan.comps) {
            size += files.read(picture)?.map_or(0, |bytes| bytes.len());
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

    /// Refuses a spec that could not fail.
    pub fn spec(&self, comp: &Comp) -> Result<FrozenSpec<'_>> {
        let files = FrozenFiles::new(&self.project, self.approved.clone());
        Ok(FrozenSpec { spec: Spec::load(comp, &files)?, files })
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

    pub fn browsers(&self, options: sandbox::Options) -> Result<Browsers> {
        let sandbox = Sandbox::new(Runtime::load()?, options)?;
        let profile = |comp: &Comp| Profile { engine: comp.engine, ..Profile::default() };
        let profiles: Vec<_> = self
            .comps()
            .iter()
            .map(|comp| NamedProfile { profile: profile(comp), ..Default::default() })
            .collect();
        let mut report = Report::default();
        Engines::probe(&Host::new(Store::open()?, sandbox.clone(), None), &profiles, &mut report)?;
        let (pinned, sandboxed) = (sandbox.runtime().pinned(), sandbox.isolated());
        Ok(Browsers { sandbox, runtime: RuntimeSummary { pinned, sandboxed, ..report.runtime } })
    }

    /// Checks comps on the app as its config builds, seeds and serves it.
    pub fn check(&self, specs: Vec<FrozenSpec>, browsers: &Browsers) -> Result<Vec<Evidence>> {
        if !self.has_commands() {
            return self.check_files(specs, browsers, &Transport::Local);
        }
        let root = self.project.root();
        let workspace = Workspace {
            host: Host::new(Store::open()?, browsers.sandbox.clone(), None),
            progress: Progress::new(),
            scope: Scope::default(),
            project: root.into(),
            config: root.join(config::FILE),
            config_folder: root.into(),
            outputs: self.out.iter().cloned().collect(),
            concealer: Default::default(),
            reads: Default::default(),
        };
        let evidence = self.check_build(specs, &workspace, browsers);
        workspace.progress.finish();
        workspace.store().finish().and(evidence)
    }

    fn check_build(
        &self,
        specs: Vec<FrozenSpec>,
        workspace: &Workspace,
        browsers: &Browsers,
    ) -> Result<Vec<Evidence>> {
        let source = self.source(workspace.store())?;
        let paths = source.tree.entries().keys().map(Utf8PathBuf::from);
        let read: Inputs = paths.map(|path| Ok((path.clone(), self.hash(&path)?))).collect::<Result<_>>()?;
        let digest = source.whole().digest();
        let unused = &mut Report::default();
        let side = Draft { source, plan: self.plan.clone(), prebuilt: false, downloads: None }.build(
            workspace,
            Side::Candidate,
            false,
            unused,
        )?;
        let testbed = Testbed::new(workspace, [side.clone(), side], None, unused)?;
        let check = |FrozenSpec { spec, files }| {
            let (judged, seen) = capture_afresh(
                &workspace.host,
                &testbed.pools[Side::Candidate],
                &spec,
                &testbed.plan,
                &testbed.jobs,
            )?;
            let (named, read) = (files.into_contents(), read.clone());
            let checked = Checked { comp: &spec.comp, judged, seen, named, read, source: Some(digest) };
            self.accept(checked, browsers, &Transport::Local)
        };
        specs.into_iter().map(check).collect()
    }

    /// Checks comps on the files in the output folder as they stand. No command of the config is run.
    pub fn check_files(
        &self,
        specs: Vec<FrozenSpec>,
        browsers: &Browsers,
        transport: &Transport,
    ) -> Result<Vec<Evidence>> {
        let folder = browsers.sandbox.folder("snapshot")?;
        let host = Host::new(Store::at(&*folder)?, browsers.sandbox.clone(), None);
        let site = FrozenSite::new(&self.project, &self.plan.build.output, &host.store)?;
        let routing = match &self.plan.serve {
            Serve::Static(routing) => routing.clone(),
            Serve::Server(_) => Routing::default(),
        };
        let pool = Pool::new(&host, App { serve: Serve::Static(routing), ..App::of_static(site.tree) });
        let check = |FrozenSpec { spec, files }| {
            let (judged, seen) =
                capture_afresh(&host, &pool, &spec, &self.plan, &self.job_maker(&files, &host)?)?;
            let mut read = Inputs::new();
            for (path, blob) in seen.iter().flatten().flat_map(|outcome| outcome.footprint.reads()) {
                let hash = blob.map(|blob| host.store.get(blob).map(sha256)).transpose()?;
                read.insert(site.folder.join(path), hash);
            }
            let named = files.into_contents();
            self.accept(
                Checked { comp: &spec.comp, judged, seen, named, read, source: None },
                browsers,
                transport,
            )
        };
        specs.into_iter().map(check).collect()
    }

    fn job_maker(&self, source: &FrozenFiles, host: &Host) -> Result<JobMaker> {
        let mut maker = JobMaker::new(&self.plan, [&self.plan.shared], source, &host.store)?;
        // The files are the disk's already, so there is no other folder to look for pins in.
        maker.set_pins(pins::load(source, &host.sandbox.folder("empty")?, |bytes| host.store.put(bytes))?);
        Ok(maker)
    }

    /// Looks at the originals again, and writes the receipt.
    fn accept(&self, checked: Checked, browsers: &Browsers, transport: &Transport) -> Result<Evidence> {
        let Checked { comp, mut judged, seen, named, read: mut inputs, source } = checked;
        // A file that both the config and the page name was read twice, and both readings must hold.
        let mut changed = self.changed(&inputs);
        inputs.extend(frozen::hashes(&named));
        let mut receipt = Receipt {
            version: evidence::VERSION,
            comp: comp.name.clone(),
            verdict: Default::default(),
            transport: transport.clone(),
            spec: sha256(serde_json::to_vec(comp)?),
            inputs,
            source,
            engine: comp.engine,
            browser: seen.into_iter().flatten().next().map(|outcome| outcome.browser).unwrap_or_default(),
            runtime: browsers.runtime.clone(),
            captures: Default::default(),
            files: Default::default(),
        };
        changed.extend(self.changed_since(&receipt)?);
        changed.sort();
        changed.dedup();
        judged.checks.extend((!changed.is_empty()).then(|| Check {
            scenario: comp.name.clone(),
            profile: MAIN_VIEW.into(),
            name: format!("{WHOLE_PAGE} (inputs)"),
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
            && self.source(&Store::open()?)?.whole().digest() != frozen
        {
            let has_root = self.plan.build.levels_up > 0;
            changed.push(
                if has_root { "a file under [build] root" } else { "the source's list of files" }.into(),
            );
        }
        Ok(changed)
    }

    /// A file that can't be read counts as changed.
    pub fn changed(&self, inputs: &Inputs) -> Vec<String> {
        let is_changed =
            |(path, hash): &(&Utf8PathBuf, &Option<String>)| !self.hash(path).is_ok_and(|now| now == **hash);
        inputs.iter().filter(is_changed).map(|(path, _)| path.to_string()).collect()
    }

    fn hash(&self, path: &Utf8Path) -> Result<Option<String>> {
        Ok(self.project.input(path)?.map(sha256))
    }

    fn source(&self, store: &Store) -> Result<Source> {
        let sources = Sources::open(store, "git", self.project.root(), self.out.as_slice())?;
        sources.with_root(sources.working_tree()?, self.plan.build.levels_up)
    }
}

/// A receipt vouches for what was drawn now, so the gate takes nothing from the cache.
fn capture_afresh(
    host: &Host,
    pool: &Pool,
    spec: &Spec,
    plan: &Plan,
    maker: &JobMaker,
) -> Result<(Judged, Vec<Seen>)> {
    let jobs = super::jobs(spec, &plan.shared, maker);
    let seen: Vec<_> =
        pool.capture_all(&jobs)?.into_iter().map(|answer| answer.map_err(|cause| cause.0)).collect();
    Ok((comp::judge(spec, &jobs, &seen, &|blob| host.store.get(blob))?, seen))
}
