//! Putting finished files in their places, and taking that back if one step fails.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::aside::{self, Aside};
use super::content::{self, Checksum, Produce};
use super::masters::withdrawn;
use super::stamp::{Stamp, check_unchanged};
use super::sync::{self, Started, Timing};
use super::{cannot_write, folder_of, inherit};
use crate::Error;

/// What happens to one file.
pub(super) struct Step {
    /// As the user knows it.
    pub path: PathBuf,
    /// Where it really is.
    pub target: PathBuf,
    pub old: Option<Stamp>,
    /// Whether the old file has other names, which are to keep its content.
    pub parts_links: bool,
    pub action: Action,
}

pub(super) enum Action {
    Keep,
    Remove,
    Write {
        new: Aside,
        checksum: Checksum,
        /// A copy of the old content, where the old file itself must take the new one.
        backup: Option<Aside>,
    },
}

impl Step {
    pub fn started(&self) -> Option<Started<'_>> {
        let Action::Write { new, .. } = &self.action else {
            return None;
        };
        Some(Started {
            aside: new.path(),
            path: &self.path,
        })
    }
}

impl Action {
    /// Writes the content for `path` beside `target`.
    pub fn prepare(
        path: &Path,
        target: &Path,
        produce: Produce<'_>,
        timing: Timing,
        parts_links: bool,
    ) -> io::Result<Self> {
        let folder = folder_of(target);
        let (new, (checksum, can_stand_in)) = Aside::write(folder, |file| {
            let can_stand_in = !target.exists() || inherit::pass_on(target, file)?;
            let checksum = content::fill(file, path, produce)?;
            sync::start(file, timing)?;
            Ok((checksum, can_stand_in))
        })?;
        let copy = |mut file: &File| {
            inherit::pass_on(target, file)?;
            io::copy(&mut File::open(target)?, &mut file)
        };
        let backup = if can_stand_in || parts_links {
            None
        } else {
            Some(Aside::write(folder, copy)?.0)
        };
        Ok(Self::Write {
            new,
            checksum,
            backup,
        })
    }

    pub fn is_change(&self) -> bool {
        !matches!(self, Self::Keep)
    }

    fn checksum(&self) -> Option<Checksum> {
        match self {
            Self::Write { checksum, .. } => Some(*checksum),
            _ => None,
        }
    }
}

/// Gives the number of files that changed.
pub(super) fn all(steps: Vec<Step>, masters: &HashSet<PathBuf>) -> Result<usize, Error> {
    let mut steps = one_for_each_file(steps)?;
    steps.retain(|step| step.action.is_change() || masters.contains(&step.path));
    for step in &steps {
        check_unchanged(&step.target, step.old.as_ref()).map_err(cannot_write(&step.path))?;
    }
    let changed = steps.iter().filter(|step| step.action.is_change()).count();
    let folders: BTreeSet<_> = steps.iter().map(|step| folder_of(&step.target)).collect();
    let (masters, others): (Vec<_>, Vec<_>) =
        steps.iter().partition(|step| masters.contains(&step.path));

    let _whole = aside::uninterrupted();
    let mut journal = Journal::default();
    let done = journal.run(&masters, &others, &folders);
    done.map_err(|error| journal.undo(error))?;
    Ok(changed)
}

/// Links can give one file several of the names that are written. They must agree.
fn one_for_each_file(mut steps: Vec<Step>) -> Result<Vec<Step>, Error> {
    steps.sort_by(|a, b| a.path.cmp(&b.path));
    let (mut distinct, mut positions) = (Vec::<Step>::new(), HashMap::new());
    for step in steps {
        let file = match &step.old {
            Some(old) if !matches!(step.action, Action::Remove) && !step.parts_links => {
                Ok(old.identity.clone())
            }
            _ => Err(step.target.clone()),
        };
        let position = *positions.entry(file).or_insert(distinct.len());
        match distinct.get(position) {
            None => distinct.push(step),
            Some(first) if first.action.checksum() == step.action.checksum() => {}
            Some(first) => {
                let cause = format!(
                    "it is the same file as {}, which is to have other content",
                    first.path.display()
                );
                return Err(cannot_write(&step.path)(io::Error::other(cause)));
            }
        }
    }
    Ok(distinct)
}

/// How to take back what has been done so far.
#[derive(Default)]
struct Journal<'s> {
    undos: Vec<Undo<'s>>,
    /// The old files, until all new ones are in place.
    kept: Vec<Aside>,
}

enum Undo<'s> {
    Remove(PathBuf),
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    Refill {
        file: PathBuf,
        backup: &'s Aside,
    },
    /// The file system has no hard links, so the old file could not be kept.
    Impossible,
}

impl<'s> Journal<'s> {
    fn run(
        &mut self,
        masters: &[&'s Step],
        others: &[&'s Step],
        folders: &BTreeSet<&Path>,
    ) -> Result<(), Error> {
        // A power cut must not find these three phases in another order.
        let end_phase = || folders.iter().copied().for_each(sync::folder);
        if masters.is_empty() || others.is_empty() {
            for step in others.iter().chain(masters) {
                self.take(step)?;
            }
        } else {
            for master in masters.iter().filter(|master| master.old.is_some()) {
                self.rename(&master.target, &withdrawn(&master.target))
                    .map_err(cannot_write(&master.path))?;
            }
            end_phase();
            for step in others {
                self.take(step)?;
            }
            end_phase();
            for master in masters {
                self.put_back(master).map_err(cannot_write(&master.path))?;
            }
        }
        for master in masters {
            // One that a killed commit left.
            let _ = fs::remove_file(withdrawn(&master.target));
        }
        Ok(())
    }

    fn take(&mut self, step: &'s Step) -> Result<(), Error> {
        // Removing one name of a file changes the stamp of its others.
        let check = || match step.action {
            Action::Write { .. } if !step.parts_links => {
                check_unchanged(&step.target, step.old.as_ref())
            }
            _ => Ok(()),
        };
        check()
            .and_then(|()| self.apply(step, &step.target))
            .map_err(cannot_write(&step.path))
    }

    fn put_back(&mut self, master: &'s Step) -> io::Result<()> {
        if master.old.is_none() {
            return self.apply(master, &master.target);
        }
        let away = withdrawn(&master.target);
        self.apply(master, &away)?;
        match master.action {
            Action::Remove => Ok(()),
            _ => self.rename(&away, &master.target),
        }
    }

    fn apply(&mut self, step: &'s Step, place: &Path) -> io::Result<()> {
        match &step.action {
            Action::Keep => {}
            Action::Remove => {
                let (old, ()) = Aside::make(folder_of(place), |name| fs::rename(place, name))?;
                self.keep(old, place);
            }
            Action::Write { new, .. } if step.old.is_none() => {
                fs::rename(new.path(), place)?;
                self.undos.push(Undo::Remove(place.to_owned()));
            }
            Action::Write { new, backup, .. } => self.replace(place, new, backup.as_ref())?,
        }
        Ok(())
    }

    /// With a `backup`, the old file takes the new content and then its name again. So this name
    /// is never seen half written, and the content is safe while the file's other names are.
    fn replace(&mut self, place: &Path, new: &Aside, backup: Option<&'s Aside>) -> io::Result<()> {
        let linked = Aside::make(folder_of(place), |name| fs::hard_link(place, name));
        fs::rename(new.path(), place)?;
        let Ok((old, ())) = linked else {
            self.undos.push(Undo::Impossible);
            return Ok(());
        };
        let file = old.path().to_owned();
        self.keep(old, place);
        let Some(backup) = backup else {
            return Ok(());
        };
        sync::folder(folder_of(place));
        self.undos.push(Undo::Refill {
            file: file.clone(),
            backup,
        });
        overwrite(&file, place)?;
        self.rename(&file, place)
    }

    fn keep(&mut self, old: Aside, place: &Path) {
        self.undos.push(Undo::Rename {
            from: old.path().to_owned(),
            to: place.to_owned(),
        });
        self.kept.push(old);
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)?;
        self.undos.push(Undo::Rename {
            from: to.to_owned(),
            to: from.to_owned(),
        });
        Ok(())
    }

    /// Stops at a step that cannot be taken back, so that no master returns to a mix.
    fn undo(&self, mut error: Error) -> Error {
        let undone = self.undos.iter().rev().try_for_each(|undo| match undo {
            Undo::Remove(path) => fs::remove_file(path),
            Undo::Rename { from, to } => fs::rename(from, to),
            Undo::Refill { file, backup } => overwrite(file, backup.path()),
            Undo::Impossible => Err(io::ErrorKind::Unsupported.into()),
        });
        if let Err(cause) = undone {
            error.message += &format!("; some files were replaced and cannot be restored: {cause}");
        }
        error
    }
}

/// Does not empty the file first, so that taking this back needs no more room on the disk.
fn overwrite(file: &Path, source: &Path) -> io::Result<()> {
    let mut file = File::options().write(true).open(file)?;
    let length = io::copy(&mut File::open(source)?, &mut file)?;
    file.set_len(length)?;
    file.sync_all()
}
