//! What a build can be told.

use std::fmt;
use std::str::FromStr;

use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::{DataTypeCode, Field, Literal};

use super::CustomKernels;

/// The settings of one build.
#[non_exhaustive]
pub struct Options {
    /// The loader to write for.
    pub runtime: Runtime,
    /// How the libraries are divided into files.
    pub layout: Layout,
    /// The compiler that built, or will build, the kernels.
    pub hipcc: HipccVersion,
    /// Where the metadata of hand-written kernels comes from.
    pub custom_kernels: CustomKernels,
    /// Parameters that the model lacks, or types otherwise.
    pub overlay: Overlay,
    /// The architectures to build; empty for all.
    pub architectures: Vec<String>,
    /// Whether a 2026 library is written as `.dat.zlib`.
    pub compress: bool,
}

impl Options {
    /// A lazy build for `runtime`, without custom kernels.
    pub fn new(runtime: Runtime) -> Self {
        Self {
            runtime,
            layout: Layout::Lazy,
            hipcc: HipccVersion::default(),
            custom_kernels: CustomKernels::none(),
            overlay: Overlay::default(),
            architectures: Vec::new(),
            compress: true,
        }
    }
}

/// A version of upstream's loader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Runtime {
    /// hipBLASLt of October 2024.
    V2024_10,
    /// hipBLASLt of late 2026.
    V2026,
}

impl Runtime {
    /// The data type that a code in this runtime's logic stands for.
    pub fn data_type(self, code: DataTypeCode<'_>) -> Option<DataType> {
        match self {
            Self::V2024_10 => code.in_2024_10(),
            Self::V2026 => code.in_2026(),
        }
    }

    /// What this runtime's builder fills in for an absent key.
    pub(super) fn default_of(self, field: &Field) -> Option<Literal> {
        match self {
            Self::V2024_10 => field.default_2024_10,
            Self::V2026 => field.default.or(field.default_2024_10),
        }
    }

    /// The value of a key that only the 2026 format has.
    pub(super) fn if_2026<T>(self, value: T) -> Option<T> {
        (self == Self::V2026).then_some(value)
    }
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V2024_10 => "2024-10",
            Self::V2026 => "2026",
        })
    }
}

impl FromStr for Runtime {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "2024-10" => Ok(Self::V2024_10),
            "2026" => Ok(Self::V2026),
            _ => Err(format!(
                "`{name}` is no runtime; the choices are `2024-10` and `2026`"
            )),
        }
    }
}

/// How libraries are divided into files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// A small master for each architecture, and a file for each problem type, loaded on demand.
    Lazy,
    /// One file for each architecture.
    Separate,
    /// One file.
    Single,
}

impl FromStr for Layout {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "lazy" => Ok(Self::Lazy),
            "separate" => Ok(Self::Separate),
            "single" => Ok(Self::Single),
            _ => Err(format!(
                "`{name}` is no layout; the choices are `lazy`, `separate` and `single`"
            )),
        }
    }
}

/// A version of hipcc. Kernel names depend on it, since old ones cannot preload arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HipccVersion {
    major: u32,
    patch: u32,
}

impl HipccVersion {
    pub(super) fn preloads_arguments(self) -> bool {
        self.major >= 6 && self.patch >= 32650
    }
}

impl Default for HipccVersion {
    /// 6.3.42134.
    fn default() -> Self {
        Self {
            major: 6,
            patch: 42134,
        }
    }
}

impl FromStr for HipccVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let release = text.split('-').next().unwrap_or_default();
        match release
            .split('.')
            .map(str::parse)
            .collect::<Result<Vec<u32>, _>>()
            .as_deref()
        {
            Ok(&[major, _, patch]) => Ok(Self { major, patch }),
            _ => Err(format!(
                "`{text}` is not a version as `hipcc --version` prints it, such as 6.3.42134"
            )),
        }
    }
}
