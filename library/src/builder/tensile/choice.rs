//! Which files a build reads. Upstream goes by their names, and kernels' names depend on the choice.

use std::path::Path;

use gemmsmith_target::Target;

use super::super::{Layout, Options};

/// What the names of the fallback's files contain.
const FALLBACK_MARK: &str = "hip";

pub(super) enum Choice {
    Taken,
    OtherArchitecture,
    /// Its name tells nothing, so its header must.
    Open,
    Experimental,
}

pub(super) fn of(path: &Path, options: &Options) -> Choice {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_named = |name: &String| {
        stem.contains(Target::named(name).map_or(name.as_str(), Target::rocblas_mark))
    };
    let wanted = &options.architectures;
    let choice = if wanted.is_empty() || stem.contains(FALLBACK_MARK) || wanted.iter().any(is_named)
    {
        Choice::Taken
    } else if Target::ALL
        .iter()
        .any(|target| stem.contains(target.rocblas_mark()))
    {
        return Choice::OtherArchitecture;
    } else {
        Choice::Open
    };
    let is_experimental = path.iter().any(|name| name == "experimental");
    if is_experimental && options.layout != Layout::Lazy {
        return Choice::Experimental;
    }
    choice
}
