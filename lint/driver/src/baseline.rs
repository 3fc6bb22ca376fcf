//! A file of accepted findings.
//!
//! It counts them by file, solution name and fault. It holds no line or index, so it stays true when
//! a retuning adds, drops or reorders solutions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_lint::{Finding, Linter, Rule, Severity, kernel_name};
use gemmsmith_text::count;
use serde::{Deserialize, Serialize};

use crate::check::Checked;
use crate::paths::{self, relative, resolved};
use crate::{Options, Settings};

const VERSION: u32 = 1;
const DEFAULT_NAME: &str = "gemmsmith-baseline.json";

const BASELINE: Kind = Kind::new("a baseline", |bytes| {
    serde_json::from_slice::<Versioned>(bytes).is_ok()
});

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// Marks a fault that was accepted as a warning, so that it is reported if it becomes an error. One
/// without the mark is accepted as either.
const AS_WARNING: &str = " (warning)";

/// Counts by solution name, which is empty outside solutions, and then by `rule: headline`.
type Accepted = BTreeMap<String, BTreeMap<String, usize>>;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    /// By the path from the baseline's folder.
    files: BTreeMap<String, Accepted>,
    #[serde(skip)]
    folder: PathBuf,
    /// The faults that are accepted in each custom kernel, by its name.
    #[serde(skip)]
    of_kernels: HashMap<String, HashSet<String>>,
}

fn solution(finding: &Finding) -> &str {
    finding.subject.as_ref().map_or("", |subject| &subject.name)
}

fn fault(finding: &Finding) -> String {
    let diagnosis = &finding.diagnosis;
    let mark = match diagnosis.own_severity {
        Severity::Warning => AS_WARNING,
        Severity::Error => "",
    };
    format!("{}: {}{mark}", diagnosis.rule.name(), diagnosis.headline)
}

impl Baseline {
    fn empty(path: &Path) -> Self {
        Self {
            version: VERSION,
            files: BTreeMap::new(),
            folder: resolved(path).with_file_name(""),
            of_kernels: HashMap::new(),
        }
    }

    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = gemmsmith_library::read_source(path);
        let bytes = bytes.with_context(|| format!("the baseline {}", path.display()))?;
        Self::parse(path, &bytes)
    }

    fn parse(path: &Path, bytes: &[u8]) -> anyhow::Result<Self> {
        let read = || {
            let text = gemmsmith_schema::yaml::decode_unmarked(bytes)?;
            let Versioned { version } = serde_json::from_str(text)?;
            anyhow::ensure!(
                version == VERSION,
                "it has version {version}, but this gemmsmith reads version {VERSION}"
            );
            let files = serde_json::from_str::<Self>(text)?.files;
            let of_kernel = |(name, accepted): (&String, &Accepted)| {
                let kernel = kernel_name(Path::new(name))?;
                Some((
                    kernel.to_str()?.to_owned(),
                    accepted.get("")?.keys().cloned().collect(),
                ))
            };
            Ok(Self {
                of_kernels: files.iter().filter_map(of_kernel).collect(),
                files,
                ..Self::empty(path)
            })
        };
        read().with_context(|| format!("the baseline {}", path.display()))
    }

    fn name_of(&self, path: &Path) -> String {
        relative(path, &self.folder)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Takes away as many findings of each kind as were accepted. A fault that is accepted in a
    /// kernel is so in the solutions that have it from there.
    pub fn sift(&self, path: &Path, findings: &mut Vec<Finding>) {
        findings.retain(|finding| {
            let kernel = finding.diagnosis.kernel.as_ref();
            let accepted = kernel.and_then(|kernel| self.of_kernels.get(kernel));
            !accepted.is_some_and(|faults| faults.contains(&fault(finding)))
        });
        let Some(accepted) = self.files.get(&self.name_of(path)) else {
            return;
        };
        let mut used: HashMap<(&str, &str), usize> = HashMap::new();
        findings.retain(|finding| {
            let Some((name, faults)) = accepted.get_key_value(solution(finding)) else {
                return true;
            };
            let fault = fault(finding);
            let entries = [Some(&*fault), fault.strip_suffix(AS_WARNING)]
                .into_iter()
                .flatten();
            !entries
                .filter_map(|entry| faults.get_key_value(entry))
                .any(|(fault, allowed)| {
                    let used = used.entry((name, fault)).or_default();
                    *used += 1;
                    *used <= *allowed
                })
        });
    }
}

/// How much of a file some findings speak for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// Every rule of the run has seen it.
    Whole,
    /// They come from other files, and it may not have been checked itself.
    Part,
}

/// Brings a baseline up to date for the files and rules of a run, and keeps the rest of it.
pub struct Recorder {
    path: PathBuf,
    baseline: Baseline,
    renewed: HashSet<String>,
    commit: Commit,
}

impl Recorder {
    pub fn new(options: &Options, settings: &Settings) -> anyhow::Result<Self> {
        let path = options
            .baseline
            .as_deref()
            .or(settings.lint.baseline.as_deref())
            .unwrap_or(Path::new(DEFAULT_NAME));
        // Reading it first also keeps a path that was meant to be checked from being written over.
        let commit = Commit::begin([path])?;
        let baseline = match commit.read(path)? {
            Some(bytes) if !bytes.trim_ascii().is_empty() => Baseline::parse(path, &bytes)?,
            _ => Baseline::empty(path),
        };
        Ok(Self {
            path: path.to_owned(),
            baseline,
            renewed: HashSet::new(),
            commit,
        })
    }

    /// Accepts a file's findings.
    pub fn take(&mut self, checked: &mut Checked, coverage: Coverage, linter: &Linter) {
        let name = self.baseline.name_of(&checked.path);
        let accepted = self.baseline.files.entry(name.clone()).or_default();
        if coverage == Coverage::Whole {
            self.renewed.insert(name);
            let was_checked = |fault: &str| {
                fault
                    .split(':')
                    .next()
                    .and_then(|rule| rule.parse::<Rule>().ok())
                    .is_some_and(|rule| linter.runs(rule) || rule.always_runs())
            };
            accepted
                .values_mut()
                .for_each(|faults| faults.retain(|fault, _| !was_checked(fault)));
        } else {
            for finding in &checked.findings {
                accepted
                    .entry(solution(finding).to_owned())
                    .or_default()
                    .remove(&fault(finding));
            }
        }
        checked.accepted += checked.findings.len();
        for finding in checked.findings.drain(..) {
            *accepted
                .entry(solution(&finding).to_owned())
                .or_default()
                .entry(fault(&finding))
                .or_default() += 1;
        }
    }

    /// Writes the file, and says so.
    pub fn write(mut self) -> anyhow::Result<String> {
        let Baseline { files, folder, .. } = &mut self.baseline;
        files
            .values_mut()
            .for_each(|accepted| accepted.retain(|_, faults| !faults.is_empty()));
        files.retain(|name, accepted| {
            !accepted.is_empty() && (self.renewed.contains(name) || folder.join(name).exists())
        });
        let total: usize = files
            .values()
            .flat_map(BTreeMap::values)
            .flat_map(BTreeMap::values)
            .fold(0, |total, &each| total.saturating_add(each));
        let mut text = serde_json::to_vec_pretty(&self.baseline)?;
        text.push(b'\n');
        self.commit.write(&self.path, BASELINE, &text)?;
        self.commit.finish()?;
        Ok(format!(
            "{} accepts {}.",
            paths::shorten(self.path).display(),
            count(total, "finding")
        ))
    }
}
