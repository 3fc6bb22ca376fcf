//! Running the rules on one file.

use std::path::Path;

use gemmsmith_schema::yaml::{self, Lines};
use gemmsmith_schema::{File, FileKind};

use crate::rules::{type_mismatch, unreadable, yaml_syntax};
use crate::{Finding, Rule};

/// Whether a search of a folder should take this file.
pub fn is_lintable(path: &Path) -> bool {
    has_extension(path, &["yaml", "yml", "s"])
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|each| own.eq_ignore_ascii_case(each)))
}

/// A choice of rules.
pub struct Linter {
    rules: Vec<Rule>,
}

impl Linter {
    /// A linter that reports the findings of `rules`.
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Self {
        Self {
            rules: rules.into_iter().collect(),
        }
    }

    /// The findings in a file's bytes, in the order of the text.
    pub fn check(&self, path: &Path, bytes: &[u8]) -> Vec<Finding> {
        let mut findings = Vec::new();
        match read(path, bytes) {
            Ok(file) if self.rules.contains(&Rule::TypeMismatch) => {
                type_mismatch::check(&file, &mut findings)
            }
            Ok(_) => {}
            Err(finding) => findings.push(finding),
        }
        // A value that aliases lead to is reached more than once.
        findings.sort_by_key(|finding| finding.span);
        findings.dedup();
        let mut lines = Lines::new(bytes);
        for finding in &mut findings {
            finding.position = lines.position(finding.span.start());
        }
        findings
    }

    /// The finding for a file that could not be opened.
    pub fn unreadable(cause: &dyn std::fmt::Display) -> Finding {
        unreadable::finding(yaml::Error::new(yaml::Span::default(), cause.to_string()))
    }
}

/// A file that cannot be read is reported whatever the choice of rules: silence would claim that it
/// passed them.
fn read<'t>(path: &Path, bytes: &'t [u8]) -> Result<File<'t>, Finding> {
    let is_assembly = has_extension(path, &["s"]);
    let has_metadata = || memchr::memmem::find(bytes, b".amdgpu_metadata").is_some();
    let text = match yaml::decode(bytes) {
        Ok(text) => text,
        // Another processor's assembly, in whatever 8-bit encoding, holds no YAML.
        Err(_) if is_assembly && !has_metadata() && !bytes.contains(&0) => "",
        Err(error) => return Err(unreadable::finding(error)),
    };
    let file = if is_assembly {
        File::assembly(text)
    } else {
        File::yaml(text)
    };
    let is_known = file.as_ref().is_ok_and(|file| file.kind != FileKind::Other);
    let file = match is_known || has_extension(path, &["yaml", "yml"]) || !has_metadata() {
        true => file,
        false => File::assembly(text),
    };
    file.and_then(|file| file.dangling_alias().map_or(Ok(file), Err))
        .map_err(yaml_syntax::finding)
}
