//! What a build can be told.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use gemmsmith_schema::Format;
use gemmsmith_schema::overlay::Overlay;

use super::CustomKernels;

/// Gives the content of a file.
pub type Reader = Arc<dyn Fn(&Path) -> std::io::Result<Vec<u8>> + Send + Sync>;

/// The settings of one build.
#[non_exhaustive]
pub struct Options {
    /// The loader to write for.
    pub runtime: Format,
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
    /// Whether files are written as `.dat.zlib` for a loader that reads those.
    pub compress: bool,
    /// Reads logic and custom kernels, which need not be on disk.
    pub reader: Reader,
    /// Whether names list every parameter, so that they can be held against those of another build.
    pub full_names: bool,
}

impl Options {
    /// A lazy build for `runtime`, without custom kernels.
    pub fn new(runtime: Format) -> Self {
        Self {
            runtime,
            layout: Layout::Lazy,
            hipcc: HipccVersion::default(),
            custom_kernels: CustomKernels::none(),
            overlay: Overlay::default(),
            architectures: Vec::new(),
            compress: true,
            reader: Arc::new(crate::read_source),
            full_names: false,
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
    pub(super) fn preloads_arguments(self, runtime: Format) -> bool {
        (self.major >= 6 && self.patch >= 32650) || (self.major > 6 && runtime.knows_later_hipcc)
    }
}

impl Default for HipccVersion {
    /// 6.4.43484, that of ROCm 6.4.
    fn default() -> Self {
        Self {
            major: 6,
            patch: 43484,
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
                "`{text}` is not a version as `hipcc --version` prints it, such as 6.4.43484"
            )),
        }
    }
}
