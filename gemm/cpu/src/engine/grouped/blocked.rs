//! One thread's share of a grouped product: its memory, and its way through the blocks.

use super::plan::{Plan, STEPS_IN_A_LINE};
use super::{Grouped, Part, Wide};
use crate::engine::crew::{self, Member};
use crate::engine::handover::Progress;
use crate::engine::scratch::{Purpose, Scratch};
use crate::engine::within;
use crate::kernels::grouped::LARGEST_SIDE;
use crate::simd::CACHE_LINE;
use crate::types::Scalar;

/// A part, its plan, and the memory that it is packed and summed in.
pub struct Run<'a, S: Scalar> {
    pub product: &'a Grouped<'a, S>,
    pub whole: Part,
    /// The step at which sums start from zero. A part that was handed over may begin later.
    pub first_step: usize,
    pub plan: Plan,
    pub a: *mut u8,
    pub corrections: *mut S,
    pub sums: *mut S,
    pub b: *mut S,
    member: Option<&'a Member<'a, Part>>,
}

/// Gives the tile registers back, even on a panic.
struct Claim(unsafe fn());

impl Drop for Claim {
    fn drop(&mut self) {
        // SAFETY: this thread has claimed them.
        unsafe { self.0() }
    }
}

impl<S: Scalar> Grouped<'_, S> {
    /// The thread's `own` part, and then whatever others hand it.
    pub(super) unsafe fn multiply_blocked(
        &self,
        own: &Part,
        largest: &Part,
        member: Option<Member<Part>>,
    ) {
        let (scheme, plan) = (self.scheme, self.plan(largest));
        let all_steps = largest.steps.len().next_multiple_of(STEPS_IN_A_LINE);
        let a_groups = match self.a {
            Wide::Packed(_) => 0,
            Wide::Plain(_) if plan.keeps_a => {
                largest.rows.len().next_multiple_of(plan.rows) * all_steps
            }
            Wide::Plain(_) => plan.rows * plan.steps,
        };
        let a_lanes = a_groups * scheme.group_bytes() / size_of::<S>();
        let corrections = plan.rows.next_multiple_of(CACHE_LINE);
        let sums = match plan.steps < largest.steps.len() {
            true => plan.rows * plan.cols.next_multiple_of(scheme.cols()),
            false => 0,
        };
        let b_lanes = match plan.keeps_b {
            true => plan.cols * all_steps,
            false => scheme.cols() * plan.steps,
        };
        let mut near = Scratch::new::<S>(Purpose::PackedA, a_lanes + corrections + sums);
        // A kernel that is wider than its strip reads beyond the last block.
        let mut far = Scratch::new::<S>(Purpose::PackedB, b_lanes + LARGEST_SIDE * STEPS_IN_A_LINE);
        let start = near.start::<S>();
        let (sums, b) = (start.wrapping_add(a_lanes + corrections), far.start());
        let _claim = scheme.tile_unit.map(|[claim, release]| {
            // SAFETY: a scheme is only given out where the processor has its unit.
            unsafe { claim() };
            Claim(release)
        });
        crew::work(member, own.clone(), sums.cast(), |whole, member| {
            let plan = Plan {
                keeps_a: plan.keeps_a && whole.cols.len() > plan.cols,
                keeps_b: plan.keeps_b && whole.rows.len() > plan.rows,
                ..plan
            };
            // There is room for one block's sums.
            debug_assert!(
                whole.steps == own.steps
                    || whole.rows.len() <= plan.rows && whole.cols.len() <= plan.cols
            );
            let mut run = Run {
                product: self,
                whole,
                first_step: own.steps.start,
                plan,
                a: start.cast(),
                corrections: start.wrapping_add(a_lanes),
                sums,
                b,
                member,
            };
            // SAFETY: the engine's contract, and the rooms just made.
            unsafe { run.multiply_whole() }
        });
    }
}

impl<S: Scalar> Run<'_, S> {
    unsafe fn multiply_whole(&mut self) {
        let mut next = Some(self.whole.first_block(self.plan.sizes()));
        while let Some(mut block) = next {
            // SAFETY: the engine's contract.
            unsafe { self.multiply_block(&mut block) };
            next = self.whole.block_after(&block, self.plan.sizes());
        }
    }

    /// Gives a waiting thread some of what is left, with its sums so far.
    #[inline]
    pub(super) unsafe fn hand_over(&mut self, block: &mut Part, left: usize) {
        let Self {
            product,
            plan,
            sums,
            first_step,
            ..
        } = *self;
        let tile @ [height, width] = [product.scheme.rows(), product.scheme.cols()];
        let send_sums = |block: &Part, gift: &Part, room: *mut ()| {
            for cols in within(&gift.cols, width).filter(|_| gift.steps.start > first_step) {
                let [from, to] = [block, gift]
                    .map(|block| plan.sums_before(block, [gift.rows.start, cols.start], width));
                let len = gift.rows.len().next_multiple_of(height) * width;
                // SAFETY: the other thread has the same plan, and leaves its room alone while it waits.
                unsafe { sums.add(from).copy_to(room.cast::<S>().add(to), len) };
            }
        };
        let whole = &mut self.whole;
        Progress {
            whole,
            block,
            left,
            tile,
        }
        .hand_over(self.member, &|sizes| product.cycles(sizes), send_sums);
    }
}
