//! Running git, in ways that only read the user's repository.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};

/// A hook sets these for its own repository, and they would misdirect a command meant for a submodule.
const LOCATIONS: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

/// Settings that would have git answer from a cache, write to the repository or stop to warn.
const SETTINGS: [&str; 10] = [
    "core.fsmonitor=",
    "core.untrackedCache=false",
    "core.splitIndex=false",
    "core.hooksPath=/dev/null",
    "core.safecrlf=false",
    "core.ignoreCase=false",
    "core.ignoreStat=false",
    "filter.lfs.process=",
    "filter.lfs.clean=",
    "filter.lfs.required=false",
];

const ENVIRONMENT: [(&str, &str); 5] = [
    ("LC_ALL", "C"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_LITERAL_PATHSPECS", "1"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
];

#[derive(Clone)]
pub struct Git {
    program: PathBuf,
    /// The top of the working tree, where commands run.
    pub top: PathBuf,
    env: Vec<(&'static str, OsString)>,
}

impl Git {
    /// The repository that holds a folder, if there is one.
    pub fn discover(program: &Path, folder: &Path) -> Result<Option<Self>> {
        if !folder.ancestors().any(|folder| folder.join(".git").exists()) {
            return Ok(None);
        }
        let git = Self { program: program.into(), top: folder.into(), env: Vec::new() };
        match git.line(&["rev-parse", "--show-toplevel"]) {
            Ok(top) => Ok(Some(Self { top: top.into(), ..git })),
            Err(error) if error.to_string().contains("not a git repository (or any") => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The repository that is checked out at a path of this one, if there is one.
    pub fn nested(&self, path: &str) -> Option<Self> {
        let top = self.top.join(path);
        top.join(".git").exists().then(|| Self { program: self.program.clone(), top, env: Vec::new() })
    }

    /// A repository that has no checkout, to read its objects.
    pub fn stored_at(&self, git_dir: PathBuf) -> Self {
        let env = vec![("GIT_DIR", git_dir.clone().into()), ("GIT_WORK_TREE", git_dir.clone().into())];
        Self { program: self.program.clone(), top: git_dir, env }
    }

    /// This repository, with another file for its index.
    pub fn with_index(&self, index: PathBuf) -> Self {
        Self { env: vec![("GIT_INDEX_FILE", index.into())], ..self.clone() }
    }

    /// A path in the folder that all worktrees of the repository share.
    pub fn path(&self, path: &str) -> Result<PathBuf> {
        Ok(self.top.join(self.line(&["rev-parse", "--git-common-dir"])?).join(path))
    }

    pub fn command(&self, args: &[&str]) -> duct::Expression {
        let settings = SETTINGS.iter().flat_map(|setting| ["-c", setting]);
        // As a string, a bare name is looked for on the PATH.
        let mut command =
            duct::cmd(self.program.as_os_str(), settings.chain(args.iter().copied())).dir(&self.top);
        for (name, value) in &self.env {
            command = command.env(name, value);
        }
        // Of two changes to one variable, duct lets the earlier win.
        command = LOCATIONS.iter().fold(command, |command, name| command.env_remove(name));
        ENVIRONMENT.iter().fold(command, |command, (name, value)| command.env(name, value))
    }

    pub fn run(&self, args: &[&str], input: impl Into<Vec<u8>>) -> Result<Vec<u8>> {
        let output =
            self.command(args).stdin_bytes(input).stdout_capture().stderr_capture().unchecked().run();
        let output =
            output.context("can't run git: install it, or use --base-build and --candidate-build")?;
        if !output.status.success() {
            bail!("git failed in {}: {}", self.top.display(), String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(output.stdout)
    }

    pub fn line(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8(self.run(args, "")?)?.trim_end_matches('\n').into())
    }

    /// The items of a listing that was asked for with `-z`.
    pub fn list(&self, args: &[&str]) -> Result<Vec<String>> {
        let text = |item: &[u8]| {
            String::from_utf8(item.into()).map_err(|_| {
                let name = item.rsplit(|byte| *byte == b'\t').next().unwrap_or(item).escape_ascii();
                anyhow!("the name \"{name}\" is not UTF-8: rename the file or ignore it")
            })
        };
        self.run(args, "")?.split(|byte| *byte == 0).filter(|item| !item.is_empty()).map(text).collect()
    }

    /// The id of the commit that a name stands for.
    pub fn commit_id(&self, name: &str) -> Option<String> {
        let object = self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]).ok()?;
        let commit = self.line(&["rev-parse", "--verify", "--quiet", &format!("{object}^{{commit}}")]).ok();
        commit.filter(|id| !id.starts_with('^'))
    }
}
