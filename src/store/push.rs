//! Publishing a project's last run to the remote: blobs first, and then the signed records that name them.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result};
use ed25519_dalek::SigningKey;
use futures::{StreamExt, TryStreamExt, stream};

use super::{
    Store,
    last_run::LastRun,
    records::{MOST_VARIANTS, Record},
    remote::bucket::{Access, Address, Bucket, blob_object, records_object},
    signing::{Signed, sign, signing_key},
};
use crate::model::Digest;

/// Each upload holds a compressor and up to 10 MiB.
const PARALLEL: usize = 8;

#[derive(Debug, Default)]
pub struct Pushed {
    /// The remote's address, without credentials.
    pub remote: String,
    pub records: usize,
    /// Records left out, because a blob of theirs is damaged or gone both here and there.
    pub incomplete: usize,
    /// The blobs that were uploaded, and their packed size.
    pub blobs: usize,
    pub bytes: u64,
}

enum Upload {
    AlreadyThere,
    Sent { bytes: u64 },
    NothingToSend,
}

impl Store {
    /// Publishes what the last run in `folder`, or in the nearest folder above it that has had one, used
    /// or made for committed sources. With `force`, blobs are sent even if the remote has them.
    pub fn push(&self, folder: &Path, force: bool) -> Result<Pushed> {
        let key = signing_key()?;
        let address =
            Address::from_env().context("publishing needs PARITY_REMOTE: a file:// or s3:// URL")??;
        let folder = folder.canonicalize().with_context(|| format!("can't find {}", folder.display()))?;
        let last_run = folder.ancestors().find_map(|project| LastRun::read(self, project));
        let last_run = last_run.with_context(|| {
            format!("there is nothing to publish: run `parity` in {} first", folder.display())
        })?;
        let read = |(key, variant)| Record::read(&self.record_path(key, variant));
        let records = last_run.publishable.into_iter().filter_map(read).collect();
        let publish = || {
            let bucket = Bucket::connect(&address, Access::Write)?;
            bucket.wait(self.publish(&bucket, records, &key, force))
        };
        let pushed = publish().with_context(|| format!("can't publish to {}", address.public()))?;
        Ok(Pushed { remote: address.public(), ..pushed })
    }

    async fn publish(
        &self,
        bucket: &Bucket,
        records: Vec<Record>,
        key: &SigningKey,
        force: bool,
    ) -> Result<Pushed> {
        let needs: Vec<_> = records.iter().map(|record| self.needed_blobs(record)).collect();
        let blobs: BTreeSet<_> = needs.iter().flatten().flatten().copied().collect();
        let uploads =
            stream::iter(blobs).map(async |blob| anyhow::Ok((blob, self.send(bucket, blob, force).await?)));
        let uploads: BTreeMap<_, _> = uploads.buffer_unordered(PARALLEL).try_collect().await?;

        let mut pushed = Pushed::default();
        for upload in uploads.values() {
            if let Upload::Sent { bytes } = upload {
                pushed.blobs += 1;
                pushed.bytes += bytes;
            }
        }
        let is_there = |blob: &Digest| !matches!(uploads[blob], Upload::NothingToSend);
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for (record, needs) in records.into_iter().zip(needs) {
            if needs.is_some_and(|needs| needs.iter().all(is_there)) {
                pushed.records += 1;
                let record = Record { downloaded: false, ..record };
                by_key.entry(Digest::of_value(&record.key)).or_default().push(record);
            } else {
                pushed.incomplete += 1;
            }
        }
        let merges = stream::iter(&by_key).map(|(digest, records)| merge(bucket, *digest, records, key));
        merges.buffer_unordered(PARALLEL).try_collect::<()>().await?;
        Ok(pushed)
    }

    /// `None` if the listing of one of its trees is gone.
    fn needed_blobs(&self, record: &Record) -> Option<Vec<Digest>> {
        let mut blobs = [&record.blobs[..], &record.trees].concat();
        for tree in &record.trees {
            blobs.extend(self.tree(*tree).ok()?.blobs().iter().map(|blob| blob.digest));
        }
        Some(blobs)
    }

    async fn send(&self, bucket: &Bucket, blob: Digest, force: bool) -> Result<Upload> {
        let there = bucket.has(&blob_object(blob)).await?;
        if (there && !force) || !(self.claim([blob]) && self.is_whole(blob)) {
            return Ok(if there { Upload::AlreadyThere } else { Upload::NothingToSend });
        }
        let content = self.open_stored(blob)?;
        Ok(Upload::Sent { bytes: bucket.upload(blob_object(blob), content).await? })
    }
}

/// Puts records ahead of those under their key, since plain HTTP can't list one object for each. Lines
/// of others stay as they are, and are never signed again. Two pushes at once may lose a line: a miss.
async fn merge(bucket: &Bucket, digest: Digest, records: &[Record], key: &SigningKey) -> Result<()> {
    // What can't be read is replaced. If the remote itself is failing, the upload says so.
    let before = bucket.records(digest).await.unwrap_or_default();
    let stays = |line: &&str| {
        let Some(signed) = Signed::parse(line).filter(Signed::is_genuine) else { return false };
        let Some(old) = signed.record().filter(|old| Digest::of_value(&old.key) == digest) else {
            return false;
        };
        signed.signer != key.verifying_key() || records.iter().all(|new| new.variant != old.variant)
    };
    let ours = records.iter().map(|record| sign(record, key));
    let lines = ours.chain(before.lines().filter(stays).map(String::from)).take(MOST_VARIANTS);
    let after: String = lines.map(|line| line + "\n").collect();
    if after != before {
        bucket.upload(records_object(digest), after.as_bytes()).await?;
    }
    Ok(())
}
