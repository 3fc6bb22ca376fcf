//! Building the tree from the events of a general YAML parser.

use std::borrow::Cow;
use std::collections::HashMap;

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, StructureStyle};

use super::document::{Form, Kind, Slot, Tag, Tree};
use super::{Error, MAX_ALIASED_NODES, MAX_DEPTH, Span};

/// The most text that is read again for the sake of unspaced comments.
const MAX_REREAD_BYTES: usize = 32 << 20;

/// A long scalar counts as several nodes, since each alias to it has it read again.
const BYTES_PER_NODE: usize = 256;

enum Stop {
    Invalid(Error),
    /// As in `[1]#[1, 2]`, which YAML forbids, upstream's parser accepts, and real configs hold.
    UnspacedComment(Error),
    /// Upstream's parser also accepts a line that begins with a tab, if it is in brackets or quotes.
    LeadingTab(Error),
}

pub(super) fn parse(text: &str, start: usize) -> Result<Tree, Error> {
    let (mut text, mut reread) = (Cow::Borrowed(text), 0);
    loop {
        let error = match build(&text, start) {
            Ok(tree) => return Ok(tree),
            Err(Stop::Invalid(error)) => return Err(error),
            Err(Stop::UnspacedComment(error)) => error,
            Err(Stop::LeadingTab(error)) => return parse_untabbed(&text, start, error),
        };
        let at = error.span.start();
        reread += text.len();
        if reread > MAX_REREAD_BYTES || !text[at..].starts_with('#') {
            return Err(error);
        }
        let length = text[at..].find(['\n', '\r']).unwrap_or(text.len() - at);
        text.to_mut()
            .replace_range(at..at + length, &" ".repeat(length));
    }
}

/// Reads `text` with spaces for the tabs that its lines begin with. `error` stands if one of those
/// lines is outside all brackets and quotes.
fn parse_untabbed(text: &str, start: usize, error: Error) -> Result<Tree, Error> {
    let (mut spaced, mut changed) = (text[..start].to_owned(), Vec::new());
    for line in text[start..].split_inclusive(['\n', '\r']) {
        let content = line.trim_start_matches([' ', '\t']);
        let blanks = &line[..line.len() - content.len()];
        if blanks.contains('\t') && !content.starts_with(['\n', '\r', '#']) {
            changed.push(spaced.len());
        }
        spaced.extend([&blanks.replace('\t', " "), content]);
    }
    if changed.is_empty() {
        return Err(error);
    }
    let tree = parse(&spaced, start).map_err(|_| error.clone())?;
    let is_enclosed = |slot: &&Slot| text[slot.span.start()..].starts_with(['[', '{', '"', '\'']);
    let is_block = |index: usize| {
        let first = tree
            .slots
            .get(index + 1)
            .filter(|_| tree.slots[index].extent() > 1);
        first.is_some_and(|first| first.span.start() == tree.slots[index].span.start())
    };
    let slots = tree.slots.iter().enumerate();
    let own = slots
        .filter(|&(index, _)| !is_block(index))
        .map(|(_, slot)| slot);
    let mut spans = own.filter(is_enclosed).map(|slot| slot.span).peekable();
    for at in changed {
        while spans.next_if(|span| span.end() <= at).is_some() {}
        if spans.peek().is_none_or(|span| span.start() > at) {
            let span = Span::new(at, at);
            return Err(Error { span, ..error });
        }
    }
    Ok(tree)
}

fn build(text: &str, start: usize) -> Result<Tree, Stop> {
    let offset = |marker: &granit_parser::Marker| {
        let within = marker.byte_offset().unwrap_or(marker.index());
        text.floor_char_boundary(start + within)
    };
    let options = granit_parser::options! { emit_unresolved_aliases: true };
    let mut builder = Builder {
        text,
        ..Builder::default()
    };
    for event in Parser::new_from_str_with_options(&text[start..], options) {
        let (event, span) = event.map_err(|cause| {
            let at = offset(cause.marker());
            let error = Error::syntax(Span::new(at, at), cause.info());
            match cause.kind() {
                ErrorKind::CommentNotSeparated => Stop::UnspacedComment(error),
                ErrorKind::InvalidTrailingSingleQuotedScalar
                | ErrorKind::InvalidTrailingDoubleQuotedScalar => Stop::UnspacedComment(error),
                ErrorKind::TabInBlockIndentation | ErrorKind::TabInIndentation => {
                    Stop::LeadingTab(error)
                }
                ErrorKind::RecursionLimitExceeded => Stop::Invalid(too_deep(error.span)),
                _ => Stop::Invalid(error),
            }
        })?;
        builder
            .add(event, Span::new(offset(&span.start), offset(&span.end)))
            .map_err(Stop::Invalid)?;
    }
    Ok(builder.tree)
}

fn too_deep(span: Span) -> Error {
    let message = format!("nesting is deeper than the limit of {MAX_DEPTH} levels");
    Error::limit(span, message)
}

/// How much a node stands for once its aliases are followed.
#[derive(Clone, Copy)]
struct Bulk {
    nodes: u64,
    height: usize,
}

const LEAF: Bulk = Bulk {
    nodes: 1,
    height: 0,
};

struct Open {
    index: usize,
    anchor: usize,
    bracketed: bool,
    children: usize,
    last_child: usize,
    bulk: Bulk,
}

#[derive(Default)]
struct Builder<'t> {
    text: &'t str,
    tree: Tree,
    open: Vec<Open>,
    /// Finished anchored nodes only, so that no alias can lead into its own ancestor.
    anchors: HashMap<usize, (usize, Bulk)>,
    aliased_nodes: u64,
}

impl Builder<'_> {
    fn add(&mut self, event: Event<'_>, span: Span) -> Result<(), Error> {
        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let mut slot = self.scalar(&value, style, span);
                slot.tag = tag.map_or(Tag::None, |tag| match tag.suffix() {
                    "str" => Tag::Str,
                    "float" => Tag::Float,
                    _ => Tag::Other,
                });
                if (slot.kind, slot.link, slot.tag) == (Kind::Plain, 0, Tag::None) {
                    slot = Slot::plain(value.as_bytes(), slot.span);
                }
                let nodes = 1 + (value.len() / BYTES_PER_NODE) as u64;
                self.leaf(slot, anchor_id, Bulk { nodes, ..LEAF });
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            Event::UnresolvedAlias { .. } => {
                self.leaf(Slot::new(Kind::UnresolvedAlias, span), 0, LEAF)
            }
            Event::SequenceStart {
                style, anchor_id, ..
            } => self.open(Kind::List, style, anchor_id, span)?,
            Event::MappingStart {
                style, anchor_id, ..
            } => self.open(Kind::Map, style, anchor_id, span)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.close(span),
            _ => {}
        }
        Ok(())
    }

    fn scalar(&mut self, value: &str, style: ScalarStyle, span: Span) -> Slot {
        let source = self.text.get(span.range()).unwrap_or_default();
        let parent_map = self
            .open
            .last()
            .filter(|open| self.tree.slots[open.index].kind == Kind::Map);
        let plain = matches!(style, ScalarStyle::Plain { .. });
        // An absent value has no bytes of its own: it sits at the end of its key.
        if matches!(style, ScalarStyle::Plain { implicit: true, .. }) || (plain && value.is_empty())
        {
            let key = parent_map
                .filter(|map| map.children % 2 == 1)
                .map(|map| self.tree.slots[map.last_child]);
            let at = key.map_or(span.start(), |key| key.span.end());
            return Slot::new(Kind::Plain, Span::new(at, at));
        }
        if let Some(map) = parent_map.filter(|map| plain && value == "<<" && map.children % 2 == 0)
        {
            self.tree.slots[map.index].form = Form::Merges;
        }
        let mut slot = Slot::new(if plain { Kind::Plain } else { Kind::Quoted }, span);
        let verbatim = match style {
            ScalarStyle::Plain { .. } => source == value,
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => {
                source.get(1..source.len().saturating_sub(1)) == Some(value)
            }
            _ => false,
        };
        if !verbatim {
            self.tree.decoded.push(value.to_owned());
            slot.link = self.tree.decoded.len() as u32;
        }
        slot
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), Error> {
        let Some(&(target, bulk)) = self.anchors.get(&anchor) else {
            return Err(Error::new(span, "this alias stands inside its own anchor"));
        };
        self.aliased_nodes += bulk.nodes;
        if self.aliased_nodes > MAX_ALIASED_NODES {
            return Err(Error::limit(
                span,
                format!("aliases stand for more than the limit of {MAX_ALIASED_NODES} nodes"),
            ));
        }
        self.check_depth(bulk.height, span)?;
        self.leaf(
            Slot {
                link: target as u32,
                ..Slot::new(Kind::Alias, span)
            },
            0,
            bulk,
        );
        Ok(())
    }

    fn check_depth(&self, added: usize, span: Span) -> Result<(), Error> {
        if self.open.len() + added > MAX_DEPTH {
            return Err(too_deep(span));
        }
        Ok(())
    }

    fn leaf(&mut self, slot: Slot, anchor: usize, bulk: Bulk) {
        if matches!(slot.kind, Kind::Alias | Kind::UnresolvedAlias) {
            self.tree
                .aliases
                .push((slot.span, slot.kind == Kind::Alias));
        }
        self.tree.slots.push(slot);
        self.finish(self.tree.slots.len() - 1, anchor, bulk);
    }

    fn open(
        &mut self,
        kind: Kind,
        style: StructureStyle,
        anchor: usize,
        span: Span,
    ) -> Result<(), Error> {
        self.check_depth(1, span)?;
        let index = self.tree.slots.len();
        let source = self.text.get(span.range()).unwrap_or_default();
        let bracketed = style == StructureStyle::Flow
            && source.starts_with(if kind == Kind::List { '[' } else { '{' });
        if self.open.last().is_some_and(|parent| {
            self.tree.slots[parent.index].kind == Kind::Map && parent.children % 2 == 0
        }) {
            self.tree.collection_keys.push(span);
        }
        self.tree.slots.push(Slot::new(kind, span));
        self.open.push(Open {
            index,
            anchor,
            bracketed,
            children: 0,
            last_child: index,
            bulk: LEAF,
        });
        Ok(())
    }

    fn close(&mut self, end: Span) {
        let Some(open) = self.open.pop() else { return };
        if open.bracketed || open.children == 0 {
            let start = self.tree.slots[open.index].span.start();
            let end = self.text.ceil_char_boundary(end.start() + 1);
            self.tree.close(open.index, Span::new(start, end));
        } else {
            self.tree.close_block(open.index, open.last_child);
        }
        self.finish(
            open.index,
            open.anchor,
            Bulk {
                height: open.bulk.height + 1,
                ..open.bulk
            },
        );
    }

    fn finish(&mut self, index: usize, anchor: usize, bulk: Bulk) {
        if anchor != 0 {
            self.tree.slots[index].anchored = true;
            self.anchors.insert(anchor, (index, bulk));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.children += 1;
            parent.last_child = index;
            parent.bulk = Bulk {
                nodes: parent.bulk.nodes + bulk.nodes,
                height: parent.bulk.height.max(bulk.height),
            };
        }
    }
}
