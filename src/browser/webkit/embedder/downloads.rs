//! Saves each download in the engine's folder, under its id.

use std::{
    ffi::c_char,
    sync::atomic::{AtomicUsize, Ordering},
};

use super::{
    engine::{engine, tell},
    ffi::{NULL, Object, c, c_string, connect_with, string},
    messages::{News, shortened},
};

pub unsafe extern "C" fn started(_context: Object, download: Object) {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    let id = STARTED.fetch_add(1, Ordering::Relaxed);
    // SAFETY: see the parent module.
    unsafe {
        connect_with(download, c"decide-destination", save as *const (), id);
        connect_with(download, c"failed", failed as *const (), id);
        connect_with(download, c"finished", finished as *const (), id);
        tell(&News::DownloadStarted { id, url: address(download) });
    }
}

unsafe fn address(download: Object) -> String {
    // SAFETY: see the parent module.
    unsafe {
        let request = c!(webkit_download_get_request(download) -> Object);
        shortened(string(c!(webkit_uri_request_get_uri(request) -> *const c_char)))
    }
}

unsafe extern "C" fn save(download: Object, name: *const c_char, id: usize) -> i32 {
    let file = engine().settings.downloads.join(id.to_string());
    // SAFETY: see the parent module.
    unsafe {
        tell(&News::DownloadNamed { id, url: address(download), name: string(name) });
        let uri = c!(g_filename_to_uri(c_string(file.as_str()).as_ptr(), NULL, NULL) -> *const c_char);
        c!(webkit_download_set_destination(download, uri));
        c!(g_free(uri));
    }
    1
}

extern "C" fn failed(_download: Object, _error: Object, id: usize) {
    tell(&News::DownloadEnded { id, saved: false });
}

/// This also follows a failure, when the engine has already ended the download.
extern "C" fn finished(_download: Object, id: usize) {
    tell(&News::DownloadEnded { id, saved: true });
}
