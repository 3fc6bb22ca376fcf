//! Which rows of a file of tuned solutions its runtime honours, and for which problems.
//!
//! [`gemmsmith_tuned::Reader`] finds what a row means, however it was saved. The runtimes are less
//! forgiving, and say nothing when they pass a row over. This module reads as they do.

mod fault;
mod fields;
mod hipblaslt;
mod key;
mod loading;
mod revision;
mod rocblas;
mod tunable_op;

use std::collections::HashMap;
use std::ops::Range;

use gemmsmith_schema::yaml::unmarked;
use gemmsmith_schema::{Format, FormatSet};
use gemmsmith_target::Family;
use gemmsmith_tuned::{Cell, Library, Line, Reader, Solution, Table};

pub use self::fault::{Cause, Fault};
use self::key::Key;
pub(crate) use self::revision::installed_revision;
use crate::select::Query;

/// How much of a file's start may show what it is.
const TELLING_BYTES: usize = 64 << 10;

/// An override file or TunableOp's CSV, as its runtime takes it.
pub struct Overrides {
    /// The rows that the runtime keeps, in the order of the file.
    pub rows: Vec<Row>,
    /// What it ignores, drops or misreads, in the order of the file.
    pub faults: Vec<Fault>,
    /// The revision of the only build of hipBLASLt that takes the file, and its bytes.
    pub revision: Option<(String, Range<usize>)>,
    /// Whether the runtime takes nothing from the file.
    is_ignored: bool,
    /// `None` for PyTorch.
    runtime: Option<Format>,
    /// Positions among the rows, in the order in which the runtime tries them.
    by_key: HashMap<Key, Vec<usize>>,
    /// The lines that [`Self::load`] found at fault.
    lost: HashMap<usize, Cause>,
}

/// A row that the runtime keeps.
#[derive(Clone, Debug)]
pub struct Row {
    /// Its line, from 1.
    pub line: usize,
    /// The solution. `None` is TunableOp's `Default`.
    pub solution: Option<Solution>,
    /// The bytes that name it.
    pub span: Range<usize>,
}

/// One line of a file, as C++ reads it: a carriage return is part of it.
#[derive(Clone)]
struct Written<'t> {
    number: usize,
    whole: Cell<'t>,
}

/// What the runtime makes of a line.
enum Reading {
    /// It takes this row. There may still be something wrong with it.
    Kept(Key, Row, Option<Blame>),
    Dropped(Blame),
}

type Blame = (Cause, Range<usize>);

impl Overrides {
    /// Reads `text` as the override file of this runtime.
    pub fn read(text: &str, runtime: Format) -> Self {
        let mut overrides = Self::empty(Some(runtime));
        match runtime.family {
            Family::Tensile => overrides.take(text, rocblas::row),
            Family::TensileLite => {
                overrides.read_revision(text);
                let mut rows = hipblaslt::Rows::new(runtime);
                overrides.take(text, |line| rows.next(line));
            }
        }
        if !runtime.heads_override_rows {
            overrides.by_key.values_mut().for_each(|all| all.reverse());
        }
        overrides
    }

    /// Reads `text` as PyTorch does. Its rows are no runtime's, so [`Self::indices`] has none.
    pub fn of_tunable_op(text: &str) -> Self {
        let mut overrides = Self::empty(None);
        // A list of problems that are still to be tuned has neither solutions nor validators.
        let names_solutions = meanings(text).any(|(_, line)| match line {
            Line::Row(row) => row.solution.is_some(),
            other => matches!(other, Line::Validator { .. }),
        });
        overrides.faults.extend(tunable_op::validators(text));
        overrides.take(text, tunable_op::row);
        if !names_solutions {
            (overrides.faults).retain(|fault| matches!(fault.cause, Cause::Malformed(_)));
        }
        overrides
    }

    fn empty(runtime: Option<Format>) -> Self {
        Self {
            rows: Vec::new(),
            faults: Vec::new(),
            revision: None,
            is_ignored: false,
            runtime,
            by_key: HashMap::new(),
            lost: HashMap::new(),
        }
    }

    /// Only a line that means a row can be at fault; any other is a comment to the runtime too.
    fn take<'t>(&mut self, text: &'t str, mut read: impl FnMut(&Written<'t>) -> Option<Reading>) {
        for (line, (_, meaning)) in lines(text).zip(meanings(text)) {
            let whole = || line.whole.trim().span;
            let is_comment = line.whole.trim().text.starts_with('#');
            let blame = match (read(&line), meaning) {
                (Some(Reading::Kept(key, row, blame)), _) => {
                    self.by_key.entry(key).or_default().push(self.rows.len());
                    self.rows.push(row);
                    blame.filter(|_| !is_comment)
                }
                _ if is_comment => None,
                (Some(Reading::Dropped(blame)), Line::Row(_) | Line::Malformed(_)) => Some(blame),
                (None, Line::Row(_)) => Some((Cause::NoRow, whole())),
                (None, Line::Malformed(cause)) => Some((Cause::Malformed(cause), whole())),
                _ => None,
            };
            self.faults.extend(blame.map(|blame| line.fault(blame)));
        }
        self.faults.sort_by_key(|fault| fault.line);
        self.is_ignored = self.faults.iter().any(|fault| fault.cause.spoils_file());
    }

    /// The indices, as the `.dat` files have them, that the runtime tries for a problem. The first that
    /// exists decides: if it refuses the problem, the usual pick stands.
    pub fn indices(&self, query: &Query) -> Vec<i32> {
        let rows = self.rows_for(query).filter(|row| self.is_found(row));
        rows.filter_map(|row| row.solution?.index()).collect()
    }

    /// The rows that hold for a problem, in the order in which the runtime tries them.
    pub fn rows_for(&self, query: &Query) -> impl Iterator<Item = &Row> {
        let key = self.runtime.map(|runtime| Key::of(query, runtime));
        let positions = key.and_then(|key| self.by_key.get(&key));
        let positions = positions.filter(|_| !self.is_ignored).into_iter();
        positions.flatten().map(|&at| &self.rows[at])
    }

    /// Why the runtime cannot launch the solution that the file has for a problem, by [`Self::load`].
    pub fn failure(&self, query: &Query) -> Option<&Cause> {
        let row = self.rows_for(query).find(|row| self.is_found(row))?;
        self.lost.get(&row.line)
    }

    fn is_found(&self, row: &Row) -> bool {
        self.lost.get(&row.line) != Some(&Cause::NotFound)
    }

    /// The rows of each problem that has several, in the order in which the runtime tries them.
    pub fn repeats(&self) -> impl Iterator<Item = Vec<&Row>> {
        let repeated = self.by_key.values().filter(|all| all.len() > 1);
        repeated.map(|all| all.iter().map(|&at| &self.rows[at]).collect())
    }
}

impl Written<'_> {
    fn fault(&self, (cause, span): Blame) -> Fault {
        let line = self.number;
        Fault { line, span, cause }
    }
}

fn lines(text: &str) -> impl Iterator<Item = Written<'_>> {
    let whole = Cell {
        text,
        span: 0..text.len(),
    };
    (whole.split('\n').zip(1..)).map(|(whole, number)| Written { number, whole })
}

/// Each line's number and what it means, whether or not a runtime would take it so.
pub fn meanings(text: &str) -> impl Iterator<Item = (usize, Line<'_>)> {
    let mut reader = Reader::default();
    lines(text).map(move |Written { number, whole }| {
        let text = unmarked(whole.text);
        let meaning = reader.line(text, whole.span.end - text.len());
        (number, meaning)
    })
}

/// Whose tuned solutions `bytes` hold, if any's.
pub fn table_of(bytes: &[u8]) -> Option<Table> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(TELLING_BYTES)]);
    meanings(&head).find_map(|(_, line)| match line {
        Line::GitVersion(_) => Some(Table::Of(Library::Hipblaslt)),
        Line::Validator { name, .. } if name.text.ends_with("_VERSION") => Some(Table::TunableOp),
        Line::Row(row) if row.table == Table::TunableOp => Some(row.table),
        Line::Row(row) => row.get("solution_index").map(|_| row.table),
        _ => None,
    })
}

/// The runtime that an override file of `library` seems to be written for.
pub fn runtime_of(text: &str, library: Library) -> Option<Format> {
    let has_rows = meanings(text).any(|(_, line)| matches!(line, Line::Row(_)));
    let has_header = meanings(text).any(|(_, line)| matches!(line, Line::Header));
    let fits = FormatSet::of(|format| match library {
        Library::Rocblas => format.family == Family::Tensile,
        Library::Hipblaslt => {
            format.family == Family::TensileLite
                && format.heads_override_rows == (has_header || !has_rows)
        }
    });
    fits.oldest()
}
