//! The flat tree that both readers build.

use std::ops::Range;

use super::shared::Tables;
use super::{Dialect, Error, Node, general, scanner, unmarked};

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// The bytes from `start` up to `end`, which [`MAX_BYTES`](super::MAX_BYTES) keeps in 32 bits.
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    /// The offset of the first byte.
    #[inline]
    pub fn start(self) -> usize {
        self.start as usize
    }

    /// The offset after the last byte.
    #[inline]
    pub fn end(self) -> usize {
        self.end as usize
    }

    /// The span `bytes` further on.
    #[inline]
    #[must_use]
    pub fn shifted(self, bytes: usize) -> Self {
        Self::new(self.start() + bytes, self.end() + bytes)
    }

    /// The span as a range to slice with.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Plain,
    /// A plain scalar that every loader takes for the int in its `link`, as it does most values.
    Int,
    /// The same for a bool.
    Bool,
    /// Quoted, or a block scalar.
    Quoted,
    List,
    Map,
    Alias,
    /// An alias whose anchor is not in this file.
    UnresolvedAlias,
    /// No node, but the first slot of a map that shares nodes. Its link is the map's index in
    /// `shared.maps`.
    Table,
}

/// What is special about a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Plain,
    /// It has a `<<` key.
    Merges,
    /// Its slots only hold the entries that differ from those of the item before it.
    Shares,
}

/// One node. A collection is followed by its children; a map's alternate keys and values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub span: Span,
    /// A collection: the number of its descendants. An alias: its target. A scalar: 0, or one more
    /// than its index in `decoded`. An int or a bool: its value.
    pub link: u32,
    pub kind: Kind,
    pub anchored: bool,
    pub form: Form,
    pub tag: Tag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    None,
    Str,
    Float,
    Other,
}

impl Slot {
    #[inline]
    pub fn new(kind: Kind, span: Span) -> Self {
        Self {
            span,
            link: 0,
            kind,
            anchored: false,
            form: Form::Plain,
            tag: Tag::None,
        }
    }

    /// A scalar without quotes and tag that is written as `source`.
    #[inline(always)]
    pub fn plain(source: &[u8], span: Span) -> Self {
        let (kind, link) = match source {
            [only @ b'0'..=b'9'] => (Kind::Int, u32::from(only - b'0')),
            b"false" => (Kind::Bool, 0),
            b"true" => (Kind::Bool, 1),
            b"-1" => (Kind::Int, (-1_i32).cast_unsigned()),
            [b'1'..=b'9', ..] => match leading_number(source) {
                (value, digits) if digits == source.len() => (Kind::Int, value),
                _ => (Kind::Plain, 0),
            },
            _ => (Kind::Plain, 0),
        };
        Self {
            link,
            ..Self::new(kind, span)
        }
    }

    /// Whether this is a scalar without quotes.
    #[inline]
    pub fn is_plain(&self) -> bool {
        matches!(self.kind, Kind::Plain | Kind::Int | Kind::Bool)
    }

    /// How many slots the node takes, with its descendants.
    #[inline]
    pub fn extent(&self) -> u32 {
        if matches!(self.kind, Kind::List | Kind::Map) {
            self.link + 1
        } else {
            1
        }
    }
}

/// The value of the digits that `bytes` begin with, as many as always fit an `i32`, and their count.
#[inline(always)]
pub(super) fn leading_number(bytes: &[u8]) -> (u32, usize) {
    let digits = bytes
        .iter()
        .take(9)
        .take_while(|byte| byte.is_ascii_digit());
    digits.fold((0, 0), |(value, count), digit| {
        (value * 10 + u32::from(digit - b'0'), count + 1)
    })
}

#[derive(Debug, Default)]
pub(super) struct Tree {
    pub slots: Vec<Slot>,
    /// The text of scalars that differs from their bytes.
    pub decoded: Vec<String>,
    /// Where each alias stands, and whether its anchor was found.
    pub aliases: Vec<(Span, bool)>,
    /// Where each key begins that is a list or a map.
    pub collection_keys: Vec<Span>,
    pub shared: Tables,
}

impl Tree {
    /// Ends the block collection at `index`, which has no brackets: it spans its children.
    #[inline]
    pub fn close_block(&mut self, index: usize, last_child: usize) {
        let span = Span::new(
            self.slots[index + 1].span.start(),
            self.slots[last_child].span.end(),
        );
        self.close(index, span);
    }

    #[inline]
    pub fn close(&mut self, index: usize, span: Span) {
        self.slots[index].link = (self.slots.len() - index - 1) as u32;
        self.slots[index].span = span;
    }
}

/// The YAML documents of one text.
#[derive(Debug)]
pub struct Document<'t> {
    pub(super) text: &'t str,
    pub(super) tree: Tree,
    pub(super) dialect: Dialect,
}

/// Documents are equal if their nodes are, whether or not those are shared.
impl PartialEq for Document<'_> {
    fn eq(&self, other: &Self) -> bool {
        let (own, others) = (&self.tree, &other.tree);
        (self.text, self.dialect) == (other.text, other.dialect)
            && (&own.aliases, &own.collection_keys) == (&others.aliases, &others.collection_keys)
            && Node::are_same(self.roots(), other.roots())
    }
}

impl<'t> Document<'t> {
    /// Reads all of `text`, which is at most [`MAX_BYTES`](super::MAX_BYTES) long.
    pub fn parse(text: &'t str) -> Result<Self, Error> {
        Self::parse_part(text, Span::new(0, text.len()))
    }

    /// Reads whole lines out of `text`. Spans count from the start of `text`.
    pub fn parse_part(text: &'t str, part: Span) -> Result<Self, Error> {
        Self::scan(text, part).map_or_else(|| Self::parse_generally(text, part), Ok)
    }

    /// Reads with the scanner alone; `None` where it is not sure.
    pub fn scan(text: &'t str, part: Span) -> Option<Self> {
        let tree = scanner::scan(&text[..part.end()], content_start(text, part))?;
        Some(Self {
            text,
            tree,
            dialect: Dialect::PyYaml,
        })
    }

    /// Reads with the general parser alone.
    pub fn parse_generally(text: &'t str, part: Span) -> Result<Self, Error> {
        let tree = general::parse(&text[..part.end()], content_start(text, part))?;
        Ok(Self {
            text,
            tree,
            dialect: Dialect::PyYaml,
        })
    }

    /// Types scalars as `dialect` does, instead of as PyYAML.
    #[must_use]
    pub fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &'t str {
        self.text
    }

    /// The root of each document.
    pub fn roots(&self) -> super::Items<'_> {
        super::Items::of(self)
    }

    /// The root of the first document, unless the text holds none.
    pub fn root(&self) -> Option<Node<'_>> {
        self.roots().next()
    }

    /// Where each alias stands, and whether its anchor is in this file.
    pub fn aliases(&self) -> impl Iterator<Item = (Span, bool)> {
        self.tree.aliases.iter().copied()
    }

    /// How many entries of maps were not scanned, for they repeat those of the item before.
    pub fn repeated_entries(&self) -> usize {
        self.tree.shared.entries.len() - self.tree.shared.scanned.len()
    }

    /// Where each key begins that is a list or a map.
    pub(crate) fn collection_keys(&self) -> impl Iterator<Item = Span> {
        self.tree.collection_keys.iter().copied()
    }
}

fn content_start(text: &str, part: Span) -> usize {
    if part.start() > 0 {
        return part.start();
    }
    part.end() - unmarked(&text[part.range()]).len()
}
