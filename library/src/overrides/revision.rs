//! The revision of an installed hipBLASLt, which its library's files do not hold.

use std::path::Path;

use gemmsmith_schema::Format;

const HEADER: &str = "include/hipblaslt/hipblaslt-version.h";
/// From `usr/lib/x86_64-linux-gnu/hipblaslt/library` up to `usr`.
const LEVELS: usize = 5;

/// What line 1 of an override file must name, if `master` lies in an installation that has its headers.
pub fn installed_revision(master: &Path, runtime: Format) -> Option<String> {
    let master = master.canonicalize().ok()?;
    let own_folder = runtime.host?.own_folder;
    let own = master.ancestors().find(|each| each.ends_with(own_folder))?;
    let mut roots = own.ancestors().take(LEVELS);
    let root = roots.find(|root| root.join(HEADER).is_file())?;
    let header = std::fs::read_to_string(root.join(HEADER)).ok()?;
    let mut lines = header.lines();
    let revision = lines.find_map(|line| line.strip_prefix("#define HIPBLASLT_VERSION_TWEAK"))?;
    Some(revision.trim().to_owned())
}
