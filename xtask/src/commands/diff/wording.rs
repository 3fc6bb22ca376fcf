//! A comparison in words, as text or as Markdown.

use std::io::{self, Write};

use gemmsmith_library::diff::{Change, ChangedSize, ChangedSolution, Diff, SolutionName, Winner};
use gemmsmith_text::{count, printable};
use indicatif::HumanCount;
use serde_json::Value;

use super::report::{FileReport, Report, Status};

/// The changes of one solution that are spelt out; a regenerated one can have a hundred.
const CHANGES_SHOWN: usize = 12;
/// The characters of a name that are shown; real ones run to 400.
const NAME_SHOWN: usize = 72;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Text,
    Markdown,
}

/// A kind of change, how often it occurs, and its first occurrences.
struct Section {
    title: String,
    lines: Vec<String>,
    total: usize,
}

pub fn write(report: &Report, style: Style, limit: usize, out: &mut impl Write) -> io::Result<()> {
    if style == Style::Markdown {
        writeln!(out, "**{}**\n", verdict(report))?;
    }
    for file in &report.files {
        let sections = file
            .changes
            .as_ref()
            .map(|diff| {
                if file.is_code_object {
                    kernel_sections(diff, limit)
                } else {
                    sections(diff, limit)
                }
            })
            .unwrap_or_default();
        let mut body = Vec::new();
        for Section {
            title,
            lines,
            total,
        } in &sections
        {
            body.push(format!("  {title}"));
            body.extend(
                lines
                    .iter()
                    .flat_map(|lines| lines.split('\n'))
                    .map(|line| format!("    {line}")),
            );
            body.extend(
                (*total > lines.len()).then(|| format!("    ... and {} more", total - lines.len())),
            );
        }
        let (name, status) = (printable(&file.path), status(file));
        match style {
            Style::Text => writeln!(
                out,
                "{name}: {status}\n{}",
                body.iter()
                    .flat_map(|line| [line, "\n"])
                    .collect::<String>()
            )?,
            Style::Markdown => {
                let titles: Vec<_> = sections.into_iter().map(|section| section.title).collect();
                let gist = if titles.is_empty() {
                    status
                } else {
                    titles.join(", ")
                };
                // Inside <pre> with no blank line, nothing of a file's text is read as Markdown.
                let (name, gist, body) = (
                    gemmsmith_text::html::escape(&name),
                    gemmsmith_text::html::escape(&gist),
                    gemmsmith_text::html::escape(&body.join("\n")),
                );
                writeln!(
                    out,
                    "<details><summary><code>{name}</code>: {gist}</summary><pre>\n{body}\n</pre></details>\n"
                )?;
            }
        }
    }
    if !report.type_repairs.is_empty() {
        let conversions: Vec<_> = report
            .type_repairs
            .iter()
            .map(|(kind, &times)| format!("{} {kind}", HumanCount(times)))
            .collect();
        let total = count(report.type_repairs.values().sum::<u64>(), "value");
        writeln!(
            out,
            "Type-only repairs: {total} in {} ({}).",
            count(report.files_with_type_repairs, "file"),
            conversions.join(", ")
        )?;
    }
    if style == Style::Text {
        writeln!(out, "{}", verdict(report))?;
    }
    Ok(())
}

fn verdict(report: &Report) -> String {
    match (report.behaviour_changed, report.files.len()) {
        (_, files) if !report.errors.is_empty() => format!(
            "Result: incomplete. {} could not be compared; of the others, {files} changed.",
            count(report.errors.len(), "file")
        ),
        (true, files) => format!("Result: {} changed.", count(files, "file")),
        (false, 0) => "Result: no behaviour changed.".to_owned(),
        (false, files) => format!(
            "Result: no behaviour changed; names or recorded speeds differ in {}.",
            count(files, "file")
        ),
    }
}

fn status(file: &FileReport) -> String {
    let size = file.summary.as_ref().map(|summary| {
        if let Some(entries) = summary.entries {
            if file.is_code_object {
                return count(entries, "kernel");
            }
            return format!("{} of {}", count(entries, "key"), summary.kind);
        }
        let sizes: usize = summary.tables.iter().map(|tables| tables.sizes).sum();
        format!(
            "{} and {}",
            count(summary.solutions, "solution"),
            count(sizes, "size")
        )
    });
    match (file.status, &file.moved_from) {
        (Status::Added, _) => format!("added, with {}", size.unwrap_or_default()),
        (Status::Removed, _) => format!("removed, with {}", size.unwrap_or_default()),
        (Status::Changed, Some(old)) => format!("changed, and moved from {}", printable(old)),
        (Status::Changed, None) => "changed".to_owned(),
    }
}

fn section<T>(
    items: &[T],
    noun: &str,
    verb: &str,
    limit: usize,
    line: impl Fn(&T) -> String,
) -> Section {
    let title = format!("{} {verb}", count(items.len(), noun));
    Section {
        title,
        lines: items.iter().take(limit).map(line).collect(),
        total: items.len(),
    }
}

fn kernel_sections(diff: &Diff, limit: usize) -> Vec<Section> {
    let sign = |change: &Change| match (&change.old, &change.new) {
        (Value::Null, _) => '+',
        (_, Value::Null) => '-',
        _ => '~',
    };
    let of_kind = |(wanted, verb)| {
        let kernels = Vec::from_iter(diff.header.iter().filter(|each| sign(each) == wanted));
        // Kernels' names are alike for their first hundred characters, so none is cut.
        section(&kernels, "kernel", verb, limit, |each| {
            format!("{wanted} {}", printable(&each.key))
        })
    };
    let sections = [('+', "added"), ('-', "removed"), ('~', "changed")].map(of_kind);
    sections.into_iter().filter(|each| each.total > 0).collect()
}

fn sections(diff: &Diff, limit: usize) -> Vec<Section> {
    let changes_shown = if limit == usize::MAX {
        limit
    } else {
        CHANGES_SHOWN
    };
    let mut sections = vec![
        section(&diff.header, "header value", "changed", limit, |each| {
            format!("~ {}", change(each))
        }),
        section(&diff.solutions_added, "solution", "added", limit, |each| {
            format!("+ {}", full_name(each))
        }),
        section(
            &diff.solutions_removed,
            "solution",
            "removed",
            limit,
            |each| format!("- {}", full_name(each)),
        ),
        section(
            &diff.solutions_changed,
            "solution",
            "changed",
            limit,
            |each| changed_solution(each, changes_shown),
        ),
        section(&diff.sizes_added, "size", "added", limit, |each| {
            changed_size('+', each)
        }),
        section(&diff.sizes_removed, "size", "removed", limit, |each| {
            changed_size('-', each)
        }),
        section(
            &diff.sizes_moved,
            "size",
            "moved to another solution",
            limit,
            |each| changed_size('~', each),
        ),
        section(&diff.speeds_changed, "speed", "changed", limit, |each| {
            changed_size('~', each)
        }),
    ];
    sections.retain(|section| section.total > 0);
    sections
}

fn shortened(text: &str) -> String {
    let kept: String = printable(text).chars().take(NAME_SHOWN).collect();
    if text.chars().count() > NAME_SHOWN {
        kept + "..."
    } else {
        kept
    }
}

fn short_name(solution: &SolutionName) -> String {
    format!("#{} {}", solution.index, solution.tile)
}

fn full_name(solution: &SolutionName) -> String {
    format!("{} {}", short_name(solution), shortened(&solution.name))
}

fn change(change: &Change) -> String {
    let value = |value: &Value| {
        if value.is_null() {
            "absent".to_owned()
        } else {
            shortened(&value.to_string())
        }
    };
    format!(
        "{}: {} -> {}",
        printable(&change.key),
        value(&change.old),
        value(&change.new)
    )
}

fn changed_solution(solution: &ChangedSolution, shown: usize) -> String {
    let mut lines = vec![format!(
        "~ {}{}",
        full_name(&solution.new),
        if solution.only_renamed {
            " (renamed)"
        } else {
            ""
        }
    )];
    if !solution.only_renamed {
        lines.extend(
            solution
                .changes
                .iter()
                .take(shown)
                .map(|each| format!("    {}", change(each))),
        );
        lines.extend(
            (solution.changes.len() > shown)
                .then(|| format!("    ... and {} more", solution.changes.len() - shown)),
        );
    }
    lines.join("\n")
}

fn changed_size(sign: char, size: &ChangedSize) -> String {
    let speed = |winner: &Option<Winner>| winner.as_ref()?.speed.filter(|&speed| speed > 0.0);
    let winner = |winner: &Winner| match winner.speed.filter(|&speed| speed > 0.0) {
        Some(speed) => format!("{} at {speed}", short_name(&winner.solution)),
        None => short_name(&winner.solution),
    };
    let winners: Vec<_> = [&size.old, &size.new]
        .into_iter()
        .flatten()
        .map(winner)
        .collect();
    let gain = speed(&size.old)
        .zip(speed(&size.new))
        .map(|(old, new)| format!(" ({:+.1}%)", 100.0 * (new / old - 1.0)));
    let table = (!size.table.is_empty()).then(|| format!(" in [{}]", printable(&size.table)));
    format!(
        "{sign} {:?}: {}{}{}",
        size.size,
        winners.join(" -> "),
        gain.unwrap_or_default(),
        table.unwrap_or_default()
    )
}
