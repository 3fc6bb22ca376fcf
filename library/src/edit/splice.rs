//! The bytes that a patch changes, in block and in flow style.

use std::ops::Range;

use gemmsmith_schema::yaml::{Error, Node, begins_line, unmarked};

use super::emit::{self, BREAKS};
use super::patch::{Change, Member, Patch, members};
use super::piece::Piece;

/// Bytes of a file, and what takes their place.
pub type Splice = (Range<usize>, String);

/// The bytes in `range` with `edits`, which lie inside it in ascending order, made.
pub fn splice(
    bytes: &[u8],
    range: Range<usize>,
    edits: &[(Range<usize>, impl AsRef<[u8]>)],
) -> Vec<u8> {
    let added: usize = edits.iter().map(|(_, text)| text.as_ref().len()).sum();
    let mut edited = Vec::with_capacity(range.len() + added);
    let mut from = range.start;
    for (replaced, text) in edits {
        edited.extend_from_slice(&bytes[from..replaced.start]);
        edited.extend_from_slice(text.as_ref());
        from = replaced.end;
    }
    edited.extend_from_slice(&bytes[from..range.end]);
    edited
}

/// The splices that make `patch` at the root of a document, ascending and apart.
pub(super) fn of_patch(root: Node<'_>, patch: &Patch<'_>) -> Result<Vec<Splice>, Error> {
    let mut cutter = Cutter::new(root);
    cutter.collection(root, cutter.content_start(), patch)?;
    cutter.finish(root)
}

/// The splices that write each alias out.
pub(super) fn of_aliases(root: Node<'_>) -> Result<Vec<Splice>, Error> {
    let mut cutter = Cutter::new(root);
    cutter.aliases(root, cutter.content_start());
    cutter.finish(root)
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    let first = text.len() - unmarked(text).len();
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(first.min(at), |end| end + 1)
}

/// The start of the line after the one that holds `at`.
pub(super) fn next_line(text: &str, at: usize) -> usize {
    match memchr::memchr2(b'\n', b'\r', &text.as_bytes()[at..]) {
        Some(end) if text[at + end..].starts_with("\r\n") => at + end + 2,
        Some(end) => at + end + 1,
        None => text.len(),
    }
}

/// Where a member is written.
#[derive(Clone, Copy)]
struct Place<'d> {
    key: Option<Node<'d>>,
    value: Node<'d>,
    /// At its key or its dash.
    start: usize,
    /// After its colon or its dash.
    value_from: usize,
    end: usize,
    is_alias: bool,
}

struct Cutter<'d> {
    text: &'d str,
    line_end: &'static str,
    splices: Vec<Splice>,
}

impl<'d> Cutter<'d> {
    fn new(root: Node<'d>) -> Self {
        let text = root.document_text();
        Self {
            text,
            line_end: emit::line_end(text),
            splices: Vec::new(),
        }
    }

    fn cut(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.splices.push((range, text.into()));
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn content_start(&self) -> usize {
        let mut at = self.skip(self.text.len() - unmarked(self.text).len());
        while self.byte(at) == b'%' {
            at = self.skip(next_line(self.text, at));
        }
        at + if self.text[at..].starts_with("---") {
            3
        } else {
            0
        }
    }

    /// Passes spaces, comments, anchors and tags.
    fn skip(&self, mut at: usize) -> usize {
        loop {
            match self.byte(at) {
                b' ' | b'\t' | b'\r' | b'\n' => at += 1,
                b'#' => at = next_line(self.text, at),
                b'&' | b'!' => at = self.word_end(at),
                _ => return at,
            }
        }
    }

    fn word_end(&self, at: usize) -> usize {
        let length = self.text[at..].find([' ', '\t', '\r', '\n', ',', ']', '}']);
        length.map_or(self.text.len(), |length| at + length)
    }

    fn column(&self, at: usize) -> usize {
        at - line_start(self.text, at)
    }

    /// The members of the collection that follows `from`, and whether it is in brackets.
    fn places(&self, node: Node<'d>, from: usize) -> (Vec<Place<'d>>, bool) {
        let first = self.skip(from);
        let is_flow = matches!(self.byte(first), b'[' | b'{');
        let mut end = first;
        let place = |(key, value): (Option<Node<'d>>, Node<'d>)| {
            let (start, value_from) = match key {
                Some(key) => (key.span().start(), self.skip(key.span().end()) + 1),
                None if is_flow => {
                    let after = (self.skip(end) + 1).min(self.text.len());
                    let start = self.text.len() - self.text[after..].trim_ascii_start().len();
                    (start, start)
                }
                None => (self.skip(end), self.skip(end) + 1),
            };
            let value_from = value_from.min(self.text.len());
            let is_alias = value.span().start() < start;
            end = match value.span() {
                _ if is_alias => self.word_end(self.skip(value_from)),
                span if span.range().is_empty() => value_from,
                span => span.end().max(value_from),
            };
            Place {
                key,
                value,
                start,
                value_from,
                end,
                is_alias,
            }
        };
        (members(node).map(place).collect(), is_flow)
    }

    fn aliases(&mut self, node: Node<'d>, from: usize) {
        let (places, is_flow) = self.places(node, from);
        for place in places {
            if place.is_alias {
                self.replace(&place, Piece::Read(place.value), is_flow);
            } else if place.value.text().is_none() {
                self.aliases(place.value, place.value_from);
            }
        }
    }

    fn collection(&mut self, node: Node<'d>, from: usize, patch: &Patch<'_>) -> Result<(), Error> {
        let (places, is_flow) = self.places(node, from);
        let is_kept = |at: &usize| !matches!(patch.changes.get(at), Some(Change::Remove));
        let first = (0..places.len()).find(is_kept);
        let last = (0..places.len()).rfind(is_kept);
        let (Some(first), Some(last)) = (first, last) else {
            return Err(node.error("nothing of this would be left"));
        };
        for &(position, comment) in &patch.remarks {
            let at = line_start(self.text, places[position].start);
            let indent = self.text[at..].bytes().take_while(|&byte| byte == b' ');
            let line = format!("{:1$}{comment}{2}", "", indent.count(), self.line_end);
            self.cut(at..at, line);
        }
        for (&position, change) in &patch.changes {
            let place = &places[position];
            match change {
                Change::Remove if is_flow => self.remove_in_flow(&places, position, last),
                Change::Remove => self.remove_in_block(&places, position, first),
                Change::Replace(value) => self.replace(place, value.clone(), is_flow),
                Change::Within(inner) if inner.is_empty() => {}
                Change::Within(inner) => match anew(place.value, inner) {
                    Some(value) => self.replace(place, value, is_flow),
                    None if place.is_alias => {
                        return Err(place.value.error("aliases share this value"));
                    }
                    None => self.collection(place.value, place.value_from, inner)?,
                },
            }
        }
        let column = self.column(places[first].start);
        let takes_one_line = self.byte(self.skip(places[first].value_from)) == b'[';
        for (&position, added) in &patch.added {
            let before = (first..position).rfind(is_kept).map(|at| places[at].end);
            let at = before.unwrap_or(places[first].start);
            if is_flow {
                let members = Vec::from_iter(added.iter().map(emit::one_line)).join(", ");
                match before {
                    Some(_) => self.cut(at..at, format!(", {members}")),
                    None => self.cut(at..at, format!("{members}, ")),
                }
                continue;
            }
            let lines = |member| emit::lines(member, column, takes_one_line, self.line_end);
            let lines = String::from_iter(added.iter().map(lines));
            match before.map(|end| next_line(self.text, end)) {
                Some(at) => self.cut(at..at, lines),
                None => self.cut(at..at, format!("{}{:column$}", lines.trim_start(), "")),
            }
        }
        Ok(())
    }

    fn replace(&mut self, place: &Place<'_>, value: Piece<'_>, is_flow: bool) {
        if !is_flow && !value.is_inline() {
            // The comments around the member stay where they are.
            let member = match place.key.and_then(Node::text) {
                Some(name) => Member::Entry(super::piece::Entry::new(name, value)),
                None => Member::Item(value),
            };
            let lines = emit::lines(&member, self.column(place.start), false, self.line_end);
            return self.cut(place.start..place.end, lines.trim());
        }
        let text = emit::one_line(&Member::Item(value));
        let old = self.text[place.value_from..place.end].trim_start_matches([' ', '\t']);
        if old.is_empty() || old.starts_with(['\r', '\n', '#']) {
            return self.cut(place.value_from..place.end, format!(" {text}"));
        }
        self.cut(place.end - old.len()..place.end, text);
    }

    /// A member that shares its line with a dash leaves that place to the first one that stays.
    fn remove_in_block(&mut self, places: &[Place<'_>], position: usize, first_kept: usize) {
        let Place { start, end, .. } = places[position];
        let is_alone = |at| self.text[line_start(self.text, at)..at].trim().is_empty();
        let is_leading = position < first_kept && !is_alone(places[0].start);
        if !is_leading {
            return self.cut(line_start(self.text, start)..next_line(self.text, end), "");
        }
        if position == 0 {
            let (gone, next) = (places[first_kept - 1].end, places[first_kept].start);
            let below = next_line(self.text, gone);
            if self.text[below.min(next)..next].contains('#') {
                let dash = self.text[..start].trim_end_matches(' ').len();
                return self.cut(dash..below, self.line_end);
            }
            self.cut(start..next, "");
        }
    }

    fn remove_in_flow(&mut self, places: &[Place<'_>], position: usize, last_kept: usize) {
        let Place { start, end, .. } = places[position];
        let with_gap = if position < last_kept {
            start..places[position + 1].start
        } else {
            places[position - 1].end..end
        };
        if !self.text[with_gap.clone()].contains('#') {
            return self.cut(with_gap, "");
        }
        let comma = self.skip(end);
        self.cut(start..end, "");
        if position < last_kept {
            self.cut(comma..comma + 1, "");
        } else {
            let comma = self.skip(with_gap.start);
            self.cut(comma..comma + 1, "");
        }
    }

    fn finish(mut self, root: Node<'_>) -> Result<Vec<Splice>, Error> {
        self.splices.sort_by_key(|(old, _)| (old.start, old.end));
        let mut pairs = self.splices.windows(2);
        if pairs.any(|pair| pair[0].0.end > pair[1].0.start) {
            return Err(root.error("two changes concern the same bytes"));
        }
        self.keep_open_end();
        Ok(self.splices)
    }

    /// A file without a final line break stays so when its last lines come or go.
    fn keep_open_end(&mut self) {
        let length = self.text.len();
        if self.text.ends_with(BREAKS) {
            return;
        }
        let mut lines = String::new();
        let mut start = length;
        let is_lines = |(old, new): &Splice| {
            new.ends_with(BREAKS) || (new.is_empty() && begins_line(self.text, old.start))
        };
        while let Some((old, new)) =
            (self.splices).pop_if(|last| last.0.end == start && is_lines(last))
        {
            lines.insert_str(0, &new);
            start = old.start;
        }
        if start == length && lines.is_empty() {
            return;
        }
        if start < length {
            start = start.saturating_sub(self.line_end.len());
        }
        lines.insert_str(0, self.line_end);
        lines.truncate(lines.len() - self.line_end.len());
        self.cut(start..length, lines);
    }
}

/// The whole new value of a collection, or of a null, that keeps none of its members.
fn anew<'p>(old: Node<'_>, patch: &Patch<'p>) -> Option<Piece<'p>> {
    let is_removed = |at| matches!(patch.changes.get(&at), Some(Change::Remove));
    if !members(old).enumerate().all(|(at, _)| is_removed(at)) {
        return None;
    }
    let added = patch.added.values().flatten();
    let entries = Vec::from_iter(added.clone().filter_map(|member| match member {
        Member::Entry(entry) => Some(entry.clone()),
        _ => None,
    }));
    Some(if old.entries().is_some() || !entries.is_empty() {
        Piece::Map(entries)
    } else {
        Piece::List(added.map(Member::value).collect())
    })
}
