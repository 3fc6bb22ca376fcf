//! ## What it does
//! Reports a `BiasDataTypeList` that lacks the type which callers get if they name none, or a type that
//! every other transposition of its problem has, where there are two others or more. A type counts as
//! present if any logic that serves the same problems on the same chip has it.
//!
//! The default is the type of D. With two 8-bit floats as inputs it is bf16 if D is f32 or bf16, and
//! otherwise f16.
//!
//! ## Why
//! Every solution refuses a bias of a type that is not on its list, so the call gets no solution.
//!
//! ## Bad
//! ```yaml,logic
//! ProblemType: {OperationType: GEMM, DataType: 4, ComputeDataType: 0, UseBias: 1, BiasDataTypeList: [0]}
//! ```
//!
//! ## Good
//! ```yaml,logic
//! ProblemType: {OperationType: GEMM, DataType: 4, ComputeDataType: 0, UseBias: 1, BiasDataTypeList: [0, 4]}
//! ```

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use gemmsmith_library::select::default_bias_type;
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::{DataTypeCode, Format};

use crate::facts::data_types::Element;
use crate::facts::problem::{Core, Problem};
use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Role, Rule};

pub(super) const ABOUT: About = About::new(
    "bias-types",
    "A list of bias types lacks one that callers will ask for",
);

/// Logic with a bias, and its list; `None` if it leaves that to the builder, which takes all.
type Offer<'m> = (&'m Member, &'m Problem, Option<&'m BTreeSet<Element>>);

/// `members` share an architecture.
pub(crate) fn check(members: &[&Member], report: &mut TreeReport<'_>) {
    let mut groups: HashMap<_, Vec<Offer<'_>>> = HashMap::default();
    for &member in members {
        let problem = member.facts.header.problem.as_ref();
        if let Some(problem) = problem.filter(|problem| problem.bias != 0) {
            let core = Core {
                transposes: [false; 2],
                ..problem.core.clone()
            };
            let offer = (member, problem, problem.bias_types.as_ref());
            groups
                .entry((core, problem.math_op))
                .or_default()
                .push(offer);
        }
    }
    for group in groups.values() {
        // Copies of one header would only make the comparison quadratic.
        let mut distinct = group.clone();
        let mut seen = foldhash::HashSet::default();
        distinct.retain(|&(member, problem, _)| {
            let header = &member.facts.header;
            seen.insert((problem, header.units(), &header.devices))
        });
        for &(member, problem, list) in group {
            // A file on its own says nothing about the tree that it will join.
            let is_alone = member.role == Role::Named && members.len() == 1;
            if list.is_some() && member.role != Role::Context && !member.facts.is_own {
                judge(member, problem, &distinct, is_alone, report);
            }
        }
    }
}

fn judge(
    member: &Member,
    problem: &Problem,
    group: &[Offer<'_>],
    is_alone: bool,
    report: &mut TreeReport<'_>,
) {
    let header = &member.facts.header;
    let mut by_transposes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for offer @ (other, offered, _) in group {
        if other.facts.header.reaches(header) && offered.lacks(problem).is_none() {
            let offers = by_transposes.entry(offered.core.transposes).or_default();
            offers.push(offer);
        }
    }
    let own = by_transposes
        .remove(&problem.core.transposes)
        .unwrap_or_default();
    let lacks = |wanted: &Element| {
        let mut lists = own.iter().map(|(.., list)| list);
        lists.all(|list| list.is_some_and(|list| !list.contains(wanted)))
    };
    let mut warn = |wanted: DataType, cause: String| {
        let headline = format!("`BiasDataTypeList` lacks `{}`", wanted.name());
        let diagnosis = Diagnosis::warning(Rule::BiasTypes, headline)
            .detail(cause)
            .so("a call with such a bias gets no solution");
        report.add(member, header.bias_types_span, diagnosis);
    };
    let default = default(problem).filter(|&default| lacks(&Some(default.letters())));
    if let Some(default) = default {
        let cause = "callers get that type if they name none";
        let doubt = if is_alone {
            ", and no other logic is at hand"
        } else {
            ""
        };
        warn(default, format!("{cause}{doubt}"));
    }
    let listing = |offers: &[&Offer<'_>], wanted: &Element| {
        let lists = |offer: &&&Offer<'_>| offer.2.is_some_and(|list| list.contains(wanted));
        offers
            .iter()
            .find(lists)
            .map(|(sibling, ..)| sibling.label())
    };
    let mut others = by_transposes.values();
    let Some(first) = others.next().filter(|_| by_transposes.len() > 1) else {
        return;
    };
    let candidates: BTreeSet<_> = first
        .iter()
        .flat_map(|(.., list)| *list)
        .flatten()
        .collect();
    for wanted in candidates.into_iter().filter(|wanted| lacks(wanted)) {
        let is_common = others
            .clone()
            .all(|offers| listing(offers, wanted).is_some());
        if let Some(data_type) = data_type(*wanted).filter(|&own| is_common && Some(own) != default)
        {
            let sibling = listing(first, wanted).unwrap_or_default();
            warn(
                data_type,
                format!("the other transpositions have it, such as {sibling}"),
            );
        }
    }
}

fn data_type(element: Element) -> Option<DataType> {
    DataTypeCode::Name(element?).in_format(Format::NEWEST)
}

/// `None` where releases differ on it, or it is no type that a bias can have.
fn default(problem: &Problem) -> Option<DataType> {
    let [a, b] = problem.core.stored.map(data_type);
    let (a, b, d) = (a?, b?, data_type(problem.core.dest)?);
    let default = default_bias_type([a, b], d);
    (a.is_narrow_float() == b.is_narrow_float() && default.bits() > 8).then_some(default)
}
