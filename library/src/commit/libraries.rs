//! Putting a build's files into a folder that other files share.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::masters::withdrawn;
use super::stamp::resolve;
use super::{Commit, cannot_write, content, folder_of};
use crate::builder::{Build, LibraryFile};
use crate::installed::{Installation, name};
use crate::wire::Node;
use crate::{Error, read_library};

/// How a path in a folder departs from a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    /// The build has the file, and the folder does not.
    Missing,
    /// Both have it, with other contents.
    Changed,
    /// An earlier build of the same library left it.
    Stale,
}

/// Makes `out` hold the libraries of `build`, and gives how many files changed.
pub fn publish(build: &Build, out: &Path) -> Result<usize, Error> {
    let files = build.files();
    let commit = Commit::begin(files.iter().map(|file| place(file, out)))?.parting_hard_links();
    let mut removed = BTreeSet::from_iter(outlived_shared_mappings(&files, out)?);
    clear_swapped_folders(&files, out);
    let changes: Vec<bool> = files
        .par_iter()
        .with_max_len(1)
        .map(|file| commit.stream(&place(file, out), |sink| file.write(sink)))
        .collect::<Result<_, _>>()?;
    let mut changed = files.iter().zip(&changes).filter(|(_, changed)| **changed);
    let changes_all = changed.any(|(file, _)| is_shared(file));
    let (mut changes, wanted) = (changes.as_slice(), places(&files, out));
    for library in files.split_inclusive(LibraryFile::is_master) {
        let own_changes = changes.split_off(..library.len()).unwrap_or_default();
        let stale = stale(library, out, &wanted);
        removed.extend(stale.iter().cloned());
        if changes_all || own_changes.contains(&true) || !stale.is_empty() {
            check_one_real_folder(library, out)?;
            masters(library, out).for_each(|master| commit.mark_master(&master));
        }
    }
    removed.iter().try_for_each(|path| commit.remove(path))?;
    commit.finish()
}

/// A shared Mapping belongs to all lazy masters of its folder, as indices run across them. So a build
/// may only write it, and only removes it, if it replaces them all.
fn outlived_shared_mappings(files: &[LibraryFile<'_>], out: &Path) -> Result<Vec<PathBuf>, Error> {
    let shared = name::mapping(None);
    let mut built: BTreeMap<_, HashSet<_>> = BTreeMap::new();
    for file in files {
        built.entry(file.folder()).or_default().insert(stem(file));
    }
    let mut outlived = Vec::new();
    for (folder, built) in built {
        let folder = out.join(folder);
        let masters = Installation::at(&folder).lazy_masters();
        let stems = masters.iter().map(|file| name::stem(file));
        let others: Vec<_> = stems
            .filter(|stem| !built.contains(stem))
            .filter_map(name::architecture_of_lazy_master)
            .collect();
        let is_written = built.contains(shared.as_str());
        if is_written && !others.is_empty() {
            let cause = format!(
                "cannot write: it must also serve {}; build all architectures of a folder together, \
                 or use another folder",
                others.join(", ")
            );
            return Err(Error::about(
                &folder.join(name::file(&shared, false)),
                cause,
            ));
        }
        if !is_written && others.is_empty() && !masters.is_empty() {
            let paths = name::files(&shared)
                .into_iter()
                .map(|name| folder.join(name));
            outlived.extend(paths.filter(|path| path.is_file()));
        }
    }
    Ok(outlived)
}

/// Symbolic links to some of a library's files would leave a mix of two builds where they lead.
fn check_one_real_folder(library: &[LibraryFile<'_>], out: &Path) -> Result<(), Error> {
    let mut first = None;
    for path in library.iter().rev().map(|file| place(file, out)) {
        let real = resolve(&path).map_err(cannot_write(&path))?;
        let (folder, master) =
            first.get_or_insert_with(|| (folder_of(&real).to_owned(), path.clone()));
        if folder_of(&real) != folder {
            let cause = format!(
                "cannot write: symbolic links put it in another folder than {}; build into a \
                 folder without such links",
                master.display()
            );
            return Err(Error::about(&path, cause));
        }
    }
    Ok(())
}

/// What [`publish`] would change.
pub fn differences(build: &Build, out: &Path) -> Vec<(PathBuf, Difference)> {
    let files = build.files();
    let compare = |file: &LibraryFile<'_>| {
        let path = place(file, out);
        if !path.exists() {
            return Some((path, Difference::Missing));
        }
        let is_current = content::is_current(&path, &|sink| file.write(sink));
        (!is_current).then_some((path, Difference::Changed))
    };
    let mut differences: Vec<_> = files.par_iter().filter_map(compare).collect();
    let wanted = places(&files, out);
    let libraries = files.split_inclusive(LibraryFile::is_master);
    let stale = libraries.flat_map(|library| stale(library, out, &wanted));
    let outlived = outlived_shared_mappings(&files, out).into_iter().flatten();
    let removed: BTreeSet<_> = stale.chain(outlived).collect();
    differences.extend(removed.into_iter().map(|path| (path, Difference::Stale)));
    differences
}

/// Versions that swapped whole folders prepared them in these places, where a kill left them.
fn clear_swapped_folders(files: &[LibraryFile<'_>], out: &Path) {
    const NAME: &str = ".gemmsmith-build";
    let _ = fs::remove_dir_all(out.join(NAME));
    for master in files.iter().filter(|file| file.is_master()) {
        let folder = resolve(&out.join(master.folder())).unwrap_or_default();
        if let Some(name) = folder.file_name() {
            let _ = fs::remove_dir_all(folder.with_file_name(format!("{NAME}-{}", name.display())));
        }
    }
}

fn place(file: &LibraryFile<'_>, out: &Path) -> PathBuf {
    out.join(file.folder()).join(file.name())
}

fn places(files: &[LibraryFile<'_>], out: &Path) -> HashSet<PathBuf> {
    files.iter().map(|file| place(file, out)).collect()
}

fn stem<'b>(file: &LibraryFile<'b>) -> &'b str {
    name::stem(Path::new(file.name()))
}

/// Whether all masters of the build lead to `file`, though it comes before only one of them.
fn is_shared(file: &LibraryFile<'_>) -> bool {
    let stem = stem(file);
    name::is_shared_child(stem) || stem == name::mapping(None)
}

/// The file with `stem` beside `file`, in both compressions.
fn twins(file: &LibraryFile<'_>, stem: &str, out: &Path) -> Vec<PathBuf> {
    let (folder, names) = (out.join(file.folder()), name::files(stem));
    names.iter().map(|name| folder.join(name)).collect()
}

/// `library` is a master after the files that it names.
fn masters(library: &[LibraryFile<'_>], out: &Path) -> impl Iterator<Item = PathBuf> {
    let master = library.last().into_iter();
    master.flat_map(move |master| twins(master, stem(master), out))
}

/// Twins in the other compression, and lazy files that only the old master names.
fn stale(library: &[LibraryFile<'_>], out: &Path, wanted: &HashSet<PathBuf>) -> Vec<PathBuf> {
    let mut stems: Vec<_> = library.iter().map(|file| stem(file).to_owned()).collect();
    let is_lazy = library.len() > 1 || name::architecture_of_lazy_master(&stems[0]).is_some();
    for master in masters(library, out).filter(|_| is_lazy) {
        let cut_off = withdrawn(&resolve(&master).unwrap_or_default());
        for old in [master, cut_off].iter().flat_map(|path| read_library(path)) {
            add_children(&old.library, &mut stems);
        }
    }
    stems.sort();
    stems.dedup();
    let candidates = stems.iter().flat_map(|stem| twins(&library[0], stem, out));
    let mut stale: Vec<_> = candidates
        .filter(|path| !wanted.contains(path) && path.is_file())
        .collect();
    if stale
        .iter()
        .any(|path| name::is_shared_child(name::stem(path)))
    {
        let kept = children_of_other_masters(&out.join(library[0].folder()), wanted);
        stale.retain(|path| !kept.contains(name::stem(path)));
    }
    stale
}

/// The stems that are named by the lazy masters in `folder` which the build leaves alone.
fn children_of_other_masters(folder: &Path, wanted: &HashSet<PathBuf>) -> HashSet<String> {
    let mut stems = Vec::new();
    let mut masters = Installation::at(folder).lazy_masters();
    masters.retain(|master| !wanted.contains(master));
    for master in masters.iter().flat_map(|path| read_library(path)) {
        add_children(&master.library, &mut stems);
    }
    stems.into_iter().collect()
}

fn add_children(node: &Node, stems: &mut Vec<String>) {
    match node {
        Node::Hardware { rows } | Node::Problem { rows } => rows
            .iter()
            .for_each(|row| add_children(&row.library, stems)),
        Node::ProblemMap { map, .. } => map
            .0
            .iter()
            .for_each(|(_, child)| add_children(child, stems)),
        Node::Placeholder { value } => stems.push(value.clone()),
        _ => {}
    }
}
