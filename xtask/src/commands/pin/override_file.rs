//! An override file of those winners that the runtime would take from it.

use std::collections::HashMap;

use anyhow::bail;
use gemmsmith_library::overrides::{Cause as Fault, Overrides};
use gemmsmith_xtask_problems::{Library, writers};

use super::judge::{Cause, Judge, Taken};
use super::tables::Table;

pub fn table<'w>(judge: &Judge<'w>, revision: &str) -> anyhow::Result<Table<'w>> {
    let write = |taken: &[&Taken<'w>]| {
        let winners = Vec::from_iter(taken.iter().map(|taken| judge.winner(taken)));
        let units = judge.device.compute_units;
        let text = match judge.library() {
            Library::Rocblas => writers::rocblas_override(&winners),
            Library::Hipblaslt => {
                writers::hipblaslt_override(revision, judge.target, units, &winners)
            }
        };
        let mut read = Overrides::read(&text, judge.selector.runtime());
        read.load(judge.selector, judge.device)?;
        anyhow::Ok((text, read))
    };
    if let Some((headline, detail)) = judge.selector.obstacles(&write(&[])?.1).first() {
        bail!("hipBLASLt would ignore the override file: {headline}: {detail}");
    }
    let mut table = Table::default();
    // Each is tried alone first, so that a row that must go takes no other with it.
    let mut standing = Vec::new();
    for taken in &judge.taken {
        let (_, read) = write(&[taken])?;
        let cause = match read.faults.first() {
            Some(fault) => format!("would not run: {}", fault.cause),
            None if read.indices(&taken.query).is_empty() => {
                "is for a call that no row can name".into()
            }
            None => {
                standing.push(taken);
                continue;
            }
        };
        table.refused.push((taken.candidate, cause));
    }
    loop {
        let (text, read) = write(&standing)?;
        let causes = conflicts(&read, &standing);
        if causes.iter().all(Option::is_none) {
            table.text = text;
            table
                .held
                .extend(standing.iter().map(|taken| taken.candidate));
            return Ok(table);
        }
        for (taken, cause) in std::mem::take(&mut standing).into_iter().zip(causes) {
            match cause {
                Some(cause) => table.refused.push((taken.candidate, cause)),
                None => standing.push(taken),
            }
        }
    }
}

/// For each winner, what another's row does to it. Hidden rows go first, as they may harm others.
fn conflicts(read: &Overrides, standing: &[&Taken<'_>]) -> Vec<Option<Cause>> {
    let mut places = HashMap::new();
    for taken in standing {
        let mut rows = read.rows_for(&taken.query);
        if let Some(own) =
            rows.find(|row| row.solution.and_then(|it| it.index()) == Some(taken.index))
        {
            places.entry(own.line).or_insert(taken.candidate);
        }
    }
    let place =
        |line| (places.get(&line)).map_or("another winner".into(), |it| it.place().to_string());
    let hidden = Vec::from_iter(standing.iter().map(|taken| {
        let first = read.rows_for(&taken.query).next()?;
        (first.solution?.index() != Some(taken.index)).then(|| {
            let rival = place(first.line);
            format!("competes with that of {rival}, whose problem an override file cannot tell from this one")
        })
    }));
    if hidden.iter().any(Option::is_some) {
        return hidden;
    }
    let failure = |taken: &&Taken<'_>| {
        Some(match read.failure(&taken.query)? {
            &Fault::NoCodeObject {
                opened_by: Some(line),
                ..
            } => format!(
                "would not run: rocBLAS only loads its code if it also takes the problem of {}",
                place(line)
            ),
            other => format!("would not run: {other}"),
        })
    };
    standing.iter().map(failure).collect()
}
