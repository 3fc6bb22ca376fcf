//! ## What it does
//! Reports a value that is not among those that its parameter allows, and a list of the wrong length.
//! In logic this is a warning, unless a count that reaches the runtime is zero, negative or past 32 bits,
//! or the limit comes from an overlay. In a config or a `custom.config` it is an error.
//!
//! ## Why
//! Upstream checks configs and custom kernels against these lists, and stops. It does not check logic,
//! but no tuning run can reproduce such a solution, and the generator was never tried on it.
//!
//! ## Bad
//! ```yaml,solution
//! StaggerU: 7
//! ```
//!
//! ## Good
//! ```yaml,solution
//! StaggerU: 8
//! ```

use std::borrow::Cow;

use gemmsmith_schema::check::Place;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::overlay::Parameter;
use gemmsmith_schema::yaml::{Node, Scalar};
use gemmsmith_schema::{Allowed, FileKind, Format, Literal, Scope, Shape, WrongType};
use gemmsmith_target::{Matrix, Target};

use crate::facts::{ints, items};
use crate::report::{Report, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new(
    "value-out-of-range",
    "A value is not among those that its parameter allows",
);

const MAX_CLUSTER: i64 = 16;

pub(crate) struct Check {
    kind: FileKind,
    /// On gfx1250 upstream computes further paddings of LDS. Only logic says which chip it is for.
    computes_pads: bool,
}

impl Check {
    pub fn new(kind: FileKind) -> Self {
        Self {
            kind,
            computes_pads: kind != FileKind::TensileLogic,
        }
    }

    pub fn assume(&mut self, architecture: Option<&Target>) {
        self.computes_pads &= architecture.is_none_or(|chip| chip.matrix == Matrix::Gfx125);
    }

    #[inline]
    pub fn scalar(
        &self,
        node: Node<'_>,
        value: Scalar<'_>,
        shape: &Shape,
        place: &Place,
        report: &mut Report<'_>,
    ) {
        // Classic Tensile does not take null for the default.
        let is_absent = value == Scalar::Null && self.kind != FileKind::TensileLogic;
        if !is_absent && !is_allowed(value, shape) {
            self.report(node, value, shape, place, report);
        }
    }

    fn report(
        &self,
        node: Node<'_>,
        value: Scalar<'_>,
        shape: &Shape,
        place: &Place,
        report: &mut Report<'_>,
    ) {
        let is_positive = value.to_float().is_none_or(|number| number > 0.0);
        let pads = [
            Solution::LdsPadA,
            Solution::LdsPadB,
            Solution::LdsBlockSizePerPadA,
            Solution::LdsBlockSizePerPadB,
        ];
        if self.computes_pads
            && is_positive
            && pads.iter().any(|pad| pad.field().name == place.name)
        {
            return;
        }
        let reaches_runtime = matches!(
            place.wrong_type,
            Some(WrongType::Throws | WrongType::FloatThrows)
        );
        let is_huge = value == Scalar::HugeInt || value.to_int() > Some(i32::MAX.into());
        let (is_error, consequence): (_, Cow<_>) = match self.kind {
            FileKind::Logic | FileKind::TensileLogic
                if reaches_runtime && (!is_positive || is_huge) =>
            {
                (true, "the value reaches the runtime".into())
            }
            FileKind::Logic | FileKind::TensileLogic => (
                false,
                "upstream does not check logic for this, but would not tune such a solution".into(),
            ),
            _ if place.name == Solution::StreamK.field().name
                && value
                    .to_int()
                    .is_some_and(|mode| Format::OLDEST.stream_k_modes.contains(&mode)) =>
            {
                (false, super::unknown_key::retirement().into())
            }
            _ => (true, "upstream's check of parameters stops on it".into()),
        };
        let allowed: Vec<_> = shape.allowed.iter().map(describe).collect();
        let diagnosis = Diagnosis::new(
            Rule::ValueOutOfRange,
            Severity::error_if(is_error),
            headline(place.name),
        )
        .detail(format!(
            "found `{}`, but it allows {}",
            quote(node),
            allowed.join(", ")
        ))
        .so(consequence);
        report.add(node.span(), diagnosis);
    }

    pub fn list(&self, list: Node<'_>, shape: &Shape, place: &Place, report: &mut Report<'_>) {
        // A work group has a rule of its own, and a row is no parameter.
        let Some(length) = shape
            .length
            .filter(|_| place.field.is_some() && place.name != Solution::WorkGroup.field().name)
        else {
            return;
        };
        let fault = match (items(Some(list)).count(), ints::<2>(list)) {
            (count, _) if count != length => format!("found {count} items, but it takes {length}"),
            (_, Some([x, y]))
                if place.name == Solution::ClusterDim.field().name
                    && (x < 1 || y < 1 || x.saturating_mul(y) > MAX_CLUSTER) =>
            {
                format!(
                    "found `{}`, but a cluster has 1 to {MAX_CLUSTER} work groups",
                    quote(list)
                )
            }
            _ => return,
        };
        let severity = Severity::error_if(!self.kind.is_logic() && !shape.unchecked);
        report.add(
            list.span(),
            Diagnosis::new(Rule::ValueOutOfRange, severity, headline(place.name)).detail(fault),
        );
    }
}

fn headline(name: &str) -> String {
    format!("`{name}` has a value that it does not allow")
}

#[inline(always)]
pub(crate) fn is_allowed(value: Scalar<'_>, shape: &Shape) -> bool {
    shape.allowed.is_empty() || shape.allowed.iter().any(|each| admits(each, value))
}

#[inline(always)]
fn admits(allowed: &Allowed, value: Scalar<'_>) -> bool {
    match (*allowed, value) {
        (Allowed::Is(Literal::Int(only)), Scalar::Int(value)) => only == value,
        (Allowed::Between(least, most, 0), Scalar::Int(value)) => {
            (least..=most).contains(&(value as f64))
        }
        _ => admits_otherwise(allowed, value),
    }
}

fn admits_otherwise(allowed: &Allowed, value: Scalar<'_>) -> bool {
    match (*allowed, value) {
        (Allowed::Is(Literal::Str(only)), _) => value == Scalar::Str(only),
        (Allowed::Is(only), _) => only
            .scalar()
            .and_then(Scalar::to_float)
            .is_some_and(|only| Some(only) == value.to_float()),
        (Allowed::Between(least, most, step), _) => value.to_float().is_some_and(|number| {
            (least..=most).contains(&number) && (step == 0 || number % step as f64 == 0.0)
        }),
    }
}

fn describe(allowed: &Allowed) -> String {
    match *allowed {
        Allowed::Is(Literal::Str(text)) => format!("\"{text}\""),
        Allowed::Is(only) => only
            .scalar()
            .and_then(super::type_mismatch::spell)
            .unwrap_or("null".into()),
        Allowed::Between(least, most, 0) => format!("{least} to {most}"),
        Allowed::Between(least, most, step) => format!("{least} to {most} in steps of {step}"),
    }
}

/// Holds a value to the schema that an overlay gives it. A wrong type is another rule's.
pub(crate) fn check_overlaid(
    value: Node<'_>,
    parameter: &Parameter,
    scope: &Scope,
    report: &mut Report<'_>,
) {
    for (value, cause) in parameter.violations(value, scope) {
        let diagnosis = Diagnosis::error(Rule::ValueOutOfRange, headline(parameter.name()))
            .detail(crate::report::name(&cause))
            .so("the overlay forbids it");
        report.add(value.span(), diagnosis);
    }
}
