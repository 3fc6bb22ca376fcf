//! Blocking and threading around the [grouped kernels](crate::kernels::grouped).
//!
//! Their multiplications are so quick that moving data sets the pace. So a block of C stays in the
//! second-level cache through all of k, and every kernel fetches what will be needed after it.
//! Types are erased but for the sums': views count strides in bytes.

mod block;
mod blocked;
mod operands;
mod plan;
mod rows;
mod target;
mod weights;

use std::ops::Range;

pub use plan::prefers_transpose;
pub use rows::reads_rows;
pub use target::Target;
pub use weights::Weights;

use super::crew::{self, Member};
use super::handover::{CYCLES_OF_A_SHARED_PART, Part};
use super::parallel::{LARGEST_SPLIT_OUTPUT, sum_shares_of_depth};
use super::{View, share};
use crate::kernels::grouped::Scheme;
use crate::types::Scalar;

/// Cycles of work that are worth waking a thread for.
const CYCLES_OF_A_THREAD: usize = 3000;

/// A, which the kernels hold in registers.
#[derive(Clone, Copy)]
pub enum Wide<'a> {
    Plain(View<u8>),
    Packed(&'a Weights),
}

/// `C = finish(A * B)`, and what it may use of the machine.
#[derive(Clone, Copy)]
pub struct Grouped<'a, S: Scalar> {
    pub scheme: &'static Scheme<S>,
    pub a: Wide<'a>,
    /// Transposed, so that its columns run along k, as A's do.
    pub b: View<u8>,
    pub c: Target<S>,
    pub threads: usize,
    pub l2_bytes: usize,
}

impl<S: Scalar> Grouped<'_, S> {
    /// Computes it. No size may be 0.
    pub unsafe fn multiply(&self) {
        let ([m, n], scheme) = (self.c.shape(), self.scheme);
        let (k, steps) = (self.b.cols, scheme.steps(self.b.cols));
        let whole = Part::whole([m, n, steps]);
        let shares = plan::cycles(scheme, [m, n, k]) / CYCLES_OF_A_THREAD;
        // Two shares would save no more than handing one over and waiting for it costs.
        let threads = if shares < 3 {
            1
        } else {
            shares.min(self.threads)
        };
        let tiles = m.div_ceil(scheme.rows()) * n.div_ceil(scheme.cols());
        // SAFETY: the engine's contract; the threads' parts of C, or their sums, are apart.
        unsafe {
            if threads == 1 {
                self.multiply_part(&whole, &whole, None);
            } else if m * n <= LARGEST_SPLIT_OUTPUT
                && k >= 1024
                && (tiles < threads || k >= 32 * m.max(n))
            {
                let threads = threads.min(k / 256);
                let sum = |task, sums| {
                    let steps = share(steps, plan::STEPS_IN_A_LINE, threads, task);
                    let c = Target::bare(sums);
                    let part = Part {
                        steps,
                        ..whole.clone()
                    };
                    Self { c, ..*self }.multiply_part(&part, &part, None);
                };
                sum_shares_of_depth([m, n], threads, &sum, &|sums| {
                    self.c.write(scheme.sums, [0, 0], sums)
                });
            } else {
                let part = |down: usize, task: usize| Part {
                    rows: share(m, scheme.rows(), down, task % down),
                    cols: share(n, scheme.cols().min(16), threads / down, task / down),
                    steps: 0..steps,
                };
                let cost = |&down: &usize| self.cycles(part(down, 0).sizes());
                let down = (1..=threads).min_by_key(cost).unwrap_or(1);
                let (tasks, largest) = (threads - threads % down, part(down, 0));
                let pays = cost(&down) >= CYCLES_OF_A_SHARED_PART;
                crew::run(tasks, pays, |task, member| {
                    self.multiply_part(&part(down, task), &largest, member)
                });
            }
        }
    }

    /// Threads that hand each other work must all plan for the `largest` part.
    unsafe fn multiply_part(&self, part: &Part, largest: &Part, member: Option<Member<Part>>) {
        if part.is_empty() {
            return;
        }
        // SAFETY: the engine's contract.
        unsafe {
            if let Wide::Plain(a) = self.a {
                let some_of_a = self.source(&a, &largest.rows, &largest.steps);
                let some_of_b = self.source(&self.b, &largest.cols, &largest.steps);
                if reads_rows(self.scheme, &some_of_a, &some_of_b, self.l2_bytes) {
                    return crew::work(
                        member,
                        part.clone(),
                        std::ptr::null_mut(),
                        |part, member| self.multiply_rows(&a, part, member),
                    );
                }
            }
            self.multiply_blocked(part, largest, member);
        }
    }

    /// These rows and steps of A, or of B transposed.
    fn source(&self, view: &View<u8>, rows: &Range<usize>, steps: &Range<usize>) -> View<u8> {
        let element = |step: usize| view.cols.min(step * self.scheme.group);
        view.block(rows.clone(), element(steps.start)..element(steps.end))
    }
}
