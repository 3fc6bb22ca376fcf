//! Spreading work over threads.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::mpsc;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

/// Results that may wait for an earlier one, for each thread.
const BACKLOG_PER_THREAD: usize = 8;
/// The most bytes that those results may hold, unless they are one for each thread.
const BACKLOG_BYTES: u64 = 64 << 20;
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
        self.in_order_sized(items, |_| 0, work, consume)
    }

    /// As [`Self::in_order`], for results that hold as many bytes as `size` says.
    pub fn in_order_sized<T: Sync, R: Send>(
        &self,
        items: &[T],
        size: impl Fn(&T) -> u64 + Sync,
        work: impl Fn(&T) -> R + Sync,
        mut consume: impl FnMut(R) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let (pool, work) = (self.pool()?, &work);
        if pool.current_num_threads() == 1 {
            return items.iter().map(work).try_for_each(consume);
        }
        pool.in_place_scope_fifo(|scope| {
            let threads = pool.current_num_threads();
            let (mut items, mut waiting, mut bytes) = (items.iter(), VecDeque::new(), 0);
            loop {
                while (waiting.len() < threads
                    || waiting.len() < BACKLOG_PER_THREAD * threads && bytes < BACKLOG_BYTES)
                    && let Some(item) = items.next()
                {
                    let ((sender, receiver), size) = (mpsc::sync_channel(1), size(item));
                    scope.spawn_fifo(move |_| drop(sender.send(work(item))));
                    waiting.push_back((receiver, size));
                    bytes += size;
                }
                let Some((receiver, size)) = waiting.pop_front() else {
                    return Ok(());
                };
                consume(receiver.recv()?)?;
                bytes -= size;
            }
        })
    }
}

/// A bar on standard error, if that is a terminal.
pub fn progress(verb: &'static str, files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} files")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(files as u64)
        .with_style(style)
        .with_message(verb)
        .with_finish(indicatif::ProgressFinish::AndClear)
}
