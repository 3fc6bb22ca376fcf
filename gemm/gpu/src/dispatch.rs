//! Which solution runs a problem.
//!
//! The libraries' tables answer first, by upstream's rules. Where none has a row, the cost model
//! ranks the kernels that they list.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gemmsmith_kernels_sys::{Arch, KernelType, RawGemm, Solution, Tiling};
use gemmsmith_library::select::{self, Query, Selector};
use gemmsmith_library::wire;

use crate::model::Chip;
use gemmsmith_gemm_core::{DataType, Error, Result};

/// Far more shapes than a program uses in a loop, and little memory.
const MOST_REMEMBERED: usize = 1 << 14;

pub(crate) struct Dispatcher {
    chip: Chip,
    /// The user's, if there is one, then the embedded one.
    selectors: Vec<Selector>,
    remembered: Mutex<HashMap<Key, Chosen>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Chosen {
    pub(crate) solution: Solution,
    /// If not, the cost model ranked it first.
    pub(crate) from_table: bool,
}

/// All that a choice depends on.
type Key = ([DataType; 2], [u64; 3], u64, [bool; 2]);

impl Dispatcher {
    pub(crate) fn new(arch: Arch, compute_units: u32, folder: Option<&Path>) -> Result<Self> {
        let own = folder.map(|folder| open_folder(folder, arch)).transpose()?;
        let shipped = Selector::shipped(arch.name()).map_err(unusable)?;
        let selectors = own.into_iter().chain(shipped).collect();
        Ok(Self {
            chip: Chip::new(arch, compute_units),
            selectors,
            remembered: Mutex::default(),
        })
    }

    /// The solution for a normalised problem.
    pub(crate) fn choose(&self, gemm: &RawGemm) -> Result<Chosen> {
        let key = (
            [gemm.input, gemm.output],
            gemm.size,
            gemm.batch,
            gemm.transposes(),
        );
        if let Some(&choice) = self.remembered().get(&key) {
            return Ok(choice);
        }
        let choice = match self.look_up(gemm)? {
            Some(solution) => Chosen {
                solution,
                from_table: true,
            },
            None => Chosen {
                solution: self.rank(gemm)?,
                from_table: false,
            },
        };
        let mut remembered = self.remembered();
        if remembered.len() >= MOST_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(key, choice);
        Ok(choice)
    }

    fn remembered(&self) -> MutexGuard<'_, HashMap<Key, Chosen>> {
        self.remembered
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Every kernel has every epilogue and takes any strides, so the query mentions neither.
    fn look_up(&self, gemm: &RawGemm) -> Result<Option<Solution>> {
        let [input, output, sums] =
            [gemm.input, gemm.output, gemm.input.accumulator()].map(wire_type);
        let mut query = Query::new(gemm.size, input, output, sums);
        [query.trans_a, query.trans_b] = gemm.transposes();
        (query.batch, query.workspace) = (gemm.batch, u64::MAX);
        let device = select::Device::new(self.chip.arch.name(), self.chip.compute_units);
        for selector in &self.selectors {
            if let Some(found) = selector.best(&device, &query).map_err(unusable)? {
                return solution_of(found, self.chip.arch).map(Some);
            }
        }
        Ok(None)
    }

    fn rank(&self, gemm: &RawGemm) -> Result<Solution> {
        let mut tilings: Vec<Tiling> = self
            .listed()?
            .into_iter()
            .map(|(solution, _)| solution.tiling)
            .collect();
        tilings.retain(|tiling| tiling.input == gemm.input);
        tilings.sort();
        tilings.dedup();
        let best = self.chip.ranked(&tilings, &packed(gemm)).into_iter().next();
        best.ok_or_else(|| {
            Error::Unsupported(format!(
                "the library of {} has no kernel for {}",
                self.chip.arch,
                gemm.input.kernel_name()
            ))
        })
    }

    /// Every solution of the libraries, with the problem type that it is listed under.
    fn listed(&self) -> Result<Vec<(Solution, &wire::ProblemType)>> {
        let mut listed = Vec::new();
        for selector in &self.selectors {
            for found in selector.solutions().map_err(unusable)? {
                listed.push((solution_of(found, self.chip.arch)?, &found.problem_type));
            }
        }
        Ok(listed)
    }
}

/// Every solution of the embedded library, with the problem type that it is listed under.
pub fn shipped_solutions(arch: Arch) -> Result<Vec<(Solution, wire::ProblemType)>> {
    let dispatcher = Dispatcher::new(arch, 1, None)?;
    let listed = dispatcher.listed()?.into_iter();
    Ok(listed
        .map(|(solution, problem_type)| (solution, problem_type.clone()))
        .collect())
}

/// A type as the libraries of gemmsmith's kernels name it. Both encodings of an 8-bit float have
/// one name, since a chip has only one of them.
pub fn wire_type(data_type: DataType) -> wire::DataType {
    match data_type {
        DataType::F16 => wire::DataType::Half,
        DataType::BF16 => wire::DataType::BFloat16,
        DataType::F8E4M3 | DataType::F8E4M3Fnuz => wire::DataType::Float8,
        DataType::F8E5M2 | DataType::F8E5M2Fnuz => wire::DataType::BFloat8,
        DataType::I8 => wire::DataType::Int8,
        DataType::I32 => wire::DataType::Int32,
        DataType::F32 => wire::DataType::Float,
        DataType::F64 => wire::DataType::Double,
        other => unreachable!("no kernel takes {other}"),
    }
}

/// The problem with aligned, packed operands, so that its choice depends on its key alone and
/// never on the calls before it.
fn packed(gemm: &RawGemm) -> RawGemm {
    let ([m, n, k], [trans_a, trans_b]) = (gemm.size, gemm.transposes());
    let mut packed = *gemm;
    for (matrix, transposed, rows, cols) in [
        (&mut packed.a, trans_a, m, k),
        (&mut packed.b, trans_b, k, n),
    ] {
        (matrix.row_stride, matrix.col_stride) = if transposed { (cols, 1) } else { (1, rows) };
        (matrix.address, matrix.batch_stride) = (0, rows * cols);
    }
    packed
}

fn open_folder(folder: &Path, arch: Arch) -> Result<Selector> {
    let names = [
        format!("TensileLibrary_lazy_{arch}.dat"),
        format!("TensileLibrary_{arch}.dat"),
    ];
    let master = names
        .iter()
        .map(|name| folder.join(name))
        .find(|path| path.exists());
    let master = master.ok_or_else(|| {
        Error::Unavailable(format!(
            "{} has no {}: build it with `gemmsmith codegen`",
            folder.display(),
            names[0]
        ))
    })?;
    Selector::open(&master).map_err(unusable)
}

fn unusable(error: gemmsmith_library::Error) -> Error {
    Error::InvalidArgument(format!("unusable library: {error}"))
}

/// The format has no place for stages and clusters, so the kernel's name carries the whole tiling.
fn solution_of(found: &wire::Solution, arch: Arch) -> Result<Solution> {
    let (name, sizes) = (&found.kernel_name, &found.size_mapping);
    let refuse = |cause: String| {
        Error::InvalidArgument(format!("solution {} of the library: {cause}", found.index))
    };
    let tiling = name
        .parse::<Tiling>()
        .and_then(|tiling| tiling.check(arch).map(|()| tiling));
    let tiling = tiling.map_err(|cause| refuse(cause.to_string()))?;
    let agrees = sizes.macro_tile.starts_with(&tiling.tile.map(u64::from))
        && sizes.depth_u == u64::from(tiling.depth)
        && found.problem_type.a_type == wire_type(tiling.input);
    if !agrees {
        return Err(refuse(format!(
            "its macro tile, DepthU or data type is not that of {name}"
        )));
    }
    let mut solution = Solution::new(tiling);
    solution.splits = sizes.global_split_u.clamp(1, 1024) as u32;
    solution.band_width = sizes.work_group_mapping.unsigned_abs();
    solution.chiplets = sizes.work_group_mapping_xcc.unsigned_abs();
    Ok(solution)
}
