//! Puts a file's content in place of its name. `page/inspector/references.js` marks where.
//!
//! A file that the page didn't load, such as a hidden picture or a social card, is read through the gateway. So it is
//! in the footprint, and a change to it takes a new capture.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::{Value, json};
use url::{Position, Url};

use crate::{
    model::{
        Digest,
        footprint::{Answerer, Exchange, Footprint, RequestKind},
        gap::{Gap, GapKind},
        hashed_names::without_hashes,
        job::{ORIGIN, address_of},
    },
    worker::{halt::Result, page::Page, passwords::Passwords},
};

const MARK_START: char = '\u{1}';
const MARK_END: char = '\u{2}';

pub struct Files<'a> {
    page: &'a Page,
    passwords: &'a Passwords,
    /// By address. `None` is no file: an error, a redirect, or a page in its place.
    contents: HashMap<String, Option<Digest>>,
    cookies: Option<String>,
    gap: Option<Gap>,
}

impl<'a> Files<'a> {
    pub fn new(page: &'a Page, passwords: &'a Passwords) -> Self {
        let contents = page.backend().traffic().recorder().read(loaded_files);
        Self { page, passwords, contents, cookies: None, gap: None }
    }

    pub fn into_gap(self) -> Option<Gap> {
        self.gap
    }

    /// The line with a quoted text in place of each mark.
    pub async fn fill_in(&mut self, line: &str) -> Result<String> {
        let mut pieces = line.split(MARK_START);
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (mark, rest) = piece.split_once(MARK_END).context("a mark has no end")?;
            let (kind, quoted) = mark.split_once(' ').context("a mark has no kind")?;
            let url: String = serde_json::from_str(quoted).context("a mark has no address")?;
            let text = match kind {
                "drawing" => format!("drawing {}", Digest::of(url).short()),
                "picture" => self.picture(&url).await?,
                "card" => self.card(&url).await?,
                "manifest" => self.manifest(&url).await?,
                "link" | "download" => self.link(&url, kind == "download").await?,
                _ => self.spelled(&url),
            };
            filled.extend([&json!(text).to_string(), rest]);
        }
        Ok(filled)
    }

    /// A form that is sent with GET leaves its password in the next document's address.
    fn spelled(&self, url: &str) -> String {
        let mut address =
            url.strip_prefix(ORIGIN).filter(|path| path.starts_with('/')).unwrap_or(url).to_owned();
        self.passwords.conceal_in_query(&mut address);
        address
    }

    /// Of another site's file only the name is known, so there a hash counts.
    fn name_of_missing(&self, url: &str) -> String {
        let address = self.spelled(url);
        if address.starts_with('/') { without_hashes(&address).into() } else { address }
    }

    async fn picture(&mut self, url: &str) -> Result<String> {
        if let Some(content) = inline_content(url) {
            return Ok(file(content));
        }
        let fragment = url.find('#').map_or("", |start| &url[start..]);
        if let Some((original, settings)) = resized_picture(url)
            && let Some(content) = self.content(&original).await?
        {
            return Ok(format!("{} through {settings}", file(content)));
        }
        let content = self.content(&address_of(url)).await?;
        Ok(content.map_or_else(|| self.name_of_missing(url), |content| file(content) + fragment))
    }

    /// Other sites need a whole address, so a card names the build's own picture on the host where it will be.
    async fn card(&mut self, url: &str) -> Result<String> {
        if let Ok(parsed) = Url::parse(url)
            && parsed.has_host()
            && self.answerer(&address_of(url)) == Answerer::Nobody
            && let Some(content) = self.content(&parsed[Position::BeforePath..Position::AfterQuery]).await?
        {
            return Ok(format!("{} on {}", file(content), &parsed[..Position::BeforePath]));
        }
        self.picture(url).await
    }

    async fn link(&mut self, url: &str, is_download: bool) -> Result<String> {
        static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
            let extensions =
                "png|jpe?g|gif|webp|avif|svg|mp[34]|webm|ogg|wav|pdf|zip|gz|csv|ics|epub|docx?|xlsx?|pptx?";
            Regex::new(&format!(r"(?i)\.({extensions})($|\?)")).expect("a valid pattern")
        });
        if let Some(content) = inline_content(url) {
            return Ok(file(content));
        }
        let address = address_of(url);
        let is_hashed = without_hashes(&address) != address;
        // A server may act on a request for an export, and answer each in another way.
        let is_read = address.starts_with('/')
            && (is_hashed
                || ((is_download || DOCUMENT.is_match(&address))
                    && self.answerer(&address) == Answerer::File));
        if !is_read {
            return Ok(self.spelled(url));
        }
        let name = self.name_of_missing(url);
        let Some(content) = self.content(&address).await? else { return Ok(name) };
        let folder =
            name.split(['?', '#']).next().and_then(|path| path.rfind('/')).map_or(0, |slash| slash + 1);
        Ok(format!("{} ({})", &name[folder..], file(content)))
    }

    /// Its values, with its icons by content.
    async fn manifest(&mut self, url: &str) -> Result<String> {
        let body = self.read(&address_of(url)).await?;
        let Some(mut manifest) = body.and_then(|body| serde_json::from_slice::<Value>(&body).ok()) else {
            return self.picture(url).await;
        };
        manifest.sort_all_objects();
        let mut open = vec![&mut manifest];
        while let Some(value) = open.pop() {
            if let Some(Value::String(source)) = value.get_mut("src")
                && let Ok(icon) = Url::parse(url).and_then(|base| base.join(source))
            {
                *source = self.card(icon.as_str()).await?;
            }
            match value {
                Value::Array(items) => open.extend(items),
                Value::Object(fields) => open.extend(fields.values_mut()),
                _ => {}
            }
        }
        Ok(format!("{manifest:#}").replace('"', "").split_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn answerer(&self, address: &str) -> Answerer {
        self.page.backend().traffic().answerer_of(address)
    }

    async fn content(&mut self, address: &str) -> Result<Option<Digest>> {
        if !self.contents.contains_key(address) {
            let content = self.read(address).await?.map(Digest::of);
            self.contents.insert(address.into(), content);
        }
        Ok(self.contents[address])
    }

    async fn read(&mut self, address: &str) -> Result<Option<Bytes>> {
        let (page, answerer) = (self.page, self.answerer(address));
        if answerer == Answerer::Nobody || self.gap.is_some() {
            return Ok(None);
        }
        if answerer == Answerer::App && self.cookies.is_none() {
            self.cookies = Some(page.cookie_header(&format!("{ORIGIN}/")).await?);
        }
        let (traffic, cookies) = (page.backend().traffic(), self.cookies.as_deref().unwrap_or_default());
        let Ok(answer) =
            tokio::time::timeout(page.timing().timeout / 3, traffic.read(address, cookies)).await
        else {
            let detail = format!(
                "{address} doesn't end within a third of `timing.timeout`, so only its name is compared"
            );
            self.gap = Some(Gap::new(GapKind::EndlessMedia, detail));
            return Ok(None);
        };
        let was_found = |footprint: &Footprint| {
            let is_it =
                |exchange: &&Exchange| exchange.kind == RequestKind::Check && exchange.address == address;
            footprint.exchanges.iter().rfind(is_it).and_then(content_of).is_some()
        };
        Ok(answer.ok().filter(|_| traffic.recorder().read(was_found)).map(|(_, body)| body))
    }
}

fn file(content: Digest) -> String {
    format!("file {}", content.short())
}

/// The server of a single-page app answers any unknown path with its page.
fn content_of(exchange: &Exchange) -> Option<Digest> {
    exchange.answer.as_ref().filter(|answer| answer.status == 200 && answer.media_type != "text/html")?.digest
}

/// The files that have passed the gateway whole, and the media that it could not read to their end.
fn loaded_files(footprint: &Footprint) -> HashMap<String, Option<Digest>> {
    let mut contents = HashMap::new();
    for exchange in &footprint.exchanges {
        match (exchange.kind, content_of(exchange)) {
            (RequestKind::Media, _) => _ = contents.entry(exchange.address.clone()).or_insert(None),
            (RequestKind::Image | RequestKind::Check, content @ Some(_)) if exchange.failure.is_none() => {
                contents.insert(exchange.address.clone(), content);
            }
            _ => {}
        }
    }
    contents
}

/// Of a `data:` address. It equals that of the same bytes in a file.
fn inline_content(url: &str) -> Option<Digest> {
    let (head, data) = url.strip_prefix("data:")?.split_once(',')?;
    let bytes = Vec::from_iter(percent_decode_str(data));
    let decoded = head.ends_with(";base64").then(|| BASE64_STANDARD.decode(&bytes).ok()).flatten();
    Some(Digest::of(decoded.unwrap_or(bytes)))
}

/// The original and the settings of an address like `/image?url=%2Fphoto.png&w=640`. To have a server make each size takes long.
fn resized_picture(url: &str) -> Option<(String, String)> {
    let url = Url::parse(url).ok().filter(|url| url.origin().ascii_serialization() == ORIGIN)?;
    let is_original = |value: &str| value.starts_with('/') && value.contains('.');
    let (originals, settings): (Vec<_>, Vec<_>) =
        url.query_pairs().partition(|(_, value)| is_original(value));
    let original = address_of(url.join(&originals.first()?.1).ok()?.as_str());
    let settings = Vec::from_iter(settings.iter().map(|(name, value)| format!("{name}={value}")));
    Some((original, format!("{}?{}", url.path(), settings.join("&"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inlined_file_is_the_same_file() {
        assert_eq!(inline_content("data:image/svg+xml;base64,PHN2Zy8+"), Some(Digest::of("<svg/>")));
        assert_eq!(inline_content("data:image/svg+xml,%3Csvg/%3E"), Some(Digest::of("<svg/>")));
    }

    #[test]
    fn a_resized_picture_is_its_original_and_its_settings() {
        let resized = |query| resized_picture(&format!("{ORIGIN}/_next/image?{query}"));
        assert_eq!(resized("url=%2Fa%20b.png&w=64"), Some(("/a%20b.png".into(), "/_next/image?w=64".into())));
        assert_eq!(resized("id=7&w=64"), None);
    }
}
