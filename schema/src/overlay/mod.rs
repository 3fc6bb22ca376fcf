//! Parameters that a user adds or retypes.
//!
//! An overlay changes what the type check accepts, and nothing else. A key that the build reads is
//! still read as the model types it, so no overlay puts another type into a library.

#[cfg(feature = "read-overlays")]
mod json;

use std::collections::BTreeMap;

use crate::keys::{ProblemType, Solution, TensileProblemType, TensileSolution};
use crate::{Field, Keys, Scope, scopes};

/// Parameters that the model lacks, or types otherwise.
#[derive(Clone, Default)]
pub struct Overlay {
    /// Of two in one scope, the first counts.
    by_name: BTreeMap<&'static str, Vec<&'static Parameter>>,
}

/// One parameter of an overlay.
pub struct Parameter {
    scope: &'static Scope,
    single: Field,
    /// As a config's list of candidates.
    candidates: Field,
    /// As a member of a config's `Groups`: a value or a list of them.
    either: Field,
    #[cfg(feature = "read-overlays")]
    validator: jsonschema::Validator,
    #[cfg(feature = "read-overlays")]
    default: Option<serde_json::Value>,
}

impl Overlay {
    /// Whether it leaves the model as it is.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    /// The parameter that the key `name` of `scope` is.
    #[inline(always)]
    pub fn find(&self, scope: &Scope, name: &str) -> Option<&'static Parameter> {
        if self.is_empty() {
            return None;
        }
        self.search(scope, name)
    }

    fn search(&self, scope: &Scope, name: &str) -> Option<&'static Parameter> {
        let mut parameters = self.by_name.get(name)?.iter().copied();
        parameters.find(|parameter| parameter.belongs_to(scope))
    }

    /// The keys that it gives `scope`.
    pub fn names_in(&self, scope: &Scope) -> impl Iterator<Item = &'static str> {
        self.by_name
            .values()
            .flatten()
            .filter(|each| each.belongs_to(scope))
            .map(|each| each.name())
    }
}

impl Parameter {
    /// Its key.
    pub fn name(&self) -> &'static str {
        self.single.name
    }

    fn belongs_to(&self, scope: &Scope) -> bool {
        let (own, other) = (self.scope.name, scope.name);
        own == other
            || (own == Solution::scope().name
                && (scopes::holds_parameters(scope) || other == TensileSolution::scope().name))
            || (own == ProblemType::scope().name && other == TensileProblemType::scope().name)
    }

    pub(crate) fn field_in(&self, scope: &Scope) -> &Field {
        match scope.name {
            scopes::CANDIDATES => &self.candidates,
            scopes::GROUP_MEMBER => &self.either,
            _ => &self.single,
        }
    }
}
