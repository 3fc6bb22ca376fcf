//! Building a folder of logic.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use gemmsmith_library::build::{self, Build, CustomKernels, Layout, Options};

use super::{Args, publish};
use crate::files::{self, Ignored};
use crate::wording::count;
use crate::{Outcome, jobs};

/// Errors that are printed; a wrong `--runtime` can give one for each of thousands of files.
const SHOWN_ERRORS: usize = 20;

pub fn run(logic: &Path, out: &Path, args: &Args) -> anyhow::Result<Outcome> {
    let settings = args.settings.load()?;
    let runtime = args.runtime.or(settings.runtime);
    let mut options = Options::new(runtime.context(
        "name the loader's format with `--runtime 2024-10`, or `runtime` in gemmsmith.toml",
    )?);
    options.layout = args.layout.or(settings.layout).unwrap_or(Layout::Lazy);
    options.hipcc = args
        .hipcc_version
        .or(settings.hipcc_version)
        .unwrap_or_default();
    if let Some(folder) = args
        .custom_kernels
        .as_ref()
        .or(settings.custom_kernels.as_ref())
    {
        options.custom_kernels =
            CustomKernels::from_files(search(folder, |path| has_extension(path, "s"))?);
    }
    let Some(build) = build(&logic_files(logic)?, &options) else {
        eprintln!("No library was written.");
        return Ok(Outcome::Failed);
    };
    ensure!(
        build.logic_files() > 0,
        "there is no library logic in {}",
        logic.display()
    );
    let written = publish::publish(&build, out)?;
    eprintln!(
        "Built {} from {} into {} in {}; {written} changed. Converted {} of the wrong type.",
        count(build.solutions(), "solution"),
        count(build.logic_files(), "logic file"),
        count(build.files().len(), "file"),
        out.display(),
        count(build.conversions(), "value"),
    );
    Ok(Outcome::Passed)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// Hidden files are left out, as upstream leaves them: editors and macOS put them beside real ones.
pub fn logic_files(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    search(folder, |path| {
        let is_hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && (has_extension(path, "yaml") || has_extension(path, "yml"))
    })
}

fn search(folder: &Path, wanted: fn(&Path) -> bool) -> anyhow::Result<Vec<PathBuf>> {
    std::fs::metadata(folder).with_context(|| format!("cannot open {}", folder.display()))?;
    let found = files::search(folder, Ignored::Take, wanted);
    if let Some((path, cause)) = found.failures.first() {
        bail!("cannot list {}: {cause}", path.display());
    }
    Ok(found.files)
}

/// Reads and links `paths`, or prints why not.
pub fn build(paths: &[PathBuf], options: &Options) -> Option<Build> {
    let bar = jobs::progress("Reading", paths.len());
    let result = build::build(paths, options, || bar.inc(1));
    drop(bar);
    match &result {
        Ok(build) => build.passed_over().iter().for_each(|path| {
            eprintln!(
                "warning: {}: left out, for it is not library logic",
                path.display()
            )
        }),
        Err(errors) => {
            errors
                .iter()
                .take(SHOWN_ERRORS)
                .for_each(|error| eprintln!("error: {error}"));
            if errors.len() > SHOWN_ERRORS {
                eprintln!(
                    "... and errors in {}",
                    count(errors.len() - SHOWN_ERRORS, "more file")
                );
            }
        }
    }
    result.ok()
}
