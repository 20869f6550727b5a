//! Which pieces an edit gives, and how near a run came to them.

use super::{App, carrying::sides, pair, renames, run};
use crate::{
    change::{
        piece::{PieceKind, Reach},
        script::ScriptChanges,
    },
    model::side::Side,
};

fn changes(apps: &[App; 2]) -> ScriptChanges {
    let files: Vec<_> = pair(apps).into_iter().map(|pair| pair.map(Some)).collect();
    ScriptChanges::between(&files, &renames())
}

#[test]
fn one_edit_is_one_piece() {
    let cases: &[(&str, &[&str])] = &[
        ("function «a|b»(«x|y»){return «x|y»}const «b|a»=«a|b»(1);log(«b|a»)", &[]),
        (
            "import{«r|s» as e}from'./l-«OLDHASH|NEWERHASH».js';e()@chunk l-«OLDHASH|NEWERHASH».js@function a(){}export{a as «r|s»}",
            &[],
        ),
        ("function Cart(){return{onClick:()=>«1|2»}}log(Cart)", &["Cart > onClick"]),
        ("const Cart=memo(()=>[()=>«1|2»])", &["Cart > (anonymous)"]),
        ("class Cart{total(){return «1|2»}}log(Cart)", &["Cart > total"]),
        ("function Cart(a){log(«1|2»);log(a);log(«3|4»)}log(Cart)", &["Cart"]),
        ("log(«|async »function f(){})", &["f"]),
        ("log(1);log(«2|3»);log(4);log(«5|6,7»)", &["top level", "top level"]),
        (
            "function a(){}function b(){1}function f(){«a|b»()}function g(){a()}function h(){b()}log(f,g,h)",
            &["f"],
        ),
        ("function a(){}function b(){}function f(){«a|b»()}function g(){a(),a(),b(1)}log(f,g)", &["f"]),
        ("const a='«a1|a2»',b='«b1|b2»',«|c='c2',»t={a:a,b:b«|,c:c»};function f(){t}log(f)", &["t"]),
        ("function f(){«|const n=1;»return «2|n»}log(f)", &["f"]),
        ("«|function added(){return()=>1}»function f(){}log(f)", &["added"]),
        ("«function gone(){}|»function f(){}log(f)", &["gone"]),
        ("«|function a(x){return x.y}»function f(){«(function(x){return x.y})|a»(1)}log(f)", &["f"]),
        ("function Cart(){return{a:1«|,onClick(){}»}}log(Cart)", &["Cart", "Cart > onClick"]),
        ("log({1(){a()},«|2(){b()},»3(){c(«1|2»)}})", &["top level", "(anonymous)", "(anonymous)"]),
        ("import('./l.js')@chunk l.js@function «a|b»(){«1|2»}export{«a|b» as default}", &["b"]),
        ("«var a=1;|»log(a);«|var a=1;»", &["a"]),
        (
            "«import'./a.js';import'./b.js'|import'./b.js';import'./a.js'»@chunk a.js@1@chunk b.js@2",
            &["its imports"],
        ),
        ("log(«1|2»", &["the whole file"]),
    ];
    for (case, expected) in cases {
        let changes = changes(&sides("module", case));
        let labels: Vec<_> = changes.pieces().iter().map(|piece| &piece.label).collect();
        assert_eq!(labels, *expected, "{case}");
    }
}

#[test]
fn a_piece_has_its_texts_when_nothing_else_changed() {
    let texts = |case| changes(&sides("module", case)).pieces()[0].texts.clone();
    let expected = [["Buy", "It's"], ["Sum: ", "Total: "]].map(|pair| pair.map(String::from));
    assert_eq!(texts(r"log(a=>['«Buy|It\'s»',`«Sum|Total»: ${a}`])"), Some(expected.into()));
    assert_eq!(texts("log(a=>['«Buy|Pay»',«1|2»])"), None);
}

#[test]
fn a_file_on_one_side_is_one_piece() {
    let file = App::new("module", "log(()=>1,()=>2)").scripts().pop();
    let loaded = file.iter().map(|file| file.digest).collect();
    let changes = ScriptChanges::between(&[[None, file]], &renames());
    assert_eq!(changes.pieces().iter().map(|piece| piece.kind).collect::<Vec<_>>(), [PieceKind::File]);
    let reach = Side::BOTH.map(|side| changes.reach(side, &loaded, &Default::default()));
    assert_eq!(reach, [[Reach::Absent], [Reach::Used]]);
}

#[test]
fn among_thousands_of_shifted_names_one_edit_is_found() {
    let app = |shift: usize| {
        let name = |number: usize| format!("_{:x}", (number + shift) % 4096);
        let function = |number: usize| {
            let step = if number == 3000 { shift } else { 0 };
            format!(
                "function {}(a){{return {}(a+{step})}}log({});",
                name(number),
                name(number / 2),
                name(number)
            )
        };
        App::new("module", &(0..4096).map(function).collect::<String>())
    };
    let changes = changes(&[app(0), app(7)]);
    assert_eq!(changes.pieces().iter().map(|piece| &piece.label).collect::<Vec<_>>(), ["_bbf"]);
}

#[test]
fn distance_counts_the_functions_that_did_not_run() {
    let case = "import{Cart}from'./cart.js';const used=«1|2»,unused=«3|4»;function dead(){«5|6»}
        function Home(){log(used,«7|8»);return{onClick:()=>[unused,«9|10»]}}Home();log(Cart)
        @chunk cart.js@export function Cart(){return{onClick(){«1|2»}}}@chunk lazy.js@log(«1|2»)";
    let apps = sides("module", case);
    let changes = changes(&apps);
    let near = |distance| Reach::Loaded { distance };
    let expected = [
        ("used", Reach::Used),
        ("unused", near(1)),
        ("dead", near(u32::MAX)),
        ("Home", Reach::Used),
        ("Home > onClick", near(1)),
        ("Cart > onClick", near(2)),
        ("top level", Reach::Absent),
    ];
    for (side, run) in Side::BOTH.into_iter().zip(run(&apps.each_ref())) {
        let loaded = apps[side].scripts()[..2].iter().map(|file| file.digest).collect();
        let reach = changes.reach(side, &loaded, &run.used(&apps[side], |_| true));
        let labels = changes.pieces().iter().map(|piece| piece.label.as_str());
        assert_eq!(labels.zip(reach).collect::<Vec<_>>(), expected);
    }
}
