//! ## What it does
//! Checks each value of logic, configs and kernel metadata against its key's type. Bool, int and
//! float are three types. The fix converts a value only when nothing is lost.
//!
//! ## Why
//! Upstream's builder copies many values into the library with the type that YAML gave them, and
//! the runtime's loader answers a wrong one with `std::bad_cast`. Newer builders reject the rest.
//!
//! ## Bad
//! ```yaml
//! GlobalSplitUCoalesced: 0
//! GlobalReadPerMfma: 1
//! ```
//!
//! ## Good
//! ```yaml
//! GlobalSplitUCoalesced: false
//! GlobalReadPerMfma: 1.0
//! ```

use std::collections::HashMap;
use std::sync::Arc;

use gemmsmith_schema::check::{self, Mismatch};
use gemmsmith_schema::keys::{KernelArgument, KernelInfo, KernelMetadata, ProblemType};
use gemmsmith_schema::yaml::Scalar;
use gemmsmith_schema::{File, FileKind, Keys, Type, WrongType};

use crate::{Diagnosis, Finding, Rule, Severity};

/// The most of a value that a message quotes.
const QUOTED_CHARS: usize = 40;

pub(crate) fn check(file: &File<'_>, findings: &mut Vec<Finding>) {
    let Some(shape) = file.kind.shape() else {
        return;
    };
    let mut known: HashMap<_, Arc<Diagnosis>> = HashMap::new();
    for root in file.roots() {
        check::mismatches(root, shape, &mut |mismatch| {
            let Mismatch {
                node,
                found,
                shape,
                place,
            } = mismatch;
            let place = (
                place.name.as_ptr(),
                place.scope.as_ptr(),
                std::ptr::from_ref(shape),
            );
            let value = (
                node.text().map(|_| node.source()),
                found,
                node.is_rewritable(),
            );
            let diagnosis = known
                .entry((place, value))
                .or_insert_with(|| diagnose(&mismatch, file.kind).into());
            findings.push(Finding::new(node.span(), Arc::clone(diagnosis)));
        });
    }
}

fn diagnose(mismatch: &Mismatch<'_>, kind: FileKind) -> Diagnosis {
    let headline = mismatch.to_string();
    let replacement = mismatch
        .converted()
        .filter(|_| mismatch.node.is_rewritable())
        .and_then(spell);
    let consequence = consequence(mismatch, kind);
    let found = quote(mismatch)
        .map(|value| format!(": found `{value}`"))
        .unwrap_or_default();
    let advice = match &replacement {
        Some(text) => format!(", write `{text}`"),
        None if mismatch.converted().is_some() || found.is_empty() => String::new(),
        None => ", which cannot be converted without loss".to_owned(),
    };
    Diagnosis {
        rule: Rule::TypeMismatch,
        severity: if mismatch.shape.unchecked {
            Severity::Warning
        } else {
            Severity::Error
        },
        message: format!("{headline}{found}{advice}; {consequence}"),
        headline,
        consequence: Some(consequence),
        replacement,
    }
}

fn quote(mismatch: &Mismatch<'_>) -> Option<String> {
    mismatch.node.text()?;
    let source = mismatch.node.source();
    let mut shown: String = source
        .chars()
        .take_while(|letter| !letter.is_control())
        .take(QUOTED_CHARS)
        .collect();
    if shown.len() < source.len() {
        shown.push_str("...");
    }
    (!shown.is_empty()).then_some(shown)
}

/// A spelling that all of upstream's loaders read alike.
fn spell(value: Scalar<'_>) -> Option<String> {
    Some(match value {
        Scalar::Bool(value) => value.to_string(),
        Scalar::Int(value) => value.to_string(),
        // Without an exponent, which YAML 1.1 only takes in one form.
        Scalar::Float(value) if value.fract() == 0.0 => format!("{value:.1}"),
        Scalar::Float(value) => value.to_string(),
        Scalar::Str(digits) => format!("\"{digits}\""),
        Scalar::Null | Scalar::HugeInt => return None,
    })
}

fn consequence(mismatch: &Mismatch<'_>, kind: FileKind) -> &'static str {
    let scope = mismatch.place.scope;
    let is_for_assembler = [
        KernelMetadata::scope(),
        KernelInfo::scope(),
        KernelArgument::scope(),
    ]
    .iter()
    .any(|each| each.name == scope);
    let is_number = |each| matches!(each, Type::Bool | Type::Int | Type::Float);
    let is_like_wanted = is_number(mismatch.found) && mismatch.shape.types.iter().any(is_number);
    match (kind, mismatch.place.wrong_type) {
        _ if mismatch.shape.unchecked => {
            "upstream does not check this key's type, and no real file has this one"
        }
        (FileKind::Config, _) => "tuning rejects or misreads it, before it can reach the runtime",
        (FileKind::Kernel, _) if is_for_assembler => {
            "it is the assembler's to read, and does not reach the runtime's library"
        }
        (FileKind::Kernel, _) if scope == ProblemType::scope().name => {
            "a kernel's ProblemType is advisory, so it does not reach the runtime"
        }
        (_, Some(WrongType::Throws)) => "it reaches the runtime, which throws std::bad_cast",
        (_, Some(WrongType::FloatThrows)) if mismatch.found != Type::Bool => {
            "it reaches the runtime, which throws std::bad_cast, unless the builder fails on it first"
        }
        (_, Some(WrongType::ThrowsSince2026)) => {
            "it reaches the runtime of 2026, which throws std::bad_cast"
        }
        (_, Some(WrongType::StopsBuild)) => {
            "upstream's builder fails on it, so it does not reach the runtime"
        }
        _ if is_like_wanted => {
            "it does not reach the runtime, but upstream's builder of 2026 rejects it"
        }
        _ => "upstream's builder rejects or misreads it, before it can reach the runtime",
    }
}
