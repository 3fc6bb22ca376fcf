//! Which solutions of the three versions are the same one, wherever each version has it.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;
use std::ops::Index;

use gemmsmith_schema::FormatSet;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Error;

use super::values::by_name;
use crate::edit::patch::{is_label, is_same};
use crate::edit::piece::Entry;
use crate::edit::rewrite::Taken;
use crate::edit::rows::{Row, Size};
use crate::edit::source::Source;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Ancestor,
    Ours,
    Theirs,
}

pub(super) struct Version<'d> {
    pub source: &'d Source<'d>,
    pub identities: Vec<u64>,
    pub rows: Vec<Row<'d>>,
    /// The positions of each size's rows.
    sizes: HashMap<Size<'d>, Vec<usize>>,
    /// For each solution, the sizes that it wins.
    pub wins: Vec<Vec<Size<'d>>>,
    /// The family of each solution.
    pub families: Vec<usize>,
}

/// One solution's position in each version that has it.
#[derive(Clone, Copy, Default)]
pub(super) struct Family([Option<usize>; 3]);

pub(super) struct Lineage<'d> {
    versions: [Version<'d>; 3],
    /// The ancestor's solutions in their order, then our new ones, then theirs.
    pub families: Vec<Family>,
}

impl Side {
    pub const ALL: [Self; 3] = [Self::Ancestor, Self::Ours, Self::Theirs];

    pub fn other(self) -> Self {
        if self == Self::Ours {
            Self::Theirs
        } else {
            Self::Ours
        }
    }

    pub fn name(self) -> &'static str {
        ["the ancestor", "ours", "theirs"][self as usize]
    }
}

impl Family {
    pub fn at(self, side: Side) -> Option<usize> {
        self.0[side as usize]
    }
}

impl<'d> Index<Side> for Lineage<'d> {
    type Output = Version<'d>;

    fn index(&self, side: Side) -> &Version<'d> {
        &self.versions[side as usize]
    }
}

impl<'d> Version<'d> {
    fn read(source: &'d Source<'d>, exists: bool) -> Result<Self, Error> {
        let (mut identities, mut rows) = (Vec::new(), Vec::new());
        if exists {
            identities = source.view.identities(FormatSet::ALL)?;
            rows = source.rows().collect::<Result<_, _>>()?;
        }
        let mut sizes: HashMap<_, Vec<_>> = HashMap::new();
        let mut wins = vec![Vec::new(); identities.len()];
        for (position, row) in rows.iter().enumerate() {
            sizes.entry(row.size(source)).or_default().push(position);
            wins[row.solution].push(row.size(source));
        }
        Ok(Self {
            source,
            identities,
            rows,
            sizes,
            wins,
            families: Vec::new(),
        })
    }

    pub fn positions(&self, size: &Size<'d>) -> &[usize] {
        self.sizes.get(size).map_or(&[], Vec::as_slice)
    }

    pub fn rows_of(&self, size: &Size<'d>) -> Vec<Row<'d>> {
        self.positions(size)
            .iter()
            .map(|&at| self.rows[at])
            .collect()
    }

    /// A solution's values, those of the defaults included, without its names and problem type.
    pub fn parameters(&self, position: usize) -> Vec<Entry<'d>> {
        let (from, node) = (self.source, self.source.solutions[position]);
        let mut all = Taken { from, node }.entries();
        all.retain(|entry| {
            !is_label(entry.name) && entry.name != Solution::ProblemType.field().name
        });
        all
    }
}

impl<'d> Lineage<'d> {
    pub fn trace(sources: [&'d Source<'d>; 3], has_ancestor: bool) -> Result<Self, Error> {
        let ancestor = Version::read(sources[0], has_ancestor)?;
        let mut sides = [
            Version::read(sources[1], true)?,
            Version::read(sources[2], true)?,
        ];
        let old = |position| Family([Some(position), None, None]);
        let mut families = Vec::from_iter((0..ancestor.identities.len()).map(old));
        let mut our_new = HashMap::new();
        for (side, version) in [Side::Ours, Side::Theirs].into_iter().zip(&mut sides) {
            for (position, origin) in origins(&ancestor, version).into_iter().enumerate() {
                let identity = version.identities[position];
                let twin = || our_new.remove(&identity);
                let known = if side == Side::Theirs {
                    origin.or_else(twin)
                } else {
                    origin
                };
                let family = known.unwrap_or(families.len());
                if known.is_none() {
                    families.push(Family::default());
                    if side == Side::Ours {
                        our_new.entry(identity).or_insert(family);
                    }
                }
                families[family].0[side as usize] = Some(position);
                version.families.push(family);
            }
        }
        let ancestor = Version {
            families: (0..ancestor.identities.len()).collect(),
            ..ancestor
        };
        let [ours, theirs] = sides;
        Ok(Self {
            versions: [ancestor, ours, theirs],
            families,
        })
    }

    /// What a family is in one version.
    pub fn identity(&self, family: usize, side: Side) -> Option<u64> {
        Some(self[side].identities[self.families[family].at(side)?])
    }
}

/// The ancestor's solutions that have been found on one side.
struct Pairs {
    origins: Vec<Option<usize>>,
    is_found: Vec<bool>,
}

impl Pairs {
    /// Pairs those that are left and have one key, in their order.
    fn by<K: Hash + Eq>(&mut self, old: impl Fn(usize) -> Option<K>, new: impl Fn(usize) -> K) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for position in (0..self.is_found.len()).filter(|&each| !self.is_found[each]) {
            if let Some(key) = old(position) {
                waiting.entry(key).or_default().push_back(position);
            }
        }
        for (position, origin) in self.origins.iter_mut().enumerate() {
            if origin.is_none() {
                *origin = waiting
                    .get_mut(&new(position))
                    .and_then(VecDeque::pop_front);
                origin.iter().for_each(|&found| self.is_found[found] = true);
            }
        }
    }
}

/// For each solution of `side`, the one of `ancestor` that it comes from. One with other values was
/// edited, and did not replace the old one, if it has its name and its place, and its rows show
/// no retuning. Names alone prove nothing: upstream gives different solutions the same one.
fn origins<'d>(ancestor: &Version<'d>, side: &Version<'d>) -> Vec<Option<usize>> {
    let mut pairs = Pairs {
        origins: vec![None; side.identities.len()],
        is_found: vec![false; ancestor.identities.len()],
    };
    let names = [ancestor, side].map(|version| {
        Vec::from_iter((0..version.identities.len()).map(|position| version.source.name(position)))
    });
    let (old, new) = (&ancestor.identities, &side.identities);
    pairs.by(
        |at| Some((old[at], names[0][at], at)),
        |at| (new[at], names[1][at], at),
    );
    pairs.by(
        |at| Some((old[at], names[0][at])),
        |at| (new[at], names[1][at]),
    );
    pairs.by(|at| Some(old[at]), |at| new[at]);

    let old_places = gaps(pairs.is_found.iter().copied());
    let new_places = gaps(pairs.origins.iter().map(Option::is_some));
    let old = |at: usize| (old_places[at], names[0][at]);
    let new = |at: usize| (new_places[at], names[1][at]);
    let heirs = heirs(ancestor, side);
    let is_free = Vec::from_iter(pairs.origins.iter().map(Option::is_none));
    let heir = |at: usize| {
        let is_edited = |&(&heir, &speeds): &(&usize, &Speeds)| {
            is_free[heir]
                && new(heir) == old(at)
                && is_edit(&ancestor.parameters(at), &side.parameters(heir), speeds)
        };
        heirs[at].iter().find(is_edited).map(|(&heir, _)| heir)
    };
    pairs.by(heir, |at| at);
    // Without sizes, only the name and the place are left to go by.
    pairs.by(
        |at| Some((old(at), true)).filter(|_| ancestor.wins[at].is_empty()),
        |at| (new(at), side.wins[at].is_empty()),
    );
    pairs.origins
}

/// What became of the speeds of some sizes. A later one outweighs an earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Speeds {
    Unrecorded,
    Kept,
    Changed,
}

/// For each solution of `ancestor`, those of `side` that win its sizes now.
fn heirs<'d>(ancestor: &Version<'d>, side: &Version<'d>) -> Vec<BTreeMap<usize, Speeds>> {
    let mut heirs = vec![BTreeMap::new(); ancestor.identities.len()];
    for (size, positions) in &ancestor.sizes {
        for (&old, &new) in positions.iter().zip(side.positions(size)) {
            let (old, new) = (ancestor.rows[old], side.rows[new]);
            let speeds = match old.speed() {
                speed if speed != new.speed() => Speeds::Changed,
                speed if speed > 0.0 => Speeds::Kept,
                _ => Speeds::Unrecorded,
            };
            let all = heirs[old.solution].entry(new.solution).or_insert(speeds);
            *all = speeds.max(*all);
        }
    }
    heirs
}

/// Tuning measures anew and an edit does not. Where no speed tells them apart, another value may
/// be another winner, so only keys that came or went count as an edit.
fn is_edit(old: &[Entry<'_>], new: &[Entry<'_>], speeds: Speeds) -> bool {
    let old = by_name(old);
    let differs = |entry: &&Entry<'_>| {
        old.get(entry.name)
            .is_some_and(|old| !is_same(old, &entry.value))
    };
    let mut changed = new.iter().filter(differs);
    let tile = [
        Solution::MacroTile0.field().name,
        Solution::MacroTile1.field().name,
    ];
    match speeds {
        Speeds::Unrecorded => changed.next().is_none(),
        Speeds::Kept => !changed.any(|entry| tile.contains(&entry.name)),
        Speeds::Changed => false,
    }
}

/// For each solution, how many of those before it are paired.
fn gaps(is_paired: impl Iterator<Item = bool>) -> Vec<usize> {
    let count = |before: &mut usize, is_paired| {
        Some(std::mem::replace(before, *before + usize::from(is_paired)))
    };
    is_paired.scan(0, count).collect()
}
