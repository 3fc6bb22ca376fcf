//! Settling the parameters that a solution leaves open, and those that others overrule.
//!
//! Upstream stops deriving at some faults, and still writes the solution as far as it got. So each
//! such fault is tested here, in upstream's order. Faults at which it goes on change no library,
//! and are left out.

mod admission;
mod chip;
mod direct;
mod lds;
mod loads;
mod schedule;
mod stores;
mod tile;
mod widths;

use gemmsmith_schema::Record;
use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::yaml::Error;
use gemmsmith_target::Target;

pub(super) use admission::Accumulation;
use chip::Chip;
use loads::LoadTile;
use tile::{Matrix, Tile};

use super::values::{Parameter, Value, Values};
use crate::logic::TensileProblem;

/// The inputs, as positions in a pair.
pub(super) const A: usize = 0;
pub(super) const B: usize = 1;

macro_rules! pairs {
    ($($name:ident = $a:ident, $b:ident;)*) => {
        $(pub(super) const $name: [usize; 2] = [S::$a.index(), S::$b.index()];)*
    };
}

pairs! {
    FREE_MULTIPLE = AssertFree0ElementMultiple, AssertFree1ElementMultiple;
    LOAD_WIDTH = GlobalLoadVectorWidthA, GlobalLoadVectorWidthB;
    LOADS_COALESCED = NumLoadsCoalescedA, NumLoadsCoalescedB;
    PAD = LdsPadA, LdsPadB;
    PADDED_BLOCK = LdsBlockSizePerPadA, LdsBlockSizePerPadB;
    READS_BY_THREAD = ThreadSeparateGlobalReadA, ThreadSeparateGlobalReadB;
    READS_BY_WAVE = WaveSeparateGlobalReadA, WaveSeparateGlobalReadB;
    STRIDES = AssertStrideAEqual, AssertStrideBEqual;
    TO_LDS = DirectToLdsA, DirectToLdsB;
    TO_REGISTERS = DirectToVgprA, DirectToVgprB;
    UNROLL_MAJOR = UnrollMajorLDSA, UnrollMajorLDSB;
    VECTOR_WIDTH = VectorWidth, VectorWidthB;
}

/// Why deriving ends early.
enum Stop {
    /// The parameters do not go together.
    Rejected,
    /// Upstream's builder would fail.
    Broken(String),
}

type Step<T = ()> = Result<T, Stop>;

fn reject_if(is_faulty: bool) -> Step {
    if is_faulty {
        Err(Stop::Rejected)
    } else {
        Ok(())
    }
}

/// A size that follows from the parameters, and that something is divided by.
fn divisor(value: i64, what: &str) -> Step<i64> {
    match value {
        1.. => Ok(value),
        _ => Err(Stop::Broken(format!("{what} comes to {value}"))),
    }
}

fn ceil_ratio(dividend: i64, positive: i64) -> i64 {
    (dividend + positive - 1).div_euclid(positive)
}

fn is_power_of_two(value: i64) -> bool {
    value > 0 && value.count_ones() == 1
}

/// A solution while it is derived.
pub(super) struct Solution<'d, 'p> {
    pub values: Values<'d>,
    pub problem: &'p TensileProblem,
    chip: Chip,
    /// The bytes of one element of A or B.
    bytes: i64,
    /// Whether each input runs along the tile in memory, and not along K.
    pub is_tiled: [bool; 2],
    /// The logic may keep one that the solution does not use, and that still counts in places.
    pub matrix: Option<Matrix>,
    pub uses_matrix: bool,
    pub tile: Tile,
    loads: [LoadTile; 2],
    pub accumulation: Accumulation,
    pub stagger_shift: i64,
    /// Whether several indices run along each side of the tile.
    pub packs_indices: [bool; 2],
    is_complete: bool,
}

impl<'d, 'p> Solution<'d, 'p> {
    /// Derives the solution `own`, which has these `values`, for `target`.
    pub fn new(
        own: &Record<'d, S>,
        problem: &'p TensileProblem,
        target: Option<&'static Target>,
        values: Values<'d>,
    ) -> Result<Self, Error> {
        let is_assembly = values.text(S::KernelLanguage) == "Assembly";
        let stored_indices = own.node(S::PackedC0IndicesX).and_then(|list| list.items());
        let mut solution = Self {
            chip: Chip::new(target.filter(|_| is_assembly)),
            bytes: problem.data.bytes() as i64,
            is_tiled: problem.indices.tile_precedes_unroll(),
            matrix: Matrix::stored(own),
            uses_matrix: false,
            tile: Tile::default(),
            loads: Default::default(),
            accumulation: Accumulation::of(own, &values, problem)?,
            stagger_shift: stored_int(own, S::_staggerStrideShift).unwrap_or(0),
            packs_indices: [stored_indices.is_some_and(|list| list.count() > 1), false],
            is_complete: false,
            values,
            problem,
        };
        let outcome = solution.start();
        conclude(outcome, own)?;
        Ok(solution)
    }

    /// Upstream names a solution after deriving it a second time, which gets further than the first
    /// where only the tile was at fault.
    pub fn settle_for_name(&mut self, own: &Record<'d, S>) -> Result<(), Error> {
        if self.is_complete {
            return Ok(());
        }
        let outcome = self.place_instruction().and_then(|fits| self.derive(fits));
        conclude(outcome, own)
    }

    fn start(&mut self) -> Step {
        let instruction_fits = self.place_instruction()?;
        let tile_fits = self.shape_tile()?;
        self.derive(instruction_fits && tile_fits)
    }

    fn derive(&mut self, fits: bool) -> Step {
        let is_admitted = self.admit()?;
        let goes_on = (fits && is_admitted) || self.values.is(S::NoReject);
        reject_if(!goes_on)?;
        self.suit_chip()?;
        self.settle_persistence()?;
        self.settle_indices()?;
        self.settle_prefetch();
        self.settle_stagger()?;
        self.choose_vector_widths()?;
        self.choose_memory_widths()?;
        self.settle_splits()?;
        self.choose_loads()?;
        self.lay_out_lds()?;
        let elements = self.choose_lds_buffers()?;
        self.settle_stores(elements)?;
        self.settle_main_loop()?;
        self.is_complete = true;
        self.settle_latency()
    }

    /// A parameter that something is divided by.
    fn positive(&self, key: impl Parameter) -> Step<i64> {
        self.within(key, 1)
    }

    /// A parameter that is multiplied with several others.
    fn within(&self, key: impl Parameter, least: i64) -> Step<i64> {
        let value = self.values.int(key);
        if (least..=MAX_FACTOR).contains(&value) {
            return Ok(value);
        }
        let name = key.name();
        Err(Stop::Broken(format!(
            "`{name}` is {value}, and must be from {least} to {MAX_FACTOR}"
        )))
    }

    pub fn is_assembly(&self) -> bool {
        self.values.text(S::KernelLanguage) == "Assembly"
    }

    pub fn is_source(&self) -> bool {
        self.values.text(S::KernelLanguage) == "Source"
    }

    fn either(&self, pair: [usize; 2]) -> bool {
        pair.into_iter().any(|key| self.values.is(key))
    }

    fn set_text(&mut self, key: impl Parameter, text: &'static str) {
        self.values.put(key, Value::Text(text.into()));
    }

    /// Whether the solution only takes problems whose K is above `bound`, or a higher one.
    fn asserts_k_above(&self, bound: i64) -> bool {
        let asserted = self.values.entry(S::AssertSizeGreaterThan, K);
        asserted.is_some_and(|asserted| asserted >= bound)
    }
}

/// The index of K among a batched product's sizes.
const K: i64 = 3;

/// The limit of tiles, threads, depths and widths. Real ones stay below 2,000.
const MAX_FACTOR: i64 = 1 << 14;

fn stored_int(own: &Record<'_, S>, key: impl Parameter) -> Option<i64> {
    let int = own.node_at(key.position())?.scalar()?.to_int()?;
    Some(i32::try_from(int).ok()?.into())
}

fn conclude(outcome: Step, own: &Record<'_, S>) -> Result<(), Error> {
    match outcome {
        Ok(()) | Err(Stop::Rejected) => Ok(()),
        Err(Stop::Broken(cause)) => Err(own.map().error(format!("in this solution, {cause}"))),
    }
}
