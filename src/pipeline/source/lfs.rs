//! Git LFS: a commit holds a pointer, and the file is in the repository's `lfs` folder once fetched.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::git::Git;
use crate::{
    model::{Digest, tree::Blob},
    store::{Key, Output, Stage, Store},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Pointer {
    sha256: String,
}

#[derive(Serialize, Deserialize)]
struct Content(Blob);

impl Output for Content {
    fn blobs(&self) -> Vec<Digest> {
        vec![self.0.digest]
    }
}

impl Pointer {
    /// Every pointer is shorter than this.
    pub const LONGEST: u64 = 1024;

    pub fn parse(content: &[u8]) -> Option<Self> {
        let fields =
            str::from_utf8(content).ok()?.strip_prefix("version https://git-lfs.github.com/spec/v1")?;
        let sha256 = fields.lines().find_map(|line| line.strip_prefix("oid sha256:"))?;
        hex::decode(sha256).is_ok_and(|hash| hash.len() == 32).then(|| Self { sha256: sha256.into() })
    }

    /// The file that this stands for, if it was fetched or is checked out at `path`.
    pub fn content(&self, store: &Store, git: &Git, path: &str) -> Result<Option<Blob>> {
        let key = Key::new(Stage::Source, "").with("lfs", &self.sha256);
        if let Some(Content(blob)) = store.find(&key, |_| true) {
            return Ok(Some(blob));
        }
        for file in [self.fetched(git)?, git.top.join(path)].iter().filter(|file| file.is_file()) {
            // The copy is what gets checked, since the checkout may change under us.
            let blob = store.put_file(file)?;
            let scratch = store.scratch()?;
            let copy = scratch.path().join("copy");
            store.copy_to(blob.digest, &copy)?;
            if sha256(&copy)? == self.sha256 {
                store.save(&key, &Content(blob))?;
                return Ok(Some(blob));
            }
        }
        Ok(None)
    }

    fn fetched(&self, git: &Git) -> Result<PathBuf> {
        let storage = git.line(&["config", "--default", "lfs", "lfs.storage"])?;
        let name = &self.sha256;
        git.path(&format!("{storage}/objects/{}/{}/{name}", &name[..2], &name[2..4]))
    }
}

fn sha256(file: &Path) -> std::io::Result<String> {
    let mut content = BufReader::new(File::open(file)?);
    let mut hasher = Sha256::new();
    while let piece @ [_, ..] = content.fill_buf()? {
        hasher.update(piece);
        let length = piece.len();
        content.consume(length);
    }
    Ok(hex::encode(hasher.finalize()))
}
