//! The impact of a change, as `--format json` prints it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use gemmsmith_library::builder::Build;
use gemmsmith_library::catalog::Chip;
use gemmsmith_library::diff::impact::{self, Move, Region, Share, Span, Tiles};
use gemmsmith_library::select::{EXTENT, Size};
use serde::{Serialize, Serializer};

use super::super::side::Side;
use crate::commands::select::problem::kind_label;

#[derive(Serialize)]
pub struct Impact {
    /// The greatest M, N and K of a range.
    pub extent: u64,
    pub libraries: Vec<Library>,
    /// Why an architecture has no entry.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Library {
    pub name: String,
    pub runtime: String,
    /// How many went into it, if it was built.
    pub logic_files: Option<usize>,
    pub groups: Vec<Group>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problems: Option<Vec<Problems>>,
}

/// Ranges, with the cases that have just these.
#[derive(Serialize)]
pub struct Group {
    pub cases: Vec<Case>,
    pub ranges: Vec<Range>,
}

#[derive(Serialize)]
pub struct Case {
    pub gpu: Gpu,
    pub problem: String,
}

#[derive(PartialEq, Serialize)]
pub struct Gpu {
    pub architecture: String,
    pub compute_units: u32,
    pub chip_id: Option<u16>,
    pub apu: bool,
}

#[derive(Serialize)]
pub struct Range {
    #[serde(flatten, serialize_with = "by_axis")]
    pub region: Region,
    pub batch: u64,
    /// Whether all its sizes move, save those in `except`.
    pub all: bool,
    pub except: Vec<Size>,
    pub nearest_to: Option<Size>,
    pub example: Option<Size>,
    pub old: Option<Kernel>,
    pub new: Option<Kernel>,
    pub changes: Vec<String>,
}

#[derive(Serialize)]
pub struct Kernel {
    #[serde(flatten)]
    pub solution: Solution,
    pub tile: String,
    pub by_scan: bool,
}

/// In logic a position in a file, and in a library an index with a name.
#[derive(Serialize)]
pub struct Solution {
    pub index: i64,
    pub name: Option<String>,
    pub file: Option<String>,
}

#[derive(Serialize)]
pub struct Problems {
    pub gpus: Vec<Gpu>,
    /// How many distinct problems there are.
    pub asked: usize,
    /// The share of all operations that moves.
    pub share: f64,
    /// As `explain` has them.
    pub moved: Vec<serde_json::Value>,
    /// The same for a terminal, under a line of headings.
    #[serde(skip)]
    pub table: String,
}

fn by_axis<S: Serializer>(region: &Region, out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Axes<'r> {
        m: &'r Span,
        n: &'r Span,
        k: &'r Span,
        tiles: &'r [Tiles],
    }
    let ([m, n, k], tiles) = (&region.spans, &region.tiles);
    Axes { m, n, k, tiles }.serialize(out)
}

impl Default for Impact {
    fn default() -> Self {
        Self {
            extent: EXTENT,
            libraries: Vec::new(),
            notes: Vec::new(),
        }
    }
}

impl From<&Chip> for Gpu {
    fn from(chip: &Chip) -> Self {
        Self {
            architecture: chip.architecture.clone(),
            compute_units: chip.compute_units.unwrap_or_default(),
            chip_id: chip.chip_id,
            apu: chip.is_apu,
        }
    }
}

/// Where the solutions of logic are written.
pub struct Places<'p> {
    positions: [HashMap<i32, (&'p Path, usize)>; 2],
    sides: &'p [Side; 2],
}

impl<'p> Places<'p> {
    pub fn of(builds: &'p [Option<Arc<Build>>; 2], sides: &'p [Side; 2]) -> Self {
        let positions = |build: &'p Option<Arc<Build>>| build.as_ref().map(|it| it.positions());
        Self {
            positions: builds
                .each_ref()
                .map(|it| positions(it).unwrap_or_default()),
            sides,
        }
    }

    pub fn is_logic(&self) -> bool {
        self.positions.iter().any(|all| !all.is_empty())
    }

    pub fn solution(&self, side: usize, index: i32, name: &str) -> Solution {
        match self.positions[side].get(&index) {
            Some(&(path, position)) => Solution {
                index: position as i64,
                name: None,
                file: Some(self.sides[side].shown_of_full(path)),
            },
            None => Solution {
                index: index.into(),
                name: Some(name.to_owned()),
                file: None,
            },
        }
    }
}

impl Group {
    pub fn of(impact: &impact::Impact, places: &Places<'_>) -> Self {
        let case = |case: &impact::Case| Case {
            gpu: Gpu::from(&case.chip),
            problem: kind_label(&case.query),
        };
        Self {
            cases: impact.cases.iter().map(case).collect(),
            ranges: (impact.moves.iter().map(|it| Range::of(it, places))).collect(),
        }
    }
}

impl Range {
    fn of(moved: &Move, places: &Places<'_>) -> Self {
        let kernel = |side, kernel: &Option<impact::Kernel>| {
            kernel.as_ref().map(|kernel| Kernel {
                solution: places.solution(side, kernel.index, &kernel.name),
                tile: kernel.tile.clone(),
                by_scan: kernel.is_scanned,
            })
        };
        let (all, except, nearest_to, example) = match moved.share.clone() {
            Share::All { except } => (true, except, None, None),
            Share::Some { row, example } => (false, Vec::new(), row, example),
        };
        Self {
            region: moved.region.clone(),
            batch: moved.batch,
            all,
            except,
            nearest_to,
            example,
            old: kernel(0, &moved.old),
            new: kernel(1, &moved.new),
            changes: moved.changes.clone(),
        }
    }
}
