//! ## What it does
//! Reports an override file of hipBLASLt whose first line is not `Git Version: ` and a revision, or ends in CR LF.
//! Reports TunableOp's CSV if it lacks the validator `PT_VERSION`, or if a byte order mark, CR LF or a spreadsheet's
//! quotes and semicolons have spoilt a validator.
//!
//! With a library, it also reports one that has no Mapping, and a revision other than that in the headers of the
//! library's installation. Without those headers the revision is not compared, and PyTorch's versions never are.
//!
//! ## Why
//! No row of such a file is used, and hipBLASLt says so only in its log.
//!
//! ## Bad
//! ```csv
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index
//! T,N,1,4096,16,4096,bf16_r,bf16_r,bf16_r,f32_r,7
//! ```
//!
//! ## Good
//! ```csv
//! Git Version: 1a2b3c4d
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index
//! T,N,1,4096,16,4096,bf16_r,bf16_r,bf16_r,f32_r,7
//! ```

use gemmsmith_library::overrides::Overrides;
use gemmsmith_text::printable;

use super::override_row::report_fault;
use crate::report::Report;
use crate::rule::About;
use crate::tuned::{Opened, span};
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "override-ignored",
    "The runtime ignores a whole file of tuned solutions",
);

/// `hipblaslt` is its library, if one is named.
pub(crate) fn check(overrides: &Overrides, hipblaslt: Option<&Opened>, report: &mut Report<'_>) {
    let faults = overrides.faults.iter();
    for fault in faults.filter(|fault| fault.cause.spoils_file()) {
        report_fault(Rule::OverrideIgnored, fault, report);
    }
    let (Some((_, bytes)), Some(opened)) = (&overrides.revision, hipblaslt) else {
        return;
    };
    for (headline, detail) in opened.selector.obstacles(overrides) {
        let diagnosis =
            Diagnosis::error(Rule::OverrideIgnored, headline).detail(printable(&detail));
        report.add(span(bytes), diagnosis.so("the whole file is ignored"));
    }
}
