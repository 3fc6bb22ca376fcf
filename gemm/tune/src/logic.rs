//! Library logic for gemmsmith's kernels, in upstream's list layout.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use gemmsmith_kernels_sys::{Arch, KernelType, Multipliers, RawGemm, Solution, Tiling};
use gemmsmith_library::{Replacement, wire};
use serde_json::{Map, Value, json};

use crate::yaml;
use gemmsmith_gemm_core::{DataType, Error, Result};
use gemmsmith_gemm_gpu::raw::wire_type;

const SOLUTIONS: usize = 5;
const TABLE: usize = 7;
const LIBRARY_TYPE: usize = 11;

/// What the rows of a file mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Measured winners, for exactly these sizes.
    Equality,
    /// The cost model's winners, for the sizes around these.
    GridBased,
    /// No rows: kernels for the cost model to rank at run time.
    FreeSize,
}

/// One logic file: the solutions of one architecture and problem type.
#[derive(Clone, Copy)]
pub(crate) struct LogicFile {
    pub(crate) arch: Arch,
    pub(crate) kind: Kind,
    pub(crate) types: [DataType; 2],
    pub(crate) transposes: [bool; 2],
}

/// M, N, the batch and K.
pub(crate) type RowKey = [u64; 4];

pub(crate) fn row_key(gemm: &RawGemm) -> RowKey {
    [gemm.size[0], gemm.size[1], gemm.batch, gemm.size[2]]
}

impl LogicFile {
    pub(crate) fn of(arch: Arch, kind: Kind, gemm: &RawGemm) -> Self {
        Self {
            arch,
            kind,
            types: [gemm.input, gemm.output],
            transposes: gemm.transposes(),
        }
    }

    /// The schedule's name tells measured logic from modelled.
    fn schedule(&self) -> &'static str {
        if self.kind == Kind::Equality {
            "tuned"
        } else {
            "untuned"
        }
    }

    /// Named as upstream names a problem type.
    pub(crate) fn path(&self, root: &Path) -> PathBuf {
        let ([input, output], [trans_a, trans_b]) = (self.types, self.transposes);
        let letters =
            [input, output, input.accumulator()].map(|scalar| wire_type(scalar).letters());
        let types = if input.size() >= 4 {
            format!("{}_B", letters[0])
        } else {
            format!("{}_BH", letters.concat())
        };
        let name = format!(
            "{}_Cijk_A{}_B{}_{types}_Bias_HA{}{}.yaml",
            self.schedule(),
            if trans_a { "lik" } else { "ilk" },
            if trans_b { "jlk" } else { "ljk" },
            letters[2],
            if input.is_float8() { "_SAB" } else { "" },
        );
        root.join(self.arch.name())
            .join(format!("{:?}", self.kind))
            .join(name)
    }

    /// The file's twelve items, with no solutions yet.
    pub(crate) fn empty(&self) -> Logic {
        let has_table = self.kind != Kind::FreeSize;
        let mut problem_type = problem_type(self.types);
        problem_type.insert("TransposeA".into(), self.transposes[0].into());
        problem_type.insert("TransposeB".into(), self.transposes[1].into());
        Logic {
            arch: self.arch,
            items: vec![
                json!({"MinimumRequiredVersion": "4.33.0"}),
                self.schedule().into(),
                self.arch.name().into(),
                json!(device_names(self.arch)),
                problem_type.into(),
                json!([]),
                if has_table {
                    json!([2, 3, 0, 1])
                } else {
                    Value::Null
                },
                if has_table { json!([]) } else { Value::Null },
                Value::Null,
                Value::Null,
                "DeviceEfficiency".into(),
                format!("{:?}", self.kind).into(),
            ],
        }
    }

    /// The file under `root`, or an empty one if there is none.
    pub(crate) fn read(&self, root: &Path) -> Result<Logic> {
        let path = self.path(root);
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(self.empty()),
            text => text.map_err(file_error(&path))?,
        };
        let items =
            serde_yaml::from_str(text.trim_start_matches('\u{feff}')).map_err(file_error(&path))?;
        let logic = Logic {
            arch: self.arch,
            items,
        };
        let is_sound = logic.items.get(LIBRARY_TYPE) == self.empty().items.get(LIBRARY_TYPE)
            && logic.rows().is_some();
        is_sound
            .then_some(logic)
            .ok_or_else(|| file_error(&path)("this is not logic that `tune` can add to"))
    }

    /// Sets one row of the file under `root`. Processes may do so at the same time.
    pub(crate) fn merge(
        &self,
        root: &Path,
        key: RowKey,
        solution: &Solution,
        gigaflops: f64,
    ) -> Result<()> {
        let _lock = lock(root)?;
        let mut logic = self.read(root)?;
        logic.set_row(key, solution, gigaflops);
        write_whole(&self.path(root), logic.text().as_bytes())
    }
}

/// A logic file's contents. What this module does not know of a file is kept as it is.
pub(crate) struct Logic {
    arch: Arch,
    items: Vec<Value>,
}

type Row = (Vec<u64>, (usize, f64));

impl Logic {
    /// `None` unless the table is well formed and each row's solution exists.
    fn rows(&self) -> Option<Vec<Row>> {
        let solutions = self.items.get(SOLUTIONS)?.as_array()?;
        let rows: Vec<Row> = serde_json::from_value(self.items.get(TABLE)?.clone()).ok()?;
        let is_sound = rows.iter().all(|row| row.1.0 < solutions.len())
            && solutions.iter().all(Value::is_object);
        is_sound.then_some(rows)
    }

    pub(crate) fn has_row(&self, key: RowKey) -> bool {
        self.rows()
            .is_some_and(|rows| rows.iter().any(|row| row.0.starts_with(&key)))
    }

    /// Returns the solution's position, which an equal one may hold already.
    pub(crate) fn add_solution(&mut self, solution: &Solution) -> usize {
        let mut solutions = self.items[SOLUTIONS]
            .as_array()
            .cloned()
            .unwrap_or_default();
        let parameters = solution_parameters(self.arch, solution);
        let is_equal = |known: &Value| {
            parameters
                .iter()
                .all(|(key, value)| known.get(key) == Some(value))
        };
        solutions.iter().position(is_equal).unwrap_or_else(|| {
            let index = ("SolutionIndex".to_owned(), solutions.len().into());
            solutions.push([index].into_iter().chain(parameters).collect());
            let position = solutions.len() - 1;
            self.items[SOLUTIONS] = solutions.into();
            position
        })
    }

    /// Replaces any row of this key, and drops the solutions that no row uses any more.
    pub(crate) fn set_row(&mut self, key: RowKey, solution: &Solution, gigaflops: f64) {
        let mut rows = self.rows().unwrap_or_default();
        rows.retain(|row| !row.0.starts_with(&key));
        rows.push((
            key.into(),
            (
                self.add_solution(solution),
                (gigaflops * 10.0).round() / 10.0,
            ),
        ));
        rows.sort_by(|left, right| left.0.cmp(&right.0));

        // In the order of their first use, the file does not depend on the order of tuning.
        let mut used: Vec<usize> = Vec::new();
        for (_, (position, _)) in &mut rows {
            *position = used
                .iter()
                .position(|old| old == position)
                .unwrap_or_else(|| {
                    used.push(*position);
                    used.len() - 1
                });
        }
        let renumber = |(new, old): (usize, usize)| {
            let mut solution = self.items[SOLUTIONS][old].clone();
            solution["SolutionIndex"] = new.into();
            solution
        };
        self.items[SOLUTIONS] = used.into_iter().enumerate().map(renumber).collect();
        self.items[TABLE] = json!(rows);
    }

    pub(crate) fn text(&self) -> String {
        yaml::logic_text(&self.items)
    }
}

fn device_names(arch: Arch) -> Vec<String> {
    match arch.figures().device_ids {
        [] => vec!["fallback".into()],
        ids => ids.iter().map(|id| format!("Device {id:04x}")).collect(),
    }
}

fn object(value: Value) -> Map<String, Value> {
    value.as_object().cloned().unwrap_or_default()
}

fn problem_type([input, output]: [DataType; 2]) -> Map<String, Value> {
    let code = |scalar| {
        wire::DataType::ALL
            .iter()
            .position(|&known| known == wire_type(scalar))
    };
    let mut problem_type = object(json!({
        "OperationType": "GEMM",
        "DataType": code(input),
        "DestDataType": code(output),
        "ComputeDataType": code(input.accumulator()),
        "HighPrecisionAccumulate": input.size() < 4,
        "Batched": true,
        "UseBeta": true,
        "UseBias": 1,
        "Activation": true,
        "ActivationType": "all",
    }));
    if input.is_float8() {
        problem_type.insert("UseScaleAB".into(), "Scalar".into());
    }
    problem_type
}

/// The parameters that a kernel fixes, as logic and `custom.config` both state them.
pub(crate) fn kernel_parameters(arch: Arch, tiling: &Tiling) -> Map<String, Value> {
    let [rows, columns] = tiling.tile;
    let Multipliers {
        instruction,
        wave_group,
        work_group,
    } = tiling.multipliers(arch);
    let mut parameters = object(match instruction {
        Some([m, n, k]) => json!({
            "MatrixInstruction": [m, n, k, 1],
            "MIWaveGroup": wave_group,
            "MIWaveTile": [rows / wave_group[0] / m, columns / wave_group[1] / n],
        }),
        None => json!({
            "MatrixInstruction": [],
            "ThreadTile": [rows / work_group[0], columns / work_group[1]],
        }),
    });
    parameters.insert("WorkGroup".into(), json!([work_group[0], work_group[1], 1]));
    parameters.extend(object(json!({
        "MacroTile0": rows,
        "MacroTile1": columns,
        "DepthU": tiling.depth,
        "PrefetchGlobalRead": tiling.stages,
        "WavefrontSize": arch.wave_size(),
    })));
    if tiling.cluster_size() > 1 {
        parameters.insert("ClusterDim".into(), json!(tiling.cluster));
    }
    parameters
}

fn solution_parameters(arch: Arch, solution: &Solution) -> Map<String, Value> {
    let Solution {
        tiling,
        splits,
        band_width,
        chiplets,
        ..
    } = solution;
    let mut parameters = object(json!({
        "SolutionNameMin": solution_name(solution),
        "CustomKernelName": tiling.to_string(),
    }));
    parameters.extend(kernel_parameters(arch, tiling));
    parameters.extend(object(json!({
        "GlobalSplitU": splits,
        "WorkGroupMapping": band_width,
        "WorkGroupMappingXCC": chiplets,
        // The kernels use 64-bit addresses and none of these, whose defaults restrict the sizes.
        "BufferLoad": false,
        "BufferStore": false,
        "GlobalReadVectorWidthA": 1,
        "GlobalReadVectorWidthB": 1,
        "StoreVectorWidth": 1,
        "StaggerU": 0,
    })));
    parameters
}

/// The kernel's name, then the choices of its launch.
pub(crate) fn solution_name(solution: &Solution) -> String {
    let Solution {
        tiling,
        splits,
        band_width,
        chiplets,
        ..
    } = solution;
    format!("{tiling}_GSU{splits}_WGM{band_width}_XCC{chiplets}")
}

pub(crate) fn file_error<E: std::fmt::Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| Error::InvalidArgument(format!("{}: {cause}", path.display()))
}

/// Writes beside `path` and renames, so that a reader or a kill never meets half a file.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        Replacement::prepare(path, bytes)?.commit()
    };
    write().map_err(file_error(path))
}

/// Keeps other tuning processes out of a folder until the result is dropped, or its process ends.
pub(crate) fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(".tune.lock");
    let file = fs::create_dir_all(folder).and_then(|()| File::create(&path));
    file.and_then(|file| file.lock().map(|()| file))
        .map_err(file_error(&path))
}
