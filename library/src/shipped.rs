//! The library of gemmsmith's own kernels.

use std::borrow::Cow;
use std::path::Path;

use crate::Error;
use crate::select::Selector;

/// Each file of `library/built`, by name.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shipped.rs"));

/// Whether a custom kernel is one of gemmsmith's. Those are compiled from their solutions, so they
/// have no `.s` file for a build to read.
pub fn is_own_kernel(name: &str) -> bool {
    ["gemm_tiled_", "gemm_hopper_"]
        .iter()
        .any(|family| name.starts_with(family))
}

impl Selector {
    /// Selects among gemmsmith's own kernels for `architecture`; `None` if it has none.
    pub fn shipped(architecture: &str) -> Result<Option<Self>, Error> {
        let find = |name: &str| {
            FILES
                .iter()
                .find(|(each, _)| *each == name)
                .map(|&(_, bytes)| bytes)
        };
        let master = format!("TensileLibrary_lazy_{architecture}.dat");
        let read = move |path: &Path| {
            let bytes = path
                .to_str()
                .and_then(find)
                .ok_or_else(|| Error::about(path, "this library is not shipped"))?;
            Ok(Cow::Borrowed(bytes))
        };
        find(&master)
            .map(|_| Self::with_reader(Path::new(&master), Box::new(read)))
            .transpose()
    }
}
