//! What a run uses of a baseline: which files have moved, and which entries are stale.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use gemmsmith_lint::{Finding, Linter, Rule};
use gemmsmith_text::{count, printable};

use super::entry::{Entry, sum};
use super::{Baseline, Coverage};
use crate::check::Checked;
use crate::paths::shorten;

/// The likeliest forerunners that are tried for a file.
const TRIED: usize = 32;
/// The files whose stale entries get a line.
const LISTED: usize = 5;

/// It takes the files in their order, so what it finds does not depend on the threads.
pub struct Ledger<'b> {
    baseline: &'b Baseline,
    /// What a file that is gone had of one rule passes to one file only, so a copy's faults are new.
    claimed: HashSet<(&'b str, Rule)>,
    moved: HashSet<String>,
    /// By entry, for those that are gone and those that were checked whole.
    used: BTreeMap<&'b str, usize>,
}

/// Whether a run of `linter` would have found a fault of `rule`.
pub(super) fn was_run(rule: Option<Rule>, linter: &Linter) -> bool {
    rule.is_some_and(|rule| linter.runs(rule) || rule.always_runs())
}

impl<'b> Ledger<'b> {
    pub fn new(baseline: &'b Baseline) -> Self {
        Self {
            baseline,
            claimed: HashSet::new(),
            moved: HashSet::new(),
            used: BTreeMap::new(),
        }
    }

    /// Notes what the file's own entry accepted, and takes away what others do.
    pub fn take(&mut self, checked: &mut Checked, coverage: Coverage) {
        let name = self.baseline.name_of(&checked.path);
        if let Some((name, _)) = self.baseline.files.get_key_value(&name) {
            if coverage == Coverage::Whole {
                self.used.entry(name).or_default();
            }
            (self.used.entry(name)).and_modify(|used| *used += checked.in_baseline.len());
        }
        let before = checked.findings.len();
        let inherited = self.sift(&checked.path, &checked.bytes, &mut checked.findings);
        checked.in_baseline.extend(inherited);
        checked.accepted += before - checked.findings.len();
    }

    /// Takes away the findings that are accepted under the file's earlier path, which it gives, or
    /// in a kernel.
    pub fn sift(&mut self, path: &Path, bytes: &[u8], findings: &mut Vec<Finding>) -> Vec<Finding> {
        if findings.is_empty() {
            return Vec::new();
        }
        let name = self.baseline.name_of(path);
        let forerunners = self.baseline.forerunners(&name, bytes);
        let mut inherited = Vec::new();
        if !forerunners.is_empty() {
            for rule in BTreeSet::from_iter(findings.iter().map(|finding| finding.diagnosis.rule)) {
                inherited.extend(self.claim(rule, &forerunners, findings));
            }
        }
        if !inherited.is_empty() {
            self.moved.insert(name);
        }
        findings.retain(|finding| !self.baseline.is_accepted_in_kernel(finding));
        inherited
    }

    /// Sibling chips' files are alike in name and text, so the one whose faults fit best is taken.
    fn claim(
        &mut self,
        rule: Rule,
        forerunners: &[(&'b str, &Entry)],
        findings: &mut Vec<Finding>,
    ) -> Vec<Finding> {
        let is_of_rule = |finding: &Finding| finding.diagnosis.rule == rule;
        let free = (forerunners.iter())
            .filter(|(old, _)| !self.claimed.contains(&(*old, rule)))
            .map(|(old, entry)| (*old, entry, entry.total(|each| each == Some(rule))))
            .filter(|(.., total)| *total > 0);
        let (mut best, mut best_fit) = (None, (0, Reverse(0)));
        for (old, entry, total) in free.take(TRIED) {
            let verdicts = entry.accepts(
                findings.iter().filter(|each| is_of_rule(each)),
                self.baseline.naming,
            );
            let accepted = verdicts.iter().filter(|&&is_accepted| is_accepted).count();
            let is_exact = accepted == total && accepted == verdicts.len();
            if (accepted, Reverse(total)) > best_fit {
                (best, best_fit) = (Some((old, verdicts)), (accepted, Reverse(total)));
            }
            if is_exact {
                break;
            }
        }
        let Some((old, verdicts)) = best else {
            return Vec::new();
        };
        self.claimed.insert((old, rule));
        *self.used.entry(old).or_default() += best_fit.0;
        let mut verdicts = verdicts.into_iter();
        (findings.extract_if(.., |each| is_of_rule(each) && verdicts.next() == Some(true)))
            .collect()
    }

    /// Sentences on what is out of date. `reaches` tells whether the run would have met a file that
    /// is gone, had it only moved.
    pub fn remarks(&self, linter: &Linter, reaches: &dyn Fn(&Path) -> bool) -> Vec<String> {
        let Baseline {
            path,
            folder,
            files,
            gone,
            ..
        } = self.baseline;
        let checked = files
            .iter()
            .filter(|(name, _)| self.used.contains_key(name.as_str()));
        let stale: Vec<_> = (checked
            .chain(gone.iter().filter(|(name, _)| reaches(&folder.join(name)))))
        .map(|(name, entry)| {
            let used = self.used.get(name.as_str()).copied().unwrap_or(0);
            (
                name,
                entry
                    .total(|rule| was_run(rule, linter))
                    .saturating_sub(used),
            )
        })
        .filter(|(_, unused)| *unused > 0)
        .collect();
        let path = printable(&shorten(path.clone()).to_string_lossy());
        let mut remarks = Vec::new();
        if !self.moved.is_empty() {
            remarks.push(format!(
                "{path} knows {} by an earlier path; `--prune-baseline` brings it up to date",
                count(self.moved.len(), "file")
            ));
        }
        if !stale.is_empty() {
            let mut remark = format!(
                "{path} is stale: {} in {} no longer found; `--prune-baseline` drops what is stale",
                count(
                    sum(stale.iter().map(|(_, unused)| *unused)),
                    "accepted finding"
                ),
                count(stale.len(), "file"),
            );
            for (name, unused) in stale.iter().take(LISTED) {
                let state = if gone.contains_key(*name) {
                    ", which is gone"
                } else {
                    ""
                };
                remark += &format!("\n  {unused} in {}{state}", printable(name));
            }
            if stale.len() > LISTED {
                remark += "\n  ...";
            }
            remarks.push(remark);
        }
        remarks
    }
}
