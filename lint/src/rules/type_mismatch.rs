//! ## What it does
//! Checks each value of logic, configs and kernel metadata against its key's type. Bool, int and
//! float are three types. The fix converts a value only when nothing is lost. A word such as `off` in
//! logic is a string, which Python takes for true, so only the unsafe fix makes it `false`. The speeds of a
//! `GridBased` table may be anything, since the build drops them, and so may the keys that classic Tensile derives anew in
//! a solution's `ProblemType`.
//!
//! ## Why
//! Upstream's builder copies many values into the library with the type that YAML gave them, and
//! the runtime's loader answers a wrong one with `std::bad_cast`. Newer builders reject the rest.
//!
//! ## Bad
//! ```yaml,solution
//! GlobalSplitUCoalesced: 0
//! GlobalReadPerMfma: 1
//! ```
//!
//! ## Good
//! ```yaml,solution
//! GlobalSplitUCoalesced: false
//! GlobalReadPerMfma: 1.0
//! ```

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;
use gemmsmith_library::logic::{Table, TensileProblem, View};
use gemmsmith_schema::check::Mismatch;
use gemmsmith_schema::keys::{KernelArgument, KernelInfo, KernelMetadata, LogicDict, ProblemType};
use gemmsmith_schema::yaml::{Node, Scalar, Span};
use gemmsmith_schema::{FileKind, Format, Keys, Type, WrongType};

use crate::report::{Report, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new("type-mismatch", "A value has the wrong type");

/// A place, and a value as it is written there.
type Fault<'d> = ([usize; 3], Option<&'d str>, Type, bool);

pub(crate) struct Check<'d> {
    kind: FileKind,
    table: Option<Table<'d>>,
    /// The file's own, and where it stands.
    tensile_problem: Option<(TensileProblem, Span)>,
    known: HashMap<Fault<'d>, Arc<Diagnosis>>,
}

impl<'d> Check<'d> {
    pub fn new(kind: FileKind) -> Self {
        Self {
            kind,
            table: None,
            tensile_problem: None,
            known: HashMap::default(),
        }
    }

    pub fn assume(&mut self, view: &View<'d>) {
        self.table = Some(view.table);
        if self.kind == FileKind::TensileLogic {
            let stated = view.logic.parts.node(LogicDict::ProblemType);
            self.tensile_problem = view.tensile_problem().ok().zip(stated.map(Node::span));
        }
    }

    /// Whether upstream's builder never looks at the value.
    fn is_discarded(&self, mismatch: &Mismatch<'d>) -> bool {
        let is_recomputed = |(problem, stated): &(TensileProblem, Span)| {
            !stated.range().contains(&mismatch.node.span().start())
                && problem.recomputes(&mismatch.place)
        };
        self.table.is_some_and(|table| table.discards(mismatch))
            || self.tensile_problem.as_ref().is_some_and(is_recomputed)
    }

    pub fn report(&mut self, mismatch: Mismatch<'d>, report: &mut Report<'_>) {
        if !report.wants(Rule::TypeMismatch) || self.is_discarded(&mismatch) {
            return;
        }
        let Mismatch {
            node,
            found,
            shape,
            place,
        } = mismatch;
        let place = [
            place.name.as_ptr().addr(),
            place.scope.as_ptr().addr(),
            std::ptr::from_ref(shape).addr(),
        ];
        let fault = (
            place,
            node.text().map(|_| node.source()),
            found,
            node.is_rewritable(),
        );
        let diagnosis = self
            .known
            .entry(fault)
            .or_insert_with(|| report.share(diagnose(&mismatch, self.kind, report.runtime())));
        report.repeat(node.span(), diagnosis);
    }
}

fn diagnose(mismatch: &Mismatch<'_>, kind: FileKind, runtime: Option<Format>) -> Diagnosis {
    let headline = mismatch.to_string();
    let replacement = mismatch
        .converted()
        .filter(|_| mismatch.node.is_rewritable())
        .and_then(spell);
    let consequence = consequence(mismatch, kind);
    let found = mismatch
        .node
        .text()
        .map(|_| quote(mismatch.node))
        .filter(|value| !value.is_empty())
        .map(|value| format!(": found `{value}`"))
        .unwrap_or_default();
    let advice = match &replacement {
        Some(text) => format!(", write `{text}`"),
        None if mismatch.converted().is_some() || found.is_empty() => String::new(),
        None => ", which cannot be converted without loss".to_owned(),
    };
    let was_true = kind.is_logic()
        && mismatch.found == Type::Str
        && mismatch.converted().and_then(Scalar::to_bool) == Some(false);
    // Such a value may well build, and be a part of a kernel's name.
    let may_build = kind == FileKind::TensileLogic && mismatch.shape.unchecked;
    let fix_is_unsafe = (was_true || may_build) && replacement.is_some();
    Diagnosis {
        fix_is_unsafe,
        is_unconvertible: mismatch.converted().is_none(),
        is_latent: replacement.is_some() && !fix_is_unsafe && !breaks(mismatch, kind, runtime),
        message: format!("{headline}{found}{advice}; {consequence}"),
        consequence: Some(consequence),
        ..Diagnosis::new(
            Rule::TypeMismatch,
            Severity::error_if(!mismatch.shape.unchecked),
            headline,
        )
    }
    .fix(replacement)
}

/// A spelling that all of upstream's loaders read alike.
pub(super) fn spell(value: Scalar<'_>) -> Option<String> {
    Some(match value {
        Scalar::Bool(value) => value.to_string(),
        Scalar::Int(value) => value.to_string(),
        Scalar::Float(value) if !value.is_finite() => return None,
        // Without an exponent, which YAML 1.1 only takes in one form.
        Scalar::Float(value) if value.fract() == 0.0 => format!("{value:.1}"),
        Scalar::Float(value) => value.to_string(),
        Scalar::Str(digits) => format!("\"{digits}\""),
        Scalar::Null | Scalar::HugeInt => return None,
    })
}

/// Whether the build for `runtime`, or for any if none is named, fails or makes its loader throw.
fn breaks(mismatch: &Mismatch<'_>, kind: FileKind, runtime: Option<Format>) -> bool {
    kind != FileKind::Config
        && match mismatch.place.wrong_type {
            Some(WrongType::Throws | WrongType::StopsBuild) => true,
            Some(WrongType::FloatThrows) => mismatch.found != Type::Bool,
            Some(WrongType::ThrowsIn(formats)) => runtime.is_none_or(|own| own.knows(formats)),
            _ => false,
        }
}

fn consequence(mismatch: &Mismatch<'_>, kind: FileKind) -> Cow<'static, str> {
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
    let fixed = match (kind, mismatch.place.wrong_type) {
        (FileKind::TensileLogic, _) if mismatch.shape.unchecked => {
            "Tensile checks no type, and fails on this value or takes it for true"
        }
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
        (_, Some(WrongType::ThrowsIn(formats))) => {
            let period = formats.listed("or", |format| format.period.to_owned());
            return format!("it reaches the runtime of {period}, which throws std::bad_cast")
                .into();
        }
        (_, Some(WrongType::StopsBuild)) => {
            "upstream's builder fails on it, so it does not reach the runtime"
        }
        _ if is_like_wanted && kind != FileKind::TensileLogic => {
            let period = Format::NEWEST.period;
            return format!(
                "it does not reach the runtime, but upstream's builder of {period} rejects it"
            )
            .into();
        }
        _ => "upstream's builder rejects or misreads it, before it can reach the runtime",
    };
    fixed.into()
}
