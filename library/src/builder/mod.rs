//! From logic to libraries.
//!
//! Each logic file is read on its own into a [`Unit`]. Names and indices depend on the whole
//! build, so they are given when the units are linked, in the order of their paths.

mod custom_kernels;
mod derivation;
mod floats;
mod generated;
mod geometry;
mod hardware;
mod indices;
mod launch;
mod link;
mod naming;
mod options;
mod output;
mod policy;
mod predicates;
mod rehearsal;
mod resolve;
mod shelf;
mod size_mapping;
mod solution;
mod table;
mod tensile;
mod tree;
mod types;
mod unit;

use std::path::{Path, PathBuf};

use gemmsmith_schema::{Format, FormatSet};
use gemmsmith_target::Family;
use rayon::prelude::*;

pub use custom_kernels::CustomKernels;
pub use floats::describe_foreign_floats;
pub use generated::GeneratedOrigins;
pub use link::Build;
pub use options::{HipccVersion, Layout, Options, Reader};
pub use output::LibraryFile;
pub use rehearsal::Rehearsal;
pub use shelf::Shelf;
pub(crate) use table::SIZE_PROPERTIES;
pub use tensile::faults as tensile_faults;
use unit::{Input, Unit};

use crate::logic;
use crate::{Error, read_source};

/// Reads the logic among `paths` on rayon's threads, calling `on_file` after each.
///
/// YAML of another kind, and logic for no architecture, is passed over. The errors are the first of
/// each file that has any.
pub fn build(
    paths: &[PathBuf],
    options: &Options,
    on_file: impl Fn() + Sync,
) -> Result<Build, Vec<Error>> {
    match options.runtime.family {
        Family::TensileLite => {
            let (units, passed_over) = read_all(paths, |path| Unit::read(path, options), on_file)?;
            Build::link(units, passed_over, options)
        }
        Family::Tensile => {
            let (units, passed_over) =
                read_all(paths, |path| tensile::read(path, options), on_file)?;
            Build::link_classic(units, passed_over, options)
        }
    }
    .map_err(|error| vec![error])
}

/// The units in the byte order of their paths, and why other files were passed over.
fn read_all<U: Send>(
    paths: &[PathBuf],
    read: impl Fn(&Path) -> Result<Input<U>, Error> + Sync,
    on_file: impl Fn() + Sync,
) -> Result<(Vec<U>, Vec<Error>), Vec<Error>> {
    let mut paths: Vec<_> = paths.iter().collect();
    paths.sort_by_key(|path| path.as_os_str().as_encoded_bytes());
    let read = |path: &&PathBuf| {
        let unit = read(path);
        on_file();
        unit
    };
    let results: Vec<_> = paths.par_iter().with_max_len(1).map(read).collect();
    let (mut units, mut passed_over, mut errors) = (Vec::new(), Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(Input::Logic(unit)) => units.push(*unit),
            Ok(Input::OtherArchitecture) => {}
            Ok(Input::PassedOver(reason)) => passed_over.push(reason),
            // Every user of a broken custom kernel reports the same error.
            Err(error) if errors.contains(&error) => {}
            Err(error) => errors.push(error),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok((units, passed_over))
}

/// The formats that the first logic for `target` among `paths` may be in; none without such logic.
pub fn formats_of(paths: &[PathBuf], target: &str) -> FormatSet {
    let of_file = |path: &PathBuf| {
        let bytes = read_source(path).ok()?;
        // A search is much quicker than parsing.
        memchr::memmem::find(&bytes, target.as_bytes())?;
        logic::read_as_written(path, &bytes, |view| Ok(view.header.formats)).ok()?
    };
    paths.iter().find_map(of_file).unwrap_or_default()
}

/// Whether the builder of `runtime` passes over the file at `path`, as seen from its folder of logic.
pub fn is_left_out(path: &Path, runtime: Format) -> bool {
    runtime.skips_experimental_folders
        && path
            .iter()
            .any(|name| name.eq_ignore_ascii_case("experimental"))
}
