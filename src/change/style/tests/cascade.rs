//! Checks `touch` against a small cascade of its own, over random sheets, edits and pages.

use std::{cell::Cell, fmt};

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{RngSeed, TestRunner},
};

use super::*;

/// Each element is the child of the one before it, and has one class.
type Page = [u8];

#[derive(Clone, Debug)]
enum Selector {
    Class(u8),
    Parent,
    Not(Box<Selector>),
    Is(Box<[Selector; 2]>),
    Has(Box<Selector>),
    Inside(Box<[Selector; 2]>),
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Class(class) => write!(f, ".c{class}"),
            Self::Parent => write!(f, "&"),
            Self::Not(inner) => write!(f, ":not({inner})"),
            Self::Is(list) => write!(f, ":is({}, {})", list[0], list[1]),
            Self::Has(inner) => write!(f, ":has(:is({inner}))"),
            Self::Inside(pair) => write!(f, "{} :is({})", pair[0], pair[1]),
        }
    }
}

impl Selector {
    fn matches(&self, page: &Page, parents: &[bool], at: usize) -> bool {
        let matches = |selector: &Self, at| selector.matches(page, parents, at);
        match self {
            Self::Class(class) => page[at] == *class,
            Self::Parent => parents[at],
            Self::Not(inner) => !matches(inner, at),
            Self::Is(list) => list.iter().any(|one| matches(one, at)),
            Self::Has(inner) => (at + 1..page.len()).any(|below| matches(inner, below)),
            Self::Inside(pair) => matches(&pair[1], at) && (0..at).any(|above| matches(&pair[0], above)),
        }
    }
}

#[derive(Clone, Debug)]
enum Rule {
    Style(Selector, u8, Vec<Rule>),
    MinWidth(u32, Vec<Rule>),
    Layer(u8, Vec<Rule>),
}

fn written(rules: &[Rule]) -> String {
    let one = |rule: &Rule| match rule {
        Rule::Style(selector, value, inner) => format!("{selector} {{ order: {value}; {} }}", written(inner)),
        Rule::MinWidth(width, inner) => format!("@media (min-width: {width}px) {{ {} }}", written(inner)),
        Rule::Layer(name, inner) => format!("@layer l{name} {{ {} }}", written(inner)),
    };
    rules.iter().map(one).collect()
}

/// All that decides a page's styles: the order of the layers, and each declaration with what it matched.
#[derive(Debug, Default, PartialEq)]
struct Cascade {
    layers: Vec<Vec<u8>>,
    declarations: Vec<(Vec<u8>, Vec<bool>, u8)>,
}

impl Cascade {
    fn add(&mut self, rules: &[Rule], page: &Page, layer: &[u8], parents: &[bool]) {
        for rule in rules {
            match rule {
                Rule::Style(selector, value, inner) => {
                    let is_relative = !selector.to_string().contains('&');
                    let is_in_parent = |at| !is_relative || parents[..at].contains(&true);
                    let matches = |at| is_in_parent(at) && selector.matches(page, parents, at);
                    let matched: Vec<_> = (0..page.len()).map(matches).collect();
                    if matched.contains(&true) {
                        self.declarations.push((layer.into(), matched.clone(), *value));
                    }
                    self.add(inner, page, layer, &matched);
                }
                Rule::MinWidth(width, _) if *width > Profile::default().viewport[0] => {}
                Rule::MinWidth(_, inner) => self.add(inner, page, layer, parents),
                Rule::Layer(name, inner) => {
                    let layer = [layer, &[*name]].concat();
                    if !self.layers.contains(&layer) {
                        self.layers.push(layer.clone());
                    }
                    self.add(inner, page, &layer, parents);
                }
            }
        }
    }

    fn of(rules: &[Rule], page: &Page) -> Self {
        let mut cascade = Self::default();
        cascade.add(rules, page, &[], &Vec::from_iter((0..page.len()).map(|at| at == 0)));
        cascade
    }
}

fn selector() -> impl Strategy<Value = Selector> {
    let simple = prop_oneof![5 => (0..6u8).prop_map(Selector::Class), 1 => Just(Selector::Parent)];
    simple.prop_recursive(2, 4, 2, |inner| {
        let pair = [inner.clone(), inner.clone()].prop_map(Box::new);
        prop_oneof![
            inner.clone().prop_map(|inner| Selector::Not(inner.into())),
            inner.prop_map(|inner| Selector::Has(inner.into())),
            pair.clone().prop_map(Selector::Is),
            pair.prop_map(Selector::Inside),
        ]
    })
}

fn rule() -> impl Strategy<Value = Rule> {
    let flat = (selector(), 0..2u8).prop_map(|(selector, value)| Rule::Style(selector, value, Vec::new()));
    flat.prop_recursive(2, 6, 2, |inner| {
        let inner = vec(inner, 0..3);
        prop_oneof![
            3 => (selector(), 0..2u8, inner.clone()).prop_map(|(of, value, inner)| Rule::Style(of, value, inner)),
            1 => (1439..1443u32, inner.clone()).prop_map(|(width, inner)| Rule::MinWidth(width, inner)),
            1 => (0..2u8, inner).prop_map(|(name, inner)| Rule::Layer(name, inner)),
        ]
    })
}

#[test]
fn an_edit_that_does_not_touch_leaves_the_cascade_alone() {
    let cases = 1500;
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    let spared = Cell::new(0);
    let inputs = (vec(rule(), 4), rule(), 0..4u8, [0..4usize, 0..4usize], vec(0..6u8, 3));
    let outcome = TestRunner::new(config).run(&inputs, |(old, other, edit, [here, there], classes)| {
        let mut new = old.clone();
        match edit {
            0 => new.insert(here, other),
            1 => new[here] = other,
            2 => drop(new.remove(here)),
            _ => new.swap(here, there),
        }
        let used = page(&classes.iter().map(|class| format!(".c{class} ")).collect::<String>());
        let (old_text, new_text) = (written(&old), written(&new));
        if change(&old_text, &new_text).touch(Some(&used), &desktop(), &|_| true).is_none() {
            spared.set(spared.get() + u32::from(old_text != new_text));
            prop_assert_eq!(
                Cascade::of(&old, &classes),
                Cascade::of(&new, &classes),
                "{} to {}",
                old_text,
                new_text
            );
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(spared.get() > cases / 10, "only {} edits were spared", spared.get());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_is_read_and_equals_itself(
        text in r#"([{}()\[\];:,.&'"\\\n é#a1]|--a|/\*|\*/|url\(|@media|@layer|@scope|@keyframes|@import){0,24}"#,
    ) {
        prop_assert_eq!(change(&text, &text).touch(None, &desktop(), &|_| true), None);
        prop_assert!(change("", &text).pieces("a.css").iter().all(|piece| piece.positions[0].is_none()));
    }
}
