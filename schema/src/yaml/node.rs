//! Walking a document.

use std::fmt;

use super::document::{Form, Kind, Slot, Tag};
use super::{Dialect, Document, Entry, Error, Scalar, Shared, Span};
use crate::Type;

/// A scalar, list or map of a document. An alias stands for its anchor's node.
#[derive(Clone, Copy)]
pub struct Node<'d> {
    document: &'d Document<'d>,
    index: u32,
    /// How far its text lies after its slot's, where it repeats an earlier node.
    shift: u32,
}

impl<'d> Node<'d> {
    #[inline(always)]
    fn at(document: &'d Document<'d>, index: u32, shift: u32) -> Self {
        let slot = &document.tree.slots[index as usize];
        Self {
            document,
            index: if slot.kind == Kind::Alias {
                slot.link
            } else {
                index
            },
            shift,
        }
    }

    #[inline(always)]
    fn slot(self) -> &'d Slot {
        &self.document.tree.slots[self.index as usize]
    }

    /// A handle from which [`Self::sibling`] gives this node back, unless its map shares nodes; never 0.
    #[inline]
    pub(crate) fn handle(self) -> u32 {
        self.index + 1
    }

    #[inline]
    pub(crate) fn sibling(self, handle: u32) -> Self {
        Self {
            index: handle - 1,
            ..self
        }
    }

    /// The node's bytes, with quotes and brackets but without anchor and tag.
    #[inline]
    pub fn span(self) -> Span {
        self.slot().span.shifted(self.shift as usize)
    }

    /// The node as it is written.
    pub fn source(self) -> &'d str {
        &self.document.text[self.span().range()]
    }

    /// The whole text that the node's span refers to.
    pub fn document_text(self) -> &'d str {
        self.document.text
    }

    /// How this document types its scalars.
    #[inline]
    pub fn dialect(self) -> Dialect {
        self.document.dialect
    }

    /// A scalar's text, whatever its type.
    #[inline(always)]
    pub fn text(self) -> Option<&'d str> {
        // The bytes that it repeats will do.
        let slot = self.slot();
        match (slot.kind, slot.link) {
            (Kind::Plain, 0) | (Kind::Int | Kind::Bool, _) => {
                Some(&self.document.text[slot.span.range()])
            }
            (Kind::Quoted, 0) => {
                Some(&self.document.text[slot.span.start() + 1..slot.span.end() - 1])
            }
            (Kind::Plain | Kind::Quoted, link) => {
                Some(&self.document.tree.decoded[link as usize - 1])
            }
            _ => None,
        }
    }

    /// A scalar's value.
    #[inline(always)]
    pub fn scalar(self) -> Option<Scalar<'d>> {
        self.scalar_in(self.dialect())
    }

    /// A scalar's value as another loader would read it.
    #[inline(always)]
    pub fn scalar_in(self, dialect: Dialect) -> Option<Scalar<'d>> {
        self.common_scalar().or_else(|| self.other_scalar(dialect))
    }

    /// The value of a bool or a small int that is spelt so that all loaders agree on it.
    #[inline(always)]
    fn common_scalar(self) -> Option<Scalar<'d>> {
        let slot = self.slot();
        match slot.kind {
            Kind::Int => Some(Scalar::Int(slot.link.cast_signed().into())),
            Kind::Bool => Some(Scalar::Bool(slot.link != 0)),
            _ => None,
        }
    }

    /// The value of a small int, or of a bool as 0 or 1, if all loaders agree on its spelling.
    #[inline(always)]
    pub fn common_int(self) -> Option<i64> {
        let slot = self.slot();
        matches!(slot.kind, Kind::Int | Kind::Bool).then(|| slot.link.cast_signed().into())
    }

    fn other_scalar(self, dialect: Dialect) -> Option<Scalar<'d>> {
        let (text, slot) = (self.text()?, self.slot());
        if slot.kind == Kind::Plain && slot.tag == Tag::None {
            return Some(dialect.plain(text));
        }
        Some(self.quoted_or_tagged(text, dialect))
    }

    fn quoted_or_tagged(self, text: &'d str, dialect: Dialect) -> Scalar<'d> {
        let slot = self.slot();
        match slot.tag {
            _ if slot.tag == Tag::None || dialect == Dialect::Build => {
                if slot.kind == Kind::Plain {
                    dialect.plain(text)
                } else {
                    dialect.quoted(text)
                }
            }
            Tag::Str => Scalar::Str(text),
            Tag::Float => text
                .parse()
                .map_or_else(|_| dialect.plain(text), Scalar::Float),
            _ => dialect.plain(text),
        }
    }

    /// The node's type; `None` for an alias whose anchor is in another file.
    #[inline(always)]
    pub fn value_type(self) -> Option<Type> {
        match self.slot().kind {
            Kind::List => Some(Type::List),
            Kind::Map => Some(Type::Map),
            Kind::Int => Some(Type::Int),
            Kind::Bool => Some(Type::Bool),
            _ => self.scalar().map(Scalar::value_type),
        }
    }

    /// Whether this is null.
    #[inline]
    pub fn is_null(self) -> bool {
        // The first byte rules most values out, without typing them.
        let may_be = |text: &str| matches!(text.as_bytes(), [] | [b'n' | b'N' | b'~', ..]);
        self.common_int().is_none()
            && self.text().is_some_and(may_be)
            && self.scalar() == Some(Scalar::Null)
    }

    /// Whether Python takes the value for true: anything but null, zero and what is empty.
    pub fn is_truthy(self) -> bool {
        match self.scalar() {
            Some(Scalar::Null | Scalar::Bool(false) | Scalar::Int(0) | Scalar::Str("")) => false,
            Some(value) => value != Scalar::Float(0.0),
            None => self.slot().extent() > 1,
        }
    }

    /// Whether this is a quoted or a block scalar.
    pub fn is_quoted(self) -> bool {
        self.slot().kind == Kind::Quoted
    }

    /// Whether replacing the node's bytes changes this value and nothing else: it has no anchor
    /// that other values share, no tag that overrides its type, and no escapes or line breaks.
    pub fn is_rewritable(self) -> bool {
        let slot = self.slot();
        matches!(
            (slot.kind, slot.link),
            (Kind::Plain | Kind::Quoted, 0) | (Kind::Int | Kind::Bool, _)
        ) && !slot.anchored
            && slot.tag == Tag::None
    }

    /// A list's items.
    #[inline]
    pub fn items(self) -> Option<Items<'d>> {
        (self.slot().kind == Kind::List).then(|| self.children())
    }

    /// The items of `list`; none if it is absent or no list.
    #[inline]
    pub fn items_of(list: Option<Self>) -> impl Iterator<Item = Self> + Clone {
        // `flatten` stands out in profiles of the rules on rows.
        let mut items = list.and_then(Self::items);
        std::iter::from_fn(move || items.as_mut()?.next())
    }

    /// A map's keys and values as written, repeats and merge keys included.
    #[inline]
    pub fn entries(self) -> Option<Entries<'d>> {
        (self.slot().kind == Kind::Map).then(|| {
            let (mut own, shared) = (self.children(), self.shared_entries());
            if !shared.is_empty() {
                own.next = own.end;
            }
            Entries {
                own,
                shared: shared.iter(),
            }
        })
    }

    /// As [`Self::entries`], unless the map has a merge key.
    #[inline]
    pub(crate) fn unmerged_entries(self) -> Option<Entries<'d>> {
        self.entries().filter(|_| self.slot().form != Form::Merges)
    }

    /// Whether this is the item right after `other`.
    #[inline]
    pub(crate) fn follows(self, other: Self) -> bool {
        std::ptr::eq(self.document, other.document)
            && other.index + other.slot().extent() == self.index
    }

    /// This map, if it shares nodes with the item before it.
    #[inline]
    pub(crate) fn shared(self) -> Option<Shared<'d>> {
        let tree = &self.document.tree;
        (self.slot().form == Form::Shares).then(|| {
            let table = &tree.shared.maps[tree.slots[self.index as usize + 1].link as usize];
            Shared {
                node: self,
                entries: &tree.shared.entries[table.entries.clone()],
                scanned: &tree.shared.scanned[table.scanned.clone()],
                has_same_keys: table.has_same_keys,
            }
        })
    }

    /// The entries of [`Self::shared`], or none.
    #[inline]
    pub(crate) fn shared_entries(self) -> &'d [Entry] {
        self.shared().map_or(&[], |shared| shared.entries)
    }

    /// The key and the value of one of those.
    #[inline(always)]
    pub(crate) fn entry(self, entry: Entry) -> (Self, Self) {
        Self::entry_in(self.document, entry)
    }

    #[inline(always)]
    fn entry_in(document: &'d Document<'d>, Entry { key, start }: Entry) -> (Self, Self) {
        let shift = start - document.tree.slots[key as usize].span.start() as u32;
        let value = Self::at(document, key + 1, shift);
        (
            Self {
                index: key,
                ..value
            },
            value,
        )
    }

    /// Whether the two are nodes of the same kinds and values at the same places.
    pub(super) fn are_same(
        mut own: impl Iterator<Item = Self>,
        mut others: impl Iterator<Item = Self>,
    ) -> bool {
        let is_same = |own: Self, other: Self| {
            let marks = |node: Self| {
                let slot = node.slot();
                let form = (
                    slot.kind,
                    slot.anchored,
                    slot.tag,
                    slot.form == Form::Merges,
                );
                (form, node.span(), node.text(), node.common_int())
            };
            marks(own) == marks(other)
                && own.is_rewritable() == other.is_rewritable()
                && Self::are_same(own.below(), other.below())
        };
        own.all(|own| others.next().is_some_and(|other| is_same(own, other)))
            && others.next().is_none()
    }

    fn below(self) -> impl Iterator<Item = Self> {
        let entries = self.entries().into_iter().flatten();
        let items = self.items().into_iter().flatten();
        items.chain(entries.flat_map(<[Self; 2]>::from))
    }

    #[inline]
    fn children(self) -> Items<'d> {
        Items {
            document: self.document,
            next: self.index + 1,
            end: self.index + self.slot().extent(),
            shift: self.shift,
        }
    }

    /// Visits a map's scalar keys with their values, so that the last visit of a key is the one
    /// that counts: maps merged in with `<<` come first.
    #[inline]
    pub fn for_each_entry(self, visit: &mut impl FnMut(&'d str, Node<'d>, Node<'d>)) {
        if self.slot().form == Form::Merges {
            return self.for_each_merged_entry(visit);
        }
        let Some(entries) = self.entries() else {
            return;
        };
        for (key, value) in entries {
            if let Some(name) = key.text() {
                visit(name, key, value);
            }
        }
    }

    #[cold]
    fn for_each_merged_entry(self, mut visit: &mut dyn FnMut(&'d str, Node<'d>, Node<'d>)) {
        let is_merge =
            |(key, _): &(Node<'_>, Node<'_>)| key.text() == Some("<<") && !key.is_quoted();
        let (merges, own): (Vec<_>, Vec<_>) =
            self.entries().into_iter().flatten().partition(is_merge);
        for (_, merged) in merges {
            let maps: Vec<_> = merged
                .items()
                .map_or_else(|| vec![merged], Iterator::collect);
            maps.into_iter()
                .rev()
                .for_each(|map| map.for_each_entry(&mut visit));
        }
        for (key, value) in own {
            if let Some(name) = key.text() {
                visit(name, key, value);
            }
        }
    }

    /// The value of a map's key.
    pub fn get(self, key: &str) -> Option<Node<'d>> {
        let mut found = None;
        self.for_each_entry(&mut |name, _, value| {
            if name == key {
                found = Some(value);
            }
        });
        found
    }

    /// An error at this node.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::new(self.span(), message)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.scalar(), self.items(), self.entries()) {
            (Some(scalar), ..) => scalar.fmt(f),
            (_, Some(items), _) => f.debug_list().entries(items).finish(),
            (.., Some(entries)) => f.debug_map().entries(entries).finish(),
            _ => f.write_str(self.source()),
        }
    }
}

/// The items of a list.
#[derive(Clone)]
pub struct Items<'d> {
    document: &'d Document<'d>,
    next: u32,
    end: u32,
    shift: u32,
}

impl<'d> Items<'d> {
    /// The roots.
    pub(super) fn of(document: &'d Document<'d>) -> Self {
        Self {
            document,
            next: 0,
            end: document.tree.slots.len() as u32,
            shift: 0,
        }
    }
}

impl<'d> Iterator for Items<'d> {
    type Item = Node<'d>;

    #[inline(always)]
    fn next(&mut self) -> Option<Node<'d>> {
        let index = self.next;
        if index >= self.end {
            return None;
        }
        self.next += self.document.tree.slots[index as usize].extent();
        Some(Node::at(self.document, index, self.shift))
    }
}

/// The keys and values of a map.
#[derive(Clone)]
pub struct Entries<'d> {
    /// One of the two is empty.
    own: Items<'d>,
    shared: std::slice::Iter<'d, Entry>,
}

impl<'d> Iterator for Entries<'d> {
    type Item = (Node<'d>, Node<'d>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        match self.shared.next() {
            Some(&entry) => Some(Node::entry_in(self.own.document, entry)),
            None => Some((self.own.next()?, self.own.next()?)),
        }
    }
}
