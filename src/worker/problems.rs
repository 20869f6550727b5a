//! Takes out of error lines what differs between runs: blob URLs, and what the user's rules name.

use std::{borrow::Cow, sync::LazyLock};

use anyhow::{Context, Result};
use regex::{NoExpand, Regex};

use super::stage::Stage;
use crate::model::{
    job::{RewriteScope, Rule},
    outcome::Problem,
};

/// The browser draws a blob URL's id from a source that no script can seed.
pub fn without_blob_ids(text: &str) -> Cow<'_, str> {
    static BLOB_URL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(blob:[!-~]*?/)[0-9a-f]{8}-[0-9a-f-]{27}").expect("a valid pattern"));
    if text.contains("blob:") { BLOB_URL.replace_all(text, "${1}(id)") } else { text.into() }
}

fn text_of(problem: &mut Problem) -> &mut String {
    match problem {
        Problem::Page { message } | Problem::Console { message } => message,
        Problem::Http { address, .. }
        | Problem::Failed { address, .. }
        | Problem::Blocked { address, .. } => address,
    }
}

impl Stage {
    pub fn tidy_problems(&mut self, mut problems: Vec<Problem>) -> Result<Vec<Problem>> {
        for text in problems.iter_mut().map(text_of) {
            *text = without_blob_ids(text).into_owned();
        }
        for (rule, matches) in self.job.rules.iter().zip(&mut self.outcome.rule_matches) {
            let Rule::Rewrite { pattern, with, within: RewriteScope::Errors } = rule else { continue };
            let pattern = Regex::new(pattern).with_context(|| format!("can't {rule}"))?;
            for text in problems.iter_mut().map(text_of).filter(|text| pattern.is_match(text)) {
                *text = pattern.replace_all(text, NoExpand(with)).into_owned();
                *matches += 1;
            }
        }
        problems.sort();
        Ok(problems)
    }
}
