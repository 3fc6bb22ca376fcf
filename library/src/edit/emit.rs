//! Writing YAML as upstream's writer does: collections of scalars in brackets, others as blocks.

use std::borrow::Cow;

use gemmsmith_schema::yaml::Node;

use super::draft::{Draft, Entry, LogicLayout, Piece, entries};

/// Brackets wrap once a line is longer than this.
const WIDTH: usize = 80;
/// A longer map is a solution or a problem type, whose keys a reviewer wants on lines of their own.
const MOST_IN_BRACES: usize = 9;
/// The items of a logic list that upstream also reads as lines of text.
const HEADER_ITEMS: usize = 4;

impl Draft<'_, '_> {
    pub(super) fn write(self) -> Vec<u8> {
        let (root, layout) = (self.base.parts.map(), self.layout);
        let text = root.document_text();
        let above = text[..root.span().start()]
            .trim_start_matches('\u{feff}')
            .lines();
        let outer: String = above
            .chain(text[root.span().end()..].lines().skip(1))
            .filter(|line| line.starts_with('#'))
            .flat_map(|line| [line, "\n"])
            .collect();
        let mut emitter = Emitter {
            out: String::with_capacity(text.len()),
            line_start: 0,
            wraps: true,
        };
        match self.into_piece() {
            Piece::List(items) if layout == LogicLayout::List => {
                for (position, item) in items.iter().enumerate() {
                    emitter.wraps = position >= HEADER_ITEMS;
                    emitter.item(item, 0);
                }
                // Nothing may stand above a list's header.
                emitter.out += &outer;
            }
            whole => {
                emitter.out += &outer;
                emitter.line_start = emitter.out.len();
                emitter.block(&whole, 0);
            }
        }
        let has_returns = text
            .lines()
            .next()
            .is_some_and(|first| text[first.len()..].starts_with('\r'));
        if has_returns {
            emitter.out.replace('\n', "\r\n")
        } else {
            emitter.out
        }
        .into_bytes()
    }
}

/// `text` as a scalar that is safe anywhere.
pub(super) fn spell(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && !text.ends_with(' ')
        && text
            .chars()
            .all(|each| each.is_ascii_alphanumeric() || " _.-".contains(each));
    if is_plain {
        text.to_owned()
    } else {
        serde_json::Value::from(text).to_string()
    }
}

enum Form<'p, 'd> {
    Scalar(Cow<'p, str>),
    List(Cow<'p, [Piece<'d>]>),
    Map(Cow<'p, [Entry<'d>]>),
}

impl<'d> Piece<'d> {
    fn form(&self) -> Form<'_, 'd> {
        match self {
            Self::Text(text) => Form::Scalar(text.into()),
            Self::List(items) => Form::List(items.into()),
            Self::Map(entries) => Form::Map(entries.into()),
            Self::Commented(inner, _) => inner.form(),
            Self::Read(node) => match (node.text(), node.items()) {
                (Some(_), _) => Form::Scalar(scalar(*node)),
                (_, Some(items)) => Form::List(items.map(Self::Read).collect()),
                _ => Form::Map(entries(*node).into()),
            },
        }
    }

    fn is_scalar(&self) -> bool {
        matches!(self, Self::Text(_)) || matches!(self, Self::Read(node) if node.text().is_some())
    }

    fn origin(&self) -> Option<Node<'d>> {
        if let Self::Read(node) | Self::Commented(_, node) = self {
            Some(*node)
        } else {
            None
        }
    }
}

impl Entry<'_> {
    pub(super) fn has_comment(&self) -> bool {
        self.key
            .is_some_and(|key| comments_above(key).next().is_some())
            || (self.key.is_some() && self.node().and_then(comment_beside).is_some())
    }
}

impl Form<'_, '_> {
    fn is_inline(&self) -> bool {
        match self {
            Self::Scalar(_) => true,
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
        [b'\'' | b'"', .., b'\'' | b'"'] => node.is_quoted() && !source.contains(['\n', '\r']),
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

fn comment_beside(node: Node<'_>) -> Option<&str> {
    let rest = node.document_text()[node.span().end()..].trim_start_matches([' ', '\t']);
    rest.starts_with('#').then(|| rest.lines().next()).flatten()
}

/// The comment lines just above a node that begins its line, nearest first.
fn comments_above(node: Node<'_>) -> impl Iterator<Item = &str> {
    let before = node.document_text()[..node.span().start()].trim_end_matches([' ', '-']);
    let lines = before
        .strip_suffix('\n')
        .into_iter()
        .flat_map(|above| above.rsplit('\n'));
    lines
        .map(str::trim)
        .take_while(|line| line.starts_with('#') || line.is_empty())
        .filter(|line| !line.is_empty())
}

struct Emitter {
    out: String,
    line_start: usize,
    wraps: bool,
}

impl Emitter {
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
        self.out.push('\n');
        self.line_start = self.out.len();
    }

    /// Comments go above the line being written, which may already hold dashes.
    fn comments(&mut self, node: Option<Node<'_>>, column: usize) {
        let nearest_first: Vec<_> = node.into_iter().flat_map(comments_above).collect();
        for comment in nearest_first.into_iter().rev() {
            let line = format!("{:column$}{comment}\n", "");
            self.out.insert_str(self.line_start, &line);
            self.line_start += line.len();
        }
    }

    fn block(&mut self, piece: &Piece<'_>, column: usize) {
        match piece.form() {
            Form::List(items) => items.iter().for_each(|item| self.item(item, column)),
            Form::Map(entries) => entries.iter().for_each(|entry| self.entry(entry, column)),
            Form::Scalar(text) => self.out += &text,
        }
    }

    fn item(&mut self, item: &Piece<'_>, column: usize) {
        let form = item.form();
        // A block's comments belong to its first and last members.
        if matches!(form, Form::List(_)) && form.is_inline() && self.wraps {
            self.comments(item.origin(), column);
        }
        self.indent(column);
        self.out += "- ";
        if form.is_inline() || !self.wraps {
            self.inline(&form, column + 2);
            return self.end_line(item.origin().and_then(comment_beside));
        }
        self.block(item, column + 2);
        if let Piece::Commented(_, row) = item {
            self.out.pop();
            self.end_line(comment_beside(*row));
        }
    }

    fn entry(&mut self, entry: &Entry<'_>, column: usize) {
        self.comments(entry.key, column);
        self.indent(column);
        self.key(entry);
        let form = entry.value.form();
        if form.is_inline() {
            self.out.push(' ');
            self.inline(&form, column + 2);
            return self.end_line(entry.key.and(entry.node()).and_then(comment_beside));
        }
        self.end_line(None);
        self.block(
            &entry.value,
            if matches!(form, Form::List(_)) {
                column
            } else {
                column + 2
            },
        );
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
