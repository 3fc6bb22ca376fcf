//! Passing problems on, and telling the user of all that is not.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::Path;

use anyhow::{Context, bail};
use foldhash::HashMap;
use gemmsmith_schema::wire::DataType;
use gemmsmith_text::{count, printable};
use gemmsmith_tuned::Library;

use super::{Entry, Facts, Found, Visitor};
use crate::{Call, Form};

/// How many routines or lines a note names.
const MOST_NAMED: usize = 8;

/// What every kind of log says alike of a call.
#[derive(PartialEq, Eq, Hash)]
struct Outline {
    library: Library,
    sizes: [usize; 4],
    trans_a: bool,
    trans_b: bool,
    input: DataType,
}

/// Some lines, of which a note names the first.
#[derive(Default)]
pub(super) struct Lines {
    count: u64,
    first: Vec<usize>,
}

impl Extend<usize> for Lines {
    fn extend<I: IntoIterator<Item = usize>>(&mut self, lines: I) {
        for line in lines {
            self.count += 1;
            self.first
                .extend((self.first.len() < MOST_NAMED).then_some(line));
        }
    }
}

impl Display for Lines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = Vec::from_iter(self.first.iter().map(|line| format!("line {line}")));
        let is_cut = self.count > first.len() as u64;
        write!(
            f,
            "{}{}",
            first.join(", "),
            if is_cut { ", ..." } else { "" }
        )
    }
}

pub(super) struct Sink<'v> {
    pub path: &'v Path,
    pub visitor: &'v mut dyn Visitor,
    pub facts: Facts,
    /// Repeats of lines that were named.
    pub unused_again: u64,
    pub commented: Lines,
    /// Flags of a problem that have no size, among other text.
    pub arguments: Lines,
    /// Lines of hipBLASLt's trace.
    pub traced: u64,
    /// Whether Ray has left out lines.
    pub is_thinned: bool,
    /// Whether a line is one of a model's configuration.
    pub has_model_type: bool,
    used: u64,
    /// The place and cause of the first line that was not used.
    first_unused: Option<String>,
    /// A library can write several kinds of log at once. The first to show a call counts.
    first_forms: HashMap<Outline, Form>,
    in_second_form: u64,
    other_routines: BTreeMap<String, u64>,
}

impl<'v> Sink<'v> {
    pub fn new(path: &'v Path, visitor: &'v mut dyn Visitor) -> Self {
        Self {
            path,
            visitor,
            facts: Facts::default(),
            unused_again: 0,
            commented: Lines::default(),
            arguments: Lines::default(),
            traced: 0,
            is_thinned: false,
            has_model_type: false,
            used: 0,
            first_unused: None,
            first_forms: HashMap::default(),
            in_second_form: 0,
            other_routines: BTreeMap::new(),
        }
    }

    pub fn found(&mut self, line: usize, found: &Found) -> anyhow::Result<()> {
        match found {
            Found::Nothing => {}
            Found::Calls(calls) => return calls.iter().try_for_each(|call| self.call(line, call)),
            Found::NoGemm(name) => {
                // The trace has the calls that set a handle up too.
                let upkeep = ["_handle", "_set_", "_get_"];
                if !upkeep.iter().any(|part| name.contains(part)) {
                    *self.other_routines.entry(name.clone()).or_default() += 1;
                }
            }
        }
        Ok(())
    }

    pub fn call(&mut self, line: usize, call: &Call) -> anyhow::Result<()> {
        self.counted(line, call).map(drop)
    }

    /// As [`Self::call`], and gives the visitor's counter for it.
    pub fn counted(&mut self, line: usize, call: &Call) -> anyhow::Result<Option<usize>> {
        if self.is_in_second_form(call) {
            self.in_second_form += 1;
            return Ok(None);
        }
        self.used += 1;
        let path = self.path;
        self.visitor
            .visit(Entry { path, line, call })
            .with_context(|| format!("{}:{line}", path.display()))
    }

    fn is_in_second_form(&mut self, call: &Call) -> bool {
        let problem = &call.problem;
        let logs = [
            Form::CommandLine,
            Form::Profile,
            Form::ExtendedProfile,
            Form::Trace,
        ];
        let Some(library) = problem.library.filter(|_| logs.contains(&call.form)) else {
            return false;
        };
        let outline = Outline {
            library,
            sizes: [problem.m, problem.n, problem.k, problem.batch],
            trans_a: problem.trans_a,
            trans_b: problem.trans_b,
            input: problem.a.data_type,
        };
        *self.first_forms.entry(outline).or_insert(call.form) != call.form
    }

    pub fn warn(&self, line: usize, message: impl Display) {
        warn(self.path, line, message);
    }

    pub fn unused(&mut self, line: usize, cause: impl Display) {
        self.facts.unused += 1;
        let name = self.path.display();
        (self.first_unused).get_or_insert_with(|| printable(&format!("{name}:{line}: {cause}")));
        self.warn(line, format_args!("{cause}; {NOT_USED}"));
    }

    pub fn finish(mut self) -> anyhow::Result<Facts> {
        let name = self.path.display();
        let note = |lines: u64, what: &str| {
            if lines > 0 {
                eprintln!("note: {name}: left out {} {what}", count(lines, "line"));
            }
        };
        let routines = self.other_routines.keys().take(MOST_NAMED);
        let mut routines = Vec::from_iter(routines.map(|name| printable(name))).join(", ");
        if self.other_routines.len() > MOST_NAMED {
            routines.push_str(", ...");
        }
        let others = self.other_routines.values().sum();
        note(others, &format!("of routines that are no GEMM: {routines}"));
        note(self.unused_again, "more like those named above");
        for (lines, what) in [
            (&self.commented, "commented out with `#`"),
            (
                &self.arguments,
                "of flags without `-m`, as a job's own arguments",
            ),
        ] {
            note(lines.count, &format!("{what}: {lines}"));
        }
        note(
            self.in_second_form,
            "of a second kind of log of the same calls",
        );
        note(
            self.traced,
            "of hipBLASLt's trace; HIPBLASLT_LOG_MASK=32 logs the problems",
        );
        if self.is_thinned {
            eprintln!(
                "warning: {name}: Ray has dropped lines that differ only in numbers, so problems may be missing; set RAY_DEDUP_LOGS=0"
            );
        }
        match &self.first_unused {
            _ if self.used > 0 => {}
            Some(first) => bail!("{first}; the file holds no problem that can be used"),
            None if self.has_model_type => {
                bail!("{name} has other text around a model's configuration; give the JSON alone")
            }
            None => {
                bail!("{name} holds no hipblaslt-bench command line, nor a GEMM in another form")
            }
        }
        self.facts.unused += self.unused_again;
        Ok(self.facts)
    }
}

pub(super) const NOT_USED: &str = "it is left out";

pub(super) fn warn(path: &Path, line: usize, message: impl Display) {
    let message = printable(&message.to_string());
    eprintln!("warning: {}:{line}: {message}", path.display());
}
