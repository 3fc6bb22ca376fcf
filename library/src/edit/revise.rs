//! Making a patch in a file's bytes, and holding the result to it.

use std::ops::Range;
use std::path::Path;

use gemmsmith_schema::yaml::{self, Document, Node};

use super::patch::Patch;
use super::source::{Source, with_source};
use super::splice::{self, Splice, splice};
use crate::Error;

/// Logic of which only the bytes concerned were changed.
#[derive(Default)]
pub struct Revised {
    /// The result; empty if nothing changed.
    pub bytes: Vec<u8>,
    /// The changes, each round made to the result of the one before.
    pub rounds: Vec<Vec<Splice>>,
}

impl Revised {
    /// The result, which is `original` if nothing changed.
    pub fn or<'b>(&'b self, original: &'b [u8]) -> &'b [u8] {
        if self.rounds.is_empty() {
            original
        } else {
            &self.bytes
        }
    }

    /// Where the text of the last round lies in the result, in ascending order.
    pub fn written(&self) -> impl Iterator<Item = Range<usize>> {
        let mut shift = 0_isize;
        let last = self.rounds.last().into_iter().flatten();
        last.map(move |(old, new)| {
            let start = old.start.saturating_add_signed(shift);
            shift += new.len() as isize - old.len() as isize;
            start..start + new.len()
        })
    }

    /// Goes on with changes that were made to the result.
    pub fn then(&mut self, later: Self) {
        if !later.rounds.is_empty() {
            self.bytes = later.bytes;
            self.rounds.extend(later.rounds);
        }
    }

    /// The document at `root` with `patch` made, if it is then read as planned.
    pub(super) fn by(root: Node<'_>, patch: &Patch<'_>) -> Result<Self, yaml::Error> {
        if patch.is_empty() {
            return Ok(Self::default());
        }
        Self::checked(root, patch, splice::of_patch(root, patch)?)
    }

    /// The document at `root` with its aliases written out; `None` if it has none.
    pub(super) fn without_aliases(root: Node<'_>) -> Result<Option<Self>, yaml::Error> {
        let splices = splice::of_aliases(root)?;
        let write = || Self::checked(root, &Patch::default(), splices.clone());
        (!splices.is_empty()).then(write).transpose()
    }

    fn checked(
        root: Node<'_>,
        patch: &Patch<'_>,
        splices: Vec<Splice>,
    ) -> Result<Self, yaml::Error> {
        let old = root.document_text().as_bytes();
        let bytes = splice(old, 0..old.len(), &splices);
        let has_aliases = memchr::memchr(b'*', old).is_some();
        let is_right = |document: Document<'_>| {
            let document = document.with_dialect(root.dialect());
            let new = document.root();
            document.aliases().all(|(_, has_anchor)| has_anchor)
                && new.is_some_and(|new| patch.gave(root, new, has_aliases))
        };
        if !yaml::decode(&bytes)
            .and_then(Document::parse)
            .is_ok_and(is_right)
        {
            return Err(root.error(
                "this is written in a way that cannot be edited in place; `convert` writes it anew",
            ));
        }
        Ok(Self {
            bytes,
            rounds: vec![splices],
        })
    }
}

/// Gives a patch, and whatever else it found out.
type Planner<C, T> = for<'d> fn(&'d C, &'d Source<'d>) -> Result<(Patch<'d>, T), yaml::Error>;

/// Makes the patch that `plan` gives for the logic in `bytes`. Where that would reach other values
/// through aliases, those are written out first. `None` for YAML of another kind.
pub(super) fn revise<C: ?Sized, T>(
    path: &Path,
    bytes: &[u8],
    context: &C,
    plan: Planner<C, T>,
) -> Result<Option<(Revised, T)>, Error> {
    let attempt = with_source(path, bytes, |source| {
        let (patch, outcome) = plan(context, source)?;
        match Revised::by(source.root(), &patch) {
            Ok(revised) => Ok((revised, Some(outcome))),
            Err(fault) => Ok((Revised::without_aliases(source.root())?.ok_or(fault)?, None)),
        }
    })?;
    match attempt {
        None => Ok(None),
        Some((revised, Some(outcome))) => Ok(Some((revised, outcome))),
        Some((mut revised, None)) => {
            let later = revise(path, &revised.bytes, context, plan)?;
            Ok(later.map(|(later, outcome)| {
                revised.then(later);
                (revised, outcome)
            }))
        }
    }
}
