//! Writing YAML as upstream's writer does: collections of scalars in brackets, others as blocks.

use std::borrow::Cow;

use gemmsmith_schema::yaml::{Node, unmarked};
use serde_json::Value;

use super::frame::ROWS;
use super::patch::Member;
use super::piece::{Entry, LongList, Piece, entries, spell};
use super::rewrite::Rewrite;
use super::rows::Row;

/// Brackets wrap once a line is longer than this.
const WIDTH: usize = 80;
/// A longer map is a solution or a problem type, whose keys a reviewer wants on lines of their own.
const MOST_IN_BRACES: usize = 9;
/// The items of a logic list that upstream also reads as lines of text.
const HEADER_ITEMS: usize = 4;

/// YAML ends a line with either, or with both.
pub(super) const BREAKS: [char; 2] = ['\n', '\r'];

/// The whole text of a rewrite, with the line ends of its base.
pub(super) fn logic(rewrite: &Rewrite<'_>) -> String {
    let root = rewrite.base.root();
    let text = root.document_text();
    let above = unmarked(&text[..root.span().start()]);
    let below = text[root.span().end()..].split(BREAKS).skip(1);
    let around = above.split(BREAKS).chain(below);
    let mut emitter = Emitter::new(Some(rewrite));
    emitter.line_end = line_end(text);
    let comments = |emitter: &mut Emitter<'_>| {
        for comment in around.filter(|line| line.starts_with('#')) {
            emitter.out += comment;
            emitter.end_line(None);
        }
    };
    match rewrite.frame() {
        Piece::List(items) => {
            for (position, item) in items.iter().enumerate() {
                emitter.wraps = position >= HEADER_ITEMS;
                emitter.item(item, 0);
            }
            // Nothing may stand above a list's header.
            comments(&mut emitter);
        }
        dict => {
            comments(&mut emitter);
            emitter.block(&dict, 0);
        }
    }
    emitter.out
}

/// Logic in the list layout, with a line for each row.
pub(super) fn made_list(items: &[Value]) -> String {
    let mut emitter = Emitter::new(None);
    for (position, item) in items.iter().enumerate() {
        emitter.wraps = position >= HEADER_ITEMS && position != ROWS;
        match Piece::json(item) {
            Piece::List(rows) if position == ROWS && !rows.is_empty() => {
                emitter.out += "- ";
                rows.iter().for_each(|row| emitter.item(row, 2));
            }
            item => emitter.item(&item, 0),
        }
    }
    emitter.out
}

pub(super) fn block(piece: &Piece<'_>) -> String {
    let mut emitter = Emitter::new(None);
    emitter.block(piece, 0);
    emitter.out
}

/// The way in which the first line of `text` ends.
pub(super) fn line_end(text: &str) -> &'static str {
    match text.find(BREAKS).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// The whole lines of a member of a block.
pub(super) fn lines(
    member: &Member<'_>,
    column: usize,
    rows_take_one_line: bool,
    line_end: &'static str,
) -> String {
    let mut emitter = Emitter::new(None);
    emitter.line_end = line_end;
    match member {
        Member::Entry(entry) => emitter.entry(entry, column),
        Member::Item(item) => emitter.item(item, column),
        Member::Row(row) => emitter.row(row, rows_take_one_line, column),
    }
    emitter.out
}

/// A member as it stands inside brackets.
pub(super) fn one_line(member: &Member<'_>) -> String {
    let mut emitter = Emitter::new(None);
    emitter.wraps = false;
    if let Member::Entry(entry) = member {
        emitter.key(entry);
        emitter.out.push(' ');
    }
    emitter.inline(&member.value().form(), 0);
    emitter.out
}

enum Form<'p, 'd> {
    Scalar(Cow<'p, str>),
    List(Cow<'p, [Piece<'d>]>),
    Map(Cow<'p, [Entry<'d>]>),
    Deferred(LongList),
}

impl<'d> Piece<'d> {
    fn form(&self) -> Form<'_, 'd> {
        match self {
            Self::Text(text) => Form::Scalar(text.into()),
            Self::List(items) => Form::List(items.into()),
            Self::Map(entries) => Form::Map(entries.into()),
            Self::Deferred(list) => Form::Deferred(*list),
            Self::Read(node) => match (node.text(), node.items()) {
                (Some(_), _) => Form::Scalar(scalar(*node)),
                (_, Some(items)) => Form::List(items.map(Self::Read).collect()),
                _ => Form::Map(entries(*node).into()),
            },
        }
    }

    pub(super) fn is_inline(&self) -> bool {
        self.form().is_inline()
    }

    fn is_scalar(&self) -> bool {
        matches!(self, Self::Text(_)) || matches!(self, Self::Read(node) if node.text().is_some())
    }
}

impl Entry<'_> {
    pub(super) fn has_comment(&self) -> bool {
        self.key
            .is_some_and(|key| comments_above(key).next().is_some())
            || (self.key.is_some() && self.value.node().and_then(comment_beside).is_some())
    }
}

impl Form<'_, '_> {
    fn is_inline(&self) -> bool {
        match self {
            Self::Scalar(_) => true,
            Self::Deferred(_) => false,
            Self::List(items) => items.iter().all(Piece::is_scalar),
            Self::Map(entries) => {
                entries.len() <= MOST_IN_BRACES
                    && entries
                        .iter()
                        .all(|entry| entry.value.is_scalar() && !entry.has_comment())
            }
        }
    }
}

/// The scalar as it was written, unless that would not survive a move.
fn scalar(node: Node<'_>) -> Cow<'_, str> {
    let (source, text) = (node.source(), node.text().unwrap_or_default());
    let is_movable = match source.as_bytes() {
        [] => return "null".into(),
        [b'\'' | b'"', .., b'\'' | b'"'] => node.is_quoted() && !source.contains(BREAKS),
        _ => {
            !node.is_quoted()
                && source == text
                && !source.contains([',', '[', ']', '{', '}', ':', '?'])
        }
    };
    if is_movable {
        source.into()
    } else {
        spell(text).into()
    }
}

pub(super) fn comment_beside(node: Node<'_>) -> Option<&str> {
    let rest = node.document_text()[node.span().end()..].trim_start_matches([' ', '\t']);
    rest.starts_with('#')
        .then(|| rest.split(BREAKS).next())
        .flatten()
}

/// The comment lines just above a node that begins its line, nearest first.
pub(super) fn comments_above(node: Node<'_>) -> impl Iterator<Item = &str> {
    let before = node.document_text()[..node.span().start()].trim_end_matches([' ', '-']);
    let lines = before
        .strip_suffix(BREAKS)
        .into_iter()
        .flat_map(|above| above.rsplit(BREAKS));
    lines
        .map(str::trim)
        .take_while(|line| line.starts_with('#') || line.is_empty())
        .filter(|line| !line.is_empty())
}

struct Emitter<'d> {
    /// What makes the items of deferred lists.
    rewrite: Option<&'d Rewrite<'d>>,
    out: String,
    line_start: usize,
    line_end: &'static str,
    wraps: bool,
}

impl<'d> Emitter<'d> {
    fn new(rewrite: Option<&'d Rewrite<'d>>) -> Self {
        Self {
            rewrite,
            out: String::new(),
            line_start: 0,
            line_end: "\n",
            wraps: true,
        }
    }

    fn column(&self) -> usize {
        self.out.len() - self.line_start
    }

    fn indent(&mut self, column: usize) {
        self.out.extend(std::iter::repeat_n(
            ' ',
            column.saturating_sub(self.column()),
        ));
    }

    fn end_line(&mut self, comment: Option<&str>) {
        self.out
            .extend(comment.into_iter().flat_map(|comment| ["  ", comment]));
        self.out += self.line_end;
        self.line_start = self.out.len();
    }

    /// Comments go above the line being written, which may already hold dashes.
    fn comments(&mut self, node: Option<Node<'_>>, column: usize) {
        let nearest_first: Vec<_> = node.into_iter().flat_map(comments_above).collect();
        let line = |comment| format!("{:column$}{comment}{}", "", self.line_end);
        let lines: String = nearest_first.into_iter().rev().map(line).collect();
        self.out.insert_str(self.line_start, &lines);
        self.line_start += lines.len();
    }

    fn block(&mut self, piece: &Piece<'_>, column: usize) {
        self.block_of(&piece.form(), column);
    }

    fn block_of(&mut self, form: &Form<'_, '_>, column: usize) {
        match form {
            Form::List(items) => items.iter().for_each(|item| self.item(item, column)),
            Form::Map(entries) => entries.iter().for_each(|entry| self.entry(entry, column)),
            Form::Scalar(text) => self.out += text,
            Form::Deferred(list) => self.deferred(*list, column),
        }
    }

    fn deferred(&mut self, list: LongList, column: usize) {
        let Some(rewrite) = self.rewrite else { return };
        match list {
            LongList::Solutions => {
                let style = rewrite.style();
                for position in 0..rewrite.solutions.len() {
                    self.item(&rewrite.solution(position, &style), column);
                }
            }
            LongList::Rows => {
                let model = rewrite.base.table.nodes().next();
                let model = model.unwrap_or(rewrite.rows[0].node);
                // A row in brackets starts before its size.
                let size = model.items().and_then(|mut parts| parts.next());
                let takes_one_line =
                    size.is_some_and(|size| model.span().start() < size.span().start());
                for row in &rewrite.rows {
                    self.row(row, takes_one_line, column);
                }
            }
        }
    }

    fn row(&mut self, row: &Row<'_>, takes_one_line: bool, column: usize) {
        let (size, parts) = (row.parts().0[0], row.pieces());
        self.comments(Some(row.node), column);
        self.indent(column);
        self.out += "- ";
        if takes_one_line {
            self.wraps = false;
            self.inline(&Form::List(parts.into()), column);
            self.wraps = true;
            self.out.extend(
                comment_beside(size)
                    .into_iter()
                    .flat_map(|comment| ["  ", comment]),
            );
        } else {
            for (position, part) in parts.iter().enumerate() {
                if position > 0 {
                    self.end_line(comment_beside(size).filter(|_| position == 1));
                }
                self.indent(column + 2);
                self.out += "- ";
                self.inline(&part.form(), column + 4);
            }
        }
        self.end_line(comment_beside(row.node));
    }

    fn item(&mut self, item: &Piece<'_>, column: usize) {
        let form = item.form();
        // A block's comments belong to its first and last members.
        if form.is_inline() && self.wraps {
            self.comments(item.node(), column);
        }
        self.indent(column);
        self.out += "- ";
        if form.is_inline() || !self.wraps {
            self.inline(&form, column + 2);
            return self.end_line(item.node().and_then(comment_beside));
        }
        self.block_of(&form, column + 2);
    }

    fn entry(&mut self, entry: &Entry<'_>, column: usize) {
        self.comments(entry.key, column);
        self.indent(column);
        self.key(entry);
        let form = entry.value.form();
        if form.is_inline() {
            self.out.push(' ');
            self.inline(&form, column + 2);
            return self.end_line(entry.key.and(entry.value.node()).and_then(comment_beside));
        }
        self.end_line(None);
        let is_map = matches!(form, Form::Map(_));
        self.block_of(&form, if is_map { column + 2 } else { column });
    }

    fn key(&mut self, entry: &Entry<'_>) {
        let is_word = entry
            .name
            .chars()
            .all(|each| each.is_ascii_alphanumeric() || each == '_')
            && !entry.name.is_empty();
        self.out += &entry.key.map_or_else(
            || {
                if is_word {
                    entry.name.into()
                } else {
                    spell(entry.name).into()
                }
            },
            scalar,
        );
        self.out.push(':');
    }

    fn inline(&mut self, form: &Form<'_, '_>, column: usize) {
        match form {
            Form::Scalar(text) => self.out += text,
            Form::Deferred(list) => self.deferred(*list, column),
            Form::List(items) => self.bracketed(['[', ']'], items, column, |this, item| {
                this.inline(&item.form(), column)
            }),
            Form::Map(entries) => self.bracketed(['{', '}'], entries, column, |this, entry| {
                this.key(entry);
                this.out.push(' ');
                this.inline(&entry.value.form(), column);
            }),
        }
    }

    fn bracketed<T>(
        &mut self,
        [open, close]: [char; 2],
        members: &[T],
        column: usize,
        write: impl Fn(&mut Self, &T),
    ) {
        self.out.push(open);
        for (position, member) in members.iter().enumerate() {
            self.out.extend((position > 0).then_some(','));
            if self.wraps && self.column() > WIDTH {
                self.end_line(None);
                self.indent(column);
            } else if position > 0 {
                self.out.push(' ');
            }
            write(self, member);
        }
        self.out.push(close);
    }
}
