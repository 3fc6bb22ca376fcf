//! Noticing 8-bit floats that a build gives another encoding than their logic meant.
//!
//! Formats that tell FNUZ from OCP number and spell them otherwise than those that do not, where
//! a float has the encoding of its chip. All other types mean the same wherever they exist.

use gemmsmith_schema::Format;
use gemmsmith_schema::wire::DataType;
use gemmsmith_target::Float8;

use super::hardware::Hardware;
use crate::logic::View;
use crate::logic::problem::Problem;

/// Whether `runtime`, or else the logic's own format, names an encoding that the chip lacks.
pub(super) fn are_foreign(view: &View<'_>, runtime: Format, hardware: &Hardware) -> bool {
    let mut formats = [runtime, view.header.format].into_iter();
    let Some(format) = formats.find(|format| format.splits_fp8_names) else {
        return false;
    };
    let problem = view
        .problem(format)
        .and_then(|stated| Problem::as_written(&stated)?.corrected(&stated));
    let Ok(problem) = problem else {
        return false;
    };
    // A chip that multiplies none converts FNUZ in software.
    let own = hardware.like.and_then(|like| like.matrix.float8());
    let own = own.unwrap_or(Float8::Fnuz);
    [problem.data, problem.dest, problem.aux]
        .into_iter()
        .chain(problem.inputs)
        .chain(problem.factors)
        .chain(problem.bias_types)
        .filter_map(encoding)
        .any(|each| each != own)
}

/// What `runtime` makes of such floats in logic for `architecture`, in words.
pub fn describe_foreign_floats(runtime: Format, architecture: &str) -> String {
    let change = if runtime.splits_fp8_names {
        format!(
            "that {architecture} lacks, so no problem on that chip gets their kernels; the logic may be for a runtime that numbers its types otherwise"
        )
    } else {
        format!("of {architecture}, but the logic names the other")
    };
    format!("the runtime {runtime} reads 8-bit floats in the encoding (FNUZ or OCP) {change}")
}

fn encoding(data_type: DataType) -> Option<Float8> {
    match data_type.operands()[0] {
        DataType::Float8 | DataType::BFloat8 => Some(Float8::Ocp),
        DataType::Float8Fnuz | DataType::BFloat8Fnuz => Some(Float8::Fnuz),
        _ => None,
    }
}
