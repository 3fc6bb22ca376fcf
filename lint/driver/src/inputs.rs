//! Which files a run checks, and which others it consults.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_lint::{Kernels, Role, is_assembly, is_lintable, neighbourhood};

use crate::architectures::Architectures;
use crate::changes::Changes;
use crate::input::{Input, named, repository};
use crate::paths::{self, real, resolved};
use crate::policy::Policy;
use crate::search::{self, Ignored};
use crate::{Options, Selection, Settings, git};

#[derive(Default)]
pub struct Inputs {
    pub checked: Vec<Input>,
    by_path: HashMap<PathBuf, usize>,
    /// In a run on changes, the rest of the repository.
    unchanged: Option<Vec<Input>>,
    /// The names of the kernels that such a run found changed or deleted.
    pub changed_kernels: Vec<String>,
    /// The files that it found deleted, as they were.
    pub deleted: Vec<Input>,
    /// The assembly files that logic may name. Of two with one name, the first counts.
    kernels: Vec<Input>,
    /// Whether no other kernel exists.
    has_all_kernels: bool,
    /// Folders of which every file is checked.
    pub searched: Vec<PathBuf>,
    /// Whether those are all that the settings govern.
    is_complete: bool,
    /// The staged files whose content cannot be had.
    pub passed_over: Vec<PathBuf>,
}

/// Tells whether a file is for the settings at hand. It is asked of those that they would check.
pub type Share<'s> = &'s mut dyn FnMut(&Path) -> bool;

/// As [`real`] for many files, resolving each folder once.
#[derive(Default)]
struct RealPaths(HashMap<PathBuf, PathBuf>);

impl RealPaths {
    fn of(&mut self, file: &Path) -> PathBuf {
        match (file.parent(), file.file_name()) {
            (Some(folder), Some(name)) if !file.is_symlink() => {
                let known = self.0.entry(folder.to_owned());
                known.or_insert_with(|| real(&folder.join("."))).join(name)
            }
            _ => real(file),
        }
    }
}

pub fn gather(
    options: &Options,
    settings: &Settings,
    policy: &Policy,
    is_own: Share<'_>,
) -> anyhow::Result<Inputs> {
    let paths = if options.paths.is_empty() {
        &settings.lint.paths
    } else {
        &options.paths
    };
    let kernel_folder = options
        .custom_kernels
        .as_ref()
        .or(settings.custom_kernels.as_ref());
    let real_folder = kernel_folder.map(|folder| real(folder));
    let is_only_staged = |path: &Path| !path.exists() && settings.source.has_staged(path);
    let kernels = kernel_folder.filter(|folder| !is_only_staged(folder));
    let mut inputs = Inputs {
        kernels: kernels.map_or(Ok(Vec::new()), |folder| named(folder))?,
        is_complete: options.selection == Selection::All
            && options.paths.is_empty()
            && options.architectures.is_empty(),
        has_all_kernels: kernel_folder.is_some(),
        ..Inputs::default()
    };
    if options.selection != Selection::All {
        let within: Vec<_> = paths
            .iter()
            .chain(kernel_folder.filter(|_| !paths.is_empty()))
            .collect();
        for path in within.iter().filter(|path| !is_only_staged(path)) {
            path.metadata()
                .with_context(|| format!("cannot open {}", path.display()))?;
        }
        let changes = Changes::find(options, &within, policy, is_own)?;
        // A submodule's kernels are no part of this repository's changes.
        let is_tracked = |folder: &&Path| !git::index::is_foreign(&changes.root, folder);
        let tracked = real_folder.as_deref().filter(is_tracked);
        inputs.take_changes(changes, tracked);
    } else {
        inputs.take_paths(paths, options.paths.is_empty())?;
        // The settings' kernels are only consulted for files that are named on the command line.
        if options.custom_kernels.is_some() || options.paths.is_empty() {
            inputs.checked.extend(inputs.kernels.iter().cloned());
        }
    }
    // A kernel that is excluded from the checks still exists.
    inputs.take_kernels(real_folder.as_deref());
    // Two threads must never repair one file.
    let (mut seen, mut real_paths) = (HashSet::new(), RealPaths::default());
    inputs
        .checked
        .retain(|input| !policy.excludes(&input.path) && seen.insert(real_paths.of(&input.path)));
    let mut architectures = Architectures::parse(&options.architectures)?;
    architectures.keep(&mut inputs.checked);
    architectures.keep(&mut inputs.deleted);
    if inputs.unchanged.is_none() {
        architectures.refuse_slips()?;
        inputs.checked.retain(|input| is_own(&input.path));
    }
    inputs.by_path = inputs
        .checked
        .iter()
        .chain(inputs.unchanged())
        .enumerate()
        .map(|(index, input)| (input.path.clone(), index))
        .collect();
    Ok(inputs)
}

impl Inputs {
    fn take_paths(&mut self, paths: &[PathBuf], are_from_settings: bool) -> anyhow::Result<()> {
        if paths.is_empty() {
            self.checked = repository();
        }
        for path in paths {
            let path = if are_from_settings {
                paths::shorten(path.clone())
            } else {
                path.clone()
            };
            let is_here = path.as_os_str().is_empty();
            self.checked
                .extend(named(if is_here { Path::new(".") } else { &path })?);
        }
        self.searched = paths
            .iter()
            .filter_map(|path| std::path::absolute(path).ok())
            .collect();
        Ok(())
    }

    fn take_changes(&mut self, changes: Changes, folder: Option<&Path>) {
        let is_kernel = |input: &&Input| is_assembly(&input.path);
        let touched = changes.changed.iter().chain(&changes.deleted);
        self.changed_kernels = touched.filter(is_kernel).map(Input::stem).collect();
        self.has_all_kernels |= changes.deleted.iter().any(|input| is_kernel(&input));
        // What the index holds of the kernels' folder is among the repository's files, but for
        // what links lead to.
        let is_in_index = |path: &Path| {
            let real = real(path);
            real.starts_with(&changes.root) && folder.is_some_and(|folder| real.starts_with(folder))
        };
        self.kernels.retain(|input| !is_in_index(&input.path));
        self.checked = changes.changed;
        self.deleted = changes.deleted;
        self.passed_over = changes.passed_over;
        self.unchanged = Some(changes.unchanged);
    }

    /// Where a folder of kernels is named, only those in it count, and those that are named themselves.
    fn take_kernels(&mut self, folder: Option<&Path>) {
        let counts = |input: &&Input| {
            is_assembly(&input.path)
                && (input.role == Role::Named
                    || folder.is_none_or(|folder| resolved(&input.path).starts_with(folder)))
        };
        let known = self.checked.iter().chain(self.unchanged());
        let others: Vec<_> = known.filter(counts).cloned().collect();
        self.kernels.retain(|input| is_assembly(&input.path));
        self.kernels.extend(others);
    }

    /// Whether the run would have met the file that was at `path`, had it only moved.
    pub fn reaches(&self, path: &Path) -> bool {
        let path = resolved(path);
        self.is_complete
            || self
                .searched
                .iter()
                .any(|folder| path.starts_with(real(folder)))
            || self
                .deleted
                .iter()
                .any(|input| input.path.as_os_str() == path.as_os_str())
    }

    pub fn find(&self, path: &Path) -> Option<&Input> {
        let mut all = self.checked.iter().chain(self.unchanged());
        all.nth(*self.by_path.get(path)?)
    }

    pub fn unchanged(&self) -> &[Input] {
        self.unchanged.as_deref().unwrap_or_default()
    }

    /// The files that are not checked, but that the checked ones are compared with: the rest of the
    /// repository in a run on changes, and else the rest of each architecture's folder.
    pub fn context(&self, policy: &Policy) -> Vec<Input> {
        if let Some(unchanged) = &self.unchanged {
            return unchanged.clone();
        }
        let folders: HashSet<_> = self
            .checked
            .iter()
            .map(|input| input.path.with_file_name("file"))
            .collect();
        let is_searched = |folder: &PathBuf| {
            self.searched
                .iter()
                .any(|searched| folder.starts_with(searched))
        };
        let neighbourhoods: BTreeSet<_> = folders
            .iter()
            .filter_map(|file| neighbourhood(file))
            .filter(|folder| !is_searched(folder))
            .collect();
        if neighbourhoods.is_empty() {
            return Vec::new();
        }
        let mut seen: HashSet<_> = self.checked.iter().map(|input| real(&input.path)).collect();
        let found = neighbourhoods
            .iter()
            .flat_map(|folder| search::folder(folder, Ignored::Skip, is_lintable).files);
        found
            .filter(|path| seen.insert(real(path)) && !policy.excludes(path))
            .map(|path| Input::found(paths::shorten(path)))
            .collect()
    }

    pub fn kernels(&self) -> Kernels {
        let mut kernels = Kernels::default();
        for input in self.kernels.iter().cloned() {
            kernels.add(input.stem(), input.role == Role::Found, move || {
                input.read().ok()
            });
        }
        if self.has_all_kernels {
            kernels.complete();
        }
        kernels
    }
}
