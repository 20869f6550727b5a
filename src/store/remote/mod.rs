//! Reading a shared cache. Nothing from it is believed until its signature or digest is checked, and
//! nothing that it does is an error: at its first fault the run warns once and goes on without it.

pub(super) mod bucket;
mod patience;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use anyhow::{Context, Result, anyhow, ensure};
use ed25519_dalek::VerifyingKey;
use futures::{StreamExt, TryStreamExt, stream};

use super::{
    Store,
    blobs::Hashing,
    locked,
    records::Record,
    signing::{Signed, trusted_keys},
};
use crate::model::{Digest, tree::Blob};
use bucket::{Access, Address, Bucket, PARALLEL, blob_object, records_object};
use patience::{Deadline, FOR_A_BYTE, FOR_A_RESULT, FOR_AN_ANSWER, Patience};

/// The most that an image, a DOM snapshot or a tree's listing may unpack to.
const LONGEST_BLOB: u64 = 256 << 20;

/// How many keys are asked about when one is missed.
const BATCH: usize = 4 * PARALLEL;

pub struct Remote {
    /// The address as it may be shown.
    name: String,
    settings: Option<(Address, Vec<VerifyingKey>)>,
    /// Made at the first request, so that a run which finds everything here never connects.
    bucket: OnceLock<Option<Bucket>>,
    patience: Patience,
    expected: Mutex<Vec<Digest>>,
    answers: Mutex<BTreeMap<Digest, Vec<Record>>>,
    given_up: AtomicBool,
    warning: OnceLock<String>,
}

impl Remote {
    pub fn from_env() -> Option<Self> {
        let address = Address::from_env()?;
        let mut remote = Self {
            name: address.as_ref().map_or_else(|_| "in PARITY_REMOTE".into(), Address::public),
            settings: None,
            bucket: OnceLock::new(),
            patience: Patience::new(),
            expected: Mutex::default(),
            answers: Mutex::default(),
            given_up: false.into(),
            warning: OnceLock::new(),
        };
        remote.settings = remote.or_give_up(address.and_then(|address| Ok((address, trusted_keys()?))));
        Some(remote)
    }

    pub fn is_usable(&self) -> bool {
        !self.given_up.load(Relaxed)
    }

    pub fn warning(&self) -> Option<String> {
        self.warning.get().cloned()
    }

    pub fn check(&self) -> Result<String> {
        self.records(Digest::of(""));
        self.warning().map_or_else(|| Ok(self.name.clone()), |warning| Err(anyhow!(warning)))
    }

    /// The trusted records under a key, the newest first.
    pub(super) fn records(&self, key: Digest) -> Vec<Record> {
        if !locked(&self.answers).contains_key(&key) {
            self.look_up(self.batch_from(key));
        }
        locked(&self.answers).get(&key).cloned().unwrap_or_default()
    }

    pub fn expect(&self, keys: impl Iterator<Item = Digest>) {
        locked(&self.expected).extend(keys);
    }

    /// A key, with the unanswered ones that are expected after it.
    fn batch_from(&self, key: Digest) -> BTreeSet<Digest> {
        let (expected, answers) = (locked(&self.expected), locked(&self.answers));
        let after = expected.iter().skip_while(|other| **other != key);
        after.filter(|key| !answers.contains_key(key)).take(BATCH).copied().chain([key]).collect()
    }

    fn look_up(&self, keys: BTreeSet<Digest>) {
        self.for_each(keys, async |bucket, deadline, key| {
            let records = self.trusted(key, &bucket.records(key).await?)?;
            deadline.earn(if records.is_empty() { FOR_AN_ANSWER } else { FOR_A_RESULT });
            locked(&self.answers).insert(key, records);
            Ok(())
        });
    }

    /// Downloads a blob that a record names, and says whether that worked.
    pub fn fetch_blob(&self, store: &Store, digest: Digest) -> bool {
        self.for_each([digest], async |bucket, deadline, digest| {
            download(bucket, deadline, store, digest, LONGEST_BLOB).await?;
            deadline.earn(FOR_A_RESULT);
            Ok(())
        })
    }

    /// Downloads the files of a tree, and says whether all came.
    pub fn fetch_files(&self, store: &Store, files: Vec<Blob>) -> bool {
        self.for_each(files, async |bucket, deadline, file: Blob| {
            download(bucket, deadline, store, file.digest, file.size).await?;
            deadline.earn(FOR_AN_ANSWER);
            Ok(())
        })
    }

    /// Records from other signers are passed over: a bucket holds such while keys are being replaced.
    fn trusted(&self, key: Digest, lines: &str) -> Result<Vec<Record>> {
        let wrong = || format!("{} is damaged or forged", records_object(key));
        let is_trusted = |signer| self.settings.as_ref().is_some_and(|(_, keys)| keys.contains(&signer));
        let mut records = Vec::new();
        for line in lines.lines() {
            let signed = Signed::parse(line).with_context(wrong)?;
            if is_trusted(signed.signer) {
                let record = signed.is_genuine().then(|| signed.record()).flatten();
                let record = record.filter(|record| Digest::of_value(&record.key) == key);
                records.push(Record { downloaded: true, ..record.with_context(wrong)? });
            }
        }
        if records.is_empty() && !lines.is_empty() {
            self.warn("has records that no key in PARITY_TRUSTED_KEYS signed, and they were not used");
        }
        Ok(records)
    }

    /// Makes a request for each item, and says whether all succeeded.
    fn for_each<I>(
        &self,
        items: impl IntoIterator<Item = I>,
        request: impl AsyncFn(&Bucket, &Deadline, I) -> Result<()>,
    ) -> bool {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return true;
        }
        let Some((address, _)) = self.settings.as_ref().filter(|_| self.is_usable()) else { return false };
        let connect = || self.or_give_up(Bucket::connect(address, Access::Read));
        let Some(bucket) = self.bucket.get_or_init(connect) else { return false };
        let done = bucket.wait(self.patience.wait(async |deadline| {
            let requests = stream::iter(items).map(|item| request(bucket, deadline, item));
            requests.buffer_unordered(PARALLEL).try_collect::<()>().await
        }));
        self.or_give_up(done).is_some()
    }

    fn or_give_up<T>(&self, result: Result<T>) -> Option<T> {
        let give_up = |error: &anyhow::Error| {
            self.given_up.store(true, Relaxed);
            self.warn(&format!("was left out of this run: {error:#}"));
        };
        result.inspect_err(give_up).ok()
    }

    fn warn(&self, what: &str) {
        self.warning.get_or_init(|| format!("the remote cache {} {what}", self.name));
    }
}

async fn download(
    bucket: &Bucket,
    deadline: &Deadline,
    store: &Store,
    digest: Digest,
    limit: u64,
) -> Result<()> {
    let object = blob_object(digest);
    let mut draft = Hashing::new(store.draft()?, limit);
    let received = |length| deadline.earn(FOR_A_BYTE.saturating_mul(length as u32));
    ensure!(bucket.download(&object, &mut draft, received).await?, "{object} is missing");
    ensure!(draft.blob().digest == digest, "{object} is damaged, which `parity cache push --force` mends");
    store.commit(draft.inner, &store.entry("blobs", digest))
}
