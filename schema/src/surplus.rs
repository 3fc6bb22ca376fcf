//! The parts of a logic file that no reader takes, so that a build or an edit would lose them.

use std::collections::HashSet;

use crate::keys::LogicDict;
use crate::logic_file::most_items;
use crate::yaml::{Document, Error, Node, Span};
use crate::{Family, File, family};

/// A part of a logic file that is no part of its logic.
#[derive(Clone, Copy)]
pub enum Surplus<'d> {
    /// A YAML document after the first.
    Document(Node<'d>),
    /// The item of a list at which another logic file begins.
    JoinedList(Node<'d>),
    /// The key of a dict at which another logic file begins.
    JoinedDict(Node<'d>),
    /// The first item after the last that has a meaning, whose number comes with it.
    Items(Node<'d>, usize),
    /// A list or a mapping that stands as a key, which makes its entry nameless.
    CollectionKey(Span),
}

impl Surplus<'_> {
    fn error(self) -> Error {
        match self {
            Self::Document(root) => root.error("a logic file holds one document"),
            Self::JoinedList(start) | Self::JoinedDict(start) => start.error(
                "a second logic file begins here; split the two, and join them with `gemmsmith merge`",
            ),
            Self::Items(first, last) => first.error(format!("a logic list has no items after the {last}th")),
            Self::CollectionKey(span) => Error::new(span, "a key of logic must be a name"),
        }
    }
}

impl File<'_> {
    /// What a logic file holds besides its logic.
    pub fn surplus(&self) -> impl Iterator<Item = Surplus<'_>> {
        let mut roots = self.roots();
        let of_first = roots
            .next()
            .and_then(|root| in_list(root).or_else(|| in_dict(root)));
        let keys = self.parts.iter().flat_map(Document::collection_keys);
        of_first
            .into_iter()
            .chain(roots.map(Surplus::Document))
            .chain(keys.map(Surplus::CollectionKey))
    }

    /// Refuses logic that has a [`Surplus`], or an alias without an anchor.
    pub fn require_one_whole_document(&self) -> Result<(), Error> {
        let surplus = self.surplus().next().map(Surplus::error);
        surplus.or(self.dangling_alias()).map_or(Ok(()), Err)
    }
}

fn in_list(root: Node<'_>) -> Option<Surplus<'_>> {
    let items = root.items()?;
    let version = LogicDict::MinimumRequiredVersion.field().name;
    // It comes before the 13th item where the first file was cut short.
    let start = items
        .clone()
        .skip(1)
        .find(|item| item.get(version).is_some());
    let extra = || {
        items.clone().nth(most_items(Family::TensileLite))?;
        let last = most_items(family::of_logic(root));
        let first = items.skip(last).find(|item| !item.is_null())?;
        Some(Surplus::Items(first, last))
    };
    start.map(Surplus::JoinedList).or_else(extra)
}

/// Any key may be repeated by a slip, but two lists of solutions are two files.
fn in_dict(root: Node<'_>) -> Option<Surplus<'_>> {
    let mut keys = root.entries()?.map(|(key, _)| key);
    let solutions = Some(LogicDict::Solutions.field().name);
    keys.clone().filter(|key| key.text() == solutions).nth(1)?;
    let mut seen = HashSet::new();
    keys.find(|key| !seen.insert(key.text()))
        .map(Surplus::JoinedDict)
}
