//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Checked, Printer};
use crate::paths::{self, resolved};

pub struct Github;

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

impl Printer for Github {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        if checked.findings.is_empty() {
            return Ok(());
        }
        let path = escape(&from_workspace(&checked.path).to_string_lossy())
            .replace(':', "%3A")
            .replace(',', "%2C");
        checked.findings.iter().try_for_each(|finding| {
            let (at, diagnosis) = (finding.position, &finding.diagnosis);
            let (severity, rule) = (diagnosis.severity.name(), diagnosis.rule.name());
            writeln!(
                out,
                "::{severity} file={path},line={},col={},title={rule}::{}",
                at.line,
                at.column,
                escape(&diagnosis.message)
            )
        })
    }
}
