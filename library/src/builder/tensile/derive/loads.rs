//! The depth of one pass, and how the threads' loads cover each input's part of it.

use gemmsmith_schema::keys::TensileSolution as S;
use gemmsmith_schema::wire::DataType;

use super::super::values::Value;
use super::{
    A, B, LOAD_WIDTH, LOADS_COALESCED, READS_BY_THREAD, READS_BY_WAVE, Solution, Step, Stop,
    TO_LDS, TO_REGISTERS, ceil_ratio, divisor, reject_if,
};

/// The deepest pass that is tried where the solution leaves `DepthU` open.
const DEEPEST: i64 = 1024;
/// Each step of `DepthU` below -3 doubles the depth.
const LOWEST_CHOICE: i64 = -8;

/// What the threads cover with one load each.
#[derive(Clone, Copy, Default)]
pub(super) struct LoadTile {
    /// Elements that are neighbours in memory.
    pub along: i64,
    pub across: i64,
    /// Loads of a thread in one pass.
    count: i64,
}

impl Solution<'_, '_> {
    /// The depth that LDS holds at a time.
    pub(super) fn lds_depth(&self) -> Step<i64> {
        Ok(self.values.int(S::DepthU) / self.positive(S::DepthULdsDivisor)?)
    }

    fn waves(&self) -> Step<i64> {
        Ok(self.tile.threads / self.positive(S::WavefrontSize)?)
    }

    /// An input's elements in one pass: along memory, and across it.
    fn extent(&self, input: usize, depth: i64) -> [i64; 2] {
        let side = self.by_input(self.tile.whole)[input];
        if self.is_tiled[input] {
            [side, depth]
        } else {
            [depth, side]
        }
    }

    pub(super) fn choose_loads(&mut self) -> Step {
        let [height, width] = self.tile.whole;
        reject_if(self.values.int(S::DepthU) == -1 && height != width)?;
        let local_width = match self.used_matrix() {
            Some(matrix) => matrix.inputs,
            None => self.values.int(S::VectorWidth),
        };
        self.values.choose(S::LocalReadVectorWidth, local_width);
        let asked = LOAD_WIDTH.map(|key| self.values.float(key));
        let depth = self.choose_depth(asked)?;
        self.values.set(S::DepthU, depth);
        if self.values.is(S::UnrollIncIsDepthU)
            || self.values.int(S::PackSummationDims) == 1
            || self.problem.zero_pads.iter().any(|pads| !pads.is_empty())
        {
            if depth % self.positive(S::AssertSummationElementMultiple)? == 0 {
                self.values.set(S::AssertSummationElementMultiple, depth);
            }
            self.values.set(S::StaggerU, 0);
        }
        if !self.values.is(S::FractionalLoad) {
            self.arrange_whole_loads(A, depth)?;
            self.arrange_whole_loads(B, depth)?;
        }
        Ok(())
    }

    /// A negative `DepthU` asks for the least depth that keeps some widths, and then for doublings.
    fn choose_depth(&mut self, asked: [f64; 2]) -> Step<i64> {
        let mut wish = self.within(S::DepthU, LOWEST_CHOICE)?;
        let parts = self.positive(S::DepthULdsDivisor)?;
        let (mut depth, mut in_lds, mut deepest) = (wish, wish / parts, wish);
        if wish < 0 {
            let tiled = self.is_tiled;
            let by_waves = (0..2).any(|input| tiled[input] && self.values.is(READS_BY_WAVE[input]));
            let least = if by_waves { self.waves()?.max(2) } else { 2 };
            (depth, in_lds, deepest) = (least, 2, DEEPEST);
        }
        loop {
            let rounds = self.rounds(in_lds)?;
            reject_if(rounds < 1)?;
            let ahead = self.values.int(S::PrefetchLocalRead).rem_euclid(rounds);
            let fits = self.fit_loads(depth, asked, wish)?
                && in_lds % (ahead + 1) == 0
                && self.holds_vectors(A, depth)?
                && self.holds_vectors(B, depth)?;
            match (fits, wish) {
                (true, -3..) => return Ok(depth),
                (true, _) => (wish, depth, in_lds) = (wish + 1, depth * 2, 2),
                (false, _) => {
                    reject_if(depth >= deepest)?;
                    depth += 2;
                    in_lds = depth / parts;
                }
            }
        }
    }

    /// Narrows the loads to suit `depth`, and tells whether they then do.
    fn fit_loads(&mut self, depth: i64, asked: [f64; 2], wish: i64) -> Step<bool> {
        if self.values.is(S::FractionalLoad) {
            let [a, b] = asked.map(|width| width as i64);
            return Ok(
                self.fit_fractional_loads(A, depth, a)? & self.fit_fractional_loads(B, depth, b)?
            );
        }
        let fit =
            self.fit_whole_loads(A, depth, asked[A])? & self.fit_whole_loads(B, depth, asked[B])?;
        let widths = LOAD_WIDTH.map(|key| self.values.float(key));
        let [keeps_a, keeps_b] = [A, B].map(|input| widths[input] >= asked[input]);
        Ok(fit
            && match wish {
                0.. => true,
                -1 => widths == [1.0; 2],
                -2 => keeps_a || keeps_b,
                _ => keeps_a && keeps_b,
            })
    }

    fn fit_whole_loads(&mut self, input: usize, depth: i64, mut width: f64) -> Step<bool> {
        let goes_to_lds =
            self.values.is(TO_LDS[input]) && !(input == B && self.values.is(TO_REGISTERS[B]));
        if goes_to_lds {
            // Such a load moves one register, which may be a part of an element.
            width = width.min(4.0 / self.bytes as f64);
        }
        let elements: i64 = self.extent(input, depth).iter().product();
        let at_once = (self.tile.threads as f64 * width) as i64;
        let mut at_once = divisor(at_once, "the width of a load")?;
        let mut fits = elements % at_once == 0;
        if elements < at_once {
            let excess = at_once / elements;
            fits = at_once % elements == 0 && width >= 1.0 && width % excess as f64 == 0.0;
            width = (width / excess as f64).floor();
            at_once /= excess;
        }
        self.values.put(LOAD_WIDTH[input], Value::Float(width));
        self.loads[input].count = elements / at_once;
        Ok(fits)
    }

    /// Some threads may go without a load. Takes the narrowest width that needs no more loads.
    fn fit_fractional_loads(&mut self, input: usize, depth: i64, asked: i64) -> Step<bool> {
        let [along, across] = self.extent(input, depth);
        let least = if self.problem.data == DataType::Half && self.chip.has_ecc_halves {
            2
        } else {
            1
        };
        let mut rows = 1;
        if self.values.is(TO_REGISTERS[input]) && self.is_tiled[input] {
            rows = self.rows_of_register_load(input, 1.0)?;
        }
        let halves = std::iter::successors(Some(asked), |width| Some(width / 2));
        let mut widths = halves.take_while(|&width| width >= least);
        let threads = self.tile.threads;
        let at_once = |width: i64| threads * width / rows;
        while let Some(width) = widths.next() {
            let tile = &mut self.loads[input];
            (tile.along, tile.across) = match divisor(at_once(width), "the size of a load")? {
                elements if elements <= along => (elements, rows),
                elements => (along, across.min(elements / along)),
            };
            self.values
                .set(LOADS_COALESCED[input], ceil_ratio(along, tile.along));
            if tile.along % width == 0 {
                let enough = widths.take_while(|&width| at_once(width) >= tile.along * tile.across);
                let narrowest = enough.filter(|width| tile.along % width == 0).last();
                self.values
                    .set(LOAD_WIDTH[input], narrowest.unwrap_or(width));
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The elements of K that loads of `width` into registers cover.
    pub(super) fn rows_of_register_load(&self, input: usize, width: f64) -> Step<i64> {
        let matrix = self.matrix_for(TO_REGISTERS[input])?;
        let elements = (matrix.k() * self.tile.local_split) as f64 * width;
        let inputs = divisor(matrix.inputs, "a thread's input to the matrix instruction")?;
        divisor(
            elements as i64 / inputs,
            "the depth of a load into registers",
        )
    }

    /// Whether an input that runs along K has room for its vectors in `depth`.
    fn holds_vectors(&self, input: usize, depth: i64) -> Step<bool> {
        if self.is_tiled[input] {
            return Ok(true);
        }
        let width = self.values.float(LOAD_WIDTH[input]);
        let groups = 2 * self.within(READS_BY_THREAD[input], 0)?;
        if (depth as f64) < width || groups == 0 {
            return Ok(depth as f64 >= width);
        }
        let in_lds = divisor(
            depth / self.positive(S::DepthULdsDivisor)?,
            "the depth in LDS",
        )?;
        let of_wave = (self.positive(S::WavefrontSize)? as f64 * width) as i64 / in_lds;
        Ok(
            depth as f64 >= ((4 / self.bytes).max(1) * groups) as f64 * width
                && in_lds / groups >= self.values.int(S::LocalReadVectorWidth)
                && (input == A || of_wave <= self.matrix_for(READS_BY_THREAD[B])?.n()),
        )
    }

    /// Divides a thread's loads into those along memory and those across it.
    fn arrange_whole_loads(&mut self, input: usize, depth: i64) -> Step {
        let ([along, mut across], count) = (self.extent(input, depth), self.loads[input].count);
        let width = self.values.float(LOAD_WIDTH[input]);
        let vectors = (along as f64 / width) as i64;
        let waves = if self.values.is(READS_BY_WAVE[input]) {
            divisor(self.waves()?, "the number of waves")?
        } else {
            1
        };
        let whole_across = across;
        across = ceil_ratio(across, waves);
        // Those along, from the most to the fewest.
        let mut choices = (1..=across.min(count))
            .filter(|&rows| count % rows == 0 && across % rows == 0)
            .map(|rows| count / rows)
            .filter(|columns| vectors % columns == 0);
        let columns = match self.values.int(LOADS_COALESCED[input]) {
            -1 => choices.next(),
            1 => {
                let fewest = self.fewest_loads_along(input, depth, width)?;
                choices.rfind(|&columns| columns >= fewest)
            }
            _ => {
                let asked = self.positive(LOADS_COALESCED[input])?;
                choices.find(|&columns| columns == asked)
            }
        };
        let columns = columns.ok_or(Stop::Rejected)?;
        self.values.set(LOADS_COALESCED[input], columns);
        let rows = count / columns;
        let (along, across) = if self.is_tiled[input] {
            (along / columns, ceil_ratio(depth, rows))
        } else {
            (ceil_ratio(depth, columns), whole_across / rows)
        };
        self.loads[input].along = along;
        self.loads[input].across = ceil_ratio(across, waves);
        Ok(())
    }

    fn fewest_loads_along(&self, input: usize, depth: i64, width: f64) -> Step<i64> {
        if !self.values.is(TO_REGISTERS[input]) {
            Ok(1)
        } else if self.is_tiled[input] {
            let wave_tile = self.by_input(self.matrix_for(TO_REGISTERS[input])?.wave_tile);
            Ok((wave_tile[input] as f64 / width).ceil() as i64)
        } else {
            Ok(ceil_ratio(depth, self.rows_of_register_load(input, width)?))
        }
    }
}
