//! `edit`: sets and removes keys of logic, and drops solutions, touching only those bytes.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use gemmsmith_library::Error;
use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_library::edit::{self, KeyEdit, KeyPath, KeyReport, Pruned, Revised, Setting};
use gemmsmith_lint::{Edits, Finding, History, Linter, Rule, Severity};
use gemmsmith_lint_driver::paths;
use gemmsmith_text::{count, grouped};

use super::folder::is_damaged;
use super::logic_output::{join, names_in, read, refuse};
use crate::Outcome;
use crate::jobs::Jobs;
use crate::settings::SettingsArgs;

/// The rules that a key and its value must pass to be written.
const RULES: [Rule; 7] = [
    Rule::TypeMismatch,
    Rule::ValueOutOfRange,
    Rule::MisspeltKey,
    Rule::UnknownAssertion,
    Rule::WorkGroup,
    Rule::MatrixInstruction,
    Rule::XccMapping,
];

/// Sets or removes keys in logic and drops idle solutions, changing no other byte
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
pub struct Args {
    /// Logic files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Give a key this value, which is YAML: DepthU=64, ProblemType.UseBias=1
    #[arg(long, value_name = "KEY=VALUE", group = "change")]
    set: Vec<Setting>,
    /// Remove a key
    #[arg(long, value_name = "KEY", group = "change")]
    unset: Vec<KeyPath>,
    /// Only edit the solutions that have this value, stated or by default; all conditions must hold
    #[arg(long = "where", value_name = "KEY=VALUE")]
    conditions: Vec<Setting>,
    /// Drop the solutions that no row uses or that repeat another, and renumber the rest
    #[arg(long, group = "change")]
    prune: bool,
    /// Print the changes as a patch, and write nothing
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    jobs: Jobs,
}

struct Input {
    path: PathBuf,
    /// Whether the user named it, and did not just name its folder.
    is_named: bool,
}

struct Editor<'e> {
    args: &'e Args,
    keys: KeyEdit,
    linter: Linter,
    /// Finds what is wrong with a file as a whole.
    form: Linter,
}

/// What became of one logic file.
#[derive(Default)]
struct Done {
    keys: KeyReport,
    pruned: Pruned,
    is_changed: bool,
    patch: Vec<u8>,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (editor, inputs) = (Editor::new(args)?, inputs(&args.paths)?);
    let begin = || Commit::begin(inputs.iter().map(|input| &input.path));
    let commit = (!args.diff).then(begin).transpose()?;
    let (mut done, mut faults) = (Vec::new(), Vec::new());
    let work = |input: &Input| editor.file(input, commit.as_ref());
    args.jobs.in_order(&inputs, work, |result| {
        match result? {
            Ok(file) => done.extend(file),
            Err(fault) => faults.push(fault),
        }
        Ok(())
    })?;
    if !faults.is_empty() {
        return Ok(refuse(&faults));
    }
    ensure!(!done.is_empty(), "there is no library logic to edit");
    // Some files of a folder may have a key that the others lack.
    let is_unknown = |key: &&KeyPath| {
        done.iter()
            .all(|file| file.keys.unknown_sought.contains(key))
    };
    if let Some(key) = args
        .conditions
        .iter()
        .map(|each| &each.key)
        .find(is_unknown)
    {
        return Ok(refuse(&[unknown_key(&args.paths[0], key)]));
    }
    for key in args.unset.iter().filter(is_unknown) {
        eprintln!("warning: `{key}` is not a known key, and no file has it");
    }
    commit.map(Commit::finish).transpose()?;
    for file in &done {
        std::io::stdout().write_all(&file.patch)?;
    }
    eprintln!("{}", summary(args, &done));
    Ok(Outcome::Passed)
}

fn unknown_key(path: &Path, key: &KeyPath) -> Error {
    Error::about(
        path,
        format!("`{key}` is not a known key; an overlay adds one"),
    )
}

/// Each file once, by whichever names it is reached.
fn inputs(paths: &[PathBuf]) -> anyhow::Result<Vec<Input>> {
    let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
    for given in paths {
        for name in names_in(given)? {
            let (path, is_named) = (join(given, &name), name.as_os_str().is_empty());
            if seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                inputs.push(Input { path, is_named });
            }
        }
    }
    Ok(inputs)
}

impl<'e> Editor<'e> {
    fn new(args: &'e Args) -> anyhow::Result<Self> {
        let keys = Vec::from_iter(args.set.iter().map(|each| &each.key).chain(&args.unset));
        for (position, key) in keys.iter().enumerate() {
            let is_repeat = keys[..position].iter().any(|other| other.overlaps(key));
            ensure!(!is_repeat, "`{key}` is changed twice");
        }
        let (settings, mut linter) = (args.settings.load()?, Linter::new(RULES));
        linter.overlay = settings.overlay()?;
        let keys = KeyEdit {
            set: args.set.clone(),
            unset: args.unset.clone(),
            conditions: args.conditions.clone(),
            runtime: settings.runtime,
            overlay: linter.overlay.clone(),
        };
        let mut form = Linter::new([Rule::MalformedLogic]);
        form.overlay = linter.overlay.clone();
        Ok(Self {
            args,
            keys,
            linter,
            form,
        })
    }

    /// `None` for YAML of another kind in a folder. The outer error is a failure to write.
    fn file(
        &self,
        Input { path, is_named }: &Input,
        commit: Option<&Commit>,
    ) -> anyhow::Result<Result<Option<Done>, Error>> {
        let bytes = match commit {
            Some(commit) => commit.read(path)?.unwrap_or_default(),
            None => read(path)?,
        };
        let (revised, mut done) = match self.revise(path, &bytes) {
            Ok(Some(result)) => result,
            Err(fault) if *is_named || is_damaged(path, &bytes) => return Ok(Err(fault)),
            _ if *is_named => return Ok(Err(Error::about(path, "this is not library logic"))),
            _ => return Ok(Ok(None)),
        };
        done.is_changed = !revised.rounds.is_empty();
        match commit {
            _ if !done.is_changed => {}
            // The result has been read again already.
            Some(commit) => drop(commit.write(path, Kind::ANY, &revised.bytes)?),
            None => done.patch = patch(path, &bytes, &revised),
        }
        Ok(Ok(Some(done)))
    }

    fn revise(&self, path: &Path, bytes: &[u8]) -> Result<Option<(Revised, Done)>, Error> {
        let Some((mut revised, keys)) = self.keys.apply(path, bytes)? else {
            return Ok(None);
        };
        if keys.set > 0 {
            self.check_values(path, &revised)?;
        }
        if let Some(position) = keys.unknown {
            return Err(unknown_key(path, &self.args.set[position].key));
        }
        if !revised.rounds.is_empty() {
            self.check_form(path, bytes, &revised.bytes)?;
        }
        let mut done = Done {
            keys,
            ..Done::default()
        };
        if self.args.prune
            && done.keys.matched > 0
            && let Some((later, pruned)) = edit::prune(path, revised.or(bytes))?
        {
            revised.then(later);
            done.pruned = pruned;
        }
        Ok(Some((revised, done)))
    }

    /// Such errors may lie far from the edit, so those of before and after are compared.
    fn check_form(&self, path: &Path, old: &[u8], new: &[u8]) -> Result<(), Error> {
        let errors = |bytes| {
            let findings = self.form.check(path, bytes).into_iter();
            findings.filter(|finding| finding.diagnosis.severity == Severity::Error)
        };
        let mut now = errors(new).peekable();
        if now.peek().is_none() {
            return Ok(());
        }
        let known: HashSet<_> = errors(old)
            .map(|each| each.diagnosis.headline.clone())
            .collect();
        match now.find(|each| !known.contains(&each.diagnosis.headline)) {
            Some(finding) => Err(Error::about(
                path,
                format!("after this edit, {}", finding.diagnosis.message),
            )),
            None => Ok(()),
        }
    }

    /// Only what was written is held to the rules; the file may have other faults.
    fn check_values(&self, path: &Path, revised: &Revised) -> Result<(), Error> {
        let written = Vec::from_iter(revised.written().filter(|range| !range.is_empty()));
        let is_new = |finding: &Finding| {
            let at = finding.span.start();
            let next = written.get(written.partition_point(|range| range.end <= at));
            next.is_some_and(|range| range.contains(&at))
        };
        let findings = self.linter.check(path, &revised.bytes);
        let Some(finding) = findings.into_iter().find(is_new) else {
            return Ok(());
        };
        let fix = finding.diagnosis.replacement();
        let fix = fix.map_or(String::new(), |text| format!("; write `{text}`"));
        let mut fault = Error::about(path, format!("{}{fix}", finding.diagnosis.message));
        fault.position = Some(finding.position);
        Err(fault)
    }
}

fn patch(path: &Path, bytes: &[u8], revised: &Revised) -> Vec<u8> {
    let mut history = History::default();
    for round in &revised.rounds {
        history.add(&Edits::new(round));
    }
    let path = paths::shorten(path.to_owned());
    let name = path.strip_prefix("/").unwrap_or(&path).as_os_str();
    (history.edits(&revised.bytes)).patch(name.as_encoded_bytes(), bytes)
}

fn summary(args: &Args, done: &[Done]) -> String {
    let total = |part: fn(&Done) -> usize| done.iter().map(part).sum::<usize>();
    let mut parts = Vec::new();
    if !args.conditions.is_empty() {
        let matched = count(total(|file| file.keys.matched), "solution");
        parts.push(format!("{matched} chosen"));
    }
    if !args.set.is_empty() {
        parts.push(count(total(|file| file.keys.set), "value") + " set");
    }
    if !args.unset.is_empty() {
        parts.push(count(total(|file| file.keys.removed), "key") + " removed");
    }
    if args.prune {
        parts.push(format!(
            "{} unused and {} dropped",
            grouped(total(|file| file.pruned.unused) as u64),
            count(total(|file| file.pruned.repeated), "repeated solution")
        ));
    }
    format!(
        "{} {} of {}: {}.",
        if args.diff { "Would change" } else { "Changed" },
        grouped(total(|file| file.is_changed.into()) as u64),
        count(done.len(), "file"),
        parts.join(", ")
    )
}
