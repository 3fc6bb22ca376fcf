//! The catalog of a code object: each kernel is a value of its header.

use std::path::Path;

use super::{Catalog, Kind, Parameter, Parameters};
use crate::Error;
use crate::installed::CodeObject;

/// A kernel's value is the digest of its code, so that a comparison tells which kernels changed.
pub(super) fn catalog(path: &Path, bytes: &[u8]) -> Result<Catalog<'static>, Error> {
    let code_object = CodeObject::with_digests(path, bytes)?;
    let entries = code_object.kernels().len();
    let mut kernels = Vec::new();
    for image in &code_object.images {
        // Bundling and compression are no change, so a target is only named where it must be.
        let target = image
            .target
            .as_ref()
            .filter(|_| code_object.images.len() > 1);
        for (name, digest) in &image.digests {
            let key = target.map_or(name.clone(), |target| format!("{name} for {target}"));
            kernels.push(Parameter::stated(key, format!("{digest:016x}").into()));
        }
    }
    let mut catalog = Catalog::empty(Kind::CodeObject { entries });
    catalog.header = Parameters::new(kernels);
    Ok(catalog)
}
