//! Which files a run checks, which others it consults, and where their content comes from.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_library::read_source;
use gemmsmith_lint::{Kernels, Role, is_assembly, is_lintable, is_stray, neighbourhood};

use super::Args;
use super::architectures::Architectures;
use super::policy::{Policy, resolved};
use crate::files::{self, Ignored};
use crate::git;
use crate::settings::Settings;

#[derive(Clone)]
pub struct Input {
    pub path: PathBuf,
    pub role: Role,
    /// Whether it is only to be reported, not read.
    pub is_stray: bool,
    content: Content,
}

#[derive(Clone)]
enum Content {
    WorkTree,
    Staged { object: String },
    Unlisted { cause: String },
}

impl Input {
    fn found(path: PathBuf) -> Self {
        Self {
            is_stray: !is_lintable(&path),
            path,
            role: Role::Found,
            content: Content::WorkTree,
        }
    }

    fn staged(file: git::Staged) -> Self {
        Self {
            content: Content::Staged {
                object: file.object,
            },
            ..Self::found(file.path)
        }
    }

    /// The size of the file in the work tree.
    pub fn bytes(&self) -> u64 {
        self.path.metadata().map_or(0, |metadata| metadata.len())
    }

    pub fn is_in_work_tree(&self) -> bool {
        matches!(self.content, Content::WorkTree)
    }

    pub fn read(&self) -> anyhow::Result<Vec<u8>> {
        match &self.content {
            Content::WorkTree => Ok(read_source(&self.path)?),
            Content::Staged { object } => git::blob(object),
            Content::Unlisted { cause } => anyhow::bail!("{cause}"),
        }
    }
}

#[derive(Default)]
pub struct Inputs {
    pub checked: Vec<Input>,
    by_path: HashMap<PathBuf, usize>,
    /// In a run on changes, the rest of the repository.
    unchanged: Option<Vec<Input>>,
    /// The names of the kernels that such a run found changed or deleted.
    pub changed_kernels: Vec<String>,
    /// The other files that it found deleted, as they were.
    pub deleted: Vec<Input>,
    /// The files of the folder of custom kernels, if one is named.
    kernel_folder: Option<Vec<Input>>,
    /// The assembly files that logic may name.
    kernels: Vec<Input>,
    has_deleted_kernel: bool,
    /// Folders of which every file is checked.
    searched: Vec<PathBuf>,
}

fn is_wanted(path: &Path) -> bool {
    is_lintable(path) || is_stray(path)
}

fn stem(path: &Path) -> String {
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

pub fn gather(args: &Args, settings: &Settings, policy: &Policy) -> anyhow::Result<Inputs> {
    let paths = if args.paths.is_empty() {
        &settings.lint.paths
    } else {
        &args.paths
    };
    let kernel_folder = args
        .custom_kernels
        .as_ref()
        .or(settings.custom_kernels.as_ref());
    let mut inputs = Inputs {
        kernel_folder: kernel_folder.map(|folder| named(folder)).transpose()?,
        ..Inputs::default()
    };
    if args.staged || args.changed.is_some() {
        let within: Vec<_> = paths
            .iter()
            .chain(kernel_folder.filter(|_| !paths.is_empty()))
            .collect();
        inputs.take_changes(args.changed.as_deref(), &within, policy)?;
    } else {
        if paths.is_empty() {
            inputs.checked = repository();
        }
        for path in paths {
            let path = if args.paths.is_empty() {
                files::shorten(path.clone())
            } else {
                path.clone()
            };
            inputs.checked.extend(named(if path.as_os_str().is_empty() {
                Path::new(".")
            } else {
                &path
            })?);
        }
        inputs.searched = paths
            .iter()
            .filter_map(|path| std::path::absolute(path).ok())
            .collect();
        // The settings' kernels are only consulted for files that are named on the command line.
        if args.custom_kernels.is_some() || args.paths.is_empty() {
            inputs
                .checked
                .extend(inputs.kernel_folder.iter().flatten().cloned());
        }
    }
    // A kernel that is excluded from the checks still exists.
    let known = inputs.checked.iter().chain(inputs.unchanged());
    let folder = kernel_folder.map(|folder| resolved(&folder.join("file")).with_file_name(""));
    let is_in_folder = |input: &&Input| {
        folder
            .as_ref()
            .is_none_or(|folder| resolved(&input.path).starts_with(folder))
    };
    inputs.kernels = (inputs.kernel_folder.iter().flatten())
        .chain(
            known
                .filter(|input| is_assembly(&input.path))
                .filter(is_in_folder),
        )
        .filter(|input| is_assembly(&input.path))
        .cloned()
        .collect();
    // Two threads must never repair one file.
    let mut seen = HashSet::new();
    inputs.checked.retain(|input| {
        !policy.excludes(&input.path)
            && seen.insert(
                input
                    .path
                    .canonicalize()
                    .unwrap_or_else(|_| input.path.clone()),
            )
    });
    let mut architectures = Architectures::parse(&args.architecture)?;
    architectures.keep(&mut inputs.checked);
    architectures.keep(&mut inputs.deleted);
    if inputs.unchanged.is_none() {
        architectures.refuse_slips()?;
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
    /// The changes since `revision`, or else those that are staged.
    fn take_changes(
        &mut self,
        revision: Option<&str>,
        within: &[&PathBuf],
        policy: &Policy,
    ) -> anyhow::Result<()> {
        let root = git::root()?;
        let index = git::index(&root)?
            .into_iter()
            .filter(|file| is_lintable(&file.path));
        let (changed, deleted, all): (Vec<Input>, Vec<git::Staged>, Vec<Input>) = match revision {
            Some(revision) => {
                let changes = git::changed_since(&root, revision)?;
                let changed = (changes.present.into_iter().map(|file| file.path))
                    .chain(changes.links)
                    .chain(git::untracked(&root)?)
                    .filter(|path| !path.is_dir());
                let all = index.map(|file| file.path).filter(|path| path.exists());
                (
                    changed.map(Input::found).collect(),
                    changes.deleted,
                    all.map(Input::found).collect(),
                )
            }
            None => {
                // Reading the work tree is quicker than asking git, wherever the two are the same.
                let unstaged: HashSet<_> = git::unstaged(&root)?.into_iter().collect();
                let all = index.map(|file| {
                    if unstaged.contains(&file.path) {
                        Input::staged(file)
                    } else {
                        Input::found(file.path)
                    }
                });
                let changes = git::staged(&root)?;
                (
                    changes.present.into_iter().map(Input::staged).collect(),
                    changes.deleted,
                    all.collect(),
                )
            }
        };
        let within: Vec<_> = within
            .iter()
            .map(|path| {
                path.canonicalize()
                    .with_context(|| format!("cannot open {}", path.display()))
            })
            .collect::<Result<_, _>>()?;
        let is_within =
            |path: &Path| within.is_empty() || within.iter().any(|folder| path.starts_with(folder));
        let changed: Vec<_> = changed
            .into_iter()
            .filter(|input| is_wanted(&input.path) && is_within(&input.path))
            .collect();
        let changed_paths: HashSet<_> = changed.iter().map(|input| &input.path).collect();
        let deleted = deleted.into_iter().filter(|file| is_within(&file.path));
        let (deleted_kernels, deleted_others): (Vec<_>, _) = deleted
            .map(Input::staged)
            .partition(|input| is_assembly(&input.path));
        self.deleted = deleted_others;
        self.deleted.retain(|input| !policy.excludes(&input.path));
        let kernels = changed.iter().chain(&deleted_kernels);
        self.changed_kernels = kernels
            .filter(|input| is_assembly(&input.path))
            .map(|input| stem(&input.path))
            .collect();
        self.has_deleted_kernel = !deleted_kernels.is_empty();
        // What the index holds of the kernels' folder is among the repository's files.
        if let Some(folder) = &mut self.kernel_folder {
            folder.retain(|input| !resolved(&input.path).starts_with(&root));
        }
        let here = std::env::current_dir()?;
        let shortened = |input: Input| Input {
            path: input
                .path
                .strip_prefix(&here)
                .unwrap_or(&input.path)
                .to_owned(),
            ..input
        };
        let unchanged = all.into_iter().filter(|input| {
            !changed_paths.contains(&input.path)
                && (is_assembly(&input.path)
                    || is_within(&input.path) && !policy.excludes(&input.path))
        });
        self.unchanged = Some(unchanged.map(shortened).collect());
        self.checked = changed.into_iter().map(shortened).collect();
        self.checked
            .sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(())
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
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut seen: HashSet<_> = self.checked.iter().map(|input| real(&input.path)).collect();
        let found = neighbourhoods
            .iter()
            .flat_map(|folder| files::search(folder, Ignored::Skip, is_lintable).files);
        found
            .filter(|path| seen.insert(real(path)) && !policy.excludes(path))
            .map(|path| Input::found(files::shorten(path)))
            .collect()
    }

    pub fn kernels(&self) -> Kernels {
        let mut kernels = Kernels::default();
        // Of two files with one name, the first counts.
        for input in self.kernels.iter().cloned() {
            kernels.add(stem(&input.path), input.role == Role::Found, move || {
                input.read().ok()
            });
        }
        if self.kernel_folder.is_some() || self.has_deleted_kernel {
            kernels.complete();
        }
        kernels
    }
}

fn named(path: &Path) -> anyhow::Result<Vec<Input>> {
    let metadata =
        std::fs::metadata(path).with_context(|| format!("cannot open {}", path.display()))?;
    Ok(if metadata.is_dir() {
        folder(path)
    } else {
        vec![Input {
            role: Role::Named,
            is_stray: false,
            ..Input::found(path.to_owned())
        }]
    })
}

/// Outside a repository, the working directory stands for it.
fn repository() -> Vec<Input> {
    let mut inputs = folder(&git::root().unwrap_or_else(|_| ".".into()));
    for input in &mut inputs {
        input.path = files::shorten(std::mem::take(&mut input.path));
    }
    inputs
}

fn folder(path: &Path) -> Vec<Input> {
    let mut found = files::search(path, Ignored::Skip, is_wanted);
    // A folder that was asked for by name, and is ignored as a whole, is still meant.
    if found.files.is_empty() && !path.join(".git").exists() {
        found = files::search(path, Ignored::Take, is_wanted);
    }
    // Outside a repository, git has none of these.
    let tracked = git::tracked_but_ignored(path).unwrap_or_default();
    found.files.extend(
        tracked
            .into_iter()
            .filter(|path| is_wanted(path) && path.is_file()),
    );
    let failures = found.failures.into_iter().map(|(path, cause)| Input {
        is_stray: false,
        content: Content::Unlisted { cause },
        ..Input::found(path)
    });
    found
        .files
        .into_iter()
        .map(Input::found)
        .chain(failures)
        .collect()
}
