//! Names of solutions and kernels.
//!
//! Where a name lists the parameters that vary anywhere in the build, each solution must keep the
//! abbreviation of every candidate until the build is linked.

mod candidates;
mod problem;

use std::fmt::Write;

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::{Error, Scalar};
use gemmsmith_schema::{Format, Keys};
use gemmsmith_target::name;

pub(super) use problem::{file_stem, problem_names};

use self::candidates::{Candidate, Listed};

use super::geometry::stored_wave_tile;
use super::predicates::kernel_language;
use super::resolve::{Accumulation, Resolved};

const END_OF_VALUE: char = ' ';

pub(super) fn capitals(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(char::is_ascii_uppercase)
}

pub(super) enum NameParts {
    Custom(Box<str>),
    Generated {
        /// As in `MT64x32x16_MI16x16x1_SN`.
        tile: Box<str>,
        /// The abbreviated value of each candidate.
        values: Box<str>,
        /// A kernel without a split-K factor is another kernel.
        split_is_compiled_in: bool,
    },
}

impl NameParts {
    pub fn is_own_kernel(&self) -> bool {
        matches!(self, Self::Custom(name) if crate::is_own_kernel(name))
    }

    pub fn new(
        solution: &Resolved<'_, '_, '_>,
        custom_name: &str,
        architecture: &str,
    ) -> Result<Self, Error> {
        if !custom_name.is_empty() {
            return Ok(Self::Custom(custom_name.into()));
        }
        let [tile_m, tile_n] = solution.geometry.macro_tile;
        let mut tile = format!("MT{tile_m}x{tile_n}x{}", solution.int(Solution::DepthU)?);
        if let Some(([m, n, blocks], _)) = named_matrix(solution) {
            let _ = write!(tile, "_MI{m}x{n}x{blocks}");
        }
        let runtime = solution.parameters.runtime;
        let is_fixed = matches!(runtime.naming, gemmsmith_target::Naming::Fixed(_));
        let schedule = Solution::UseCustomMainLoopSchedule;
        let hand_scheduled = schedule.is_known_to(runtime) && solution.int(schedule)? != 0;
        tile.push_str(if hand_scheduled { "_CMS_SN" } else { "_SN" });
        tile.extend(solution.policy.whole_tiles.then_some("_PLAV1"));
        let candidates = candidates::of(runtime);
        let mut values = String::with_capacity(4 * candidates.len());
        for candidate in candidates {
            if let Some(digit) = written_digit(solution, candidate) {
                values.push(digit);
            } else if !(is_fixed
                && candidate.listed == Listed::Always
                && abbreviate_in_fixed_list(solution, candidate.field, &mut values)?)
            {
                abbreviate_field(solution, candidate.field, architecture, &mut values)?;
            }
            values.push(END_OF_VALUE);
        }
        let split_is_compiled_in = solution.int(Solution::GlobalSplitU)? == 0;
        Ok(Self::Generated {
            tile: tile.into(),
            values: values.into(),
            split_is_compiled_in,
        })
    }
}

/// An instruction's M, N and blocks, and a wave's tile.
type NamedMatrix = ([i64; 3], [i64; 2]);

/// A builder that derives solutions again also names an instruction that is only left in the logic.
fn named_matrix(solution: &Resolved<'_, '_, '_>) -> Option<NamedMatrix> {
    let parameters = solution.parameters;
    if let Some(matrix) = solution.geometry.matrix {
        let [m, n, _, blocks] = matrix.instruction;
        return Some(([m, n, blocks], matrix.wave_tile));
    }
    if !parameters.runtime.rederives_solutions {
        return None;
    }
    let keys = [
        Solution::MatrixInstM,
        Solution::MatrixInstN,
        Solution::MatrixInstB,
    ];
    let [m, n, blocks] = keys.map(|key| parameters.get(key).ok().flatten());
    Some(([m?, n?, blocks?], stored_wave_tile(parameters)?))
}

/// The abbreviation of a value that is written as one digit or as a bool, as most are.
#[inline]
fn written_digit(solution: &Resolved<'_, '_, '_>, candidate: &Candidate) -> Option<char> {
    if !candidate.is_as_written || solution.changed(candidate.field).is_some() {
        return None;
    }
    let value = solution.parameters.written(candidate.field)?.common_int()?;
    char::from_digit(value.try_into().ok()?, 10)
}

/// The fields whose abbreviation is not that of their own value, or is left out in some solutions.
const SPECIAL: [usize; 15] = [
    Solution::ClusterDim.index(),
    Solution::GlobalSplitUAlgorithm.index(),
    Solution::ISA.index(),
    Solution::Kernel.index(),
    Solution::MIWaveTile.index(),
    Solution::PersistentXCCMapping.index(),
    Solution::SpaceFillingAlgo.index(),
    Solution::StreamKFixupTreeReduction.index(),
    Solution::TDMFuse.index(),
    Solution::ThreadTile.index(),
    Solution::TileProcessingStrategy.index(),
    Solution::WorkAssignment.index(),
    Solution::WorkGroup.index(),
    Solution::WorkGroupMappingXCC.index(),
    Solution::WorkQueueStealing.index(),
];

/// Whether `field` is one that a fixed list treats in a way of its own. Such a field may be left out.
fn abbreviate_in_fixed_list(
    solution: &Resolved<'_, '_, '_>,
    field: usize,
    out: &mut String,
) -> Result<bool, Error> {
    let (parameters, policy) = (solution.parameters, solution.policy);
    let is = |fields: &[usize]| fields.contains(&field);
    let of_persistent_kernels = [
        Solution::WorkAssignment.index(),
        Solution::PersistentXCCMapping.index(),
        Solution::WorkQueueStealing.index(),
    ];
    let unless_given = [
        Solution::PrefetchGlobalReadA.index(),
        Solution::PrefetchGlobalReadB.index(),
    ];
    let is_left_out = (is(&of_persistent_kernels) && !policy.is_persistent())
        || (is(&unless_given) && parameters.node_at(field).is_none())
        || (field == Solution::StreamKFixupTreeReduction.index() && !policy.shares_tiles())
        || (field == Solution::TDMFuse.index()
            && parameters.get(Solution::TDMFuse)?.unwrap_or(0) == 0);
    match field {
        _ if is_left_out => {}
        _ if field == Solution::TileProcessingStrategy.index() => {
            out.extend(capitals(policy.strategy()))
        }
        _ if field == Solution::WorkAssignment.index() => out.extend(capitals(policy.assignment())),
        _ if field == Solution::ClusterDim.index() => {
            abbreviate_list(&parameters.require(Solution::ClusterDim)?, out)
        }
        _ if field == Solution::SpaceFillingAlgo.index() => {
            abbreviate_list(&parameters.require(Solution::SpaceFillingAlgo)?, out)
        }
        // Every fixed count of chiplets gives the same code.
        _ if field == Solution::WorkGroupMappingXCC.index() => {
            match solution.int(Solution::WorkGroupMappingXCC)? {
                -1 => out.push_str("n1"),
                _ => out.push('1'),
            }
        }
        _ => return Ok(false),
    }
    Ok(true)
}

pub(super) fn abbreviate_list(values: &[i64], out: &mut String) {
    for (position, &value) in values.iter().enumerate() {
        out.extend((position > 0).then_some('_'));
        abbreviate_int(value, out);
    }
}

fn abbreviate_field(
    solution: &Resolved<'_, '_, '_>,
    field: usize,
    architecture: &str,
    out: &mut String,
) -> Result<(), Error> {
    let (geometry, entry) = (&solution.geometry, &Solution::scope().fields[field]);
    let mut list = |values: &[i64]| abbreviate_list(values, out);
    let is_tile = field == Solution::MIWaveTile.index() || field == Solution::ThreadTile.index();
    let matrix = is_tile.then(|| named_matrix(solution)).flatten();
    match (field, matrix) {
        _ if field == Solution::Kernel.index() => list(&[1]),
        _ if field == Solution::WorkGroup.index() => list(&geometry.work_group),
        (_, Some((_, wave_tile))) if field == Solution::MIWaveTile.index() => list(&wave_tile),
        (_, None) if field == Solution::ThreadTile.index() => list(&geometry.thread_tile),
        _ if is_tile => {}
        _ if field == Solution::ISA.index() => match kernel_language(solution)? {
            "Assembly" => out.push_str(name::in_kernel_names(architecture)),
            _ => out.push_str("000"),
        },
        _ if field == Solution::GlobalSplitUAlgorithm.index()
            && solution.algorithm == Accumulation::MultipleBuffer =>
        {
            out.push_str("MB")
        }
        _ => {
            let value = match (solution.changed(field), solution.parameters.node_at(field)) {
                (Some(changed), _) => Some(Scalar::Int(changed)),
                (_, Some(written)) => written.scalar(),
                _ => entry
                    .defaults
                    .latest(solution.parameters.runtime)
                    .and_then(|default| default.scalar()),
            };
            let unnamable = || {
                solution.parameters.error_at(
                    field,
                    format!("`{}` has no form in a kernel's name", entry.name),
                )
            };
            value
                .and_then(|value| abbreviate(value, out))
                .ok_or_else(unnamable)?;
        }
    }
    Ok(())
}

fn abbreviate(value: Scalar<'_>, out: &mut String) -> Option<()> {
    if let Some(int) = value.to_int() {
        abbreviate_int(int, out);
    } else if let Some(float) = value.to_float() {
        abbreviate_float(float, out);
    } else {
        let Scalar::Str(text) = value else {
            return None;
        };
        out.extend(capitals(text));
    }
    Some(())
}

pub(super) fn abbreviate_float(value: f64, out: &mut String) {
    let hundredths = ((value * 100.0).round_ties_even() - value.trunc() * 100.0) as i64;
    let whole = value as i64;
    let _ = if hundredths > 0 {
        write!(out, "{whole}p{hundredths:02}")
    } else {
        write!(out, "{whole}")
    };
}

pub(super) fn abbreviate_int(value: i64, out: &mut String) {
    out.extend((value < 0).then_some('n'));
    match value.unsigned_abs() {
        digit @ 0..=9 => out.push(char::from(b'0' + digit as u8)),
        magnitude => drop(write!(out, "{magnitude}")),
    }
}

/// Which candidates vary in a build.
pub(super) struct Naming {
    candidates: &'static [Candidate],
    varies: Vec<bool>,
}

impl Naming {
    /// With `is_full`, every candidate counts as varying.
    pub fn new<'s>(
        runtime: Format,
        is_full: bool,
        solutions: impl Iterator<Item = &'s NameParts>,
    ) -> Self {
        let mut generated = solutions.filter_map(|parts| match parts {
            NameParts::Generated { values, .. } => Some(split(values)),
            NameParts::Custom(_) => None,
        });
        let first: Vec<_> = generated.next().into_iter().flatten().collect();
        let candidates = candidates::of(runtime);
        let mut varies = vec![is_full; candidates.len()];
        for values in generated {
            for ((varies, first), value) in varies.iter_mut().zip(&first).zip(values) {
                *varies = *varies || !first.iter().eq(value);
            }
        }
        Self { candidates, varies }
    }

    /// A solution's name and its kernel's, given those of its problem type for each.
    pub fn names(&self, parts: &NameParts, problem: &[String; 2]) -> [String; 2] {
        let (tile, values, split_is_compiled_in) = match parts {
            NameParts::Custom(name) => return [name.to_string(), name.to_string()],
            NameParts::Generated {
                tile,
                values,
                split_is_compiled_in,
            } => (tile, values, *split_is_compiled_in),
        };
        let [mut name, mut kernel_name] = problem.each_ref().map(|problem| {
            let mut name = String::with_capacity(640);
            name.extend([problem, "_", tile]);
            name
        });
        // The kernel's name has the same parts but for a few, so it is copied in long stretches.
        let mut stretch = name.len();
        for ((candidate, &varies), value) in
            self.candidates.iter().zip(&self.varies).zip(split(values))
        {
            let (in_name, in_kernel_name) = match candidate.listed {
                Listed::IfItVaries => (varies, varies),
                Listed::Always => (!value.is_empty(), !value.is_empty()),
                Listed::InSolutionName => (
                    true,
                    split_is_compiled_in && candidate.field == Solution::GlobalSplitU.index(),
                ),
            };
            if !in_name {
                continue;
            }
            let start = name.len();
            name.push_str(&candidate.prefix);
            value.iter().for_each(|&byte| name.push(byte.into()));
            if !in_kernel_name {
                kernel_name.push_str(&name[stretch..start]);
                stretch = name.len();
            }
        }
        kernel_name.push_str(&name[stretch..]);
        [name, kernel_name]
    }
}

/// Abbreviations are ASCII.
fn split(values: &str) -> impl Iterator<Item = &[u8]> {
    values.as_bytes().split(|&byte| byte == END_OF_VALUE as u8)
}
