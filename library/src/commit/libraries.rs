//! Putting a build's files into a folder that other files share.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::masters::withdrawn;
use super::stamp::resolve;
use super::{Commit, HardLinks, cannot_write, content, folder_of};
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
    let mut commit = Commit::begin(files.iter().map(|file| place(file, out)))?;
    // A linked copy of the folder would get the changed files but not the added ones.
    commit.hard_links = HardLinks::OldContent;
    check_shared_mapping(&files, out)?;
    clear_swapped_folders(&files, out);
    let changes: Vec<bool> = files
        .par_iter()
        .with_max_len(1)
        .map(|file| commit.stream(&place(file, out), |sink| file.write(sink)))
        .collect::<Result<_, _>>()?;
    let (mut changes, wanted) = (changes.as_slice(), places(&files, out));
    for library in files.split_inclusive(LibraryFile::is_master) {
        let own_changes = changes.split_off(..library.len()).unwrap_or_default();
        let stale = stale(library, out, &wanted);
        stale.iter().try_for_each(|path| commit.remove(path))?;
        if own_changes.contains(&true) || !stale.is_empty() {
            check_one_real_folder(library, out)?;
            masters(library, out).for_each(|master| commit.mark_master(&master));
        }
    }
    commit.finish()
}

/// Indices run across all architectures of a shared Mapping, so a build of some would leave the
/// others without theirs.
fn check_shared_mapping(files: &[LibraryFile<'_>], out: &Path) -> Result<(), Error> {
    let shared = name::mapping(None);
    let Some(mapping) = files.iter().find(|file| stem(file) == shared) else {
        return Ok(());
    };
    let built: HashSet<_> = files
        .iter()
        .filter(|file| file.is_master())
        .map(stem)
        .collect();
    let path = place(mapping, out);
    let beside = lazy_masters_beside(&path);
    let stems = beside.iter().map(|file| name::stem(file));
    let others: Vec<_> = stems
        .filter(|stem| !built.contains(stem))
        .filter_map(name::architecture_of_lazy_master)
        .collect();
    if others.is_empty() {
        return Ok(());
    }
    let cause = format!(
        "cannot write: it must also serve {}; build all architectures of a folder together, or use \
         another folder",
        others.join(", ")
    );
    Err(Error::about(&path, cause))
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
    for library in files.split_inclusive(LibraryFile::is_master) {
        let stale = stale(library, out, &wanted).into_iter();
        differences.extend(stale.map(|path| (path, Difference::Stale)));
    }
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
    let is_lazy = library.len() > 1;
    for master in masters(library, out).filter(|_| is_lazy) {
        let cut_off = withdrawn(&resolve(&master).unwrap_or_default());
        for old in [master, cut_off].iter().flat_map(|path| read_library(path)) {
            add_children(&old.library, &mut stems);
        }
    }
    if is_lazy && is_shared_mapping_replaced(library, out, wanted) {
        stems.push(name::mapping(None));
    }
    stems.sort();
    stems.dedup();
    let candidates = stems.iter().flat_map(|stem| twins(&library[0], stem, out));
    candidates
        .filter(|path| !wanted.contains(path) && path.is_file())
        .collect()
}

/// Whether `library` has the last master of its folder, and the build replaces all of those.
fn is_shared_mapping_replaced(
    library: &[LibraryFile<'_>],
    out: &Path,
    wanted: &HashSet<PathBuf>,
) -> bool {
    let Some(master) = library.last().map(|master| place(master, out)) else {
        return false;
    };
    let masters = lazy_masters_beside(&master);
    masters.last() == Some(&master) && masters.iter().all(|each| wanted.contains(each))
}

fn lazy_masters_beside(path: &Path) -> Vec<PathBuf> {
    let mut files = Installation::around(path).files();
    files.retain(|file| {
        name::is_library(file) && name::architecture_of_lazy_master(name::stem(file)).is_some()
    });
    files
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
