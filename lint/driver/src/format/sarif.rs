//! SARIF 2.1.0, written as the files come in.

use std::io::{self, Write};
use std::path::{Path, is_separator};

use gemmsmith_lint::Rule;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{json, to_string as quoted};

use super::{Checked, Printer};
use crate::paths;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
/// All but the characters that RFC 3986 leaves unreserved.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

#[derive(Default)]
pub struct Sarif {
    has_results: bool,
}

fn begin(out: &mut dyn Write) -> io::Result<()> {
    let describe = |rule: &Rule| {
        let help = rule.explanation(1);
        json!({ "id": rule.name(), "shortDescription": { "text": rule.summary() }, "help": { "text": help, "markdown": help } })
    };
    let rules: Vec<_> = Rule::ALL.iter().map(describe).collect();
    let tool = json!({ "driver": { "name": "gemmsmith", "version": env!("CARGO_PKG_VERSION"), "rules": rules } });
    write!(
        out,
        r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{tool},"columnKind":"unicodeCodePoints","results":["#
    )
}

/// Relative to the working directory where it can be, as code scanning needs it.
fn uri(path: &Path) -> String {
    let path = paths::shorten(path.to_owned());
    let segments: Vec<_> = path
        .as_os_str()
        .as_encoded_bytes()
        .split(|&byte| is_separator(byte.into()))
        .map(|segment| percent_encode(segment, ESCAPED).to_string())
        .collect();
    let encoded = segments.join("/");
    if path.is_absolute() {
        format!("file://{encoded}")
    } else {
        encoded
    }
}

impl Printer for Sarif {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        let uri = uri(&checked.path);
        for finding in &checked.findings {
            if std::mem::replace(&mut self.has_results, true) {
                write!(out, ",")?
            } else {
                begin(out)?
            }
            let (at, diagnosis) = (finding.position, &finding.diagnosis);
            write!(
                out,
                "\n{{\"ruleId\":\"{}\",\"ruleIndex\":{},\"level\":\"{}\",\"message\":{{\"text\":{}}},\"locations\":[{{\"physicalLocation\":\
                 {{\"artifactLocation\":{{\"uri\":\"{uri}\"}},\"region\":{{\"startLine\":{},\"startColumn\":{}}}}}}}]}}",
                diagnosis.rule.name(),
                diagnosis.rule as usize,
                diagnosis.severity.name(),
                quoted(&diagnosis.message)?,
                at.line,
                at.column
            )?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if !self.has_results {
            begin(out)?;
        }
        writeln!(out, "\n]}}]}}")
    }
}
