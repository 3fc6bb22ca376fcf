//! The indices of a contraction of classic Tensile, and what it derives from them.

use std::ops::Range;

use gemmsmith_schema::Record;
use gemmsmith_schema::keys::TensileProblemType as Keys;
use gemmsmith_schema::yaml::{Error, Node};

use super::tensile_problem::Stated;

/// The names of the indices.
const LETTERS: &[u8] = b"ijklmnopqrstuvwxyz";

/// C has the first indices, in order. Each of the others is in both A and B, and is summed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Indices {
    /// Those of A, the contiguous one first.
    pub a: Vec<i64>,
    /// Those of B.
    pub b: Vec<i64>,
    /// How many C has.
    pub in_c: i64,
    /// Those that A and that B is read backwards along.
    pub mirrored: [Vec<i64>; 2],
    /// Whether A and whether B is conjugated.
    pub conjugated: [bool; 2],
    /// `Index01A` and `Index01B`: the index of each input that runs along the tile.
    pub along_tile: [i64; 2],
}

impl Indices {
    /// As the problem type `node` lists them. A library's tree takes these, even where the
    /// transposes of a GEMM give its solutions others.
    pub fn as_written(node: Node<'_>) -> Result<Self, Error> {
        let stated = Stated(Record::read(node)?);
        let record = &stated.0;
        record.require(Keys::TotalIndices)?;
        record.require(Keys::IndicesSummation)?;
        record.require(Keys::IndicesFree)?;
        record.require(Keys::IndicesBatch)?;
        for key in [
            Keys::Batched,
            Keys::ComplexConjugateA,
            Keys::ComplexConjugateB,
        ] {
            record
                .node(key)
                .ok_or_else(|| stated.error(key, "is missing"))?;
        }
        let a = record.require(Keys::IndexAssignmentsA)?;
        let b = record.require(Keys::IndexAssignmentsB)?;
        Self::new(a, b, record.require(Keys::NumIndicesC)?, &stated)
    }

    pub(super) fn of_contraction(stated: &Stated<'_>) -> Result<Self, Error> {
        let a = stated.value(Keys::IndexAssignmentsA)?;
        let b = stated.value(Keys::IndexAssignmentsB)?;
        Self::new(a, b, stated.value(Keys::NumIndicesC)?, stated)
    }

    pub(super) fn of_gemm(stated: &Stated<'_>) -> Result<Self, Error> {
        let batch = stated.is_on(Keys::Batched).then_some(2);
        let summed = if batch.is_some() { 3 } else { 2 };
        let input = |mut order: [i64; 2], transposed| {
            if stated.is_on(transposed) {
                order.reverse();
            }
            order.into_iter().chain(batch).collect()
        };
        let a = input([0, summed], Keys::TransposeA);
        let b = input([summed, 1], Keys::TransposeB);
        Self::new(a, b, summed, stated)
    }

    fn new(a: Vec<i64>, b: Vec<i64>, in_c: i64, stated: &Stated<'_>) -> Result<Self, Error> {
        for (key, own) in [(Keys::IndexAssignmentsA, &a), (Keys::IndexAssignmentsB, &b)] {
            let is_sound = |(at, index): (usize, &i64)| {
                (0..LETTERS.len() as i64).contains(index) && !own[..at].contains(index)
            };
            if !own.iter().enumerate().all(is_sound) {
                let complaint = format!("must list distinct indices below {}", LETTERS.len());
                return Err(stated.error(key, &complaint));
            }
        }
        let mut indices = Self {
            a,
            b,
            in_c,
            mirrored: [
                stated.value(Keys::MirrorDimsA)?,
                stated.value(Keys::MirrorDimsB)?,
            ],
            conjugated: [Keys::ComplexConjugateA, Keys::ComplexConjugateB]
                .map(|key| stated.is_on(key)),
            along_tile: [0; 2],
        };
        let is_whole = (1..indices.count()).contains(&in_c)
            && (0..in_c).all(|index| indices.inputs_with(index) > 0)
            && indices
                .summed()
                .all(|index| indices.inputs_with(index) == 2);
        if !is_whole {
            return Err(stated.error(
                Keys::NumIndicesC,
                "must divide the indices into those of C, each in an input, and summed ones, each in both",
            ));
        }
        let takes_batch = stated.is_on(Keys::AllowNoFreeDims);
        let along_tile = |own: &[i64]| {
            let fits =
                |&index: &i64| index < in_c && (takes_batch || indices.inputs_with(index) == 1);
            own.iter().copied().find(fits)
        };
        let (Some(of_a), Some(of_b)) = (along_tile(&indices.a), along_tile(&indices.b)) else {
            return Err(stated.error(
                Keys::IndexAssignmentsA,
                "and `IndexAssignmentsB` each need a free index",
            ));
        };
        indices.along_tile = [of_a, of_b];
        Ok(indices)
    }

    fn inputs_with(&self, index: i64) -> usize {
        usize::from(self.a.contains(&index)) + usize::from(self.b.contains(&index))
    }

    /// `TotalIndices`.
    pub fn count(&self) -> i64 {
        self.a
            .iter()
            .chain(&self.b)
            .max()
            .map_or(0, |last| last + 1)
    }

    /// `IndicesFree`.
    pub fn free(&self) -> Vec<i64> {
        (0..self.in_c)
            .filter(|&index| self.inputs_with(index) == 1)
            .collect()
    }

    /// `IndicesBatch`.
    pub fn batch(&self) -> Vec<i64> {
        (0..self.in_c)
            .filter(|&index| self.inputs_with(index) == 2)
            .collect()
    }

    /// `IndicesSummation`. The last is `IndexUnroll`.
    pub fn summed(&self) -> Range<i64> {
        self.in_c..self.count()
    }

    /// Whether A runs along side 0 of the tile, so that `Tensor0` and `TileA` are 0.
    pub fn has_a_first(&self) -> bool {
        self.along_tile[0] < self.along_tile[1]
    }

    /// `TLUA` and `TLUB`: whether the tile's index comes before the main loop's.
    pub fn tile_precedes_unroll(&self) -> [bool; 2] {
        let unroll = self.count() - 1;
        [(&self.a, self.along_tile[0]), (&self.b, self.along_tile[1])].map(|(own, tile)| {
            own.iter().find(|&&index| index == tile || index == unroll) == Some(&tile)
        })
    }

    /// Its part of a kernel's name, such as `Cijk_Ailk_Bljk`.
    pub fn name(&self) -> String {
        let [a, b] = self.inputs(0);
        format!("C{}_A{a}_B{b}", letters(0..self.in_c))
    }

    /// Its name in a library, such as `Contraction_l_Ailk_Bljk_Cijk_Dijk`.
    pub fn operation(&self) -> String {
        let [a, b] = self.inputs(self.in_c);
        let c = letters(0..self.in_c);
        format!("Contraction_{}_A{a}_B{b}_C{c}_D{c}", letters(self.summed()))
    }

    /// The letters of A and of B. A mirrored index from `first_mirrored` on is a capital.
    fn inputs(&self, first_mirrored: i64) -> [String; 2] {
        [(0, &self.a), (1, &self.b)].map(|(side, own)| {
            let cased = |&index: &i64| {
                if index >= first_mirrored && self.mirrored[side].contains(&index) {
                    letter(index).to_ascii_uppercase()
                } else {
                    letter(index)
                }
            };
            own.iter()
                .map(cased)
                .chain(self.conjugated[side].then_some('C'))
                .collect()
        })
    }
}

fn letter(index: i64) -> char {
    LETTERS[index as usize].into()
}

fn letters(indices: Range<i64>) -> String {
    indices.map(letter).collect()
}
