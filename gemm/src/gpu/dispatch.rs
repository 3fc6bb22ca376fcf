//! Which solution runs a problem.
//!
//! The libraries' tables answer first, by upstream's rules. Where none has a row, the cost model
//! ranks the kernels that they list.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use gemmsmith_kernels_sys::{Arch, RawGemm, Scalar, Solution, Tiling};
use gemmsmith_library::select::{self, Query, Selector};
use gemmsmith_library::wire;

use super::convert::{self, wire_type};
use super::model::Chip;
use crate::{Error, Result};

/// Far more shapes than a program uses in a loop, and little memory.
const MOST_REMEMBERED: usize = 1 << 14;

pub(crate) struct Dispatcher {
    chip: Chip,
    /// The user's, if there is one, then the embedded one.
    selectors: Vec<Selector>,
    remembered: Mutex<HashMap<Key, (Solution, bool)>>,
}

/// All that a choice depends on.
type Key = ([Scalar; 2], [u64; 3], u64, [bool; 2]);

impl Dispatcher {
    pub(super) fn new(arch: Arch, compute_units: u32, folder: Option<&Path>) -> Result<Self> {
        let own = folder.map(|folder| open_folder(folder, arch)).transpose()?;
        let shipped = Selector::shipped(arch.name()).map_err(unusable)?;
        let selectors = own.into_iter().chain(shipped).collect();
        Ok(Self {
            chip: Chip::new(arch, compute_units),
            selectors,
            remembered: Mutex::default(),
        })
    }

    /// The solution for a normalised problem, and whether a table named it.
    pub(super) fn choose(&self, gemm: &RawGemm) -> Result<(Solution, bool)> {
        let key = (
            [gemm.input, gemm.output],
            gemm.size,
            gemm.batch,
            convert::transposes(gemm),
        );
        if let Some(&choice) = self.remembered().get(&key) {
            return Ok(choice);
        }
        let choice = match self.look_up(gemm)? {
            Some(solution) => (solution, true),
            None => (self.rank(gemm)?, false),
        };
        let mut remembered = self.remembered();
        if remembered.len() >= MOST_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(key, choice);
        Ok(choice)
    }

    fn remembered(&self) -> MutexGuard<'_, HashMap<Key, (Solution, bool)>> {
        self.remembered
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Every kernel has every epilogue and takes any strides, so the query mentions neither.
    fn look_up(&self, gemm: &RawGemm) -> Result<Option<Solution>> {
        let [input, output, sums] =
            [gemm.input, gemm.output, gemm.input.accumulator()].map(wire_type);
        let mut query = Query::new(gemm.size, input, output, sums);
        [query.trans_a, query.trans_b] = convert::transposes(gemm);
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
                gemm.input.name()
            ))
        })
    }

    /// Every solution of the libraries, with the problem type that it is listed under.
    pub(super) fn listed(&self) -> Result<Vec<(Solution, &wire::ProblemType)>> {
        let mut listed = Vec::new();
        for selector in &self.selectors {
            for found in selector.solutions().map_err(unusable)? {
                listed.push((solution_of(found, self.chip.arch)?, &found.problem_type));
            }
        }
        Ok(listed)
    }
}

/// The problem with aligned, packed operands, so that its choice depends on its key alone and
/// never on the calls before it.
fn packed(gemm: &RawGemm) -> RawGemm {
    let ([m, n, k], [trans_a, trans_b]) = (gemm.size, convert::transposes(gemm));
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
