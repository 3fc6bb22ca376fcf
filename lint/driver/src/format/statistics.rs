//! How many findings each rule has, in place of the findings.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::PathBuf;

use gemmsmith_lint::{Rule, Severity};
use gemmsmith_text::grouped;
use serde_json::json;

use super::{Checked, Printer};

#[derive(Default)]
pub struct Statistics {
    as_json: bool,
    rows: BTreeMap<(Severity, Rule), Row>,
}

#[derive(Default)]
struct Row {
    findings: u64,
    fixable: u64,
    files: HashSet<PathBuf>,
}

impl Statistics {
    pub fn as_json() -> Self {
        Self {
            as_json: true,
            ..Self::default()
        }
    }
}

impl Printer for Statistics {
    fn file(&mut self, checked: &Checked, _: &mut dyn Write) -> io::Result<()> {
        let key = |finding: &gemmsmith_lint::Finding| {
            (finding.diagnosis.severity, finding.diagnosis.rule)
        };
        for run in checked.findings.chunk_by(|a, b| key(a) == key(b)) {
            let row = self.rows.entry(key(&run[0])).or_default();
            row.findings += run.len() as u64;
            row.fixable += run
                .iter()
                .filter(|finding| finding.diagnosis.is_fixable())
                .count() as u64;
            row.files.insert(checked.path.clone());
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut rows: Vec<_> = self.rows.iter().collect();
        rows.sort_by_key(|((severity, _), row)| (*severity, Reverse(row.findings)));
        if self.as_json {
            let object = |((severity, rule), row): (&(Severity, Rule), &Row)| json!({ "rule": rule.name(), "severity": severity.name(), "count": row.findings, "files": row.files.len(), "fixable": row.fixable });
            return writeln!(
                out,
                "{:#}",
                rows.into_iter().map(object).collect::<serde_json::Value>()
            );
        }
        if !rows.is_empty() {
            writeln!(
                out,
                "{:>10} {:>7} {:>10}  severity  rule",
                "findings", "files", "fixable"
            )?;
        }
        rows.iter().try_for_each(|((severity, rule), row)| {
            let [findings, files, fixable] =
                [row.findings, row.files.len() as u64, row.fixable].map(grouped);
            writeln!(
                out,
                "{findings:>10} {files:>7} {fixable:>10}  {:8}  {}",
                severity.name(),
                rule.name()
            )
        })
    }
}
