//! The table of the programs around the loaders.

/// Where a program looks for its library, and what its user sees when the loader fails.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Host {
    /// Its name in messages.
    pub name: &'static str,
    /// What follows if the master does not load.
    pub without_library: &'static str,
    /// What follows an exception while a solution is chosen.
    pub failed_search: &'static str,
    /// What follows if a kernel cannot be launched.
    pub failed_launch: &'static str,
    /// It follows the placeholders of a master under any name that it tries.
    pub is_lazy_under_any_name: bool,
    /// It goes on into a subfolder that is named as the chip is, except from a folder that this
    /// variable names.
    pub exact_folder_variable: Option<&'static str>,
    /// How the path of the folder in its own installation ends.
    pub own_folder: &'static str,
}

pub(crate) const HIPBLASLT: Host = Host {
    name: "hipBLASLt",
    without_library: "hipBLASLt's heuristic returns status 3 for every problem",
    failed_search: "hipBLASLt's heuristic returns status 6",
    failed_launch: "hipblasLtMatmul returns status 6",
    is_lazy_under_any_name: false,
    exact_folder_variable: Some("HIPBLASLT_TENSILE_LIBPATH"),
    own_folder: "hipblaslt/library",
};

pub(crate) const ROCBLAS: Host = Host {
    name: "rocBLAS",
    without_library: "rocBLAS aborts the program",
    failed_search: "rocBLAS returns rocblas_status_internal_error",
    failed_launch: "rocBLAS returns rocblas_status_internal_error",
    is_lazy_under_any_name: true,
    exact_folder_variable: None,
    own_folder: "rocblas/library",
};
