//! Printing answers as they come.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use gemmsmith_library::select::{Answer, ByIndex, Metric, Query};
use gemmsmith_library::wire::{Activation, Solution};
use gemmsmith_target::Family;
use gemmsmith_text::count;
use gemmsmith_xtask_problems::{Entry, Form, Library, type_name};
use serde_json::{Value, json};

use super::source::Source;
use super::{Args, explain};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// What the library makes of the index that a row of tuning results names.
#[derive(Clone, Copy)]
pub struct Stored {
    index: i32,
    verdict: &'static str,
    words: &'static str,
}

impl Stored {
    pub fn new(index: i32, found: ByIndex<'_>) -> Self {
        let (verdict, words) = match found {
            ByIndex::Serves(_) => ("serves", "serves it"),
            ByIndex::Refuses(..) => ("refuses", "refuses it"),
            ByIndex::Missing => ("missing", "is not in the library"),
        };
        Self {
            index,
            verdict,
            words,
        }
    }
}

pub struct Report<'r, W> {
    out: W,
    args: &'r Args,
    source: &'r Source,
    /// Finding a line reads a whole file.
    origins: HashMap<i32, Option<(&'r Path, usize)>>,
    asked: usize,
    unanswered: usize,
    estimated: usize,
    scanned: usize,
}

impl<'r, W: Write> Report<'r, W> {
    pub fn new(out: W, args: &'r Args, source: &'r Source) -> Self {
        Self {
            out,
            args,
            source,
            origins: HashMap::new(),
            asked: 0,
            unanswered: 0,
            estimated: 0,
            scanned: 0,
        }
    }

    /// `asked` is the problem in its file.
    pub fn add(
        &mut self,
        asked: Option<&Entry<'_>>,
        query: &Query,
        answer: &Answer<'_>,
        stored: Option<Stored>,
    ) -> io::Result<()> {
        match self.args.format {
            Format::Text => self.text(asked, query, answer, stored)?,
            Format::Json => self.json(asked, query, answer, stored)?,
        }
        self.asked += 1;
        self.unanswered += usize::from(answer.solutions.is_empty());
        self.estimated += usize::from(answer.certain + answer.scanned < answer.solutions.len());
        self.scanned += usize::from(answer.scanned > 0);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.args.format == Format::Json {
            writeln!(self.out, "{}", if self.asked == 0 { "[]" } else { "\n]" })?;
        }
        self.out.flush()?;
        if self.args.problems.is_some() {
            eprintln!(
                "{}, {} without a solution.",
                count(self.asked, "problem"),
                self.unanswered
            );
        }
        if self.scanned > 0 {
            eprintln!(
                "warning: for {}, the tables gave too few solutions, so the runtime scans all others: that is slow, they are not tuned for the problem, and their order may change between runs",
                count(self.scanned, "problem")
            );
        }
        if self.estimated > 0 {
            eprintln!(
                "warning: {} came from a table that the runtime ranks with its own model of the GPU; the order given is an estimate",
                count(self.estimated, "answer")
            );
        }
        Ok(())
    }

    fn origin(&mut self, solution: &Solution) -> Option<(&'r Path, usize)> {
        let build = self.source.build.as_ref().filter(|_| self.args.explain)?;
        *self
            .origins
            .entry(solution.index)
            .or_insert_with(|| build.origin(solution.index))
    }

    /// The index that a row of tuning results names.
    pub fn stored_index(&self, entry: Option<&Entry<'_>>) -> Option<i32> {
        self.named_index(
            entry.filter(|entry| matches!(entry.call.form, Form::Table | Form::TunableOp)),
        )
    }

    /// The solution that a log says ran, unless that is the pick.
    fn other_logged(&self, entry: Option<&Entry<'_>>, answer: &Answer<'_>) -> Option<i32> {
        let pick = answer.solutions.first().map(|solution| solution.index);
        self.named_index(entry).filter(|&index| Some(index) != pick)
    }

    /// An index of the other library says nothing here.
    fn named_index(&self, entry: Option<&Entry<'_>>) -> Option<i32> {
        let call = &entry?.call;
        let is_of_rocblas = call.problem.library == Some(Library::Rocblas);
        if is_of_rocblas != (self.source.selector.runtime().family == Family::Tensile) {
            return None;
        }
        call.solution?.index()
    }

    fn text(
        &mut self,
        asked: Option<&Entry<'_>>,
        query: &Query,
        answer: &Answer<'_>,
        stored: Option<Stored>,
    ) -> io::Result<()> {
        writeln!(self.out, "{}", label(query))?;
        for line in explain::lines(&answer.steps) {
            writeln!(self.out, "  | {line}")?;
        }
        if answer.solutions.is_empty() {
            writeln!(self.out, "  no solution")?;
        }
        for (rank, solution) in answer.solutions.iter().enumerate() {
            let doubt = doubt(answer, rank).map_or(String::new(), |word| format!(" ({word})"));
            writeln!(
                self.out,
                "  {}{doubt} {}",
                solution.index,
                solution.name.escape_debug()
            )?;
            if let Some((path, line)) = self.origin(solution) {
                writeln!(self.out, "    at {}:{line}", path.display())?;
            }
        }
        if let Some(Stored { index, words, .. }) = stored {
            writeln!(self.out, "  the file's {index} {words}")?;
        } else if let Some(index) = self.other_logged(asked, answer) {
            writeln!(self.out, "  the log says that {index} ran")?;
        }
        Ok(())
    }

    fn json(
        &mut self,
        asked: Option<&Entry<'_>>,
        query: &Query,
        answer: &Answer<'_>,
        stored: Option<Stored>,
    ) -> io::Result<()> {
        let mut solutions = Vec::new();
        for (rank, solution) in answer.solutions.iter().enumerate() {
            let mut entry = json!({ "index": solution.index, "name": solution.name });
            if let Some(word) = doubt(answer, rank) {
                entry[word] = true.into();
            }
            if let Some((path, line)) = self.origin(solution) {
                (entry["path"], entry["line"]) = (path.to_string_lossy().into(), line.into());
            }
            solutions.push(entry);
        }
        let mut entry = json!({ "problem": null, "solution": solutions.first() });
        entry["problem"] = problem(query);
        if let Some(asked) = asked {
            entry["line"] = asked.line.into();
        }
        if let Some(index) = self.other_logged(asked, answer) {
            entry["logged_index"] = index.into();
        }
        if let Some(Stored { index, verdict, .. }) = stored {
            entry["stored"] = json!({ "index": index, "verdict": verdict });
        }
        if self.args.top.get() > 1 {
            entry["top"] = solutions.into();
        }
        if self.args.explain {
            entry["explanation"] = explain::lines(&answer.steps).into();
        }
        self.out
            .write_all(if self.asked == 0 { b"[\n" } else { b",\n" })?;
        Ok(serde_json::to_writer(&mut self.out, &entry)?)
    }
}

/// Why the runtime may put another solution at this rank.
fn doubt(answer: &Answer<'_>, rank: usize) -> Option<&'static str> {
    if rank >= answer.solutions.len() - answer.scanned {
        return Some("scan");
    }
    (rank >= answer.certain).then_some("estimate")
}

fn transposes(query: &Query) -> [&'static str; 2] {
    let letter = |transposed, conjugated| match (transposed, conjugated) {
        (false, _) => "N",
        (true, false) => "T",
        (true, true) => "C",
    };
    [
        letter(query.trans_a, query.conjugate_a),
        letter(query.trans_b, query.conjugate_b),
    ]
}

/// What the problem asks for beyond a plain product.
fn features(query: &Query) -> Vec<String> {
    let bias = query.bias.map(|bias| format!("bias:{}", type_name(bias)));
    let activation =
        (query.activation != Activation::None).then(|| query.activation.name().to_lowercase());
    let switches = [
        (query.gradient, "gradient"),
        (query.auxiliary, "aux"),
        (query.scale_ab == "Scalar", "scaleAB"),
        (query.scale_ab == "Vector", "scaleAB:vector"),
        (query.scale_ab == "Mixed", "scaleAB:mixed"),
        (query.block_scales != [None; 2], "scaleAB:block"),
        (query.scale_cd, "scaleCD"),
        (query.scale_alpha_vector, "scaleAlpha_vector"),
        (query.amax_d, "amaxD"),
        (query.grouped, "grouped"),
        (query.swizzled[0], "swizzleA"),
        (query.swizzled[1], "swizzleB"),
        (query.batch_of_pointers, "pointers"),
        (query.deterministic, "no_atomics"),
        (query.metric == Metric::ComputeUnit, "cu_efficiency"),
        (query.fp16_alt, "fp16_alt"),
        (query.fp16_alt_rounds, "fp16_alt_round"),
        (query.stochastic_rounding, "stochastic_rounding"),
    ];
    let switches = switches
        .into_iter()
        .filter(|&(on, _)| on)
        .map(|(_, name)| name.to_owned());
    bias.into_iter().chain(activation).chain(switches).collect()
}

fn label(query: &Query) -> String {
    let [a, b, _, d] = query.types.map(type_name);
    let Query { m, n, k, batch, .. } = query;
    let mut words = vec![
        format!("{m}x{n}x{k}"),
        transposes(query).concat(),
        format!("{a} {b} -> {d}"),
    ];
    words.extend((*batch != 1).then(|| format!("batch:{batch}")));
    words.extend(features(query));
    words.join(" ")
}

fn problem(query: &Query) -> Value {
    let ([a, b, c, d], [trans_a, trans_b]) = (query.types.map(type_name), transposes(query));
    json!({
        "m": query.m, "n": query.n, "k": query.k, "batch_count": query.batch,
        "transA": trans_a, "transB": trans_b,
        "a_type": a, "b_type": b, "c_type": c, "d_type": d,
        "compute_type": type_name(query.compute_type),
        "features": features(query),
    })
}
