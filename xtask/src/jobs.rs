//! Spreading work over threads.

use std::num::NonZeroUsize;

use anyhow::Context;
use gemmsmith_lint_driver::parallel;
use indicatif::ProgressBar;

const MAX_THREADS: usize = 1024;

#[derive(clap::Args, Default)]
pub struct Jobs {
    /// Threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn pool(&self) -> anyhow::Result<rayon::ThreadPool> {
        let threads = self
            .jobs
            .or_else(|| std::thread::available_parallelism().ok())
            .map_or(1, usize::from);
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads.min(MAX_THREADS))
            .build()
            .context("cannot start threads")
    }

    /// Works on `items` in parallel and hands the results to `consume` in the order of the items.
    /// Only a few results wait at a time, so output can be streamed.
    pub fn in_order<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
        consume: impl FnMut(R) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        parallel::in_order(&self.pool()?, items, |_| 0, work, consume)
    }
}

/// A bar that counts files.
pub fn progress(verb: &'static str, files: usize) -> ProgressBar {
    gemmsmith_xtask_core::progress(verb, files, "files")
}
