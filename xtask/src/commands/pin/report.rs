//! What `pin` prints.

use std::io::{self, BufWriter, Write};

use gemmsmith_library::copy::{Move, Neighbours, Outcome};
use gemmsmith_target::Product;
use gemmsmith_text::{count, grouped};

use super::judge::Judge;
use super::winners::Winners;
use crate::commands::select::problem::label;

/// How many of the other library's winners a note names.
const MOST_NAMED: usize = 5;

/// A line for each winner, and below it the other sizes that move to it. Indices are as in the user's files.
pub fn results(
    judge: &Judge<'_>,
    outcomes: &[Outcome],
    neighbours: Option<Neighbours>,
) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let shown =
        |index: Option<i32>| index.map_or("none".into(), |it| judge.written(it).to_string());
    for (taken, outcome) in judge.taken.iter().zip(outcomes) {
        let now = shown(Some(taken.index));
        write!(
            out,
            "{}: {} -> {now}",
            label(&taken.query),
            shown(outcome.before)
        )?;
        match taken.old_index {
            Some(old) => writeln!(out, " ({} in the old library)", judge.written(old))?,
            None => writeln!(out)?,
        }
        let Some(Neighbours { axis, .. }) = neighbours else {
            continue;
        };
        for Move {
            sizes,
            count: moved,
            from,
        } in &outcome.moves
        {
            let sizes = match sizes.clone().into_inner() {
                (first, last) if first == last => first.to_string(),
                (first, last) => format!("{first} to {last}, {}", count(*moved, "size")),
            };
            writeln!(out, "  {axis:?} {sizes}: {} -> {now}", shown(*from))?;
        }
    }
    out.flush()
}

pub fn summary(
    judge: &Judge<'_>,
    winners: &Winners,
    outcomes: &[Outcome],
    neighbours: Option<Neighbours>,
) {
    let (target, units) = (judge.target, judge.device.compute_units);
    if let Some(first) = judge.foreign.first() {
        let places = judge.foreign.iter().take(MOST_NAMED);
        let places = Vec::from_iter(places.map(|each| each.place().to_string())).join(", ");
        let more = if judge.foreign.len() > MOST_NAMED {
            ", ..."
        } else {
            ""
        };
        eprintln!(
            "note: left out {} of {}; pin that library too: {places}{more}",
            count(judge.foreign.len(), "winner"),
            first.solution.library
        );
    }
    for (number, what) in [
        (winners.undecided, "with no solution's index"),
        (
            judge.outranked,
            "whose problem has a faster or an earlier winner",
        ),
    ] {
        if number > 0 {
            eprintln!("note: left out {} {what}", count(number, "line"));
        }
    }
    let product = |units| {
        (Product::ALL.iter()).find(|it| it.architecture == target && it.compute_units == units)
    };
    if let Some(halved) = product(units / 2).filter(|_| product(units).is_none()) {
        eprintln!(
            "warning: pins hold only for the count of units that HIP reports, and for the {} that is {}",
            halved.name, halved.compute_units
        );
    }
    let changed =
        (judge.taken.iter().zip(outcomes)).filter(|(taken, it)| it.before != Some(taken.index));
    eprint!(
        "{} for {target} with {}: {} new, {} left out.",
        count(judge.taken.len(), "winner"),
        count(units, "unit"),
        grouped(changed.count() as u64),
        grouped(judge.left_out)
    );
    if neighbours.is_some() {
        let moves = outcomes.iter().flat_map(|outcome| &outcome.moves);
        eprint!(
            " {} moved with them.",
            count(moves.map(|it| it.count).sum::<u64>(), "other size")
        );
    }
    eprintln!();
}
