//! Opening the built libraries that changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gemmsmith_library::installed::name;
use gemmsmith_library::is_library;
use gemmsmith_library::select::Selector;

use super::super::report::Content;
use super::{Args, Change, Found, Libraries};

pub fn for_each(change: &Change<'_>, args: &Args, take: &mut dyn FnMut(anyhow::Result<Found>)) {
    let changed = change
        .files
        .iter()
        .filter(|it| it.content == Content::Library);
    let changed = BTreeSet::from_iter(changed.flat_map(|it| it.names.iter().flatten()));
    let [old, new] = change.sides;
    let is_master = |path: &&PathBuf| {
        !new.is_folder() || (is_library(path) && name::is_master(name::stem(path)))
    };
    for master in BTreeSet::from_iter(old.names().chain(new.names()).filter(is_master)) {
        let beside = changed
            .iter()
            .filter(|path| path.parent() == master.parent());
        let stems = BTreeSet::from_iter(beside.map(|path| name::stem(path).to_owned()));
        let shown = new.shown(master);
        let named = name::architecture(name::stem(Path::new(&shown)));
        let architecture = named
            .or(args.gpu.architecture())
            .unwrap_or_default()
            .to_owned();
        // The runtime opens a compressed twin in its place.
        let is_hidden = new.find(&master.with_added_extension("zlib")).is_some() && new.is_folder();
        if stems.is_empty() || is_hidden || !args.takes(&architecture) {
            continue;
        }
        let open = || {
            if let Some(side) = change.sides.iter().position(|it| it.find(master).is_none()) {
                let side = ["new", "old"][side];
                return Ok(Found::Note(format!("only the {side} side has {shown}")));
            }
            let [before, after] = [old, new].map(|side| side.installation(master));
            let paths = [old, new].map(|side| side.full_name(master));
            let suspects = if new.is_folder() {
                (!changed.contains(master)).then_some(stems)
            } else if before.has_same_bytes(&paths[0], &after, &paths[1])? {
                let mut differing = BTreeSet::new();
                for file in after.files().iter().filter(|file| is_library(file)) {
                    let stem = name::stem(file);
                    let is_same = |other: PathBuf| after.has_same_bytes(file, &before, &other);
                    if !before.find(stem).map_or(Ok(false), is_same)? {
                        differing.insert(stem.to_owned());
                    }
                }
                Some(differing)
            } else {
                None
            };
            Ok(Found::Both(Box::new(Libraries {
                selectors: [
                    Selector::load(before, &paths[0])?,
                    Selector::load(after, &paths[1])?,
                ],
                name: shown,
                architecture,
                builds: [None, None],
                suspects,
            })))
        };
        take(open());
    }
}
