//! Scripts that are opaque.

use std::sync::Arc;

use super::{App, renames};
use crate::{
    change::script::{
        Script, ScriptFile, carry,
        read::{DEEPEST, LARGEST},
    },
    model::{Digest, usage::ScriptUse},
};

fn is_parsed(source: &str) -> bool {
    Script::read(source.as_bytes()).program().is_some()
}

#[test]
fn no_nesting_overflows_the_stack() {
    let ways = [
        ["(", "a", ")"],
        ["[", "a", "]"],
        ["{", "a", "}"],
        ["x={a:", "1", "}"],
        ["`${", "a", "}`"],
        ["f(function(){", "a", "})"],
        ["class A{m(){", "a", "}}"],
        ["!", "a", ""],
        ["new ", "a", ""],
        ["a=>", "a", ""],
        ["a=", "a", ""],
        ["a?b:", "a", ""],
        ["if(a)b,c;else ", "a", ""],
        ["for(;;)", "a", ""],
        ["", "a", "+a"],
        ["", "a", ".b"],
        ["", "a", "()"],
        ["", "a", "``"],
        ["", "a", " in{}"],
        ["(/[/)]'/,')',/*)*/", "a", ")"],
    ];
    for [before, middle, after] in ways {
        let nest = |depth: usize| format!("{}{middle}{}", before.repeat(depth), after.repeat(depth));
        assert!(!is_parsed(&nest(DEEPEST * 20)), "{before}{after}");
        // The first depth that is let through is close to the limit.
        assert!((1..=8).any(|share| is_parsed(&nest(DEEPEST / share - 2))), "{before}{after}");
    }
    assert!(!is_parsed(&format!("/{}/", "(".repeat(DEEPEST * 20))));
}

#[test]
fn length_is_not_taken_for_depth() {
    for part in ["a(`${b}(`),", "function f(){}", "x='(';/[(]/.test(a/b);", "if(a)/\\(/.test(b)/2;"] {
        let count = if part.starts_with("if") { DEEPEST / 2 } else { DEEPEST * 2 };
        assert!(is_parsed(&format!("{}0", part.repeat(count))), "{part}");
    }
}

#[test]
fn what_is_too_large_or_not_javascript_is_opaque() {
    assert!(!is_parsed(&" ".repeat(LARGEST + 1)));
    for source in ["(", "`${", "'\\", "/*", "/", "a)]}", "class A{accessor a}"] {
        assert!(!is_parsed(source), "{source}");
    }
}

#[test]
fn an_opaque_script_carries_only_past_renames() {
    let file = |bytes: &[u8]| ScriptFile {
        digest: Digest::of(bytes),
        script: Arc::new(Script::read(bytes)),
        ..App::new("classic", "").scripts().remove(0)
    };
    let carries = |old, new| {
        carry(&[[file(old), file(new)]], &ScriptUse::default(), &renames(), &[], &|_| false).is_ok()
    };
    assert!(carries(b"'\xe9 OLDHASH'", b"'\xe9 NEWERHASH'"));
    assert!(!carries(b"'\xe9 OLDHASH'", b"'\xe8 NEWERHASH'"));
    assert!(!carries(b"'\xe9 OLDHASH'", b"'\xe9 OLDHASH'"));
}
