//! Tells from a request's headers what the page wants it for.

use hyper::{HeaderMap, Method};

use super::http::header;
use crate::model::footprint::RequestKind;

pub fn request_kind(method: &Method, address: &str, headers: &HeaderMap) -> RequestKind {
    let accept = header(headers, "accept");
    let is_preflight = headers.contains_key("access-control-request-method");
    if is_preflight || address == "/favicon.ico" || header(headers, "sec-purpose").contains("prefetch") {
        return RequestKind::Browser;
    }
    if accept == "text/event-stream" || headers.contains_key("sec-websocket-key") {
        return RequestKind::Channel;
    }
    match header(headers, "sec-fetch-dest") {
        "document" => RequestKind::Document,
        "iframe" | "frame" | "embed" | "object" => RequestKind::Frame,
        "style" | "xslt" => RequestKind::Style,
        "font" => RequestKind::Font,
        "image" => RequestKind::Image,
        "video" | "audio" => RequestKind::Media,
        "manifest" | "report" => RequestKind::Browser,
        "empty" if method == Method::POST && header(headers, "sec-fetch-mode") == "no-cors" => {
            RequestKind::Beacon
        }
        "empty" | "json" | "track" => RequestKind::Fetch,
        "" => without_fetch_metadata(method, address, accept),
        _ => RequestKind::Script,
    }
}

/// Browsers send no `Sec-Fetch` headers to an outside host over plain HTTP.
fn without_fetch_metadata(method: &Method, address: &str, accept: &str) -> RequestKind {
    let by_name = mime_guess::from_path(address.split('?').next().unwrap_or(address)).first_raw();
    match (accept.split(',').next().unwrap_or_default(), by_name.unwrap_or_default()) {
        _ if method != Method::GET => RequestKind::Fetch,
        ("text/html", _) => RequestKind::Frame,
        ("text/css", _) => RequestKind::Style,
        (wanted, _) if wanted.starts_with("image/") => RequestKind::Image,
        (_, named) if named.contains("font") => RequestKind::Font,
        (_, named) if named.starts_with("video/") || named.starts_with("audio/") => RequestKind::Media,
        (wanted, named) if wanted.contains("json") || named.contains("json") => RequestKind::Fetch,
        (_, named) if named.contains("javascript") => RequestKind::Script,
        _ => RequestKind::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::{RequestKind::*, *};

    #[test]
    fn headers_and_names_give_the_kind() {
        for (address, name, value, expected) in [
            ("/a.css", "sec-fetch-dest", "style", Style),
            ("/w.js", "sec-fetch-dest", "sharedworker", Script),
            ("/favicon.ico", "sec-fetch-dest", "image", Browser),
            ("/img/favicon.ico", "sec-fetch-dest", "image", Image),
            ("/next.js", "sec-purpose", "prefetch", Browser),
            ("http://cdn.test/ui", "accept", "text/css,*/*;q=0.1", Style),
            ("http://cdn.test/a.woff2?v=1", "accept", "*/*", Font),
            ("http://cdn.test/view.js", "accept", "*/*", Script),
            ("http://cdn.test/view", "accept", "*/*", Unknown),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            assert_eq!(request_kind(&Method::GET, address, &headers), expected, "{address}");
        }
    }
}
