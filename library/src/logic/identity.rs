//! Whether two solutions are the same.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gemmsmith_schema::keys::{InternalSupportParams, Solution, TensileSolution};
use gemmsmith_schema::yaml::Error;
use gemmsmith_schema::{Field, FormatSet, Keys, Record, Role};

use super::{Layers, Parameters, View, digest};

/// Stand-ins for a solution, whatever its layout and types, and whether it states a default or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    /// Equal for solutions that differ in nothing but index and names.
    pub solution: u64,
    /// Equal for solutions that can share a kernel.
    pub code: u64,
}

/// The [digests](digest) of a solution's values.
#[derive(Clone, Copy)]
pub struct Digests<'a> {
    /// That of each field's value, or of its default.
    pub fields: &'a [u64],
    /// The sum of those of the entries that the model does not know.
    pub unknown: u64,
}

/// What each field weighs: a random odd number, or 0 to leave it out.
static WEIGHTS: LazyLock<Vec<Identity>> = LazyLock::new(|| {
    let fields = Solution::scope().fields.iter().enumerate();
    fields.map(|(index, field)| weights(index, field)).collect()
});

fn weights(index: usize, field: &Field) -> Identity {
    let weight = match field.role {
        Role::Label | Role::Header => 0,
        Role::Code | Role::Launch => digest::text(field.name) | 1,
    };
    let is_chosen = !field.derived || index == Solution::MIWaveTile.index();
    Identity {
        solution: weight,
        code: if is_chosen && field.role == Role::Code {
            weight
        } else {
            0
        },
    }
}

impl Identity {
    /// That of a solution whose values have been digested.
    #[inline]
    pub fn of(Digests { fields, unknown }: Digests<'_>) -> Self {
        let (mut solution, mut code) = (unknown, 0_u64);
        for (digest, weights) in fields.iter().zip(WEIGHTS.iter()) {
            solution = solution.wrapping_add(digest.wrapping_mul(weights.solution));
            code = code.wrapping_add(digest.wrapping_mul(weights.code));
        }
        // Without a stagger, its other keys have no effect.
        if fields.get(Solution::StaggerU.index()) == Some(&digest::ZERO) {
            let unused = [
                Solution::StaggerUMapping,
                Solution::StaggerUStride,
                Solution::_staggerStrideShift,
            ];
            for index in unused.map(|key| key.index()) {
                solution =
                    solution.wrapping_sub(fields[index].wrapping_mul(WEIGHTS[index].solution));
            }
        }
        Self { solution, code }
    }

    /// [`Self::solution`] for classic Tensile, whose names list every parameter that varies, and whose
    /// builder keeps some of the derived values that are stored.
    pub fn of_tensile(Digests { fields, unknown }: Digests<'_>) -> u64 {
        let described = TensileSolution::scope()
            .fields
            .iter()
            .zip(fields)
            .enumerate();
        described
            .filter(|&(index, (field, _))| {
                field.role == Role::Code && index != TensileSolution::ProblemType.index()
            })
            .fold(unknown, |sum, (_, (_, &value))| digest::mix(sum, value))
    }
}

/// The digest of an absent key. It is that of a value only if all of `formats` fill in the same.
fn built_in(field: &Field, formats: FormatSet) -> u64 {
    let of_format = |format| field.defaults.nearest(format).copied().map(digest::literal);
    let mut digests = formats.iter().map(of_format);
    let first = digests.next().flatten();
    first
        .filter(|_| digests.all(|other| other == first))
        .unwrap_or(digest::ABSENT)
}

impl<'d> View<'d> {
    /// The digest of what each field has in a solution that leaves it out, for all of `formats`.
    pub fn default_digests(&self, formats: FormatSet) -> Vec<u64> {
        let of_field = |(index, field)| {
            let stated = self
                .defaults
                .as_ref()
                .and_then(|defaults| defaults.node_at(index));
            let stated = stated.filter(|node| !node.is_null());
            stated.map_or_else(|| built_in(field, formats), digest::node)
        };
        self.solution_keys()
            .fields
            .iter()
            .enumerate()
            .map(of_field)
            .collect()
    }

    fn tensile_identities(&self) -> Result<Vec<u64>, Error> {
        let defaults = self.default_digests(FormatSet::ALL);
        let of_solution = |node| {
            let own = Record::<TensileSolution>::read(node)?;
            let of_field = |(index, &default)| own.node_at(index).map_or(default, digest::node);
            Ok(Identity::of_tensile(Digests {
                fields: &Vec::from_iter(defaults.iter().enumerate().map(of_field)),
                unknown: of_unknown(&Layers::alone(&own, self.header.format)),
            }))
        };
        self.logic.solutions().map(of_solution).collect()
    }

    /// Each solution's [`Identity::solution`], equal only if each of `formats` finds them the same.
    pub fn identities(&self, formats: FormatSet) -> Result<Vec<u64>, Error> {
        if self.logic.tensile.is_some() {
            return self.tensile_identities();
        }
        let inherited = self.default_digests(formats);
        let mut fields = inherited.clone();
        let mut identities = Vec::new();
        for node in self.logic.solutions() {
            let own = Record::<Solution>::read(node)?;
            for (index, field) in Solution::scope().fields.iter().enumerate() {
                fields[index] = match own.node_at(index) {
                    _ if WEIGHTS[index].solution == 0 => 0,
                    None => inherited[index],
                    Some(value) if value.is_null() => built_in(field, formats),
                    Some(value) => digest::node(value),
                };
            }
            let layers = self.layers(&own, self.header.format);
            if let Ok(support) = of_support(&layers, formats) {
                fields[Solution::InternalSupportParams.index()] = support;
            }
            let unknown = of_unknown(&layers);
            identities.push(
                Identity::of(Digests {
                    fields: &fields,
                    unknown,
                })
                .solution,
            );
        }
        Ok(identities)
    }
}

/// Its layers merge key by key, and each key has a default of its own.
fn of_support(layers: &Parameters<'_, '_>, formats: FormatSet) -> Result<u64, Error> {
    layers.with_support(|support| {
        let of_field = |(index, field)| {
            let stated = support.node_at(index);
            stated.map_or_else(|| built_in(field, formats), digest::node)
        };
        let fields = InternalSupportParams::scope().fields.iter().enumerate();
        Ok(fields.map(of_field).fold(of_unknown(support), digest::mix))
    })
}

fn of_unknown<K: Keys>(layers: &Layers<'_, '_, K>) -> u64 {
    let mut topmost = BTreeMap::new();
    let entries = layers.records().rev().flat_map(Record::unknown);
    topmost.extend(entries.map(|&(key, value)| (key.text().unwrap_or_default(), value)));
    let stated = topmost.into_iter().filter(|(_, value)| !value.is_null());
    stated.fold(0, |sum, (key, value)| {
        digest::with_entry(sum, key, digest::node(value))
    })
}
