//! ## What it does
//! Checks that `WorkGroupMappingXCC` is -1, or a power of two that divides `WorkGroupMappingXCCGroup`.
//! A group of -1 stands for the chip's compute units. In a variant's folder it must divide the folder's
//! count whatever the group. Where neither header nor folder gives a count, the full chip's is assumed,
//! and the finding is a warning.
//!
//! ## Why
//! The runtime never picks such a solution. Its sizes get a slower kernel, or a scan of all kernels.
//!
//! ## Bad
//! ```yaml,solution
//! WorkGroupMappingXCC: 8
//! WorkGroupMappingXCCGroup: 38
//! ```
//!
//! ## Good
//! ```yaml,solution
//! WorkGroupMappingXCC: 8
//! WorkGroupMappingXCCGroup: 304
//! ```

use gemmsmith_schema::keys::Solution;

use crate::facts::placement::Placement;
use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About =
    About::new("xcc-mapping", "WorkGroupMappingXCC does not fit the chip");

pub(crate) fn check(
    solution: &SolutionView<'_, '_>,
    placement: &Placement,
    report: &mut Report<'_>,
) {
    let Some(chiplets) = solution
        .value(Solution::WorkGroupMappingXCC)
        .filter(|chiplets| !matches!(chiplets, -1 | 1))
    else {
        return;
    };
    let (header, group) = (
        solution.header,
        solution.value(Solution::WorkGroupMappingXCCGroup),
    );
    let is_power_of_two = u64::try_from(chiplets).is_ok_and(u64::is_power_of_two);
    let leaves_rest = |count: &i64| count % chiplets != 0;
    let stated_units = header
        .cu_count
        .map(|(count, _)| count)
        .or(placement.cu_count);
    let assumed_units = header
        .architecture()
        .and_then(|chip| chip.compute_units)
        .filter(|_| stated_units.is_none());
    let (is_error, fault) = if !is_power_of_two {
        (true, "is not a power of two".to_owned())
    } else if let Some(group) = group.filter(|&group| group > 0).filter(leaves_rest) {
        (true, format!("does not divide the group of {group}"))
    } else if let Some(units) = stated_units
        .filter(|_| group == Some(-1))
        .or(placement.cu_count)
        .filter(leaves_rest)
    {
        (true, format!("does not divide the {units} compute units"))
    } else if let Some(units) = assumed_units
        .filter(|_| group == Some(-1))
        .filter(leaves_rest)
    {
        (
            false,
            format!("does not divide the full chip's {units} compute units"),
        )
    } else {
        return;
    };
    let diagnosis = Diagnosis::new(
        Rule::XccMapping,
        Severity::error_if(is_error),
        "`WorkGroupMappingXCC` does not fit the chip",
    )
    .detail(format!("{chiplets} {fault}"))
    .so("the runtime refuses the solution, or upstream's check of logic does");
    solution.blame(Solution::WorkGroupMappingXCC, diagnosis, report);
}
