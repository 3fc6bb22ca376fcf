//! One run: each file on its own, then the rules across files.

use std::collections::HashSet;
use std::io::Write;

use gemmsmith_library::commit::Series;
use gemmsmith_library::installed::Installation;
use gemmsmith_library::installed::name::{is_library, is_master, stem};
use gemmsmith_lint::{Linter, Tree, TunedFor};
use gemmsmith_target::name::parse_lists;
use rayon::ThreadPool;

use crate::baseline::{Coverage, Recorder};
use crate::check::{Checked, Checker};
use crate::format::{Output, Printer};
use crate::input::Input;
use crate::inputs::{self, Inputs};
use crate::policy::{self, Policy};
use crate::{BaselineUse, Options, Repairs, Settings, Totals, context, parallel};

/// A run whose files are found and whose rules are chosen.
pub struct Run {
    linter: Linter,
    policy: Policy,
    inputs: Inputs,
    repairs: Repairs,
    recorder: Option<Recorder>,
}

/// What a run tells while it goes on.
pub enum Progress {
    /// One more of its files is done.
    FileChecked,
    /// A file's repairs could not be written. The run goes on.
    WriteFailed(anyhow::Error),
    /// All is checked, and the rest of the output follows.
    Finished,
}

/// What a run came to.
pub struct Summary {
    /// The counts of files and findings.
    pub totals: Totals,
    /// A sentence for each known bug that is no longer found.
    pub stale_known_bugs: Vec<String>,
    /// A sentence on the baseline, if one was written.
    pub written_baseline: Option<String>,
}

impl Run {
    /// Finds the files, and reads those that the options and the settings name.
    pub fn prepare(options: &Options, settings: &Settings) -> anyhow::Result<Self> {
        let policy = Policy::new(options, settings)?;
        let inputs = inputs::gather(options, settings, &policy)?;
        let mut linter = policy::linter(options, settings)?;
        linter.kernels = inputs.kernels();
        linter.tuned_for = tuned_for(options, &inputs)?;
        let recorder = (options.baseline_use == BaselineUse::Write)
            .then(|| Recorder::new(options, settings))
            .transpose()?;
        Ok(Self {
            linter,
            policy,
            inputs,
            repairs: options.repairs,
            recorder,
        })
    }

    /// How many files it checks.
    pub fn files(&self) -> usize {
        self.inputs.checked.len()
    }

    /// Checks the files, and writes the findings to `out` in the order of the files.
    pub fn check(
        self,
        pool: &ThreadPool,
        output: Output,
        out: &mut dyn Write,
        progress: &dyn Fn(Progress),
    ) -> anyhow::Result<Summary> {
        let (linter, policy, inputs) = (&self.linter, &self.policy, &self.inputs);
        let paths = inputs.checked.iter().map(|input| &input.path);
        let edited = paths.filter(|path| self.repairs == Repairs::Write && path.is_file());
        let checker = Checker {
            linter,
            policy,
            repairs: self.repairs,
            edits: &Series::begin(edited)?,
        };
        let mut results = Results {
            linter,
            printer: output.printer(),
            out,
            progress,
            recorder: self.recorder,
            totals: Totals::default(),
        };

        let mut tree = Tree::default();
        parallel::in_order(
            pool,
            &inputs.checked,
            Input::bytes,
            |input| (input.role, checker.file(input)),
            |(role, mut checked)| {
                progress(Progress::FileChecked);
                if let Some(facts) = checked.facts.take() {
                    tree.add(checked.path.clone(), role, facts);
                }
                if checked.is_unknown {
                    results.totals.unknown.push(checked.path);
                    return Ok(());
                }
                results.totals.files += 1;
                results.take(checked, Coverage::Whole)
            },
        )?;

        let mut across_files = pool.install(|| context::findings(tree, inputs, linter, policy));
        across_files.retain(|path, findings| !findings.is_empty() && !policy.excludes(path));
        for (path, findings) in across_files {
            let checked = checker.across_files(inputs.find(&path), path, findings);
            results.take(checked, Coverage::Part)?;
        }

        progress(Progress::Finished);
        results.printer.finish(results.out)?;
        results.out.flush()?;
        Ok(Summary {
            totals: results.totals,
            stale_known_bugs: policy.stale_known_bugs(linter),
            written_baseline: results.recorder.map(Recorder::write).transpose()?,
        })
    }
}

/// A library counts if an option names it, or if its master is among the files.
fn tuned_for(options: &Options, inputs: &Inputs) -> anyhow::Result<TunedFor> {
    let paths = inputs.checked.iter().map(|input| &input.path);
    let masters = paths.filter(|path| is_library(path) && is_master(stem(path)));
    let mut seen = HashSet::new();
    let folders = (options.libraries.iter().chain(masters)).map(|path| match path.is_dir() {
        true => path,
        false => path.parent().unwrap_or(path),
    });
    let folders = folders.filter(|folder| seen.insert(*folder));
    let architectures = parse_lists(&options.architectures).map_err(anyhow::Error::msg)?;
    Ok(TunedFor {
        libraries: folders.map(Installation::at).collect(),
        architecture: <[_; 1]>::try_from(architectures).ok().map(|[only]| only),
        compute_units: options.compute_units,
        query: options.row_query,
    })
}

/// Where the findings go.
struct Results<'r> {
    linter: &'r Linter,
    printer: Box<dyn Printer>,
    out: &'r mut dyn Write,
    progress: &'r dyn Fn(Progress),
    recorder: Option<Recorder>,
    totals: Totals,
}

impl Results<'_> {
    fn take(&mut self, mut checked: Checked, coverage: Coverage) -> anyhow::Result<()> {
        if let Some(recorder) = &mut self.recorder {
            recorder.take(&mut checked, coverage, self.linter);
        }
        self.totals.add(&checked);
        if let Some(error) = checked.write_failure.take() {
            (self.progress)(Progress::WriteFailed(error));
        }
        Ok(self.printer.file(&checked, self.out)?)
    }
}
