//! The checks of built libraries, which the `library` crate makes, as findings of rules.

use gemmsmith_library::verify::Finding;
use gemmsmith_schema::yaml::Span;
use gemmsmith_text::printable;

use crate::report::Report;
use crate::{Diagnosis, Rule, Severity};

/// A library has no lines, so the finding stands at its start and the message names the field.
pub(crate) fn report(finding: &Finding, report: &mut Report<'_>) {
    let mut headlines = Rule::ALL.iter().flat_map(|&rule| {
        rule.about()
            .library_faults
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
