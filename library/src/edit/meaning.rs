//! What a rewrite must mean, so that its result can be read again and held to it.
//!
//! This is stricter than the sameness of solutions: names and types count. It is worked out from the
//! files that were read, not from what is written.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use gemmsmith_schema::keys::{LogicDict, Solution};
use gemmsmith_schema::yaml::{self, Node, Scalar};
use gemmsmith_schema::{Keys, Literal, Record};

use super::rewrite::{Rewrite, built_in};
use super::source::with_logic;
use crate::Error;
use crate::logic::Header;

#[derive(PartialEq, Eq)]
pub(super) struct Meaning {
    header: u64,
    solutions: Vec<u64>,
    rows: u64,
}

/// A result that has yet to be read again.
pub(super) struct Unchecked {
    pub text: String,
    pub meaning: Meaning,
}

impl Unchecked {
    /// To be called once the trees of the inputs are freed. `path` is the input to blame.
    pub fn check(self, path: &Path) -> Result<Vec<u8>, Error> {
        let read = with_logic(path, self.text.as_bytes(), |result| {
            Meaning::of(&Rewrite::unchanged(result)?)
        });
        let fault = match read {
            Ok(meaning) if meaning == self.meaning => return Ok(self.text.into_bytes()),
            Ok(meaning) => format!("{} would change", self.meaning.first_difference(&meaning)),
            Err(error) => format!("the result could not be read again: {}", error.message),
        };
        Err(Error::about(
            path,
            format!("this cannot be rewritten faithfully: {fault}"),
        ))
    }
}

impl Meaning {
    pub fn of(rewrite: &Rewrite<'_>) -> Result<Self, yaml::Error> {
        let mut rows = DefaultHasher::new();
        for row in &rewrite.rows {
            row.solution.hash(&mut rows);
            let (parts, winner) = row.parts();
            for part in parts.into_iter().chain(winner.into_iter().skip(1)) {
                hash_node(part, &mut rows);
            }
        }
        let mut has_default = vec![false; Solution::scope().fields.len()];
        for default in &rewrite.defaults {
            if let Some(index) = Solution::scope().find(default.name) {
                has_default[index] = true;
            }
        }
        Ok(Self {
            header: header(rewrite),
            solutions: (0..rewrite.solutions.len())
                .map(|position| solution(rewrite, position, &has_default))
                .collect::<Result<_, _>>()?,
            rows: rows.finish(),
        })
    }

    fn first_difference(&self, other: &Self) -> String {
        let mut pairs = self.solutions.iter().zip(&other.solutions);
        match pairs.position(|(own, other)| own != other) {
            Some(position) => format!("the solution at position {position}"),
            None if self.header != other.header => "the header".to_owned(),
            None if self.rows != other.rows => "the size table".to_owned(),
            None => "the number of solutions".to_owned(),
        }
    }
}

fn header(rewrite: &Rewrite<'_>) -> u64 {
    let (parts, table) = (&rewrite.base.logic.parts, &rewrite.base.table);
    let own = (0..LogicDict::scope().fields.len()).filter(|&index| Header::has_part(index));
    let mut hasher = DefaultHasher::new();
    let header = &rewrite.base.view.header;
    (table.kind_name(), table.is_tensile, header.tensile_marks()).hash(&mut hasher);
    for part in own.map(|index| parts.node_at(index)).chain([table.order]) {
        part.filter(|part| !part.is_null())
            .map(digest)
            .hash(&mut hasher);
    }
    hash_unknown([parts], &mut hasher);
    hasher.finish()
}

/// `has_default` tells for each field whether the result has a default for it.
fn solution(
    rewrite: &Rewrite<'_>,
    position: usize,
    has_default: &[bool],
) -> Result<u64, yaml::Error> {
    let taken = &rewrite.solutions[position];
    let (own, view) = (Record::<Solution>::read(taken.node)?, taken.from.view);
    let layers = view.layers(&own, view.header.format);
    let is_copy = |node| {
        !rewrite.base.is_tensile()
            && (taken.from.is_copy_of_problem_type(node)
                || rewrite.base.is_copy_of_problem_type(node))
    };
    let mut hasher = DefaultHasher::new();
    for (index, field) in Solution::scope().fields.iter().enumerate() {
        match layers.written(index) {
            _ if index == Solution::InternalSupportParams.index() => {
                let maps = layers
                    .records()
                    .rev()
                    .filter_map(|layer| layer.node_at(index));
                hash_maps(maps, &mut hasher);
            }
            _ if rewrite.renumbers && index == Solution::SolutionIndex.index() => {
                hash_scalar(Scalar::Int(position as i64), &mut hasher);
            }
            Some(node) if index == Solution::ProblemType.index() && is_copy(node) => continue,
            Some(node) => hash_node(node, &mut hasher),
            None => match built_in(field).filter(|_| has_default[index]) {
                Some(literal) => hash_literal(literal, &mut hasher),
                None => continue,
            },
        }
        index.hash(&mut hasher);
    }
    hash_unknown(layers.records().rev(), &mut hasher);
    Ok(hasher.finish())
}

/// Later layers override earlier ones.
fn hash_unknown<'r, 'd: 'r, K: Keys>(
    layers: impl IntoIterator<Item = &'r Record<'d, K>>,
    hasher: &mut DefaultHasher,
) {
    let unknown = layers.into_iter().flat_map(Record::unknown);
    let mut by_name = BTreeMap::new();
    by_name.extend(unknown.map(|&(key, value)| (key.text(), digest(value))));
    by_name.hash(hasher);
}

/// Equal for values that are read alike, types included, however they are written.
pub(super) fn digest(node: Node<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    hash_node(node, &mut hasher);
    hasher.finish()
}

fn hash_node(node: Node<'_>, hasher: &mut DefaultHasher) {
    match (node.scalar(), node.items()) {
        (Some(Scalar::HugeInt), _) => node.text().hash(hasher),
        (Some(scalar), _) => hash_scalar(scalar, hasher),
        (None, Some(items)) => {
            hasher.write_u8(b'[');
            items.for_each(|item| hash_node(item, hasher));
            hasher.write_u8(b']');
        }
        (None, None) => hash_maps([node], hasher),
    }
}

/// As one map, in which the later ones override the earlier.
fn hash_maps<'d>(maps: impl IntoIterator<Item = Node<'d>>, hasher: &mut DefaultHasher) {
    let mut entries = Vec::new();
    for map in maps {
        map.for_each_entry(&mut |name, _, value| entries.push((name, value)));
    }
    entries.reverse();
    entries.sort_by_key(|&(name, _)| name);
    entries.dedup_by_key(|&mut (name, _)| name);
    hasher.write_u8(b'{');
    for (name, value) in entries {
        name.hash(hasher);
        hash_node(value, hasher);
    }
    hasher.write_u8(b'}');
}

fn hash_literal(literal: Literal, hasher: &mut DefaultHasher) {
    match (literal.scalar(), literal) {
        (Some(scalar), _) => hash_scalar(scalar, hasher),
        (None, Literal::List(items)) => {
            hasher.write_u8(b'[');
            items.iter().for_each(|&item| hash_literal(item, hasher));
            hasher.write_u8(b']');
        }
        (None, _) => b"{}".iter().for_each(|&brace| hasher.write_u8(brace)),
    }
}

fn hash_scalar(scalar: Scalar<'_>, hasher: &mut DefaultHasher) {
    match scalar {
        Scalar::Null | Scalar::HugeInt => b'n'.hash(hasher),
        Scalar::Bool(value) => (b'b', value).hash(hasher),
        Scalar::Int(value) => (b'i', value).hash(hasher),
        Scalar::Float(value) => (b'f', value.to_bits()).hash(hasher),
        Scalar::Str(text) => (b's', text).hash(hasher),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOGIC: &str = "\
ArchitectureName: gfx942
ProblemType: {DataType: 0}
DefaultSolution: {DepthU: 8, InternalSupportParams: {KernArgsVersion: 1}}
Solutions: [{SolutionNameMin: a, NoReject: true}, {Novelty: 2}]
ExactLogic: [[[1, 2, 1, 3], [1, 4.0]]]
LibraryType: Equality
";

    #[test]
    fn a_result_may_be_spelt_otherwise_but_must_mean_the_same() {
        let path = Path::new("a.yaml");
        let check = |old, new| {
            let meaning = with_logic(path, LOGIC.as_bytes(), |source| {
                Meaning::of(&Rewrite::unchanged(source)?)
            });
            let result = Unchecked {
                text: LOGIC.replace(old, new),
                meaning: meaning.unwrap(),
            };
            result.check(path).map_err(|error| error.message)
        };
        check("NoReject: true", "DepthU: 8, NoReject: True").unwrap();
        for (old, new, fault) in [
            ("gfx942", "gfx90a", "the header"),
            ("DepthU: 8", "DepthU: 9", "position 0"),
            ("Version: 1", "Version: 2", "position 0"),
            ("NoReject: true", "NoReject: 1", "position 0"),
            ("Min: a", "Min: b", "position 0"),
            ("Novelty: 2", "", "position 1"),
            ("{Novelty: 2}", "{Novelty: 2}, {}", "number of solutions"),
            ("[1, 4.0]", "[0, 4.0]", "size table"),
            ("4.0", "4.5", "size table"),
            ("]]]", "]]", "could not be read again"),
        ] {
            assert!(check(old, new).unwrap_err().contains(fault), "{new}");
        }
    }
}
