//! Custom kernels, and the logic that names them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gemmsmith_library::Error;
use gemmsmith_lint::{is_assembly, is_yaml, kernel_name};
use rayon::prelude::*;

use super::report::{Content, FileReport};
use super::side::{Location, Side};

/// The assembly of a side, and of its folder of custom kernels if that lies elsewhere, by its name in errors.
pub fn of(side: &Side, elsewhere: Option<&Side>) -> BTreeMap<PathBuf, Location> {
    let own = Vec::from_iter(side.names().filter(|name| is_assembly(name)));
    let mut all = BTreeMap::from_iter(own.iter().map(|name| side.locate(name)));
    if let Some(other) = elsewhere {
        let is_new = |name: &&PathBuf| own.iter().all(|it| kernel_name(it) != kernel_name(name));
        let names = other.names().filter(|name| is_assembly(name));
        all.extend(names.filter(is_new).map(|name| other.locate(name)));
    }
    all
}

/// Gives each changed kernel among `files` the logic of `side` that has its name.
pub fn find_users(files: &mut [FileReport], side: &Side) -> Result<(), Error> {
    let is_kernel = |file: &&mut FileReport| file.content == Content::CustomKernel;
    let mut kernels = Vec::from_iter(files.iter_mut().filter(is_kernel));
    let name = |file: &FileReport| {
        Some(
            kernel_name(Path::new(&file.path))?
                .as_encoded_bytes()
                .to_vec(),
        )
    };
    let names = Vec::from_iter(kernels.iter().map(|it| name(it).unwrap_or_default()));
    if names.is_empty() {
        return Ok(());
    }
    let logic = Vec::from_iter(side.names().filter(|name| is_yaml(&side.full_name(name))));
    let search = |&file: &&PathBuf| Ok((file.clone(), named_in(&side.read(file)?, &names)));
    let found: Vec<_> = logic.par_iter().map(search).collect::<Result<_, Error>>()?;
    for (file, positions) in found {
        (positions.into_iter()).for_each(|at| kernels[at].users.push(file.clone()));
    }
    Ok(())
}

/// The positions of those that stand in `text` as whole words.
fn named_in(text: &[u8], names: &[Vec<u8>]) -> Vec<usize> {
    // Kernels' names begin alike, so one search finds them all.
    let is_shared = |&length: &usize| {
        names
            .iter()
            .all(|it| it.get(..length) == names[0].get(..length))
    };
    let shared = (1..=names[0].len()).take_while(is_shared).count();
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut found = Vec::new();
    let mut search = |start: &[u8], among: std::ops::Range<usize>| {
        for at in memchr::memmem::find_iter(text, start) {
            let is_here = |&position: &usize| {
                let rest = text[at..].strip_prefix(&names[position][..]);
                rest.is_some_and(|rest| !rest.first().is_some_and(is_in_word))
            };
            if !text[..at].last().is_some_and(is_in_word) {
                found.extend(among.clone().filter(is_here));
            }
        }
    };
    match shared {
        0..4 => (0..names.len()).for_each(|at| search(&names[at], at..at + 1)),
        _ => search(&names[0][..shared], 0..names.len()),
    }
    found.sort_unstable();
    found.dedup();
    found
}
