//! Lowers the budgets in a config's text to fit their scores, and changes no other byte of it.

use std::ops::Range;

use anyhow::Result;
use toml::de::{DeTable, DeValue};

use super::score::{Reading, Tier};
use crate::model::{
    comp::{MAIN_VIEW, WHOLE_PAGE},
    report::Check,
};

pub struct Tightened {
    pub text: String,
    /// A line for each budget that was lowered.
    pub changes: Vec<String>,
}

/// A budget is never raised, and one that is left out is already at the floor.
pub fn tighten(config: &str, checks: &[Check]) -> Result<Tightened> {
    let root = DeTable::parse(config).map_err(|error| anyhow::anyhow!("{error}"))?;
    let mut edits = Vec::new();
    for comp in tables(root.get_ref(), "comp") {
        let views = tables(comp, "views").map(|view| (name(view), view));
        for (view_name, view) in [(MAIN_VIEW, comp)].into_iter().chain(views) {
            let regions = tables(view, "regions").map(|region| (name(region), region));
            for (area, table) in [(WHOLE_PAGE, view)].into_iter().chain(regions) {
                let tight = table.get("tight").and_then(|tight| tight.get_ref().as_table());
                let tiers =
                    [(Tier::Standard, table)].into_iter().chain(tight.map(|tight| (Tier::Tight, tight)));
                for (tier, budgets) in tiers {
                    let wanted = (name(comp), view_name, tier.result_name(area));
                    let is_wanted =
                        |check: &&Check| (&*check.scenario, &*check.profile, check.name.clone()) == wanted;
                    edits.extend(checks.iter().filter(is_wanted).flat_map(|check| lowered(budgets, check)));
                }
            }
        }
    }
    edits.sort_by_key(|edit| edit.span.start);
    let mut text = config.to_owned();
    for edit in edits.iter().rev() {
        text.replace_range(edit.span.clone(), &format!("{:?}", edit.budget));
    }
    Ok(Tightened { text, changes: edits.into_iter().map(|edit| edit.description).collect() })
}

struct Edit {
    span: Range<usize>,
    budget: f64,
    description: String,
}

fn lowered(budgets: &DeTable, check: &Check) -> impl Iterator<Item = Edit> {
    let scored = check.evidence.comp.as_ref().and_then(|evidence| evidence.scored);
    scored.into_iter().flat_map(|scored| Reading::both(&scored)).filter_map(|reading| {
        let (key, old, budget) = (reading.key, reading.budget, reading.fitting_budget());
        let description =
            format!("{} / {} / {}: {key} {old} → {budget}", check.scenario, check.profile, check.name);
        Some(Edit { span: budgets.get(key).filter(|_| budget < old)?.span(), budget, description })
    })
}

fn tables<'a, 'text>(parent: &'a DeTable<'text>, key: &str) -> impl Iterator<Item = &'a DeTable<'text>> {
    let list = parent.get(key).and_then(|list| list.get_ref().as_array());
    list.into_iter().flatten().filter_map(|item| item.get_ref().as_table())
}

fn name<'a>(table: &'a DeTable) -> &'a str {
    table.get("name").map(|name| name.get_ref()).and_then(DeValue::as_str).unwrap_or_default()
}
