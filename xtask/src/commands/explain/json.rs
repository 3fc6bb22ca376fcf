//! The findings as one array.

use std::borrow::Cow;
use std::io::{self, Write};

use gemmsmith_library::select::{Origin, Split, Verdict};
use serde::Serialize;

use super::Report;
use super::findings::Finding;
use crate::commands::select::problem::{NO_SOURCE, ProblemJson, RowJson};

#[derive(Serialize)]
pub struct Entry<'a> {
    problem: Problem,
    calls: u64,
    #[serde(flatten)]
    answer: Answer<'a>,
    share: f64,
    worth_tuning: bool,
    path: Cow<'a, str>,
    line: usize,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    layers: &'a [&'static str],
    #[serde(skip_serializing_if = "Option::is_none")]
    logged_index: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<Answer<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<&'a [String]>,
}

/// `select`'s, and what else tells two problems apart.
#[derive(Serialize)]
struct Problem {
    #[serde(flatten)]
    asked: ProblemJson,
    lda: usize,
    ldb: usize,
    ldc: usize,
    ldd: usize,
    alpha: f64,
    beta: f64,
    workspace: u64,
}

#[derive(Serialize)]
struct Answer<'a> {
    solution: Option<Solution<'a>>,
    source: &'static str,
    row: Option<RowJson>,
    tile: Option<[u64; 3]>,
    split_k: Option<u64>,
    stream_k: Option<bool>,
    padding: Option<f64>,
    idle: Option<f64>,
    idle_units: Option<u64>,
}

#[derive(Serialize)]
struct Solution<'a> {
    index: i32,
    name: &'a str,
}

pub(super) fn write(report: &Report<'_>, out: &mut impl Write) -> io::Result<()> {
    for (rank, finding) in report.findings.iter().take(report.limit).enumerate() {
        out.write_all(if rank == 0 { b"[\n" } else { b",\n" })?;
        serde_json::to_writer(&mut *out, &entry(finding))?;
    }
    out.write_all(b"\n]\n")
}

pub fn entry<'a>(finding: &'a Finding<'_>) -> Entry<'a> {
    let distinct = finding.distinct;
    let problem = &distinct.call.problem;
    Entry {
        problem: Problem {
            asked: ProblemJson::of(&finding.query),
            lda: problem.a.leading_dimension,
            ldb: problem.b.leading_dimension,
            ldc: problem.c.leading_dimension,
            ldd: problem.d.leading_dimension,
            alpha: problem.alpha,
            beta: problem.beta,
            workspace: finding.query.workspace,
        },
        calls: distinct.calls,
        answer: answer(finding.verdict),
        share: finding.share,
        worth_tuning: finding.is_worth_tuning(),
        path: distinct.path.to_string_lossy(),
        line: distinct.line,
        layers: &distinct.call.layers,
        logged_index: finding.other_index.and_then(|named| named.index()),
        moved: finding.old.as_ref().map(|old| old.moves),
        old: finding.old.as_ref().map(|old| answer(old.verdict)),
        changes: finding.old.as_ref().map(|old| &*old.changes),
    }
}

fn answer(verdict: Option<Verdict<'_>>) -> Answer<'_> {
    let (origin, fit) = verdict.map(|it| (it.origin, it.fit)).unzip();
    Answer {
        solution: verdict.map(|verdict| Solution {
            index: verdict.solution.index,
            name: &verdict.solution.name,
        }),
        source: origin.map_or(NO_SOURCE, Origin::name),
        row: origin.and_then(Origin::size).map(RowJson::from),
        tile: fit.map(|fit| fit.tile),
        split_k: fit.and_then(|fit| match fit.split {
            Split::Fixed(parts) | Split::Automatic(parts) => Some(parts),
            Split::StreamK => None,
        }),
        stream_k: fit.map(|fit| fit.split == Split::StreamK),
        padding: fit.map(|fit| fit.padding),
        idle: fit.map(|fit| fit.idle),
        idle_units: fit.map(|fit| fit.idle_units),
    }
}
