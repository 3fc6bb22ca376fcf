//! Upstream's `known_bugs.yaml`: solutions that TensileLogic excuses from three of its checks.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Context;
use gemmsmith_lint::{Finding, Linter, Rule, kernel_name};
use serde::Deserialize;

use crate::paths::resolved;
use crate::small_file::parse_yaml;

const VERSION: u32 = 1;
const EXCUSED: [Rule; 5] = [
    Rule::IncompleteSolution,
    Rule::MatrixInstruction,
    Rule::MatrixMetadata,
    Rule::WorkGroup,
    Rule::XccMapping,
];

#[derive(Default, Deserialize)]
pub struct KnownBugs {
    version: Option<u32>,
    skips: Option<Vec<Skip>>,
}

#[derive(Deserialize)]
struct Skip {
    /// From the root of the logic, wherever that is.
    path: PathBuf,
    solution_name: Option<String>,
    /// What earlier lists went by.
    solution_index: Option<i64>,
    #[serde(skip)]
    was_checked: AtomicBool,
    #[serde(skip)]
    was_found: AtomicBool,
}

impl Skip {
    fn covers(&self, finding: &Finding) -> bool {
        let is_named = finding
            .subject
            .as_ref()
            .is_some_and(|subject| match &self.solution_name {
                Some(name) => name.trim() == subject.name,
                None => self.solution_index == Some(subject.index),
            });
        is_named && EXCUSED.contains(&finding.diagnosis.rule)
    }
}

impl KnownBugs {
    pub fn parse(path: &Path, bytes: anyhow::Result<Vec<u8>>) -> anyhow::Result<Self> {
        let read = || {
            let bugs = parse_yaml::<Option<Self>>(&bytes?)?.unwrap_or_default();
            let version = bugs.version.unwrap_or(VERSION);
            anyhow::ensure!(
                version == VERSION,
                "it has version {version}, but this gemmsmith reads version {VERSION}"
            );
            if let Some(skip) = bugs
                .skips
                .iter()
                .flatten()
                .find(|skip| skip.solution_name.is_none() && skip.solution_index.is_none())
            {
                anyhow::bail!(
                    "the entry for {} has no `solution_name`",
                    skip.path.display()
                );
            }
            Ok(bugs)
        };
        read().with_context(|| format!("the known bugs {}", path.display()))
    }

    fn of(&self, path: &Path) -> impl Iterator<Item = &Skip> + use<'_> {
        let path = resolved(path);
        self.skips
            .iter()
            .flatten()
            .filter(move |skip| path.ends_with(skip.path.strip_prefix(".").unwrap_or(&skip.path)))
    }

    pub fn note_checked(&self, path: &Path) {
        self.of(path)
            .for_each(|skip| skip.was_checked.store(true, Relaxed));
    }

    pub fn sift(&self, path: &Path, findings: &mut Vec<Finding>) {
        // A custom kernel's solutions have its name, and their fault may lie in its file.
        let kernel = kernel_name(path);
        let mut names = self
            .skips
            .iter()
            .flatten()
            .flat_map(|skip| &skip.solution_name);
        if kernel.is_some_and(|kernel| names.any(|name| kernel == name.trim())) {
            findings.retain(|finding| !EXCUSED.contains(&finding.diagnosis.rule));
        }
        for skip in self.of(path) {
            let before = findings.len();
            findings.retain(|finding| !skip.covers(finding));
            skip.was_found.fetch_or(findings.len() < before, Relaxed);
        }
    }

    /// The entries whose file was checked in full, and had nothing to excuse.
    pub fn stale(&self, linter: &Linter) -> impl Iterator<Item = String> + use<'_> {
        let is_fully_checked = EXCUSED
            .iter()
            .all(|&rule| linter.runs(rule) || !rule.is_default());
        let stale = self.skips.iter().flatten().filter(move |skip| {
            is_fully_checked && skip.was_checked.load(Relaxed) && !skip.was_found.load(Relaxed)
        });
        stale.map(|skip| {
            let solution = skip
                .solution_name
                .clone()
                .or(skip.solution_index.map(|index| index.to_string()))
                .unwrap_or_default();
            format!(
                "a known bug is no longer found, so its entry can go: solution {} of {}",
                solution.escape_debug(),
                skip.path.display()
            )
        })
    }
}
