//! One small case for each way in which a change may reach a run. `«old|new»` marks an edit.

use super::{App, judge, pair, renames};
use crate::{
    change::script::{Touch, carry},
    model::usage::ScriptUse,
};

pub fn sides(kind: &str, case: &str) -> [App; 2] {
    [0, 1].map(|side| {
        let parts = case.split(['«', '»']).enumerate();
        let text =
            parts.map(|(at, part)| if at % 2 == 0 { part } else { part.split('|').nth(side).unwrap() });
        App::new(kind, &text.collect::<String>())
    })
}

/// Each line is a case, which must carry or else really go another way.
fn check(kind: &str, table: &str, carries: bool) {
    let lines: Vec<_> = table.lines().filter(|line| !line.is_empty() && !line.starts_with("//")).collect();
    let verdicts = judge(&lines.iter().map(|line| sides(kind, line)).collect::<Vec<_>>());
    let wrong = lines
        .iter()
        .zip(verdicts)
        .filter(|(_, it)| if carries { it.touch.is_some() } else { !it.outputs_differ });
    let wrong: Vec<_> = wrong.map(|(line, verdict)| format!("{line}  {:?}", verdict.touch)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn modules_carry_past_what_did_not_run() {
    check("module", include_str!("modules_that_carry.txt"), true);
}

#[test]
fn modules_that_go_another_way_are_touched() {
    check("module", include_str!("modules_that_differ.txt"), false);
}

#[test]
fn classic_scripts_carry_past_what_did_not_run() {
    let table = r#"
function f(){return «1|22»} function g(){log(1)} g()
(()=>{const «a|b»="«x|y»",«t|u»={title:«a|b»};function «f|g»(){return «t|u»}log(«f|g»)})()
(function(){var m={1(e){e.x="«a|bb»"},2(e){log(2)}};m[2]({})})()
function f(){eval("«1|2»")} log(f)
(function(){"use strict";{function «a|b»(){log(1)}«a|b»()}})()
var n=010;function f(){«1|22»}log(n)"#;
    check("classic", table, true);
}

#[test]
fn classic_scripts_that_go_another_way_are_touched() {
    let table = r#"
var a=«1|2»@classic other.js@log(a)
const «a|b»=1@classic other.js@log(typeof a)
«|function a(){}»@classic other.js@log(typeof a)
«|"use strict";»log(function(){return typeof this}())
log(function(){«|"use strict"»})
(function(){var a=«1|2»;log(eval("a"))})()
(function(){var «a|b»=1;with({a:2})log(«a|b»)})()
(function(){{function «a|b»(){}}log(typeof a)})()
(function(){var «a|b»=1;(function(){{function a(){}}log(«a|b»)})()})()
(function(){switch(1){case 1:function «a|b»(){}}log(typeof a)})()
(function(){try{throw 0}catch(«e|f»){var e=1}log(e)})()
(function(){var «arguments|a»;log(typeof «arguments|a»)})()
(function(a«|=1»){a=2;log(arguments[0])})(1)
function f(){«1|import.meta»}log(1)
function m(){"use asm";function f(){return «1|2»}return{f:f}}log(m().f())"#;
    check("classic", table, false);
}

fn carry_unrun(case: &str, used: &ScriptUse, other_texts: &[&str]) -> Result<ScriptUse, Touch> {
    carry(&pair(&sides("module", case)), used, &renames(), other_texts, &|_| false)
}

fn ran(case: &str, ranges: &[[u32; 2]]) -> ScriptUse {
    let digest = sides("module", case)[0].scripts()[0].digest;
    ScriptUse { ran: [(digest, ranges.iter().copied().collect())].into(), texts_read: Some([].into()) }
}

#[test]
fn without_a_sure_record_every_function_may_have_run() {
    let case = "log(function(){return()=>«1|2»})";
    assert!(carry_unrun(case, &ran(case, &[]), &[]).is_ok());
    let no_ranges = ScriptUse { ran: [].into(), ..ran(case, &[]) };
    let no_texts = ScriptUse { texts_read: None, ..ran(case, &[]) };
    let (misplaced, orphan) = (ran(case, &[[5, 27]]), ran(case, &[[21, 26]]));
    for used in [no_ranges, no_texts, misplaced, orphan] {
        assert!(carry_unrun(case, &used, &[]).is_err(), "{used:?}");
    }
}

#[test]
fn a_function_that_ran_with_no_known_caller_is_a_touch() {
    let case = "export function f(){«1|2»}";
    assert!(carry_unrun(case, &ran(case, &[]), &[]).is_ok());
    assert_eq!(carry_unrun(case, &ran(case, &[[7, 22]]), &[]).unwrap_err().label, "f");
}

#[test]
fn inline_script_may_import_a_module_that_it_names() {
    let case = "export const a=«1|2»";
    let touches = |text| carry_unrun(case, &ran(case, &[]), &[text]).is_err();
    assert!(touches("import {a} from '/assets/main.js'"));
    assert!(touches("<script type=importmap>"));
    assert!(!touches("import {a} from '/assets/other.js'"));
}

#[test]
fn a_touch_names_the_function_and_its_place_on_each_side() {
    let case = "«|\n»function Cart(){'é😀';return{onClick:()=>«1|2»}}Cart().onClick()";
    let touch = judge(&[sides("module", case)]).remove(0).touch.unwrap();
    let positions = [Some([0, 37]), Some([1, 37])];
    assert_eq!(touch, Touch { file: "main.js".into(), label: "Cart > onClick".into(), positions });
}
