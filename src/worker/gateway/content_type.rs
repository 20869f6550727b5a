//! The `Content-Type` of a file that the gateway serves.

/// A file in another encoding is left to say so itself.
pub fn content_type(name: &str, bytes: &[u8]) -> String {
    let kind = mime_guess::from_path(name).first_or_octet_stream();
    let is_utf8 = kind.type_() == mime_guess::mime::TEXT && str::from_utf8(bytes).is_ok();
    format!("{kind}{}", if is_utf8 { "; charset=utf-8" } else { "" })
}
