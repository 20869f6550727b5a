//! The X server's clipboard. What the embedder puts there ends with it, so no job sees another's.

use std::{collections::BTreeMap, ffi::c_char, slice};

use base64::prelude::*;
use serde_json::Value;

use super::{
    custom_data,
    ffi::{Object, c, c_string, string},
};

const CUSTOM_DATA: &str = "application/x-webkit-custom-data";

/// GTK's name and the media type of each format that WebKit writes. The other names are conversions.
const FORMATS: [(&str, &str); 5] = [
    ("UTF8_STRING", "text/plain"),
    ("text/html", "text/html"),
    ("text/uri-list", "text/uri-list"),
    ("image/png", "image/png"),
    ("org.webkitgtk.WebKit.custom-pasteboard-data", CUSTOM_DATA),
];

fn clipboard() -> Object {
    // SAFETY: see the parent module.
    unsafe { c!(gtk_clipboard_get_default(c!(gdk_display_get_default() -> Object)) -> Object) }
}

pub fn write(text: &str) {
    // SAFETY: see the parent module.
    unsafe { c!(gtk_clipboard_set_text(clipboard(), c_string(text).as_ptr(), -1)) }
}

/// An object of media types and base64.
pub fn read() -> Value {
    let mut items = read_formats();
    // Even plain text comes with this format, if a script wrote it in some ways and not in others.
    if let Some(pairs) = items.get(CUSTOM_DATA).and_then(|bytes| custom_data::parse(bytes)) {
        items.remove(CUSTOM_DATA);
        items.extend(pairs.into_iter().map(|(media_type, text)| (media_type, text.into_bytes())));
    }
    items.into_iter().map(|(media_type, bytes)| (media_type, BASE64_STANDARD.encode(bytes))).collect()
}

fn read_formats() -> BTreeMap<String, Vec<u8>> {
    let mut items = BTreeMap::new();
    let (mut targets, mut count) = (std::ptr::null_mut::<Object>(), 0_i32);
    // SAFETY: see the parent module. GTK gives each list with its length.
    unsafe {
        if c!(gtk_clipboard_wait_for_targets(clipboard(), &raw mut targets, &raw mut count) -> i32) == 0 {
            return items;
        }
        for target in slice::from_raw_parts(targets, count as usize) {
            let name = c!(gdk_atom_name(*target) -> *const c_char);
            let format = FORMATS.iter().find(|(known, _)| *known == string(name));
            c!(g_free(name));
            let Some((_, media_type)) = format else { continue };
            let selection = c!(gtk_clipboard_wait_for_contents(clipboard(), *target) -> Object);
            if selection.is_null() {
                continue;
            }
            if let Ok(length @ 1..) = usize::try_from(c!(gtk_selection_data_get_length(selection) -> i32)) {
                let bytes =
                    slice::from_raw_parts(c!(gtk_selection_data_get_data(selection) -> *const u8), length);
                items.insert((*media_type).into(), bytes.to_vec());
            }
            c!(gtk_selection_data_free(selection));
        }
        c!(g_free(targets));
    }
    items
}
