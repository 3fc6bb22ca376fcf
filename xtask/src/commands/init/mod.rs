//! `init`: adopts gemmsmith in a repository.

mod job;
mod origin;
mod settings_file;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gemmsmith_lint_driver::paths::shorten;
use gemmsmith_lint_driver::{BaselineUse, DEFAULT_BASELINE, Options, Output, Run, Settings, git};
use gemmsmith_schema::{Format, FormatSet};

use super::{hook, lint};
use crate::Outcome;
use crate::jobs::Jobs;
use origin::Origin;

/// Writes settings and a baseline, installs the hook, and prints a CI job; what is there stays as it is
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "R", help = format!("The loader that the settings hold logic to: {} [default: none]", FormatSet::ALL))]
    runtime: Option<Format>,
    /// The folder of the custom kernels [default: the one folder that has any]
    #[arg(long, value_name = "DIR")]
    custom_kernels: Option<PathBuf>,
    /// Leave git's hooks alone
    #[arg(long)]
    no_hook: bool,
    #[command(flatten)]
    hook: hook::InstallArgs,
    /// The service that the job is for
    #[arg(long, value_enum, default_value_t)]
    ci: job::Service,
    /// The git repository that the job installs gemmsmith from [default: the one that this program came from]
    #[arg(long, value_name = "URL")]
    source: Option<String>,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (here, root) = (std::env::current_dir()?, git::root().ok());
    let found = Settings::load(None)?.found_file().map(Path::to_owned);
    // Those outside the repository would reach neither other clones nor CI.
    let found = found.filter(|file| file.starts_with(root.as_ref().unwrap_or(&here)));
    let mut written = Vec::new();
    let file = match found {
        Some(file) => {
            eprintln!("Kept {}", shorten(file.clone()).display());
            if args.runtime.is_some() || args.custom_kernels.is_some() {
                eprintln!("warning: `--runtime` and `--custom-kernels` only go into new settings");
            }
            file
        }
        None => {
            let is_subproject = root.as_ref().is_some_and(|root| *root != here);
            settings_file::write(args.runtime, args.custom_kernels.as_deref(), is_subproject)?;
            eprintln!("Wrote {}", Settings::FILE_NAME);
            written.push(Settings::FILE_NAME.into());
            here.join(Settings::FILE_NAME)
        }
    };
    written.extend(write_baseline(&file, &args.jobs)?);
    match &root {
        Some(_) if args.no_hook => {}
        Some(_) => hook::install(&args.hook)?,
        None => eprintln!("warning: this is no git repository, so no hook is installed"),
    }
    if root.is_some() && !written.is_empty() {
        let words = written
            .iter()
            .map(|path| hook::shell_word(&path.to_string_lossy()));
        eprintln!(
            "The hook reads what is staged, so now run: git add {}",
            Vec::from_iter(words).join(" ")
        );
    }

    let origin = args
        .source
        .as_deref()
        .map(Origin::named)
        .or_else(Origin::of_this_program);
    if origin.is_none() {
        eprintln!(
            "warning: this program's source has no known address, so the job expects gemmsmith on the runner; with `--source URL` it installs it"
        );
    }
    eprintln!("For CI, put this into {}:", args.ci.file());
    let folder = root.and_then(|root| Some(file.parent()?.strip_prefix(root).ok()?.to_owned()));
    let job = args.ci.job(origin.as_ref(), &folder.unwrap_or_default());
    io::stdout().write_all(job.as_bytes())?;
    Ok(Outcome::Passed)
}

/// Gives its path, unless there was one already.
fn write_baseline(file: &Path, jobs: &Jobs) -> anyhow::Result<Option<PathBuf>> {
    let settings = Settings::load(None)?;
    let default = file.with_file_name(DEFAULT_BASELINE);
    let path = shorten(settings.baseline().map_or(default, Path::to_owned));
    let is_new = path.symlink_metadata().is_err();
    if is_new {
        let options = Options {
            baseline: Some(path.clone()),
            baseline_use: BaselineUse::Write,
            leave_subprojects: true,
            ..Options::default()
        };
        let run = Run::prepare(&options, &settings)?;
        let summary = lint::check(run, jobs, Output::Concise, &mut io::sink())?;
        (summary.written_baselines.iter()).for_each(|sentence| eprintln!("{sentence}"));
        lint::advise_repairs(&summary);
    } else {
        eprintln!("Kept {}", path.display());
    }
    if settings.baseline().is_none() {
        eprintln!(
            "warning: the baseline counts once you add `baseline = \"{DEFAULT_BASELINE}\"` under `[lint]` in {}",
            shorten(file.to_owned()).display()
        );
    }
    Ok(is_new.then_some(path))
}
