//! The embedder's views, each in a window of exactly the viewport's size.

use std::{
    cell::{Cell, RefCell},
    ffi::c_char,
};

use serde_json::Value;

use super::{
    clipboard,
    engine::{engine, tell},
    ffi::{NULL, Object, c, c_string, connect, string},
    messages::{News, Order, shortened},
    pointer,
};

const HANDLED: i32 = 1;
const NOT_HANDLED: i32 = 0;

/// The objects that all views share.
#[derive(Clone, Copy)]
pub struct Shared {
    pub context: Object,
    pub settings: Object,
    pub scripts: Object,
}

thread_local! {
    pub static SHARED: Cell<Shared> = const { Cell::new(Shared { context: NULL, settings: NULL, scripts: NULL }) };
    static VIEWS: RefCell<Vec<Object>> = const { RefCell::new(Vec::new()) };
    /// The view that was sent somewhere, and the number of that order.
    static NAVIGATING: RefCell<Option<(Object, u64)>> = const { RefCell::new(None) };
}

#[repr(C)]
struct GError {
    domain: u32,
    code: i32,
    message: *const c_char,
}

/// # Safety
/// `opener` is null, or the view whose page opens this one.
pub unsafe fn open(opener: Object) -> Object {
    const ALLOW_AUTOPLAY: i32 = 0;
    let Shared { context, settings, scripts } = SHARED.get();
    let [width, height] = engine().settings.profile.viewport;
    let (relation, relative) =
        if opener.is_null() { (c"web-context", context) } else { (c"related-view", opener) };
    // SAFETY: see the parent module.
    unsafe {
        let policies = c!(webkit_website_policies_new_with_policies(c"autoplay".as_ptr(); ALLOW_AUTOPLAY, NULL) -> Object);
        let view = c!(g_object_new(
            c!(webkit_web_view_get_type() -> usize), relation.as_ptr(); relative,
            c"is-controlled-by-automation".as_ptr(), 1, c"settings".as_ptr(), settings,
            c"user-content-manager".as_ptr(), scripts, c"website-policies".as_ptr(), policies, NULL
        ) -> Object);
        let signals = [
            (c"create", open_popup as *const ()),
            (c"close", close as *const ()),
            (c"script-dialog", answer_dialog as *const ()),
            (c"decide-policy", decide_policy as *const ()),
            (c"load-changed", load_changed as *const ()),
            (c"load-failed", load_failed as *const ()),
            (c"notify::is-loading", loading_changed as *const ()),
            (c"web-process-terminated", crashed as *const ()),
            // A menu would take the input that follows.
            (c"context-menu", show_nothing as *const ()),
        ];
        for (signal, handler) in signals {
            connect(view, signal, handler);
        }
        let window = c!(gtk_window_new(0) -> Object);
        c!(gtk_window_set_decorated(window, 0));
        c!(gtk_window_set_default_size(window, width, height));
        c!(gtk_container_add(window, view));
        // The X server's own pointer stands in the middle of the screen, and must hover nothing.
        c!(gtk_widget_input_shape_combine_region(window, c!(cairo_region_create() -> Object)));
        c!(gtk_widget_show_all(window));
        c!(gtk_widget_grab_focus(view));
        VIEWS.with_borrow_mut(|views| views.push(view));
        view
    }
}

pub fn obey(number: u64, page: u64, order: Order) {
    let done = |result: Result<Value, &str>| tell(&News::Done { number, result: result.map_err(Into::into) });
    // SAFETY: see the parent module.
    unsafe {
        let is_meant = |view: &Object| c!(webkit_web_view_get_page_id(*view) -> u64) == page;
        let Some(view) = VIEWS.with_borrow(|views| views.iter().copied().find(is_meant)) else {
            return done(Err("the window has closed"));
        };
        let window = c!(gtk_widget_get_toplevel(view) -> Object);
        let navigates = matches!(order, Order::Load(_) | Order::Reload | Order::Back | Order::Forward);
        match order {
            Order::Back if !can_go_back(view) => return done(Err("there is no page to go back to")),
            Order::Back => c!(webkit_web_view_go_back(view)),
            Order::Forward if c!(webkit_web_view_can_go_forward(view) -> i32) == 0 => {
                return done(Err("there is no page to go forward to"));
            }
            Order::Forward => c!(webkit_web_view_go_forward(view)),
            Order::Load(url) => c!(webkit_web_view_load_uri(view, c_string(&url).as_ptr())),
            Order::Reload => c!(webkit_web_view_reload(view)),
            Order::Focus => c!(gdk_window_focus(c!(gtk_widget_get_window(window) -> Object), 0)),
            Order::Resize([width, height]) => c!(gtk_window_resize(window, width, height)),
            Order::Edit(command) => {
                c!(webkit_web_view_execute_editing_command(view, c_string(&command).as_ptr()))
            }
            Order::Leave => pointer::leave(view),
            Order::Click { button, at } => pointer::click(view, button, at),
            Order::Copy(text) => {
                clipboard::write(&text);
                return done(Ok(clipboard::read()));
            }
            Order::ReadClipboard => return done(Ok(clipboard::read())),
        }
        if navigates { NAVIGATING.set(Some((view, number))) } else { done(Ok(Value::Null)) }
    }
}

/// The empty document that a view starts with is no page.
unsafe fn can_go_back(view: Object) -> bool {
    // SAFETY: see the parent module.
    unsafe {
        let history = c!(webkit_web_view_get_back_forward_list(view) -> Object);
        let earlier = c!(webkit_back_forward_list_get_back_item(history) -> Object);
        !earlier.is_null()
            && string(c!(webkit_back_forward_list_item_get_uri(earlier) -> *const c_char)) != "about:blank"
    }
}

fn end_navigation(view: Object, error: Option<String>) {
    if let Some((_, number)) = NAVIGATING.with_borrow_mut(|order| order.take_if(|(sent, _)| *sent == view)) {
        tell(&News::Done { number, result: error.map_or(Ok(Value::Null), Err) });
    }
}

extern "C" fn load_changed(view: Object, stage: i32) {
    const COMMITTED: i32 = 2;
    if stage == COMMITTED {
        end_navigation(view, None);
    }
}

/// A move within the document commits nothing.
unsafe extern "C" fn loading_changed(view: Object) {
    // SAFETY: see the parent module.
    if unsafe { c!(webkit_web_view_is_loading(view) -> i32) } == 0 {
        end_navigation(view, None);
    }
}

unsafe extern "C" fn load_failed(
    view: Object,
    _stage: i32,
    _url: *const c_char,
    error: *const GError,
) -> i32 {
    // SAFETY: see the parent module.
    let cause = unsafe { string((*error).message) };
    end_navigation(view, Some(format!("the address shows no page ({cause})")));
    HANDLED
}

unsafe fn destination(action: Object) -> String {
    // SAFETY: see the parent module.
    unsafe {
        let request = c!(webkit_navigation_action_get_request(action) -> Object);
        string(c!(webkit_uri_request_get_uri(request) -> *const c_char))
    }
}

unsafe extern "C" fn decide_policy(view: Object, decision: Object, kind: i32) -> i32 {
    const NAVIGATION: i32 = 0;
    const RESPONSE: i32 = 2;
    // SAFETY: see the parent module.
    unsafe {
        match kind {
            NAVIGATION => note_leaving(view, decision),
            RESPONSE if is_download(decision) => {
                let response = c!(webkit_response_policy_decision_get_response(decision) -> Object);
                let url = shortened(string(c!(webkit_uri_response_get_uri(response) -> *const c_char)));
                tell(&News::DownloadExpected { url });
                if c!(webkit_response_policy_decision_is_main_frame_main_resource(decision) -> i32) != 0 {
                    end_navigation(view, None);
                }
                c!(webkit_policy_decision_download(decision));
                return HANDLED;
            }
            RESPONSE => tell(&News::Answered),
            _ => {}
        }
    }
    NOT_HANDLED
}

unsafe fn note_leaving(view: Object, decision: Object) {
    // SAFETY: see the parent module.
    let (from, to, is_redirect) = unsafe {
        let action = c!(webkit_navigation_policy_decision_get_navigation_action(decision) -> Object);
        let from = string(c!(webkit_web_view_get_uri(view) -> *const c_char));
        (from, destination(action), c!(webkit_navigation_action_is_redirect(action) -> i32) != 0)
    };
    let stays = to.contains('#') && to.split('#').next() == from.split('#').next();
    let loads = ["http", "blob:", "data:"].iter().any(|scheme| to.starts_with(scheme));
    if loads && !stays && !is_redirect && NAVIGATING.with_borrow(Option::is_none) {
        tell(&News::Leaving { url: shortened(to) });
    }
}

/// WebKit alone would ignore a response that it can't show. A browser saves it.
unsafe fn is_download(decision: Object) -> bool {
    // SAFETY: see the parent module.
    unsafe {
        let response = c!(webkit_response_policy_decision_get_response(decision) -> Object);
        let headers = c!(webkit_uri_response_get_http_headers(response) -> Object);
        let disposition = (!headers.is_null()).then(|| {
            string(
                c!(soup_message_headers_get_one(headers, c"Content-Disposition".as_ptr()) -> *const c_char),
            )
        });
        let has_content =
            matches!(c!(webkit_uri_response_get_status_code(response) -> u32), 0 | 200..=203 | 206);
        has_content
            && (disposition.is_some_and(|value| value.to_lowercase().starts_with("attachment"))
                || c!(webkit_response_policy_decision_is_mime_type_supported(decision) -> i32) == 0)
    }
}

unsafe extern "C" fn open_popup(opener: Object, action: Object) -> Object {
    // SAFETY: see the parent module.
    unsafe {
        let view = open(opener);
        tell(&News::Opened { page: c!(webkit_web_view_get_page_id(view) -> u64), url: destination(action) });
        view
    }
}

unsafe extern "C" fn close(view: Object) {
    VIEWS.with_borrow_mut(|views| views.retain(|open| *open != view));
    // SAFETY: see the parent module.
    unsafe {
        tell(&News::Closed { page: c!(webkit_web_view_get_page_id(view) -> u64) });
        c!(gtk_widget_destroy(c!(gtk_widget_get_toplevel(view) -> Object)));
    }
}

unsafe extern "C" fn answer_dialog(_view: Object, dialog: Object) -> i32 {
    // SAFETY: see the parent module.
    unsafe {
        let kind = ["alert", "confirm", "prompt", "beforeunload"]
            [c!(webkit_script_dialog_get_dialog_type(dialog) -> u32) as usize];
        let message = string(c!(webkit_script_dialog_get_message(dialog) -> *const c_char));
        let default = (kind == "prompt")
            .then(|| string(c!(webkit_script_dialog_prompt_get_default_text(dialog) -> *const c_char)));
        tell(&News::Dialog { kind: kind.into(), message, default: default.unwrap_or_default() });
        let answers = engine().dialog_answers.lock().expect("no holder panics");
        match (kind, answers.recv().unwrap_or_default()) {
            ("prompt", (true, text)) => {
                c!(webkit_script_dialog_prompt_set_text(dialog, c_string(&text).as_ptr()))
            }
            ("confirm" | "beforeunload", (accept, _)) => {
                c!(webkit_script_dialog_confirm_set_confirmed(dialog, i32::from(accept)))
            }
            _ => {}
        }
    }
    HANDLED
}

extern "C" fn crashed() {
    tell(&News::Crashed);
}

extern "C" fn show_nothing() -> i32 {
    HANDLED
}
