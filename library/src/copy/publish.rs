//! Checking a copy as `lint` would, and writing it.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use rayon::prelude::*;

use super::{Replica, files_of, is_master};
use crate::commit::{Commit, Kind, Output, Scratch, cannot_write, check_names, resolve};
use crate::installed::{name, packing};
use crate::verify::{self, Finding, Scope};
use crate::{Error, is_library, read_source};

/// Tells a folder whose library may be replaced from one that was installed or built.
const MARK: &str = ".gemmsmith-copy";
const MARK_TEXT: &str = "gemmsmith wrote the library in this folder, and may replace it.\n";

impl Replica {
    /// Refuses now what [`Self::publish`] would refuse, so that long work is not lost to a wrong name.
    pub fn check_target(&self, out: &Path) -> Result<(), Error> {
        check_names([out])?;
        self.stale_in(out).map(drop)
    }

    /// Refuses `out` if writing there would change the folder that this is a copy of.
    pub fn check_outside(&self, out: &Path) -> Result<(), Error> {
        let real = |path| resolve(path).map_err(cannot_write(out));
        if real(out)?.starts_with(real(&self.folder)?) {
            let cause = "it is a library that is read, or lies in one; name another place";
            return Err(cannot_write(out)(cause));
        }
        Ok(())
    }

    /// Makes `out` hold this library and no other, unless it has errors, which are then given. Neither
    /// its source nor `inputs` are touched. The files `beside` are written with it, or not at all.
    pub fn publish(
        &self,
        out: &Path,
        beside: &[Output<'_>],
        inputs: &[&Path],
    ) -> Result<Vec<Finding>, Error> {
        let errors = self.errors()?;
        if !errors.is_empty() {
            return Ok(errors);
        }
        let place = |path: &Path| out.join(self.relative(path));
        let places = Vec::from_iter(self.files.keys().map(|path| place(path)));
        let mark = out.join(MARK);
        let others = || beside.iter().map(|output| output.path);
        // Files of a library may be hard links of each other, so only their folder is compared.
        check_names(others().chain([mark.as_path()]))?;
        let real = |path| resolve(path).map_err(cannot_write(path));
        for other in others() {
            let name = real(other)?;
            if name.starts_with(real(out)?) && is_part_of_a_library(&name) {
                return Err(cannot_write(other)("it has the name of a library's file"));
            }
        }
        let own = places.iter().chain([&mark]).map(PathBuf::as_path);
        let commit = Commit::begin(own.chain(others()))?;
        let stale = self.stale_in(out)?;
        let sources = files_of(&self.folder).map_err(|error| Error::about(&self.folder, error))?;
        for input in sources
            .iter()
            .map(PathBuf::as_path)
            .chain(inputs.iter().copied())
        {
            commit.protect(input);
        }
        commit.write_all(beside)?;
        let commit = commit.parting_hard_links();
        commit.write(&mark, Kind::ANY, MARK_TEXT.as_bytes())?;
        let changes: Vec<bool> = (self.files.par_iter())
            .map(|(path, _)| commit.stream(&place(path), |sink| self.write(path, sink)))
            .collect::<Result<_, _>>()?;
        stale.iter().try_for_each(|path| commit.remove(path))?;
        if changes.contains(&true) || !stale.is_empty() {
            let masters = places.iter().chain(&stale).filter(|path| is_master(path));
            masters.for_each(|master| commit.mark_master(master));
        }
        commit.finish()?;
        // Even an empty subfolder takes the folder's place.
        for subfolder in BTreeSet::from_iter(stale.iter().filter_map(|path| path.parent())) {
            let _ = fs::remove_dir(subfolder);
        }
        Ok(Vec::new())
    }

    /// The files of an earlier copy in `out` that this one lacks.
    fn stale_in(&self, out: &Path) -> Result<Vec<PathBuf>, Error> {
        self.check_outside(out)?;
        let refuse = |cause: &dyn Display| cannot_write(out)(cause);
        let mut present = match files_of(out) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            present => present.map_err(|error| refuse(&error))?,
        };
        let is_written = |path: &Path| {
            let name = path.strip_prefix(out).unwrap_or(path);
            self.files.contains_key(&self.folder.join(name))
        };
        present.retain(|path| is_written(path) || is_part_of_a_library(path));
        if let Some(foreign) = present.iter().min().filter(|_| !out.join(MARK).is_file()) {
            let name = foreign.file_name().unwrap_or_default().display();
            return Err(refuse(&format_args!(
                "it holds {name}, and is no earlier copy by `pin` or `slim`; name a new folder"
            )));
        }
        let real = |path: &Path| resolve(path).map_err(|error| refuse(&error));
        let real_out = real(out)?;
        let places = self.files.keys().map(|path| out.join(self.relative(path)));
        for path in places.chain(present.iter().cloned()) {
            let name = path.strip_prefix(out).unwrap_or(&path);
            if real(&path)? != real_out.join(name) {
                return Err(refuse(&format_args!(
                    "a symbolic link puts {} elsewhere, and that library would change; name a new folder",
                    name.display()
                )));
            }
        }
        present.retain(|path| !is_written(path));
        Ok(present)
    }

    /// A commit compresses by the name, so it is given what a compressed file holds.
    fn write(&self, path: &Path, sink: &mut dyn Write) -> io::Result<()> {
        let read;
        let stored: &[u8] = match &self.files[path] {
            Some(changed) => changed,
            None if is_library(path) || name::is_compressed(path) => {
                read = self.source.read(path).map_err(io::Error::other)?;
                &read
            }
            None => return io::copy(&mut fs::File::open(path)?, sink).map(drop),
        };
        match name::is_compressed(path) {
            true => sink.write_all(&packing::inflate(stored)?),
            false => sink.write_all(stored),
        }
    }

    /// What `lint` would call an error in the written folder. Each has the path of its file's source.
    fn errors(&self) -> Result<Vec<Finding>, Error> {
        let cannot_stage = |error: io::Error| cannot_write(&std::env::temp_dir())(error);
        let mut scratch = Scratch::new().map_err(cannot_stage)?;
        let mut libraries = Vec::new();
        for (path, changed) in &self.files {
            let staged = match changed {
                Some(bytes) => scratch.write(self.relative(path), bytes),
                None => scratch.link(self.relative(path), path),
            };
            libraries.extend(Some(staged.map_err(cannot_stage)?).filter(|path| is_library(path)));
        }
        let original = |staged: &Path| {
            (self.folder).join(staged.strip_prefix(scratch.path()).unwrap_or(staged))
        };
        let check = |path: &PathBuf| match read_source(path) {
            Ok(bytes) => Ok(verify::file(path, &bytes, None)),
            Err(error) => Err(Error::about(&original(path), error)),
        };
        let reports: Vec<_> = libraries.par_iter().map(check).collect::<Result<_, _>>()?;
        let (findings, summaries): (Vec<_>, Vec<_>) = (reports.into_iter())
            .map(|report| (report.findings, report.summary))
            .unzip();
        let folder = scratch.path().to_owned();
        let scope = Scope {
            folders: slice::from_ref(&folder),
            ..Scope::default()
        };
        let mut errors = findings.concat();
        errors.extend(verify::installation(&summaries, scope));
        errors.retain(|finding| finding.effect.is_error());
        for error in &mut errors {
            error.path = original(&error.path);
        }
        Ok(errors)
    }
}

/// Any other `.dat` may be a user's data.
fn is_part_of_a_library(path: &Path) -> bool {
    let stem = name::stem(path);
    let is_upstreams = name::is_upstreams(stem) || stem == name::OPERATIONS;
    (is_library(path) && is_upstreams) || name::is_code_object(path)
}
