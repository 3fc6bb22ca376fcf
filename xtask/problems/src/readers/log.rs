//! The hipblaslt-bench command lines that hipBLASLt logs under `HIPBLASLT_LOG_MASK=32`.

use std::collections::{HashMap, HashSet};

use anyhow::ensure;

use super::{Command, Entry, Evidence, Reader, Visit};
use crate::flags::FlagParser;
use crate::input::LONGEST_LINE;
use crate::{Input, ProblemFlags, run_flags};

pub(super) const READER: Reader = Reader { recognise, read };

const PROGRAM: &str = "hipblaslt-bench";

/// Logs repeat a few lines endlessly; this many are remembered instead of parsed again.
const REMEMBERED_LINES: usize = 1 << 14;

fn recognise(line: &str) -> Evidence {
    if line.contains("hipblaslt-bench ") && !line.starts_with('#') {
        Evidence::Sure
    } else {
        Evidence::None
    }
}

/// A command line is whatever follows the program's name, or a line that starts with a flag.
fn read(input: Input<'_>, visit: Visit<'_>) -> anyhow::Result<()> {
    let name = input.path.display();
    let mut parser = Parser::new();
    let mut remembered = HashMap::<String, (ProblemFlags, Command)>::new();
    let mut pending = String::new();
    let mut found = false;
    input.for_each_line(|line, text| {
        if let Some(start) = text.strip_suffix('\\')
            && pending.len() < LONGEST_LINE
        {
            pending.extend([start, " "]);
            return Ok(());
        }
        let whole = std::mem::take(&mut pending) + text;
        let Some(text) = parser.arguments(&whole) else {
            return Ok(());
        };
        if !remembered.contains_key(text) {
            if remembered.len() == REMEMBERED_LINES {
                remembered.clear();
            }
            let warn =
                |flag: &str| eprintln!("warning: {name}:{line}: ignoring the unknown flag {flag}");
            remembered.insert(text.to_owned(), (parser.parse(text, warn)?, command(text)));
        }
        found = true;
        let (flags, command) = &remembered[text];
        visit(Entry {
            line,
            text,
            flags,
            command: whole.contains(PROGRAM).then_some(*command),
        })
    })?;
    ensure!(
        parser.arguments(&pending).is_none(),
        "{name}: the last command line ends with a backslash"
    );
    ensure!(found, "{name} holds no {PROGRAM} command line");
    Ok(())
}

/// A value that is no such number counts as absent, since only `select` has a use for these.
fn command(arguments: &str) -> Command {
    let value = |flag: &str| {
        let words = arguments
            .split([' ', '\t', '=', '"', '\''])
            .filter(|word| !word.is_empty());
        words.skip_while(|word| *word != flag).nth(1)
    };
    let index = value("--solution_index").and_then(|text| text.parse().ok());
    Command {
        workspace: value("--workspace").and_then(|text| text.parse().ok()),
        solution_index: index.filter(|&index| index >= 0),
    }
}

struct Parser {
    flags: FlagParser,
    problem_flags: HashSet<String>,
    ignored_flags: HashSet<String>,
}

impl Parser {
    fn new() -> Self {
        let flags = FlagParser::new();
        Self {
            problem_flags: flags.flags().flat_map(spellings).collect(),
            ignored_flags: run_flags::spellings().collect(),
            flags,
        }
    }

    /// The flags of a line that is a command line.
    fn arguments<'a>(&self, line: &'a str) -> Option<&'a str> {
        if line.starts_with('#') {
            return None;
        }
        let arguments = line.rsplit_once(PROGRAM).map_or(line, |(_, rest)| rest);
        // A comment, a pipe or a redirection ends it, as in a script.
        let ends = ["#", "|", ";", " 2>", " &", ">"]
            .iter()
            .filter_map(|end| arguments.find(end));
        let arguments = arguments[..ends.min().unwrap_or(arguments.len())].trim();
        flag_name(arguments.split_whitespace().next()?)?;
        let mut flags = arguments.split_whitespace().filter_map(flag_name);
        flags
            .any(|flag| self.problem_flags.contains(flag))
            .then_some(arguments)
    }

    fn parse(&mut self, arguments: &str, warn: impl Fn(&str)) -> anyhow::Result<ProblemFlags> {
        let mut keep = true;
        let mut kept = Vec::new();
        for word in arguments.split_whitespace() {
            let word = word.trim_matches(['"', '\'']);
            if let Some(flag) = flag_name(word) {
                keep = self.problem_flags.contains(flag);
                if !keep && self.ignored_flags.insert(flag.to_owned()) {
                    warn(flag);
                }
            }
            if keep {
                kept.push(word);
            }
        }
        self.flags.parse(kept.into_iter())
    }
}

/// Each way to write a flag, with its dashes.
fn spellings(flag: &clap::Arg) -> Vec<String> {
    let aliases = flag.get_all_aliases().unwrap_or_default();
    let longs = flag.get_long().into_iter().chain(aliases);
    let short = flag.get_short().map(|short| format!("-{short}"));
    longs.map(|long| format!("--{long}")).chain(short).collect()
}

/// The flag that a word starts with, without a value attached to it. A negative number is none.
fn flag_name(word: &str) -> Option<&str> {
    match word.as_bytes() {
        [b'-', b'-', letter, ..] if letter.is_ascii_alphabetic() => word.split('=').next(),
        [b'-', letter, ..] if letter.is_ascii_alphabetic() => Some(&word[..2]),
        _ => None,
    }
}
