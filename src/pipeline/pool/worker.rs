//! One running `parity worker`: asking it, giving up on it, and taking what it made.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write},
    os::{fd::AsRawFd, unix::fs::FileTypeExt},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use camino::Utf8PathBuf;
use rustix::fs::{Mode, OFlags};
use serde::Serialize;

use super::{app_files::AppFiles, cores::Placement};
use crate::{
    compare::visible,
    model::{
        Digest,
        job::Job,
        outcome::Outcome,
        profile::Profile,
        protocol::{Reply, Request, SOCKET, Setup, Site},
        tree::Tree,
    },
    sandbox::{self, Cell, Folder, Process, Sandbox, frozen_clock},
    store::Store,
};

/// The process comes first, so that it has ended before its folders go.
pub struct Worker {
    process: Arc<Process>,
    pub placement: Arc<Placement>,
    input: PipeWriter,
    output: BufReader<PipeReader>,
    /// Goes with the first request, under that request's time limit.
    setup: Option<Setup>,
    scratch: Folder,
    last_profile: Option<Profile>,
    /// The job that its last request was to rehearse.
    rehearsed: Option<Job>,
    knows_both_sides: bool,
    _cell: Cell,
}

impl Worker {
    pub fn start(sandbox: &Sandbox, files: &AppFiles) -> Result<Self> {
        let (mut cell, scratch) = (sandbox.cell()?, sandbox.folder("w")?);
        let setup = Some(files.mount(sandbox, &mut cell, &scratch));
        let sandbox::Worker { input, output, process } = cell.worker()?;
        let process = Arc::new(process);
        Ok(Self {
            placement: Placement::new(&process),
            process,
            input,
            output: BufReader::new(output),
            setup,
            scratch,
            last_profile: None,
            rehearsed: None,
            knows_both_sides: false,
            _cell: cell,
        })
    }

    /// `provide` gets each file that the worker wants, and says if it is now there. After an error the
    /// worker is of no more use.
    pub fn ask(
        &mut self,
        request: &Request,
        limit: Duration,
        provide: impl FnMut(Digest) -> bool,
    ) -> Result<Reply> {
        match request {
            Request::Capture(job) | Request::Rehearse(job) => self.last_profile = Some(job.profile.clone()),
            Request::Launch(profile) => self.last_profile = Some(profile.clone()),
            _ => {}
        }
        self.rehearsed = if let Request::Rehearse(job) = request { Some(*job.clone()) } else { None };
        let Self { process, input, output, setup, .. } = self;
        let (answered, waiting) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let process = &*process;
            // Ending the worker closes its pipes, which ends the exchange below.
            let watchdog = scope.spawn(move || {
                let hung = waiting.recv_timeout(limit) == Err(RecvTimeoutError::Timeout);
                if hung {
                    process.stop();
                }
                hung
            });
            let reply = exchange(input, output, setup.take(), request, provide);
            drop(answered);
            let hung = watchdog.join().unwrap_or(true);
            ensure!(!hung, "the worker gave no answer in {}", humantime::format_duration(limit));
            reply.context("the worker ended before it answered; it may have run out of memory")
        })
    }

    /// Has it serve the other side's build. If that fails, it is of no more use.
    pub fn change_sides(&mut self, site: &Site, limit: Duration) -> bool {
        // The listing of a build can be long, so it is sent once.
        let request = match std::mem::replace(&mut self.knows_both_sides, true) {
            true => Request::ServePrevious,
            false => Request::Serve(site.clone()),
        };
        matches!(self.ask(&request, limit, |_| false), Ok(Reply::Ready))
    }

    /// The second reply to `Request::Host`, however long it takes.
    pub fn next_reply(&mut self, provide: impl FnMut(Digest) -> bool) -> Result<Reply> {
        receive(&mut self.input, &mut self.output, provide)
    }

    /// A handle on the socket of `Request::Host`. The app could put a link to another in its place.
    pub fn socket(&self) -> Result<fs::File> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let socket =
            fs::File::from(rustix::fs::open(self.scratch.join(SOCKET).as_str(), flags, Mode::empty())?);
        ensure!(socket.metadata()?.file_type().is_socket(), "a worker did not leave its socket");
        Ok(socket)
    }

    pub fn is_running(&self) -> bool {
        matches!(self.process.wait(Duration::ZERO), Ok(None))
    }

    pub fn last_profile(&self) -> Option<&Profile> {
        self.last_profile.as_ref()
    }

    pub fn rehearsed(&self) -> Option<&Job> {
        self.rehearsed.as_ref()
    }

    /// Ends the worker, and gives the end of what it printed.
    pub fn last_words(self) -> String {
        self.process.stop();
        self.process.output()
    }

    pub fn take_blobs(&self, store: &Store, job: &Job, outcome: &Outcome) -> Result<()> {
        let known: BTreeSet<_> = job.known_shots.values().flatten().map(|shot| shot.png).collect();
        for digest in &outcome.blobs().collect::<BTreeSet<_>>() - &known {
            let file = self.left(&format!("blobs/{digest}"), fs::Metadata::is_file)?;
            ensure!(
                store.put_file_as_it_is(&file)?.digest == digest,
                "a worker's {file} is not what its name says"
            );
            fs::remove_file(file)?;
            if let Ok(original) = self.left(&format!("blobs/{digest}.png"), fs::Metadata::is_file) {
                store.keep_original(digest, original.as_ref())?;
                fs::remove_file(original)?;
            }
        }
        Ok(())
    }

    /// The programs of its last server on which `freeze_clock` had no effect.
    pub fn unfrozen_programs(&self) -> BTreeSet<String> {
        let file = self.left(frozen_clock::UNFROZEN_FILE, fs::Metadata::is_file).ok();
        file.and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok()).unwrap_or_default()
    }

    pub fn take_data(self, store: &Store) -> Result<Tree> {
        self.process.stop();
        store.put_folder(&self.left("data", fs::Metadata::is_dir)?)
    }

    /// The app can write to the scratch folder too, so a link there must not be followed.
    fn left(&self, name: &str, is_right: fn(&fs::Metadata) -> bool) -> Result<Utf8PathBuf> {
        let path = self.scratch.join(name);
        let found = path.symlink_metadata().is_ok_and(|about| is_right(&about));
        ensure!(found && path.canonicalize_utf8()? == path, "a worker did not leave {path}");
        Ok(path)
    }
}

fn exchange(
    input: &mut PipeWriter,
    output: &mut BufReader<PipeReader>,
    setup: Option<Setup>,
    request: &Request,
    provide: impl FnMut(Digest) -> bool,
) -> Result<Reply> {
    if let Some(setup) = setup {
        send(input, &setup)?;
    }
    send(input, request)?;
    receive(input, output, provide)
}

fn receive(
    input: &mut PipeWriter,
    output: &mut BufReader<PipeReader>,
    mut provide: impl FnMut(Digest) -> bool,
) -> Result<Reply> {
    loop {
        let mut line = String::new();
        output.read_line(&mut line)?;
        match serde_json::from_str(&line)? {
            Reply::Wants(file) => {
                ensure!(provide(file), "it lacks a file");
                input.write_all(b"\n")?;
            }
            // A closed standard error must not end the job.
            Reply::Log(line) => {
                _ = writeln!(io::stderr(), "[worker {}] {}", output.get_ref().as_raw_fd(), visible(&line))
            }
            reply => return Ok(reply),
        }
    }
}

fn send(input: &mut PipeWriter, message: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    Ok(input.write_all(line.as_bytes())?)
}
