//! Building, in memory, the logic that changed and all that can answer in its place.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;
use gemmsmith_library::Format;
use gemmsmith_library::builder::{self, Build, CustomKernels, Options, Shelf};
use gemmsmith_library::select::Selector;
use gemmsmith_lint::is_yaml;
use gemmsmith_target::Family;
use rayon::prelude::*;

use super::super::kernels;
use super::super::report::Content;
use super::super::side::Side;
use super::{Args, Change, Found, Libraries};

/// A logic file.
struct File<'f> {
    name: &'f PathBuf,
    shelf: Shelf,
    runtime: Format,
    is_changed: bool,
}

pub fn for_each(change: &Change<'_>, args: &Args, take: &mut dyn FnMut(anyhow::Result<Found>)) {
    let changed = [0, 1].map(|side| {
        let logic =
            (change.files.iter().chain(change.moved)).filter(|it| it.content == Content::Logic);
        let users = change.files.iter().flat_map(|it| &it.users);
        HashSet::from_iter(logic.filter_map(|it| it.names[side].as_ref()).chain(users))
    });
    if changed.iter().all(HashSet::is_empty) {
        return;
    }
    let files = match files(change, &changed) {
        Ok(files) => files,
        Err(error) => return take(Err(error)),
    };
    let all = || files.iter().flatten();
    let mut libraries = BTreeMap::new();
    for file in all().filter(|file| file.is_changed) {
        let of_family = all().filter(|other| other.runtime.family == file.runtime.family);
        let mut targets = BTreeSet::from_iter(file.shelf.target.as_deref());
        if targets.is_empty() {
            targets.extend(of_family.filter_map(|other| other.shelf.target.as_deref()));
            targets.extend(args.gpu.architecture());
        }
        if targets.is_empty() {
            let note = "rocBLAS's fallback serves every architecture; name one with --arch";
            return take(Ok(Found::Note(note.into())));
        }
        for target in targets.into_iter().filter(|target| args.takes(target)) {
            // The new side's comes last, and its builder is the one that must read both.
            let family = file.runtime.family == Family::Tensile;
            libraries.insert((target, family), file.runtime);
        }
    }
    for ((target, _), runtime) in libraries {
        take(libraries_of(change, &files, target, runtime));
    }
}

/// Each side's logic, as far as a build takes it. A file that both share is read once.
fn files<'c>(
    change: &Change<'c>,
    changed: &[HashSet<&PathBuf>; 2],
) -> anyhow::Result<[Vec<File<'c>>; 2]> {
    let [old, new] = change.sides;
    let is_logic = |side: &Side, name: &Path| {
        let is_hidden =
            (name.file_name()).is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        !side.is_folder() || (is_yaml(name) && !is_hidden)
    };
    let mut files: [Vec<File<'c>>; 2] = Default::default();
    for (position, side) in [(1, new), (0, old)] {
        let known = BTreeMap::from_iter(files[1].iter().map(|file| (file.name, file)));
        let of_name = |&name: &&'c PathBuf| {
            let is_changed = changed[position].contains(name);
            let found = match known.get(name).filter(|it| !it.is_changed && !is_changed) {
                Some(same) => Some((same.shelf.clone(), same.runtime)),
                // Other YAML need not be valid, and damage that both sides share is lint's to tell.
                None => side
                    .shelf(name, change.runtime)
                    .or_else(|it| if is_changed { Err(it) } else { Ok(None) })?,
            };
            let taken = found.filter(|&(_, runtime)| !builder::is_left_out(name, runtime));
            anyhow::Ok(taken.map(|(shelf, runtime)| File {
                name,
                shelf,
                runtime,
                is_changed,
            }))
        };
        let names = Vec::from_iter(side.names().filter(|name| is_logic(side, name)));
        let own: Vec<_> = names.par_iter().map(of_name).collect::<Result<_, _>>()?;
        files[position] = own.into_iter().flatten().collect();
    }
    Ok(files)
}

fn libraries_of(
    change: &Change<'_>,
    files: &[Vec<File<'_>>; 2],
    target: &str,
    runtime: Format,
) -> anyhow::Result<Found> {
    let serves = |file: &&File<'_>| {
        file.runtime.family == runtime.family
            && file.shelf.target.as_ref().is_none_or(|it| it == target)
    };
    let own = files
        .each_ref()
        .map(|all| Vec::from_iter(all.iter().filter(serves)));
    if let Some(side) = own.iter().position(Vec::is_empty) {
        let side = ["new", "old"][side];
        return Ok(Found::Note(format!(
            "only the {side} side has logic for {target}"
        )));
    }
    let changed = own.iter().flatten().filter(|file| file.is_changed);
    let shelves = BTreeSet::from_iter(changed.map(|file| &file.shelf));
    let of_side = |side: usize| {
        let is_near = |file: &&&File<'_>| shelves.iter().any(|shelf| shelf.meets(&file.shelf));
        let near = own[side].iter().filter(is_near);
        let build = Arc::new(build(
            change,
            side,
            near.map(|it| it.name),
            target,
            runtime,
        )?);
        let changed = own[side].iter().filter(|file| file.is_changed);
        let paths: HashSet<_> = changed
            .map(|it| change.sides[side].full_name(it.name))
            .collect();
        let stems = build.stems_of(|path| paths.contains(path)).into_iter();
        let stems = BTreeSet::from_iter(stems.map(str::to_owned));
        let selector = Selector::of_build(Arc::clone(&build), target)?;
        let selector = selector.unwrap_or(Selector::empty(runtime));
        anyhow::Ok((selector.for_runtime(runtime), build, stems))
    };
    let (old, new) = rayon::join(|| of_side(0), || of_side(1));
    let (old, new) = (old?, new?);
    Ok(Found::Both(Box::new(Libraries {
        name: target.to_owned(),
        architecture: target.to_owned(),
        selectors: [old.0, new.0],
        builds: [Some(old.1), Some(new.1)],
        suspects: Some(&old.2 | &new.2),
    })))
}

fn build<'n>(
    change: &Change<'_>,
    side: usize,
    names: impl Iterator<Item = &'n PathBuf>,
    target: &str,
    runtime: Format,
) -> anyhow::Result<Build> {
    let own = &change.sides[side];
    let mut sources = kernels::of(own, change.kernels.map(|both| &both[side]));
    let mut options = Options::new(runtime);
    options.custom_kernels =
        CustomKernels::from_files(sources.keys().cloned().collect()).or_as_written();
    let logic = BTreeMap::from_iter(names.map(|name| own.locate(name)));
    let paths = Vec::from_iter(logic.keys().cloned());
    sources.extend(logic);
    options.reader = Arc::new(move |path| {
        let location = sources.get(path).ok_or(io::ErrorKind::NotFound)?;
        location.read().map_err(io::Error::other)
    });
    options.architectures = vec![target.to_owned()];
    options.overlay = change.overlays[side].clone();
    options.full_names = true;
    let build = match builder::build(&paths, &options, || {}) {
        Ok(build) => build,
        Err(errors) => bail!("the impact on {target} is unknown: {}", errors[0]),
    };
    if let (1, missing @ 1..) = (side, options.custom_kernels.taken_as_written()) {
        crate::commands::select::source::warn_of_missing_kernels(missing);
    }
    Ok(build)
}
