//! Whether two solutions are the same.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use gemmsmith_schema::keys::{InternalSupportParams, Solution, TensileSolution};
use gemmsmith_schema::yaml::Error;
use gemmsmith_schema::{Field, FormatSet, Keys, Record, Role, Scope};

use super::{Layers, Parameters, View, digest};

/// Stand-ins for a solution, whatever its layout and types, and whether it states a default or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// Equal for solutions that differ in nothing but index and names.
    pub solution: u64,
    /// Equal for solutions that can share a kernel.
    pub code: u64,
}

/// The [digests](digest) of a solution's values, with their identity kept up to date.
#[derive(Clone)]
pub struct Digests {
    /// That of each field's value, or of its default.
    fields: Vec<u64>,
    /// The sum of those of the entries that the model does not know.
    pub unknown: u64,
    /// What each field weighs: a random odd number, or 0 to leave it out.
    weights: &'static [Identity],
    sums: Identity,
    is_tensile: bool,
}

static WEIGHTS: LazyLock<Vec<Identity>> = LazyLock::new(|| weigh(Solution::scope(), weights));
static TENSILE_WEIGHTS: LazyLock<Vec<Identity>> =
    LazyLock::new(|| weigh(TensileSolution::scope(), tensile_weights));

fn weigh(scope: &Scope, weights: fn(usize, &Field) -> Identity) -> Vec<Identity> {
    let fields = scope.fields.iter().enumerate();
    fields.map(|(index, field)| weights(index, field)).collect()
}

/// Classic Tensile's names list every parameter that varies, and its builder keeps some of the
/// derived values that are stored.
fn tensile_weights(index: usize, field: &Field) -> Identity {
    let counts = field.role == Role::Code && index != TensileSolution::ProblemType.index();
    let weight = u64::from(counts) * (digest::text(field.name) | 1);
    Identity {
        solution: weight,
        code: weight,
    }
}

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

impl Digests {
    /// Zeros for a solution with the keys of `scope`.
    pub fn new(scope: &'static Scope) -> Self {
        let is_tensile = std::ptr::eq(scope, TensileSolution::scope());
        let weights = if is_tensile {
            &TENSILE_WEIGHTS
        } else {
            &WEIGHTS
        };
        Self {
            fields: vec![0; weights.len()],
            unknown: 0,
            weights,
            sums: Identity::default(),
            is_tensile,
        }
    }

    /// That of the field at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        self.fields[index]
    }

    /// Replaces that of the field at `index`.
    #[inline]
    pub fn set(&mut self, index: usize, digest: u64) {
        let step = digest.wrapping_sub(std::mem::replace(&mut self.fields[index], digest));
        let Identity { solution, code } = self.weights[index];
        self.sums.solution = self.sums.solution.wrapping_add(step.wrapping_mul(solution));
        self.sums.code = self.sums.code.wrapping_add(step.wrapping_mul(code));
    }

    /// That of the solution.
    pub fn identity(&self) -> Identity {
        let mut solution = self.sums.solution.wrapping_add(self.unknown);
        // Without a stagger, its other keys have no effect.
        if !self.is_tensile && self.get(Solution::StaggerU.index()) == digest::ZERO {
            let unused = [
                Solution::StaggerUMapping,
                Solution::StaggerUStride,
                Solution::_staggerStrideShift,
            ];
            for index in unused.map(|key| key.index()) {
                let part = self.get(index).wrapping_mul(self.weights[index].solution);
                solution = solution.wrapping_sub(part);
            }
        }
        Identity {
            solution,
            ..self.sums
        }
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

/// [`built_in`] for each field. Every file asks, and few ask for different ones.
fn all_built_in(scope: &'static Scope, formats: FormatSet) -> Arc<[u64]> {
    type Known = HashMap<(usize, FormatSet), Arc<[u64]>>;
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let of_field = |field| built_in(field, formats);
    let entry = known.entry((std::ptr::from_ref(scope).addr(), formats));
    Arc::clone(entry.or_insert_with(|| scope.fields.iter().map(of_field).collect()))
}

impl<'d> View<'d> {
    /// The digest of what each field has in a solution that leaves it out, for all of `formats`.
    pub fn default_digests(&self, formats: FormatSet) -> Vec<u64> {
        let of_field = |(index, &built_in)| {
            let stated = self
                .defaults
                .as_ref()
                .and_then(|defaults| defaults.node_at(index));
            let stated = stated.filter(|node| !node.is_null());
            stated.map_or(built_in, digest::node)
        };
        let built_in = all_built_in(self.solution_keys(), formats);
        built_in.iter().enumerate().map(of_field).collect()
    }

    fn tensile_identities(&self) -> Result<Vec<u64>, Error> {
        let defaults = self.default_digests(FormatSet::ALL);
        let of_solution = |node| {
            let own = Record::<TensileSolution>::read(node)?;
            let mut digests = Digests::new(TensileSolution::scope());
            for (index, &default) in defaults.iter().enumerate() {
                digests.set(index, own.node_at(index).map_or(default, digest::node));
            }
            digests.unknown = of_unknown(&Layers::alone(&own, self.header.format));
            Ok(digests.identity().solution)
        };
        self.logic.solutions().map(of_solution).collect()
    }

    /// Each solution's [`Identity::solution`], equal only if each of `formats` finds them the same.
    pub fn identities(&self, formats: FormatSet) -> Result<Vec<u64>, Error> {
        if self.logic.tensile.is_some() {
            return self.tensile_identities();
        }
        let inherited = self.default_digests(formats);
        let mut digests = Digests::new(Solution::scope());
        let mut identities = Vec::new();
        for node in self.logic.solutions() {
            let own = Record::<Solution>::read(node)?;
            for (index, field) in Solution::scope().fields.iter().enumerate() {
                let digest = match own.node_at(index) {
                    _ if WEIGHTS[index].solution == 0 => 0,
                    None => inherited[index],
                    Some(value) if value.is_null() => built_in(field, formats),
                    Some(value) => digest::node(value),
                };
                digests.set(index, digest);
            }
            let layers = self.layers(&own, self.header.format);
            if let Ok(support) = of_support(&layers, formats) {
                digests.set(Solution::InternalSupportParams.index(), support);
            }
            digests.unknown = of_unknown(&layers);
            identities.push(digests.identity().solution);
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
