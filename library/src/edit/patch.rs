//! Changes to a tree that was read, which leave the rest of its text as it is.

use std::collections::{BTreeMap, HashMap, HashSet};

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Keys, Role};

use super::meaning::digest;
use super::piece::{Entry, Piece};
use super::rows::Row;

/// What happens to the members of one list or map, each known by its position as written.
#[derive(Clone, Default)]
pub(super) struct Patch<'d> {
    pub changes: BTreeMap<usize, Change<'d>>,
    /// Each goes before the member at its position.
    pub added: BTreeMap<usize, Vec<Member<'d>>>,
    /// Comments to write above members.
    pub remarks: Vec<(usize, &'d str)>,
}

#[derive(Clone)]
pub(super) enum Change<'d> {
    Remove,
    Replace(Piece<'d>),
    Within(Patch<'d>),
}

#[derive(Clone)]
pub(super) enum Member<'d> {
    Entry(Entry<'d>),
    Item(Piece<'d>),
    Row(Row<'d>),
}

/// The members of a list or a map as written; only the latter have keys.
pub(super) fn members(node: Node<'_>) -> impl Iterator<Item = (Option<Node<'_>>, Node<'_>)> {
    let entries = node.entries().into_iter().flatten();
    let items = node.items().into_iter().flatten();
    entries
        .map(|(key, value)| (Some(key), value))
        .chain(items.map(|item| (None, item)))
}

/// The positions and values of a key, which may be repeated.
pub(super) fn named<'d>(map: Node<'d>, name: &str) -> impl Iterator<Item = (usize, Node<'d>)> {
    let entries = map.entries().into_iter().flatten().enumerate();
    entries.filter_map(move |(at, (key, value))| (key.text() == Some(name)).then_some((at, value)))
}

impl<'d> Member<'d> {
    pub fn value(&self) -> Piece<'d> {
        match self {
            Self::Entry(entry) => entry.value.clone(),
            Self::Item(item) => item.clone(),
            Self::Row(row) => Piece::List(row.pieces()),
        }
    }
}

impl<'d> Patch<'d> {
    pub fn is_empty(&self) -> bool {
        let is_idle = |change: &Change<'_>| matches!(change, Change::Within(all) if all.is_empty());
        self.added.is_empty() && self.remarks.is_empty() && self.changes.values().all(is_idle)
    }

    pub fn remove(&mut self, position: usize) {
        self.changes.insert(position, Change::Remove);
    }

    pub fn replace(&mut self, position: usize, value: Piece<'d>) {
        self.changes.insert(position, Change::Replace(value));
    }

    pub fn add(&mut self, before: usize, member: Member<'d>) {
        self.added.entry(before).or_default().push(member);
    }

    /// The patch of one member, in place of any other change to it.
    pub fn within(&mut self, position: usize) -> &mut Self {
        let change = self.changes.entry(position).or_insert(Change::Remove);
        if !matches!(change, Change::Within(_)) {
            *change = Change::Within(Self::default());
        }
        match change {
            Change::Within(patch) => patch,
            _ => unreachable!("it was just made one"),
        }
    }

    /// The patch of the collection that holds `part`, which is at any depth below `node`, and
    /// the position of `part` in it.
    pub fn around(&mut self, node: Node<'_>, part: Node<'_>) -> (&mut Self, usize) {
        let mut path = path_to(node, part).unwrap_or_default();
        let last = path.pop().unwrap_or_default();
        (path.into_iter().fold(self, Self::within), last)
    }

    /// The patch of `part`, which is at any depth below `node`.
    pub fn of(&mut self, node: Node<'_>, part: Node<'_>) -> &mut Self {
        let (holder, position) = self.around(node, part);
        holder.within(position)
    }

    /// Gives a key of `map` this value. A new key goes where upstream's writer would put it.
    pub fn set(&mut self, map: Node<'_>, entry: Entry<'d>) {
        let stated = Vec::from_iter(named(map, entry.name));
        if stated.is_empty() {
            let place = self.added.entry(place_for(map, entry.name)).or_default();
            // Several keys may be set in one map that is new.
            for earlier in place.iter_mut() {
                if let Member::Entry(Entry {
                    name,
                    value: Piece::Map(all),
                    ..
                }) = earlier
                    && *name == entry.name
                {
                    return all.extend(entry.value.as_map().unwrap_or_default());
                }
            }
            let is_before =
                |each: &Member<'_>| matches!(each, Member::Entry(each) if each.name < entry.name);
            return place.insert(place.partition_point(is_before), Member::Entry(entry));
        }
        for (position, value) in stated {
            self.turn(position, value, &entry.value);
        }
    }

    pub fn unset(&mut self, map: Node<'_>, name: &str) {
        named(map, name).for_each(|(position, _)| self.remove(position));
    }

    /// Sets each key that has an entry, and removes the others.
    pub fn write(&mut self, map: Node<'_>, keys: Vec<(&str, Option<Entry<'d>>)>) {
        for (name, entry) in keys {
            match entry {
                Some(entry) => self.set(map, entry),
                None => self.unset(map, name),
            }
        }
    }

    /// Makes the member `old` at `position` mean `wanted`, by changing as little as can be.
    pub fn turn(&mut self, position: usize, old: Node<'_>, wanted: &Piece<'d>) {
        if is_same(&Piece::Read(old), wanted) {
            return;
        }
        if let (Some(keys), Some(entries)) = (old.entries(), wanted.as_map()) {
            let values: HashMap<_, _> = entries
                .iter()
                .map(|each| (each.name, &each.value))
                .collect();
            let (patch, mut stated) = (self.within(position), HashSet::new());
            for (position, (key, value)) in keys.enumerate() {
                stated.extend(key.text());
                match key.text().and_then(|name| values.get(name)) {
                    Some(wanted) => patch.turn(position, value, wanted),
                    None => patch.remove(position),
                }
            }
            let added = entries.iter().filter(|entry| !stated.contains(entry.name));
            return added.for_each(|entry| patch.set(old, entry.clone()));
        }
        match (old.items(), wanted.as_list()) {
            (Some(items), Some(wanted)) if items.clone().count() == wanted.len() => {
                let patch = self.within(position);
                for (position, (item, wanted)) in items.zip(&wanted).enumerate() {
                    patch.turn(position, item, wanted);
                }
            }
            _ => self.replace(position, wanted.clone()),
        }
    }

    /// Makes the row at `position` of a table name the solution at `winner`.
    pub fn point(&mut self, position: usize, row: &Row<'_>, winner: usize) {
        let text = winner.to_string();
        if row.parts().1[0].source() != text {
            let halves = self.within(position);
            halves.within(1).replace(0, Piece::Text(text));
        }
    }

    /// Gives a solution that states an index this one.
    pub fn renumber(&mut self, solution: Node<'_>, index: usize) {
        for (position, old) in named(solution, Solution::SolutionIndex.field().name) {
            self.turn(position, old, &Piece::Text(index.to_string()));
        }
    }

    /// Whether `new` means `old` with these changes. Equal text does, unless aliases lead out of it.
    pub fn gave(&self, old: Node<'_>, new: Node<'_>, has_aliases: bool) -> bool {
        let mut found = members(new).peekable();
        let mut olds = members(old);
        let mut changes = self.changes.iter().peekable();
        for position in 0.. {
            for member in self.added.get(&position).into_iter().flatten() {
                let name = match member {
                    Member::Entry(entry) => Some(entry.name),
                    _ => None,
                };
                let is_it = |&(key, value): &(Option<Node<'_>>, Node<'_>)| {
                    key.and_then(Node::text) == name
                        && is_same(&member.value(), &Piece::Read(value))
                };
                if found.next_if(is_it).is_none() {
                    return false;
                }
            }
            let Some((key, old)) = olds.next() else { break };
            let change = changes.next_if(|(at, _)| **at == position);
            if let Some((_, Change::Remove)) = change {
                continue;
            }
            let Some((new_key, new)) = found.next() else {
                return false;
            };
            let is_right = match change {
                Some((_, Change::Replace(value))) => is_same(value, &Piece::Read(new)),
                Some((_, Change::Within(patch))) => patch.gave(old, new, has_aliases),
                _ => (!has_aliases && old.source() == new.source()) || digest(old) == digest(new),
            };
            if !is_right || key.and_then(Node::text) != new_key.and_then(Node::text) {
                return false;
            }
        }
        found.next().is_none()
    }
}

/// The positions that lead down to `part`. A block list spans no more than its only item.
fn path_to(node: Node<'_>, part: Node<'_>) -> Option<Vec<usize>> {
    let wanted = part.span();
    members(node).enumerate().find_map(|(position, (_, each))| {
        let span = each.span();
        let mut path = if span == wanted && each.value_type() == part.value_type() {
            Vec::new()
        } else if span.start() <= wanted.start() && wanted.end() <= span.end() {
            path_to(each, part)?
        } else {
            return None;
        };
        path.insert(0, position);
        Some(path)
    })
}

/// Whether this key only names or numbers a solution.
pub(super) fn is_label(name: &str) -> bool {
    let scope = Solution::scope();
    scope
        .find(name)
        .is_some_and(|index| scope.fields[index].role == Role::Label)
}

/// After the last key that sorts before it, and after the labels that a solution may begin with.
fn place_for(map: Node<'_>, name: &str) -> usize {
    let keys = Vec::from_iter(members(map).map(|(key, _)| key.and_then(Node::text).unwrap_or("")));
    let after = keys.iter().rposition(|&key| key < name).map(|at| at + 1);
    after.unwrap_or_else(|| keys.iter().take_while(|key| is_label(key)).count())
}

/// Whether two values are read alike, types included.
pub(super) fn is_same(a: &Piece<'_>, b: &Piece<'_>) -> bool {
    match (a, b) {
        (Piece::Read(a), Piece::Read(b)) => {
            let is_scalar = a.text().is_some() && b.text().is_some();
            (is_scalar && a.source() == b.source()) || digest(*a) == digest(*b)
        }
        (Piece::Text(text), other) | (other, Piece::Text(text)) => other.is_written_as(text),
        _ => match (a.as_list(), b.as_list(), a.as_map(), b.as_map()) {
            (Some(a), Some(b), ..) => {
                a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| is_same(a, b))
            }
            (.., Some(a), Some(b)) => {
                let b: HashMap<_, _> = b.iter().map(|each| (each.name, &each.value)).collect();
                let agrees = |a: &Entry<'_>| b.get(a.name).is_some_and(|b| is_same(&a.value, b));
                a.len() == b.len() && a.iter().all(agrees)
            }
            _ => false,
        },
    }
}
