//! The names of a library's files. A stem is a name without `.dat` or `.dat.zlib`.

use std::path::Path;

use crate::builder::Layout;

/// How the stem of every master and child starts.
pub(crate) const LIBRARY: &str = "TensileLibrary";
const LAZY_MASTER: &str = "TensileLibrary_lazy_";
const MAPPING_START: &str = "TensileLiteLibrary_lazy_";
const MAPPING_END: &str = "_Mapping";
const PLAIN: &str = ".dat";
const COMPRESSED: &str = ".dat.zlib";

/// Whether a file is named as a built library is: `.dat` or `.dat.zlib`, in any case.
pub fn is_library(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes().to_ascii_lowercase();
    name.ends_with(PLAIN.as_bytes()) || name.ends_with(COMPRESSED.as_bytes())
}

/// Whether a file is compressed. As for the loader, the name alone says so.
pub fn is_compressed(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zlib"))
}

/// The stem of the file at `path`.
pub fn stem(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str());
    let name = name.unwrap_or_default();
    let end = name.to_ascii_lowercase().rfind(PLAIN);
    &name[..end.unwrap_or(name.len())]
}

/// The name of the file with this stem.
pub fn file(stem: &str, is_compressed: bool) -> String {
    [stem, if is_compressed { COMPRESSED } else { PLAIN }].concat()
}

/// Both names of a stem, in the order in which a loader tries them. None for a stem that would lead
/// out of its folder, since stems come from files.
pub fn files(stem: &str) -> Vec<String> {
    if !stays_in_folder(stem) {
        return Vec::new();
    }
    vec![file(stem, true), file(stem, false)]
}

pub(crate) fn stays_in_folder(stem: &str) -> bool {
    !stem.contains(['/', '\\', ':'])
}

/// The stem of the file that the runtime starts from.
pub fn master(layout: Layout, architecture: &str) -> String {
    match layout {
        Layout::Lazy => format!("{LAZY_MASTER}{architecture}"),
        Layout::Separate => format!("{LIBRARY}_{architecture}"),
        Layout::Single => LIBRARY.to_owned(),
    }
}

/// The architecture whose lazy master has this stem.
pub fn architecture_of_lazy_master(stem: &str) -> Option<&str> {
    stem.strip_prefix(LAZY_MASTER)
}

/// The stem of an architecture's Mapping, or with `None` of the one that all share.
pub fn mapping(architecture: Option<&str>) -> String {
    match architecture {
        Some(architecture) => format!("{MAPPING_START}{architecture}{MAPPING_END}"),
        None => format!("{MAPPING_START}{}", &MAPPING_END[1..]),
    }
}

/// Whether this is the stem of a Mapping.
pub fn is_mapping(stem: &str) -> bool {
    stem.ends_with(MAPPING_END)
}

/// The architecture whose own Mapping has this stem.
pub fn architecture_of_mapping(stem: &str) -> Option<&str> {
    stem.strip_prefix(MAPPING_START)?.strip_suffix(MAPPING_END)
}

/// Whether upstream's builders give stems like this one. Any other `.dat` may be unrelated data.
pub(crate) fn is_upstreams(stem: &str) -> bool {
    stem.starts_with("TensileLi")
}

/// Whether the file at `path` is named as one that holds kernels of the library with this stem: `.co`
/// for assembly, and `.hsaco` for source, which is compiled for each architecture and XNACK mode.
pub(crate) fn is_code_object_of(path: &Path, stem: &str) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    let Some(rest) = name.and_then(|name| name.strip_prefix(stem)) else {
        return false;
    };
    let is_variant = rest.starts_with(['.', '-']) || stem.ends_with("_fallback");
    rest == ".co" || (is_variant && rest.ends_with(".hsaco"))
}
