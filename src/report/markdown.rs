//! `report.md`: a summary that fits a pull request comment.

use super::{
    facts::{self, Section, one_line},
    groups::{self, Group},
};
use crate::model::report::{Finding, Report, Verdict};

/// Also lets a CI job find its earlier comment.
pub(super) const MARK: &str = "<!-- parity report -->";

/// GitHub takes 65,536 characters. The changes get most of that, and the lists after them the rest.
const ROOM_FOR_GROUPS: usize = 40_000;
const ROOM: usize = 60_000;
const MAX_GROUPS: usize = 25;
const MAX_FINDINGS: usize = 5;
const MAX_LINES: usize = 8;
const MAX_ITEMS: usize = 16;
const MAX_CHARS: usize = 400;

pub(super) fn render(report: &Report, groups: &[Group]) -> String {
    let sign = match report.verdict {
        Verdict::Pass => "✅",
        Verdict::Incomplete => "⚠️",
        Verdict::Fail | Verdict::Error => "❌",
    };
    let mut page = format!("{MARK}\n## {sign} parity: {}\n\n", report.verdict);
    let notices = facts::notices(report);
    let notices = notices.iter().chain(&report.error).map(|notice| format!("> {}\n\n", text(notice)));
    append(&mut page, notices, MAX_ITEMS, ROOM_FOR_GROUPS, "notices");

    let subject = facts::subject(report);
    let subject = if subject.is_empty() { subject } else { format!(" for {}", code(&subject)) };
    page += &format!("**{}**{subject}\n\n", facts::overall(report));
    if !report.results.is_empty() {
        page += "| Layer | Failed | Unstable | Not run | Accepted | Passed |\n|---|--:|--:|--:|--:|--:|\n";
        for (layer, counts) in facts::by_layer(report) {
            page += &format!("| {layer} | {} |\n", counts.map(|count| count.to_string()).join(" | "));
        }
        page += "\n";
    }
    append(
        &mut page,
        groups::beyond_notices(report, groups).iter().map(|group| render_group(report, group)),
        MAX_GROUPS,
        ROOM_FOR_GROUPS,
        "changes",
    );
    append(&mut page, facts::sections(report).iter().map(render_section), usize::MAX, ROOM, "lists");
    append(&mut page, report.findings.iter().map(render_finding), MAX_FINDINGS, ROOM, "explored states");

    if facts::can_accept(report) {
        page += "If the differences are intended, run `parity accept` and commit `parity.accepted`.\n\n";
    }
    let mut footer: Vec<_> = facts::circumstances(report).iter().map(|part| text(part)).collect();
    footer.push("the images are in `index.html`".into());
    page + &format!("<sub>{}</sub>\n", footer.join(" · "))
}

/// Adds blocks while they fit, and says how many didn't.
fn append(page: &mut String, mut blocks: impl Iterator<Item = String>, most: usize, room: usize, what: &str) {
    let mut left_out = 0;
    for block in blocks.by_ref().take(most) {
        if page.len() + block.len() <= room { *page += &block } else { left_out += 1 }
    }
    left_out += blocks.count();
    if left_out > 0 {
        *page += &format!("… and {left_out} more {what}, which `index.html` has.\n\n");
    }
}

fn render_group(report: &Report, group: &Group) -> String {
    let is_reason = group.remark(&report.results[group.members[0]]).is_none();
    let lines =
        group.lines.iter().take(MAX_LINES).map(|line| if is_reason { text(line) } else { code(line) });
    let lines: Vec<_> = lines.chain(rest(group.lines.len(), MAX_LINES)).collect();
    let members = group.members.iter().map(|&index| &report.results[index]).map(|check| {
        let remark = group.remark(check).map(|remark| format!(": {}", text(remark)));
        code(&facts::title(check)) + &remark.unwrap_or_default()
    });
    let heading = format!(
        "{} · {} · {}",
        group.status,
        group.layer_names(),
        facts::counted(group.members.len(), "place")
    );
    format!("### {heading}\n\n{}\n\n{}\n", lines.join("  \n"), list(members))
}

/// An indented block is code whatever it holds, so a page's words can't end it.
fn render_finding(finding: &Finding) -> String {
    let place = facts::place_name(&finding.scenario, &finding.name, &finding.profile);
    let config =
        String::from_iter(finding.config.lines().map(|line| format!("    {}\n", one_line(line, ROOM))));
    format!("To check {} in every run, add this to `parity.toml`:\n\n{config}\n", code(&place))
}

fn render_section(section: &Section) -> String {
    let entries = section.entries.iter().map(|entry| {
        let detail =
            if entry.detail.is_empty() { String::new() } else { format!(" — {}", text(&entry.detail)) };
        format!("{}{}{detail}", if entry.flagged { "⚠️ " } else { "" }, text(&entry.text))
    });
    format!("### {}\n\n{}\n", section.title, list(entries))
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = rest(items.len(), MAX_ITEMS);
    items.take(MAX_ITEMS).chain(rest).map(|item| format!("- {item}\n")).collect()
}

fn rest(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("… and {} more", all - shown))
}

/// Prose as it is, if no renderer would make a link, a mention or markup of it, and otherwise as code.
fn text(text: &str) -> String {
    let is_plain_word = |word: &str| {
        let word = word.trim_start_matches(['(', '"']).trim_end_matches([')', '"', '.', ',', ':', ';']);
        word.chars().all(|character| character.is_alphanumeric() || "-'%×→›".contains(character))
    };
    let opens_a_list = text.split(' ').next().is_some_and(|word| word.ends_with(['.', ')']));
    let is_plain =
        text.starts_with(char::is_alphanumeric) && !opens_a_list && text.split(' ').all(is_plain_word);
    if is_plain || text.is_empty() { one_line(text, MAX_CHARS) } else { code(text) }
}

/// Text that could end a code span, or pass for markup with a careless renderer, is escaped instead.
fn code(text: &str) -> String {
    let text = one_line(text, MAX_CHARS);
    if !text.contains(['`', '<', '|']) && !text.contains("](") {
        return format!("`{text}`");
    }
    let escaped = text.chars().map(|character| match character {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '(' | '|' | '~' | '$' | '@' | '/' | '.' => {
            format!("&#{};", character as u32)
        }
        _ => character.to_string(),
    });
    format!("<code>{}</code>", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_harmless_prose_is_left_bare() {
        for (given, expected) in [
            ("510 px differ in 2 of 5 views", "510 px differ in 2 of 5 views"),
            ("ask @everyone", "`ask @everyone`"),
            ("see www.example.test", "`see www.example.test`"),
            ("1. first", "`1. first`"),
            ("a\n# b", "`a\\n# b`"),
            ("[a](b)", "<code>&#91;a&#93;&#40;b)</code>"),
            ("` <b>", "<code>&#96; &lt;b&gt;</code>"),
        ] {
            assert_eq!(text(given), expected);
        }
    }
}
