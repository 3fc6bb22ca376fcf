//! The order in which a loader leaves rows that compare equal.
//!
//! It sorts with libstdc++'s `std::sort`, which is not stable, and a grid gives a tie to one end. Real
//! tables repeat keys, so the answer depends on how that sort moves them.

use std::cmp::Ordering;

/// Runs of this length are left to a stable sort.
const SHORT: usize = 16;

pub(super) fn sort<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    // Without ties any sort will do, and most tables come sorted.
    if items.is_sorted_by(|a, b| order(a, b).is_lt()) {
        return;
    }
    let depth = 2 * items.len().ilog2();
    divide(items, depth, &|a, b| order(a, b).is_lt());
    items.sort_by(order);
}

/// Past its depth the loader takes a heap sort, whose ties are not followed here.
fn divide<T>(items: &mut [T], depth: u32, is_less: &impl Fn(&T, &T) -> bool) {
    if items.len() <= SHORT || depth == 0 {
        return;
    }
    let pivot = median([1, items.len() / 2, items.len() - 1], |a, b| {
        is_less(&items[a], &items[b])
    });
    items.swap(0, pivot);
    let (mut low, mut high) = (1, items.len() - 1);
    loop {
        // The other two of the three candidates stop these walks.
        while is_less(&items[low], &items[0]) {
            low += 1;
        }
        while is_less(&items[0], &items[high]) {
            high -= 1;
        }
        if low >= high {
            break;
        }
        items.swap(low, high);
        (low, high) = (low + 1, high - 1);
    }
    let (front, back) = items.split_at_mut(low);
    divide(front, depth - 1, is_less);
    divide(back, depth - 1, is_less);
}

fn median([a, b, c]: [usize; 3], is_less: impl Fn(usize, usize) -> bool) -> usize {
    match (is_less(a, b), is_less(b, c), is_less(a, c)) {
        (true, true, _) | (false, false, false) => b,
        (true, false, true) | (false, true, false) => c,
        (true, false, false) | (false, _, true) => a,
    }
}

#[cfg(test)]
mod tests {
    /// As a C++ program that sorts the same pairs prints them.
    #[test]
    fn ties_end_where_the_loader_leaves_them() {
        let mut items = Vec::from_iter((0..40).map(|position| (position * 7 % 5, position)));
        super::sort(&mut items, |a, b| a.0.cmp(&b.0));
        let positions = Vec::from_iter(items.iter().map(|item| item.1));
        assert_eq!(
            positions,
            [
                10, 20, 25, 15, 30, 35, 5, 0, 33, 8, 28, 13, 3, 38, 23, 18, 31, 1, 36, 26, 21, 6,
                16, 11, 39, 19, 4, 34, 9, 29, 14, 24, 12, 27, 32, 7, 17, 37, 2, 22,
            ]
        );
    }
}
