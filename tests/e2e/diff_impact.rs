//! `diff --impact`, held to what `select` answers.

use gemmsmith_tests::Sandbox;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use crate::fixtures::{KERNEL, LOGIC, ROCBLAS, edited, logic_with};
use crate::sandbox;

type Size = [u64; 3];
type Rows = Vec<(Size, usize)>;

const GPU: &str = "--arch gfx942 --cus 304 --workspace 33554432";
const PROBLEM: &str = "hipblaslt-bench --transA T --transB N -r f16_r --compute_type f32_r";

/// What each solution changes in the fixture's first. Some refuse sizes.
const SOLUTIONS: [&str; 5] = [
    "MIWaveTile: [1, 1]",
    "MIWaveTile: [4, 4]",
    "MIWaveTile: [2, 2]\n    AssertSummationElementMultiple: 8\n    AssertFree0ElementMultiple: 2",
    "MIWaveTile: [1, 2]\n    GlobalSplitU: 8",
    "MIWaveTile: [1, 1]\n    StaggerU: 4",
];

fn table(rows: &Rows) -> String {
    let row = |&([m, n, k], solution): &(Size, usize)| json!([[m, n, 1, k], [solution, 1.0]]);
    format!(
        "- [2, 3, 0, 1]\n- {}\n- null\n",
        Value::from_iter(rows.iter().map(row))
    )
}

fn logic(kind: &str, rows: &Rows) -> String {
    let (head, rest) = LOGIC.split_once("- - DepthU: 32").unwrap();
    let first = rest.split_once("  - DepthU: 64").unwrap().0;
    let solution = |(index, own): (usize, &str)| {
        let lines = edited(first, "MIWaveTile: [2, 2]", own).replace("small", &format!("s{index}"));
        let lines = lines.replace("SolutionIndex: 0", &format!("SolutionIndex: {index}"));
        format!("{} - DepthU: 32{lines}", if index == 0 { '-' } else { ' ' })
    };
    let solutions = String::from_iter(SOLUTIONS.into_iter().enumerate().map(solution));
    format!(
        "{head}{solutions}{}- null\n- DeviceEfficiency\n- {kind}\n",
        table(rows)
    )
}

fn grid() -> Rows {
    let mut rows = Vec::new();
    for (m, n) in [16, 128, 2048, 8192]
        .into_iter()
        .flat_map(|m| [(m, 128), (m, 8192)])
    {
        rows.extend([512, 4096].map(|k| ([m, n, k], usize::from(m.min(n) > 128))));
    }
    rows
}

fn both(old: &str, new: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox
        .write("old/grid.yaml", old)
        .write("new/grid.yaml", new);
    sandbox
}

fn with_lone_row() -> Sandbox {
    let more = [grid(), vec![([6144, 4, 4096], 4)]].concat();
    both(&logic("GridBased", &grid()), &logic("GridBased", &more))
}

#[test]
fn a_lone_row_is_shown_to_take_over_its_whole_stretch_of_m() {
    let sandbox = with_lone_row();
    let run = sandbox.run("diff old new --impact").exits(0);
    run.says("1 size added")
        .says("TN f16_r f16_r -> f16_r, with 304 CUs")
        .says("2 ranges, within M 2049-6144, any N, any K")
        .says("M 2049-6144, N from 129, any K: #1 128x128x32 -> #4 32x32x32\n")
        .says("M 2049-6144, N 1-128, any K: #0 32x32x32 -> #4 32x32x32 (")
        .says("Ranges are for a batch of 1");
    assert!(sandbox.run("diff old new --format json").json()["impact"].is_null());
    sandbox
        .run("diff old new --arch gfx942")
        .exits(2)
        .says("--impact");

    // A size with a row of its own in another file stays, and one that loses its row falls to the grid.
    let exact = vec![([4096; 3], 1), ([64; 3], 1)];
    sandbox.write("old/exact.yaml", logic("Equality", &exact));
    sandbox.write("new/exact.yaml", logic("Equality", &exact[..1].to_vec()));
    let run = sandbox.run("diff old new --impact").exits(0);
    run.says("but not the tuned 4096x4096x4096")
        .says("64x64x64: [2]#1 128x128x32 -> [1]#0 32x32x32")
        .says("[2] exact.yaml");
}

#[test]
fn built_libraries_give_the_same_ranges_and_a_users_problems_are_answered() {
    let sandbox = with_lone_row();
    let lines = [
        "-m 4096 -n 4096 -k 4096",
        "-m 2048 -n 512 -k 64",
        "-m 1024 -n 512 -k 64 --batch_count 4",
    ];
    sandbox.write(
        "log",
        lines.map(|line| format!("{PROBLEM} {line}\n")).concat(),
    );
    for side in ["old", "new"] {
        let line = format!("codegen {side} --out {side}-built --runtime 2024-10");
        sandbox.run(&line).exits(0);
    }
    let master = "built/TensileLibrary_lazy_gfx942.dat";
    for sides in [
        "old new",
        "old-built new-built",
        &format!("old-{master} new-{master}"),
    ] {
        let line = format!("diff {sides} --problems log");
        let run = sandbox.run(&line).exits(0);
        run.says("another kernel for 2 of your 3 problems")
            .says("M 2049-6144, N from 129, any K: #1 128x128x32 -> #4 32x32x32\n");
        let report = sandbox.run(&format!("{line} --format json")).json();
        let moved = &report["impact"]["libraries"][0]["problems"][0]["moved"][0];
        let answers = [&moved["old"], moved].map(|it| it["solution"]["index"].clone());
        assert_eq!(
            (&moved["problem"]["m"], answers),
            (&json!(4096), [json!(1), json!(4)])
        );
    }
}

#[test]
fn a_new_table_a_custom_kernel_and_logic_that_does_not_build_are_told_of() {
    let sandbox = both(LOGIC, LOGIC);
    sandbox.write(
        "new/nt.yaml",
        edited(LOGIC, "TransposeA: true", "TransposeA: false"),
    );
    sandbox
        .run("diff old new --impact")
        .exits(0)
        .says(": no solution -> #1 128x128x64");

    let custom = logic_with("CustomKernelName: tiny_kernel");
    let sandbox = both(&custom, &custom);
    let choosy = edited(
        KERNEL,
        "StaggerU: 0",
        "StaggerU: 0\n   AssertSummationElementMultiple: 64",
    );
    sandbox
        .write("old/tiny_kernel.s", KERNEL)
        .write("new/tiny_kernel.s", choosy);
    let run = sandbox.run("diff old new --impact").exits(0);
    run.says("M 1-128, any N, any K not divisible by 64: #0 64x64x32 -> #1 128x128x64");

    let broken = both(LOGIC, &edited(LOGIC, "    MIWaveGroup: [2, 2]\n", ""));
    let run = broken.run("diff old new --impact").exits(1);
    run.says("the impact on gfx942 is unknown")
        .says("Result: incomplete");
}

#[test]
fn a_move_counts_where_the_path_decides_the_build() {
    let sandbox = sandbox();
    let [first, second] = [0, 1].map(|winner| logic("Equality", &vec![([64; 3], winner)]));
    sandbox.write("l/b.yaml", first).write("l/c.yaml", second);
    for line in ["init", "add .", "commit -m old", "mv l Experimental"] {
        sandbox.git(line).exits(0);
    }
    let diff = |flags: &str| sandbox.run(&format!("diff HEAD . --exit-code {flags}"));
    diff("--runtime 2026")
        .exits(1)
        .says("moved from l/b.yaml; a build now leaves it out");
    diff("--runtime 2024-10 --impact")
        .exits(0)
        .says("no size gets another kernel");

    // Of two rows for one size, the order of the files decides.
    sandbox.git("mv Experimental k").exits(0);
    sandbox.write("l/b.yaml", sandbox.read("k/b.yaml"));
    sandbox.git("rm --force k/b.yaml").exits(0);
    diff("").exits(0);
    diff("--impact")
        .exits(1)
        .says("k/c.yaml: moved from l/c.yaml")
        .says("64x64x64: ");
}

#[test]
fn each_type_of_bias_is_asked_about() {
    let [old, new] = ["[0, 4]", "[0]"].map(|types| {
        let keys = format!("UseBeta: true\n  UseBias: 1\n  BiasDataTypeList: {types}");
        edited(LOGIC, "UseBeta: true", &keys)
    });
    for (old, new, words) in [
        (&old, &new, "-> no solution"),
        (&new, &old, "no solution ->"),
    ] {
        let sandbox = both(old, new);
        sandbox
            .run("diff old new --impact")
            .exits(0)
            .says("bias:f16_r")
            .says(words);
    }
}

#[test]
fn files_outside_a_sparse_checkout_are_as_the_index_has_them() {
    let sandbox = with_lone_row();
    for line in [
        "init",
        "add old",
        "commit -m old",
        "add new",
        "commit -m new",
        "sparse-checkout set old",
    ] {
        sandbox.git(line).exits(0);
    }
    assert!(!sandbox.path("new").exists());
    sandbox.run("diff HEAD . --exit-code").exits(0);
    sandbox
        .run("diff HEAD~ . --impact")
        .exits(0)
        .says("new/grid.yaml: added")
        .says("Impact on gfx942");
}

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0.next_u64() as usize % end
    }

    /// Each doubling is as likely, and half are round.
    fn side(&mut self, doublings: usize) -> u64 {
        let least = 1 << self.below(doublings);
        let side = (least + self.below(least)) as u64;
        side.next_multiple_of([1, 16][self.below(2)])
    }

    fn size(&mut self, doublings: usize) -> Size {
        [(); 3].map(|()| self.side(doublings))
    }

    fn edit(&mut self, rows: &mut Rows, solutions: usize) {
        let (at, solution) = (self.below(rows.len()), self.below(solutions));
        match self.below(4) {
            0 => rows.push((self.size(13), solution)),
            1 => rows.push(([rows[at].0[0], rows[at].0[1], self.side(13)], solution)),
            2 => rows[at].1 = solution,
            _ => drop(rows.remove(at)),
        }
    }
}

fn contains(range: &Value, size: Size) -> bool {
    let number = |value: &Value| value.as_u64().unwrap();
    let between =
        |bounds: &Value, own| (number(&bounds["from"])..=number(&bounds["to"])).contains(&own);
    let within = |(axis, own): (&str, u64)| {
        let mut banned = range[axis]["no_multiple_of"].as_array().unwrap().iter();
        between(&range[axis], own)
            && own.is_multiple_of(number(&range[axis]["multiple_of"]))
            && !banned.any(|step| own.is_multiple_of(number(step)))
    };
    let has_tiles = |bounds: &Value| {
        let along = |axis: usize| size[axis].div_ceil(number(&bounds["tile"][axis]));
        between(bounds, along(0) * along(1))
    };
    ["m", "n", "k"].into_iter().zip(size).all(within)
        && range["tiles"].as_array().unwrap().iter().all(has_tiles)
        && !range["except"].as_array().unwrap().contains(&json!(size))
}

/// For `sizes`, random ones and those at the ranges' borders: whether each moves, and the ranges that hold it.
fn sample(
    sandbox: &Sandbox,
    flags: [&str; 2],
    mut sizes: Vec<Size>,
    dice: &mut Dice,
) -> Vec<(Size, bool, Vec<Value>)> {
    let [gpu, problem] = flags;
    let report = sandbox
        .run(&format!("diff old new --impact --format json {gpu}"))
        .exits(0)
        .json();
    let ranges = &report["impact"]["libraries"][0]["groups"][0]["ranges"];
    let ranges = ranges.as_array().cloned().unwrap_or_default();
    sizes.extend((0..300).map(|_| dice.size(14)));
    for range in ranges.iter().take(20) {
        for _ in 0..10 {
            sizes.push(["m", "n", "k"].map(|axis| {
                let end = range[axis][["from", "to"][dice.below(2)]].as_u64().unwrap();
                (end + dice.below(3) as u64 - 1).clamp(1, 1 << 15)
            }));
        }
    }
    let line = |[m, n, k]: &Size| format!("{problem} -m {m} -n {n} -k {k}\n");
    sandbox.write("log", String::from_iter(sizes.iter().map(line)));
    let [old, new] = ["old", "new"].map(|side| {
        let line = format!("select {side} --problems log --format json {gpu}");
        sandbox.run(&line).json()
    });
    let of_size = |(at, &size): (usize, &Size)| {
        let holding = ranges.iter().filter(|range| contains(range, size));
        let moves = old[at]["solution"]["name"] != new[at]["solution"]["name"];
        (size, moves, holding.cloned().collect())
    };
    sizes.iter().enumerate().map(of_size).collect()
}

fn dice() -> Dice {
    Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]))
}

#[test]
fn the_ranges_of_grids_and_exact_rows_are_just_the_sizes_that_select_answers_otherwise() {
    let (mut dice, mut moved) = (dice(), 0);
    for round in 0..6 {
        let mut tables = [grid(), Vec::from_iter((0..6).map(|_| (dice.size(13), 0)))];
        for row in tables.iter_mut().flatten() {
            row.1 = dice.below(SOLUTIONS.len());
        }
        let (sandbox, mut sizes) = (sandbox(), Vec::new());
        for side in ["old", "new"] {
            for (kind, rows) in ["GridBased", "Equality"].into_iter().zip(&mut tables) {
                sandbox.write(format!("{side}/{kind}.yaml"), logic(kind, rows));
                sizes.extend(rows.iter().map(|row| row.0));
                (0..2).for_each(|_| dice.edit(rows, SOLUTIONS.len()));
            }
        }
        let gpu = format!("{GPU} --runtime {}", ["2024-10", "rocm-7.1"][round % 2]);
        for (size, moves, ranges) in sample(&sandbox, [&gpu, PROBLEM], sizes, &mut dice) {
            assert_eq!(
                ranges.len(),
                usize::from(moves),
                "{size:?} in round {round}: {ranges:?}"
            );
            assert!(ranges.iter().all(|range| range["all"] == true));
            moved += usize::from(moves);
        }
    }
    assert!(moved > 200, "only {moved} sizes moved");
}

#[test]
fn no_size_moves_outside_the_boxes_around_rocblas_nearest_rows() {
    let (mut dice, mut moved, mut outside) = (dice(), 0, 0);
    let head = ROCBLAS.split_once("- [2, 3, 0, 1]").unwrap().0;
    for _ in 0..3 {
        let mut rows = Vec::from_iter((0..30).map(|_| (dice.size(13), dice.below(2))));
        let old = format!("{head}{}", table(&rows));
        rows[0].1 ^= 1;
        dice.edit(&mut rows, 2);
        let sandbox = both(&old, &format!("{head}{}", table(&rows)));
        let flags = [
            "--arch gfx90a --cus 110",
            "rocblas-bench -f gemm_ex -r f16_r --compute_type f32_r --transposeA T --transposeB N",
        ];
        for (size, moves, ranges) in sample(&sandbox, flags, vec![rows[0].0], &mut dice) {
            assert!(!moves || !ranges.is_empty(), "{size:?} moves unseen");
            assert!(ranges.iter().all(|range| range["all"] == false));
            moved += usize::from(moves);
            outside += usize::from(ranges.is_empty());
        }
    }
    assert!(
        moved > 10 && outside > 500,
        "{moved} moved, {outside} are outside"
    );
}
