//! Selection in what the recorded answers do not cover.

use crate::fixture::{V2024_10, V2026};
use gemmsmith_library::select::{Device, Query, Selector, Step};
use gemmsmith_library::wire::DataType::{Float, Half, XFloat32};

use crate::fixture::{Logic, selector};

const GPU: fn() -> Device<'static> = || Device::new("gfx950", 256);

fn query(sizes: [u64; 3]) -> Query {
    let mut query = Query::new(sizes, Half, Half, Float);
    query.trans_a = true;
    query
}

/// The `SolutionIndex` of the answer.
fn pick(selector: &Selector, device: &Device<'_>, query: &Query) -> Option<i32> {
    selector.best(device, query).unwrap()?.library_logic_index
}

#[test]
fn a_range_includes_its_bounds_and_falls_through() {
    let ranges = Logic {
        kind: "Range",
        rows: "[[[9, -1, 2, 4, 1, 1, -1, 512], [0, 0.0]]]",
        ..Logic::with_solution("SolutionIndex: 1")
    };
    let selector = selector(&[ranges, Logic::with_solution("SolutionIndex: 2")], V2026);
    let picks = [
        [9, 2, 1],
        [99999, 4, 512],
        [8, 2, 1],
        [9, 5, 1],
        [9, 2, 513],
    ]
    .map(|sizes| pick(&selector, &GPU(), &query(sizes)));
    assert_eq!(picks, [1, 1, 2, 2, 2].map(Some));
}

#[test]
fn a_chip_takes_its_own_logic_and_else_the_base_chip_s() {
    let own = Logic {
        header: "DeviceNames: [Device 75a3]",
        kind: "Equality",
        ..Logic::with_solution("SolutionIndex: 3")
    };
    let selector = selector(&[Logic::with_solution("SolutionIndex: 0"), own], V2026);
    let on = |chip, side| {
        let mut device = GPU();
        device.chip_id = chip;
        pick(&selector, &device, &query([side; 3]))
    };
    assert_eq!(
        [on(Some(0x75a3), 128), on(Some(0x75a3), 64)],
        [Some(3), Some(0)]
    );
    assert_eq!(
        [on(Some(0x75b0), 128), on(None, 128), on(Some(0x1234), 128)],
        [Some(0), Some(0), None]
    );
}

#[test]
fn only_2026_looks_for_a_row_with_the_batch_before_folding_it() {
    let logic = [Logic {
        solutions: vec!["SolutionIndex: 0", "SolutionIndex: 1", "SolutionIndex: 2"],
        rows: "[[[64, 64, 1, 64], [0, 0]], [[64, 64, 8, 64], [1, 0]], [[64, 512, 1, 64], [2, 0]], [[128, 64, 1, 64], [0, 0]], [[512, 64, 1, 64], [2, 0]]]",
        ..Logic::default()
    }];
    let batched = |runtime, m, batch| {
        let mut query = query([m, 64, 64]);
        query.batch = batch;
        pick(&selector(&logic, runtime), &GPU(), &query)
    };
    assert_eq!(
        [
            batched(V2024_10, 64, 8),
            batched(V2026, 64, 8),
            batched(V2026, 128, 4)
        ],
        [2, 1, 2].map(Some)
    );
}

#[test]
fn a_split_needs_its_workspace_in_both_formats() {
    // 100 rounds up to two tiles of 64 in 2026.
    for (runtime, side) in [(V2024_10, 100), (V2026, 128)] {
        let selector = selector(&[Logic::with_solution("GlobalSplitU: 4")], runtime);
        let mut query = query([100, 100, 4096]);
        query.workspace = side * side * 4 * 4;
        assert!(selector.best(&GPU(), &query).unwrap().is_some());
        query.workspace -= 1;
        let answer = selector.explain(&GPU(), &query, 1).unwrap();
        let [
            ..,
            (
                _,
                Step::Candidate {
                    failed: Some(failed),
                    ..
                },
            ),
            (_, Step::Scan),
        ] = answer.steps[..]
        else {
            panic!("{answer:?}")
        };
        assert_eq!(
            (failed.tag(), answer.solutions.len()),
            ("WorkspaceCheck", 0)
        );
    }
}

#[test]
fn a_prediction_is_marked_as_an_estimate() {
    let ranked = Logic {
        solutions: vec!["SolutionIndex: 1", "SolutionIndex: 2, MIWaveTile: [8, 8]"],
        kind: "Prediction",
        ..Logic::default()
    };
    let selector = selector(
        &[
            Logic {
                kind: "Equality",
                ..Logic::with_solution("SolutionIndex: 0")
            },
            ranked,
        ],
        V2026,
    );
    let top = |side| {
        let answer = selector.answer(&GPU(), &query([side; 3]), 3).unwrap();
        (
            answer
                .solutions
                .iter()
                .filter_map(|each| each.library_logic_index)
                .collect(),
            answer.certain,
        )
    };
    assert_eq!([top(128), top(8192)], [(vec![0, 1, 2], 1), (vec![2, 1], 0)]);
}

#[test]
fn xf32_falls_back_to_f32() {
    let logic = Logic {
        problem: "DataType: 0, HighPrecisionAccumulate: false",
        ..Logic::with_solution("SolutionIndex: 4")
    };
    let mut query = Query::new([128; 3], Float, Float, Float);
    (query.trans_a, query.math_op) = (true, XFloat32);
    assert_eq!(pick(&selector(&[logic], V2024_10), &GPU(), &query), Some(4));
}

#[test]
fn a_swizzled_kernel_serves_only_swizzled_problems() {
    let swizzled = Logic {
        problem: "SwizzleTensorA: true",
        ..Logic::with_solution("SolutionIndex: 1")
    };
    let selector = selector(&[swizzled, Logic::with_solution("SolutionIndex: 0")], V2026);
    let mut query = query([128; 3]);
    assert_eq!(pick(&selector, &GPU(), &query), Some(0));
    query.swizzled[0] = true;
    assert_eq!(pick(&selector, &GPU(), &query), Some(1));
}
