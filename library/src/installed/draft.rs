//! Editing a `.dat`. What is not edited is copied, with its keys, its order and its encodings.

use std::borrow::Cow;
use std::io;

use gemmsmith_schema::msgpack::{Token, Wire, Writer};

use super::{File, Value, indexed, packing};

/// A file as it is to be written.
pub struct Draft<'f> {
    file: &'f File<'f>,
    /// The map that is the whole file.
    pub root: Part<'f>,
}

/// A value of a draft. It stays bytes until its contents are asked for.
#[derive(Clone, Debug)]
pub struct Part<'f> {
    /// The whole value, or once it is opened, the head that it had.
    bytes: Cow<'f, [u8]>,
    contents: Contents<'f>,
}

#[derive(Clone, Debug)]
enum Contents<'f> {
    Unopened,
    List(Vec<Part<'f>>),
    Map(Vec<(Part<'f>, Part<'f>)>),
}

impl<'f> Draft<'f> {
    /// Starts from all that `file` holds.
    pub fn of(file: &'f File<'f>) -> Self {
        Self {
            file,
            root: file.root().into(),
        }
    }

    /// Replaces the solutions, in the layout that the file has. Tables are not touched. In a blob, a
    /// solution needs an `index`.
    pub fn set_solutions(&mut self, solutions: Vec<Part<'f>>) -> io::Result<()> {
        if self.file.is_indexed {
            for (key, value) in indexed::entries(solutions.iter().map(Part::to_bytes))? {
                self.root.set(key, Part::unopened(value.into()));
            }
            return Ok(());
        }
        let list = self.root.get_mut("solutions").and_then(Part::items_mut);
        *list.ok_or_else(|| io::Error::other("the file has no list of solutions"))? = solutions;
        Ok(())
    }

    /// The bytes to store, compressed if the file was.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut msgpack = self.root.to_bytes();
        msgpack.extend(&self.file.msgpack[self.file.root().bytes().len()..]);
        match &self.file.packed {
            None => Ok(msgpack),
            // No two compressors give the same bytes.
            Some(packed) if msgpack == *self.file.msgpack => Ok(packed.to_vec()),
            Some(_) => packing::deflate(&msgpack),
        }
    }
}

impl<'f> From<Value<'f>> for Part<'f> {
    fn from(value: Value<'f>) -> Self {
        Self::unopened(value.bytes().into())
    }
}

impl<'f> Part<'f> {
    /// A new value.
    pub fn new(value: &impl Wire) -> Self {
        Self::unopened(value.to_bytes().into())
    }

    fn unopened(bytes: Cow<'f, [u8]>) -> Self {
        Self {
            bytes,
            contents: Contents::Unopened,
        }
    }

    /// The value, unless it has been opened.
    pub fn value(&self) -> Option<Value<'_>> {
        matches!(self.contents, Contents::Unopened).then(|| Value::of_checked(&self.bytes))
    }

    /// Opens a list.
    pub fn items_mut(&mut self) -> Option<&mut Vec<Self>> {
        match self.open() {
            Contents::List(items) => Some(items),
            _ => None,
        }
    }

    /// Opens a map.
    pub fn entries_mut(&mut self) -> Option<&mut Vec<(Self, Self)>> {
        match self.open() {
            Contents::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// Opens a map, and gives the value of `key`. Of a repeated key the last counts.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let mut entries = self.entries_mut()?.iter_mut();
        let found = entries.rfind(|(each, _)| each.value().is_some_and(|each| each.is(key)));
        found.map(|(_, value)| value)
    }

    /// Opens a map, and gives `key` this value.
    pub(crate) fn set(&mut self, key: &str, value: Self) {
        if let Some(old) = self.get_mut(key) {
            *old = value;
        } else if let Some(entries) = self.entries_mut() {
            entries.push((Self::new(&key.to_owned()), value));
        }
    }

    fn open(&mut self) -> &mut Contents<'f> {
        if matches!(self.contents, Contents::Unopened) {
            *self = match &self.bytes {
                Cow::Borrowed(bytes) => Self::opened(bytes, Cow::Borrowed),
                Cow::Owned(bytes) => Self::opened(bytes, |slice| slice.to_vec().into()),
            };
        }
        &mut self.contents
    }

    fn opened<'b>(bytes: &'b [u8], keep: impl Fn(&'b [u8]) -> Cow<'f, [u8]>) -> Self {
        let whole = Value::of_checked(bytes);
        let part = |value: Value<'b>| Self::unopened(keep(value.bytes()));
        let contents = if let Some(items) = whole.items() {
            Contents::List(items.map(part).collect())
        } else if let Some(entries) = whole.entries() {
            Contents::Map(
                entries
                    .map(|(key, value)| (part(key), part(value)))
                    .collect(),
            )
        } else {
            Contents::Unopened
        };
        Self {
            bytes: keep(whole.head()),
            contents,
        }
    }

    /// Its msgpack.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer::default();
        self.write(&mut out);
        out.into_bytes()
    }

    fn write(&self, out: &mut Writer) {
        // A head may be wider than its length needs, and stays so while it is right.
        let has_head = |token| Value::of_checked(&self.bytes).token() == token;
        match &self.contents {
            Contents::List(items) if !has_head(Token::List(items.len())) => out.list(items.len()),
            Contents::Map(entries) if !has_head(Token::Map(entries.len())) => {
                out.map(entries.len())
            }
            _ => out.raw(&self.bytes),
        }
        match &self.contents {
            Contents::Unopened => {}
            Contents::List(items) => items.iter().for_each(|item| item.write(out)),
            Contents::Map(entries) => {
                for (key, value) in entries {
                    key.write(out);
                    value.write(out);
                }
            }
        }
    }
}
