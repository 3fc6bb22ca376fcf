//! Whether the runtime would look for a file under its name and in its folder.

use std::collections::HashSet;
use std::path::{self, Path, PathBuf};

use gemmsmith_target::{Host, name as target};

use super::consequence::Role;
use super::installation::{Check, find};
use super::{Effect, Kind, Summary};
use crate::builder::Layout;
use crate::commit::masters;
use crate::installed::{Installation, name};

/// The empty path is the working directory.
fn absolute(folder: &Path) -> PathBuf {
    path::absolute(folder.join(".")).unwrap_or_default()
}

impl Check<'_> {
    pub(super) fn place(&mut self, file: &Summary) {
        let is_library = !(file.children.is_empty() && file.indices.is_empty());
        if !is_library || file.fatal.is_some() {
            return;
        }
        self.processors(file);
        // A file that is named alone may be a copy, under any name.
        let is_installed = name::is_upstreams(file.stem()) || self.is_searched(file.folder());
        if let Some(host) = file.host()
            && file.role() == Role::Master
            && is_installed
        {
            self.master_name(file, host);
            if let Some(architecture) = name::architecture(file.stem()) {
                self.master_above_subfolder(file, host, architecture);
                self.master_in_subfolder(file, host, architecture);
            }
        }
    }

    fn is_searched(&self, folder: &Path) -> bool {
        let folder = absolute(folder);
        let mut named = self.scope.folders.iter();
        named.any(|named| folder.starts_with(named))
    }

    /// Files that are copied for another chip keep the predicates of the first.
    fn processors(&mut self, file: &Summary) {
        let Some(architecture) = name::architecture(file.stem()) else {
            return;
        };
        let Some(other) = file.processors.first() else {
            return;
        };
        if name::is_upstreams(file.stem())
            && !file.processors.contains(target::processor(architecture))
        {
            let message = format!("the file is named for {architecture}, but asks for {other}");
            let effect = Effect::LosesSolutions;
            self.report(file, "", Kind::OtherArchitecture, message, effect);
        }
    }

    fn master_name(&mut self, master: &Summary, host: &Host) {
        let named = name::architecture(master.stem());
        let Some(architecture) = named.or(master.processors.first().map(String::as_str)) else {
            return;
        };
        let is_lazy = !master.children.is_empty();
        let only_lazy = master
            .loaders
            .iter()
            .all(|each| each.opens_only_lazy_masters);
        let layouts: &[_] = if only_lazy || (is_lazy && !host.is_lazy_under_any_name) {
            &[Layout::Lazy]
        } else {
            &[Layout::Lazy, Layout::Separate, Layout::Single]
        };
        let stem = |&layout: &Layout| name::master(layout, architecture);
        let opened = layouts
            .iter()
            .find_map(|layout| find(master, &stem(layout)));
        let (message, effect) = match opened {
            Some(opened) if name::stem(&opened) == master.stem() => return,
            Some(opened) => {
                let name = opened.file_name().unwrap_or_default().display();
                (format!("{name} serves {architecture}"), Effect::Ignored)
            }
            None => {
                let wanted = name::file(&stem(&Layout::Lazy), false);
                let message = format!("the master for {architecture} must be called {wanted}");
                (message, Effect::NotFound)
            }
        };
        self.report(master, "", Kind::Misplaced, message, effect);
    }

    /// A subfolder that is named as the chip is takes the folder's place, even if it is empty.
    fn master_above_subfolder(&mut self, master: &Summary, host: &Host, architecture: &str) {
        let subfolder = master.folder().join(architecture);
        if !subfolder.is_dir() {
            return;
        }
        let effect = if host.exact_folder_variable.is_some() {
            Effect::FoundOnlyByVariable
        } else if Installation::at(&subfolder).master(architecture).is_some() {
            Effect::Ignored
        } else {
            Effect::NotFound
        };
        let message = format!("the subfolder {architecture} hides this master");
        self.report(master, "", Kind::Misplaced, message, effect);
    }

    /// Only where the folder above was named, and so is the one that the runtime would be given.
    fn master_in_subfolder(&mut self, master: &Summary, host: &Host, architecture: &str) {
        let folder = absolute(master.folder());
        let own = folder.file_name().unwrap_or_default().to_string_lossy();
        let above = folder.parent().unwrap_or(&folder);
        let is_named = self.scope.folders.iter().any(|named| named == above);
        if !is_named
            || !target::is_plausible(&own)
            || Installation::at(above).find(master.stem()).is_some()
        {
            return;
        }
        let effect = if own != architecture {
            Effect::NotFound
        } else if host.exact_folder_variable.is_none() || above.ends_with(host.own_folder) {
            return;
        } else if self.scope.runtime.is_some() {
            Effect::NotFound
        } else {
            // Without a runtime, this may as well be a folder of builds, one for each chip.
            Effect::NotFoundByVariable
        };
        let message = format!("the master for {architecture} lies in the subfolder {own}");
        self.report(master, "", Kind::Misplaced, message, effect);
    }

    /// Lazy files that no master leads to. Only a folder that is checked whole can show those.
    pub(super) fn orphans(&mut self, summaries: &[Summary]) {
        let named: HashSet<_> = summaries
            .iter()
            .flat_map(|master| {
                let stems = master.children.iter();
                stems.map(|(stem, _)| (master.folder(), stem.as_str()))
            })
            .collect();
        let mut without_master = HashSet::new();
        for child in summaries {
            let is_child = child.role() == Role::Child && !child.indices.is_empty();
            let is_named = named.contains(&(child.folder(), child.stem()));
            if !is_child || is_named || child.host().is_none() || !self.is_searched(child.folder())
            {
                continue;
            }
            let Some(architecture) = name::architecture(child.stem()) else {
                continue;
            };
            let stem = name::master(Layout::Lazy, architecture);
            match find(child, &stem) {
                None if without_master.insert((child.folder(), architecture)) => {
                    let wanted = name::file(&stem, false);
                    let message =
                        format!("there is no {wanted} beside the files for {architecture}");
                    let finding = child.finding("", Kind::Orphan, message, Effect::NotFound);
                    self.report_for(Role::Master, finding);
                }
                Some(master) if self.is_sound(&master) => {
                    let message = format!("{stem} does not name this file");
                    self.report(child, "", Kind::Orphan, message, Effect::Ignored);
                }
                _ => {}
            }
        }
    }

    /// Whether a master was given, and all that it names is known.
    fn is_sound(&self, master: &Path) -> bool {
        let given = self.given.get(master);
        given.is_some_and(|master| master.fatal.is_none()) && !masters::is_away(master)
    }
}
