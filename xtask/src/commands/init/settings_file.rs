//! The settings that a repository starts with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_library::read_source;
use gemmsmith_lint::is_assembly;
use gemmsmith_lint_driver::paths::shorten;
use gemmsmith_lint_driver::search::{self, Ignored};
use gemmsmith_lint_driver::{DEFAULT_BASELINE, Settings};
use gemmsmith_schema::{Format, FormatSet};

use super::job::quoted;

/// Writes them into the working directory. A runtime is never guessed.
pub fn write(
    runtime: Option<Format>,
    kernels: Option<&Path>,
    is_subproject: bool,
) -> anyhow::Result<()> {
    let mut text = String::from("version = 1\n");
    text += &match runtime {
        Some(runtime) => format!("runtime = \"{runtime}\"\n"),
        None => format!(
            "# With a `runtime`, lint also reports what a build for it would refuse: {}.\n",
            FormatSet::ALL
        ),
    };
    if let Some(folder) = kernels {
        (folder.read_dir()).with_context(|| format!("cannot open {}", folder.display()))?;
    }
    if let Some(folder) = kernels.map(Path::to_owned).or_else(only_kernel_folder) {
        let folder = shorten(folder);
        let name = Some(folder.to_string_lossy()).filter(|name| !name.is_empty());
        text += &format!(
            "custom-kernels = {}\n",
            quoted(name.as_deref().unwrap_or("."))
        );
    }
    text += &format!("\n[lint]\nbaseline = \"{DEFAULT_BASELINE}\"\n");
    if is_subproject {
        text += "paths = [\".\"]\n";
    }
    let path = Path::new(Settings::FILE_NAME);
    let commit = Commit::begin([path])?;
    ensure!(
        commit.read(path)?.is_none(),
        "{} has just appeared",
        path.display()
    );
    commit.write(path, Kind::ANY, text.as_bytes())?;
    commit.finish()?;
    Ok(())
}

fn only_kernel_folder() -> Option<PathBuf> {
    let is_custom = |path: &&PathBuf| {
        read_source(path)
            .is_ok_and(|bytes| memchr::memmem::find(&bytes, b"custom.config").is_some())
    };
    let files = search::folder(Path::new("."), Ignored::Skip, is_assembly).files;
    let folders = BTreeSet::from_iter(
        files
            .iter()
            .filter(is_custom)
            .filter_map(|path| path.parent()),
    );
    let top = folders.first()?;
    (folders.iter().all(|folder| folder.starts_with(top))).then(|| top.to_path_buf())
}
