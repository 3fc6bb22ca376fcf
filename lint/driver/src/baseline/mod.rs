//! A file of accepted findings.
//!
//! It counts them by file, solution and fault. It holds no line or index, so it stays true when a
//! retuning adds, drops or reorders solutions.

mod entry;
mod file;
mod ledger;
mod likeness;
mod naming;
mod recorder;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_lint::{Finding, kernel_name};

use crate::paths::{relative, resolved};
use crate::source::Source;
use entry::Entry;
pub use ledger::Ledger;
use likeness::{Likeness, Sketch};
use naming::Naming;
pub use recorder::{DEFAULT_BASELINE, Recorder};

pub struct Baseline {
    path: PathBuf,
    folder: PathBuf,
    naming: Naming,
    /// By the path from `folder`.
    files: BTreeMap<String, Entry>,
    /// The entries whose file is no longer there. It may have moved.
    gone: BTreeMap<String, Entry>,
    /// The faults that are accepted in each custom kernel, by its name.
    of_kernels: HashMap<String, HashSet<String>>,
}

/// How much of a file some findings speak for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// Every rule of the run has seen it.
    Whole,
    /// They come from other files, and it may not have been checked itself.
    Part,
}

impl Baseline {
    fn empty(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            folder: resolved(path).with_file_name(""),
            naming: Naming::Short,
            files: BTreeMap::new(),
            gone: BTreeMap::new(),
            of_kernels: HashMap::new(),
        }
    }

    /// The baseline at `path`, for the files of `source`.
    pub fn parse(
        path: &Path,
        bytes: anyhow::Result<Vec<u8>>,
        source: &Source,
    ) -> anyhow::Result<Self> {
        let (naming, files) = (bytes.and_then(|bytes| file::parse(&bytes)))
            .with_context(|| format!("the baseline {}", path.display()))?;
        let of_kernel = |(name, entry): (&String, &Entry)| {
            let kernel = kernel_name(Path::new(name))?.to_str()?;
            Some((
                kernel.to_owned(),
                entry.faults().map(str::to_owned).collect(),
            ))
        };
        let mut baseline = Self {
            naming,
            of_kernels: files.iter().filter_map(of_kernel).collect(),
            ..Self::empty(path)
        };
        (baseline.files, baseline.gone) =
            (files.into_iter()).partition(|(name, _)| source.has(&baseline.folder.join(name)));
        Ok(baseline)
    }

    fn name_of(&self, path: &Path) -> String {
        relative(path, &self.folder)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Takes away as many findings of each kind as the file's entry accepts, and gives them.
    pub fn sift(&self, path: &Path, findings: &mut Vec<Finding>) -> Vec<Finding> {
        let Some(entry) = self.files.get(&self.name_of(path)) else {
            return Vec::new();
        };
        let mut verdicts = entry.accepts(findings.iter(), self.naming).into_iter();
        (findings.extract_if(.., |_| verdicts.next() == Some(true))).collect()
    }

    /// A fault that is accepted in a kernel is so in the solutions that have it from there.
    fn is_accepted_in_kernel(&self, finding: &Finding) -> bool {
        let kernel = finding.diagnosis.kernel.as_ref();
        let accepted = kernel.and_then(|kernel| self.of_kernels.get(kernel));
        accepted.is_some_and(|faults| {
            let fault = self.naming.fault(&finding.diagnosis);
            faults.contains(&fault)
                || self
                    .naming
                    .with_worse_value(&fault)
                    .is_some_and(|it| faults.contains(&it))
        })
    }

    /// The files that are gone and that the one called `name` may once have been, the likeliest first.
    fn forerunners(&self, name: &str, bytes: &[u8]) -> Vec<(&str, &Entry)> {
        if self.gone.is_empty() || self.files.contains_key(name) {
            return Vec::new();
        }
        let sketch = Sketch::of(bytes);
        let mut alike: Vec<_> = (self.gone.iter())
            .filter_map(|(old, entry)| {
                let likeness = Likeness::between((old, entry.sketch), (name, sketch))?;
                Some((std::cmp::Reverse(likeness), old.as_str(), entry))
            })
            .collect();
        alike.sort_by_key(|(likeness, ..)| *likeness);
        alike
            .into_iter()
            .map(|(_, old, entry)| (old, entry))
            .collect()
    }
}
