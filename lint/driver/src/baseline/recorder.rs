//! Bringing a baseline up to date for the files and rules of a run, and keeping the rest of it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use gemmsmith_library::commit::Commit;
use gemmsmith_library::read_source;
use gemmsmith_lint::Linter;
use gemmsmith_text::count;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::entry::{Accepted, Entry, add, name_all, sum};
use super::file::{self, BASELINE};
use super::ledger::was_run;
use super::likeness::Sketch;
use super::naming::{self, Naming};
use super::{Baseline, Coverage};
use crate::check::Checked;
use crate::paths;
use crate::source::Source;

/// The baseline that is written where none is named.
pub const DEFAULT_BASELINE: &str = "gemmsmith-baseline.json";

pub struct Recorder<'l> {
    linter: &'l Linter,
    /// As it was.
    baseline: Baseline,
    renewed: BTreeMap<String, Entry>,
    /// The files that are gone, and whose entries have passed to another.
    succeeded: HashSet<String>,
    /// Whether those that are gone may have moved to where a sparse checkout does not see them.
    keeps_gone: bool,
    commit: Commit,
}

impl<'l> Recorder<'l> {
    pub fn new(path: &Path, source: &Source, linter: &'l Linter) -> anyhow::Result<Self> {
        // Reading it first also keeps a path that was meant to be checked from being written over.
        let commit = Commit::begin([path])?;
        let mut baseline = match commit.read(path)? {
            Some(bytes) if !bytes.trim_ascii().is_empty() => {
                Baseline::parse(path, Ok(bytes), source)?
            }
            _ => Baseline::empty(path),
        };
        if baseline.naming == Naming::Full {
            for entry in baseline
                .files
                .values_mut()
                .chain(baseline.gone.values_mut())
            {
                *entry =
                    Entry::of(entry.spread(|name| Naming::Short.solution(name), naming::shorten));
            }
            baseline.naming = Naming::Short;
        }
        Ok(Self {
            linter,
            keeps_gone: !baseline.gone.is_empty() && source.is_sparse(),
            baseline,
            renewed: BTreeMap::new(),
            succeeded: HashSet::new(),
            commit,
        })
    }

    /// Records the findings that are to be in the baseline, in place of those that were.
    pub fn take(&mut self, checked: &Checked, coverage: Coverage) {
        let (name, findings) = (self.baseline.name_of(&checked.path), &checked.in_baseline);
        let is_kept = |rule| !was_run(rule, self.linter);
        let old = self.renewed.remove(&name);
        let mut entry =
            (old.or_else(|| self.baseline.files.get(&name).cloned())).unwrap_or_default();
        if coverage == Coverage::Whole {
            entry.groups.retain(|group| is_kept(group.rule));
        }
        // A file that has moved brings along what this run cannot renew.
        if entry.groups.is_empty()
            && !findings.is_empty()
            && self
                .baseline
                .gone
                .values()
                .any(|old| old.total(is_kept) > 0)
            && let Some((old, earlier)) = self.baseline.forerunners(&name, &checked.bytes).first()
            && earlier.total(is_kept) > 0
        {
            entry = Entry::clone(earlier);
            entry.groups.retain(|group| is_kept(group.rule));
            self.succeeded.insert((*old).to_owned());
        }
        let mut found = Accepted::new();
        name_all(findings.iter(), Naming::Short, |solution, fault| {
            add(found.entry(solution.to_owned()).or_default(), fault, 1);
        });
        let mut accepted = entry.spread(str::to_owned, str::to_owned);
        for (solution, mut faults) in found {
            accepted.entry(solution).or_default().append(&mut faults);
        }
        self.renewed.insert(name, Entry::of(accepted));
    }

    /// Writes the file, and says so. `reaches` is as for [`Ledger::remarks`](super::Ledger::remarks).
    pub fn write(
        self,
        pool: &ThreadPool,
        reaches: &dyn Fn(&Path) -> bool,
    ) -> anyhow::Result<String> {
        let Baseline {
            path,
            folder,
            mut files,
            mut gone,
            ..
        } = self.baseline;
        for (name, entry) in &mut gone {
            if !self.keeps_gone && reaches(&folder.join(name)) {
                let has_passed_on = self.succeeded.contains(name);
                (entry.groups).retain(|group| !has_passed_on && !was_run(group.rule, self.linter));
            }
        }
        files.extend(gone.into_iter().chain(self.renewed));
        files.retain(|_, entry| !entry.groups.is_empty());
        pool.install(|| {
            files.par_iter_mut().for_each(|(name, entry)| {
                let sketch = || Sketch::of(&read_source(&folder.join(name)).ok()?);
                entry.sketch = entry.sketch.or_else(sketch);
            })
        });
        self.commit
            .write(&path, BASELINE, &file::text(files.iter())?)?;
        self.commit.finish()?;
        let kept = if self.keeps_gone {
            " It keeps the files that are gone, which may have moved outside this sparse checkout."
        } else {
            ""
        };
        Ok(format!(
            "{} accepts {}.{kept}",
            paths::shorten(path).display(),
            count(
                sum(files.values().map(|entry| entry.total(|_| true))),
                "finding"
            )
        ))
    }
}
