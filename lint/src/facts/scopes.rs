//! The model's scopes that repeat a solution's keys, and so have no record of their own.

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::{Keys, Scope};

/// An item of a config's `ForkParameters` or `BenchmarkCommonParameters`.
pub(crate) const CANDIDATES: &str = "Candidates";
/// A member of a config's `Groups`.
pub(crate) const GROUP_MEMBER: &str = "GroupMember";
/// A kernel's `custom.config`.
pub(crate) const CUSTOM_CONFIG: &str = "CustomConfig";

/// Whether the keys of `scope` are a solution's parameters.
pub(crate) fn holds_parameters(scope: &Scope) -> bool {
    matches!(scope.name, CANDIDATES | GROUP_MEMBER | CUSTOM_CONFIG)
        || scope.name == Solution::scope().name
}
