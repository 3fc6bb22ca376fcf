//! Vendors' libraries, opened at run time so that a machine without them still runs the program.

#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use crate::{Error, Result};

/// A library that stays loaded for good, so that its functions can be kept as plain pointers.
pub(crate) struct SharedLibrary {
    library: ManuallyDrop<libloading::Library>,
    name: String,
}

impl SharedLibrary {
    pub(crate) fn of_cuda(what: &str, names: &[&str]) -> Result<Self> {
        Self::open(what, names, ["CUDA_PATH", "CUDA_HOME"], "/usr/local/cuda")
    }

    pub(crate) fn of_rocm(what: &str, names: &[&str]) -> Result<Self> {
        Self::open(what, names, ["ROCM_PATH", "HIP_PATH"], "/opt/rocm")
    }

    /// Tries the loader's own path, then the vendor's folders.
    fn open(what: &str, names: &[&str], variables: [&str; 2], usual_root: &str) -> Result<Self> {
        let roots = variables
            .iter()
            .filter_map(std::env::var_os)
            .map(PathBuf::from);
        let roots = roots
            .filter(|root| root.is_absolute())
            .chain([usual_root.into()]);
        let folders = roots.flat_map(|root| [root.join("lib64"), root.join("lib")]);
        let folders = [PathBuf::new()].into_iter().chain(folders);
        let mut paths = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        let open = |path: PathBuf| {
            // SAFETY: this runs the initialisers of a vendor's library, as linking to it would.
            let library = unsafe { libloading::Library::new(&path) }.ok()?;
            Some(Self {
                library: ManuallyDrop::new(library),
                name: path.display().to_string(),
            })
        };
        paths.find_map(open).ok_or_else(|| {
            Error::Unavailable(format!(
                "{what} ({}) was not found: install it, or add its folder to LD_LIBRARY_PATH",
                names[0]
            ))
        })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// # Safety
    /// `F` must be a pointer to a function of this symbol's signature.
    pub(crate) unsafe fn function<F: Copy>(&self, symbol: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        let function = unsafe { self.library.get::<F>(symbol.as_bytes()) };
        function.map(|function| *function).map_err(|_| {
            Error::Unavailable(format!(
                "{} has no `{symbol}`: install a newer one",
                self.name
            ))
        })
    }
}

/// Declares a table of C functions that return a status, and `bind`, which fills it.
macro_rules! function_table {
    ($table:ident { $($name:ident($($parameter:ty),*);)* }) => {
        #[allow(non_snake_case)]
        struct $table {
            $($name: unsafe extern "C" fn($($parameter),*) -> std::ffi::c_int,)*
        }

        impl $table {
            fn bind(library: &SharedLibrary) -> Result<Self> {
                // SAFETY: the table repeats the signatures in the vendor's header.
                unsafe { Ok(Self { $($name: library.function(stringify!($name))?,)* }) }
            }
        }
    };
}
pub(super) use function_table;
