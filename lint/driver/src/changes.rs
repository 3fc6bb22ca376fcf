//! What `--changed` and `--staged` look at.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use gemmsmith_lint::{is_assembly, is_lintable};

use crate::git::{self, Stored, index};
use crate::input::{Input, is_wanted};
use crate::inputs::Share;
use crate::paths::{real, shorten};
use crate::policy::Policy;
use crate::{Options, Selection};

pub struct Changes {
    /// The top of the work tree.
    pub root: PathBuf,
    pub changed: Vec<Input>,
    /// As they were.
    pub deleted: Vec<Input>,
    pub unchanged: Vec<Input>,
    /// The changed files whose content cannot be had.
    pub passed_over: Vec<PathBuf>,
}

/// How Git LFS begins the file that it leaves where it has not fetched the content.
const POINTER: &[u8] = b"version https://git-lfs";

impl Changes {
    /// Those of the selection at or below any of `within`.
    pub fn find(
        options: &Options,
        within: &[&PathBuf],
        policy: &Policy,
        is_own: Share<'_>,
    ) -> anyhow::Result<Self> {
        let root = git::root()?;
        let mut changes = match &options.selection {
            Selection::ChangedSince(revision) => Self::of_work_tree(root, revision)?,
            _ => Self::of_index(root)?,
        };
        let within: Vec<_> = within.iter().map(|path| real(path)).collect();
        let is_within =
            |path: &Path| within.is_empty() || within.iter().any(|folder| path.starts_with(folder));
        let is_included = |path: &Path| is_within(path) && !policy.excludes(path);
        // A subproject's settings count though those above it choose other paths.
        let here = std::env::current_dir()?;
        let is_below = |path: &Path| options.paths.is_empty() && path.starts_with(&here);
        let mut is_for_others = |path: &Path| {
            (is_within(path) || is_below(path)) && !policy.excludes(path) && !is_own(path)
        };
        (changes.changed).retain(|Input { path, .. }| {
            is_wanted(path) && !is_for_others(path) && is_within(path)
        });
        (changes.deleted).retain(|Input { path, .. }| is_wanted(path) && !is_for_others(path));
        (changes.passed_over).retain(|path| !is_for_others(path) && is_included(path));
        changes.passed_over = changes.passed_over.drain(..).map(shorten).collect();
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
            passed_over: Vec::new(),
            root,
        })
    }

    fn of_index(root: PathBuf) -> anyhow::Result<Self> {
        // Reading the work tree is quicker than asking git, wherever the two are the same.
        let mut unstaged: HashSet<_> = git::unstaged(&root)?.into_iter().collect();
        unstaged.extend(index::unwatched(&root)?);
        let (differing, same): (Vec<_>, Vec<_>) = git::index(&root)?
            .into_iter()
            .partition(|file| unstaged.contains(&file.path));
        let mut unchanged = Input::stored(differing);
        unchanged.extend(same.into_iter().map(|file| Input::found(file.path)));
        unchanged.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        let changes = git::staged(&root)?;
        // The index has only what a filter made of a file, such as a pointer.
        let wanted = changes
            .present
            .iter()
            .map(|file| &file.path)
            .filter(|path| is_lintable(path));
        let filtered = index::filtered(&root, wanted)?;
        let (filtered, plain): (Vec<_>, Vec<_>) =
            (changes.present.into_iter()).partition(|file| filtered.contains(&file.path));
        let has_content = |file: &Stored| {
            (!unstaged.contains(&file.path) || index::is_in_work_tree(&root, file))
                && !is_pointer(&file.path)
        };
        let (at_hand, lacking): (Vec<_>, Vec<_>) = filtered.into_iter().partition(has_content);
        let mut changed = Input::stored(plain);
        changed.extend(at_hand.into_iter().map(|file| Input::found(file.path)));
        Ok(Self {
            changed,
            passed_over: lacking.into_iter().map(|file| file.path).collect(),
            deleted: Input::stored(changes.deleted),
            unchanged,
            root,
        })
    }
}

fn is_pointer(path: &Path) -> bool {
    let mut start = [0; POINTER.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == POINTER
}
