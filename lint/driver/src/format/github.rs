//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::collections::{BinaryHeap, HashMap};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gemmsmith_lint::{Rule, Severity};
use gemmsmith_text::count;

use super::{Checked, Printer};
use crate::paths::{self, resolved};

pub struct Github {
    limit: usize,
    /// The best so far, with the first to give way on top.
    kept: BinaryHeap<(Rank, String)>,
    /// How often each rule has spoken of each key.
    repeats: HashMap<Rule, HashMap<String, usize>>,
    findings: usize,
}

/// Every kind of fault gets an annotation before any gets a second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    repeat: usize,
    severity: Severity,
    is_latent: bool,
    number: usize,
}

fn escape(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

/// GitHub reads a path from the top of the checkout, whatever a step's working directory.
fn from_workspace(path: &Path) -> PathBuf {
    let below = || {
        let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?)
            .canonicalize()
            .ok()?;
        Some(resolved(path).strip_prefix(workspace).ok()?.to_owned())
    };
    below().unwrap_or_else(|| paths::shorten(path.to_owned()))
}

impl Github {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            kept: BinaryHeap::new(),
            repeats: HashMap::new(),
            findings: 0,
        }
    }
}

impl Printer for Github {
    fn file(&mut self, checked: &Checked, _: &mut dyn Write) -> io::Result<()> {
        if checked.findings.is_empty() {
            return Ok(());
        }
        let path = escape(&from_workspace(&checked.path).to_string_lossy())
            .replace(':', "%3A")
            .replace(',', "%2C");
        for finding in &checked.findings {
            let (at, diagnosis) = (finding.position, &finding.diagnosis);
            let repeats = self.repeats.entry(diagnosis.rule).or_default();
            let repeat = match repeats.get_mut(diagnosis.key()) {
                Some(repeat) => repeat,
                None => repeats.entry(diagnosis.key().to_owned()).or_default(),
            };
            *repeat += 1;
            self.findings += 1;
            let rank = Rank {
                repeat: *repeat,
                severity: diagnosis.severity,
                is_latent: diagnosis.is_latent,
                number: self.findings,
            };
            if self.kept.len() == self.limit {
                if self.kept.peek().is_none_or(|(worst, _)| *worst < rank) {
                    continue;
                }
                self.kept.pop();
            }
            let command = format!(
                "::{} file={path},line={},col={},title={}::{}",
                diagnosis.severity.name(),
                at.line,
                at.column,
                diagnosis.rule.name(),
                escape(&diagnosis.message)
            );
            self.kept.push((rank, command));
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        // GitHub shows only the first few of a step.
        let mut kept = std::mem::take(&mut self.kept).into_vec();
        kept.sort_unstable_by_key(|(rank, _)| (rank.severity, rank.is_latent, rank.number));
        for (_, command) in &kept {
            writeln!(out, "{command}")?;
        }
        if self.findings > kept.len() {
            writeln!(
                out,
                "::notice title=gemmsmith::Not annotated: {}. `gemmsmith lint --format concise` lists all.",
                count(self.findings - kept.len(), "more finding")
            )?;
        }
        Ok(())
    }
}
