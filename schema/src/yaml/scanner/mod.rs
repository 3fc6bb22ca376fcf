//! The fast reader for regular YAML.
//!
//! It knows block and flow collections, ASCII scalars without escapes, comments, one document's
//! markers, and anchors on short lists. `None` means "not sure", never "invalid": the general parser
//! then decides.

mod line;
mod runs;

use std::collections::HashMap;

use self::line::{leading_spaces, simple_line, simple_value};
use self::runs::Model;
use super::document::{Form, Kind, Slot, Tree, leading_number};
use super::{MAX_ALIASED_NODES, MAX_DEPTH, Span};

/// YAML's limit on a key without `?`, less a margin for the ways that parsers count.
const MAX_KEY_BYTES: usize = 1000;
/// In a list no longer than this, each item counts as one aliased node.
const MAX_ANCHORED_BYTES: usize = 255;
/// The column of the end of the document: left of all content.
const END: isize = -1;
/// Real files take about 40 bytes for each slot, and 35 for each entry of a solution.
const BYTES_PER_SLOT: usize = 30;
/// That of logic's list of solutions, in either layout.
const SHARING_DEPTH: usize = 1;

/// A byte that continues a plain scalar anywhere.
const WORD: u8 = 1;
/// A byte that may begin a plain scalar.
const FIRST: u8 = 2;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = b'!';
    while byte <= b'~' {
        classes[byte as usize] = match byte {
            b':' | b',' | b'[' | b']' | b'{' | b'}' => 0,
            b'0'..=b'9'
            | b'a'..=b'z'
            | b'A'..=b'Z'
            | b'_'
            | b'.'
            | b'+'
            | b'/'
            | b'~'
            | b'('
            | b'$' => WORD | FIRST,
            _ => WORD,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

pub(super) fn scan(text: &str, start: usize) -> Option<Tree> {
    let room = (text.len() - start) / BYTES_PER_SLOT;
    let mut tree = Tree::default();
    tree.slots.reserve(room);
    tree.shared.entries.reserve(room);
    let mut scanner = Scanner {
        text,
        bytes: text.as_bytes(),
        at: start,
        line_start: start,
        column: 0,
        tree,
        anchors: HashMap::new(),
        references: 0,
        aliased_nodes: 0,
    };
    scanner.document()?;
    Some(scanner.tree)
}

struct Scanner<'t> {
    text: &'t str,
    bytes: &'t [u8],
    at: usize,
    line_start: usize,
    /// The column of the first content of the current line, or `END`.
    column: isize,
    tree: Tree,
    /// The slot of each anchor.
    anchors: HashMap<&'t str, u32>,
    /// The number of anchors and aliases.
    references: usize,
    aliased_nodes: u64,
}

impl<'t> Scanner<'t> {
    fn document(&mut self) -> Option<()> {
        self.find_content()?;
        if self.column == END {
            self.marker("---")?;
        }
        (self.column != END).then(|| self.block_node(0, None))??;
        if self.column == END && self.at < self.bytes.len() {
            self.marker("...")?;
        }
        (self.at == self.bytes.len()).then_some(())
    }

    fn marker(&mut self, marker: &str) -> Option<()> {
        self.bytes[self.at..]
            .starts_with(marker.as_bytes())
            .then_some(())?;
        self.at += marker.len();
        self.is_blank(self.at).then(|| self.next_line())?
    }

    /// The byte at `at`; the end of the text reads as a line break.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\n' | b'\r')
    }

    #[inline]
    fn skip_spaces(&mut self) {
        while self.byte(self.at) == b' ' {
            self.at += 1;
        }
    }

    /// Whether only a comment or the line break is left. Spaces must have been skipped.
    #[inline]
    fn is_at_line_end(&self) -> bool {
        matches!(self.byte(self.at), b'\n' | b'\r' | b'#')
    }

    /// Leaves a line that has nothing more on it, for the next content.
    #[inline]
    fn next_line(&mut self) -> Option<()> {
        self.end_line()?;
        self.find_content()
    }

    #[inline]
    fn end_line(&mut self) -> Option<()> {
        if self.byte(self.at) != b'\n' {
            self.skip_to_line_feed()?;
        }
        self.at = (self.at + 1).min(self.bytes.len());
        self.line_start = self.at;
        Some(())
    }

    fn skip_to_line_feed(&mut self) -> Option<()> {
        self.skip_spaces();
        self.is_at_line_end().then_some(())?;
        let rest = self.text.get(self.at..)?;
        let rest = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        self.at += rest.len();
        let printable = |letter| matches!(letter, '\t' | ' '..='~' | '\u{a0}'..='\u{2027}' | '\u{202a}'..='\u{d7ff}');
        rest.strip_suffix('\r')
            .unwrap_or(rest)
            .chars()
            .all(printable)
            .then_some(())
    }

    /// From the start of a line, passes blank lines and comments and sets `column`.
    #[inline]
    fn find_content(&mut self) -> Option<()> {
        loop {
            self.at += leading_spaces(&self.bytes[self.at..]);
            self.skip_spaces();
            if !self.is_at_line_end() {
                let is_marker = self.at == self.line_start
                    && matches!(self.bytes.get(self.at..self.at + 3), Some(b"---" | b"..."));
                self.column = if is_marker {
                    END
                } else {
                    (self.at - self.line_start) as isize
                };
                return Some(());
            }
            if self.at == self.bytes.len() {
                self.column = END;
                return Some(());
            }
            self.end_line()?;
        }
    }

    #[inline]
    fn is_at_dash(&self) -> bool {
        self.byte(self.at) == b'-' && self.is_blank(self.at + 1)
    }

    #[inline]
    fn is_at_colon(&self) -> bool {
        self.byte(self.at) == b':' && self.is_blank(self.at + 1)
    }

    #[inline]
    fn open(&mut self, kind: Kind, depth: usize) -> Option<usize> {
        self.tree.slots.push(Slot::new(kind, Span::default()));
        (depth < MAX_DEPTH).then(|| self.tree.slots.len() - 1)
    }

    /// Reads any node, and goes on to the content after it. With the `model` of the item before it, a
    /// map shares what it repeats of that.
    fn block_node(&mut self, depth: usize, model: Option<&mut Model>) -> Option<()> {
        let (start, column) = (self.at, (self.at - self.line_start) as isize);
        if self.is_at_dash() {
            return self.block_list(column, depth);
        }
        let is_scalar = !matches!(self.byte(start), b'[' | b'{');
        self.inline_node(depth)?;
        if is_scalar && self.is_at_colon() {
            self.tree.slots.pop();
            self.at = start;
            return match model {
                Some(model) => self.sharing_map(model, column, depth),
                None => self.block_map(column, depth),
            };
        }
        self.next_line()
    }

    fn block_list(&mut self, column: isize, depth: usize) -> Option<()> {
        let (list, mut model) = (self.open(Kind::List, depth)?, Model::default());
        loop {
            let item = self.tree.slots.len();
            self.at += 1;
            self.skip_spaces();
            if self.is_at_line_end() {
                self.next_line()?;
                (self.column > column).then_some(())?;
            }
            self.block_node(depth + 1, (depth == SHARING_DEPTH).then_some(&mut model))?;
            if self.tree.slots[item].form != Form::Shares {
                model = Model::default();
            }
            if self.column != column || !self.is_at_dash() {
                self.tree.close_block(list, item);
                return (self.column <= column).then_some(());
            }
        }
    }

    fn block_map(&mut self, column: isize, depth: usize) -> Option<()> {
        let map = self.open(Kind::Map, depth)?;
        loop {
            let value = if self.simple_entries(column as usize) {
                self.find_content()?;
                self.tree.slots.len() - 1
            } else {
                self.entry(column, depth)?
            };
            if self.column != column {
                self.tree.close_block(map, value);
                return (self.column < column).then_some(());
            }
        }
    }

    /// Reads a run of `Key: word` lines, if one begins here, up to the start of the next line.
    #[inline]
    fn simple_entries(&mut self, column: usize) -> bool {
        let mut start = self.line_start;
        while let Some(line) = self.bytes[start..]
            .first_chunk()
            .and_then(|window| simple_line(window, column))
        {
            let plain = |from, to| {
                let span = Span::new(start + from, start + to);
                Slot::plain(&self.bytes[span.range()], span)
            };
            self.tree.slots.extend([
                plain(column, line.key_end),
                plain(line.key_end + 2, line.value_end),
            ]);
            start += line.value_end + 1;
        }
        let has_read = start != self.line_start;
        if has_read {
            (self.at, self.line_start) = (start, start);
        }
        has_read
    }

    /// Reads any entry of a block map, goes on to the content after it, and gives the value's slot.
    fn entry(&mut self, column: isize, depth: usize) -> Option<usize> {
        self.key(false)?;
        self.value(column, depth)
    }

    /// The part of [`Self::entry`] after the colon.
    #[inline(always)]
    fn value(&mut self, column: isize, depth: usize) -> Option<usize> {
        let value = self.tree.slots.len();
        if let Some(word) = simple_value(&self.bytes[self.at..]) {
            let span = Span::new(self.at + 1, self.at + 1 + word.len());
            self.tree.slots.push(Slot::plain(word, span));
            (self.at, self.line_start) = (span.end() + 1, span.end() + 1);
            let indent = leading_spaces(&self.bytes[self.at..]);
            if indent > 0 && is(self.byte(self.at + indent), FIRST) {
                (self.at, self.column) = (self.at + indent, indent as isize);
                return Some(value);
            }
            return self.find_content().map(|()| value);
        }
        self.other_value(column, depth)
    }

    fn other_value(&mut self, column: isize, depth: usize) -> Option<usize> {
        let (key_end, value) = (self.at - 1, self.tree.slots.len());
        self.skip_spaces();
        if !self.is_at_line_end() {
            match self.byte(self.at) {
                b'&' => self.anchored_list(depth + 1)?,
                b'*' => self.alias(depth + 1)?,
                _ => self.inline_node(depth + 1)?,
            }
            return self.next_line().map(|()| value);
        }
        self.next_line()?;
        if self.column > column || (self.column == column && self.is_at_dash()) {
            self.block_node(depth + 1, None)?;
        } else {
            self.tree
                .slots
                .push(Slot::new(Kind::Plain, Span::new(key_end, key_end)));
        }
        Some(value)
    }

    /// The name after `&` or `*`.
    fn anchor_name(&mut self) -> Option<&'t str> {
        let start = self.at + 1;
        let name = self.bytes[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric());
        self.at = start + name.count();
        (self.at > start && self.is_blank(self.at)).then(|| &self.text[start..self.at])
    }

    /// Reads `&id001 [4, 4]`, as PyYAML writes a list that several solutions share.
    #[cold]
    fn anchored_list(&mut self, depth: usize) -> Option<()> {
        let (name, list) = (self.anchor_name()?, self.tree.slots.len());
        self.skip_spaces();
        (self.byte(self.at) == b'[').then_some(())?;
        self.flow_collection(depth)?;
        let (slot, items) = self.tree.slots[list..].split_first_mut()?;
        let is_flat = items.iter().all(|item| item.is_plain());
        (is_flat && slot.span.range().len() <= MAX_ANCHORED_BYTES).then_some(())?;
        slot.anchored = true;
        self.references += 1;
        self.anchors.insert(name, list as u32);
        Some(())
    }

    #[cold]
    fn alias(&mut self, depth: usize) -> Option<()> {
        let start = self.at;
        let name = self.anchor_name()?;
        let (link, span) = (*self.anchors.get(name)?, Span::new(start, self.at));
        self.aliased_nodes += u64::from(self.tree.slots[link as usize].extent());
        (depth < MAX_DEPTH && self.aliased_nodes <= MAX_ALIASED_NODES).then_some(())?;
        self.tree.aliases.push((span, true));
        self.references += 1;
        self.tree.slots.push(Slot {
            link,
            ..Slot::new(Kind::Alias, span)
        });
        Some(())
    }

    /// Reads a key and its colon.
    #[inline]
    fn key(&mut self, in_flow: bool) -> Option<()> {
        let start = self.at;
        self.scalar(in_flow)?;
        let end = self.at;
        (self.is_at_colon() && end - start <= MAX_KEY_BYTES).then_some(())?;
        self.at += 1;
        Some(())
    }

    #[inline]
    fn inline_node(&mut self, depth: usize) -> Option<()> {
        match self.byte(self.at) {
            b'[' | b'{' => self.flow_collection(depth),
            _ => self.scalar(false),
        }
    }

    fn flow_collection(&mut self, depth: usize) -> Option<()> {
        let start = self.at;
        let (kind, closer) = if self.byte(start) == b'[' {
            (Kind::List, b']')
        } else {
            (Kind::Map, b'}')
        };
        let collection = self.open(kind, depth)?;
        self.at += 1;
        if kind == Kind::List {
            self.leading_ints();
        }
        self.skip_flow_space()?;
        while self.byte(self.at) != closer {
            if kind == Kind::Map {
                self.key(true)?;
                self.skip_flow_space()?;
            }
            let value = self.tree.slots.len();
            match self.byte(self.at) {
                b'[' | b'{' => self.flow_collection(depth + 1)?,
                _ => self.flow_scalar(kind, depth + 1)?,
            }
            self.skip_flow_space()?;
            while is(self.byte(self.at), FIRST) {
                self.continue_scalar(value)?;
                self.skip_flow_space()?;
            }
            if self.byte(self.at) != closer {
                (self.byte(self.at) == b',').then_some(())?;
                self.at += 1;
                self.skip_flow_space()?;
            }
        }
        self.at += 1;
        self.tree.close(collection, Span::new(start, self.at));
        Some(())
    }

    /// Reads a scalar in the brackets of a `parent`. In a list it may be the key of a map with one
    /// entry, as in `[Enum: relu]`, which configs hold.
    #[inline]
    fn flow_scalar(&mut self, parent: Kind, depth: usize) -> Option<()> {
        let start = self.at;
        self.scalar(true)?;
        if parent == Kind::Map || !self.is_at_colon() {
            return Some(());
        }
        self.tree.slots.pop();
        self.at = start;
        let map = self.open(Kind::Map, depth)?;
        self.key(true)?;
        self.skip_spaces();
        self.scalar(true)?;
        self.tree.close_block(map, map + 2);
        Some(())
    }

    /// Reads the ints that a list such as `[16, 16, 4]` begins with, which are mostly all its items.
    #[inline]
    fn leading_ints(&mut self) {
        loop {
            let rest = &self.bytes[self.at..];
            let (link, digits) = leading_number(rest);
            let is_int = digits == 1 || digits > 1 && rest[0] != b'0';
            let gap = match rest[digits..] {
                [b',', b' ', ..] if is_int => 2,
                [b']', ..] if is_int => 0,
                _ => return,
            };
            let slot = Slot::new(Kind::Int, Span::new(self.at, self.at + digits));
            self.tree.slots.push(Slot { link, ..slot });
            self.at += digits + gap;
            if gap == 0 {
                return;
            }
        }
    }

    /// Adds the next line's words to a plain scalar: upstream's writer wraps `Device 7400` at its space.
    fn continue_scalar(&mut self, index: usize) -> Option<()> {
        let mut slot = self.tree.slots[index];
        if slot.is_plain() && slot.kind != Kind::Plain {
            slot = Slot::new(Kind::Plain, slot.span);
        }
        let gap = self.text[slot.span.end()..self.at].trim_matches(' ');
        (slot.kind == Kind::Plain && matches!(gap, "\n" | "\r\n")).then_some(())?;
        if slot.link == 0 {
            self.tree
                .decoded
                .push(self.text[slot.span.range()].to_owned());
        }
        let end = self.phrase_end(self.word_end(self.at), true);
        self.tree
            .decoded
            .last_mut()?
            .extend([" ", &self.text[self.at..end]]);
        let (span, link) = (
            Span::new(slot.span.start(), end),
            self.tree.decoded.len() as u32,
        );
        (self.tree.slots[index], self.at) = (Slot { span, link, ..slot }, end);
        Some(())
    }

    /// Like upstream's parser, this does not mind the indentation inside brackets.
    #[inline]
    fn skip_flow_space(&mut self) -> Option<()> {
        self.skip_spaces();
        if self.is_at_line_end() {
            self.next_line()?;
            return (self.column != END).then_some(());
        }
        Some(())
    }

    #[inline(always)]
    fn scalar(&mut self, in_flow: bool) -> Option<()> {
        let start = self.at;
        let first = self.byte(start);
        if !(is(first, FIRST) || first == b'-' && is(self.byte(start + 1), FIRST)) {
            return self.quoted(first);
        }
        let mut end = self.word_end(start + 1);
        if !(self.byte(end) == b'\n' || self.byte(end) == b':' && self.is_blank(end + 1)) {
            end = self.phrase_end(end, in_flow);
        }
        self.at = end;
        let slot = Slot::plain(&self.bytes[start..end], Span::new(start, end));
        self.tree.slots.push(slot);
        Some(())
    }

    #[inline(always)]
    fn word_end(&self, mut at: usize) -> usize {
        while is(self.byte(at), WORD) {
            at += 1;
        }
        at
    }

    /// The end of a plain scalar that may go on with more words and, outside brackets, punctuation.
    fn phrase_end(&self, mut end: usize, in_flow: bool) -> usize {
        loop {
            let mut next = end;
            while self.byte(next) == b' ' {
                next += 1;
            }
            let continues = match self.byte(next) {
                b'#' => next == end,
                b':' => !in_flow && is(self.byte(next + 1), WORD),
                b',' | b'[' | b']' | b'{' | b'}' => !in_flow,
                byte if in_flow => is(byte, FIRST),
                byte => is(byte, WORD),
            };
            if !continues {
                return end;
            }
            end = self.word_end(next + 1);
        }
    }

    fn quoted(&mut self, quote: u8) -> Option<()> {
        matches!(quote, b'\'' | b'"').then_some(())?;
        let start = self.at;
        let mut end = start + 1;
        while self.byte(end) != quote {
            matches!(self.byte(end), b' '..=b'[' | b']'..=b'~').then_some(())?;
            end += 1;
        }
        self.at = end + 1;
        self.tree
            .slots
            .push(Slot::new(Kind::Quoted, Span::new(start, self.at)));
        Some(())
    }
}
