//! The summary that ends a run in the terminal.

use std::{
    io::{self, Write},
    path::Path,
};

use anstyle::{AnsiColor, Style};

use super::{
    INDEX,
    facts::{self, Section, one_line},
    groups::{self, Group},
};
use crate::model::report::{Report, Status, Verdict};

const MAX_GROUPS: usize = 40;
const MAX_LINES: usize = 6;
const MAX_MEMBERS: usize = 20;
const MAX_ENTRIES: usize = 8;
const MAX_CHANGE_CHARS: usize = 200;
const MAX_PROSE_CHARS: usize = 1000;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
pub(super) const WARNING: Style = AnsiColor::Yellow.on_default();

pub(super) fn style(status: Status) -> Style {
    let colour = match status {
        Status::Fail => AnsiColor::Red,
        Status::Unstable => AnsiColor::Magenta,
        Status::NotRun => AnsiColor::Yellow,
        Status::Accepted => AnsiColor::Blue,
        Status::Pass => AnsiColor::Green,
    };
    colour.on_default().bold()
}

/// Prints to standard output. `Report::error` is left to the caller.
pub fn print_summary(report: &Report, out: &Path) {
    // The exit code carries the verdict, whether or not anyone still reads the pipe.
    let _ = summary(report, out, &mut anstream::stdout().lock());
}

fn summary(report: &Report, out: &Path, to: &mut impl Write) -> io::Result<()> {
    let notices = facts::notices(report);
    for notice in &notices {
        writeln!(to, "{WARNING}{}{WARNING:#}", one_line(notice, MAX_PROSE_CHARS))?;
    }
    if !notices.is_empty() {
        writeln!(to)?;
    }
    let groups = groups::of(report);
    let groups = groups::beyond_notices(report, &groups);
    for group in groups.iter().take(MAX_GROUPS) {
        write_group(report, group, to)?;
    }
    if groups.len() > MAX_GROUPS {
        writeln!(to, "… and {} more changes in the report\n", groups.len() - MAX_GROUPS)?;
    }
    for section in facts::sections(report) {
        write_section(&section, to)?;
    }
    for (layer, counts) in facts::by_layer(report) {
        writeln!(to, "  {:<10} {}", layer.to_string(), facts::tally(counts))?;
    }
    let verdict = style(match report.verdict {
        Verdict::Pass => Status::Pass,
        Verdict::Incomplete => Status::NotRun,
        Verdict::Fail | Verdict::Error => Status::Fail,
    });
    writeln!(
        to,
        "{verdict}{}{verdict:#}  {}",
        report.verdict.to_string().to_uppercase(),
        facts::overall(report)
    )?;
    let mut context = facts::circumstances(report);
    context.insert(0, facts::subject(report));
    context.retain(|part| !part.is_empty());
    if !context.is_empty() {
        writeln!(to, "{DIM}{}{DIM:#}", one_line(&context.join(" · "), MAX_PROSE_CHARS))?;
    }
    writeln!(to, "Report: {}", one_line(&out.join(INDEX).to_string_lossy(), MAX_PROSE_CHARS))?;
    if facts::can_accept(report) {
        writeln!(
            to,
            "Look with {BOLD}parity open{BOLD:#}. If the differences are intended: {BOLD}parity accept{BOLD:#}"
        )?;
    }
    Ok(())
}

fn write_group(report: &Report, group: &Group, to: &mut impl Write) -> io::Result<()> {
    let colour = style(group.status);
    writeln!(to, "{colour}{}{colour:#} {DIM}{}{DIM:#}", group.status, group.layer_names())?;
    let is_reason = group.remark(&report.results[group.members[0]]).is_none();
    let limit = if is_reason { MAX_PROSE_CHARS } else { MAX_CHANGE_CHARS };
    let lines: Vec<_> = group.lines.iter().flat_map(|text| text.lines()).collect();
    for line in lines.iter().take(MAX_LINES) {
        writeln!(to, "  {BOLD}{}{BOLD:#}", one_line(line, limit))?;
    }
    write_rest(lines.len(), MAX_LINES, "  ", to)?;
    for check in group.members.iter().take(MAX_MEMBERS).map(|&index| &report.results[index]) {
        let remark =
            group.remark(check).map(|remark| format!("  {DIM}{}{DIM:#}", one_line(remark, MAX_PROSE_CHARS)));
        writeln!(
            to,
            "    {}{}",
            one_line(&facts::title(check), MAX_PROSE_CHARS),
            remark.unwrap_or_default()
        )?;
    }
    write_rest(group.members.len(), MAX_MEMBERS, "    ", to)?;
    writeln!(to)
}

fn write_section(section: &Section, to: &mut impl Write) -> io::Result<()> {
    writeln!(to, "{BOLD}{}{BOLD:#}", section.title)?;
    for entry in section.entries.iter().take(MAX_ENTRIES) {
        let colour = if entry.flagged { WARNING } else { Style::new() };
        let [text, detail] = [&entry.text, &entry.detail].map(|text| one_line(text, MAX_PROSE_CHARS));
        let detail = if detail.is_empty() { detail } else { format!("  {DIM}{detail}{DIM:#}") };
        writeln!(to, "  {colour}{text}{colour:#}{detail}")?;
    }
    write_rest(section.entries.len(), MAX_ENTRIES, "  ", to)?;
    writeln!(to)
}

fn write_rest(all: usize, shown: usize, indent: &str, to: &mut impl Write) -> io::Result<()> {
    if all > shown { writeln!(to, "{indent}{DIM}… and {} more{DIM:#}", all - shown) } else { Ok(()) }
}
