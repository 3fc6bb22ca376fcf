//! One `.dat` with all that it holds, known to the model or not.

use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gemmsmith_schema::msgpack::{Cause, Token};

use super::{Value, indexed, name, packing};
use crate::Error;

/// The largest real library has under 100,000.
const MAX_SOLUTIONS: usize = 1 << 22;

/// What a `.dat` is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Solutions, and the tree that chooses among them: a master or a child.
    Library,
    /// The lowest index of each child, with its stem.
    Mapping,
    /// Any other map, such as hipBLASLt's list of operations that are no products.
    Other,
}

/// A `.dat` or `.dat.zlib` whose msgpack is whole. Nothing of it is decoded before it is asked for.
pub struct File<'b> {
    path: PathBuf,
    /// The file as it is stored, if that is compressed.
    pub(super) packed: Option<Cow<'b, [u8]>>,
    pub(super) msgpack: Cow<'b, [u8]>,
    /// Loaders ignore what follows.
    root_length: usize,
    kind: Kind,
    /// Whether the solutions lie in a blob.
    pub(super) is_indexed: bool,
    solutions: Vec<Range<usize>>,
}

impl<'b> File<'b> {
    /// The formats that it may be in, if it is a library.
    pub(crate) fn formats(&self) -> gemmsmith_schema::FormatSet {
        crate::verify::formats(&self.msgpack)
    }

    /// Reads `bytes`, which are those of the file at `path`.
    pub fn parse(path: &Path, bytes: impl Into<Cow<'b, [u8]>>) -> Result<Self, Error> {
        Self::try_parse(path, bytes.into()).map_err(|cause| Error::about(path, cause))
    }

    fn try_parse(path: &Path, bytes: Cow<'b, [u8]>) -> Result<Self, String> {
        let (msgpack, packed) = if name::is_compressed(path) {
            let plain = packing::inflate(&bytes).map_err(|error| error.to_string())?;
            (plain.into(), Some(bytes))
        } else {
            (bytes, None)
        };
        let root = Value::first_of(&msgpack)?;
        let entries = root.entries().ok_or_else(|| wrong_type("a map", root))?;
        let mut listed = None;
        let mut has_tree = false;
        for (key, value) in entries {
            has_tree |= key.is("library");
            if key.is("solutions") {
                listed = Some(value);
            }
        }
        let in_blob = indexed::solutions(&msgpack)?;
        let is_indexed = in_blob.is_some();
        let stem = name::stem(path);
        let kind = match (is_indexed || listed.is_some(), has_tree) {
            (true, true) => Kind::Library,
            (false, false) if name::is_mapping(stem) => Kind::Mapping,
            (false, false) if !name::is_upstreams(stem) => Kind::Other,
            (false, _) => return Err(Cause::MissingKey("solutions").to_string()),
            (true, false) => return Err(Cause::MissingKey("library").to_string()),
        };
        let solutions = match (in_blob, listed) {
            (Some(slices), _) => slices.into_iter().map(Value::first_of).collect(),
            (None, Some(list)) => listed_solutions(list),
            (None, None) => Ok(Vec::new()),
        };
        let range = |solution: Value<'_>| {
            let start = solution.bytes().as_ptr().addr() - msgpack.as_ptr().addr();
            start..start + solution.bytes().len()
        };
        Ok(Self {
            path: path.to_owned(),
            packed,
            root_length: root.bytes().len(),
            kind,
            is_indexed,
            solutions: solutions?.into_iter().map(range).collect(),
            msgpack,
        })
    }

    /// Where it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it is for.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The map that is the whole file.
    pub fn root(&self) -> Value<'_> {
        Value::of_checked(&self.msgpack[..self.root_length])
    }

    /// Its solutions, whether it lists them or keeps them in a blob.
    pub fn solutions(&self) -> impl ExactSizeIterator<Item = Value<'_>> {
        (0..self.solutions.len()).map(|position| self.solution(position))
    }

    /// The solution at `position`, which is below their count.
    pub fn solution(&self, position: usize) -> Value<'_> {
        Value::of_checked(&self.msgpack[self.solutions[position].clone()])
    }

    /// Whether `key` is one of the root's that only say how the solutions are stored.
    pub fn stores_solutions(&self, key: Value<'_>) -> bool {
        key.is("solutions") || (self.is_indexed && indexed::KEYS.iter().any(|each| key.is(each)))
    }
}

fn listed_solutions(list: Value<'_>) -> Result<Vec<Value<'_>>, String> {
    match list.token() {
        Token::List(..=MAX_SOLUTIONS) => Ok(list.contents().collect()),
        Token::List(_) => Err(format!(
            "there are more than the limit of {MAX_SOLUTIONS} solutions"
        )),
        _ => Err(format!(".solutions: {}", wrong_type("a list", list))),
    }
}

fn wrong_type(wanted: &'static str, found: Value<'_>) -> String {
    let found = found.token().name();
    Cause::WrongType { wanted, found }.to_string()
}
