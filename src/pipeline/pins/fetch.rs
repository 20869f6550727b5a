//! Downloads an outside resource. Only `parity pin` does this; a run never has the network.

use std::{io::Read, time::Duration};

use anyhow::{Context, Result, ensure};
use reqwest::{blocking::Client, header};

const MAX_BYTES: u64 = 64 << 20;
const TIMEOUT: Duration = Duration::from_secs(60);

/// Font services choose a format by the user agent, and give this one what every engine reads.
const USER_AGENT: &str =
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

pub struct Resource {
    pub bytes: Vec<u8>,
    pub content_type: String,
}

pub struct Fetcher(Client);

impl Fetcher {
    pub fn new() -> Result<Self> {
        // This fails only if a provider is already there.
        #[expect(deprecated, reason = "ring has no post-quantum exchange, but is the provider that we build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = Client::builder().user_agent(USER_AGENT).referer(false).build();
        Ok(Self(client.context("can't set up downloads: install your system's CA certificates")?))
    }

    /// Follows redirects, and sends no cookies.
    pub fn get(&self, url: &str) -> Result<Resource> {
        let response = self.0.get(url).timeout(TIMEOUT).send().map_err(reqwest::Error::without_url)?;
        ensure!(response.status().is_success(), "it answered {}", response.status());
        let too_large = "it is larger than the limit of 64 MiB";
        ensure!(response.content_length().is_none_or(|length| length <= MAX_BYTES), too_large);
        let content_type = match response.headers().get(header::CONTENT_TYPE) {
            Some(declared) => declared.to_str().context("its content type is not text")?.replace('\t', " "),
            None => mime_guess::from_path(response.url().path()).first_or_octet_stream().to_string(),
        };
        let mut bytes = Vec::new();
        response.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, too_large);
        Ok(Resource { bytes, content_type })
    }
}
