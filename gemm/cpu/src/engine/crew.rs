//! Lets a thread that has finished take over work from a slower one.
//!
//! Equal shares take unequal times: cores differ, share their units with other threads, and are
//! throttled. Cutting shares up in advance would cost packing and cache misses in every call, so a
//! busy thread cuts its own only when another waits.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Instant;

use super::pool::{self, PATIENCE, spin_until};

#[cfg(test)]
pub mod tests;

const BUSY: u8 = 0;
const WAITING: u8 = 1;
const GIVEN: u8 = 2;

#[repr(align(128))]
struct Seat<W> {
    state: AtomicU8,
    room: AtomicPtr<()>,
    work: Mutex<Option<W>>,
}

/// The tasks of one call, which hand each other work of type `W`.
#[repr(align(128))]
struct Crew<W> {
    seats: Vec<Seat<W>>,
    unstarted: AtomicUsize,
    /// The tasks that have work, started or not. Once 0, it stays so.
    busy: AtomicUsize,
    waiting: AtomicUsize,
}

/// A task's place in its crew. Dropping it, even in a panic, tells the others not to wait for it.
pub struct Member<'a, W> {
    crew: &'a Crew<W>,
    seat: &'a Seat<W>,
}

impl<W> Crew<W> {
    /// Each of the `count` tasks must join. `None` if there is no memory.
    fn new(count: usize) -> Option<Self> {
        let mut seats = Vec::new();
        seats.try_reserve_exact(count).ok()?;
        seats.resize_with(count, || Seat {
            state: BUSY.into(),
            room: AtomicPtr::default(),
            work: Mutex::default(),
        });
        Some(Self {
            seats,
            unstarted: count.into(),
            busy: count.into(),
            waiting: 0.into(),
        })
    }

    fn join(&self, task: usize) -> Member<'_, W> {
        self.unstarted.fetch_sub(1, Relaxed);
        Member {
            crew: self,
            seat: &self.seats[task],
        }
    }
}

impl<W> Member<'_, W> {
    /// Whether another thread waits for work.
    #[inline]
    pub fn could_give(&self) -> bool {
        let is_wanted = || self.crew.waiting.load(Relaxed) > 0;
        #[cfg(test)]
        tests::dawdle(&is_wanted);
        is_wanted()
    }

    /// Whether a waiting thread got the work that `make` returns. `make` may write to that thread's room.
    pub fn give(&self, make: impl FnOnce(*mut ()) -> W) -> bool {
        let reserve = |seat: &&Seat<W>| {
            let swap = || seat.state.compare_exchange(WAITING, BUSY, Acquire, Relaxed);
            seat.state.load(Relaxed) == WAITING && swap().is_ok()
        };
        let Some(seat) = self.crew.seats.iter().find(reserve) else {
            return false;
        };
        self.crew.waiting.fetch_sub(1, Relaxed);
        let work = make(seat.room.load(Relaxed));
        *seat.work.lock().unwrap_or_else(PoisonError::into_inner) = Some(work);
        // Before this thread can leave, so that the count does not touch 0.
        self.crew.busy.fetch_add(1, Relaxed);
        seat.state.store(GIVEN, Release);
        #[cfg(test)]
        tests::count_gift();
        true
    }

    /// Waits until it is given work, or until all is done.
    fn ask(self, room: *mut ()) -> Option<(Self, W)> {
        let Self { crew, seat } = self;
        // This thread may be the only one left to start that task.
        if crew.unstarted.load(Relaxed) > 0 {
            return None;
        }
        seat.room.store(room, Relaxed);
        crew.waiting.fetch_add(1, Relaxed);
        seat.state.store(WAITING, Release);
        drop(self);
        let since = Instant::now();
        while !spin_until(|| seat.state.load(Relaxed) == GIVEN || crew.busy.load(Acquire) == 0) {
            // A long wait must not use up a quota. Naps this short hardly delay the call's end.
            if since.elapsed() > PATIENCE {
                thread::sleep(since.elapsed() / 64);
            }
        }
        if seat.state.load(Acquire) != GIVEN {
            return None;
        }
        let work = seat
            .work
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        Some(Self { crew, seat }).zip(work)
    }
}

/// Like [`pool::run`], but the tasks are members of a crew if that `pays` and there is memory for one.
pub fn run<W: Send>(count: usize, pays: bool, task: impl Fn(usize, Option<Member<W>>) + Sync) {
    let crew = pays.then(|| Crew::new(count)).flatten();
    pool::run(count, &|number| {
        task(number, crew.as_ref().map(|crew| crew.join(number)))
    });
}

/// Does a task's `own` work, and then whatever its crew gives it. A giver may write to `room`
/// between two calls of `each`.
#[inline]
pub fn work<W>(
    mut member: Option<Member<W>>,
    own: W,
    room: *mut (),
    mut each: impl FnMut(W, Option<&Member<W>>),
) {
    let mut next = Some(own);
    while let Some(work) = next {
        each(work, member.as_ref());
        (member, next) = member.and_then(|member| member.ask(room)).unzip();
    }
}

impl<W> Drop for Member<'_, W> {
    fn drop(&mut self) {
        self.crew.busy.fetch_sub(1, Release);
    }
}
