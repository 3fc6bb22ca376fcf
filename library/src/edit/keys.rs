//! Setting and removing keys.

use std::path::Path;

use gemmsmith_schema::keys::{LogicDict, ProblemType, Solution, TensileProblemType};
use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml::{self, Node};
use gemmsmith_schema::{Field, Format, Keys, Scope};

use super::meaning::digest;
use super::patch::{Patch, named};
use super::piece::{Entry, Piece};
use super::revise::{Revised, revise};
use super::setting::{KeyPath, Setting};
use super::source::Source;
use crate::Error;
use crate::logic::{self, Header};

/// Changes to the keys of the solutions that meet some conditions.
#[derive(Clone, Default)]
pub struct KeyEdit {
    /// The values to write.
    pub set: Vec<Setting>,
    /// The keys to remove.
    pub unset: Vec<KeyPath>,
    /// The values that a solution must all have, stated or not.
    pub conditions: Vec<Setting>,
    /// The builder whose defaults the conditions see; otherwise that of the logic's version.
    pub runtime: Option<Format>,
    /// The keys that the model lacks.
    pub overlay: Overlay,
}

/// What a [`KeyEdit`] did to one file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyReport {
    /// The solutions that meet the conditions.
    pub matched: usize,
    /// The keys that got a value.
    pub set: usize,
    /// The keys that were removed.
    pub removed: usize,
    /// The position of a value to set whose key neither the model, the overlay nor the file has.
    pub unknown: Option<usize>,
    /// The keys of conditions, and those to remove, that none of them has either.
    pub unknown_sought: Vec<KeyPath>,
}

/// Where a key lives in one family's logic.
struct Located<'k> {
    /// The names from a solution down.
    names: Vec<&'k str>,
    /// For a part of the header, its index among the keys of the dict layout.
    part: Option<usize>,
    /// The keys of the map that holds it, if they are known.
    scope: Option<&'static Scope>,
}

/// A new value, and its digest.
type Value<'k> = Option<(&'k str, Option<u64>)>;

impl KeyEdit {
    /// Edits the logic in `bytes`. `None` for YAML of another kind.
    pub fn apply(&self, path: &Path, bytes: &[u8]) -> Result<Option<(Revised, KeyReport)>, Error> {
        revise(path, bytes, self, |edit, source| edit.plan(source))
    }

    fn plan<'d>(&'d self, source: &Source<'d>) -> Result<(Patch<'d>, KeyReport), yaml::Error> {
        let (root, chosen) = (source.root(), self.choose(source));
        let is_unknown = |key: &&KeyPath| {
            let located = Located::of(key, source);
            located.part.is_none() && !located.is_known(source, &self.overlay)
        };
        let sought = self
            .conditions
            .iter()
            .map(|each| &each.key)
            .chain(&self.unset);
        let mut report = KeyReport {
            matched: chosen.len(),
            unknown_sought: sought.filter(is_unknown).cloned().collect(),
            ..KeyReport::default()
        };
        let mut patch = Patch::default();
        if chosen.is_empty() && !self.conditions.is_empty() {
            return Ok((patch, report));
        }
        let is_whole_file = chosen.len() == source.solutions.len();
        report.unknown = self.set.iter().position(|each| is_unknown(&&each.key));
        let values = self.set.iter().map(|each| {
            let value = (each.value.as_str(), each.digest(root.dialect(), digest));
            (&each.key, Some(value))
        });
        for (key, value) in values.chain(self.unset.iter().map(|key| (key, None))) {
            let located = Located::of(key, source);
            located.check(key, value.is_some(), is_whole_file, source)?;
            let changed = located.change(&mut patch, source, &chosen, value)?;
            *(if value.is_some() {
                &mut report.set
            } else {
                &mut report.removed
            }) += changed;
        }
        Ok((patch, report))
    }

    /// The positions of the solutions that meet the conditions.
    fn choose(&self, source: &Source<'_>) -> Vec<usize> {
        let runtime = self.runtime.unwrap_or(source.view.header.format);
        let mut chosen = Vec::from_iter(0..source.solutions.len());
        for condition in &self.conditions {
            let located = Located::of(&condition.key, source);
            let wanted = condition.digest(source.root().dialect(), logic::digest::node);
            let built_in = located
                .field()
                .and_then(|field| field.defaults.nearest(runtime));
            let shared = located.shared(source).map(logic::digest::node);
            let shared = shared.or(built_in.copied().map(logic::digest::literal));
            chosen.retain(|&position| {
                let own = below(source.solutions[position], &located.names);
                let own = own
                    .filter(|_| !located.is_of_file())
                    .map(logic::digest::node);
                own.or(shared).or(Some(logic::digest::ABSENT)) == wanted
            });
        }
        chosen
    }
}

fn below<'d>(map: Node<'d>, names: &[&str]) -> Option<Node<'d>> {
    names.iter().try_fold(map, |map, name| map.get(name))
}

fn field(scope: &'static Scope, name: &str) -> Option<&'static Field> {
    scope.find(name).map(|index| &scope.fields[index])
}

impl<'k> Located<'k> {
    /// A name alone is a solution's if it can be, else the problem type's, else the header's.
    fn of(key: &'k KeyPath, source: &Source<'_>) -> Self {
        let own = source.view.solution_keys();
        let problem = match source.is_tensile() {
            true => TensileProblemType::scope(),
            false => ProblemType::scope(),
        };
        let mut names = Vec::from_iter(key.0.iter().map(String::as_str));
        let mut part = None;
        if let [name] = names[..]
            && own.find(name).is_none()
            && source.solutions.iter().all(|each| each.get(name).is_none())
        {
            if problem.find(name).is_some() || source.problem_type.get(name).is_some() {
                names.insert(0, Solution::ProblemType.field().name);
            } else {
                part = LogicDict::scope().find(name);
            }
        }
        let scope = match names[..] {
            _ if part.is_some() => None,
            [outer, _] if outer == Solution::ProblemType.field().name => Some(problem),
            [outer, _] => field(own, outer).and_then(|outer| outer.shape.scope),
            _ => Some(own),
        };
        Self { names, part, scope }
    }

    fn field(&self) -> Option<&'static Field> {
        field(self.scope?, self.names.last()?)
    }

    fn is_known(&self, source: &Source<'_>, overlay: &Overlay) -> bool {
        let is_stated = |&solution| below(solution, &self.names).is_some();
        let overlaid = || overlay.find(self.scope?, self.names.last()?);
        self.field().is_some()
            || overlaid().is_some()
            || self.shared(source).is_some()
            || source.solutions.iter().any(is_stated)
    }

    fn is_of_problem(&self) -> bool {
        matches!(self.names[..], [outer, _] if outer == Solution::ProblemType.field().name)
    }

    fn is_of_file(&self) -> bool {
        self.part.is_some() || self.is_of_problem()
    }

    /// The value that the file states for all of its solutions.
    fn shared<'d>(&self, source: &Source<'d>) -> Option<Node<'d>> {
        match self.part {
            Some(part) if part == LogicDict::LibraryType.index() => source.table.name,
            Some(part) => source.logic.parts.node_at(part),
            None if self.is_of_problem() => source.problem_type.get(self.names[1]),
            None => below(source.view.defaults.as_ref()?.map(), &self.names),
        }
    }

    fn check(
        &self,
        key: &KeyPath,
        is_set: bool,
        is_whole_file: bool,
        source: &Source<'_>,
    ) -> Result<(), yaml::Error> {
        let is_plain_part = |part| Header::has_part(part) || part == LogicDict::LibraryType.index();
        let fault = match self.part {
            _ if self.is_of_file() && !is_whole_file => {
                "belongs to the whole file, but only some of its solutions meet the conditions"
            }
            Some(part) if !is_plain_part(part) => {
                "is neither a parameter nor a value of the header"
            }
            Some(_) if !is_set => "is a part of the header, which cannot be removed",
            Some(_) if self.shared(source).is_none() => "is not in this file's header",
            _ if !is_set && self.field().is_some_and(|field| field.required) => "is required",
            _ if is_set && self.names == [Solution::SolutionIndex.field().name] => {
                "must be each solution's position"
            }
            _ => return Ok(()),
        };
        Err(source.root().error(format!("`{key}` {fault}")))
    }

    /// Gives the number of places that change.
    fn change(
        &self,
        patch: &mut Patch<'k>,
        source: &Source<'_>,
        chosen: &[usize],
        value: Value<'_>,
    ) -> Result<usize, yaml::Error> {
        let (root, shared) = (source.root(), self.shared(source));
        let is_right = |node| value.is_some_and(|(_, wanted)| Some(digest(node)) == wanted);
        if let (Some(_), Some(old), Some((text, _))) = (self.part, shared, value) {
            if !is_right(old) {
                let (holder, position) = patch.around(root, old);
                holder.replace(position, Piece::Text(text.to_owned()));
            }
            return Ok(usize::from(!is_right(old)));
        }
        let mut changed = 0;
        let mut is_inherited = shared.is_some_and(is_right);
        if self.is_of_problem() {
            let map = source.problem_type;
            changed += write(patch.of(root, map), map, &self.names[1..], value, true);
        } else if let Some(defaults) = &source.view.defaults
            && shared.is_some()
            && chosen.len() == source.solutions.len()
        {
            let map = defaults.map();
            changed += write(patch.of(root, map), map, &self.names, value, true);
            is_inherited = true;
        }
        let solutions = patch.of(root, source.solution_list()?);
        for &position in chosen {
            let map = source.solutions[position];
            let adds = match self.is_of_problem() {
                true => (map.get(self.names[0])).is_some_and(|copy| copy.entries().is_some()),
                false => !is_inherited,
            };
            changed += write(solutions.within(position), map, &self.names, value, adds);
        }
        Ok(changed)
    }
}

/// Sets or removes the key at `names` below `map`, and gives the number of places that change.
fn write<'d>(
    patch: &mut Patch<'d>,
    map: Node<'_>,
    names: &[&'d str],
    value: Value<'_>,
    adds: bool,
) -> usize {
    let stated = Vec::from_iter(named(map, names[0]));
    if let Some((text, _)) = value.filter(|_| adds && stated.is_empty()) {
        let text = Piece::Text(text.to_owned());
        let nest = |inner, &name| Piece::Map(vec![Entry::new(name, inner)]);
        patch.set(
            map,
            Entry::new(names[0], names[1..].iter().rfold(text, nest)),
        );
        return 1;
    }
    let mut changed = 0;
    for (position, old) in stated {
        match (&names[1..], value) {
            ([], None) => patch.remove(position),
            ([], Some((_, wanted))) if Some(digest(old)) == wanted => continue,
            ([], Some((text, _))) => patch.replace(position, Piece::Text(text.to_owned())),
            (inner, _) => {
                changed += write(patch.within(position), old, inner, value, adds);
                continue;
            }
        }
        changed += 1;
    }
    changed
}
