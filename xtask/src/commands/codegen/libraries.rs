//! Building a folder of logic.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use gemmsmith_library::builder::{self, Build, CustomKernels, Layout, Options};
use gemmsmith_library::commit::{self, Difference};
use gemmsmith_library::installed::Installation;
use gemmsmith_lint::{is_assembly, is_yaml};
use gemmsmith_lint_driver::search::{self, Ignored};
use gemmsmith_schema::Format;
use gemmsmith_schema::wire::SizeMapping;
use gemmsmith_text::count;

use super::Args;
use crate::{Outcome, jobs};

/// Errors that are printed; a wrong `--runtime` can give one for each of thousands of files.
const SHOWN_ERRORS: usize = 20;

pub fn run(logic: &Path, out: &Path, args: &Args) -> anyhow::Result<Outcome> {
    let settings = args.settings.load()?;
    let runtime = args.runtime.or(settings.runtime);
    let mut options = Options::new(runtime.with_context(|| {
        let flags =
            gemmsmith_schema::FormatSet::ALL.listed("or", |format| format!("`--runtime {format}`"));
        format!("name the loader's format with {flags}, or `runtime` in gemmsmith.toml")
    })?);
    options.layout = args.layout.or(settings.layout).unwrap_or(Layout::Lazy);
    options.hipcc = args
        .hipcc_version
        .or(settings.hipcc_version)
        .unwrap_or_default();
    options.custom_kernels = custom_kernels(
        args.custom_kernels
            .as_deref()
            .or(settings.custom_kernels.as_deref()),
    )?;
    options.architectures =
        gemmsmith_target::name::parse_lists(&args.architecture).map_err(anyhow::Error::msg)?;
    options.overlay = settings.overlay()?;
    options.compress = !args.uncompressed;
    let installed = installed(args, settings.installed.as_deref(), options.runtime)?;
    let Some(mut build) = build(&logic_files_for(logic, options.runtime)?, &options) else {
        eprintln!("No library was written.");
        return Ok(Outcome::Failed);
    };
    for architecture in build.unknown_to_loader() {
        eprintln!(
            "warning: the runtime {} does not know {architecture}, and will refuse its library",
            options.runtime
        );
    }
    if options.runtime.opens_only_lazy_masters && options.layout != Layout::Lazy {
        eprintln!(
            "warning: the runtime {} opens only the lazy layout, and will not find this library",
            options.runtime
        );
    }
    if let Some(absent) = options
        .architectures
        .iter()
        .find(|name| !build.covers(name))
    {
        bail!(
            "there is no library logic for {absent} in {}",
            logic.display()
        );
    }
    ensure!(
        build.logic_files() > 0,
        "there is no library logic in {}",
        logic.display()
    );
    add_generated_values(&mut build, installed, options.runtime)?;
    if args.check {
        return Ok(check(&build, out));
    }
    let written = commit::publish(&build, out)?;
    eprintln!(
        "Built {} from {} into {} in {}; {written} changed. Converted {} of the wrong type.",
        count(build.solutions(), "solution"),
        count(build.logic_files(), "logic file"),
        count(build.files().len(), "file"),
        out.display(),
        count(build.conversions(), "value"),
    );
    // The program ends here, and freeing a large build piece by piece takes a twentieth of its time.
    std::mem::forget(build);
    Ok(Outcome::Passed)
}

/// The setting also serves runs for runtimes that have no use for it.
fn installed<'a>(
    args: &'a Args,
    setting: Option<&'a Path>,
    runtime: Format,
) -> anyhow::Result<Option<&'a Path>> {
    if !runtime.knows(SizeMapping::CU_OCCUPANCY) {
        ensure!(
            args.installed.is_none(),
            "--installed has nothing to give: a library for {runtime} holds no value that comes from generating a kernel"
        );
        return Ok(None);
    }
    let folder = args.installed.as_deref().or(setting);
    if let Some(folder) = folder {
        std::fs::read_dir(folder)
            .with_context(|| format!("cannot open the folder {}", folder.display()))?;
    }
    Ok(folder)
}

fn add_generated_values(
    build: &mut Build,
    folder: Option<&Path>,
    runtime: Format,
) -> anyhow::Result<()> {
    if !runtime.knows(SizeMapping::CU_OCCUPANCY) {
        return Ok(());
    }
    let origins = build.take_generated_values(folder.map(Installation::at).as_ref())?;
    let (real, advice) = match folder {
        Some(folder) => {
            let taken = count(origins.installed, "solution");
            (format!("{taken} from {}, ", folder.display()), "")
        }
        None => (
            String::new(),
            " --installed DIR takes the real ones from an installed library.",
        ),
    };
    eprintln!(
        "CUOccupancy and MathClocksUnrolledLoop, which come from generating a kernel: {real}{} from the logic, {} with safe values.{advice}",
        count(origins.logic, "solution"),
        count(origins.safe, "solution"),
    );
    if let Some(folder) = folder.filter(|_| origins.installed == 0) {
        eprintln!(
            "warning: no library in {} has these values for a kernel of this build",
            folder.display()
        );
    }
    Ok(())
}

fn check(build: &Build, out: &Path) -> Outcome {
    let differences = commit::differences(build, out);
    for (path, difference) in &differences {
        let fault = match difference {
            Difference::Missing => "is missing",
            Difference::Changed => "differs",
            Difference::Stale => "is left from another build",
        };
        eprintln!("error: {} {fault}", path.display());
    }
    let faults = differences.len();
    match faults {
        0 => eprintln!(
            "{} is up to date: {}.",
            out.display(),
            count(build.files().len(), "file")
        ),
        _ => eprintln!(
            "{} would change; run the same command without --check.",
            count(faults, "file")
        ),
    }
    Outcome::passed_if(faults == 0)
}

pub fn custom_kernels(folder: Option<&Path>) -> anyhow::Result<CustomKernels> {
    let files = folder.map(|folder| search(folder, is_assembly));
    Ok(CustomKernels::from_files(
        files.transpose()?.unwrap_or_default(),
    ))
}

/// Some of upstream's builders also leave out folders named `Experimental`.
pub fn logic_files_for(folder: &Path, runtime: Format) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = logic_files(folder)?;

    files.retain(|file| {
        !file
            .strip_prefix(folder)
            .is_ok_and(|below| builder::is_left_out(below, runtime))
    });
    Ok(files)
}

/// Hidden files are left out, as upstream leaves them: editors and macOS put them beside real ones.
pub fn logic_files(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    search(folder, |path| {
        let is_hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && is_yaml(path)
    })
}

fn search(folder: &Path, wanted: fn(&Path) -> bool) -> anyhow::Result<Vec<PathBuf>> {
    std::fs::metadata(folder).with_context(|| format!("cannot open {}", folder.display()))?;
    let found = search::folder(folder, Ignored::Take, wanted);
    if let Some((path, cause)) = found.failures.first() {
        bail!("cannot list {}: {cause}", path.display());
    }
    Ok(found.files)
}

fn warn(build: &Build, runtime: Format) {
    for reason in build.passed_over() {
        eprintln!("warning: {reason}");
    }
    let foreign = build.with_foreign_floats();
    for files in foreign.chunk_by(|a, b| a.1 == b.1) {
        let (first, architecture) = files[0];
        eprintln!(
            "warning: in {} such as {}, {}",
            count(files.len(), "logic file"),
            first.display(),
            builder::describe_foreign_floats(runtime, architecture)
        );
    }
    for path in build.with_fatally_empty_tables(runtime) {
        eprintln!(
            "warning: {}: the size table is empty, and the runtime {runtime} crashes at the first problem that reaches it",
            path.display()
        );
    }
}

/// Reads and links `paths`, or prints why not.
pub fn build(paths: &[PathBuf], options: &Options) -> Option<Build> {
    let bar = jobs::progress("Reading", paths.len());
    let result = builder::build(paths, options, || bar.inc(1));
    drop(bar);
    match &result {
        Ok(build) => warn(build, options.runtime),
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
