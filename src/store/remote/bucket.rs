//! The storage behind `PARITY_REMOTE`: a folder, an S3 bucket or an HTTP server. Every object is zstd.

use std::{env, fs, io::Write, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::TryStreamExt;
use object_store::{
    ClientConfigKey, ClientOptions, HeaderMap, HeaderValue, ObjectStore, ObjectStoreExt, RetryConfig,
    aws::{AmazonS3Builder, AmazonS3ConfigKey},
    buffered::BufWriter,
    http::HttpBuilder,
    local::LocalFileSystem,
    path::Path,
    prefix::PrefixStore,
};
use percent_encoding::percent_decode_str;
use tokio::{io::AsyncWriteExt, runtime::Runtime};
use url::{Position, Url};

use crate::{
    model::Digest,
    store::{VERSION, blobs::Hashing},
};

/// The requests in flight at once.
pub const PARALLEL: usize = 32;

/// The most that the records under one key may unpack to.
const LONGEST_RECORDS: u64 = 64 << 20;

const TIMEOUT: AmazonS3ConfigKey = AmazonS3ConfigKey::Client(ClientConfigKey::Timeout);

/// The limit on a request with no body either way. By it a push notices a remote that hangs.
const LONGEST_LOOKUP: Duration = Duration::from_secs(30);

/// With none of these, the S3 client would ask the instance metadata address, which nobody asked for.
const CREDENTIALS: [&[&str]; 5] = [
    &["AWS_ACCESS_KEY_ID"],
    &["AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"],
    &["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"],
    &["AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"],
    &["AWS_METADATA_ENDPOINT"],
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// A remote's URL, which may hold a password.
pub struct Address(Url);

impl Address {
    /// `None` if no remote is set.
    pub fn from_env() -> Option<Result<Self>> {
        let text = env::var("PARITY_REMOTE").ok().filter(|text| !text.trim().is_empty())?;
        let url =
            Url::parse(&text).ok().filter(|url| matches!(url.scheme(), "file" | "s3" | "http" | "https"));
        let url = url.filter(|url| url.query().is_none());
        Some(url.map(Self).context("PARITY_REMOTE must be a file://, s3:// or https:// URL, with no query"))
    }

    /// The URL without its user and password.
    pub fn public(&self) -> String {
        format!("{}://{}", self.0.scheme(), &self.0[Position::BeforeHost..Position::AfterPath])
    }
}

pub struct Bucket {
    objects: Arc<dyn ObjectStore>,
    runtime: Option<Runtime>,
}

impl Bucket {
    pub fn connect(address: &Address, access: Access) -> Result<Self> {
        #[expect(deprecated, reason = "ring has no post-quantum exchange, but is the provider that we build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let retry = RetryConfig {
            max_retries: if access == Access::Read { 1 } else { 3 },
            retry_timeout: Duration::from_secs(20),
            ..RetryConfig::default()
        };
        let objects: Arc<dyn ObjectStore> = match address.0.scheme() {
            "file" => Arc::new(folder(&address.0, access)?),
            "s3" => Arc::new(s3(address, access, retry)?),
            _ if access == Access::Write => {
                bail!("HTTP is read-only: publish through a file:// or s3:// URL")
            }
            _ => Arc::new(http(address, retry)?),
        };
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        Ok(Self { objects, runtime: Some(runtime) })
    }

    pub fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.as_ref().expect("it is there until the drop").block_on(work)
    }

    pub async fn has(&self, object: &Path) -> Result<bool> {
        let answer = tokio::time::timeout(LONGEST_LOOKUP, self.objects.head(object)).await;
        Ok(found(answer.map_err(|_| anyhow!("it gave no answer"))?)?.is_some())
    }

    /// Unpacks an object into `to`, and says whether it exists. `received` hears of each piece's length.
    pub async fn download(&self, object: &Path, to: impl Write, received: impl Fn(usize)) -> Result<bool> {
        let Some(answer) = found(self.objects.get(object).await)? else { return Ok(false) };
        let mut pieces = answer.into_stream();
        let mut decoder = zstd::stream::write::Decoder::new(to)?;
        let unreadable = || format!("can't unpack {object}");
        while let Some(piece) = pieces.try_next().await.map_err(briefly)? {
            decoder.write_all(&piece).with_context(unreadable)?;
            received(piece.len());
        }
        decoder.flush().with_context(unreadable)?;
        Ok(true)
    }

    /// The signed lines under a key.
    pub async fn records(&self, key: Digest) -> Result<String> {
        let mut text = Hashing::new(Vec::new(), LONGEST_RECORDS);
        let exists = self.download(&records_object(key), &mut text, drop).await?;
        let text = String::from_utf8(text.inner).ok().filter(|text| !exists || text.ends_with('\n'));
        text.with_context(|| format!("{} is damaged", records_object(key)))
    }

    /// Packs and uploads an object, and gives its packed size. It appears whole or not at all.
    pub async fn upload(&self, object: Path, content: impl std::io::Read) -> Result<u64> {
        let mut packed = zstd::stream::read::Encoder::new(content, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        let mut upload = BufWriter::new(Arc::clone(&self.objects), object).with_max_concurrency(1);
        let (mut piece, mut size) = (vec![0; 1 << 16], 0);
        while let length @ 1.. = std::io::Read::read(&mut packed, &mut piece)? {
            upload.write_all(&piece[..length]).await.map_err(briefly)?;
            size += length as u64;
        }
        upload.shutdown().await.map_err(briefly)?;
        Ok(size)
    }
}

impl Drop for Bucket {
    /// A read from a hung network folder must not hold up the exit.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

pub fn blob_object(digest: Digest) -> Path {
    format!("{VERSION}/blobs/{digest}.zst").into()
}

pub fn records_object(key: Digest) -> Path {
    format!("{VERSION}/records/{key}.zst").into()
}

fn found<T>(answer: object_store::Result<T>) -> Result<Option<T>> {
    match answer {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        answer => answer.map(Some).map_err(briefly),
    }
}

/// The innermost cause, without the server's own words: those of S3 can quote the access key.
fn briefly(error: impl Into<anyhow::Error>) -> anyhow::Error {
    let cause = error.into().root_cause().to_string();
    let status = cause.split_once("status code: ").and_then(|(_, rest)| rest.split(':').next());
    match status {
        Some(status) => anyhow!("it answered {status}"),
        None => anyhow!("{}", cause.lines().next().unwrap_or_default()),
    }
}

fn folder(url: &Url, access: Access) -> Result<LocalFileSystem> {
    let path = url.to_file_path().map_err(|()| anyhow!("a folder is written file:///absolute/path"))?;
    if access == Access::Write {
        fs::create_dir_all(&path)?;
    }
    ensure!(path.is_dir(), "there is no such folder");
    Ok(LocalFileSystem::new_with_prefix(path)?)
}

fn s3(address: &Address, access: Access, retry: RetryConfig) -> Result<impl ObjectStore> {
    let bucket = s3_builder(address, access).with_retry(retry).build()?;
    Ok(PrefixStore::new(bucket, Path::from_url_path(address.0.path())?))
}

fn s3_builder(address: &Address, access: Access) -> AmazonS3Builder {
    // The client's own limit is 30 seconds for a whole request, however well the transfer is going.
    let limit = match access {
        // `Patience` ends a download that stalls.
        Access::Read => "24h",
        // An upload goes in parts of 10 MiB, which share the line with all others in flight.
        Access::Write => "30m",
    };
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    let anonymous = !CREDENTIALS.iter().any(|names| names.iter().all(is_set));
    // Records are signed and blobs checked, so an endpoint needs no TLS to be believed.
    let builder = AmazonS3Builder::from_env()
        .with_url(address.public())
        .with_allow_http(true)
        .with_config(TIMEOUT, limit);
    if anonymous { builder.with_skip_signature(true) } else { builder }
}

fn http(address: &Address, retry: RetryConfig) -> Result<impl ObjectStore> {
    let url = &address.0;
    let mut headers = HeaderMap::new();
    if !url.username().is_empty() || url.password().is_some() {
        let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let login = BASE64_STANDARD.encode(percent_decode_str(&login).collect::<Vec<_>>());
        let mut login = HeaderValue::try_from(format!("Basic {login}"))?;
        login.set_sensitive(true);
        headers.insert("authorization", login);
    }
    let options =
        ClientOptions::new().with_allow_http(true).with_default_headers(headers).with_timeout_disabled();
    Ok(HttpBuilder::new()
        .with_url(address.public())
        .with_client_options(options)
        .with_retry(retry)
        .build()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transfer_to_or_from_s3_may_take_many_minutes() {
        let address = Address(Url::parse("s3://bucket/prefix").unwrap());
        for access in [Access::Read, Access::Write] {
            let limit = s3_builder(&address, access).get_config_value(&TIMEOUT).unwrap();
            assert!(humantime::parse_duration(&limit).unwrap() > Duration::from_mins(10), "{limit}");
        }
    }
}
