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

/// The kernel with `entry` in its `custom.config`.
pub fn kernel_with(entry: &str) -> String {
    edited(KERNEL, "StaggerU: 0", entry)
}
