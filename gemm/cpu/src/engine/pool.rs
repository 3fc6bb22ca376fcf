//! The worker threads. Handing out a task takes well under a microsecond while they still spin,
//! and task `n` always goes to worker `n`, whose caches may still hold its data.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::placement;

/// How long an idle worker waits for more before it sleeps.
const PATIENCE: Duration = Duration::from_millis(2);
/// Checks between two offers of the core to other threads.
const SPINS: usize = 256;

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// One call's task, and its first panic.
struct Job<'a> {
    task: Task<'a>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    /// Unwinding would free a job that other threads still run, or leave its caller waiting for good.
    fn run(&self, number: usize) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| (self.task)(number))) {
            let mut first = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
            first.get_or_insert(payload);
        }
    }
}

/// Null while the worker is idle, then the address of a [`Job`], then [`TAKEN`], then null again.
#[repr(align(128))]
struct Mailbox(AtomicPtr<()>);

const TAKEN: *mut () = ptr::without_provenance_mut(1);

static WORKERS: Mutex<Vec<(&Mailbox, Thread)>> = Mutex::new(Vec::new());

/// Calls `task` once with each number below `count`, in parallel, and returns when all are done.
///
/// The caller does what no worker has started. So it does everything if the workers serve
/// another call, cannot be spawned, or were lost in a fork. A panic on any thread is raised again
/// on the caller's, once no worker uses the task any more.
pub fn run(count: usize, task: Task) {
    let Some(mut pool) = (count > 1).then(|| WORKERS.try_lock().ok()).flatten() else {
        return (0..count).for_each(task);
    };
    while pool.len() + 1 < count {
        let Some(worker) = spawn(pool.len() + 1) else {
            break;
        };
        pool.push(worker);
    }
    let workers = &pool[..pool.len().min(count - 1)];
    let job = Job {
        task,
        panic: Mutex::default(),
    };
    let letter: *mut () = ptr::from_ref(&job).cast_mut().cast();
    placement::settle(0);
    workers
        .iter()
        .for_each(|(mailbox, _)| mailbox.0.store(letter, Ordering::Release));
    workers.iter().for_each(|(_, thread)| thread.unpark());
    job.run(0);
    (workers.len() + 1..count).for_each(|number| job.run(number));
    for (number, (mailbox, _)) in (1..).zip(workers) {
        if mailbox.claim(letter, ptr::null_mut()) {
            job.run(number);
        }
    }
    for (mailbox, _) in workers {
        while !spin_until(|| mailbox.0.load(Ordering::Acquire).is_null()) {}
    }
    // A panic while the lock is held would poison it, and keep the workers from all later calls.
    drop(pool);
    if let Ok(Some(payload)) = job.panic.into_inner() {
        panic::resume_unwind(payload);
    }
}

impl Mailbox {
    fn claim(&self, letter: *mut (), mark: *mut ()) -> bool {
        self.0.load(Ordering::Relaxed) == letter
            && self
                .0
                .compare_exchange(letter, mark, Ordering::Acquire, Ordering::Relaxed)
                .is_ok()
    }
}

fn spawn(number: usize) -> Option<(&'static Mailbox, Thread)> {
    let mailbox: &Mailbox = Box::leak(Box::new(Mailbox(AtomicPtr::default())));
    let handle = thread::Builder::new()
        .name(format!("gemm-{number}"))
        .spawn(move || serve(mailbox, number));
    Some((mailbox, handle.ok()?.thread().clone()))
}

fn serve(mailbox: &Mailbox, number: usize) {
    loop {
        let idle_since = Instant::now();
        while !spin_until(|| !mailbox.0.load(Ordering::Relaxed).is_null()) {
            placement::settle(number);
            if idle_since.elapsed() > PATIENCE {
                placement::leave(number);
                thread::park();
                // Woken for a task that the caller then did itself, it must stay awake for the next.
                break;
            }
        }
        placement::settle(number);
        let take = |letter: *mut ()| (!letter.is_null()).then_some(TAKEN);
        if let Ok(letter) = mailbox
            .0
            .fetch_update(Ordering::Acquire, Ordering::Relaxed, take)
        {
            // SAFETY: `run` keeps the job alive until it sees this mailbox empty again.
            let job = unsafe { &*letter.cast::<Job>() };
            job.run(number);
            mailbox.0.store(ptr::null_mut(), Ordering::Release);
        }
    }
}

/// Gives up after a few microseconds, and yields then, in case the awaited thread needs this core.
fn spin_until(ready: impl Fn() -> bool) -> bool {
    for _ in 0..SPINS {
        if ready() {
            return true;
        }
        std::hint::spin_loop();
    }
    thread::yield_now();
    false
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicUsize};

    use super::*;

    /// Whether `task` ran on a worker. It does not while another test has them.
    fn ran_on_a_worker(task: impl Fn() + Sync) -> bool {
        let caller = thread::current().id();
        let started = AtomicBool::new(false);
        run(2, &|_| {
            if thread::current().id() == caller {
                thread::sleep(Duration::from_millis(5));
            } else {
                started.store(true, Ordering::Relaxed);
                task();
            }
        });
        started.into_inner()
    }

    #[test]
    fn a_panic_on_a_worker_reaches_the_caller_and_the_workers_live_on() {
        let attempts = || 0..5000;
        let panicking = || ran_on_a_worker(|| panic!("from a worker"));
        let payload = attempts().find_map(|_| panic::catch_unwind(panicking).err());
        assert_eq!(payload.unwrap().downcast_ref(), Some(&"from a worker"));
        assert!(attempts().any(|_| ran_on_a_worker(|| ())));
    }

    #[test]
    fn each_task_runs_once_under_concurrent_and_nested_calls() {
        let caller = || {
            for count in (0..6).cycle().take(600) {
                let runs: Vec<_> = (0..count).map(|_| AtomicUsize::new(0)).collect();
                run(count, &|number| {
                    run(2, &|inner| {
                        _ = runs[number].fetch_add(1 + inner, Ordering::Relaxed)
                    })
                });
                assert!(runs.iter().all(|runs| runs.load(Ordering::Relaxed) == 3));
            }
        };
        thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(caller)));
    }
}
