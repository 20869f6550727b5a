//! What parity and its workers say to each other: one JSON value a line.
//!
//! A worker reads a `Setup`, then answers each `Request` with one `Reply`, and ends when its input
//! closes. Before a reply it may ask for files, and log. Paths are as the worker sees them. Apps, helpers and
//! browsers inherit its environment.

use std::{collections::BTreeMap, time::Duration};

use camino::Utf8PathBuf;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Digest,
    footprint::Exchange,
    job::Job,
    outcome::Outcome,
    profile::Profile,
    service::{Migration, ServiceKind, ServiceRecipe},
};

/// Where, in its scratch folder, a worker takes HTTP requests for `Request::Host`.
pub const SOCKET: &str = "app.socket";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub tools: Tools,
    pub site: Site,
    /// The build's folder: `PARITY_BUILD`. It is empty where no command runs.
    pub build: Utf8PathBuf,
    /// The candidate's files that the seed and helper commands run in.
    pub checks: Option<Utf8PathBuf>,
    /// Holds each of `Job::files` under its digest, and each file that a worker has asked for.
    pub files: Utf8PathBuf,
    /// The worker's own writable folder. It leaves each blob of an outcome in `blobs/` there,
    /// under its digest, for parity to take.
    pub scratch: Utf8PathBuf,
    /// Whether the worker has a network of its own, in which the app can have a fixed port.
    pub sandboxed: bool,
    /// Which lines of the log to send.
    pub log: Option<String>,
}

/// The programs that a worker starts. One that the runtime lacks is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tools {
    pub shell: Utf8PathBuf,
    pub chromium: Option<Utf8PathBuf>,
    pub firefox: Option<Utf8PathBuf>,
    pub webkit: Option<WebkitTools>,
    /// `libfaketime.so.1`.
    pub faketime: Option<Utf8PathBuf>,
    /// It has `initdb` beside it.
    pub postgres: Option<Utf8PathBuf>,
    pub redis: Option<Utf8PathBuf>,
}

impl Tools {
    pub fn service(&self, kind: ServiceKind) -> Option<&Utf8PathBuf> {
        match kind {
            ServiceKind::Postgres => self.postgres.as_ref(),
            ServiceKind::Redis => self.redis.as_ref(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WebkitTools {
    pub driver: Utf8PathBuf,
    pub xvfb: Utf8PathBuf,
    /// `libwebkit2gtk-4.1.so.0`, which the embedder loads.
    pub library: Utf8PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Site {
    Static {
        /// Every file that may be served, by its path in the build, with links already followed.
        files: BTreeMap<String, Digest>,
        routing: Routing,
    },
    Server {
        recipe: ServerRecipe,
        /// The root of the side's source, where the command runs.
        root: Utf8PathBuf,
        /// The seeded data folder, of which each job gets a copy.
        data: Option<Utf8PathBuf>,
    },
}

/// How addresses map to the files of a static build.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routing {
    /// The path under which the build is served. It starts and ends with `/`.
    pub base: String,
    /// The file that answers a request for HTML that no other file does.
    pub fallback: Option<String>,
}

impl Default for Routing {
    fn default() -> Self {
        Self { base: "/".into(), fallback: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServerRecipe {
    pub command: String,
    /// A path that answers below 400 once the app is ready. Without one, an open port is enough.
    pub ready: Option<String>,
    pub ready_timeout: Duration,
    pub env: BTreeMap<String, String>,
    /// Relative to the source's root.
    pub cwd: Option<Utf8PathBuf>,
    /// A file to read as standard input, relative to the source's root.
    pub stdin: Option<Utf8PathBuf>,
    /// Holds the server's clock at `PARITY_NOW`, with libfaketime.
    pub freeze_clock: bool,
    /// The server starts in a copy of the source's root.
    #[serde(default)]
    pub writable: bool,
    /// They start in this order, before the server.
    pub services: Vec<ServiceRecipe>,
    pub migration: Option<Migration>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Capture(Box<Job>),
    /// Plays a job up to its first capture's shot, and replies `Ready` unless it ends sooner. A `Capture` of that job
    /// which comes next goes on from there.
    Rehearse(Box<Job>),
    /// Puts a job's recorded requests to the app. The reply is `Captured`, with nothing but exchanges.
    Replay {
        job: Box<Job>,
        requests: Vec<Exchange>,
    },
    /// Starts the app on its unseeded data, runs the command against it, and stops it.
    /// The command may write a JSON object of values to the file `PARITY_EXPORTS`.
    Seed {
        command: String,
        now: Timestamp,
        timeout: Duration,
    },
    /// Starts the services on a copy of the seed, runs the migration, and stops them. The reply is `Seeded`.
    Migrate {
        now: Timestamp,
    },
    /// Starts a browser for a job that may come.
    Launch(Profile),
    /// Goes on to another static build.
    Serve(Site),
    /// Goes back to the static build that it served before this one.
    ServePrevious,
    /// Starts the app as for this job, and serves it at `SOCKET`. The worker takes no further request, and replies
    /// once more if the app fails.
    Host(Box<Job>),
}

pub type Exports = BTreeMap<String, serde_json::Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// No reply yet: the worker waits for an empty line, which says that this file of a static build
    /// is in `Setup::files`. Few of a large site's files are ever read.
    Wants(Digest),
    /// No reply yet: a line of the log.
    Log(String),
    Captured(Box<Outcome>),
    /// To `Rehearse`, `Launch`, `Serve` and `Host`.
    Ready,
    /// The seeded folder is `data/` in the worker's scratch folder, until its next request.
    Seeded {
        exports: Exports,
    },
    /// The job's engine is missing or would not start.
    NoEngine {
        reason: String,
    },
    /// The app, the seed or the worker itself failed, which ends the run.
    Failed {
        reason: String,
    },
}
