//! The largest sizes that each row of a grid answers for.

/// For `rows` of `[M, N, batch, K]` in ascending order, the greatest M, N and K of the single products
/// that each serves, as the runtimes since ROCm 6.4 search. There is no bound where that is
/// `i64::MAX`. A row that only batches reach is left out.
pub fn reach_in_grid<T>(
    rows: &[([i64; 4], T)],
) -> impl Iterator<Item = (&([i64; 4], T), [i64; 3])> {
    let same =
        |column: usize| move |a: &([i64; 4], T), b: &([i64; 4], T)| a.0[column] == b.0[column];
    // A size goes to the least value at or above it, and else to the greatest.
    let bound = |own: i64, last: Option<&([i64; 4], T)>, column: usize| match last {
        Some((last, _)) if last[column] > own => own,
        _ => i64::MAX,
    };
    rows.chunk_by(same(0)).flat_map(move |same_m| {
        let m = bound(same_m[0].0[0], rows.last(), 0);
        same_m.chunk_by(same(1)).flat_map(move |cell| {
            let n = bound(cell[0].0[1], same_m.last(), 1);
            let singles = cell.chunk_by(same(2)).next().unwrap_or_default();
            singles.iter().enumerate().map(move |(position, row)| {
                let next = singles.get(position + 1);
                // Halfway between two, the later wins.
                let k = next.map_or(i64::MAX, |(next, _)| row.0[3].midpoint(next[3] - 1));
                (row, [m, n, k])
            })
        })
    })
}
