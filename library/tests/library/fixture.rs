//! Small logic in the dict layout, and the libraries built from it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::{Compression, write::ZlibEncoder};
use gemmsmith_library::Error;
use gemmsmith_library::builder::{self, Build, CustomKernels, Options};
use gemmsmith_library::select::Selector;
use gemmsmith_library::wire::{Library, Solution, Wire};
use gemmsmith_schema::Format;
use tempfile::TempDir;

pub const V2024_10: Format = Format::named("2024-10").unwrap();
pub const V2026: Format = Format::named("2026").unwrap();

/// One file. Of a repeated key the last counts, so the extra entries override.
#[derive(Clone)]
pub struct Logic {
    pub header: &'static str,
    pub problem: &'static str,
    pub solutions: Vec<&'static str>,
    pub kind: &'static str,
    pub rows: &'static str,
}

impl Default for Logic {
    fn default() -> Self {
        Self {
            header: "",
            problem: "",
            solutions: vec![""],
            kind: "GridBased",
            rows: "[[[128, 128, 1, 128], [0, 1.5]]]",
        }
    }
}

impl Logic {
    pub fn with_solution(entries: &'static str) -> Self {
        Self {
            solutions: vec![entries],
            ..Self::default()
        }
    }

    fn text(&self) -> String {
        let Self {
            header,
            problem,
            kind,
            rows,
            ..
        } = self;
        let solutions: Vec<_> = self
            .solutions
            .iter()
            .map(|entries| format!("{{Valid: true, {entries}}}"))
            .collect();
        let order = if *kind == "Range" {
            "[0, 1, 2, 3, 4, 5, 6, 7]"
        } else {
            "[2, 3, 0, 1]"
        };
        format!(
            "MinimumRequiredVersion: 5.0.0
ScheduleName: gfx950
ArchitectureName: gfx950
DeviceNames: [Device 75a0]
ProblemType: {{OperationType: GEMM, Batched: true, DataType: 4, ComputeDataType: 0,
  HighPrecisionAccumulate: true, TransposeA: true, TransposeB: false, SupportUserArgs: true, {problem}}}
DefaultSolution: {{DepthU: 32, GlobalReadVectorWidthA: 4, GlobalReadVectorWidthB: 4, StoreVectorWidth: 2,
  MatrixInstruction: [16, 16, 16, 1], MIBlock: [16, 16, 16, 1, 1, 1], MIWaveGroup: [2, 2], MIWaveTile: [2, 2],
  WorkGroup: [32, 8, 1], VectorWidthA: 2, VectorWidthB: 2}}
Solutions: [{}]
IndexOrder: {order}
ExactLogic: {rows}
LibraryType: {kind}
{header}
",
            solutions.join(", ")
        )
    }
}

pub fn try_build(files: &[Logic], runtime: Format) -> Result<Build, Vec<Error>> {
    let folder = TempDir::new().unwrap();
    let write = |(number, logic): (usize, &Logic)| {
        let path = folder.path().join(format!("{number:02}.yaml"));
        fs::write(&path, logic.text()).unwrap();
        path
    };
    let paths: Vec<_> = files.iter().enumerate().map(write).collect();
    let mut options = Options::new(runtime);
    options.compress = false;
    options.custom_kernels = CustomKernels::none().or_as_written();
    builder::build(&paths, &options, || {})
}

/// Each file's path with its msgpack.
pub fn files(logic: &[Logic], runtime: Format) -> Vec<(PathBuf, Vec<u8>)> {
    let build = try_build(logic, runtime).unwrap();
    let file = |file: builder::LibraryFile<'_>| {
        let mut bytes = Vec::new();
        file.write(&mut bytes).unwrap();
        (Path::new(file.folder()).join(file.name()), bytes)
    };
    build.files().into_iter().map(file).collect()
}

/// The first solution of a file built for 2026.
pub fn solution(logic: Logic) -> Solution {
    let (_, child) = &files(&[logic], V2026)[0];
    Library::from_bytes(child).unwrap().solutions.remove(0)
}

pub fn refusal(logic: &[Logic], runtime: Format) -> String {
    try_build(logic, runtime)
        .err()
        .expect("the build succeeded")[0]
        .to_string()
}

pub fn selector(logic: &[Logic], runtime: Format) -> Selector {
    Selector::of_build(Arc::new(try_build(logic, runtime).unwrap()), "gfx950")
        .unwrap()
        .unwrap()
}

pub fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
