//! What is supported: each kind of problem is put to the selector, as a program would put it.

use std::collections::BTreeMap;

use gemmsmith_schema::wire::{Activation, DataType};

use super::{Chip, ProblemKind, Survey, Transposes};
use crate::logic::TableKind;
use crate::select::{Device, Factor, Origin, Query, Selector};

/// M, N and K that stand for any: multiples of 256, of 16, and of nothing, and a single column.
const PROBES: [[u64; 3]; 4] = [
    [1792, 2816, 3328],
    [1040, 592, 1136],
    [101, 35, 77],
    [4112, 1, 4144],
];

/// How a problem is served, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// It leads to a file that is missing or cannot be loaded.
    Unreadable,
    /// It gets no solution.
    Absent,
    /// Only by hipBLASLt's scan of all solutions.
    Scan,
    /// Only by rocBLAS's kernels for any GPU.
    Fallback,
    /// By a table.
    Tuned,
}

/// How the sizes that have no row of their own are served.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support {
    /// The best that one of them gets.
    pub level: Level,
    /// The worst.
    pub least: Level,
}

/// The kinds of problem that some libraries are asked about.
#[derive(Default)]
pub struct Questions(BTreeMap<ProblemKind, Query>);

/// For each kind of problem, the support of each of its transposes.
pub type Column = BTreeMap<ProblemKind, BTreeMap<Transposes, Support>>;

impl Level {
    /// One word for it, as JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::Absent => "absent",
            Self::Scan => "scan",
            Self::Fallback => "fallback",
            Self::Tuned => "tuned",
        }
    }
}

impl Support {
    /// That of problems like `query`, whatever its sizes.
    pub(super) fn of(selector: &Selector, device: &Device<'_>, query: &Query) -> Self {
        let mut query = Query {
            workspace: selector.usual_workspace(device),
            ..query.clone()
        };
        let mut levels = Vec::new();
        for probe in PROBES {
            [query.m, query.n, query.k] = probe;
            let answer = selector.heuristic(device, &query, 1);
            levels.push(match answer.map(|answer| answer.origin) {
                Err(_) => Level::Unreadable,
                Ok(None) => Level::Absent,
                Ok(Some(Origin::Scan)) => Level::Scan,
                Ok(Some(Origin::Fallback)) => Level::Fallback,
                Ok(Some(Origin::Tuned(row))) if row.table == TableKind::Equality => continue,
                Ok(Some(_)) => Level::Tuned,
            });
        }
        Self {
            level: levels.iter().copied().max().unwrap_or(Level::Tuned),
            least: levels.iter().copied().min().unwrap_or(Level::Tuned),
        }
    }

    /// As [`Self::of`], with the type of bias that fares best.
    fn with_any_bias(selector: &Selector, device: &Device<'_>, query: &Query) -> Self {
        let mut best = Self::of(selector, device, query);
        let others = [
            query.types[3],
            DataType::Float,
            DataType::Half,
            DataType::BFloat16,
        ];
        for bias in others.into_iter().filter(|_| query.bias.is_some()) {
            let query = Query {
                bias: Some(bias),
                ..query.clone()
            };
            let other = Self::of(selector, device, &query);
            best = std::cmp::max_by_key(best, other, |each| (each.level, each.least));
        }
        best
    }
}

impl Questions {
    /// Adds each type of `survey` as a plain product, and with only those features that a caller must
    /// ask for to reach it. A bias and scales of A and B, which most models use, are asked too.
    pub fn add(&mut self, survey: &Survey) {
        for full in survey.families.iter().map(|family| &family.query) {
            let mut least = Query {
                beta: Factor::Other,
                scale_ab: "",
                scale_cd: false,
                scale_alpha_vector: false,
                ..full.clone()
            };
            // A gradient is that of the bias or of the activation.
            if !full.gradient {
                (least.bias, least.activation) = (None, Activation::None);
            }
            let plain = Query {
                types: full.types,
                compute_input_type_b: full.compute_input_type_b,
                math_op: full.math_op,
                ..Query::new(
                    [1; 3],
                    full.compute_input_type,
                    full.types[3],
                    full.compute_type,
                )
            };
            let scaled = Query {
                scale_ab: full.scale_ab,
                ..least.clone()
            };
            let biased = Query {
                bias: full.bias.filter(|_| !full.gradient),
                ..plain.clone()
            };
            for query in [plain, least, scaled, biased] {
                self.0.entry(ProblemKind::of(&query)).or_insert(query);
            }
        }
    }

    /// The answers of one library, a column for each of its `chips`.
    pub fn put_to(&self, selector: &mut Selector, chips: &[Chip]) -> Vec<Column> {
        let mut columns = vec![Column::new(); chips.len()];
        let questions = Vec::from_iter(&self.0);
        // Kinds with the same types share lazy children, so each of those is read once.
        for siblings in questions.chunk_by(|(a, _), (b, _)| a.types == b.types) {
            for transposes in Transposes::all(siblings[0].0) {
                for &(kind, query) in siblings {
                    let mut query = query.clone();
                    transposes.apply(&mut query);
                    for (chip, column) in chips.iter().zip(&mut columns) {
                        let support = Support::with_any_bias(selector, &chip.device(chips), &query);
                        let cell = column.entry(kind.clone()).or_default();
                        cell.insert(transposes, support);
                    }
                }
                selector.unload_children();
            }
        }
        columns
    }
}
