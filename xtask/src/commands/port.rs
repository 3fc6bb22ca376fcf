//! `port`: copies logic to a sibling chip, or to another number of compute units.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use gemmsmith_library::Error;
use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_library::edit::{self, Port, Ported, Purpose, Unfit};
use gemmsmith_lint::{Edits, Finding, Linter, Rule, Severity};
use gemmsmith_target::Target;
use gemmsmith_text::{count, printable};

use super::folder::is_damaged;
use super::logic_output::{join, names_in, read, refuse};
use crate::Outcome;
use crate::jobs::Jobs;
use crate::settings::SettingsArgs;

/// A new error of these rules is the fault of the new folder, not of what the chip can run.
const OF_PLACE: [Rule; 5] = [
    Rule::ArchitectureFolder,
    Rule::CuCountFolder,
    Rule::ChipId,
    Rule::ScheduleName,
    Rule::LibraryTypeFolder,
];

/// Copies logic to a sibling chip, or to another number of compute units
#[derive(clap::Args)]
pub struct Args {
    /// The folder of one chip's logic, or one file
    #[arg(value_name = "DIR")]
    input: PathBuf,
    /// The new architecture, such as gfx1101
    #[arg(long, value_name = "ARCH", value_parser = target)]
    to: &'static Target,
    /// Make it logic for chips with this many compute units
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    cus: Option<u16>,
    /// The PCI ids to list, such as 75a3 [default: those of upstream's logic for ARCH]
    #[arg(long, value_name = "ID,..", value_delimiter = ',', value_parser = device)]
    device: Vec<u16>,
    /// The new chip's folder
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Replace logic that is there already
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    jobs: Jobs,
}

fn target(name: &str) -> Result<&'static Target, String> {
    let names = || Vec::from_iter(Target::all_amd().map(|each| each.name)).join(", ");
    Target::amd(name).ok_or_else(|| format!("the architectures are {}", names()))
}

fn device(id: &str) -> Result<u16, &'static str> {
    u16::from_str_radix(id.trim_start_matches("0x"), 16).map_err(|_| "it must be four hex digits")
}

/// What became of one file.
struct Copied {
    source: PathBuf,
    /// `None` if it is left out.
    target: Option<PathBuf>,
    ported: Ported,
    /// What the copy is for; `None` if it is left out.
    purpose: Option<Purpose>,
    /// What was left out of it.
    notes: Vec<String>,
    solutions_gone: usize,
    /// The faults of the original that `lint --fix` repairs, and the copy is spared.
    repaired: usize,
}

struct Porter<'p> {
    args: &'p Args,
    port: Port,
    linter: Linter,
    commit: Commit,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let names = names_in(&args.input)?;
    let (porter, mut copied, mut faults) = (Porter::new(args, &names)?, Vec::new(), Vec::new());
    let (mut targets, mut origins) = (BTreeMap::new(), BTreeSet::new());
    args.jobs.in_order(
        &names,
        |name| porter.file(name),
        |result| {
            match result {
                Ok(Some(mut file)) => {
                    let (ported, source) = (&mut file.ported, &file.source);
                    origins.extend(ported.from.map(|chip| (chip.name, ported.from_units)));
                    if let Some(target) = &file.target {
                        match targets.insert(target.clone(), source.clone()) {
                            Some(other) => faults.push(clash(source, &other)),
                            None => porter.write(target, &std::mem::take(&mut ported.bytes))?,
                        }
                    }
                    copied.push(file);
                }
                Ok(None) => {}
                Err(fault) => faults.push(fault),
            }
            Ok(())
        },
    )?;
    check_one_origin(&origins, args)?;
    faults.extend(rivals(&copied));
    if !faults.is_empty() {
        return Ok(refuse(&faults));
    }
    ensure!(
        !copied.is_empty(),
        "{} holds no library logic",
        args.input.display()
    );
    for note in copied.iter().flat_map(|file| &file.notes) {
        eprintln!("warning: {}", printable(note));
    }
    if targets.is_empty() {
        let fault = Error::about(&args.input, format!("nothing of it is for {}", args.to));
        return Ok(refuse(&[fault]));
    }
    if porter.port.device_ids() == [0] && origins.iter().any(|(name, _)| *name != args.to.name) {
        eprintln!(
            "warning: no device id is known for {}; `--device` names one",
            args.to
        );
    }
    porter.commit.finish()?;
    eprintln!("{}", summary(args, &copied, targets.len()));
    Ok(Outcome::Passed)
}

fn clash(source: &Path, other: &Path) -> Error {
    let other = other.display();
    Error::about(
        source,
        format!("it would get the same name as {other}; port one of their folders"),
    )
}

/// Logic for a count of units and logic for any count may be one table once both are ported.
fn rivals(copied: &[Copied]) -> Vec<Error> {
    let kept = copied
        .iter()
        .filter_map(|file| Some((file, file.purpose.as_ref()?)));
    let (counted, general): (Vec<_>, Vec<_>) =
        kept.partition(|(file, _)| file.ported.from_units.is_some());
    let fault = |(file, purpose): (&Copied, &Purpose)| {
        let (other, _) = general
            .iter()
            .find(|(_, other)| other.is_shared_with(purpose))?;
        let other = other.source.display();
        Some(Error::about(
            &file.source,
            format!(
                "it would fill the same table as {other}, which has no `CUCount`; port one of them"
            ),
        ))
    };
    counted.into_iter().filter_map(fault).collect()
}

/// The tables of several chips would compete once they are for one.
fn check_one_origin(origins: &BTreeSet<(&str, Option<i64>)>, args: &Args) -> anyhow::Result<()> {
    let chips = BTreeSet::from_iter(origins.iter().map(|(name, _)| *name));
    let counts = BTreeSet::from_iter(origins.iter().filter_map(|(_, units)| *units));
    let describe = |(name, units): &(&str, Option<i64>)| match units {
        Some(units) => format!("{name} with {units} units"),
        None => name.to_string(),
    };
    ensure!(
        chips.len() <= 1 && counts.len() <= 1,
        "{} holds logic for {}; name the folder of one",
        args.input.display(),
        Vec::from_iter(origins.iter().map(describe)).join(", ")
    );
    let is_change = args.cus.is_some() || !args.device.is_empty() || !counts.is_empty();
    ensure!(
        is_change || !chips.contains(args.to.name),
        "the logic is for {} already; `--cus` makes it logic for another number of units",
        args.to
    );
    Ok(())
}

impl<'p> Porter<'p> {
    fn new(args: &'p Args, names: &[PathBuf]) -> anyhow::Result<Self> {
        let (settings, mut linter) = (
            args.settings.load()?,
            Linter::new(Rule::ALL.iter().copied()),
        );
        linter.overlay = settings.overlay()?;
        let commit = Commit::begin([args.out.join("logic")])?;
        names
            .iter()
            .for_each(|name| commit.protect(&join(&args.input, name)));
        let port = Port {
            target: args.to,
            compute_units: args.cus,
            devices: args.device.clone(),
        };
        Ok(Self {
            args,
            port,
            linter,
            commit,
        })
    }

    fn write(&self, target: &Path, bytes: &[u8]) -> anyhow::Result<()> {
        let is_replaced = target.exists() && read(target)? != bytes;
        self.commit.write(target, Kind::LOGIC, bytes)?;
        (self.args.force || !is_replaced)
            .then_some(())
            .with_context(|| {
                format!(
                    "{} holds other logic; `--force` replaces it",
                    target.display()
                )
            })
    }

    /// `None` for YAML of another kind.
    fn file(&self, name: &Path) -> Result<Option<Copied>, Error> {
        let source = join(&self.args.input, name);
        let bytes = read(&source)?;
        let ported = match self.port.apply(&source, &bytes) {
            Ok(Some(ported)) => ported,
            Err(fault) if is_damaged(&source, &bytes) => return Err(fault),
            _ => return Ok(None),
        };
        let name = name
            .file_name()
            .map_or(Path::new(source.file_name().unwrap_or_default()), |_| name);
        let target = self.args.out.join(self.port.rename(name, &ported));
        let mut copied = Copied {
            source,
            target: None,
            ported,
            purpose: None,
            notes: Vec::new(),
            solutions_gone: 0,
            repaired: 0,
        };
        if let Some(reason) = &copied.ported.unfit_file {
            copied
                .notes
                .push(format!("{}: left out: {reason}", copied.source.display()));
            return Ok(Some(copied));
        }
        let mut unfit = Unfit {
            solutions: std::mem::take(&mut copied.ported.unfit),
            places: Vec::new(),
        };
        let findings = self.linter.check(&target, &copied.ported.bytes);
        let (repairs, repaired) = Edits::of(&findings);
        (copied.ported.bytes, copied.repaired) = (repairs.apply(&copied.ported.bytes), repaired);
        for finding in self.new_errors((&copied.source, &bytes), (&target, &copied.ported.bytes)) {
            if OF_PLACE.contains(&finding.diagnosis.rule) {
                return Err(Error::about(&target, &finding.diagnosis.message));
            }
            unfit
                .places
                .push((finding.span.start(), finding.diagnosis.headline.clone()));
        }
        copied.target = Some(target);
        if !unfit.solutions.is_empty() || !unfit.places.is_empty() {
            copied.leave_out(&unfit)?;
        }
        if copied.target.is_some() {
            copied.purpose = Purpose::read(&copied.source, &copied.ported.bytes)?;
        }
        Ok(Some(copied))
    }

    /// The errors that lint finds in the copy, and not in the original.
    fn new_errors(&self, old: (&Path, &[u8]), new: (&Path, &[u8])) -> Vec<Finding> {
        let key = |finding: &Finding| {
            let solution = finding.subject.as_ref().map(|subject| subject.index);
            let is_of_chip = [Rule::MatrixInstruction]
                .iter()
                .chain(&OF_PLACE)
                .any(|rule| *rule == finding.diagnosis.rule);
            (
                finding.diagnosis.rule,
                solution,
                is_of_chip.then(|| finding.diagnosis.headline.clone()),
            )
        };
        let [old, mut new] = [old, new].map(|(path, bytes)| {
            let mut findings = self.linter.check(path, bytes);
            findings.retain(|finding| finding.diagnosis.severity == Severity::Error);
            findings
        });
        let known: HashSet<_> = old.iter().map(key).collect();
        new.retain(|finding| !known.contains(&key(finding)));
        new
    }
}

impl Copied {
    fn leave_out(&mut self, unfit: &Unfit) -> Result<(), Error> {
        let remainder = edit::leave_out(&self.source, &self.ported.bytes, unfit)?;
        let source = self.source.display();
        let Some(bytes) = remainder.bytes else {
            let reasons = BTreeSet::from_iter(remainder.gone.iter().map(|gone| gone.1.as_str()));
            self.notes.push(format!(
                "{source}: left out: {}",
                Vec::from_iter(reasons).join("; ")
            ));
            self.target = None;
            return Ok(());
        };
        (self.ported.bytes, self.solutions_gone) = (bytes, remainder.gone.len());
        for (solution, reason, rows) in remainder.gone {
            let rows = count(rows, "row");
            self.notes.push(format!(
                "{source}: left out {solution} and its {rows}: {reason}"
            ));
        }
        Ok(())
    }
}

fn summary(args: &Args, copied: &[Copied], written: usize) -> String {
    let mut text = format!(
        "Ported {} to {} in {}",
        count(written, "file"),
        args.to,
        args.out.display()
    );
    let kept = || copied.iter().filter(|file| file.target.is_some());
    let others = [
        (
            kept().map(|file| file.repaired).sum(),
            "finding",
            "repaired as by `lint --fix`",
        ),
        (
            kept().map(|file| file.ported.remapped).sum(),
            "solution",
            "got another XCC mapping",
        ),
        (
            kept().map(|file| file.solutions_gone).sum(),
            "solution",
            "left out",
        ),
        (copied.len() - written, "file", "left out"),
    ];
    for (number, noun, what) in others.into_iter().filter(|other| other.0 > 0) {
        text += &format!("; {} {what}", count(number, noun));
    }
    text + "."
}
