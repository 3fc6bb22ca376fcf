//! The problem types of a library, by the GPUs that they are for.

use std::collections::{BTreeMap, BTreeSet};

use gemmsmith_schema::wire::DataType;

use super::{Chip, ProblemKind, Transposes};
use crate::Error;
use crate::select::{Query, Selector};

/// What the tables of a library lead to.
pub struct Survey {
    /// The GPUs that it tells apart, in order.
    pub chips: Vec<Chip>,
    /// Its problem types.
    pub families: Vec<Family>,
    /// Why some of its files add nothing.
    pub faults: Vec<Error>,
}

/// One problem type on one kind of GPU.
pub struct Family {
    /// The GPUs.
    pub chip: Chip,
    /// Its types and features.
    pub kind: ProblemKind,
    /// What it does to A and B.
    pub transposes: Transposes,
    /// A product that uses all its features.
    pub(crate) query: Query,
    /// All that some solution takes for a bias.
    pub(crate) bias_types: BTreeSet<DataType>,
    /// By K and batch. A range that is open has 0.
    pub(super) depths: BTreeMap<[u64; 2], Depth>,
}

/// The rows of one K and batch.
#[derive(Default)]
pub(super) struct Depth {
    pub rows: usize,
    /// How many of them have each M, and each N.
    pub sides: [BTreeMap<u64, usize>; 2],
}

impl Survey {
    /// Reads each lazy child once. `architecture` is that of the rows that name none.
    pub fn of(selector: &Selector, architecture: &str) -> Self {
        Self::new(selector, architecture, false, &|_| true)
    }

    /// As [`Self::of`], with the tuned sizes that maps are drawn at.
    pub fn with_sizes(selector: &Selector, architecture: &str) -> Self {
        Self::new(selector, architecture, true, &|_| true)
    }

    /// As [`Self::of`], of the master and the lazy children with some stems.
    pub(crate) fn of_some(
        selector: &Selector,
        architecture: &str,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Self {
        Self::new(selector, architecture, false, is_wanted)
    }

    fn new(
        selector: &Selector,
        architecture: &str,
        keeps_sizes: bool,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut families = BTreeMap::new();
        let faults = selector.for_each_member(is_wanted, |member| {
            let own = &member.solution.hardware_predicate;
            let chip = Chip::of(member.hardware.iter().copied().chain([own]), architecture);
            let query = Query::served_by(member.solution);
            let key = (chip, ProblemKind::of(&query), Transposes::of(&query));
            let family = families.entry(key).or_insert_with_key(|key| Family {
                chip: key.0.clone(),
                kind: key.1.clone(),
                transposes: key.2,
                query,
                bias_types: BTreeSet::new(),
                depths: BTreeMap::new(),
            });
            let listed = &member.solution.problem_type.bias_data_type_white_list;
            if family.query.bias.is_some() {
                family.bias_types.extend(listed.iter().flatten());
            }
            for &[m, n, k, batch] in member.sizes.iter().filter(|_| keeps_sizes) {
                let depth = family.depths.entry([k, batch.max(1)]).or_default();
                depth.rows += 1;
                for (side, size) in depth.sides.iter_mut().zip([m, n]) {
                    *side.entry(size).or_default() += 1;
                }
            }
        });
        let chips: BTreeSet<_> = families.keys().map(|(chip, ..)| chip.clone()).collect();
        Self {
            chips: chips.into_iter().collect(),
            families: families.into_values().collect(),
            faults,
        }
    }
}
