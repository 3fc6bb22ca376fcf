//! JUnit XML: a suite for each file, and a case for each finding. Only errors fail.

use std::io::{self, Write};

use gemmsmith_lint::Severity;

use super::{Checked, Printer};

#[derive(Default)]
pub struct Junit {
    has_begun: bool,
}

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let text = text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    );
    gemmsmith_text::html::escape_content(&text).replace('"', "&quot;")
}

impl Junit {
    fn begin(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if !std::mem::replace(&mut self.has_begun, true) {
            writeln!(
                out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gemmsmith\">"
            )?;
        }
        Ok(())
    }
}

impl Printer for Junit {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        self.begin(out)?;
        let path = escape(&checked.path.to_string_lossy());
        let tests = checked.findings.len().max(1);
        let failures = checked
            .findings
            .iter()
            .filter(|finding| finding.diagnosis.severity == Severity::Error)
            .count();
        writeln!(
            out,
            r#"  <testsuite name="{path}" tests="{tests}" failures="{failures}" errors="0">"#
        )?;
        if checked.findings.is_empty() {
            writeln!(out, r#"    <testcase name="lint" classname="{path}"/>"#)?;
        }
        for finding in &checked.findings {
            let (line, column) = (finding.position.line, finding.position.column);
            let (rule, message) = (
                finding.diagnosis.rule.name(),
                escape(&finding.diagnosis.message),
            );
            write!(
                out,
                r#"    <testcase name="{rule} at {line}:{column}" classname="{path}" file="{path}" line="{line}">"#
            )?;
            match finding.diagnosis.severity {
                Severity::Error => write!(
                    out,
                    r#"<failure type="{rule}" message="{message}">{path}:{line}:{column}: {message}</failure>"#
                )?,
                Severity::Warning => write!(out, "<system-out>warning: {message}</system-out>")?,
            }
            writeln!(out, "</testcase>")?;
        }
        writeln!(out, "  </testsuite>")
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.begin(out)?;
        writeln!(out, "</testsuites>")
    }
}
