//! Command lines of hipblaslt-bench and rocblas-bench, as the libraries log them and scripts hold them.

use anyhow::{bail, ensure};
use clap::{Args, Command};
use foldhash::{HashMap, HashSet};
use gemmsmith_tuned::Library;

use super::Found;
use crate::call::{Call, Field, Form};
use crate::rocblas::{Batching, Routine};
use crate::values::switch;
use crate::{ProblemFlags, run_flags};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// It describes the problem, and needs a value.
    Value,
    /// It describes the problem, and means 1 without a value.
    Optional,
    /// It describes the problem, and is on without a value.
    Switch,
    /// It says how to run the problem.
    Run,
}

/// rocblas-bench's flags beyond those that hipblaslt-bench has too.
#[rustfmt::skip]
const ROCBLAS_FLAGS: [(Kind, &[&str]); 3] = [
    (Kind::Value, &["transposeA", "transposeB", "f", "function", "flags", "algo", "math_mode"]),
    (Kind::Switch, &["outofplace", "atomics_allowed", "atomics_not_allowed"]),
    (Kind::Run, &[
        "api", "fortran", "init", "t", "test", "z", "log_datatype", "parallel_devices", "flush_batch_count",
        "flush_memory_size", "composite_compute_type",
    ]),
];

/// Where a command line stands in its line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// It is the last thing in a whole line.
    Line,
    /// Another call follows it at once.
    Call,
    /// The file ends without a line end.
    File,
}

pub(super) struct Parser {
    hipblaslt: HashMap<String, Kind>,
    rocblas: HashMap<String, Kind>,
    unknown: HashSet<String>,
    /// Unknown flags that the user has yet to hear of.
    pub newly_unknown: Vec<String>,
    /// Whether a line that a library logged came whole, so that the file is a log.
    is_log: bool,
}

impl Parser {
    pub fn new() -> Self {
        let mut hipblaslt = HashMap::from_iter(run_flags::names().map(|name| (name, Kind::Run)));
        for flag in ProblemFlags::augment_args(Command::new("problem")).get_arguments() {
            let kind = match flag.get_num_args() {
                _ if !flag.get_action().takes_values() => Kind::Switch,
                Some(range) if range.min_values() == 0 => Kind::Optional,
                _ => Kind::Value,
            };
            let aliases = flag.get_all_aliases().unwrap_or_default();
            let longs = flag.get_long().into_iter().chain(aliases).map(String::from);
            let names = longs.chain(flag.get_short().map(String::from));
            hipblaslt.extend(names.map(|name| (name, kind)));
        }
        let mut rocblas = hipblaslt.clone();
        for (kind, names) in ROCBLAS_FLAGS {
            rocblas.extend(names.iter().map(|&name| (name.to_owned(), kind)));
        }
        Self {
            hipblaslt,
            rocblas,
            unknown: HashSet::default(),
            newly_unknown: Vec::new(),
            is_log: false,
        }
    }

    /// Whether a line of bare flags has one that describes a problem.
    pub fn describes(&self, text: &str) -> bool {
        let words = Vec::from_iter(arguments(text).split_whitespace().map(unquoted));
        words.first().is_some_and(|word| flag(word).is_some())
            && sort(&self.hipblaslt, &words).describes
    }

    /// `text` follows the name of the program of `library`, or else is a whole line.
    pub fn parse(
        &mut self,
        library: Option<Library>,
        text: &str,
        ending: Ending,
    ) -> anyhow::Result<Found> {
        let arguments = arguments(text);
        let is_of_script = text[arguments.len()..].starts_with([' ', '#', '|', ';', '&', '>']);
        let ending = if is_of_script { Ending::Line } else { ending };
        let words = Vec::from_iter(arguments.split_whitespace().map(unquoted));
        if words.first().is_none_or(|word| flag(word).is_none()) {
            return Ok(Found::Nothing);
        }
        let kinds = match library {
            Some(Library::Rocblas) => &self.rocblas,
            _ => &self.hipblaslt,
        };
        let Sorted {
            fields,
            unknown,
            describes,
            fault,
        } = sort(kinds, &words);
        let value = |name| {
            fields
                .iter()
                .rfind(|field| field.0 == name)
                .map(|field| field.1)
        };
        if library.is_some() && unknown.iter().any(|name| ["yaml", "data"].contains(name)) {
            bail!("its problems are in another file; give that one");
        }
        if !describes {
            return Ok(Found::Nothing);
        }
        let mut last_logged = value("api_method")
            .filter(|_| fields[0].0 == "api_method")
            .map(|_| "compute_type");
        if library == Some(Library::Rocblas)
            && let Some(name) = value("f").or(value("function"))
        {
            let Some(routine) = Routine::named(name)? else {
                return Ok(Found::NoGemm(name.to_owned()));
            };
            last_logged = (ending != Ending::Line).then(|| last_of(routine));
            let ends_as_logged = fields.last().is_some_and(|last| last.0 == last_of(routine));
            let logged = ["transposeA", "alpha", "lda", "beta"];
            self.is_log |= ends_as_logged && logged.iter().all(|name| value(name).is_some());
        }
        if let Some(last) = last_logged {
            let is_whole = value(last).is_some();
            let may_be_cut = ending == Ending::Call || self.is_log;
            ensure!(is_whole || !may_be_cut, "the command line is cut short");
            self.is_log |= is_whole && value("api_method").and(value("lda")).is_some();
        }
        if let Some(fault) = fault {
            bail!(fault);
        }
        for name in unknown {
            if self.unknown.insert(name.to_owned()) {
                let dashes = if name.len() == 1 { "-" } else { "--" };
                self.newly_unknown.push(format!("{dashes}{name}"));
            }
        }
        let form = library.map_or(Form::Flags, |_| Form::CommandLine);
        Ok(Found::Calls(Call::of_fields(form, library, &fields)?))
    }
}

/// Whether a line of bare flags gives M as a number, as no job's arguments are likely to.
pub(super) fn has_size(text: &str) -> bool {
    let mut words = text.split_whitespace().map(unquoted);
    while let Some(word) = words.next() {
        if let Some(("m" | "sizem", attached)) = flag(word) {
            let value = attached.or_else(|| words.next());
            return value.is_some_and(|value| value.parse::<f64>().is_ok());
        }
    }
    false
}

/// The flag that ends rocBLAS's log of a routine.
fn last_of(routine: Routine) -> &'static str {
    match routine.batching {
        _ if routine.is_extended => "flags",
        Batching::Single => "ldc",
        Batching::Pointers | Batching::Strided => "batch_count",
    }
}

/// A comment, a pipe or a redirection ends a command line, as in a script, and so does a launcher's
/// note in brackets.
fn arguments(text: &str) -> &str {
    let (mut command, rest) =
        text.split_at(text.find(['#', '|', ';', '&', '>']).unwrap_or(text.len()));
    if rest.starts_with('>') {
        command = command.strip_suffix(" 2").unwrap_or(command);
    }
    // A bracket before the last flag belongs to a value.
    let last_flag = command.rfind(" -").unwrap_or(0);
    let note = command[last_flag..].find(['[', '(']);
    note.map_or(command, |note| &command[..last_flag + note])
}

fn unquoted(word: &str) -> &str {
    word.trim_end_matches(',').trim_matches(['"', '\'', '`'])
}

/// The flag that a word starts with, and the value attached to it. A negative number is no flag.
fn flag(word: &str) -> Option<(&str, Option<&str>)> {
    match word.as_bytes() {
        [b'-', b'-', letter, ..] if letter.is_ascii_alphabetic() => {
            let attached = word[2..].split_once('=');
            Some(attached.map_or((&word[2..], None), |(name, value)| {
                (name, Some(unquoted(value)))
            }))
        }
        _ if ["-nan", "-inf"].contains(&word) => None,
        [b'-', letter, ..] if letter.is_ascii_alphabetic() => {
            let value = word[2..].trim_start_matches('=');
            Some((&word[1..2], (!value.is_empty()).then_some(value)))
        }
        _ => None,
    }
}

#[derive(Default)]
struct Sorted<'t> {
    fields: Vec<Field<'t>>,
    unknown: Vec<&'t str>,
    /// Whether any flag describes a problem.
    describes: bool,
    fault: Option<String>,
}

/// Pairs flags with their values. Other words may follow the last flag of the problem.
fn sort<'t>(kinds: &HashMap<String, Kind>, words: &[&'t str]) -> Sorted<'t> {
    let mut sorted = Sorted::default();
    let mut words = words.iter().copied().peekable();
    let mut stray = None;
    while let Some(word) = words.next() {
        let Some((name, attached)) = flag(word) else {
            stray = stray.or(Some(word));
            continue;
        };
        let kind = kinds.get(name).copied();
        let is_value = |word: &&str| match kind {
            Some(Kind::Switch) => flag(word).is_none() && switch(name, word).is_ok(),
            _ => flag(word).is_none(),
        };
        let value = attached.or_else(|| words.next_if(is_value));
        if matches!(kind, None | Some(Kind::Run)) {
            while words.next_if(is_value).is_some() {}
        } else {
            sorted.describes = true;
            if let Some(word) = stray.take() {
                sorted.fault = Some(format!("unexpected argument '{word}'"));
            }
        }
        match (kind, value) {
            (None, _) => sorted.unknown.push(name),
            (Some(Kind::Value), None) => sorted.fault = Some(format!("`{word}` needs a value")),
            (Some(_), value) => sorted.fields.push((name, value.unwrap_or("1"))),
        }
    }
    sorted
}
