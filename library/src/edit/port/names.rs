//! The names of ported files.

use std::path::{Path, PathBuf};

use gemmsmith_target::Target;
use gemmsmith_target::name::split_variant;

use super::{Port, Ported};

/// The `ScheduleName` of a chip's logic, with which its files' names begin.
pub(super) fn schedule(chip: &Target, is_tensile: bool) -> &str {
    if is_tensile {
        chip.rocblas_mark()
    } else {
        chip.schedule
    }
}

impl Port {
    /// The path of a ported file below the new folder. Folders that name the old chip are left out.
    pub fn rename(&self, old: &Path, ported: &Ported) -> PathBuf {
        let Some(from) = ported.from else {
            return old.to_owned();
        };
        let is_old = |word: &str| {
            let word = word.trim_end_matches('X');
            [from.name, from.schedule, from.rocblas_mark()].contains(&word)
                || split_variant(word).is_some_and(|(name, _)| name == from.name)
        };
        let is_count = |word: &str| {
            let count = word.strip_suffix("cu").or(word.strip_suffix("CU"));
            count.is_some_and(|count| count.parse::<u16>().is_ok())
        };
        let names_chip =
            |folder: &str| is_count(folder) || folder.split('_').next().is_some_and(is_old);
        let folders = old.parent().into_iter().flatten();
        let folders =
            PathBuf::from_iter(folders.filter(|folder| !folder.to_str().is_some_and(names_chip)));
        let name = old.file_name().unwrap_or_default();
        let Some((stem, extension)) = name.to_str().and_then(|name| name.rsplit_once('.')) else {
            return folders.join(name);
        };
        let rename = |word| match word {
            _ if from == self.target || !is_old(word) => word,
            _ if word == from.name && word != from.schedule => self.target.name,
            _ => schedule(self.target, ported.is_tensile),
        };
        let stem = Vec::from_iter(stem.split('_').map(rename)).join("_");
        folders.join(format!("{stem}.{extension}"))
    }
}
