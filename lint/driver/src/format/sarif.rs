//! SARIF 2.1.0, written as the files come in.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, is_separator};

use gemmsmith_lint::{Finding, Rule};
use gemmsmith_schema::yaml::{Lines, Position};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json, to_string as quoted};

use super::{Checked, Printer};
use crate::{mark, paths};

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

/// The same for a finding wherever its lines move, and however its message is worded. `seen` counts
/// the file's earlier ones, so that repeats differ.
fn fingerprint(uri: &str, finding: &Finding, seen: &mut HashMap<String, usize>) -> String {
    let (rule, headline) = (finding.diagnosis.rule, &finding.diagnosis.headline);
    let solution = finding.subject.as_ref().map_or("", |subject| &subject.name);
    let parts = [uri, solution, rule.name(), &rule.particulars(headline)];
    let hash = mark::of(&parts.join("\n"), 10);
    let repeat = seen.entry(hash.clone()).or_default();
    *repeat += 1;
    format!("{hash}:{repeat}")
}

fn fixes(uri: &str, finding: &Finding, bytes: &[u8]) -> Value {
    let replacement = |(replaced, text): (std::ops::Range<usize>, &str)| {
        let start = match bytes.get(finding.span.start()..replaced.start) {
            Some(between) => finding.position.after(between),
            None => position_before(finding, replaced.start, bytes),
        };
        let end = start.after(bytes.get(replaced).unwrap_or_default());
        let region = json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column });
        json!({ "deletedRegion": region, "insertedContent": { "text": text } })
    };
    // The last in the text goes first, so that none moves the place of a later one.
    let mut edits: Vec<_> = finding.edits().collect();
    edits.sort_by_key(|(replaced, _)| std::cmp::Reverse(replaced.start));
    let replacements: Vec<_> = edits.into_iter().map(replacement).collect();
    let description = match finding.diagnosis.replacement() {
        Some(text) => format!("Write `{text}`"),
        None => "Repair it as `--fix --unsafe-fixes` does".to_owned(),
    };
    let change = json!({ "artifactLocation": { "uri": uri }, "replacements": replacements });
    json!([{ "description": { "text": description }, "artifactChanges": [change] }])
}

/// Counts back from the finding, since a file can be long and have many.
fn position_before(finding: &Finding, offset: usize, bytes: &[u8]) -> Position {
    let start = memchr::memrchr2(b'\n', b'\r', &bytes[..offset]).map_or(0, |at| at + 1);
    let mut lines = Lines::new(&bytes[start..]);
    let column = lines.position(offset - start).column;
    let lines_between = lines.position(finding.span.start() - start).line - 1;
    Position {
        line: finding.position.line.saturating_sub(lines_between).max(1),
        column,
    }
}

impl Printer for Sarif {
    fn file(&mut self, checked: &Checked, out: &mut dyn Write) -> io::Result<()> {
        let (uri, mut seen) = (uri(&checked.path), HashMap::new());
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
                 {{\"artifactLocation\":{{\"uri\":\"{uri}\"}},\"region\":{{\"startLine\":{},\"startColumn\":{}}}}}}}],\
                 \"partialFingerprints\":{{\"gemmsmith/v1\":\"{}\"}}",
                diagnosis.rule.name(),
                diagnosis.rule as usize,
                diagnosis.severity.name(),
                quoted(&diagnosis.message)?,
                at.line,
                at.column,
                fingerprint(&uri, finding, &mut seen)
            )?;
            if diagnosis.is_fixable() {
                write!(out, ",\"fixes\":{}", fixes(&uri, finding, &checked.bytes))?;
            }
            write!(out, "}}")?;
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
