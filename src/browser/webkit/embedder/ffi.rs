//! Calls into WebKitGTK, GTK and GLib, which are loaded at run time so that the build needs none.

use std::{
    ffi::{CStr, CString, c_char, c_void},
    sync::OnceLock,
};

use camino::Utf8Path;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

/// A pointer to any C object.
pub type Object = *mut c_void;
pub const NULL: Object = std::ptr::null_mut();

static LIBRARY: OnceLock<Library> = OnceLock::new();

/// WebKitGTK brings the other libraries with it.
pub fn load(path: &Utf8Path) -> anyhow::Result<()> {
    // SAFETY: the library's initialisers ask nothing of their caller.
    let library = unsafe { Library::open(Some(path.as_str()), RTLD_LAZY | RTLD_GLOBAL) }?;
    LIBRARY.get_or_init(|| library);
    Ok(())
}

/// # Safety
/// `Function` must be the type of the C function with this name.
pub unsafe fn function<Function: Copy>(name: &str) -> Function {
    let library = LIBRARY.get().expect("it is loaded first");
    // SAFETY: the caller gives the type.
    *unsafe { library.get::<Function>(name) }
        .unwrap_or_else(|_| panic!("this WebKitGTK is too old: it has no {name}"))
}

/// Calls a C function, whose type is taken from the arguments and the result as they are written.
/// Arguments after a semicolon are variadic. It is sound only if they match the C declaration.
macro_rules! c {
    (@infer $argument:expr) => { _ };
    ($name:ident($($argument:expr),*) $(-> $result:ty)?) => {
        $crate::browser::webkit::embedder::ffi::function::<
            unsafe extern "C" fn($(c!(@infer $argument)),*) $(-> $result)?
        >(stringify!($name))($($argument),*)
    };
    ($name:ident($($argument:expr),*; $($more:expr),*) $(-> $result:ty)?) => {
        $crate::browser::webkit::embedder::ffi::function::<
            unsafe extern "C" fn($(c!(@infer $argument)),*, ...) $(-> $result)?
        >(stringify!($name))($($argument),*, $($more),*)
    };
}
pub(super) use c;

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).expect("it has no NUL")
}

/// # Safety
/// `text` is null or a C string.
pub unsafe fn string(text: *const c_char) -> String {
    // SAFETY: the caller vouches for it.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into() }
}

/// # Safety
/// `object` is a live GObject, and `handler` takes what the signal gives.
pub unsafe fn connect(object: Object, signal: &CStr, handler: *const ()) {
    // SAFETY: the caller vouches for both.
    unsafe { connect_with(object, signal, handler, 0) }
}

/// # Safety
/// As for `connect`. The handler gets `data` as its last argument.
pub unsafe fn connect_with(object: Object, signal: &CStr, handler: *const (), data: usize) {
    // SAFETY: the caller vouches for both.
    unsafe { c!(g_signal_connect_data(object, signal.as_ptr(), handler, data, NULL, 0) -> u64) };
}
