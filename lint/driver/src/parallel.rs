//! Working on files in parallel while their results are streamed.

use std::collections::VecDeque;
use std::sync::mpsc;

use rayon::ThreadPool;

/// Results that may wait for an earlier one, for each thread.
const BACKLOG_PER_THREAD: usize = 8;
/// The most bytes that those results may hold, unless they are one for each thread.
const BACKLOG_BYTES: u64 = 64 << 20;

/// Works on `items` in parallel and hands the results to `consume` in the order of the items.
/// Only a few results wait at a time, each holding as many bytes as `size` says.
pub fn in_order<T: Sync, R: Send>(
    pool: &ThreadPool,
    items: &[T],
    size: impl Fn(&T) -> u64 + Sync,
    work: impl Fn(&T) -> R + Sync,
    mut consume: impl FnMut(R) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let threads = pool.current_num_threads();
    if threads == 1 {
        return items.iter().map(work).try_for_each(consume);
    }
    let work = &work;
    pool.in_place_scope_fifo(|scope| {
        let mut items = items.iter();
        let mut waiting = VecDeque::new();
        let mut bytes = 0;
        loop {
            while (waiting.len() < threads
                || waiting.len() < BACKLOG_PER_THREAD * threads && bytes < BACKLOG_BYTES)
                && let Some(item) = items.next()
            {
                let (sender, receiver) = mpsc::sync_channel(1);
                let size = size(item);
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
