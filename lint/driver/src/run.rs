//! One run: each file on its own, then the rules across files.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use gemmsmith_library::commit::Series;
use gemmsmith_lint::Tree;
use gemmsmith_text::printable;
use rayon::ThreadPool;

use crate::baseline::{Coverage, Ledger, Recorder};
use crate::check::{Checked, Checker};
use crate::format::{Output, Printer};
use crate::input::Input;
use crate::scope::{self, Scope};
use crate::source::Source;
use crate::{BaselineUse, Options, Repairs, Settings, Totals, context, parallel};

/// A run whose files are found and whose rules are chosen.
pub struct Run {
    scopes: Vec<Scope>,
    source: Arc<Source>,
    repairs: Repairs,
    baseline_use: BaselineUse,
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
#[derive(Default)]
pub struct Summary {
    /// The counts of files and findings.
    pub totals: Totals,
    /// A sentence for each known bug that is no longer found.
    pub stale_known_bugs: Vec<String>,
    /// What the user should know, though it fails no run: stale baselines, and what did not count.
    pub remarks: Vec<String>,
    /// A sentence on each baseline that was written.
    pub written_baselines: Vec<String>,
}

impl Run {
    /// Finds the files, and reads those that the options and the settings name.
    pub fn prepare(options: &Options, settings: &Settings) -> anyhow::Result<Self> {
        let scopes = scope::all(options, settings)?;
        anyhow::ensure!(
            options.baseline_use != BaselineUse::Prune
                || scopes.iter().any(|scope| scope.recorded.is_some()),
            "`--prune-baseline` needs `--baseline FILE`, or `baseline` in the settings"
        );
        Ok(Self {
            scopes,
            source: Arc::clone(&settings.source),
            repairs: options.repairs,
            baseline_use: options.baseline_use,
        })
    }

    /// How many files it checks.
    pub fn files(&self) -> usize {
        self.scopes
            .iter()
            .map(|scope| scope.inputs.checked.len())
            .sum()
    }

    /// Checks the files, and writes the findings to `out` in the order of the files.
    pub fn check(
        self,
        pool: &ThreadPool,
        output: Output,
        out: &mut dyn Write,
        progress: &dyn Fn(Progress),
    ) -> anyhow::Result<Summary> {
        let mut results = Results {
            printer: output.printer(),
            out,
            progress,
            summary: Summary::default(),
        };
        for scope in &self.scopes {
            self.check_scope(scope, pool, &mut results)?;
        }
        progress(Progress::Finished);
        results.printer.finish(results.out)?;
        results.out.flush()?;
        results.summary.remarks.extend(self.source.remarks());
        Ok(results.summary)
    }

    fn check_scope(
        &self,
        scope: &Scope,
        pool: &ThreadPool,
        results: &mut Results<'_>,
    ) -> anyhow::Result<()> {
        let Scope {
            linter,
            policy,
            inputs,
            ..
        } = scope;
        let paths = inputs.checked.iter().map(|input| &input.path);
        let edited = paths.filter(|path| self.repairs == Repairs::Write && path.is_file());
        let checker = Checker {
            linter,
            policy,
            repairs: self.repairs,
            edits: &Series::begin(edited)?,
        };
        let mut ledger = policy.baseline.as_ref().map(Ledger::new);
        let mut recorder = (scope.recorded.as_ref())
            .map(|path| Recorder::new(path, &self.source, linter))
            .transpose()?;
        let mut take = |results: &mut Results<'_>, mut checked: Checked, coverage| {
            if let Some(ledger) = &mut ledger {
                ledger.take(&mut checked, coverage);
            }
            if let Some(recorder) = &mut recorder {
                if self.baseline_use == BaselineUse::Write {
                    checked.accepted += checked.findings.len();
                    checked.in_baseline.append(&mut checked.findings);
                }
                recorder.take(&checked, coverage);
            }
            results.take(checked, scope.deny_warnings)
        };

        let mut tree = Tree::default();
        parallel::in_order(
            pool,
            &inputs.checked,
            Input::bytes,
            |input| (input.role, checker.file(input)),
            |(role, mut checked)| {
                (results.progress)(Progress::FileChecked);
                if let Some(facts) = checked.facts.take() {
                    tree.add(checked.path.clone(), role, facts);
                }
                if checked.is_unknown {
                    results.summary.totals.unknown.push(checked.path);
                    return Ok(());
                }
                results.summary.totals.files += 1;
                take(results, checked, Coverage::Whole)
            },
        )?;

        let mut across_files = pool.install(|| context::findings(tree, inputs, linter, policy));
        across_files.retain(|path, findings| !findings.is_empty() && !policy.excludes(path));
        for (path, findings) in across_files {
            let checked = checker.across_files(inputs.find(&path), path, findings);
            take(results, checked, Coverage::Part)?;
        }

        let (summary, reaches) = (&mut results.summary, |path: &Path| inputs.reaches(path));
        summary
            .stale_known_bugs
            .extend(policy.stale_known_bugs(linter));
        summary.remarks.extend(inputs.passed_over.iter().map(|path| {
            let path = printable(&path.to_string_lossy());
            format!("{path} is not checked: git stores it through a filter, and the work tree lacks its staged content")
        }));
        match (recorder, ledger) {
            (Some(recorder), _) => summary
                .written_baselines
                .push(recorder.write(pool, &reaches)?),
            (None, Some(ledger)) => summary.remarks.extend(ledger.remarks(linter, &reaches)),
            (None, None) => {}
        }
        Ok(())
    }
}

/// Where the findings go.
struct Results<'r> {
    printer: Box<dyn Printer>,
    out: &'r mut dyn Write,
    progress: &'r dyn Fn(Progress),
    summary: Summary,
}

impl Results<'_> {
    fn take(&mut self, mut checked: Checked, deny_warnings: bool) -> anyhow::Result<()> {
        self.summary.totals.add(&checked, deny_warnings);
        if let Some(error) = checked.write_failure.take() {
            (self.progress)(Progress::WriteFailed(error));
        }
        Ok(self.printer.file(&checked, self.out)?)
    }
}
