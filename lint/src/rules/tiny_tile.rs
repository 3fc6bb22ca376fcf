//! ## What it does
//! Reports a row of a `GridBased` table that hands large sizes to a tile of 32x32 results or fewer,
//! though the table also uses one of 64x64 or more. Large is an M, N and K of 1,024 or more, with
//! 2,048 x 2,048 results or more, and 32 times the work of the row's own size or more.
//!
//! ## Why
//! A size goes to the least M at or above its own, then to the least N at or above among those rows,
//! or else the greatest, and then to the nearest K. So the only row with its M serves every N, and a
//! small K serves half of the gap above it. A row for a large size beside it keeps it in bounds.
//!
//! ## Bad
//! ```yaml,logic
//! Solutions: [{MacroTile0: 128, MacroTile1: 128}, {MacroTile0: 16, MacroTile1: 16}]
//! ExactLogic:
//! - [[6144, 4, 1, 4096], [1, 0.0]]
//! - [[8192, 8192, 1, 4096], [0, 0.0]]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! Solutions: [{MacroTile0: 128, MacroTile1: 128}, {MacroTile0: 16, MacroTile1: 16}]
//! ExactLogic:
//! - [[6144, 4, 1, 4096], [1, 0.0]]
//! - [[6144, 8192, 1, 4096], [0, 0.0]]
//! - [[8192, 8192, 1, 4096], [0, 0.0]]
//! ```

use gemmsmith_library::logic::{Table, TableKind};
use gemmsmith_library::select::reach_in_grid;

use crate::facts::numbers::Numbers;
use crate::facts::solution::Summary;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("tiny-tile", "A grid hands large sizes to a tiny tile");

const TINY_TILE: i64 = 32 * 32;
const LARGE_TILE: i64 = 64 * 64;
const LARGE_SIDE: i64 = 1024;
const LARGE_RESULT: i64 = 2048 * 2048;
/// Stands for a side that a row serves without bound.
const USUAL_SIDE: i64 = 4096;
const FAR: f64 = 32.0;

pub(crate) fn check(table: &Table<'_>, solutions: &[Summary<'_>], report: &mut Report<'_>) {
    let area = |solution: &Summary<'_>| solution.tile.map(|[m, n]| m.saturating_mul(n));
    let is_tiny = |solution: &Summary<'_>| area(solution).is_some_and(|area| area <= TINY_TILE);
    let is_large = |solution: &Summary<'_>| area(solution) >= Some(LARGE_TILE);
    let order = table.order.and_then(Numbers::read);
    if table.kind != Some(TableKind::GridBased)
        || order.as_deref() != Some(TableKind::GridBased.usual_order())
        || !report.wants(Rule::TinyTile)
        || !solutions.iter().any(is_tiny)
        || !solutions.iter().any(is_large)
    {
        return;
    }
    let mut rows = Vec::from_iter(table.rows().filter_map(|row| {
        let size: [i64; 4] = *Numbers::read(row.size)?.first_chunk()?;
        let solution = &solutions[row.position(solutions.len()).ok()?];
        // A negative size is another rule's.
        (size.iter().all(|&side| side >= 0)).then_some((size, (row.size.span(), solution)))
    }));
    if !rows.iter().any(|(_, (_, solution))| is_large(solution)) {
        return;
    }
    rows.sort_by_key(|&(size, _)| size);
    for (&([m, n, _, k], (span, solution)), reach) in reach_in_grid(&rows) {
        let Some([rows, columns]) = solution.tile.filter(|_| is_tiny(solution)) else {
            continue;
        };
        if let Some([far_m, far_n, far_k]) = far_size([m, n, k], reach) {
            let diagnosis =
                Diagnosis::warning(Rule::TinyTile, "a row hands large sizes to a tiny tile")
                    .detail(format!(
                        "it was tuned for {m}x{n}x{k}, but {far_m}x{far_n}x{far_k} gets its {rows}x{columns} tile too"
                    ))
                    .so("a row for that size would keep it in bounds");
            report.add(span, diagnosis);
        }
    }
}

/// A large size within `reach` that is nothing like `own`.
fn far_size(own: [i64; 3], reach: [i64; 3]) -> Option<[i64; 3]> {
    let size @ [m, n, _] = [0, 1, 2].map(|side| reach[side].min(own[side].max(USUAL_SIDE)));
    let work = |size: [i64; 3]| size.iter().map(|&side| side as f64).product::<f64>();
    let is_large =
        size.iter().all(|&side| side >= LARGE_SIDE) && m.saturating_mul(n) >= LARGE_RESULT;
    (is_large && work(size) >= FAR * work(own)).then_some(size)
}
