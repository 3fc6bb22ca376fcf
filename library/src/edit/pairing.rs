//! Finding the file of a tree that new results belong in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gemmsmith_schema::Format;

use crate::builder::is_left_out;
use crate::logic::Purpose;

/// Equal for files that belong in one folder. Results must not slip into logic that builds leave
/// out, or out of it.
#[derive(PartialEq, Eq, Hash)]
struct Shelf {
    purpose: String,
    is_experimental: bool,
}

impl Shelf {
    fn of(name: &Path, purpose: &Purpose) -> Self {
        Self {
            purpose: purpose.shelf(),
            is_experimental: is_left_out(name, Format::NEWEST),
        }
    }
}

/// The logic files below one folder, by their paths from it.
#[derive(Default)]
pub struct Tree {
    shelves: HashMap<Shelf, Vec<(PathBuf, Purpose)>>,
    /// Whether it has files in folders, so that its root is no place for a new one.
    is_nested: bool,
}

impl Tree {
    /// Adds an existing file.
    pub fn add(&mut self, name: PathBuf, purpose: Purpose) {
        self.is_nested |= !is_in_root(&name);
        self.shelve(name, purpose);
    }

    fn shelve(&mut self, name: PathBuf, purpose: Purpose) {
        let shelf = self.shelves.entry(Shelf::of(&name, &purpose)).or_default();
        shelf.push((name, purpose));
    }

    /// The file that takes the results which are called `name` in their own folder. If the tree has
    /// none for their purpose, this is a new one, and a part of the tree from now on.
    pub fn place(&mut self, name: &Path, purpose: Purpose) -> Result<PathBuf, String> {
        let shelf = self
            .shelves
            .get(&Shelf::of(name, &purpose))
            .map_or(&[][..], Vec::as_slice);
        let partners = shelf
            .iter()
            .filter(|(_, each)| each.conflict(&purpose).is_none());
        let partners: Vec<_> = partners.map(|(path, _)| path.as_path()).collect();
        if !partners.is_empty() {
            return choose(&partners, name).map(Path::to_owned).ok_or_else(|| {
                format!(
                    "it has the header and problem type of several files; give it the path of \
                     one of them, or merge it into that file:{}",
                    listed(&partners)
                )
            });
        }
        let path = self
            .folder_for(name, shelf)?
            .join(name.file_name().unwrap_or_default());
        self.shelve(path.clone(), purpose);
        Ok(path)
    }

    /// That of the files for the same hardware and kind of table, or else the results' own.
    fn folder_for(&self, name: &Path, shelf: &[(PathBuf, Purpose)]) -> Result<PathBuf, String> {
        let own = folder_of(name);
        let mut folders: Vec<_> = shelf.iter().map(|(path, _)| folder_of(path)).collect();
        folders.sort();
        folders.dedup();
        if !folders.is_empty() {
            return choose(&folders, own).map(Path::to_owned).ok_or_else(|| {
                format!(
                    "no file has its problem type, and several folders have its hardware and \
                     library type; put it below the same path as one of them:{}",
                    listed(&folders)
                )
            });
        }
        if self.is_nested && is_in_root(name) {
            let cause = "no file has its hardware and library type, so its folder is not known; \
                         put it below the path that it is to have in the tree";
            return Err(cause.to_owned());
        }
        Ok(own.to_owned())
    }
}

fn folder_of(name: &Path) -> &Path {
    name.parent().unwrap_or(name)
}

fn is_in_root(name: &Path) -> bool {
    folder_of(name).as_os_str().is_empty()
}

/// The only candidate; or else the one that is `hint`, or the only one that ends in it.
fn choose<'p>(candidates: &[&'p Path], hint: &Path) -> Option<&'p Path> {
    if let Some(&exact) = candidates.iter().find(|&&each| each == hint) {
        return Some(exact);
    }
    let ending: Vec<_> = candidates
        .iter()
        .filter(|each| each.ends_with(hint))
        .collect();
    match (candidates, &ending[..]) {
        (&[only], _) | (_, &[&only]) => Some(only),
        _ => None,
    }
}

fn listed(paths: &[&Path]) -> String {
    let line = |path: &&Path| format!("\n  {}", Path::new(".").join(path).display());
    paths.iter().map(line).collect()
}
