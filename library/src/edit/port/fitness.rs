//! What a new chip cannot run.

use gemmsmith_schema::keys::{Solution, TensileSolution};
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::Error;
use gemmsmith_schema::{Format, Record};
use gemmsmith_target::instructions::{Inputs, available};
use gemmsmith_target::{Float8, Matrix, Target};

use crate::edit::source::Source;
use crate::logic::problem::Problem;

/// The chip that the logic is for. Kernels' derived values only carry over within a line of chips.
pub(super) fn sibling(source: &Source<'_>, to: &Target) -> Result<&'static Target, Error> {
    let header = &source.view.header;
    let (name, span) = header.architecture.clone().unwrap_or_default();
    let from = header.target.filter(|from| from.is_amd());
    let from =
        from.ok_or_else(|| Error::new(span, format!("`{name}` is not a known chip of AMD's")))?;
    let is_sibling = |to: &Target| {
        let generation = |chip: &Target| chip.isa().map(|[major, ..]| major);
        to.is_amd()
            && (from.matrix == to.matrix || (from.matrix.is_cdna() && to.matrix.is_cdna()))
            && (from.matrix != Matrix::None || generation(from) == generation(to))
    };
    if is_sibling(to) {
        return Ok(from);
    }
    let others = Target::ALL
        .iter()
        .filter(|&each| each != from && is_sibling(each));
    let others = Vec::from_iter(others.map(|each| each.name));
    let others = if others.is_empty() {
        "it has none".to_owned()
    } else {
        format!("those are {}", others.join(", "))
    };
    Err(Error::new(
        span,
        format!("{to} cannot run kernels for {from}, of which it is no sibling; {others}"),
    ))
}

/// Why the new chip has no use for this problem type.
pub(super) fn of_problem(source: &Source<'_>, from: &Target, to: &Target) -> Option<String> {
    let types = match source
        .view
        .tensile_problem()
        .ok()
        .filter(|_| source.is_tensile())
    {
        Some(problem) => vec![problem.data, problem.dest],
        None => [source.view.header.format, Format::NEWEST]
            .into_iter()
            .find_map(|format| {
                let stated = source.view.problem(format).ok()?;
                let problem = Problem::as_written(&stated).ok()?.corrected(&stated).ok()?;
                Some(
                    [
                        [problem.data, problem.dest],
                        problem.inputs,
                        problem.factors,
                    ]
                    .concat(),
                )
            })?,
    };
    // A chip that multiplies none converts FNUZ in software.
    let encoding = |chip: &Target| chip.matrix.float8().unwrap_or(Float8::Fnuz);
    let has_small_floats = types.into_iter().any(DataType::is_narrow_float);
    (has_small_floats && encoding(from) != encoding(to))
        .then(|| format!("{to} encodes 8-bit floats otherwise than {from}"))
}

pub(super) fn of_solutions(
    source: &Source<'_>,
    to: &Target,
) -> Result<Vec<(usize, String)>, Error> {
    let mut unfit = Vec::new();
    let classic = source
        .is_tensile()
        .then(|| source.view.tensile_problem())
        .transpose()?;
    for (position, &node) in source.solutions.iter().enumerate() {
        let own = Record::<Solution>::read(node)?;
        let layers = source.view.layers(&own, source.view.header.format);
        let shared = layers
            .get(Solution::LdsNumBytes)
            .ok()
            .flatten()
            .unwrap_or(0);
        // Lint holds TensileLite's instructions to their chip.
        let instruction = classic.as_ref().and_then(|problem| {
            let own = Record::<TensileSolution>::read(node).ok()?;
            let instruction = *own
                .get(TensileSolution::MatrixInstruction)
                .ok()??
                .first_chunk()?;
            let inputs = Inputs::of_letters(
                problem.data.letters(),
                problem.math_op == DataType::XFloat32,
            );
            available(inputs, false, Some(to.matrix))
                .all(|each| each != instruction)
                .then_some(instruction)
        });
        let reason = if layers.kernel_name().is_some() {
            "its custom kernel is written for another chip".to_owned()
        } else if shared > to.shared_bytes().into() {
            format!(
                "it needs more than the {} KiB of LDS that {to} has",
                to.shared_bytes() / 1024
            )
        } else if let Some(instruction) = instruction {
            format!("{to} has no matrix instruction {instruction:?} for its type")
        } else {
            continue;
        };
        unfit.push((position, reason));
    }
    Ok(unfit)
}
