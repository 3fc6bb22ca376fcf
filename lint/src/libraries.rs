//! The checks of built libraries, which the `library` crate makes, as findings of rules.

use gemmsmith_library::verify::{Finding, Kind};
use gemmsmith_schema::yaml::Span;
use gemmsmith_text::printable;

use crate::report::Report;
use crate::rules::*;
use crate::{Diagnosis, Rule, Severity};

const RULES: [(Rule, &[(Kind, &str)]); 9] = [
    (Rule::DatUnreadable, dat_unreadable::KINDS),
    (Rule::DatWrongType, dat_wrong_type::KINDS),
    (Rule::DatSchema, dat_schema::KINDS),
    (Rule::DatIndex, dat_index::KINDS),
    (Rule::DatSharedPlace, dat_shared_place::KINDS),
    (Rule::DatMissingChild, dat_missing_child::KINDS),
    (Rule::DatMapping, dat_mapping::KINDS),
    (Rule::DatStaleTwin, dat_stale_twin::KINDS),
    (Rule::DatPackageClash, dat_package_clash::KINDS),
];

/// A library has no lines, so the finding stands at its start and the message names the field.
pub(crate) fn report(finding: &Finding, report: &mut Report<'_>) {
    let mut headlines = RULES.iter().flat_map(|&(rule, kinds)| {
        kinds
            .iter()
            .map(move |&(kind, headline)| (kind, rule, headline))
    });
    let (_, rule, headline) = headlines
        .find(|&(kind, ..)| kind == finding.kind)
        .unwrap_or((finding.kind, Rule::DatSchema, "a library is faulty"));
    let detail = printable(&finding.to_string());
    let diagnosis = Diagnosis::new(
        rule,
        Severity::error_if(finding.effect.is_error()),
        headline,
    )
    .detail(detail);
    report.add(Span::default(), diagnosis);
}
