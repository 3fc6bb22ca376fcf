//! Valid files for tests to start from.

pub const LOGIC: &str = include_str!("../fixtures/logic.yaml");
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
