//! Merging two versions of a logic file that have a common ancestor.
//!
//! What their side changed is made as a patch to our text. Where both changed one thing, the patch
//! is planned twice, once for each side, and the lines that then differ get git's markers.

mod comments;
mod header;
mod lineage;
mod markers;
mod missed;
mod plan;
mod sizes;
mod solutions;
mod values;

use std::path::Path;

use gemmsmith_schema::yaml;

use super::revise::Revised;
use super::source::{Source, with_logic};
use super::{convert, loss};
use crate::Error;
use lineage::{Lineage, Side};
use plan::Plan;

/// What to do where both sides changed one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnConflict {
    /// Write both, between markers of this many characters.
    Mark(usize),
    /// Take their side.
    TakeTheirs,
}

/// The result of a three-way merge.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Merged {
    /// The file.
    pub bytes: Vec<u8>,
    /// Each conflict, in words.
    pub conflicts: Vec<String>,
    /// What was settled, but deserves a look.
    pub notes: Vec<String>,
}

/// Merges the ancestor, ours and theirs, which are all versions of `path`. The ancestor is empty if
/// both sides added the file. An error says why they cannot be merged as logic.
pub fn merge_three(
    path: &Path,
    versions: [&[u8]; 3],
    on_conflict: OnConflict,
) -> Result<Merged, Error> {
    let [ancestor, ours, theirs] = versions;
    if ancestor == ours || ancestor == theirs || ours == theirs {
        return Ok(Merged {
            bytes: if ancestor == ours { theirs } else { ours }.to_vec(),
            ..Merged::default()
        });
    }
    let has_ancestor = !ancestor.trim_ascii().is_empty();
    let versions = [if has_ancestor { ancestor } else { ours }, ours, theirs];
    let merger = Merger {
        path,
        has_ancestor,
        is_converted: false,
        on_conflict,
    };
    merger.run(versions)
}

#[derive(Clone, Copy)]
struct Merger<'p> {
    path: &'p Path,
    has_ancestor: bool,
    /// Whether some versions were brought into the layout of another.
    is_converted: bool,
    on_conflict: OnConflict,
}

enum Attempt {
    Done(Merged),
    /// One side changed to this layout.
    Convert(super::LogicLayout),
    /// Our text, with its aliases written out.
    Retry(Vec<u8>),
}

impl Merger<'_> {
    fn run(self, [ancestor, ours, theirs]: [&[u8]; 3]) -> Result<Merged, Error> {
        let path = self.path;
        let attempt = with_logic(path, ancestor, |ancestor| {
            Ok(with_logic(path, theirs, |theirs| {
                Ok(with_logic(path, ours, |ours| {
                    self.attempt([ancestor, ours, theirs])
                }))
            }))
        })???;
        match attempt {
            Attempt::Done(merged) => Ok(merged),
            Attempt::Retry(ours) => self.run([ancestor, &ours, theirs]),
            Attempt::Convert(_) if self.is_converted => {
                Err(Error::about(path, "the layouts differ"))
            }
            Attempt::Convert(layout) => {
                let to = |bytes| convert(path, bytes, layout, None).map(Option::unwrap_or_default);
                let again = Self {
                    is_converted: true,
                    ..self
                };
                again.run([&to(ancestor)?, &to(ours)?, &to(theirs)?])
            }
        }
    }

    fn attempt<'d>(self, sources: [&'d Source<'d>; 3]) -> Result<Attempt, yaml::Error> {
        let [ancestor, ours, theirs] = sources;
        if let Some(changed) = [ours, theirs]
            .iter()
            .find(|side| side.layout != ancestor.layout)
        {
            return Ok(Attempt::Convert(changed.layout));
        }
        refuse_unlike(sources)?;
        let lineage = Lineage::trace(sources, self.has_ancestor)?;
        match self.settle(&lineage) {
            Ok(mut merged) => {
                comments::rescue(sources, &mut merged.bytes);
                Ok(Attempt::Done(merged))
            }
            Err(fault) => {
                let plain = Revised::without_aliases(ours.root())?.ok_or(fault)?;
                Ok(Attempt::Retry(plain.bytes))
            }
        }
    }

    fn settle(self, lineage: &Lineage<'_>) -> Result<Merged, yaml::Error> {
        let root = lineage[Side::Ours].source.root();
        let text = root.document_text();
        let make = |preferred| {
            let plan = Plan::make(lineage, preferred, self)?;
            Ok((Revised::by(root, &plan.patch)?, plan.conflicts, plan.notes))
        };
        let (first, conflicts, notes) = make(match self.on_conflict {
            OnConflict::Mark(_) => Side::Ours,
            OnConflict::TakeTheirs => Side::Theirs,
        })?;
        let bytes = match self.on_conflict {
            OnConflict::Mark(size) if !conflicts.is_empty() => {
                let (second, ..) = make(Side::Theirs)?;
                let sides = [first, second].map(|side| side.rounds.concat());
                markers::between(text, &sides, size)
            }
            _ => first.or(text.as_bytes()).to_vec(),
        };
        Ok(Merged {
            bytes,
            conflicts,
            notes,
        })
    }
}

fn refuse_unlike(sources: [&Source<'_>; 3]) -> Result<(), yaml::Error> {
    let form = |source: &Source<'_>| {
        let table = &source.table;
        (
            table.is_tensile,
            table.is_explicit,
            table.lists_all(),
            table.key_length(),
        )
    };
    for source in sources {
        let fault = if form(source) != form(sources[1]) {
            "the versions have different kinds of table"
        } else if !source.can_be_renumbered() || source.table.regions.is_some() {
            "its solutions cannot be renumbered"
        } else {
            continue;
        };
        return Err(sources[1].root().error(fault));
    }
    // Only their side is written anew.
    let is_lost = |source: &Source<'_>| loss::refuse_repeated_keys(source.root()).is_err();
    if is_lost(sources[2]) && !is_lost(sources[0]) {
        return Err(sources[1].root().error("their side states a key twice"));
    }
    Ok(())
}
