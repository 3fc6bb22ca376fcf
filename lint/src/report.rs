//! Collecting one file's findings, and quoting its text in them.

use std::sync::Arc;

use gemmsmith_schema::Format;
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml::{Node, Span};

use crate::{Diagnosis, Finding, Linter, Rule};

/// The most of a value that a message quotes.
const QUOTED_CHARS: usize = 40;
/// The most of a name; those of kernels are long.
const NAME_CHARS: usize = 200;

pub(crate) struct Report<'l> {
    linter: &'l Linter,
    pub findings: Vec<Finding>,
}

impl<'l> Report<'l> {
    pub fn new(linter: &'l Linter) -> Self {
        Self {
            linter,
            findings: Vec::new(),
        }
    }

    pub fn runtime(&self) -> Option<Format> {
        self.linter.runtime
    }

    pub fn overlay(&self) -> &'l Overlay {
        &self.linter.overlay
    }

    pub fn wants(&self, rule: Rule) -> bool {
        self.linter.runs(rule)
    }

    pub fn add(&mut self, span: Span, diagnosis: Diagnosis) {
        if self.wants(diagnosis.rule) {
            self.insist(span, diagnosis);
        }
    }

    /// Adds a finding whatever the choice of rules.
    pub fn insist(&mut self, span: Span, diagnosis: Diagnosis) {
        let diagnosis = self.linter.adjust(diagnosis);
        let shared = match self.findings.last() {
            Some(last) if *last.diagnosis == diagnosis => Arc::clone(&last.diagnosis),
            _ => Arc::new(diagnosis),
        };
        self.findings.push(Finding::new(span, shared));
    }

    /// A diagnosis to be added many times with [`Self::repeat`].
    pub fn share(&self, diagnosis: Diagnosis) -> Arc<Diagnosis> {
        Arc::new(self.linter.adjust(diagnosis))
    }

    pub fn repeat(&mut self, span: Span, diagnosis: &Arc<Diagnosis>) {
        self.findings
            .push(Finding::new(span, Arc::clone(diagnosis)));
    }
}

fn clip(text: &str, limit: usize) -> String {
    let mut shown: String = text
        .chars()
        .take_while(|letter| !letter.is_control())
        .take(limit)
        .collect();
    if shown.len() < text.len() {
        shown.push_str("...");
    }
    shown
}

/// The start of a value as it is written, safe to print.
pub(crate) fn quote(node: Node<'_>) -> String {
    clip(node.source(), QUOTED_CHARS)
}

/// A name from a file, safe to print.
pub(crate) fn name(text: &str) -> String {
    clip(text, NAME_CHARS)
}

/// Where to point at a node: a map spans many lines, so its first key stands for it.
pub(crate) fn head(node: Node<'_>) -> Span {
    node.entries()
        .and_then(|mut entries| entries.next())
        .map_or(node.span(), |(key, _)| key.span())
}

/// `text` as the repair of a scalar, if replacing its bytes changes nothing else.
pub(crate) fn rewrite(node: Node<'_>, text: impl ToString) -> Option<String> {
    (node.is_rewritable() && !node.source().is_empty()).then(|| text.to_string())
}
