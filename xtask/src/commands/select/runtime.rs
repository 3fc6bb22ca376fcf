//! A library as its runtime puts it to use: on one GPU, with a workspace and an override file.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use gemmsmith_library::installed::name;
use gemmsmith_library::is_library;
use gemmsmith_library::overrides::Overrides;
use gemmsmith_library::select::{Answer, Device, Metric, Query, Request, Selector};
use gemmsmith_schema::Format;
use gemmsmith_xtask_problems::{Call, Library, Problem, Solution};

use super::overrides;
use super::source::Source;
use crate::jobs::Jobs;
use crate::machine::{Gpu, MachineArgs};
use crate::settings::SettingsArgs;

#[derive(clap::Args)]
pub struct RuntimeArgs {
    /// The workspace that the caller offers, where a command line in --problems names none
    /// [default: 32 MiB; 128 MiB for a line of hipblaslt-bench, and for rocBLAS on CDNA 3 and 4]
    #[arg(long, value_name = "BYTES")]
    workspace: Option<u64>,
    /// Apply this file as HIPBLASLT_TUNING_OVERRIDE_FILE or ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH does
    #[arg(long = "override", value_name = "FILE")]
    pub override_file: Option<PathBuf>,
    /// Ask rocBLAS's experimental tables first, as TENSILE_EXPERIMENTAL_SELECTION does
    #[arg(long, value_name = "KIND")]
    experimental: Option<Experiment>,
    #[arg(long, value_name = "R", help = format!("The runtime that logic is for: {} [default: by the logic's keys and version]", gemmsmith_schema::FormatSet::ALL))]
    runtime: Option<Format>,
    /// The folder of the custom kernels that logic names
    #[arg(long, value_name = "DIR")]
    custom_kernels: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Experiment {
    /// Grids of sizes
    Grid,
    /// Decision trees
    Trees,
}

pub struct Runtime<'a> {
    pub source: Source,
    pub device: Device<'a>,
    pub overrides: Option<Overrides>,
    workspace: Option<u64>,
    experimental: Option<Experiment>,
}

impl RuntimeArgs {
    /// The library that `machine` names, or else the installed one of the runtime, or else of `called`.
    pub fn library(
        &self,
        machine: &MachineArgs,
        gpu: &Gpu,
        called: impl FnOnce() -> Option<Library>,
    ) -> anyhow::Result<PathBuf> {
        let runtime = self.runtime.or(self.settings.load()?.runtime);
        machine.library(Some(&gpu.target), || {
            runtime.map(Library::of).or_else(called)
        })
    }

    /// `None` if `library` is logic with errors, which are printed.
    pub fn open<'a>(&'a self, library: &Path, gpu: &'a Gpu) -> anyhow::Result<Option<Runtime<'a>>> {
        let settings = self.settings.load()?;
        let runtime = self.runtime.or(settings.runtime);
        let kernels = (self.custom_kernels.as_deref()).or(settings.custom_kernels.as_deref());
        let open = || Source::open(library, &gpu.target, runtime, kernels, &settings);
        let Some(source) = self.jobs.pool()?.install(open)? else {
            return Ok(None);
        };
        let device = gpu.device();
        if is_library(library)
            && let Some(own) = name::architecture(name::stem(library))
            && !own.starts_with(device.architecture)
        {
            let (path, asked) = (library.display(), device.architecture);
            eprintln!("warning: by its name, {path} is not for {asked}");
        }
        let library = Library::of(source.selector.runtime());
        ensure!(
            self.experimental.is_none() || library == Library::Rocblas,
            "--experimental is for rocBLAS's libraries"
        );
        let overrides = match &self.override_file {
            Some(path) => overrides::read(path, &source.selector, &device, library)?,
            None => {
                overrides::note_variable(library);
                None
            }
        };
        Ok(Some(Runtime {
            source,
            overrides,
            device,
            workspace: self.workspace,
            experimental: self.experimental,
        }))
    }
}

impl<'a> Runtime<'a> {
    /// With the usual tables, and no override file.
    pub fn new(selector: Selector, device: Device<'a>, workspace: Option<u64>) -> Self {
        Self {
            source: Source {
                selector,
                build: None,
            },
            device,
            overrides: None,
            workspace,
            experimental: None,
        }
    }

    pub fn library(&self) -> Library {
        Library::of(self.source.selector.runtime())
    }

    /// The index of a solution that a file names. One of the other library says nothing here.
    pub fn index_of(&self, solution: Solution) -> Option<i32> {
        (solution.index()).filter(|_| solution.library == self.library())
    }

    /// What the library is asked. `call` is the problem in its file.
    pub fn query(&self, problem: &Problem, call: Option<&Call>) -> anyhow::Result<Query> {
        let selector = &self.source.selector;
        let mut query = problem.query(selector.runtime())?;
        let given = self.workspace;
        let workspace = call.map_or(given, |call| call.workspace(given));
        query.workspace = workspace.unwrap_or_else(|| selector.usual_workspace(&self.device));
        query.metric = match self.experimental {
            Some(Experiment::Grid) => Metric::Grid,
            Some(Experiment::Trees) => Metric::Trees,
            None => query.metric,
        };
        Ok(query)
    }

    /// The indices that the override file has for a problem.
    fn overriding(&self, query: &Query) -> Vec<i32> {
        let overrides = self.overrides.as_ref();
        overrides.map_or(Vec::new(), |overrides| overrides.indices(query))
    }

    /// The first `count` solutions.
    pub fn answer(
        &self,
        query: &Query,
        count: usize,
        explains: bool,
    ) -> anyhow::Result<Answer<'_>> {
        let request = Request {
            count,
            explains,
            overrides: &self.overriding(query),
        };
        Ok(self.source.selector.ask(&self.device, query, request)?)
    }
}
