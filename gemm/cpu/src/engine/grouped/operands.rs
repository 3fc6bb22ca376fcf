//! Where the kernels find a block's A and B: packed now, kept from before, or in place.

use std::ops::Range;

use super::blocked::Run;
use super::plan::STEPS_IN_A_LINE;
use super::{Part, Wide};
use crate::engine::View;
use crate::kernels::Lookahead;
use crate::simd::CACHE_LINE;
use crate::types::Scalar;

/// A block of A as the kernels read it.
pub struct Panels<S> {
    pub start: *const u8,
    pub panel_bytes: usize,
    pub corrections: Option<*const S>,
}

impl<S: Scalar> Run<'_, S> {
    /// Where a block's panels lie, and what must first be packed there.
    fn panels(&self, block: &Part) -> (Panels<S>, Option<View<u8>>) {
        let scheme = self.product.scheme;
        let step_bytes = scheme.rows() * scheme.group_bytes();
        match self.product.a {
            Wide::Packed(weights) => {
                let before = block.rows.start / scheme.rows() * weights.panel_bytes
                    + block.steps.start * step_bytes / scheme.runs();
                let corrects = scheme.correct.is_some() && block.steps.start == 0;
                let panels = Panels {
                    start: weights.panels().wrapping_add(before),
                    panel_bytes: weights.panel_bytes,
                    corrections: corrects
                        .then(|| weights.corrections::<S>().wrapping_add(block.rows.start)),
                };
                (panels, None)
            }
            Wide::Plain(a) => {
                let above = (block.rows.start - self.whole.rows.start) * self.whole.steps.len();
                let beside = (block.steps.start - self.whole.steps.start) * self.plan.rows;
                let before = if self.plan.keeps_a { above + beside } else { 0 };
                let is_packed = self.plan.keeps_a && block.cols.start > self.whole.cols.start;
                let panels = Panels {
                    start: self.a.wrapping_add(before * scheme.group_bytes()),
                    panel_bytes: block.steps.len() * step_bytes,
                    corrections: scheme.correct.map(|_| self.corrections.cast_const()),
                };
                (
                    panels,
                    (!is_packed).then(|| self.product.source(&a, &block.rows, &block.steps)),
                )
            }
        }
    }

    /// Where a strip is packed, and its source unless it is there already.
    fn strip(&self, block: &Part, cols: &Range<usize>) -> (*mut S, Option<View<u8>>) {
        let source = || self.product.source(&self.product.b, cols, &block.steps);
        if !self.plan.keeps_b {
            return (self.b, Some(source()));
        }
        let before = (block.steps.start - self.whole.steps.start) * self.plan.cols
            + (cols.start - block.cols.start) * block.steps.len().next_multiple_of(STEPS_IN_A_LINE);
        let is_fresh = block.rows.start == self.whole.rows.start;
        (self.b.wrapping_add(before), is_fresh.then(source))
    }

    pub(super) fn lookahead_of_a(&self, block: &Part, turns: usize) -> Option<Lookahead> {
        let scheme = self.product.scheme;
        match self.panels(block) {
            (_, Some(source)) => {
                Lookahead::of_bytes(source, scheme.element_bytes, turns, self.plan.is_streaming)
            }
            (panels, None) => {
                let bytes =
                    block.steps.len() * scheme.rows() * scheme.group_bytes() / scheme.runs();
                let count = block.rows.len().div_ceil(scheme.rows()) * scheme.runs();
                Lookahead::new(
                    View::col_major(
                        panels.start.cast_mut(),
                        bytes,
                        count,
                        panels.panel_bytes / scheme.runs(),
                    ),
                    turns,
                )
            }
        }
    }

    pub(super) fn lookahead_of_b(
        &self,
        block: &Part,
        left: usize,
        turns: usize,
    ) -> Option<Lookahead> {
        let scheme = self.product.scheme;
        let cols = left..block.cols.end.min(left + scheme.cols());
        match self.strip(block, &cols) {
            (_, Some(source)) => Lookahead::of_bytes(source, scheme.element_bytes, turns, false),
            (strip, None) => Lookahead::new(
                View::col_major(strip, cols.len() * block.steps.len(), 1, 0),
                turns,
            ),
        }
    }

    pub(super) unsafe fn pack_panels(&self, block: &Part) -> Panels<S> {
        let (scheme, steps) = (self.product.scheme, block.steps.len());
        let (panels, source) = self.panels(block);
        // SAFETY: a source is only given with panels in this thread's room.
        unsafe {
            if let Some(source) = source {
                (scheme.pack_a)(
                    panels.start.cast_mut(),
                    panels.panel_bytes / scheme.runs(),
                    steps,
                    &source,
                );
            }
            if let (Wide::Plain(_), Some(correct)) = (self.product.a, scheme.correct) {
                for panel in 0..block.rows.len().div_ceil(scheme.rows()) {
                    let to = self.corrections.add(panel * scheme.rows());
                    correct(to, panels.start.add(panel * panels.panel_bytes), steps);
                }
            }
        }
        panels
    }

    /// The start of a strip for a kernel of `width` columns, and the strides of its blocks and columns.
    pub(super) unsafe fn pack_strip(
        &self,
        block: &Part,
        cols: &Range<usize>,
        width: usize,
    ) -> (*const u8, usize, isize) {
        let scheme = self.product.scheme;
        let (strip, source) = self.strip(block, cols);
        if let Some(source) = source {
            if self.plan.b_in_place && source.shape() == [width, block.steps.len() * scheme.group] {
                return (source.start, CACHE_LINE, source.row_stride);
            }
            // SAFETY: the room holds the strip, and the lines after it are packed later if at all.
            unsafe {
                (scheme.pack_b)(strip.cast(), &source);
                if cols.len() < width && scheme.tile_unit.is_none() {
                    // The kernel reads on into these, where stale bits could raise an exception.
                    let line = CACHE_LINE / size_of::<S>();
                    let end = strip.add(cols.len() * block.steps.len().next_multiple_of(line));
                    end.write_bytes(0, (width - cols.len()) * line);
                }
            }
        }
        (strip.cast(), cols.len() * CACHE_LINE, CACHE_LINE as isize)
    }
}
