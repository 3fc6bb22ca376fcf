//! An A that is packed ahead, whole.

use gemmsmith_gemm_core::{Error, Result};

use crate::engine::{Aligned, View, pool, share, within};
use crate::kernels::grouped::Scheme;
use crate::types::Scalar;

/// Panels that each run through all of k, and after them a correction for each row.
#[derive(Clone)]
pub struct Weights {
    room: Aligned,
    pub(super) panel_bytes: usize,
    /// Where the corrections start, and where they end.
    ends: [usize; 2],
}

impl Weights {
    /// `source` must be readable.
    pub unsafe fn pack<S: Scalar>(
        scheme: &Scheme<S>,
        source: View<u8>,
        threads: usize,
    ) -> Result<Self> {
        let (width, panels) = (scheme.rows(), source.rows.div_ceil(scheme.rows()));
        let sizes = || {
            let steps = source
                .cols
                .div_ceil(scheme.group)
                .checked_next_multiple_of(scheme.step_unit)?;
            let mut panel_bytes = steps.checked_mul(width * scheme.group_bytes())?;
            // Panels that lie a multiple of this apart would crowd into a part of the cache.
            if panel_bytes > 0 && panel_bytes.is_multiple_of(64 << 10) {
                panel_bytes = panel_bytes.checked_add(2 << 10)?;
            }
            let corrections = scheme.correct.map_or(0, |_| width * size_of::<S>());
            let end = panel_bytes.checked_add(corrections)?.checked_mul(panels)?;
            Some((steps, panel_bytes, [panel_bytes * panels, end]))
        };
        let (steps, panel_bytes, ends) = sizes().ok_or(Error::SizeOverflow)?;
        let mut room = Aligned::default();
        room.reserve::<u8>(ends[1])?;
        let memory = View::col_major(room.as_mut_slice::<u8>().as_mut_ptr(), 0, 0, panel_bytes);
        let threads = threads.min(ends[0].div_ceil(256 << 10));
        pool::run(threads, &|task| {
            let own = share(panels, 1, threads, task);
            // A few panels at a time, so that they are still in the cache for their corrections.
            for few in within(&own, 8) {
                let rows = few.start * width..source.rows.min(few.end * width);
                // SAFETY: there is room for whole panels and their corrections, and threads get different ones.
                unsafe {
                    let source = source.block(rows, 0..source.cols);
                    (scheme.pack_a)(
                        memory.at(0, few.start),
                        panel_bytes / scheme.runs(),
                        steps,
                        &source,
                    );
                    for (panel, correct) in few.zip(scheme.correct.iter().cycle()) {
                        let to = memory.at(ends[0], 0).cast::<S>().add(panel * width);
                        correct(to, memory.at(0, panel), steps);
                    }
                }
            }
        });
        Ok(Self {
            room,
            panel_bytes,
            ends,
        })
    }

    pub fn bytes(&self) -> usize {
        self.ends[1]
    }

    pub(super) fn panels(&self) -> *const u8 {
        self.room.as_slice().as_ptr()
    }

    pub(super) fn corrections<S>(&self) -> *const S {
        self.panels().wrapping_add(self.ends[0]).cast()
    }
}
