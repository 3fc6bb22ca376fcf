//! Printing answers as they come.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use gemmsmith_library::select::{Answer, ByIndex, Origin, Query};
use gemmsmith_library::wire::Solution;
use gemmsmith_text::count;
use gemmsmith_xtask_problems::{Entry, Form};
use serde_json::json;

use super::problem::{NO_SOURCE, ProblemJson, RowJson, label};
use super::runtime::Runtime;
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
    runtime: &'r Runtime<'r>,
    /// Finding a line reads a whole file.
    origins: HashMap<i32, Option<(&'r Path, usize)>>,
    asked: usize,
    unanswered: usize,
    estimated: usize,
    scanned: usize,
}

impl<'r, W: Write> Report<'r, W> {
    pub fn new(out: W, args: &'r Args, runtime: &'r Runtime<'r>) -> Self {
        Self {
            out,
            args,
            runtime,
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
        let build = self.runtime.source.build.as_ref();
        let build = build.filter(|_| self.args.explain)?;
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

    fn named_index(&self, entry: Option<&Entry<'_>>) -> Option<i32> {
        self.runtime.index_of(entry?.call.solution?)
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
        entry["problem"] = json!(ProblemJson::of(query));
        let verdict = answer.verdict(&self.runtime.device, query);
        entry["source"] = verdict.map_or(NO_SOURCE, |it| it.origin.name()).into();
        if let Some(verdict) = verdict {
            entry["tile"] = json!(verdict.fit.tile);
        }
        if let Some(size) = answer.origin.and_then(Origin::size) {
            entry["row"] = json!(RowJson::from(size));
        }
        if let Some(asked) = asked {
            entry["call_count"] = asked.call.count.into();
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

/// Why the solution at this rank is not simply what the tables give.
fn doubt(answer: &Answer<'_>, rank: usize) -> Option<&'static str> {
    if rank == 0 && answer.origin == Some(Origin::Override) {
        return Some("override");
    }
    if rank >= answer.solutions.len() - answer.scanned {
        return Some("scan");
    }
    (rank >= answer.certain).then_some("estimate")
}
