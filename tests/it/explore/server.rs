//! Exploring a server, from a login.

use super::{SMALL, findings};
use crate::support::{Project, repository};

const LOGIN: &str = "[[scenario]]\nname = 'login'\n\
    steps = [{ goto = '/' }, { fill = 'input', with = 'ann' }, { press = 'Enter' }, { capture = 'home' }]\n";

fn shop_with_a_wrong_order(serve: &str, rest: &str) -> Project {
    let project = Project::new();
    project.copy(&repository("tests/it/explore/shop.py"), "shop.py");
    project
        .write("parity.toml", format!("[serve]\ncommand = 'python3 shop.py'\n{serve}\n{SMALL}{rest}"))
        .commit();
    project.replace("shop.py", "items: 1", "items: 10");
    project
}

#[test]
fn links_keep_the_login_and_a_wrong_order_fails() {
    let project = shop_with_a_wrong_order("", &format!("{LOGIN}[explore]\navoid_links = ['/logout']"));
    let run = project.exploring(&[]).exits(1).says("the content of POST /order");
    assert_eq!(findings(&run), ["/orders: after login, click Order"]);
    let dead = run.result("/gone", "pixels");
    assert_eq!(
        (&dead["reason"], &dead["declared"]),
        (&"a dead link: it gives HTTP 404 on both sides".into(), &true.into())
    );
    let pages = Vec::from_iter(
        run.results().iter().filter(|result| result["layer"] == "dom").map(|result| &result["scenario"]),
    );
    assert!(pages.iter().filter(|page| page.as_str().unwrap().starts_with("/orders/")).count() <= 3);
    assert!(!pages.iter().any(|page| *page == "/logout"));
}

#[test]
fn with_no_sandbox_an_explored_action_never_gets_to_the_server() {
    let notes = tempfile::NamedTempFile::new().unwrap();
    let env = format!("env = {{ NOTES = '{}' }}", notes.path().display());
    let orders = "[[scenario]]\nname = 'orders'\ncookies = { user = '1' }\nsteps = [{ goto = '/orders' }, { capture = 'list' }]";
    let run = shop_with_a_wrong_order(&env, orders).exploring(&["--no-sandbox"]).exits(1);
    assert_eq!(findings(&run), ["orders: click Order"]);
    let requests = std::fs::read_to_string(notes.path()).unwrap();
    assert!(requests.lines().all(|line| ["GET /orders", "GET /favicon.ico"].contains(&line)), "{requests}");
    assert!(requests.contains("GET /orders"));
}
