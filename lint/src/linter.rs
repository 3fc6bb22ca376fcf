//! Running the rules on one file.

use std::ffi::OsStr;
use std::path::Path;

use gemmsmith_library::installed::name::is_code_object;
use gemmsmith_library::{is_library, overrides, verify};
use gemmsmith_schema::Format;
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml::{self, Document, Lines, Node, Span};
use gemmsmith_schema::{Family, File, FileKind};

use crate::facts::placement::Placement;
use crate::report::Report;
use crate::rules::{
    dropped_part, logic_alias, merge_conflict, stray_file, truncated_file, unreadable, yaml_syntax,
};
use crate::walk::Walk;
use crate::{
    Diagnosis, Facts, Finding, Kernels, Rule, Severity, TunedFor, libraries, passes, tuned,
};

/// Whether a search of a folder should read this file.
pub fn is_lintable(path: &Path) -> bool {
    is_yaml(path) || is_assembly(path) || is_library(path)
}

/// Whether this file is named as a product of a build is, and so holds no text.
pub fn is_binary(path: &Path) -> bool {
    is_library(path) || is_code_object(path)
}

/// Whether this file is named as YAML is.
pub fn is_yaml(path: &Path) -> bool {
    has_extension(path, &["yaml", "yml"])
}

/// Whether this file is named as assembly is.
pub fn is_assembly(path: &Path) -> bool {
    has_extension(path, &["s"])
}

/// The name by which logic knows the kernel in this file, if it is assembly.
pub fn kernel_name(path: &Path) -> Option<&OsStr> {
    path.file_stem().filter(|_| is_assembly(path))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|each| own.eq_ignore_ascii_case(each)))
}

/// A choice of rules, and what they know beyond the file at hand.
pub struct Linter {
    enabled: [bool; Rule::ALL.len()],
    severities: [Option<Severity>; Rule::ALL.len()],
    /// Whether findings carry the repairs that could change what a build does.
    pub unsafe_fixes: bool,
    /// Parameters that the model lacks, or types otherwise.
    pub overlay: Overlay,
    /// The custom kernels that solutions may name.
    pub kernels: Kernels,
    /// The format that logic and built libraries are held to. Without one, a library is held to that
    /// whose keys it has.
    pub runtime: Option<Format>,
    /// What override files and TunableOp's CSV are held to.
    pub tuned_for: TunedFor,
}

/// What one file gave.
#[derive(Default)]
#[non_exhaustive]
pub struct Examined {
    /// Its findings, in the order of the text.
    pub findings: Vec<Finding>,
    /// What the rules across files need to know of it.
    pub facts: Option<Facts>,
    /// Whether it is of no kind that any rule looks at.
    pub is_unknown: bool,
}

impl Linter {
    /// A linter that reports the findings of `rules`.
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Self {
        let mut enabled = [false; Rule::ALL.len()];
        rules
            .into_iter()
            .for_each(|rule| enabled[rule as usize] = true);
        Self {
            enabled,
            severities: [None; Rule::ALL.len()],
            unsafe_fixes: false,
            overlay: Overlay::default(),
            kernels: Kernels::default(),
            runtime: None,
            tuned_for: TunedFor::default(),
        }
    }

    /// Gives all of a rule's findings one severity.
    pub fn set_severity(&mut self, rule: Rule, severity: Severity) {
        self.severities[rule as usize] = Some(severity);
    }

    /// Whether a rule is among the chosen.
    pub fn runs(&self, rule: Rule) -> bool {
        self.enabled[rule as usize]
    }

    pub(crate) fn adjust(&self, mut diagnosis: Diagnosis) -> Diagnosis {
        diagnosis.severity = self.severities[diagnosis.rule as usize].unwrap_or(diagnosis.severity);
        if diagnosis.fix_is_unsafe && !self.unsafe_fixes {
            diagnosis.fix.clear();
        }
        diagnosis
    }

    /// The findings in a file's bytes, in the order of the text.
    pub fn check(&self, path: &Path, bytes: &[u8]) -> Vec<Finding> {
        self.examine(path, bytes).findings
    }

    /// As [`Self::check`], with the facts for a [`Tree`](crate::Tree).
    pub fn examine(&self, path: &Path, bytes: &[u8]) -> Examined {
        let mut report = Report::new(self);
        if is_binary(path) {
            let verified = verify::file(path, bytes, self.runtime);
            verified
                .findings
                .iter()
                .for_each(|finding| libraries::report(finding, &mut report));
            return Examined {
                findings: report.findings,
                is_unknown: verified.summary.is_other_data(),
                facts: Some(Facts::library(verified.summary)),
            };
        }
        let mut examined = Examined::default();
        if !is_lintable(path)
            && let Some(table) = overrides::table_of(bytes)
        {
            match yaml::decode(bytes) {
                Ok(text) if merge_conflict::check(text, &mut report) => {}
                Ok(text) => tuned::check(text, table, &self.tuned_for, &mut report),
                Err(error) => unreadable::report(error, &mut report),
            }
        } else if let Some((text, file)) = self.read(path, bytes, &mut report) {
            examined.facts = self.apply_rules(path, text, &file, &mut report);
            // Nearly any prose is one long scalar to YAML.
            let is_nested = |root: Node<'_>| root.entries().is_some() || root.items().is_some();
            examined.is_unknown =
                !is_yaml(path) && report.findings.is_empty() && !file.roots().any(is_nested);
        }
        examined.findings = report.findings;
        locate(&mut examined.findings, bytes);
        examined
    }

    /// The finding for a file that could not be opened.
    pub fn unreadable(&self, path: &Path, cause: &dyn std::fmt::Display) -> Vec<Finding> {
        // Anything may be called `.dat`, and be of any size.
        if is_library(path)
            && !path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"Tensile"))
        {
            return Vec::new();
        }
        let mut report = Report::new(self);
        unreadable::report(
            yaml::Error::new(Span::default(), cause.to_string()),
            &mut report,
        );
        report.findings
    }

    /// The finding for a file of which [`is_stray`](crate::is_stray) holds.
    pub fn stray(&self) -> Vec<Finding> {
        let mut report = Report::new(self);
        stray_file::report(&mut report);
        report.findings
    }

    fn apply_rules(
        &self,
        path: &Path,
        text: &str,
        file: &File<'_>,
        report: &mut Report<'_>,
    ) -> Option<Facts> {
        if file.kind == FileKind::TensileLogic {
            let mut walk = Walk::new(file.kind, &self.overlay);
            return passes::tensile_logic(path, file, &self.kernels, &mut walk, report);
        }
        // A config need not name anything that tells whose it is.
        let is_for_tensile = self
            .runtime
            .is_some_and(|runtime| runtime.family == Family::Tensile);
        let kind = match file.kind {
            FileKind::Config if is_for_tensile => FileKind::TensileOther,
            kind => kind,
        };
        let mut walk = Walk::new(kind, &self.overlay);
        if kind == FileKind::Logic {
            logic_alias::check(file, report);
            return passes::logic(path, text, file, &self.kernels, &mut walk, report);
        }
        file.roots()
            .for_each(|root| walk.document(root, report, &mut |_, _| {}));
        match kind {
            FileKind::Config => passes::config(file, &self.kernels, report),
            FileKind::Kernel => passes::kernel(path, text, file, report),
            _ => {
                dropped_part::check_other(file, report);
                truncated_file::check_other(file, &Placement::of(path), report);
            }
        }
        None
    }

    /// A file that cannot be read is reported whatever the choice of rules: silence would claim
    /// that it passed them.
    fn read<'t>(
        &self,
        path: &Path,
        bytes: &'t [u8],
        report: &mut Report<'_>,
    ) -> Option<(&'t str, File<'t>)> {
        let has_metadata = || memchr::memmem::find(bytes, b".amdgpu_metadata").is_some();
        let text = match yaml::decode(bytes) {
            Ok(text) => text,
            // Another processor's assembly, in whatever 8-bit encoding, holds no YAML.
            Err(_) if is_assembly(path) && !has_metadata() && !bytes.contains(&0) => "",
            Err(error) => {
                unreadable::report(error, report);
                return None;
            }
        };
        // The scanner takes no conflict marker, which spares most files the search.
        let whole = Span::new(0, text.len());
        let scanned = (!is_assembly(path))
            .then(|| Document::scan(text, whole))
            .flatten();
        if scanned.is_none() && merge_conflict::check(text, report) {
            return None;
        }
        let is_regular = scanned.is_some();
        let file = match scanned {
            Some(document) => Ok(File::of(document)),
            None if is_assembly(path) => File::assembly(text),
            None => Document::parse_generally(text, whole).map(File::of),
        };
        let is_known = file.as_ref().is_ok_and(|file| file.kind != FileKind::Other);
        let file = match is_known || is_yaml(path) || !has_metadata() {
            true => file,
            false => File::assembly(text),
        };
        let is_for_libyaml =
            |file: &File<'_>| file.kind.is_logic() || file.kind == FileKind::Config;
        if !is_regular && file.as_ref().is_ok_and(is_for_libyaml) {
            yaml_syntax::check_with_libyaml(text, report);
        }
        file.and_then(|file| file.dangling_alias().map_or(Ok((text, file)), Err))
            .map_err(|error| yaml_syntax::report(error, text, report))
            .ok()
    }
}

/// Puts findings in the order of `bytes`, and works out their lines and columns.
pub fn locate(findings: &mut Vec<Finding>, bytes: &[u8]) {
    findings.sort_by_key(|finding| (finding.span, finding.diagnosis.rule));
    // A value that aliases lead to is reached more than once.
    findings.dedup();
    let mut lines = Lines::new(bytes);
    for finding in findings {
        finding.position = lines.position(finding.span.start());
    }
}
