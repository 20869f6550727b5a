//! Serves a static build, and records each path that it looked at.
//!
//! Only the files in the build's listing exist, so no address and no link leads out of it.

use std::{collections::BTreeMap, fs, ops::Range};

use anyhow::Result;
use bytes::Bytes;
use hyper::{Method, StatusCode};
use percent_encoding::percent_decode_str;

use super::{
    content_type::content_type,
    http::{Request, Response, header, plain, whole},
    recorder::Entry,
};
use crate::model::{
    Digest,
    protocol::{Routing, Setup},
};

#[derive(Debug, PartialEq)]
enum Found {
    File(String),
    /// A folder, whose address needs a final slash for its page's links to work.
    Folder,
    Missing(Option<String>),
}

fn resolve(routing: &Routing, path: &str, wants_html: bool, mut exists: impl FnMut(&str) -> bool) -> Found {
    if routing.base.strip_suffix('/') == Some(path) {
        return Found::Folder;
    }
    let Some(name) = path.strip_prefix(&routing.base) else { return Found::Missing(None) };
    let is_folder = name.is_empty() || name.ends_with('/');
    let names = if is_folder {
        vec![format!("{name}index.html"), format!("{name}index.htm")]
    } else {
        vec![name.to_owned(), format!("{name}.html")]
    };
    if let Some(name) = names.into_iter().find(|name| exists(name)) {
        return Found::File(name);
    }
    if !is_folder && exists(&format!("{name}/index.html")) {
        return Found::Folder;
    }
    match &routing.fallback {
        Some(fallback) if wants_html && exists(fallback) => Found::File(fallback.clone()),
        _ => Found::Missing((wants_html && exists("404.html")).then(|| "404.html".into())),
    }
}

pub fn serve(
    setup: &Setup,
    files: &BTreeMap<String, Digest>,
    routing: &Routing,
    request: &Request,
    address: &str,
    entry: &Entry,
) -> Result<Response> {
    if ![Method::GET, Method::HEAD].contains(request.method()) {
        return Ok(plain(StatusCode::METHOD_NOT_ALLOWED, "A static build takes only GET"));
    }
    let (path, query) = address.split_at(address.find('?').unwrap_or(address.len()));
    let wants_html = header(request.headers(), "accept").contains("text/html");
    let found = resolve(routing, &percent_decode_str(path).decode_utf8_lossy(), wants_html, |name| {
        entry.update(|exchange| exchange.lookups.insert(name.into(), files.get(name).copied()));
        files.contains_key(name)
    });
    let response = hyper::Response::builder().header("cache-control", "no-cache");
    let (response, name) = match found {
        Found::File(name) => (response, name),
        Found::Missing(Some(name)) => (response.status(StatusCode::NOT_FOUND), name),
        Found::Missing(None) => return Ok(plain(StatusCode::NOT_FOUND, "Not found")),
        Found::Folder => {
            let response = response.status(StatusCode::FOUND).header("location", format!("{path}/{query}"));
            return Ok(response.body(whole(""))?);
        }
    };
    let bytes = Bytes::from(read(setup, files[&name])?);
    let kind = content_type(&name, &bytes);
    let response = response.header("content-type", kind).header("accept-ranges", "bytes");
    Ok(match byte_range(header(request.headers(), "range"), bytes.len()) {
        Some(part) => response
            .status(StatusCode::PARTIAL_CONTENT)
            .header("content-range", format!("bytes {}-{}/{}", part.start, part.end - 1, bytes.len()))
            .body(whole(bytes.slice(part)))?,
        None => response.body(whole(bytes))?,
    })
}

fn read(setup: &Setup, file: Digest) -> Result<Vec<u8>> {
    crate::worker::parent::ask_for(file)?;
    Ok(fs::read(setup.files.join(file.to_string()))?)
}

/// Any other kind of range gets the whole file, as HTTP allows.
fn byte_range(header: &str, length: usize) -> Option<Range<usize>> {
    let (first, last) = header.strip_prefix("bytes=")?.split_once('-')?;
    let end =
        if last.is_empty() { length } else { last.parse::<usize>().ok()?.saturating_add(1).min(length) };
    Some(first.parse().ok()?..end).filter(|range| !range.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(path: &str, wants_html: bool) -> Found {
        let routing = Routing { base: "/app/".into(), fallback: Some("index.html".into()) };
        resolve(&routing, path, wants_html, |name| {
            ["index.html", "a.html", "docs/index.html"].contains(&name)
        })
    }

    #[test]
    fn addresses_find_their_files() {
        assert_eq!(found("/app/", false), Found::File("index.html".into()));
        assert_eq!(found("/app/a", false), Found::File("a.html".into()));
        assert_eq!(found("/app", true), Found::Folder);
        assert_eq!(found("/app/docs", true), Found::Folder);
        assert_eq!(found("/a.html", true), Found::Missing(None));
        assert_eq!(found("/app/../a.html", false), Found::Missing(None));
    }

    #[test]
    fn only_a_request_for_html_falls_back() {
        assert_eq!(found("/app/users/j.doe", true), Found::File("index.html".into()));
        assert_eq!(found("/app/api/users/7", false), Found::Missing(None));
    }

    #[test]
    fn a_range_stays_inside_the_file() {
        assert_eq!(byte_range("bytes=2-", 10), Some(2..10));
        assert_eq!(byte_range("bytes=2-99", 10), Some(2..10));
        assert_eq!(byte_range("bytes=10-", 10), None);
    }
}
