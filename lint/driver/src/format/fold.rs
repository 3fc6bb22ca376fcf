//! Wrong types that only want converting, as a line for each key.

use std::io::{self, Write};

use gemmsmith_text::{count, grouped};

use super::text::Group;

/// Keys that get a line; the others are only named.
const LINES: usize = 12;
/// Keys that are named at all.
const NAMED: usize = 60;

/// `groups` have one key each and one severity, and the largest comes first.
pub(super) fn write(groups: &[Group], out: &mut dyn Write) -> io::Result<()> {
    let first = match groups {
        [] => return Ok(()),
        [only] => return writeln!(out, "{}", only.on_one_line()),
        [first, ..] => first,
    };
    let total = |groups: &[Group]| groups.iter().map(|group| group.findings).sum::<usize>();
    let (severity, rule) = (first.diagnosis.severity, first.diagnosis.rule);
    writeln!(
        out,
        "{}[{}]: {} of {} have the wrong type, and `--fix` converts them",
        severity.name(),
        rule.name(),
        count(total(groups), "value"),
        count(groups.len(), "key"),
    )?;
    let (listed, rest) = groups.split_at(groups.len().min(LINES));
    let width = grouped(first.findings.max(total(rest)) as u64).len();
    for group in listed {
        let times = grouped(group.findings as u64);
        let (path, at) = &group.places[0];
        let place = match group.files {
            1 => format!("{path}:{}:{}", at.line, at.column),
            files => count(files, "file"),
        };
        writeln!(
            out,
            "  {times:>width$}  {} ({place})",
            group.diagnosis.headline
        )?;
    }
    if !rest.is_empty() {
        let keys = rest.iter().take(NAMED - LINES);
        let keys: Vec<_> = keys.map(|group| group.diagnosis.key()).collect();
        let more = if keys.len() < rest.len() { ", ..." } else { "" };
        let times = grouped(total(rest) as u64);
        writeln!(out, "  {times:>width$}  in {}{more}", keys.join(", "))?;
    }
    Ok(())
}
