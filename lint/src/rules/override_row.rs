//! ## What it does
//! Reports a row of an override file or of TunableOp's CSV that its runtime drops, misreads or never matches.
//!
//! | File | Faults |
//! |---|---|
//! | Both override files | An index of 0 or less, a value that is no number or type, and `n` or ` N`, which count as `T` |
//! | hipBLASLt's, from ROCm 7.1 | No header just above the row, or one without the key's columns in hipblaslt-bench's order |
//! | hipBLASLt's, before | Other than 37 columns |
//! | rocBLAS's | Other than 15 or 18 columns, and a beta other than 0, 1, -1 and 2, which stands for all others |
//! | TunableOp's | No solution, spaces or quotes, and transposes that differ between operator and signature |
//!
//! hipBLASLt's release is that of `--runtime`, else of the library. Without either, a file with no header at all is
//! taken for the older.
//!
//! ## Why
//! The problem gets the usual pick, and nothing says so.
//!
//! ## Bad
//! ```csv
//! Git Version: 1a2b3c4d
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index
//! T,N,1,4096,16,4096,bf16_r,bf16_r,bf16_r,f32_r,7
//! T,N,1,4096,32,4096,bf16_r,bf16_r,bf16_r,f32_r,9
//! ```
//!
//! ## Good
//! ```csv
//! Git Version: 1a2b3c4d
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index
//! T,N,1,4096,16,4096,bf16_r,bf16_r,bf16_r,f32_r,7
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index
//! T,N,1,4096,32,4096,bf16_r,bf16_r,bf16_r,f32_r,9
//! ```

use gemmsmith_library::overrides::{Fault, Overrides};

use crate::report::Report;
use crate::rule::About;
use crate::tuned::span;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "override-row",
    "The runtime drops or misreads a row of tuned solutions",
);

pub(crate) fn check(overrides: &Overrides, report: &mut Report<'_>) {
    let faults = overrides.faults.iter();
    for fault in faults.filter(|fault| !fault.cause.spoils_file()) {
        report_fault(Rule::OverrideRow, fault, report);
    }
}

pub(super) fn report_fault(rule: Rule, fault: &Fault, report: &mut Report<'_>) {
    let mut diagnosis = Diagnosis::error(rule, fault.cause.headline());
    if let Some(detail) = fault.cause.detail() {
        diagnosis = diagnosis.detail(detail);
    }
    report.add(span(&fault.span), diagnosis.so(fault.cause.consequence()));
}
