//! ## What it does
//! Compares a file name such as `gfx942_Cijk_Alik_Bljk_HHS_BH_Bias.yaml` with the `ProblemType` inside:
//! the transposes, the data types and the bias. rocBLAS's files bear their kernels' prefix, and must
//! hold their architecture's code name or `hip`, by which its build chooses them.
//!
//! ## Why
//! The build ignores the name, but people and the merge tool find logic by it. New results get merged
//! into the wrong file, or into a second one.
//!
//! ## Bad
//! ```yaml,logic
//! # aquavanjaram_Cijk_Ailk_Bjlk_BBS_BH.yaml
//! ProblemType: {OperationType: GEMM, DataType: 4, ComputeDataType: 0}
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # aquavanjaram_Cijk_Ailk_Bjlk_HHS_BH.yaml
//! ProblemType: {OperationType: GEMM, DataType: 4, ComputeDataType: 0}
//! ```

use std::path::Path;

use gemmsmith_library::logic::TensileProblem;
use gemmsmith_schema::keys::{LogicDict, ProblemType};
use gemmsmith_schema::{Field, Logic};

use crate::facts::problem::Core;
use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Header, Rule};

pub(super) const ABOUT: About =
    About::new("file-name", "A file's name contradicts its problem type");

/// Every build of rocBLAS takes a file with this in its name.
const EVERY_BUILD: &str = "hip";

pub(crate) fn check(path: &Path, logic: &Logic<'_>, header: &Header, report: &mut Report<'_>) {
    let (Some(problem), Some(map)) = (&header.problem, logic.parts.node(LogicDict::ProblemType))
    else {
        return;
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let Some((_, spelt)) = stem.split_once("Cijk_") else {
        return;
    };
    let words: Vec<_> = spelt
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .collect();
    let [a @ ("Ailk" | "Alik"), b @ ("Bljk" | "Bjlk"), rest @ ..] = &words[..] else {
        return;
    };
    let mut add = |field: &Field, what: &str, detail: String| {
        let diagnosis = Diagnosis::warning(
            Rule::FileName,
            format!("the file's name and its `ProblemType` disagree on {what}"),
        )
        .detail(detail);
        report.add(map.get(field.name).map_or(head(map), head), diagnosis);
    };
    let transposes = [
        (ProblemType::TransposeA, a, "Alik"),
        (ProblemType::TransposeB, b, "Bjlk"),
    ];
    for ((key, word, transposed), inside) in transposes.into_iter().zip(problem.core.transposes) {
        if (*word == transposed) != inside {
            add(
                key.field(),
                "a transpose",
                format!(
                    "the name has `{word}`, but `{}` is {inside}",
                    key.field().name
                ),
            );
        }
    }
    let names_types = rest
        .first()
        .is_some_and(|word| word.bytes().all(|byte| b"SDCZHBIFXN468".contains(&byte)));
    if let Some(spellings) = spellings(&problem.core).filter(|_| names_types) {
        // The types of A and B come first where they differ from the one that is multiplied.
        // Some names also set the input's type apart, as in `H_HS`.
        let first_two = &rest[..rest.len().min(2)];
        let joined = first_two.concat();
        let mut candidates = first_two.iter().copied().chain([joined.as_str()]);
        let is_spelt = candidates.any(|word| spellings.contains(&word.replace("8N", "8")));
        if !is_spelt {
            add(
                ProblemType::DataType.field(),
                "the data types",
                format!("those inside are spelt `{}`", spellings[0]),
            );
        }
    }
    let names_bias = rest
        .iter()
        .any(|word| word.to_ascii_lowercase().starts_with("bias"));
    if names_types && names_bias != (problem.bias != 0) {
        let detail = if names_bias {
            "the name has `Bias`, but `UseBias` is off"
        } else {
            "`UseBias` is on, but the name has no `Bias`"
        };
        add(ProblemType::UseBias.field(), "the bias", detail.to_owned());
    }
}

pub(crate) fn check_tensile(
    path: &Path,
    logic: &Logic<'_>,
    header: &Header,
    problem: Option<&TensileProblem>,
    report: &mut Report<'_>,
) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let Some((prefix, spelt)) = stem.find("Cij").map(|at| stem.split_at(at)) else {
        return;
    };
    let wanted = header.architecture().map(|chip| chip.rocblas_mark());
    let wanted = wanted.or(header.is_fallback().then_some(EVERY_BUILD));
    if let (Some(wanted), Some((_, span))) = (wanted, &header.architecture)
        && !prefix.is_empty()
        && !stem.contains(wanted)
        && !stem.contains(EVERY_BUILD)
    {
        let diagnosis =
            Diagnosis::warning(Rule::FileName, format!("the file's name lacks `{wanted}`"))
                .so("a build for this architecture alone leaves it out");
        report.add(*span, diagnosis);
    }
    let (Some(problem), Some(map)) = (problem, logic.parts.node(LogicDict::ProblemType)) else {
        return;
    };
    let own = problem.name();
    let is_spelt = |rest: &str| {
        let mut words = rest.split(|letter: char| !letter.is_ascii_alphanumeric());
        words.next() == Some("") && !words.any(|word| ["GB", "SR", "MX"].contains(&word))
    };
    // Names of before the three types were spelt go on with the flags, as in `HBH`.
    let old = own.replacen(
        &format!("{}{}_B", problem.dest.letters(), problem.compute.letters()),
        "B",
        1,
    );
    if ![&own, &old]
        .iter()
        .any(|name| spelt.strip_prefix(name.as_str()).is_some_and(is_spelt))
    {
        let diagnosis = Diagnosis::warning(
            Rule::FileName,
            "the file's name and its `ProblemType` disagree",
        )
        .detail(format!("the one inside is spelt `{own}`"));
        report.add(head(map), diagnosis);
    }
}

/// The ways in which upstream has written these types. It leaves out the output and compute types
/// where they are the usual ones, and older names then go on with `B` for beta and `H` for high precision.
fn spellings(core: &Core) -> Option<Vec<String>> {
    let types = [core.data?, core.dest?, core.compute?];
    let mut spellings = vec![types.concat()];
    if let [Some(a), Some(b)] = core.stored {
        spellings.push([a, b, types[1], types[2]].concat());
    }
    if types == [types[0]; 3] || matches!(types, ["I8", "I8", "I"] | ["B8" | "B8F8", "B", "S"]) {
        spellings.extend(["", "B", "H", "BH"].map(|flags| [types[0], flags].concat()));
    }
    Some(spellings)
}
