//! Which sizes get another kernel from one library than from another, whether they are tuned or not.

mod contest;
mod moves;
mod region;
mod sides;
mod sweep;

use std::collections::{BTreeMap, BTreeSet};

use gemmsmith_schema::wire::Activation;
use rayon::prelude::*;

pub use moves::{Kernel, Move, Share};
pub use region::{Region, Span, Tiles};

use crate::Error;
use crate::catalog::{Chip, ProblemKind, Survey, Transposes};
use crate::select::{Device, Probe, Query, Selector};

/// A kind of problem on one GPU.
#[derive(Clone)]
#[non_exhaustive]
pub struct Case {
    /// The GPU. It always has a count of units.
    pub chip: Chip,
    /// A single packed product, whose sizes mean nothing.
    pub query: Query,
}

/// Moves, with the cases that have just these.
#[non_exhaustive]
pub struct Impact {
    /// The cases.
    pub cases: Vec<Case>,
    /// Their moves; none if nothing changes for them.
    pub moves: Vec<Move>,
}

/// What is asked of two libraries.
pub struct Question<'q> {
    /// The only one that is asked about, and that of the rows that name none. Empty for all.
    pub architecture: &'q str,
    /// Whether the lazy file with this stem may have changed.
    pub is_suspect: &'q (dyn Fn(&str) -> bool + Sync),
    /// The only GPU; without it, one for each that the libraries tell apart.
    pub device: Option<Device<'q>>,
    /// The bytes of workspace, if not the usual.
    pub workspace: Option<u64>,
}

impl Case {
    /// Its GPU.
    pub fn device(&self) -> Device<'_> {
        self.chip.device(&[])
    }
}

/// Asks about each problem type of the suspect files: plain, and with all its features for each type
/// of bias.
pub fn between(
    mut selectors: [&mut Selector; 2],
    question: &Question<'_>,
) -> Result<Vec<Impact>, Error> {
    let mut impacts: Vec<Impact> = Vec::new();
    for cases in cases([selectors[0], selectors[1]], question)? {
        let of_case = |case: &Case| {
            moves::between(selectors.each_ref().map(|selector| Probe {
                selector,
                device: case.device(),
                query: case.query.clone(),
            }))
        };
        let all: Vec<_> = cases.par_iter().map(of_case).collect();
        let earlier = impacts.len();
        for (case, moves) in cases.into_iter().zip(all) {
            let moves = moves?;
            match impacts[earlier..].iter_mut().find(|it| it.moves == moves) {
                Some(same) => same.cases.push(case),
                None => impacts.push(Impact {
                    cases: vec![case],
                    moves,
                }),
            }
        }
        selectors.iter_mut().for_each(|it| it.unload_children());
    }
    Ok(impacts)
}

/// In groups that read the same lazy files.
fn cases(selectors: [&Selector; 2], question: &Question<'_>) -> Result<Vec<Vec<Case>>, Error> {
    let survey =
        |side: usize| Survey::of_some(selectors[side], question.architecture, question.is_suspect);
    let surveys: [Survey; 2] = rayon::join(|| survey(0), || survey(1)).into();
    if let Some(fault) = surveys.iter().flat_map(|it| &it.faults).next() {
        return Err(fault.clone());
    }
    let rows = selectors.iter().flat_map(|it| it.hardware_rows());
    let mut chips = BTreeSet::from_iter(rows.map(|row| Chip::of([row], question.architecture)));
    chips.extend(surveys.iter().flat_map(|it| it.chips.iter().cloned()));
    let chips = Vec::from_iter(chips);
    let mut groups: BTreeMap<_, BTreeMap<_, Case>> = BTreeMap::new();
    for family in surveys.iter().flat_map(|it| &it.families) {
        let own = &family.chip;
        if !["", &own.architecture].contains(&question.architecture) {
            continue;
        }
        // A GPU with tables of its own still falls back on those for all.
        let served = chips.iter().filter(|chip| {
            chip.architecture == own.architecture
                && (own.compute_units.is_none() || own.compute_units == chip.compute_units)
        });
        for chip in served {
            let mut device = question.device.unwrap_or(chip.device(&chips));
            device.architecture = &chip.architecture;
            let chip = Chip::one(&device);
            let workspace = question.workspace;
            let full = Query {
                workspace: workspace.unwrap_or(selectors[1].usual_workspace(&device)),
                ..family.query.clone()
            };
            let group = groups.entry((full.types, Transposes::of(&full)));
            let group = group.or_default();
            let biased = family.bias_types.iter().map(|&bias| Query {
                bias: Some(bias),
                ..full.clone()
            });
            for query in [plain(&full), full.clone()].into_iter().chain(biased) {
                let key = (chip.clone(), ProblemKind::of(&query), query.bias);
                let chip = chip.clone();
                group.entry(key).or_insert(Case { chip, query });
            }
        }
    }
    let listed = |group: BTreeMap<_, Case>| group.into_values().collect();
    Ok(groups.into_values().map(listed).collect())
}

/// Without the features that a solution offers and does not demand.
fn plain(query: &Query) -> Query {
    Query {
        bias: None,
        activation: Activation::None,
        scale_ab: "",
        scale_cd: false,
        scale_alpha_vector: false,
        ..query.clone()
    }
}
