//! What a profile and a server ask of a browser either holds in every engine, or nothing passes.

use super::{against_itself, site};

const ENGINES: [&str; 3] = ["chromium", "firefox", "webkit"];

fn in_each_engine(settings: &str) -> String {
    ENGINES.map(|engine| format!("[profiles.{engine}]\nengine = '{engine}'\n{settings}\n")).concat()
}

/// The zone database has this name, and no browser does.
#[test]
fn a_time_zone_that_the_browser_refuses_is_not_run() {
    let config = format!("pages = ['/profile.html']\n{}", in_each_engine("timezone = 'posixrules'"));
    let run = against_itself(&site(&config))
        .exits(3)
        .says("the set-up failed at Emulation.setTimezoneOverride")
        .says("Firefox ignored the profile's timezone")
        .says("WebKit ignored the profile's timezone");
    assert_eq!(run.with_status("pass"), [""; 0]);
}

#[test]
fn secure_cookies_reach_the_server_and_the_page() {
    let sent = "__Host-a=3 __Host-given=0 __Host-script=6 __Secure-a=2 plain=1 script=5";
    let seen = "__Host-given=0 __Host-script=6 __Secure-a=2 script=5";
    let config = format!(
        "serve.command = 'python3 login.py'\n{}\
         [[scenario]]\nname = 'login'\nsteps = [{{ goto = '/login' }}, {{ goto = '/' }},\n\
         {{ expect = '#sent', text = '{sent}' }}, {{ expect = '#seen', text = '{seen}' }},\n\
         {{ readback = '/', contains = '{sent}' }}]",
        in_each_engine("cookies = { __Host-given = '0' }")
    );
    against_itself(&site(&config)).exits(0);
}

#[test]
fn a_navigation_that_never_begins_is_a_gap() {
    let project = site("pages = ['/stall.html']");
    project.write("stall.html", "<form action=next></form>Text<script>setTimeout(() => { document.forms[0].submit(); stop() })</script>");
    against_itself(&project).exits(3).says("the browser never began to load http://localhost:4173/next");
}
