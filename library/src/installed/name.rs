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
const ASSEMBLY: &str = ".co";
const SOURCE: &str = ".hsaco";
const HELPERS: &str = "Kernels.so-000-";
const XNACK_MODES: [&str; 3] = ["", "-xnack-", "-xnack+"];
/// The stem of hipBLASLt's list of operations that are no products.
pub(crate) const OPERATIONS: &str = "hipblasltExtOpLibrary";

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

/// Whether a runtime could start from a file with this stem, in any layout.
pub fn is_master(stem: &str) -> bool {
    let separate = |architecture| stem == master(Layout::Separate, architecture);
    stem == LIBRARY || stem.starts_with(LAZY_MASTER) || architecture(stem).is_some_and(separate)
}

/// The architecture that the stem of a master, a child or a code object ends in. A child that all
/// architectures share has none.
pub fn architecture(stem: &str) -> Option<&str> {
    let ending = stem.strip_prefix(HELPERS).or(stem.rsplit('_').next())?;
    let models_end = stem.len() - ending.len();
    // NVIDIA's names have an underscore of their own.
    let before = stem[..models_end].trim_end_matches('_').rfind('_');
    let longer = &stem[before.map_or(0, |at| at + 1)..];
    let mut endings = [ending, longer].into_iter();
    endings.find(|each| gemmsmith_target::name::is_plausible(each))
}

/// Whether this is the stem of a lazy child that the masters of all architectures lead to.
pub(crate) fn is_shared_child(stem: &str) -> bool {
    stem.ends_with("_fallback")
}

/// Whether a file is named as machine code is: `.co` or `.hsaco`.
pub fn is_code_object(path: &Path) -> bool {
    code_object_stem(path).is_some()
}

/// The name of a code object without its extension and its XNACK mode.
pub fn code_object_stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let name = name.strip_suffix(ASSEMBLY).or(name.strip_suffix(SOURCE))?;
    XNACK_MODES
        .iter()
        .rev()
        .find_map(|mode| name.strip_suffix(mode))
}

/// Whether a file is a code object of a library, or of its helper kernels.
pub fn is_upstreams_code_object(path: &Path) -> bool {
    code_object_stem(path)
        .is_some_and(|stem| stem.starts_with(LIBRARY) || stem.starts_with(HELPERS))
}

/// The code object of a lazy child's assembly kernels.
pub(crate) fn assembly_kernels(stem: &str) -> String {
    format!("{stem}{ASSEMBLY}")
}

/// The code object of a lazy child's source kernels. A shared child has one for each architecture.
pub(crate) fn source_kernels(stem: &str, shared_with: Option<&str>) -> String {
    match shared_with {
        Some(architecture) => format!("{stem}_{architecture}{SOURCE}"),
        None => format!("{stem}{SOURCE}"),
    }
}

/// The code object of the kernels that no library names, such as those that add up the parts of a
/// split K.
pub(crate) fn helper_kernels(architecture: &str) -> String {
    format!("{HELPERS}{architecture}{SOURCE}")
}

/// The names that a loader tries for a code object, in its order.
pub(crate) fn xnack_variants(name: &str) -> [String; 3] {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    XNACK_MODES.map(|mode| format!("{stem}{mode}{extension}"))
}

/// The stems of the libraries whose kernels the file at `path` may hold, by its name.
pub(crate) fn owners_of_code_object(path: &Path) -> impl Iterator<Item = &str> {
    let own = code_object_stem(path);
    let shared = own.and_then(|own| Some(own.rsplit_once('_')?.0));
    (own.into_iter().chain(shared)).filter(move |stem| is_code_object_of(path, stem))
}

/// Whether the file at `path` is named as one that holds kernels of the library with this stem: `.co`
/// for assembly, and `.hsaco` for source, which is compiled for each architecture and XNACK mode.
pub(crate) fn is_code_object_of(path: &Path, stem: &str) -> bool {
    let Some(own) = code_object_stem(path) else {
        return false;
    };
    let is_compiled_for = |target| {
        let shared = own
            .strip_suffix(target)
            .and_then(|own| own.strip_suffix('_'));
        shared == Some(stem) && is_shared_child(stem)
    };
    own == stem || architecture(own).is_some_and(is_compiled_for)
}
