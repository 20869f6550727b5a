//! The pointer events that WebDriver can't send, as GDK would hand them to a view.

use std::ffi::CStr;

use super::ffi::{Object, c};
use crate::browser::input::Point;

const BUTTON_PRESS: i32 = 4;
const BUTTON_RELEASE: i32 = 7;
const LEAVE_NOTIFY: i32 = 11;

/// The start of a `GdkEventButton`.
#[repr(C)]
struct ButtonEvent {
    kind: i32,
    window: Object,
    is_sent: i8,
    time: u32,
    x: f64,
    y: f64,
    axes: Object,
    state: u32,
    button: u32,
}

/// # Safety
/// `view` is a live view.
pub unsafe fn leave(view: Object) {
    // SAFETY: see the parent module.
    unsafe { deliver(view, c"leave-notify-event", c!(gdk_event_new(LEAVE_NOTIFY) -> Object)) }
}

/// # Safety
/// `view` is a live view.
pub unsafe fn click(view: Object, button: u32, Point { x, y }: Point) {
    for (kind, signal) in [(BUTTON_PRESS, c"button-press-event"), (BUTTON_RELEASE, c"button-release-event")] {
        // SAFETY: see the parent module. The event owns its window.
        unsafe {
            let event = c!(gdk_event_new(kind) -> *mut ButtonEvent);
            (*event).window = c!(g_object_ref(c!(gtk_widget_get_window(view) -> Object)) -> Object);
            ((*event).x, (*event).y, (*event).button) = (x, y, button);
            let seat = c!(gdk_display_get_default_seat(c!(gdk_display_get_default() -> Object)) -> Object);
            c!(gdk_event_set_device(event, c!(gdk_seat_get_pointer(seat) -> Object)));
            deliver(view, signal, event.cast());
        }
    }
}

unsafe fn deliver(view: Object, signal: &CStr, event: Object) {
    let mut handled = 0;
    // SAFETY: see the parent module.
    unsafe {
        c!(g_signal_emit_by_name(view, signal.as_ptr(); event, &raw mut handled));
        c!(gdk_event_free(event));
    }
}
