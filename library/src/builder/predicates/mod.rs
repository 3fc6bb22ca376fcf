//! The conditions under which a solution may run, in upstream's order.

mod assertions;
mod problem;

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::{self, DataType, LoadExtent, OneOrList, Predicate};
use gemmsmith_schema::yaml::Error;
use gemmsmith_schema::{Key, Readable};
use gemmsmith_target::Synchronizer;

pub(super) use assertions::assertions;
pub(super) use problem::{of_file, of_type};

use super::resolve::{Accumulation, Resolved};
use crate::logic::problem::Problem;

/// The least K that each part of a split gets.
const MIN_K_PER_SPLIT: i32 = 32;

/// A solution's predicates that come after those of its file.
pub(super) fn limits(
    solution: &Resolved<'_, '_, '_>,
    problem: &Problem,
    arguments_version: i32,
) -> Result<Vec<Predicate>, Error> {
    let parameters = solution.parameters;
    let mut predicates = Vec::with_capacity(12);
    if parameters.get(Solution::BatchSizeEqual)?.is_some() {
        predicates.push(Predicate::BatchSizeEqual {
            index: 0,
            value: parameters.number(Solution::BatchSizeEqual)?,
        });
    }
    let runtime = parameters.runtime;
    let stored_check = parameters.get(Solution::SynchronizerSizeCheck)?;
    if solution.accumulation == Some(Accumulation::SingleKernel)
        || stored_check
            .is_some_and(|check| check != 0 || runtime.synchronizer != Synchronizer::Stores)
    {
        predicates.push(synchronizer(solution)?);
    }
    let [tile_m, tile_n] = solution.geometry.macro_tile.map(i64::unsigned_abs);
    let (split, stream_k) = (
        solution.number(Solution::GlobalSplitU)?,
        solution.policy.stream_k,
    );
    if arguments_version >= 1 && stream_k == 0 {
        let value = [tile_m as i32, tile_n as i32, split];
        predicates.push(Predicate::WorkgroupNumberCheck { index: 0, value });
    }
    let a = Reads::new(
        solution,
        !problem.trans_a,
        Solution::GlobalReadVectorWidthA,
        Solution::AssertFree0ElementMultiple,
        tile_m,
    )?;
    let b = Reads::new(
        solution,
        problem.trans_b,
        Solution::GlobalReadVectorWidthB,
        Solution::AssertFree1ElementMultiple,
        tile_n,
    )?;
    if problem.inputs[0] != DataType::Int8x4 {
        predicates.push(Predicate::LeadingFree0SizesGreaterOrEqual {
            value: a.least_size,
        });
        predicates.push(Predicate::LeadingFree1SizesGreaterOrEqual {
            value: b.least_size,
        });
    }
    predicates.push(Predicate::KernelLanguageCompatible {
        value: kernel_language(solution)?.to_owned(),
    });
    let splits_unordered =
        (split > 1 || split == -1) && solution.accumulation != Some(Accumulation::MultipleBuffer);
    if splits_unordered || (stream_k > 0 && solution.int(Solution::StreamKAtomic)? == 1) {
        predicates.push(Predicate::DeterministicMode { value: false });
    }
    if solution.flag(Solution::BufferLoad)? {
        let value = LoadExtent {
            shift_ptr_elem_b: b.overhang,
            shift_ptr_elem_a: a.overhang,
            d_uor_mt1: b.columns,
            d_uor_mt0: a.columns,
        };
        predicates.push(Predicate::BufferLoadOffsetLimitCheck { value });
        predicates.push(Predicate::BufferLoadOffsetLimitCheckBeta { value: tile_n });
    }
    if solution.flag(Solution::BufferStore)? {
        predicates.push(Predicate::BufferStoreOffsetLimitCheck { value: tile_n });
    }
    if solution.accumulation.is_some() && stream_k == 0 {
        predicates.push(Predicate::GlobalSplitUCheckMinK {
            value: OneOrList::List([MIN_K_PER_SPLIT, split]),
        });
    }
    let value = [
        solution.number(Solution::WorkGroupMappingXCC)?,
        solution.number(Solution::WorkGroupMappingXCCGroup)?,
    ];
    predicates.push(Predicate::WorkgroupMappingXCCCheck { value });
    let features = &problem.features;
    predicates.extend(swizzles(solution, problem)?);
    predicates.extend(
        features
            .fused_exchange
            .then_some(Predicate::FusedA2ATileDivisible { value: tile_m }),
    );
    let reuse = Solution::ReuseAcrossPersistent;
    if reuse.is_known_to(runtime) && solution.int(reuse)? != 0 {
        predicates.extend(resident_a(solution)?);
    }
    predicates.retain(|predicate| runtime.knows(predicate.formats()));
    Ok(predicates)
}

fn swizzles(solution: &Resolved<'_, '_, '_>, problem: &Problem) -> Result<Vec<Predicate>, Error> {
    let ([a, b], limits_sizes) = (
        problem.features.swizzled,
        problem.runtime.limits_swizzled_sizes,
    );
    let mut predicates = Vec::new();
    if !a && !b {
        return Ok(predicates);
    }
    let whole_passes = Predicate::BoundSizeMultiple {
        index: -1,
        value: solution.number(Solution::DepthU)?,
    };
    let whole_tiles = Predicate::Free1SizeMultiple {
        index: 0,
        value: solution.geometry.macro_tile[1].unsigned_abs(),
    };
    predicates.extend(a.then_some(Predicate::SwizzleTensorA { value: true }));
    predicates.extend((a && limits_sizes && problem.trans_b).then(|| whole_passes.clone()));
    predicates.extend(b.then_some(Predicate::SwizzleTensorB { value: true }));
    if b && limits_sizes {
        predicates.extend([whole_tiles, whole_passes]);
    }
    Ok(predicates)
}

pub(super) fn kernel_language<'d>(solution: &Resolved<'_, '_, 'd>) -> Result<&'d str, Error> {
    match solution.parameters.require(Solution::KernelLanguage)? {
        _ if solution.parameters.custom.is_some() => Ok("Assembly"),
        language @ ("Assembly" | "Source") => Ok(language),
        _ => Err(solution
            .parameters
            .error(Solution::KernelLanguage, "must be Assembly or Source")),
    }
}

/// A thread's tiles, and its batches of stores for each, by a way to `divide`.
pub(super) fn stores(
    solution: &Resolved<'_, '_, '_>,
    divide: fn(i64, i64) -> i64,
) -> Result<[i64; 2], Error> {
    let (parameters, [tiles, elements]) = (solution.parameters, solution.geometry.per_thread());
    let key = Solution::NumElementsPerBatchStore;
    let batches = match i64::from(solution.number::<u32>(key)?) {
        0 if parameters.runtime.synchronizer == Synchronizer::Stores => elements,
        0 => 1,
        batch => divide(elements, batch),
    };
    Ok([tiles, parameters.fit(key, batches)?])
}

fn synchronizer(solution: &Resolved<'_, '_, '_>) -> Result<Predicate, Error> {
    let geometry = &solution.geometry;
    let mut value = [
        geometry.macro_tile,
        stores(solution, |elements, batch| elements / batch)?,
    ]
    .concat();
    if solution.parameters.runtime.synchronizer != Synchronizer::Threads {
        value.extend([geometry.waves(), solution.int(Solution::GlobalSplitU)?]);
    } else {
        value.push(geometry.threads);
    }
    let value = value.into_iter().map(|each| each as i32).collect();
    Ok(Predicate::SynchronizerSizeCheck { index: 0, value })
}

/// A kernel that keeps all of A in registers takes one row of whole tiles, and no more K than fits.
fn resident_a(solution: &Resolved<'_, '_, '_>) -> Result<[Predicate; 5], Error> {
    const K: u64 = 3;
    let passes = solution.parameters.unlisted("_RAPNumResidentKTiles");
    let passes = passes
        .and_then(|passes| u32::try_from(i64::read(passes).ok()?).ok())
        .ok_or_else(|| {
            solution.parameters.error(
                Solution::ReuseAcrossPersistent,
                "needs the stored `_RAPNumResidentKTiles`",
            )
        })?;
    let [tile_m, tile_n] = solution.geometry.macro_tile.map(i64::unsigned_abs);
    let depth: u64 = solution.number(Solution::DepthU)?;
    Ok([
        Predicate::SizeEqual {
            index: 0,
            value: tile_m,
        },
        Predicate::SizeMultiple {
            index: 1,
            value: tile_n,
        },
        Predicate::SizeMultiple {
            index: K,
            value: depth,
        },
        Predicate::SizeGreaterThan {
            index: K,
            value: depth - 1,
        },
        Predicate::SizeLessThan {
            index: K,
            value: u64::from(passes) * depth + 1,
        },
    ])
}

/// What the runtime checks of a launch, if it has a predicate for that.
pub(super) fn task(solution: &Resolved<'_, '_, '_>, workspace: [u64; 2]) -> Option<Predicate> {
    let runtime = solution.parameters.runtime;
    if !runtime.knows(wire::Solution::TASK_PREDICATE) {
        return None;
    }
    let fits = (workspace[0] > 0).then_some(Predicate::WorkspaceCheck {
        index: None,
        value: None,
    });
    let launches = (!solution.policy.is_persistent()).then_some(Predicate::LaunchLimits);
    let checks = fits.into_iter().chain(launches);
    Some(all(checks
        .filter(|check| runtime.knows(check.formats()))
        .collect()))
}

pub(super) fn all(value: Vec<Predicate>) -> Predicate {
    match <[_; 1]>::try_from(value) {
        Ok([only]) => only,
        Err(value) if value.is_empty() => Predicate::TruePred,
        Err(value) => Predicate::And { value },
    }
}

pub(super) fn any(value: Vec<Predicate>) -> Predicate {
    <[_; 1]>::try_from(value).map_or_else(|value| Predicate::Or { value }, |[only]| only)
}

/// How one input is read.
struct Reads {
    least_size: u64,
    overhang: u64,
    columns: u64,
}

impl Reads {
    fn new(
        solution: &Resolved<'_, '_, '_>,
        free_is_contiguous: bool,
        width: Key<Solution, i64>,
        multiple: Key<Solution, i64>,
        tile: u64,
    ) -> Result<Self, Error> {
        if !free_is_contiguous {
            return Ok(Self {
                least_size: 1,
                overhang: 0,
                columns: tile,
            });
        }
        let width = solution.number(width)?;
        let overhang = if solution.number::<u64>(multiple)? < width {
            width
        } else {
            0
        };
        Ok(Self {
            least_size: width,
            overhang,
            columns: solution.number(Solution::DepthU)?,
        })
    }
}
