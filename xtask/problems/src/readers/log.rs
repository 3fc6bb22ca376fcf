//! Text in which any line may hold problems, in any of the forms.

use gemmsmith_tuned::{Line, Reader as Tables, Solution};

use super::command_line::{Ending, Parser, has_size};
use super::envelope::Envelopes;
use super::list::List;
use super::marks::{Mark, Marked, Marks};
use super::profile::{self, Entries};
use super::remembered::{Key, Known, Parsed, Remembered};
use super::signs::has_signs;
use super::sink::Sink;
use super::{Found, table, trace};
use crate::Call;
use crate::input::{Input, LONGEST_LINE, Piece};

pub(super) fn read(input: Input<'_>, sink: &mut Sink<'_>) -> anyhow::Result<()> {
    let mut log = Log {
        sink,
        marks: Marks::new(),
        commands: Parser::new(),
        tables: Tables::default(),
        entries: Entries::default(),
        remembered: Remembered::default(),
        continued: String::new(),
        scratch: String::new(),
        row: None,
        is_row_lost: false,
        list: List::default(),
    };
    let (mut envelopes, mut last) = (Envelopes::new(), 0);
    input.for_each_piece(|line, piece| {
        last = line;
        match piece {
            Piece::Line { text, is_ended } => {
                let ending = if is_ended { Ending::Line } else { Ending::File };
                envelopes.open(line, text, ending, &mut |line, text, ending| {
                    log.joined(line, text, ending)
                })
            }
            Piece::Lost(cause) => {
                log.sink.unused(line, cause);
                Ok(())
            }
        }
    })?;
    envelopes.finish(&mut |line, text, ending| log.joined(line, text, ending))?;
    log.settle(true)?;
    log.flush_entry()?;
    log.flush_row()?;
    if log.continued.contains(" -") {
        let cause = "the last command line ends with a backslash";
        log.sink.unused(last, cause);
    }
    Ok(())
}

struct Log<'s, 'v> {
    sink: &'s mut Sink<'v>,
    marks: Marks,
    commands: Parser,
    tables: Tables,
    entries: Entries,
    remembered: Remembered,
    /// The lines so far that ended with a backslash.
    continued: String,
    scratch: String,
    /// A row that waits, with its line, since a line before the next problem may name its solution.
    row: Option<(usize, Vec<Call>)>,
    /// Whether the last row was named as unusable, which holds for its solution too.
    is_row_lost: bool,
    list: List,
}

impl Log<'_, '_> {
    fn joined(&mut self, line: usize, text: &str, ending: Ending) -> anyhow::Result<()> {
        if let Some(start) = text.strip_suffix('\\')
            && self.continued.len() < LONGEST_LINE
        {
            self.continued.extend([start, " "]);
            return Ok(());
        }
        if self.continued.is_empty() {
            return self.line(line, text, ending);
        }
        let whole = std::mem::take(&mut self.continued) + text;
        self.line(line, &whole, ending)
    }

    fn line(&mut self, line: usize, text: &str, ending: Ending) -> anyhow::Result<()> {
        let marked = self.marks.first(text);
        if marked.is_none() && self.entries.takes(text) {
            return Ok(());
        }
        self.flush_entry()?;
        let content = text.trim_start();
        // A progress bar may start with a `#` too, but has more than that before a call.
        if content.starts_with('#')
            && !marked.is_some_and(|first| text[..first.start].contains('|'))
        {
            self.sink.commented.extend(marked.map(|_| line));
            return Ok(());
        }
        let below = marked
            .is_none()
            .then(|| table::solution_below(text))
            .flatten();
        let is_bare = marked.is_none()
            && below.is_none()
            && content.starts_with('-')
            && !Entries::starts(text);
        if is_bare {
            return self.bare(line, content, ending);
        }
        if !content.is_empty() {
            self.settle(false)?;
        }
        if let Some(solution) = below {
            return self.solution(line, solution);
        }
        match marked {
            // PyTorch can add an entry to each of TunableOp's rows.
            Some(first) if text[..first.start].contains("TunableOp_") => self.other(line, content),
            Some(first) if !is_written_entry(first, text) => {
                self.calls(line, &text[first.start..], Some(first.mark), ending)
            }
            _ if Entries::starts(text) => {
                self.entries.start(line, text);
                Ok(())
            }
            _ => self.other(line, content),
        }
    }

    /// A line that starts with a flag.
    fn bare(&mut self, line: usize, text: &str, ending: Ending) -> anyhow::Result<()> {
        let has_size = has_size(text);
        if self.list.holds(line, text, ending, has_size) {
            return if self.list.is_long() {
                self.settle(true)
            } else {
                Ok(())
            };
        }
        if has_size || self.list.verdict == Some(true) {
            return self.calls(line, text, None, ending);
        }
        if has_signs(text) {
            self.sink.unused(line, "the command line lacks its start");
        } else if self.commands.describes(text) {
            self.sink.arguments.extend([line]);
        }
        Ok(())
    }

    fn settle(&mut self, is_list: bool) -> anyhow::Result<()> {
        let mut held = self.list.settle(is_list).into_iter();
        held.try_for_each(|(line, text, ending)| self.bare(line, &text, ending))
    }

    /// The line below a row of results.
    fn solution(&mut self, line: usize, solution: anyhow::Result<Solution>) -> anyhow::Result<()> {
        match (solution, &mut self.row) {
            (Ok(solution), Some((_, calls))) => calls
                .iter_mut()
                .for_each(|call| call.solution = Some(solution)),
            (_, None) if self.is_row_lost => {}
            (Ok(_), None) => self
                .sink
                .unused(line, "this solution's index follows no row"),
            (Err(cause), _) => self.sink.unused(line, cause),
        }
        self.flush_row()
    }

    fn flush_row(&mut self) -> anyhow::Result<()> {
        self.is_row_lost = false;
        match self.row.take() {
            Some((line, calls)) => self.sink.found(line, &Found::Calls(calls)),
            None => Ok(()),
        }
    }

    fn flush_entry(&mut self) -> anyhow::Result<()> {
        match self.entries.finish() {
            None | Some((_, Ok(Found::Nothing))) => {}
            Some((line, Ok(found))) => self
                .flush_row()
                .and_then(|()| self.sink.found(line, &found))?,
            Some((line, Err(cause))) => self.sink.unused(line, cause),
        }
        Ok(())
    }

    /// `text` starts with `mark`, or else with a flag.
    fn calls(
        &mut self,
        line: usize,
        text: &str,
        mark: Option<Mark>,
        ending: Ending,
    ) -> anyhow::Result<()> {
        self.flush_row()?;
        let mut scratch = std::mem::take(&mut self.scratch);
        let mut text = text;
        if mark == Some(Mark::Trace) {
            trace::without_addresses(text, &mut scratch);
            text = &scratch;
        }
        let key = Key::of(text);
        let known = self.remembered.get(key);
        let is_repeat = known.is_some();
        let known = known.unwrap_or_else(|| Known::Parsed(self.parse(line, text, mark, ending)));
        self.scratch = scratch;
        let known = self.pass_on(line, known, is_repeat)?;
        if !is_repeat {
            self.remembered.insert(key, known);
        }
        Ok(())
    }

    /// Gives what must be kept to pass the line on again.
    fn pass_on(&mut self, line: usize, known: Known, is_repeat: bool) -> anyhow::Result<Known> {
        let parsed = match &known {
            Known::Parsed(parsed) => parsed,
            &Known::Counted { counter, calls } => {
                self.sink.visitor.count(counter, calls);
                return Ok(known);
            }
        };
        if let [Ok(Found::Calls(calls))] = &parsed[..]
            && let [call] = &calls[..]
        {
            let (counter, calls) = (self.sink.counted(line, call)?, call.count);
            return Ok(counter.map_or(known, |counter| Known::Counted { counter, calls }));
        }
        for call in parsed.iter() {
            match call {
                Ok(found) => self.sink.found(line, found)?,
                Err(_) if is_repeat => self.sink.unused_again += 1,
                Err(cause) => self.sink.unused(line, cause),
            }
        }
        Ok(known)
    }

    fn parse(&mut self, line: usize, text: &str, mark: Option<Mark>, ending: Ending) -> Parsed {
        let mut parsed = Vec::new();
        if mark.is_none() {
            parsed.push(self.commands.parse(None, text, ending));
        }
        for (mark, text, ending) in self.marks.split(text, ending) {
            parsed.push(match mark {
                Mark::Program(library) => self.commands.parse(Some(library), text, ending),
                Mark::Entry => profile::logged(text),
                Mark::Trace => trace::parse(text),
            });
        }
        if parsed.iter().all(|each| matches!(each, Ok(Found::Nothing))) && has_signs(text) {
            parsed.push(Err(anyhow::Error::msg(UNKNOWN_FORM)));
        }
        for flag in self.commands.newly_unknown.drain(..) {
            self.sink
                .warn(line, format_args!("ignoring the unknown flag {flag}"));
        }
        self.sink.is_thinned |= text.contains("x across cluster]");
        let parsed = parsed.into_iter();
        Parsed::from_iter(parsed.map(|each| each.map_err(|cause| cause.to_string())))
    }

    /// A line of a table, or else the application's own.
    fn other(&mut self, line: usize, text: &str) -> anyhow::Result<()> {
        if text.contains("][rocblaslt_matmul]") {
            self.sink.traced += 1;
            return Ok(());
        }
        let meaning = self.tables.line(text, 0);
        if !matches!(meaning, Line::Other) {
            self.flush_row()?;
        }
        self.is_row_lost |= matches!(meaning, Line::Row(_) | Line::Malformed(_));
        match meaning {
            Line::Row(row) => match table::calls(&row) {
                Ok(calls) => self.row = Some((line, calls)),
                Err(cause) => self.sink.unused(line, cause),
            },
            Line::Malformed(cause) => self.sink.unused(line, cause),
            Line::GitVersion(revision) => {
                let facts = &mut self.sink.facts;
                facts
                    .git_version
                    .get_or_insert_with(|| revision.text.into());
            }
            Line::Validator { name, value } => {
                let validator = (name.text.into(), value.text.into());
                self.sink.facts.validators.push(validator);
            }
            Line::Other if has_signs(text) => self.sink.unused(line, UNKNOWN_FORM),
            Line::Other => self.sink.has_model_type |= text.starts_with("\"model_type\""),
            Line::Header => {}
        }
        Ok(())
    }
}

const UNKNOWN_FORM: &str = "this looks like a problem, or part of one, in no known form";

/// Whether an entry leads its line and is YAML that no library logs: it goes on, or has anchors.
fn is_written_entry(first: Marked, text: &str) -> bool {
    let goes_on = text.ends_with(',') && !text.contains('}');
    first.mark == Mark::Entry
        && text[..first.start].trim_start().is_empty()
        && (goes_on || text.contains(": &") || text.contains(": *"))
}
