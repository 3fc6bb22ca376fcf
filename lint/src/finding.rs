//! What a rule reports.

use std::borrow::Cow;
use std::sync::Arc;

use gemmsmith_schema::yaml::{Position, Span};

use crate::Rule;
use crate::fix::Edit;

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

    pub(crate) fn error_if(breaks_something: bool) -> Self {
        if breaks_something {
            Self::Error
        } else {
            Self::Warning
        }
    }
}

/// A fault at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The bytes to blame.
    pub span: Span,
    /// Where they begin.
    pub position: Position,
    /// What is wrong. Repeats of one fault share this, since a file can hold a million.
    pub diagnosis: Arc<Diagnosis>,
    /// The solution that it lies in.
    pub subject: Option<Arc<Subject>>,
}

/// A solution, as lists of accepted findings name it.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subject {
    /// Its `SolutionNameMin`, else its kernel's name; empty if it has neither.
    pub name: String,
    /// Its `SolutionIndex`, else its position.
    pub index: i64,
}

/// What is wrong, wherever it occurs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The rule that found it.
    pub rule: Rule,
    /// How bad it is.
    pub severity: Severity,
    /// The fault in a few words, with no line, position or count. Findings with one headline are
    /// grouped, and baselines store its [particulars](Rule::particulars).
    pub headline: String,
    /// The particulars of this occurrence.
    pub detail: Option<String>,
    /// What the fault leads to.
    pub consequence: Option<Cow<'static, str>>,
    /// Everything on one line.
    pub message: String,
    /// The edits that repair it, all or none of which are made. Empty unless this run may make them.
    pub(crate) fix: Vec<Edit>,
    /// Whether the repair could change what a build does, so that it has to be asked for.
    pub fix_is_unsafe: bool,
    /// The custom kernel that it is about, where another file names one.
    pub kernel: Option<String>,
    /// How bad its rule holds it to be, whatever the settings make of that.
    pub own_severity: Severity,
    /// Whether it is a wrong type that reaches no runtime, and that a safe repair converts.
    pub is_latent: bool,
    /// Whether it is a wrong type whose value has no equal in the right one.
    pub is_unconvertible: bool,
}

impl Diagnosis {
    pub(crate) fn new(rule: Rule, severity: Severity, headline: impl Into<String>) -> Self {
        let headline = headline.into();
        Self {
            rule,
            severity,
            message: headline.clone(),
            headline,
            detail: None,
            consequence: None,
            fix: Vec::new(),
            fix_is_unsafe: false,
            kernel: None,
            own_severity: severity,
            is_latent: false,
            is_unconvertible: false,
        }
    }

    pub(crate) fn error(rule: Rule, headline: impl Into<String>) -> Self {
        Self::new(rule, Severity::Error, headline)
    }

    pub(crate) fn warning(rule: Rule, headline: impl Into<String>) -> Self {
        Self::new(rule, Severity::Warning, headline)
    }

    pub(crate) fn detail(mut self, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        self.message.extend([": ", &detail]);
        self.detail = Some(detail);
        self
    }

    /// Adds to the particulars.
    pub(crate) fn note(mut self, note: &str) -> Self {
        let detail = match self.detail.take() {
            Some(detail) => format!("{detail} ({note})"),
            None => note.to_owned(),
        };
        self.message.clone_from(&self.headline);
        match self.consequence.take() {
            Some(consequence) => self.detail(detail).so(consequence),
            None => self.detail(detail),
        }
    }

    pub(crate) fn so(mut self, consequence: impl Into<Cow<'static, str>>) -> Self {
        let consequence = consequence.into();
        self.message.extend(["; ", &consequence]);
        self.consequence = Some(consequence);
        self
    }

    /// Repairs it by writing `text`, if there is one, in place of the blamed bytes.
    pub(crate) fn fix(self, text: Option<String>) -> Self {
        Self {
            fix: Vec::from_iter(text.map(Edit::of_blamed)),
            ..self
        }
    }

    /// As [`Self::fix`], for a repair that could change what a build does.
    pub(crate) fn unsafe_fix(self, text: Option<String>) -> Self {
        self.unsafe_edits(text.map(Edit::of_blamed))
    }

    /// As [`Self::fix`], for a repair that edits any bytes.
    pub(crate) fn edits(self, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self {
            fix: Vec::from_iter(edits),
            ..self
        }
    }

    /// As [`Self::unsafe_fix`], for a repair that edits any bytes.
    pub(crate) fn unsafe_edits(self, edits: impl IntoIterator<Item = Edit>) -> Self {
        let fix = Vec::from_iter(edits);
        Self {
            fix_is_unsafe: !fix.is_empty(),
            fix,
            ..self
        }
    }

    /// Whether this run can repair it.
    pub fn is_fixable(&self) -> bool {
        !self.fix.is_empty()
    }

    /// What the repair writes in place of the blamed bytes, if that is all that it does.
    pub fn replacement(&self) -> Option<&str> {
        match &self.fix[..] {
            [only] => only.replacement(),
            _ => None,
        }
    }
}

impl Finding {
    /// The position after the blamed bytes, in the file's `bytes`. It is worked out on demand, since
    /// a run can have a million findings and few readers ask.
    pub fn end(&self, bytes: &[u8]) -> Position {
        self.position
            .after(bytes.get(self.span.range()).unwrap_or_default())
    }

    /// [`locate`](crate::locate) works out the position once a file's findings are in order.
    pub(crate) fn new(span: Span, diagnosis: impl Into<Arc<Diagnosis>>) -> Self {
        Self {
            span,
            position: Position { line: 1, column: 1 },
            diagnosis: diagnosis.into(),
            subject: None,
        }
    }
}
