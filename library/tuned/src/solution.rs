//! A solution's index, as each library's interface counts it.

use std::fmt;

use gemmsmith_schema::{Family, Format};

/// One of AMD's two GEMM libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Library {
    /// hipBLASLt.
    Hipblaslt,
    /// rocBLAS.
    Rocblas,
}

impl Library {
    /// The one whose libraries have this format.
    pub fn of(format: Format) -> Self {
        match format.family {
            Family::TensileLite => Self::Hipblaslt,
            Family::Tensile => Self::Rocblas,
        }
    }

    /// Its benchmark program.
    pub fn bench(self) -> &'static str {
        match self {
            Self::Hipblaslt => "hipblaslt-bench",
            Self::Rocblas => "rocblas-bench",
        }
    }

    /// What its interface adds to the index in a `.dat` file. rocBLAS keeps 0 for its own choice.
    fn offset(self) -> i32 {
        i32::from(self == Self::Rocblas)
    }
}

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hipblaslt => "hipBLASLt",
            Self::Rocblas => "rocBLAS",
        })
    }
}

/// A solution as logs, override files and TunableOp name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Solution {
    /// The library that it belongs to.
    pub library: Library,
    /// The number as it is written.
    pub written: i32,
}

impl Solution {
    /// `None` for a number that leaves the choice to the library: hipBLASLt's -1 and rocBLAS's 0.
    pub fn as_written(library: Library, written: i32) -> Option<Self> {
        let is_unset = match library {
            Library::Hipblaslt => written < 0,
            Library::Rocblas => written == 0,
        };
        (!is_unset).then_some(Self { library, written })
    }

    /// The one with this index in a `.dat` file.
    pub fn of_index(library: Library, index: i32) -> Self {
        let written = index.saturating_add(library.offset());
        Self { library, written }
    }

    /// Its index in a `.dat` file. `None` for rocBLAS's negative numbers, whose meaning varies by release.
    pub fn index(self) -> Option<i32> {
        let offset = self.library.offset();
        (self.written >= offset).then(|| self.written - offset)
    }
}
