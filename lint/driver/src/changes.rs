//! What `--changed` and `--staged` look at.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use gemmsmith_lint::{is_assembly, is_lintable};

use crate::input::{Input, is_wanted};
use crate::policy::Policy;
use crate::{Selection, git};

pub struct Changes {
    /// The top of the work tree.
    pub root: PathBuf,
    pub changed: Vec<Input>,
    /// As they were.
    pub deleted: Vec<Input>,
    pub unchanged: Vec<Input>,
}

impl Changes {
    /// Those of `selection` at or below any of `within`.
    pub fn find(
        selection: &Selection,
        within: &[&PathBuf],
        policy: &Policy,
    ) -> anyhow::Result<Self> {
        let root = git::root()?;
        let mut changes = match selection {
            Selection::ChangedSince(revision) => Self::of_work_tree(root, revision)?,
            _ => Self::of_index(root)?,
        };
        let real = |path: &&PathBuf| {
            path.canonicalize()
                .with_context(|| format!("cannot open {}", path.display()))
        };
        let within: Vec<_> = within.iter().map(real).collect::<Result<_, _>>()?;
        let is_within =
            |path: &Path| within.is_empty() || within.iter().any(|folder| path.starts_with(folder));
        let is_included = |path: &Path| is_within(path) && !policy.excludes(path);
        changes
            .changed
            .retain(|input| is_wanted(&input.path) && is_within(&input.path));
        changes
            .changed
            .sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        changes
            .deleted
            .retain(|Input { path, .. }| is_included(path) || is_assembly(path) && is_within(path));
        let changed: HashSet<_> = changes.changed.iter().map(|input| &input.path).collect();
        changes.unchanged.retain(|Input { path, .. }| {
            is_lintable(path) && !changed.contains(path) && (is_assembly(path) || is_included(path))
        });
        let here = std::env::current_dir()?;
        for inputs in [&mut changes.changed, &mut changes.unchanged] {
            *inputs = inputs
                .drain(..)
                .map(|input| input.seen_from(&here))
                .collect();
        }
        Ok(changes)
    }

    /// `unchanged` is yet to lose the changed files.
    fn of_work_tree(root: PathBuf, revision: &str) -> anyhow::Result<Self> {
        let changes = git::changed_since(&root, revision)?;
        let changed = (changes.present.into_iter().map(|file| file.path))
            .chain(changes.links)
            .chain(git::untracked(&root)?)
            .filter(|path| !path.is_dir());
        let tracked = git::index(&root)?.into_iter().map(|file| file.path);
        Ok(Self {
            changed: changed.map(Input::found).collect(),
            deleted: Input::stored(changes.deleted),
            unchanged: tracked
                .filter(|path| is_lintable(path) && path.exists())
                .map(Input::found)
                .collect(),
            root,
        })
    }

    fn of_index(root: PathBuf) -> anyhow::Result<Self> {
        // Reading the work tree is quicker than asking git, wherever the two are the same.
        let unstaged: HashSet<_> = git::unstaged(&root)?.into_iter().collect();
        let (differing, same): (Vec<_>, Vec<_>) = git::index(&root)?
            .into_iter()
            .partition(|file| unstaged.contains(&file.path));
        let mut unchanged = Input::stored(differing);
        unchanged.extend(same.into_iter().map(|file| Input::found(file.path)));
        unchanged.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let changes = git::staged(&root)?;
        Ok(Self {
            changed: Input::stored(changes.present),
            deleted: Input::stored(changes.deleted),
            unchanged,
            root,
        })
    }
}
