//! The defaults that an overlay gives its parameters.

use std::collections::BTreeMap;

use gemmsmith_schema::Keys;
use gemmsmith_schema::keys::{InternalSupportParams, ProblemType, Solution};
use serde_json::Value;

use super::{Parameter, Parameters};

/// By a scope's name, and a key.
#[derive(Clone, Default)]
pub struct Defaults(BTreeMap<(&'static str, &'static str), Value>);

impl Defaults {
    /// Those of two versions of an overlay. One that only a side gives holds for both, since logic that
    /// leaves the key out has not changed.
    pub fn of_both(stated: [Vec<(&'static str, &'static str, &Value)>; 2]) -> [Self; 2] {
        [[1, 0], [0, 1]].map(|order| {
            let all = order
                .into_iter()
                .flat_map(|side| stated[side].iter().copied());
            Self(
                all.map(|(scope, key, value)| ((scope, key), value.clone()))
                    .collect(),
            )
        })
    }

    /// Each under its scope and key, as in `Solution.PrefetchTwice`.
    pub fn values(&self) -> Parameters {
        let all = self.0.iter();
        let value = |((scope, key), value): (_, &Value)| {
            Parameter::stated(format!("{scope}.{key}"), value.clone())
        };
        Parameters::new(all.map(|(&names, own)| value((names, own))).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn fill_header(&self, header: &mut Parameters) {
        self.fill(header, ProblemType::scope().name, "ProblemType.");
    }

    pub(super) fn fill_solution(&self, solution: &mut Parameters) {
        self.fill(solution, Solution::scope().name, "");
        self.fill(
            solution,
            InternalSupportParams::scope().name,
            "InternalSupportParams.",
        );
    }

    fn fill(&self, parameters: &mut Parameters, scope: &str, prefix: &str) {
        for ((_, key), value) in self.0.iter().filter(|((own, _), _)| *own == scope) {
            let default = Parameter::stated([prefix, key].concat(), value.clone());
            match parameters
                .0
                .binary_search_by(|each| each.key.cmp(&default.key))
            {
                Ok(found) if parameters.0[found].value.is_null() => parameters.0[found] = default,
                Ok(_) => {}
                Err(place) => parameters.0.insert(place, default),
            }
        }
    }
}
