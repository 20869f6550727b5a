//! Bytes by digest: written atomically, and checked whenever they are read.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
    sync::atomic::Ordering::Relaxed,
};

use anyhow::{Context, Result, anyhow};
use tempfile::NamedTempFile;

use super::{Store, Unavailable, cannot_write, compressed, lease::touch};
use crate::model::{Digest, tree::Blob};

/// Passes bytes on, and keeps their digest and count.
pub(super) struct Hashing<W> {
    pub inner: W,
    hasher: blake3::Hasher,
    limit: u64,
}

impl<W: Write> Hashing<W> {
    pub fn new(inner: W, limit: u64) -> Self {
        Self { inner, hasher: blake3::Hasher::new(), limit }
    }

    pub fn blob(&self) -> Blob {
        Blob { digest: self.hasher.finalize().into(), size: self.hasher.count() }
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.hasher.count() + bytes.len() as u64 > self.limit {
            return Err(io::Error::other(format!("a blob is longer than {} bytes", self.limit)));
        }
        let written = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub(super) fn measure(content: impl Read) -> io::Result<Blob> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(content)?;
    Ok(Blob { digest: hasher.finalize().into(), size: hasher.count() })
}

pub(super) fn copy_measured(from: impl Read, to: impl Write) -> io::Result<Blob> {
    let mut to = Hashing::new(to, u64::MAX);
    io::copy(&mut io::BufReader::with_capacity(1 << 16, from), &mut to)?;
    Ok(to.blob())
}

impl Store {
    pub fn put(&self, bytes: impl AsRef<[u8]>) -> Result<Digest> {
        Ok(self.put_reader(bytes.as_ref())?.digest)
    }

    /// Stores what a reader gives. It replaces the blob if there is one, which mends any damage.
    pub fn put_reader(&self, content: impl Read) -> Result<Blob> {
        let mut draft = self.draft()?;
        let blob =
            copy_measured(content, draft.as_file_mut()).map_err(|error| cannot_write(&self.root, error))?;
        self.commit(draft, &self.entry("blobs", blob.digest))?;
        Ok(blob)
    }

    /// Stores a file's content. It is read every time: a size and a time don't prove it unchanged.
    pub fn put_file(&self, path: impl AsRef<Path>) -> Result<Blob> {
        self.take_file(path.as_ref(), true)
    }

    /// The same, for a file that a report may link to.
    pub fn put_file_as_it_is(&self, path: impl AsRef<Path>) -> Result<Blob> {
        self.take_file(path.as_ref(), false)
    }

    fn take_file(&self, path: &Path, may_compress: bool) -> Result<Blob> {
        let unreadable = || format!("can't read {}", path.display());
        let mut file = File::open(path).with_context(unreadable)?;
        let blob = measure(&file).with_context(unreadable)?;
        if self.claim([blob.digest]) {
            return Ok(blob);
        }
        if may_compress && blob.size >= compressed::SMALLEST {
            file.rewind().with_context(unreadable)?;
            if self.put_compressed(blob.digest, &file)? {
                return Ok(blob);
            }
        }
        // The copy is named by its own digest, since the file may have changed meanwhile.
        file.rewind().with_context(unreadable)?;
        self.put_reader(file)
    }

    /// A blob's bytes, from the remote if need be.
    pub fn get(&self, digest: Digest) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.open_blob(digest)?.read_to_end(&mut bytes);
        if read.is_ok() && Digest::of(&bytes) == digest { Ok(bytes) } else { Err(self.lose(digest)) }
    }

    /// A blob's bytes, if they are on this machine, whole, and within the limit. For what a run can do without.
    pub fn peek(&self, digest: Digest, limit: u64) -> Option<Vec<u8>> {
        let file: Box<dyn Read + Send> = match self.borrowed.open(digest) {
            Some(file) => Box::new(file),
            None => self.open_stored(digest).ok()?,
        };
        let mut bytes = Vec::new();
        file.take(limit).read_to_end(&mut bytes).ok()?;
        (Digest::of(&bytes) == digest).then_some(bytes)
    }

    /// Downloads those of a record's blobs that are not here, as far as the remote allows.
    pub fn fetch(&self, blobs: impl IntoIterator<Item = Digest>) {
        let Some(remote) = &self.remote else { return };
        for blob in blobs.into_iter().filter(|blob| !self.claim([*blob])) {
            remote.fetch_blob(self, blob);
        }
    }

    /// Writes a blob to a file, from the remote if need be.
    pub fn copy_to(&self, digest: Digest, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        // What is there may be a hard link to another blob.
        let _ = fs::remove_file(path);
        let file = File::create_new(path).with_context(|| format!("can't write {}", path.display()))?;
        self.copy_into(digest, &file, path)
    }

    /// The read-only file that holds a blob, if it is on this machine and not compressed. It is not checked.
    pub fn local_path(&self, digest: Digest) -> Option<PathBuf> {
        let is_plain = |file| !compressed::is_compressed(&file, digest);
        Some(self.entry("blobs", digest)).filter(|path| File::open(path).is_ok_and(is_plain))
    }

    /// Whether reading a blob would download nothing.
    pub fn is_local(&self, digest: Digest) -> bool {
        self.entry("blobs", digest).exists()
    }

    /// A blob that is too large to hold in memory, once it has been checked.
    pub(super) fn open_checked(&self, digest: Digest) -> Result<Box<dyn Read + Send>> {
        let is_whole = measure(self.open_blob(digest)?).is_ok_and(|blob| blob.digest == digest);
        if is_whole { self.open_blob(digest) } else { Err(self.lose(digest)) }
    }

    pub(super) fn copy_into(&self, digest: Digest, file: &File, path: &Path) -> Result<()> {
        let copied = copy_measured(self.open_blob(digest)?, file);
        // A damaged frame fails the copy as a full disk does.
        if copied.is_err() && !self.borrowed.has(digest) && !self.is_whole(digest) {
            return Err(self.lose(digest));
        }
        let copied = copied.with_context(|| format!("can't write {}", path.display()))?;
        if copied.digest == digest { Ok(()) } else { Err(self.lose(digest)) }
    }

    /// Whether all these blobs are here. If so, no collection removes them while this process lives.
    pub(super) fn claim(&self, digests: impl IntoIterator<Item = Digest>) -> bool {
        let Ok(_gate) = self.lease.share_gate() else { return false };
        let wary = self.wary.load(Relaxed);
        let is_stored = |digest| touch(&self.entry("blobs", digest)) && (!wary || self.is_whole(digest));
        digests.into_iter().all(|digest| self.borrowed.has(digest) || is_stored(digest))
    }

    pub(super) fn is_whole(&self, digest: Digest) -> bool {
        self.open_stored(digest).and_then(measure).is_ok_and(|blob| blob.digest == digest)
    }

    fn open_blob(&self, digest: Digest) -> Result<Box<dyn Read + Send>> {
        if self.borrowed.has(digest) {
            return Ok(Box::new(self.borrowed.open(digest).ok_or_else(|| self.lose(digest))?));
        }
        let path = self.entry("blobs", digest);
        if let Some(remote) = self.remote.as_ref().filter(|_| !path.exists()) {
            remote.fetch_blob(self, digest);
        }
        self.open_stored(digest).map_err(|_| self.lose(digest))
    }

    /// Drops a blob that proved wrong. Should another run have just mended it, that run heals too.
    fn lose(&self, digest: Digest) -> anyhow::Error {
        self.refused.store(true, Relaxed);
        if self.borrowed.has(digest) {
            self.borrowed.stop();
            return anyhow!("a file of the project changed while parity was reading it: run it again");
        }
        self.wary.store(true, Relaxed);
        let _ = fs::remove_file(self.entry("blobs", digest));
        Unavailable(digest).into()
    }

    /// Keeps the file that a blob was packed from until this process ends, which spares a report the unpacking.
    pub fn keep_original(&self, packed: Digest, file: &Path) -> Result<()> {
        let mut draft = self.draft()?;
        let mut keep = || io::copy(&mut File::open(file)?, draft.as_file_mut());
        keep().map_err(|error| cannot_write(&self.root, error))?;
        draft.persist(self.lease.scratch().join(packed.to_string()))?;
        Ok(())
    }

    pub fn original(&self, packed: Digest) -> Option<PathBuf> {
        Some(self.lease.scratch().join(packed.to_string())).filter(|path| path.exists())
    }

    pub(super) fn draft(&self) -> Result<NamedTempFile> {
        self.lease.draft().map_err(|error| cannot_write(&self.root, error))
    }

    /// Gives a finished draft its place.
    pub(super) fn commit(&self, draft: NamedTempFile, path: &Path) -> Result<()> {
        let commit = || {
            let size = super::upkeep::size_on_disk(&draft.as_file().metadata()?);
            let _gate = self.lease.share_gate()?;
            fs::create_dir_all(path.parent().expect("an entry is in a folder"))?;
            draft.persist(path)?;
            // The draft may be older than a run that relies on the entry which it replaces.
            touch(path);
            io::Result::Ok(size)
        };
        self.added.fetch_add(commit().map_err(|error| cannot_write(&self.root, error))?, Relaxed);
        Ok(())
    }

    pub(super) fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut draft = self.draft()?;
        draft.as_file_mut().write_all(bytes).map_err(|error| cannot_write(&self.root, error))?;
        self.commit(draft, path)
    }
}
