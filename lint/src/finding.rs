//! What a rule reports.

use std::sync::Arc;

use gemmsmith_schema::yaml::{Position, Span};

use crate::Rule;

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Breaks a build, a load or a result.
    Error,
    /// Drift or untidiness.
    Warning,
}

impl Severity {
    /// The name in output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// A fault at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The bytes to blame, which a fix replaces.
    pub span: Span,
    /// Where they begin.
    pub position: Position,
    /// What is wrong. Repeats of one fault share this, since a file can hold a million.
    pub diagnosis: Arc<Diagnosis>,
}

/// What is wrong, wherever it occurs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The rule that found it.
    pub rule: Rule,
    /// How bad it is.
    pub severity: Severity,
    /// The fault in a few words. Findings with one headline are grouped.
    pub headline: String,
    /// What the fault leads to.
    pub consequence: Option<&'static str>,
    /// Everything on one line.
    pub message: String,
    /// The text that repairs it.
    pub replacement: Option<String>,
}

impl Diagnosis {
    pub(crate) fn error(rule: Rule, message: String) -> Self {
        Self {
            rule,
            severity: Severity::Error,
            headline: message.clone(),
            consequence: None,
            message,
            replacement: None,
        }
    }
}

impl Finding {
    /// The linter works out the position once a file's findings are in order.
    pub(crate) fn new(span: Span, diagnosis: impl Into<Arc<Diagnosis>>) -> Self {
        Self {
            span,
            position: Position { line: 1, column: 1 },
            diagnosis: diagnosis.into(),
        }
    }
}
