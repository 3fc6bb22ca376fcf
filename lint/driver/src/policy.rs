//! What flags and settings ask of a run: its rules, and the files and findings to leave out.

use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_lint::{Finding, Linter, Rule, Severity};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::baseline::Baseline;
use crate::known_bugs::KnownBugs;
use crate::paths::{real, resolved};
use crate::settings::Level;
use crate::{BaselineUse, Options, Settings};

/// `--select` replaces all that the settings say about which rules run; `--ignore` adds to it.
pub fn linter(options: &Options, settings: &Settings) -> anyhow::Result<Linter> {
    let lint = &settings.lint;
    let by_settings = |rule: Rule| {
        let level = lint
            .severity
            .iter()
            .find(|(name, _)| name.0 == rule)
            .map(|(_, level)| *level);
        let is_selected = if lint.select.is_empty() {
            rule.is_default() || options.check_all || level.is_some()
        } else {
            lint.select.iter().any(|name| name.0 == rule)
        };
        is_selected && level != Some(Level::Off) && !lint.ignore.iter().any(|name| name.0 == rule)
    };
    let runs = |rule: &Rule| {
        !options.ignore.contains(rule)
            && if options.select.is_empty() {
                by_settings(*rule)
            } else {
                options.select.contains(rule)
            }
    };
    let mut linter = Linter::new(Rule::ALL.iter().copied().filter(runs));
    for (name, level) in &lint.severity {
        match level {
            Level::Error => linter.set_severity(name.0, Severity::Error),
            Level::Warning => linter.set_severity(name.0, Severity::Warning),
            Level::Off => {}
        }
    }
    linter.unsafe_fixes = options.unsafe_fixes;
    linter.runtime = options.runtime.or(settings.runtime);
    linter.overlay = settings.overlay()?;
    Ok(linter)
}

pub struct Policy {
    /// Where patterns start.
    folder: PathBuf,
    exclude: Gitignore,
    per_path_ignores: Vec<(Gitignore, Vec<Rule>)>,
    pub baseline: Option<Baseline>,
    known_bugs: Option<KnownBugs>,
}

fn patterns<'p>(lines: impl IntoIterator<Item = &'p String>) -> anyhow::Result<Gitignore> {
    let mut builder = GitignoreBuilder::new("");
    for line in lines {
        builder
            .add_line(None, line.strip_prefix("./").unwrap_or(line))
            .with_context(|| format!("the pattern `{line}` of the settings"))?;
    }
    Ok(builder.build()?)
}

impl Policy {
    pub fn new(options: &Options, settings: &Settings) -> anyhow::Result<Self> {
        let lint = &settings.lint;
        let is_used = matches!(options.baseline_use, BaselineUse::Read | BaselineUse::Prune);
        let baseline = options
            .baseline
            .as_ref()
            .or(lint.baseline.as_ref())
            .filter(|_| is_used);
        let known_bugs = options.known_bugs.as_ref().or(lint.known_bugs.as_ref());
        anyhow::ensure!(
            known_bugs.is_some() || !options.strict_known_bugs,
            "`--strict-known-bugs` needs `--known-bugs FILE`"
        );
        let ignores = lint.per_path_ignores.iter().map(|(pattern, rules)| {
            Ok((
                patterns([pattern])?,
                rules.iter().map(|name| name.0).collect(),
            ))
        });
        Ok(Self {
            folder: real(&settings.folder.join(".")),
            exclude: patterns(&lint.exclude)?,
            per_path_ignores: ignores.collect::<anyhow::Result<_>>()?,
            baseline: baseline
                .map(|path| {
                    Baseline::parse(
                        path,
                        settings.read(path, options.baseline.is_some()),
                        &settings.source,
                    )
                })
                .transpose()?,
            known_bugs: known_bugs
                .map(|path| {
                    KnownBugs::parse(path, settings.read(path, options.known_bugs.is_some()))
                })
                .transpose()?,
        })
    }

    fn matches(&self, patterns: &Gitignore, path: &Path) -> bool {
        !patterns.is_empty()
            && resolved(path)
                .strip_prefix(&self.folder)
                .is_ok_and(|below| {
                    patterns
                        .matched_path_or_any_parents(below, false)
                        .is_ignore()
                })
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.matches(&self.exclude, path)
    }

    pub fn note_checked(&self, path: &Path) {
        self.known_bugs
            .iter()
            .for_each(|bugs| bugs.note_checked(path));
    }

    /// Takes away the findings that are ignored or accepted, and gives the number of the accepted ones,
    /// and those that the baseline lists for this path.
    pub fn sift(&self, path: &Path, findings: &mut Vec<Finding>) -> (usize, Vec<Finding>) {
        if findings.is_empty() {
            return (0, Vec::new());
        }
        for (_, rules) in self
            .per_path_ignores
            .iter()
            .filter(|(patterns, _)| self.matches(patterns, path))
        {
            findings.retain(|finding| !rules.contains(&finding.diagnosis.rule));
        }
        let before = findings.len();
        self.known_bugs
            .iter()
            .for_each(|bugs| bugs.sift(path, findings));
        let listed = self
            .baseline
            .as_ref()
            .map(|baseline| baseline.sift(path, findings));
        (before - findings.len(), listed.unwrap_or_default())
    }

    pub fn stale_known_bugs(&self, linter: &Linter) -> Vec<String> {
        self.known_bugs
            .iter()
            .flat_map(|bugs| bugs.stale(linter))
            .collect()
    }
}
