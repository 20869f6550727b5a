//! `each`, and the values that the seed exports.

use std::process::Command;

use parity::{
    config,
    model::{plan::Plan, step::Action},
};
use serde_json::{Value, json};

use super::{plan, with_steps};
use crate::support::succeed;

fn resolve(text: &str, exports: Value) -> Result<Plan, String> {
    let plan = plan(&format!("{text}\n[seed]\ncommand = 'seed'"));
    config::resolve(&plan, &serde_json::from_value(exports).unwrap()).map_err(|error| error.to_string())
}

fn filled(step: &str, exports: Value) -> Action {
    resolve(&with_steps(step), exports).unwrap().scenarios[0].steps[1].action.clone()
}

#[test]
fn a_scenario_repeats_over_a_list_or_an_export() {
    let threads = json!([{ "id": 1, "tags": ["a"] }, { "id": 2, "tags": ["b"] }]);
    for (each, labels) in [
        ("'threads'", ["goto /t/{item.id}/{item.tags.0}"; 2]),
        ("[{ id = 1, tags = ['a'] }, { id = 2, tags = ['b'] }]", ["goto /t/1/a", "goto /t/2/b"]),
    ] {
        let text = with_steps("{ goto = '/t/{item.id}/{item.tags.0}' }").replace("'s'", "'thread {item.id}'");
        let plan = resolve(&format!("{text}each = {each}"), json!({ "threads": threads })).unwrap();
        let found: Vec<_> = plan.scenarios.iter().map(|one| (&*one.name, &*one.steps[1].label)).collect();
        assert_eq!(found, [("thread 1", labels[0]), ("thread 2", labels[1])]);
        assert!(matches!(&plan.scenarios[1].steps[1].action, Action::Goto { url, .. } if url == "/t/2/b"));
    }
}

#[test]
fn exports_reach_the_clock_the_profiles_and_the_shared_mocks() {
    let text =
        "now = '{now}'\n[profiles.a]\nlocal_storage = { url = 'x {token}' }\n[[mock]]\nurl = '/{token}'";
    let plan = resolve(text, json!({ "now": 1_800_000_000, "token": "a b" })).unwrap();
    assert_eq!(config::now(&plan).as_second(), 1_800_000_000);
    assert_eq!(plan.profiles[0].state.local_storage["url"], "x a b");
    assert_eq!(plan.shared.mocks[0].request.url, "/a%20b");
    assert_eq!(
        json!(filled("{ clock = '+{days}d' }", json!({ "days": 1 })))["clock"]["by"]["milliseconds"],
        86_400_000
    );
}

#[test]
fn a_value_stays_text_wherever_it_goes() {
    let odd = "it's $(echo no) \"`a`\" & #{x}\\";
    let exports = || json!({ "x": odd, "path": "/a?b=c" });
    let Action::Run { command, .. } = filled("{ run = 'printf %s {x}${x}' }", exports()) else { panic!() };
    assert_eq!(succeed(Command::new("sh").args(["-c", &command])), odd);

    let Action::Eval { script } = filled("{ eval = '\"{x}\"' }", exports()) else { panic!() };
    assert_eq!(serde_json::from_str::<String>(&script).unwrap(), odd);

    let Action::Goto { url, .. } = filled("{ goto = '{path}&q={x}' }", exports()) else { panic!() };
    let url = url::Url::parse("http://localhost").unwrap().join(&url).unwrap();
    assert_eq!(Vec::from_iter(url.query_pairs()), [("b".into(), "c".into()), ("q".into(), odd.into())]);

    assert_eq!(filled("{ type = '{x}' }", exports()), Action::Type { text: odd.into() });
}

#[test]
fn other_braces_are_left_alone() {
    let typed = |text: &str| Action::Type { text: text.into() };
    assert_eq!(filled("{ type = '{{x}} {\"a\":{x}} {}' }", json!({ "x": 1 })), typed("{x} {\"a\":1} {}"));
    assert_eq!(filled("{ type = '{x} {{y}}' }", json!({})), typed("{x} {{y}}"));
    let script = Action::Eval { script: "const {a} = f(1)".into() };
    assert_eq!(filled("{ eval = 'const {a} = f({x})' }", json!({ "x": 1 })), script);
}

#[test]
fn a_value_cannot_switch_a_check_off() {
    let exports = json!({ "title": "", "none": [], "null": null, "up": "../secret", "twice": [1, 1] });
    let named = with_steps("{ wait = '1s' }").replace("'s'", "'s {item}'");
    for (text, cause) in [
        (with_steps("{ expect = 'p', lacks = '{titel}' }"), "did you mean `title`?"),
        (with_steps("{ expect = 'p', contains = '{title}' }"), "`contains` can't be empty"),
        (with_steps("{ expect = 'p', lacks = '{null}' }"), "is null"),
        (with_steps("{ type = '{twice.id}' }"), "there is no `id`"),
        (with_steps("{ upload = '{up}' }"), "leaves the project"),
        (with_steps("{ goto = '{up}' }"), "not a path of the app"),
        (format!("{named}each = 'none'"), "never run"),
        (format!("{named}each = 'title'"), "needs a list"),
        (format!("{named}each = 'twice'"), "two items are named"),
        ("now = '{title}'".into(), "is not a time"),
    ] {
        let error = resolve(&text, exports.clone()).unwrap_err();
        assert!(error.contains(cause), "no {cause:?} in {error}");
    }
}
