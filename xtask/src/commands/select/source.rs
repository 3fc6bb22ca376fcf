//! Getting a selector from a built library, or straight from logic.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use gemmsmith_library::builder::{self, Build, Options};
use gemmsmith_library::installed::Installation;
use gemmsmith_library::is_library;
use gemmsmith_library::select::Selector;
use gemmsmith_lint_driver::Settings;
use gemmsmith_schema::{FALLBACK, Format, FormatSet};
use gemmsmith_target::Family;
use gemmsmith_text::count;

use crate::commands::codegen::libraries;
use crate::machine;

pub struct Source {
    pub selector: Selector,
    /// Knows where each solution is written, if logic was given.
    pub build: Option<Arc<Build>>,
}

impl Source {
    /// `None` if the logic has errors, which are printed.
    pub fn open(
        path: &Path,
        target: &str,
        runtime: Option<Format>,
        kernels: Option<&Path>,
        settings: &Settings,
    ) -> anyhow::Result<Option<Self>> {
        if let Some(master) = master(path, target) {
            return Ok(Some(Self {
                selector: Selector::open(&master)?,
                build: None,
            }));
        }
        let logic = libraries::logic_files(path)?;
        ensure!(
            !logic.is_empty(),
            "there is no library or logic for {target} in {}{}",
            path.display(),
            machine::those_present(path)
        );
        let runtime = runtime.unwrap_or_else(|| runtime_of_logic(&logic, target));
        let mut options = Options::new(runtime);
        options.architectures = vec![target.to_owned()];
        options.overlay = settings.overlay()?;
        options.custom_kernels = libraries::custom_kernels(kernels)?.or_as_written();
        let Some(build) = libraries::build(&libraries::logic_files_for(path, runtime)?, &options)
        else {
            return Ok(None);
        };
        if let missing @ 1.. = options.custom_kernels.taken_as_written() {
            warn_of_missing_kernels(missing);
        }
        let build = Arc::new(build);
        let selector = Selector::of_build(Arc::clone(&build), target)?;
        let selector = selector.with_context(|| {
            format!(
                "there is no library or logic for {target} in {}{}",
                path.display(),
                machine::those_present(path)
            )
        })?;
        Ok(Some(Self {
            selector,
            build: Some(build),
        }))
    }
}

/// The file that the runtime would start from, in any layout.
fn master(path: &Path, target: &str) -> Option<PathBuf> {
    if !path.is_dir() {
        return is_library(path).then(|| path.to_owned());
    }
    Installation::at(path).master(target)
}

fn runtime_of_logic(files: &[PathBuf], target: &str) -> Format {
    let formats = |architecture| builder::formats_of(files, architecture);
    // rocBLAS's fallback logic serves an architecture that has none of its own.
    let of_fallback = || (formats(FALLBACK) & FormatSet::of_family(Family::Tensile)).oldest();
    let Some(runtime) = formats(target).oldest().or_else(of_fallback) else {
        return Format::OLDEST;
    };
    let sign = match runtime.family {
        Family::Tensile => "keys",
        Family::TensileLite => "version",
    };
    eprintln!("By its {sign}, this logic is for the runtime {runtime}; --runtime names another.");
    runtime
}

pub fn warn_of_missing_kernels(missing: usize) {
    eprintln!(
        "warning: the custom kernel of {} was not found, so what it overrides is unknown; give its folder with --custom-kernels",
        count(missing, "solution")
    );
}
