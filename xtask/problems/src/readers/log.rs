//! Text in which any line may hold problems, in any of the forms.

use gemmsmith_tuned::{Line, Reader as Tables};
use serde_json::Value;

use super::command_line::{Ending, Parser};
use super::marks::{Mark, Marked, Marks};
use super::profile::{self, Entries};
use super::remembered::{Key, Known, Parsed, Remembered};
use super::sink::Sink;
use super::{Found, table, trace};
use crate::Call;
use crate::input::{Input, LONGEST_LINE, Piece};

/// Only a problem has these, so a line with one of them is named if it is not used.
const SIGNS: [&str; 5] = [
    "--transA ",
    "--transposeA ",
    "--a_type ",
    "transA: ",
    "call_count: ",
];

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
    };
    let mut last = 0;
    input.for_each_piece(|line, piece| {
        last = line;
        match piece {
            Piece::Line { text, is_ended } => log.wrapped(
                line,
                text,
                if is_ended { Ending::Line } else { Ending::File },
            ),
            Piece::Lost(cause) => {
                log.sink.unused(line, cause);
                Ok(())
            }
        }
    })?;
    log.flush()?;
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
    /// A row that waits, with its line, since the next line may name its solution.
    row: Option<(usize, Vec<Call>)>,
}

impl Log<'_, '_> {
    /// Container engines and log collectors put each line in a JSON object, and notebooks in a string.
    fn wrapped(&mut self, line: usize, text: &str, ending: Ending) -> anyhow::Result<()> {
        let json = match text.trim_end_matches(',') {
            string if string.ends_with("\\n\"") => Some(string),
            object if object.ends_with('}') => (object.find("{\""))
                .filter(|&start| self.marks.first(&object[..start]).is_none())
                .map(|start| &object[start..]),
            _ => None,
        };
        match json.and_then(|json| serde_json::from_str(json).ok()) {
            Some(value) => self.unwrapped(line, &value),
            None => self.coloured(line, text, ending),
        }
    }

    fn unwrapped(&mut self, line: usize, value: &Value) -> anyhow::Result<()> {
        match value {
            Value::String(text) => (text.lines().flat_map(|text| text.split('\r')))
                .try_for_each(|text| self.coloured(line, text.trim_end(), Ending::Line)),
            Value::Array(items) => items.iter().try_for_each(|item| self.unwrapped(line, item)),
            Value::Object(record) => {
                (record.values()).try_for_each(|item| self.unwrapped(line, item))
            }
            _ => Ok(()),
        }
    }

    fn coloured(&mut self, line: usize, text: &str, ending: Ending) -> anyhow::Result<()> {
        if memchr::memchr(0x1b, text.as_bytes()).is_none() {
            return self.joined(line, text, ending);
        }
        let plain = String::from_iter(anstream::adapter::strip_str(text));
        self.joined(line, plain.trim_end(), ending)
    }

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
        if let Some((_, calls)) = &mut self.row
            && let Some(solution) = table::solution_below(text)
        {
            calls
                .iter_mut()
                .for_each(|call| call.solution = Some(solution));
            return self.flush();
        }
        self.flush()?;
        let content = text.trim_start();
        // A progress bar may start with a `#` too, but has more than that before a call.
        if content.starts_with('#')
            && !marked.is_some_and(|first| text[..first.start].contains('|'))
        {
            self.sink.commented += u64::from(marked.is_some());
            return Ok(());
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
            _ if content.starts_with('-') => self.calls(line, content, None, ending),
            _ => self.other(line, content),
        }
    }

    /// Passes on what waited for the next line.
    fn flush(&mut self) -> anyhow::Result<()> {
        if let Some((line, calls)) = self.row.take() {
            self.sink.found(line, &Found::Calls(calls))?;
        }
        match self.entries.finish() {
            Some((line, Ok(found))) => self.sink.found(line, &found)?,
            Some((line, Err(cause))) => self.sink.unused(line, cause),
            None => {}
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
        match self.tables.line(text, 0) {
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

fn has_signs(text: &str) -> bool {
    let has_size = |flag: &str| {
        let mut rests = text.split(flag).skip(1);
        rests.any(|rest| rest.starts_with(|each: char| each.is_ascii_digit()))
    };
    SIGNS.iter().any(|sign| text.contains(sign))
        || ["-m ", "-n ", "-k "].into_iter().all(has_size)
        || ["M: ", "N: ", "K: "].into_iter().all(has_size)
        || (text.starts_with(['G', 'S']) && text.contains("TunableOp_") && !text.contains('('))
}
