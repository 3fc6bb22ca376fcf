//! Workflow commands, which GitHub Actions shows as annotations on a pull request.

use std::io::{self, Write};

use super::{Checked, Printer};
use crate::files;

pub struct Github;

fn escape(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

impl Printer for Github {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        let path = escape(&files::shorten(checked.path.clone()).to_string_lossy())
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
