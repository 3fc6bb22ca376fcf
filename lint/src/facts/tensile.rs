//! What rules need to know of classic Tensile's logic alone.

use std::hash::{DefaultHasher, Hash, Hasher};

use gemmsmith_library::logic::{View, digest};
use gemmsmith_schema::keys::{DecisionRegion, TensileSolution};
use gemmsmith_schema::wire::DataType;

use super::solution::{Origin, Summary, name};
use super::{int, items};
use crate::walk::Walked;

/// Where in a library of its architecture a file's table goes.
#[derive(Debug)]
pub(crate) struct Place {
    /// Equal for files that build into one.
    pub table: u64,
    /// The digest of each region that has decision trees.
    pub regions: Vec<u64>,
}

impl Place {
    pub fn of(view: &View<'_>) -> Option<Self> {
        let (header, problem) = (&view.header, view.tensile_problem().ok()?);
        let mut hasher = DefaultHasher::new();
        [header.cu_count, header.is_apu]
            .map(|each| Some(each?.0))
            .hash(&mut hasher);
        header
            .metric
            .as_ref()
            .map(|(name, _)| name)
            .hash(&mut hasher);
        [
            header.fp16_alt,
            header.fp16_alt_round,
            problem.high_precision,
        ]
        .hash(&mut hasher);
        // A lazy file is named after the type of A alone.
        let [a, _] = DataType::operands(problem.data);
        (problem.indices.operation(), a, problem.dest).hash(&mut hasher);
        let region = DecisionRegion::region.field().name;
        let regions = items(view.table.regions).filter_map(|each| each.get(region));
        Some(Self {
            table: hasher.finish(),
            regions: regions.map(digest::node).collect(),
        })
    }
}

pub(crate) fn summary<'d>(
    Walked { record, digests }: Walked<'_, 'd, TensileSolution>,
) -> Summary<'d> {
    let kernel_name = name(record.node(TensileSolution::CustomKernelName));
    let index = record.node(TensileSolution::SolutionIndex);
    Summary {
        map: record.map(),
        origin: kernel_name.map_or(Origin::Generated, |_| Origin::Custom),
        index: index.and_then(|node| Some((node, int(node)?))),
        name: name(record.node(TensileSolution::SolutionNameMin)),
        unique_id: None,
        kernel_name: kernel_name.and_then(|name| name.text()),
        identity: digests.identity().solution,
        tile: None,
        kernel: None,
    }
}
