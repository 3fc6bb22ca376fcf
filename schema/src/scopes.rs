//! The model's scopes that repeat a solution's keys, and so have no record of their own.

use crate::keys::Solution;
use crate::{Keys, Scope};

/// An item of a config's `ForkParameters` or `BenchmarkCommonParameters`.
pub const CANDIDATES: &str = "Candidates";
/// A member of a config's `Groups`.
pub const GROUP_MEMBER: &str = "GroupMember";
/// A kernel's `custom.config`.
pub const CUSTOM_CONFIG: &str = "CustomConfig";

/// Whether the keys of `scope` are a solution's parameters.
pub fn holds_parameters(scope: &Scope) -> bool {
    matches!(scope.name, CANDIDATES | GROUP_MEMBER | CUSTOM_CONFIG)
        || scope.name == Solution::scope().name
}
