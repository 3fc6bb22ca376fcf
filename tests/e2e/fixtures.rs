//! Valid files for tests to start from.

pub const LOGIC: &str = include_str!("../fixtures/logic.yaml");
/// Classic Tensile's, with the nine items that it needs.
pub const ROCBLAS: &str = include_str!("../fixtures/rocblas_logic.yaml");
pub const KERNEL: &str = include_str!("../fixtures/tiny_kernel.s");

/// `text` with its first `old` replaced, which must be there.
#[track_caller]
pub fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "the fixture has no {old:?}");
    text.replacen(old, new, 1)
}

/// The logic with `entry` at the end of its first solution.
pub fn logic_with(entry: &str) -> String {
    edited(
        LOGIC,
        "  - DepthU: 64",
        &format!("    {entry}\n  - DepthU: 64"),
    )
}

/// Results in which the first solution is another, with this row.
pub fn retuned(size: &str, speed: &str) -> String {
    let other = edited(
        &edited(LOGIC, "DepthU: 32", "DepthU: 16"),
        "small",
        "shallow",
    );
    edited(&edited(&other, "128, 128, 1, 256", size), "900.5", speed)
}

/// The kernel with `entry` in its `custom.config`.
pub fn kernel_with(entry: &str) -> String {
    edited(KERNEL, "StaggerU: 0", entry)
}

/// The classic logic with further items, which are given between commas.
pub fn rocblas_ending(items: &str) -> String {
    let lines = items
        .split_terminator(", ")
        .flat_map(|item| ["- ", item, "\n"]);
    [ROCBLAS].into_iter().chain(lines).collect()
}

/// Its solutions in the dict layout, with a decision tree for the first.
pub fn decision_trees() -> String {
    let between = |start, end| {
        let (_, rest) = ROCBLAS.split_once(start).unwrap();
        rest.split_once(end).unwrap().0
    };
    let (problem, solutions) = (
        between("740c]\n- ", "- - Sol"),
        between("[3]\n- ", "- [2, 3"),
    );
    format!(
        "MinimumRequiredVersion: 4.40.0
ScheduleName: aldebaran
ArchitectureName: gfx90a
PerfMetric: ExperimentalDTree
ProblemType: {problem}Solutions:
  {solutions}LibraryType: DecisionTree
Library:
- fallback: 1
  features: [{{index: 0, type: FreeSizeA}}]
  region: [{{index: 2, type: SizeEqual, value: 1}}]
  trees:
  - solution: 0
    tree:
    - {{featureIdx: 0, nextIdxGT: 1, nextIdxLTE: -1, threshold: 64.5}}
    - {{featureIdx: 0, nextIdxGT: -1, nextIdxLTE: -2, threshold: 512.0}}
"
    )
}
