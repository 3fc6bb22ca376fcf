//! The worker threads. Handing out a task takes well under a microsecond while they still spin,
//! and task `n` always goes to worker `n`, whose caches may still hold its data.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::float_mode::FloatMode;
use super::{placement, process};

/// How long an idle worker waits for more before it sleeps.
pub(super) const PATIENCE: Duration = Duration::from_millis(2);
/// Checks between two offers of the core to other threads.
const SPINS: usize = 256;
const STACK_BYTES: usize = 2 << 20;

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// One call's task, and its first panic.
struct Job<'a> {
    task: Task<'a>,
    float_mode: FloatMode,
    count: usize,
    /// The first number that has not been given out.
    next: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    /// Up to `wanted` numbers that no other thread has.
    fn take(&self, wanted: usize) -> std::ops::Range<usize> {
        let advance = |next| (next < self.count).then_some(next + wanted);
        let taken = self
            .next
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance);
        taken.map_or(0..0, |first| first..self.count.min(first + wanted))
    }

    fn left(&self) -> usize {
        self.count.saturating_sub(self.next.load(Ordering::Relaxed))
    }

    /// Unwinding would free a job that other threads still run, or leave its caller waiting for good.
    fn run(&self, number: usize) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| (self.task)(number))) {
            let mut first = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
            first.get_or_insert(payload);
        }
    }
}

#[derive(Default)]
#[repr(align(128))]
struct Mailbox {
    /// Null while the worker is idle, then the address of a [`Job`], then [`TAKEN`], then null again.
    letter: AtomicPtr<()>,
    /// The task to begin with.
    number: AtomicUsize,
}

const TAKEN: *mut () = ptr::without_provenance_mut(1);

/// Only the call that has hired a worker writes to its mailbox.
struct Worker {
    rank: usize,
    mailbox: &'static Mailbox,
    thread: Thread,
}

#[derive(Default)]
struct Pool {
    /// The workers that no call has hired, the first one last.
    idle: Vec<Worker>,
    started: usize,
    callers: usize,
}

/// Behind a pointer so that a forked child can abandon it, even if it is locked.
static POOL: AtomicPtr<Mutex<Pool>> = AtomicPtr::new(ptr::null_mut());

#[cfg(all(unix, not(miri)))]
pub fn forget_workers() {
    POOL.store(ptr::null_mut(), Ordering::Relaxed);
}

fn pool() -> MutexGuard<'static, Pool> {
    loop {
        // SAFETY: a pool is never freed.
        if let Some(pool) = unsafe { POOL.load(Ordering::Acquire).as_ref() } {
            return pool.lock().unwrap_or_else(PoisonError::into_inner);
        }
        process::watch_for_forks();
        let (none, new) = (ptr::null_mut(), Box::into_raw(Box::default()));
        // Losing this race leaks a few bytes, once.
        let _ = POOL.compare_exchange(none, new, Ordering::Release, Ordering::Relaxed);
    }
}

/// Calls `task` once with each number below `count`, in parallel, and returns when all are done.
///
/// Calls that run at once get equal shares of the threads. The caller does what no worker has
/// started, so it does everything if none can be spawned. A panic on any thread is raised again
/// on the caller's, once no worker uses the task any more.
pub fn run(count: usize, task: Task) {
    #[cfg(test)]
    if super::crew::tests::dawdles() {
        return super::crew::tests::run_on_new_threads(count, task);
    }
    let mut hired = Vec::new();
    if count <= 1 || hired.try_reserve_exact(count - 1).is_err() {
        return (0..count).for_each(task);
    }
    let job = Job {
        task,
        float_mode: FloatMode::of_this_thread(),
        count,
        next: AtomicUsize::new(1),
        panic: Mutex::default(),
    };
    let letter: *mut () = ptr::from_ref(&job).cast_mut().cast();
    let threads = count.max(crate::default_threads());
    pool().callers += 1;
    placement::settle(0);
    let mut own = Some(0);
    while let Some(number) = own {
        // Since the last task, another call may have ended or given up workers.
        if job.left() > 0 {
            let known = hired.len();
            pool().hire(&mut hired, job.left(), threads);
            post(&hired[known..], &job, letter);
        }
        job.run(number);
        own = job.take(1).next();
    }
    for Worker { mailbox, .. } in &hired {
        if mailbox.take_back(letter) {
            job.run(mailbox.number.load(Ordering::Relaxed));
        }
    }
    for Worker { mailbox, .. } in &hired {
        while !spin_until(|| mailbox.letter.load(Ordering::Acquire).is_null()) {}
    }
    pool().dismiss(hired);
    if let Ok(Some(payload)) = job.panic.into_inner() {
        panic::resume_unwind(payload);
    }
}

fn post(workers: &[Worker], job: &Job, letter: *mut ()) {
    let numbers = job.take(workers.len());
    let workers = &workers[..numbers.len()];
    for (number, Worker { mailbox, .. }) in numbers.zip(workers) {
        mailbox.number.store(number, Ordering::Relaxed);
        mailbox.letter.store(letter, Ordering::Release);
    }
    workers.iter().for_each(|worker| worker.thread.unpark());
}

impl Pool {
    /// Adds up to `wanted` workers, within a caller's share of `threads`.
    fn hire(&mut self, hired: &mut Vec<Worker>, wanted: usize, threads: usize) {
        let share = threads.div_ceil(self.callers) - 1;
        let most = share.min(hired.len() + wanted).min(hired.capacity());
        while hired.len() < most {
            let Some(worker) = self.idle.pop().or_else(|| self.spawn(threads)) else {
                break;
            };
            hired.push(worker);
        }
    }

    fn dismiss(&mut self, hired: Vec<Worker>) {
        self.callers -= 1;
        self.idle.extend(hired.into_iter().rev());
        self.idle
            .sort_unstable_by_key(|worker| std::cmp::Reverse(worker.rank));
    }

    #[cold]
    fn spawn(&mut self, threads: usize) -> Option<Worker> {
        let rank = self.started + 1;
        if rank >= threads
            || !process::has_room(STACK_BYTES)
            || self.idle.try_reserve(rank).is_err()
        {
            return None;
        }
        let address = Box::into_raw(Box::default());
        // SAFETY: it is freed only if no thread came to use it.
        let mailbox: &Mailbox = unsafe { &*address };
        let builder = thread::Builder::new()
            .name(format!("gemm-{rank}"))
            .stack_size(STACK_BYTES);
        let Ok(handle) = process::without_signals(|| builder.spawn(move || serve(mailbox, rank)))
        else {
            // SAFETY: likewise.
            drop(unsafe { Box::from_raw(address) });
            return None;
        };
        self.started = rank;
        Some(Worker {
            rank,
            mailbox,
            thread: handle.thread().clone(),
        })
    }
}

impl Mailbox {
    fn take_back(&self, letter: *mut ()) -> bool {
        self.letter.load(Ordering::Relaxed) == letter
            && self
                .letter
                .compare_exchange(
                    letter,
                    ptr::null_mut(),
                    Ordering::Acquire,
                    Ordering::Relaxed,
                )
                .is_ok()
    }
}

fn serve(mailbox: &Mailbox, rank: usize) {
    loop {
        let idle_since = Instant::now();
        while !spin_until(|| !mailbox.letter.load(Ordering::Relaxed).is_null()) {
            placement::settle(rank);
            if idle_since.elapsed() > PATIENCE {
                placement::leave(rank);
                thread::park();
                // Woken for a task that the caller then did itself, it must stay awake for the next.
                break;
            }
        }
        placement::settle(rank);
        let take = |letter: *mut ()| (!letter.is_null()).then_some(TAKEN);
        if let Ok(letter) = mailbox
            .letter
            .fetch_update(Ordering::Acquire, Ordering::Relaxed, take)
        {
            // SAFETY: `run` keeps the job alive until it sees this mailbox empty again.
            let job = unsafe { &*letter.cast::<Job>() };
            job.float_mode.adopt();
            job.run(mailbox.number.load(Ordering::Relaxed));
            while let Some(number) = job.take(1).next() {
                job.run(number);
            }
            mailbox.letter.store(ptr::null_mut(), Ordering::Release);
        }
    }
}

/// Gives up after a few microseconds, and yields then, in case the awaited thread needs this core.
pub(super) fn spin_until(ready: impl Fn() -> bool) -> bool {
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
    #[cfg(all(target_arch = "x86_64", target_os = "linux", not(miri)))]
    fn a_worker_rounds_as_its_caller_does() {
        unsafe extern "C" {
            fn fesetround(mode: i32) -> i32;
        }
        const TO_NEAREST: i32 = 0;
        const UPWARDS: i32 = 0x800;
        for mode in [TO_NEAREST, UPWARDS, TO_NEAREST] {
            // SAFETY: the only arithmetic in this mode is hidden from the compiler.
            assert_eq!(unsafe { fesetround(mode) }, 0);
            let sum = || std::hint::black_box(1.0_f32) + std::hint::black_box(1e-20);
            let check = || assert_eq!(sum() > 1.0, mode == UPWARDS);
            assert!((0..5000).any(|_| ran_on_a_worker(check)));
        }
    }

    #[test]
    fn two_callers_get_half_of_the_threads_each() {
        let mut pool = Pool {
            callers: 1,
            ..Pool::default()
        };
        let hire = |pool: &mut Pool| {
            let mut hired = Vec::with_capacity(7);
            pool.hire(&mut hired, 7, 8);
            hired
        };
        let alone = hire(&mut pool);
        pool.callers += 1;
        assert_eq!([alone.len(), hire(&mut pool).len()], [7, 0]);
        // The first call ends, and its caller begins another.
        pool.dismiss(alone);
        pool.callers += 1;
        let shares = [hire(&mut pool), hire(&mut pool)];
        let ranks = shares.map(|hired| hired.iter().map(|worker| worker.rank).collect::<Vec<_>>());
        assert_eq!(ranks, [[1, 2, 3], [4, 5, 6]]);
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
