//! TunableOp's CSV of those winners that PyTorch would run from it.

use std::collections::HashMap;

use anyhow::{Context, bail};
use gemmsmith_library::overrides::{self, Overrides};
use gemmsmith_library::select::{ByIndex, Query};
use gemmsmith_schema::Format;
use gemmsmith_tuned::Line;
use gemmsmith_xtask_problems::query_of_row;
use gemmsmith_xtask_problems::writers::{self, Winner};

use super::judge::{Cause, Judge, refuses};
use super::tables::Table;

pub fn table<'w>(judge: &Judge<'w>, validators: &[(String, String)]) -> anyhow::Result<Table<'w>> {
    let mut table = Table {
        text: writers::tunable_op(validators, &[])?,
        ..Table::default()
    };
    let own = (judge.taken.iter()).map(|taken| (taken.candidate, judge.winner(taken), Some(taken)));
    // One CSV serves both libraries, so the other's rows stay as they are.
    let foreign = judge
        .foreign
        .iter()
        .map(|&it| (it, it.with(it.solution), None));
    let mut firsts = HashMap::new();
    for (candidate, winner, taken) in own.chain(foreign) {
        let runtime = match taken {
            Some(_) => judge.selector.runtime(),
            None => overrides::runtime_of("", winner.solution.library).unwrap_or(Format::NEWEST),
        };
        let (row, mut asked) = match row(winner, runtime) {
            Ok(written) => written,
            Err(cause) => {
                table
                    .refused
                    .push((candidate, format!("cannot be named: {cause}")));
                continue;
            }
        };
        let mut cause: Option<Cause> = None;
        if let Some(taken) = taken {
            asked.workspace = taken.query.workspace;
            if let ByIndex::Refuses(_, predicate) =
                judge.selector.by_index(judge.device, &asked, taken.index)?
            {
                cause = Some(format!(
                    "as PyTorch calls it {}",
                    refuses(predicate, &asked)
                ));
            }
        }
        let key = Vec::from_iter(row.split(',').take(2).map(str::to_owned));
        cause = cause.or_else(|| {
            let (first, solution) = *firsts.entry(key).or_insert((candidate, winner.solution));
            (solution != winner.solution).then(|| {
                format!(
                    "competes with that of {}, whose problem TunableOp cannot tell from this one",
                    first.place()
                )
            })
        });
        match cause {
            Some(cause) => table.refused.push((candidate, cause)),
            None => {
                table.text += &row;
                table.held.push(candidate);
            }
        }
    }
    if let Some(fault) = Overrides::of_tunable_op(&table.text).faults.first() {
        bail!(
            "the CSV would fail lint: {}. --validator sets those of your installation",
            fault.cause
        );
    }
    Ok(table)
}

/// A winner's line, and the problem that PyTorch then puts to the library.
fn row(winner: Winner<'_>, runtime: Format) -> anyhow::Result<(String, Query)> {
    let row = writers::tunable_op(&[], &[winner])?;
    let asked = overrides::meanings(&row).find_map(|(_, line)| match line {
        Line::Row(read) => query_of_row(&read, runtime),
        _ => None,
    });
    let kind = |it: &Query| {
        let [a, b, _, d] = it.types;
        let epilogue = [
            it.bias.is_some(),
            it.auxiliary,
            it.gradient,
            it.scale_alpha_vector,
            it.amax_d,
        ];
        let storage = (it.grouped, it.batch_of_pointers, it.swizzled);
        (
            [a, b, d, it.compute_type, it.compute_input_type, it.math_op],
            epilogue,
            it.scale_ab,
            storage,
        )
    };
    let meant = winner.problem.query(runtime)?;
    let asked = asked.filter(|asked| kind(asked) == kind(&meant));
    Ok((
        row,
        asked.context("TunableOp has no operator for its problem's types or options")?,
    ))
}
