//! The impact of a change in words.

use gemmsmith_library::diff::impact::{Region, Span, Tiles};
use gemmsmith_library::select::{EXTENT, Size};
use gemmsmith_text::{count, grouped, printable};

use super::super::layout::{Block, Section};
use super::report::{Gpu, Group, Impact, Kernel, Library, Problems, Range};
use crate::commands::explain::table::percent;

/// The changed parameters that are named for one range.
const KEYS_SHOWN: usize = 4;

pub fn blocks(impact: &Impact, limit: usize) -> Vec<Block> {
    let mut blocks = Vec::new();
    for library in &impact.libraries {
        let name = format!("Impact on {}", printable(&library.name));
        let of_problems = library.problems.iter().flatten();
        blocks.extend(of_problems.map(|it| of_workload(&name, it, limit)));
        blocks.extend(library.groups.iter().map(|it| of_group(&name, it, limit)));
        if library.groups.is_empty() {
            blocks.push(Block::plain(name, "no size gets another kernel"));
        }
    }
    blocks
        .extend((impact.notes.iter()).map(|note| Block::plain("Impact".into(), &printable(note))));
    if blocks.is_empty() {
        blocks.push(Block::plain("Impact".into(), "no table was compared"));
    }
    blocks
}

/// What the ranges hold for, and what they do not.
pub fn coverage(impact: &Impact) -> Vec<String> {
    if impact.libraries.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![
        format!(
            "Ranges are for a batch of 1, packed matrices, and M, N and K up to {}. They follow the sizes that a solution refuses.",
            grouped(EXTENT)
        ),
        "Other batch counts and leading dimensions can move too; --problems asks about yours."
            .into(),
    ];
    let built = |library: &Library| {
        let (name, runtime) = (printable(&library.name), &library.runtime);
        let files = count(library.logic_files?, "file");
        Some(format!("{files} for {name} as {runtime}"))
    };
    let built = Vec::from_iter(impact.libraries.iter().filter_map(built));
    if !built.is_empty() {
        lines.push(format!(
            "Built from the compared paths alone: {}.",
            built.join(", ")
        ));
    }
    lines
}

fn gpus<'g>(all: impl IntoIterator<Item = &'g Gpu>) -> String {
    let name = |gpu: &Gpu| {
        let chip = gpu.chip_id.map(|id| format!(" (chip {id:x})"));
        let apu = if gpu.apu { " (APU)" } else { "" };
        format!("{}{}{apu}", gpu.compute_units, chip.unwrap_or_default())
    };
    format!(
        "{} CUs",
        Vec::from_iter(all.into_iter().map(name)).join(", ")
    )
}

fn of_workload(name: &str, problems: &Problems, limit: usize) -> Block {
    let (moved, asked) = (problems.moved.len(), count(problems.asked, "problem"));
    let share = percent(problems.share);
    let name = format!("{name} with {}", gpus(&problems.gpus));
    let gist = format!("another kernel for {moved} of your {asked}, with {share} of the work");
    let mut lines = problems.table.lines().map(str::to_owned);
    let section = lines.next().map(|headings| Section {
        title: format!("  {headings}"),
        lines: lines.take(limit).collect(),
        total: moved,
    });
    Block {
        sections: Vec::from_iter(section),
        ..Block::plain(name, &gist)
    }
}

fn of_group(name: &str, group: &Group, limit: usize) -> Block {
    let is_single = |range: &&Range| range.all && range.region.low() == range.region.high();
    let (singles, ranges): (Vec<_>, Vec<_>) = group.ranges.iter().partition(is_single);
    let (whole, partial): (Vec<_>, Vec<_>) = ranges.into_iter().partition(|range| range.all);
    let lists = [
        (whole, "range", ""),
        (partial, "range", " in part"),
        (singles, "single size", ""),
    ];
    let lists = Vec::from_iter(lists.into_iter().filter(|(list, ..)| !list.is_empty()));
    let shown = lists.iter().flat_map(|(list, ..)| list.iter().take(limit));
    let mut files = Vec::new();
    for kernel in shown.flat_map(|range| [&range.old, &range.new]).flatten() {
        files.extend(
            kernel
                .solution
                .file
                .as_deref()
                .filter(|it| !files.contains(it)),
        );
    }
    let (mut sections, mut counts) = (cases(group, limit), Vec::new());
    for (list, noun, rest) in &lists {
        let mut title = format!("{}{rest}", count(list.len(), noun));
        counts.push(title.clone());
        if let [first, others @ ..] = &list[..]
            && !others.is_empty()
        {
            let hull = (others.iter()).fold(first.region.clone(), |all, it| all.hull(&it.region));
            title += &format!(", within {}", region(&hull));
        }
        sections.push(Section::of(title, list, limit, |it| range(it, &files)));
    }
    if files.len() > 1 {
        let numbered = Vec::from_iter(files.iter().enumerate());
        let line =
            |(position, file): &(usize, &&str)| format!("[{}] {}", position + 1, printable(file));
        sections.push(Section::of("Files".into(), &numbered, usize::MAX, line));
    }
    Block {
        sections,
        ..Block::plain(
            name.to_owned(),
            &format!("another kernel for {}", counts.join(", ")),
        )
    }
}

/// A line for each kind of problem, with its GPUs.
fn cases(group: &Group, limit: usize) -> Vec<Section> {
    let mut problems = Vec::from_iter(group.cases.iter().map(|case| &case.problem));
    problems.sort();
    problems.dedup();
    let line = |&problem: &&String| {
        let own = group.cases.iter().filter(|case| case.problem == *problem);
        format!("{problem}, with {}", gpus(own.map(|case| &case.gpu)))
    };
    vec![Section::of("For".into(), &problems, limit.max(1), line)]
}

fn size([m, n, k]: Size) -> String {
    format!("{m}x{n}x{k}")
}

fn span(axis: &str, span: &Span) -> String {
    // Bounds are multiples, so those of all multiples lie a little inside.
    let step = span.multiple_of.max(span.no_multiple_of.len() as u64 + 1);
    let is_open = span.to + step > EXTENT && span.to <= EXTENT;
    let mut words = match (span.from, span.to) {
        (from, to) if from == to => return format!("{axis} {from}"),
        (from, _) if is_open && from <= span.multiple_of => format!("any {axis}"),
        (from, _) if is_open => format!("{axis} from {from}"),
        (from, to) => format!("{axis} {from}-{to}"),
    };
    if span.multiple_of > 1 {
        words += &format!(" divisible by {}", span.multiple_of);
    }
    if !span.no_multiple_of.is_empty() {
        let steps = Vec::from_iter(span.no_multiple_of.iter().map(u64::to_string));
        let but = if span.multiple_of > 1 {
            "but not"
        } else {
            "not divisible"
        };
        words += &format!(" {but} by {}", steps.join(" or "));
    }
    words
}

fn tiles(tiles: &Tiles) -> String {
    let counted = match tiles.tile {
        [1, 1] => "M*N".to_owned(),
        [m, n] => format!("tiles of {m}x{n}"),
    };
    match (tiles.from, tiles.to) {
        (1, to) => format!("{counted} up to {to}"),
        (from, Tiles::ANY) => format!("{counted} from {from}"),
        (from, to) => format!("{counted} {from}-{to}"),
    }
}

fn region(region: &Region) -> String {
    let spans = ["M", "N", "K"].into_iter().zip(&region.spans);
    let words = spans.map(|(axis, own)| span(axis, own));
    Vec::from_iter(words.chain(region.tiles.iter().map(tiles))).join(", ")
}

fn kernel(kernel: &Option<Kernel>, files: &[&str]) -> String {
    let Some(kernel) = kernel else {
        return "no solution".into();
    };
    let own = kernel.solution.file.as_deref();
    let file = files
        .iter()
        .position(|&file| Some(file) == own && files.len() > 1);
    let file = file.map(|position| format!("[{}]", position + 1));
    let scan = if kernel.by_scan { " by the scan" } else { "" };
    let (index, tile) = (kernel.solution.index, &kernel.tile);
    format!("{}#{index} {tile}{scan}", file.unwrap_or_default())
}

fn range(range: &Range, files: &[&str]) -> String {
    let mut line = match range.region.low() {
        only if only == range.region.high() => size(only),
        _ => region(&range.region),
    };
    if range.batch != 1 {
        line += &format!(" batch:{}", range.batch);
    }
    match &range.except[..] {
        [] => {}
        &[only] => line += &format!(", but not the tuned {}", size(only)),
        several => line += &format!(", but not {}", count(several.len(), "tuned size")),
    }
    line += ": ";
    if !range.all {
        line += "some";
        line.extend(
            range
                .nearest_to
                .map(|row| format!(" nearest to {}", size(row))),
        );
        match range.example {
            Some(example) => line += &format!(", such as {}: ", size(example)),
            None => return line + " may move",
        }
    }
    line += &format!(
        "{} -> {}",
        kernel(&range.old, files),
        kernel(&range.new, files)
    );
    if !range.changes.is_empty() {
        let keys = range
            .changes
            .iter()
            .take(KEYS_SHOWN)
            .map(|key| printable(key));
        let more = (range.changes.len() > KEYS_SHOWN).then(|| "...".to_owned());
        line += &format!(" ({})", Vec::from_iter(keys.chain(more)).join(", "));
    }
    line
}
