//! A comparison in words.

use gemmsmith_library::diff::{Change, ChangedSize, ChangedSolution, Diff, SolutionName, Winner};
use gemmsmith_text::{count, printable};
use indicatif::HumanCount;
use serde_json::Value;

use super::edits::Edits;
use super::impact;
use super::layout::{Block, Document, Section};
use super::names::{self, Common};
use super::report::{Content, FileReport, Report, Status};

/// The changes of one solution that are spelt out; a regenerated one can have a hundred.
const CHANGES_SHOWN: usize = 12;

/// What is counted, and what became of it, in the order of [`counts`].
const KINDS: [(&str, &str); 8] = [
    ("header value", "changed"),
    ("solution", "added"),
    ("solution", "removed"),
    ("solution", "changed"),
    ("size", "added"),
    ("size", "removed"),
    ("size", "moved to another solution"),
    ("speed", "changed"),
];

pub fn document(report: &Report, edits: &Edits<'_>, limit: usize) -> Document {
    let (mut files, mut only_edited) = (Vec::new(), Vec::new());
    for file in &report.files {
        let sections = match &file.changes {
            Some(diff) if file.content == Content::CodeObject => kernel_sections(diff, limit),
            Some(diff) => sections(diff, file.content, edits, limit),
            None => Vec::new(),
        };
        if sections.is_empty() && file.changes.as_ref().is_some_and(Diff::has_changes) {
            only_edited.push(file);
            continue;
        }
        let titles = Vec::from_iter(sections.iter().map(|section| section.title.as_str()));
        let is_plain = file.status == Status::Changed && file.moved_from.is_none();
        files.push(Block {
            name: printable(&file.path),
            status: status(file),
            gist: is_plain.then(|| titles.join(", ")),
            sections,
        });
    }
    files.splice(..0, shared(edits, &only_edited, limit));
    let mut notes = Vec::from_iter(report.impact.iter().flat_map(impact::wording::coverage));
    notes.extend(type_repairs(report).into_iter().chain(totals(report)));
    let of_impact = |it| impact::wording::blocks(it, limit);
    Document {
        verdict: verdict(report),
        impact: report.impact.iter().flat_map(of_impact).collect(),
        files,
        notes,
    }
}

fn shared(edits: &Edits<'_>, only_edited: &[&FileReport], limit: usize) -> Option<Block> {
    /// The files that are named, of those with nothing else.
    const FILES_SHOWN: usize = 5;
    let lines = edits.lines();
    let title = count(lines.len(), "edit");
    let mut sections = vec![Section::of(title, &lines, limit.max(1), String::clone)];
    if !only_edited.is_empty() {
        let title = format!("{} with no other change", count(only_edited.len(), "file"));
        let line = |file: &&FileReport| match file.moved_from.as_ref().or(file.copied_from.as_ref())
        {
            Some(_) => format!("{}: {}", printable(&file.path), status(file)),
            None => printable(&file.path),
        };
        sections.push(Section::of(
            title,
            only_edited,
            limit.min(FILES_SHOWN),
            line,
        ));
    }
    let gist = match &lines[..] {
        [] => return None,
        [only] => only[2..].to_owned(),
        _ => sections[0].title.clone(),
    };
    Some(Block {
        gist: Some(gist),
        sections,
        ..Block::plain("Many files".into(), "changed alike")
    })
}

fn type_repairs(report: &Report) -> Option<String> {
    let conversion = |(kind, &times)| format!("{} {kind}", HumanCount(times));
    let conversions = Vec::from_iter(report.type_repairs.iter().map(conversion));
    (!conversions.is_empty()).then(|| {
        format!(
            "Type-only repairs: {} in {} ({}).",
            count(report.type_repairs.values().sum::<u64>(), "value"),
            count(report.files_with_type_repairs, "file"),
            conversions.join(", ")
        )
    })
}

fn counts(diff: &Diff) -> [usize; KINDS.len()] {
    [
        diff.header.len(),
        diff.solutions_added.len(),
        diff.solutions_removed.len(),
        diff.solutions_changed.len(),
        diff.sizes_added.len(),
        diff.sizes_removed.len(),
        diff.sizes_moved.len(),
        diff.speeds_changed.len(),
    ]
}

/// Of several files.
fn totals(report: &Report) -> Option<String> {
    let files = &report.files;
    let with = |is_wanted: fn(&FileReport) -> bool| files.iter().filter(|it| is_wanted(it)).count();
    let mut totals = vec![
        (
            with(|it| it.status == Status::Added && it.copied_from.is_none()),
            ("file", "added"),
        ),
        (with(|it| it.copied_from.is_some()), ("file", "copied")),
        (with(|it| it.moved_from.is_some()), ("file", "moved")),
        (with(|it| it.status == Status::Removed), ("file", "removed")),
    ];
    let tables = files
        .iter()
        .filter(|it| matches!(it.content, Content::Logic | Content::Library));
    let each = Vec::from_iter(tables.filter_map(|it| it.changes.as_ref()).map(counts));
    let sums = (0..KINDS.len()).map(|kind| each.iter().map(|all| all[kind]).sum());
    totals.extend(sums.zip(KINDS));
    totals.retain(|&(number, _)| number > 0);
    let words = |&(number, (noun, verb)): &(usize, _)| format!("{} {verb}", count(number, noun));
    let words = Vec::from_iter(totals.iter().map(words));
    (files.len() > 1 && !words.is_empty()).then(|| format!("In all: {}.", words.join(", ")))
}

fn verdict(report: &Report) -> String {
    let unread = report.errors.len() - report.unknown_impacts;
    match (report.behaviour_changed, report.files.len()) {
        (_, files) if unread == 0 && report.unknown_impacts > 0 => format!(
            "Result: incomplete. {} changed, and not all of the impact is known.",
            count(files, "file")
        ),
        (_, files) if unread > 0 => format!(
            "Result: incomplete. {} could not be compared; of the others, {files} changed.",
            count(unread, "file")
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
            if file.content == Content::CodeObject {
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
    let size = size.map_or(String::new(), |size| format!(", with {size}"));
    let mut status = match (
        file.status,
        file.moved_from.as_ref().or(file.copied_from.as_ref()),
    ) {
        (Status::Added, Some(old)) => format!("added{size}, as a copy of {}", printable(old)),
        (Status::Added, None) => format!("added{size}"),
        (Status::Removed, _) => format!("removed{size}"),
        (Status::Changed, Some(old)) if !file.changes.as_ref().is_some_and(Diff::has_changes) => {
            format!("moved from {}", printable(old))
        }
        (Status::Changed, Some(old)) => format!("changed, and moved from {}", printable(old)),
        (Status::Changed, None) => "changed".to_owned(),
    };
    status += match file.left_out {
        Some(true) => "; a build now leaves it out",
        Some(false) => "; a build now takes it",
        None => "",
    };
    if file.content == Content::CustomKernel {
        status += &format!(
            "; a custom kernel, named in {}",
            count(file.users.len(), "file")
        );
    }
    status
}

fn section<T>(
    items: &[T],
    noun: &str,
    verb: &str,
    limit: usize,
    line: impl Fn(&T) -> String,
) -> Section {
    Section::of(
        format!("{} {verb}", count(items.len(), noun)),
        items,
        limit,
        line,
    )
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

/// Without what `edits` tell.
fn sections(diff: &Diff, content: Content, edits: &Edits<'_>, limit: usize) -> Vec<Section> {
    let changes_shown = if limit == usize::MAX {
        limit
    } else {
        CHANGES_SHOWN
    };
    let header = Vec::from_iter(diff.header.iter().filter(|it| !edits.has_header(it)));
    let changed = Vec::from_iter(
        diff.solutions_changed
            .iter()
            .filter(|it| !edits.has_solution(it)),
    );
    let listed = [&diff.solutions_added, &diff.solutions_removed].map(|all| all.iter().take(limit));
    let listed = (listed.into_iter().flatten()).chain(changed.iter().take(limit).map(|it| &it.new));
    let common = Common::of(listed.map(|solution| solution.name.as_str()));
    let name = |it: &SolutionName| format!("{} {}", short_name(it), common.shorten(&it.name));
    let solutions = |kind: usize, sign: char, list: &[SolutionName]| {
        let (noun, verb) = KINDS[kind];
        section(list, noun, verb, limit, |it| format!("{sign} {}", name(it)))
    };
    let sizes = |kind: usize, sign: char, list: &[ChangedSize]| {
        let (noun, verb) = KINDS[kind];
        let own = Vec::from_iter(list.iter().filter(|it| !edits.has_size(sign, it)));
        section(&own, noun, verb, limit, |it| changed_size(sign, it))
    };
    let value = match content {
        Content::CustomKernel => "value",
        Content::Overlay => "default",
        _ => KINDS[0].0,
    };
    let mut sections = vec![
        section(&header, value, KINDS[0].1, limit, |it| {
            format!("~ {}", change(it))
        }),
        solutions(1, '+', &diff.solutions_added),
        solutions(2, '-', &diff.solutions_removed),
        section(&changed, KINDS[3].0, KINDS[3].1, limit, |it| {
            format!(
                "~ {}{}",
                name(&it.new),
                changed_values(it, edits, changes_shown)
            )
        }),
        sizes(4, '+', &diff.sizes_added),
        sizes(5, '-', &diff.sizes_removed),
        sizes(6, '~', &diff.sizes_moved),
        sizes(7, '~', &diff.speeds_changed),
    ];
    sections.retain(|section| section.total > 0);
    sections
}

fn short_name(solution: &SolutionName) -> String {
    format!("#{} {}", solution.index, solution.tile)
}

/// The old value and the new one.
pub fn apart(change: &Change) -> [String; 2] {
    let texts = [&change.old, &change.new].map(|value| match value {
        Value::Null => "absent".to_owned(),
        value => value.to_string(),
    });
    names::apart([&texts[0], &texts[1]])
}

fn change(change: &Change) -> String {
    let [old, new] = apart(change);
    format!("{}: {old} -> {new}", printable(&change.key))
}

fn changed_values(solution: &ChangedSolution, edits: &Edits<'_>, shown: usize) -> String {
    if solution.only_renamed {
        let [old, new] = [&solution.old, &solution.new].map(|it| it.name.as_str());
        return match names::apart([old, new]) {
            _ if old == new => " (renamed)".into(),
            [old, new] => format!(" (renamed: {old} -> {new})"),
        };
    }
    let own = Vec::from_iter(solution.changes.iter().filter(|it| !edits.has_value(it)));
    let mut lines = String::from_iter(
        own.iter()
            .take(shown)
            .map(|it| format!("\n    {}", change(it))),
    );
    lines.extend((own.len() > shown).then(|| format!("\n    ... and {} more", own.len() - shown)));
    lines
}

pub fn changed_size(sign: char, size: &ChangedSize) -> String {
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
    let parts = match (&size.old, &size.new) {
        (Some(old), Some(new)) if old.solution.tile == new.solution.tile => {
            Some([old, new].map(|winner| winner.solution.name.as_str()))
        }
        _ => None,
    };
    let parts = parts.filter(|[old, new]| old != new).map(names::apart);
    let parts = parts.map(|[old, new]| format!(", {old} -> {new}"));
    let table = (!size.table.is_empty()).then(|| format!(" in [{}]", printable(&size.table)));
    format!(
        "{sign} {:?}: {}{}{}{}",
        size.size,
        winners.join(" -> "),
        gain.unwrap_or_default(),
        parts.unwrap_or_default(),
        table.unwrap_or_default()
    )
}
