//! The one way to change users' files.
//!
//! A [`Commit`] waits for its turn, writes each new file beside its place, and replaces all of them
//! or none. Dropping it leaves no trace. `docs/writing.md` states the guarantees and their limits.

mod aside;
mod content;
mod inherit;
mod kind;
mod libraries;
pub(crate) mod masters;
mod outputs;
mod replace;
mod scratch;
mod series;
mod stamp;
mod sync;
mod turn;

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use aside::abandon_all;
pub use kind::Kind;
pub use libraries::{Difference, differences, publish};
pub use masters::check_not_withdrawn;
pub use outputs::{Output, check_names, write_files};
pub(crate) use scratch::Scratch;
pub use series::Series;
pub(crate) use stamp::resolve;
pub use turn::on_long_wait;

use crate::{Error, read_source};
use content::{Checksum, Produce};
use replace::{Action, Step};
use stamp::{Identity, Stamp};
use sync::Timing;
use turn::Turn;

/// Changes to any set of files, made together. Threads may share it.
pub struct Commit {
    // Before the turn, so that what was written aside goes while the turn is still held.
    plan: Mutex<Plan>,
    turn: Arc<Mutex<Turn>>,
    timing: Timing,
    hard_links: HardLinks,
}

/// What a file's other names hold once it is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum HardLinks {
    NewContent,
    OldContent,
}

#[derive(Default)]
struct Plan {
    steps: Vec<Step>,
    inputs: HashSet<Identity>,
    /// The files that are being edited, by their real paths.
    originals: HashMap<PathBuf, Original>,
    masters: HashSet<PathBuf>,
}

struct Original {
    path: PathBuf,
    stamp: Option<Stamp>,
    checksum: Option<Checksum>,
}

/// Writes one file that was made from `inputs`, and gives whether it changed.
pub fn write_file(path: &Path, kind: Kind, bytes: &[u8], inputs: &[&Path]) -> Result<bool, Error> {
    let commit = Commit::begin([path])?;
    inputs.iter().for_each(|input| commit.protect(input));
    commit.write(path, kind, bytes)?;
    Ok(commit.finish()? > 0)
}

/// Refuses now what [`write_file`] would refuse, so that long work is not lost to a wrong name.
pub fn check_target(path: &Path, kind: Kind, inputs: &[&Path]) -> Result<(), Error> {
    let check = || {
        let Some(old) = Stamp::at(path)? else {
            return Ok(());
        };
        let mut inputs = inputs.iter().flat_map(|input| Identity::at(input));
        if inputs.any(|input| input == old.identity) {
            return Err(is_an_input());
        }
        kind.check_existing(path)?;
        inherit::check_writable(path)
    };
    check().map_err(cannot_write(path))
}

impl Commit {
    /// Waits until no other writer is at work in the folders of `files`, which need not exist. A
    /// file in another folder may be written too, but that fails instead of waiting.
    ///
    /// A thread that holds one commit must not begin another.
    pub fn begin(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let mut folders = Vec::new();
        for file in files {
            let real = resolve(file.as_ref()).map_err(cannot_write(file.as_ref()))?;
            folders.push(folder_of(&real).to_owned());
        }
        let timing = match folders.len() {
            0 | 1 => Timing::AtOnce,
            _ => Timing::AtTheEnd,
        };
        folders.sort();
        folders.dedup();
        let mut turn = Turn::default();
        // All writers wait in this order, so none waits for one that waits for it.
        for folder in &folders {
            turn.wait_for(folder).map_err(cannot_write(folder))?;
        }
        Ok(Self {
            plan: Mutex::default(),
            turn: Arc::new(Mutex::new(turn)),
            timing,
            hard_links: HardLinks::NewContent,
        })
    }

    /// For files that are only right together. A linked copy of their folder would get the changed
    /// ones but not the added ones, so it keeps the old.
    pub(crate) fn parting_hard_links(self) -> Self {
        Self {
            hard_links: HardLinks::OldContent,
            ..self
        }
    }

    /// Refuses to replace or remove `input`, under any of its names, unless it is [read](Self::read).
    pub fn protect(&self, input: &Path) {
        if let Ok(identity) = Identity::at(input) {
            lock(&self.plan).inputs.insert(identity);
        }
    }

    /// Reads a file in order to edit it in place; `None` if there is none. The commit fails if it is
    /// no longer so at the end.
    pub fn read(&self, path: &Path) -> Result<Option<Vec<u8>>, Error> {
        let read = || -> io::Result<_> {
            let (real, stamp) = (resolve(path)?, Stamp::at(path)?);
            let bytes = stamp.as_ref().map(|_| read_source(path)).transpose()?;
            let original = Original {
                path: path.to_owned(),
                stamp,
                checksum: bytes.as_deref().map(Checksum::of),
            };
            lock(&self.plan).originals.entry(real).or_insert(original);
            Ok(bytes)
        };
        read().map_err(|error| Error::about(path, error))
    }

    /// Gives `path` this content at the end, and tells whether that is a change. Both the content
    /// and what it replaces must be of `kind`. A name that ends in `.zlib` gets it compressed.
    pub fn write(&self, path: &Path, kind: Kind, bytes: &[u8]) -> Result<bool, Error> {
        kind.check_result(bytes)
            .and_then(|()| self.stage(path, kind, &|sink| sink.write_all(bytes)))
            .map_err(cannot_write(path))
    }

    /// As [`Self::write`] with [`Kind::ANY`], for content that need not fit into memory. `produce`
    /// may be called twice.
    pub fn stream(
        &self,
        path: &Path,
        produce: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<bool, Error> {
        self.stage(path, Kind::ANY, &produce)
            .map_err(cannot_write(path))
    }

    /// Removes `path` at the end, if it is there. Of a symbolic link, only the link goes.
    pub fn remove(&self, path: &Path) -> Result<(), Error> {
        self.stage_removal(path)
            .map_err(|error| Error::about(path, format!("cannot remove: {error}")))
    }

    /// Marks a path that is written or removed as one from which readers find the other files. It
    /// is away while they are replaced, so that no reader starts on a mix of old and new ones.
    pub fn mark_master(&self, path: &Path) {
        lock(&self.plan).masters.insert(path.to_owned());
    }

    /// Makes all the changes or none, and gives the number of files that changed.
    pub fn finish(self) -> Result<usize, Error> {
        let plan = std::mem::take(&mut *lock(&self.plan));
        if self.timing == Timing::AtTheEnd {
            sync::finish(&Vec::from_iter(plan.steps.iter().filter_map(Step::started)))?;
        }
        for original in plan.originals.values() {
            original.check().map_err(cannot_write(&original.path))?;
        }
        for step in plan.steps.iter().filter(|step| step.action.is_change()) {
            lock(&self.turn).sync_at_end(folder_of(&step.target));
        }
        replace::all(plan.steps, &plan.masters)
    }

    fn stage(&self, path: &Path, kind: Kind, produce: Produce<'_>) -> io::Result<bool> {
        let target = resolve(path)?;
        lock(&self.turn).enter(folder_of(&target))?;
        let old = Stamp::at(&target)?;
        let is_edit = self.check_not_an_input(&target, old.as_ref())?;
        let is_change = !content::is_current(path, produce);
        let mut action = Action::Keep;
        if is_change {
            if old.is_some() {
                if !is_edit {
                    kind.check_existing(&target)?;
                }
                inherit::check_writable(&target)?;
            }
            let parts_links = self.parts_links(old.as_ref());
            action = Action::prepare(path, &target, produce, self.timing, parts_links)?;
        }
        self.add(path, target, old, action);
        Ok(is_change)
    }

    fn stage_removal(&self, path: &Path) -> io::Result<()> {
        let Some(old) = Stamp::at(path)? else {
            return Ok(());
        };
        let whole = std::path::absolute(path)?;
        let target = resolve(folder_of(&whole))?.join(whole.file_name().unwrap_or_default());
        lock(&self.turn).enter(folder_of(&target))?;
        self.check_not_an_input(&target, Some(&old))?;
        inherit::check_writable(&target)?;
        self.add(path, target, Some(old), Action::Remove);
        Ok(())
    }

    /// Gives whether the file is being edited in place.
    fn check_not_an_input(&self, target: &Path, old: Option<&Stamp>) -> io::Result<bool> {
        let plan = lock(&self.plan);
        let is_edit = plan.originals.contains_key(target);
        if !is_edit && old.is_some_and(|old| plan.inputs.contains(&old.identity)) {
            return Err(is_an_input());
        }
        Ok(is_edit)
    }

    fn parts_links(&self, old: Option<&Stamp>) -> bool {
        self.hard_links == HardLinks::OldContent && old.is_some_and(|old| old.has_other_names)
    }

    fn add(&self, path: &Path, target: PathBuf, old: Option<Stamp>, action: Action) {
        lock(&self.plan).steps.push(Step {
            path: path.to_owned(),
            target,
            parts_links: self.parts_links(old.as_ref()),
            old,
            action,
        });
    }
}

impl Original {
    /// The content counts too, since two writes within one tick of the clock leave the same times.
    fn check(&self) -> io::Result<()> {
        stamp::check_unchanged(&self.path, self.stamp.as_ref())?;
        if let Some(checksum) = self.checksum
            && Checksum::of_file(&self.path)? != checksum
        {
            return Err(stamp::changed());
        }
        Ok(())
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn is_an_input() -> io::Error {
    io::Error::other("it is an input of this command")
}

pub(crate) fn cannot_write<C: std::fmt::Display>(path: &Path) -> impl Fn(C) -> Error {
    move |cause| Error::about(path, format!("cannot write: {cause}"))
}

/// What these mutexes guard is whole after every statement, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(all(test, unix))]
mod tests;
