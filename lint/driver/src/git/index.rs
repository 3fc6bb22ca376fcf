//! Where git's index and the work tree part ways.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Stored, path_from, run, run_with_input};

/// The files that git does not compare with the work tree, as those outside a sparse checkout.
pub(crate) fn unwatched(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let list = run(root, &["ls-files", "-z", "-v"])?;
    let path = |line: &[u8]| match line {
        [tag, b' ', name @ ..] if *tag == b'S' || tag.is_ascii_lowercase() => {
            Some(root.join(path_from(name)))
        }
        _ => None,
    };
    Ok(list.split(|&byte| byte == 0).filter_map(path).collect())
}

/// Those of `files` that git stores through a filter, as Git LFS does.
pub(crate) fn filtered<'f>(
    root: &Path,
    files: impl Iterator<Item = &'f PathBuf>,
) -> anyhow::Result<HashSet<PathBuf>> {
    let names = files.filter_map(|path| path.strip_prefix(root).ok());
    let input = names.flat_map(|name| [name.as_os_str().as_encoded_bytes(), b"\0"]);
    let input = Vec::from_iter(input).concat();
    let mut filters: HashMap<Vec<u8>, Vec<PathBuf>> = HashMap::new();
    // `git add` goes by the work tree's attributes, and a merge brings files with the index's.
    for attributes in ["--no-cached", "--cached"] {
        let arguments = ["check-attr", attributes, "-z", "--stdin", "filter"];
        let list = run_with_input(root, &arguments, &input)?;
        let fields: Vec<_> = list.split(|&byte| byte == 0).collect();
        for [name, _, filter] in fields.as_chunks().0 {
            let files = filters.entry(filter.to_vec()).or_default();
            files.push(root.join(path_from(name)));
        }
    }
    // git passes over a filter that is not set up, but others may have committed Git LFS's pointers.
    let is_at_work = |filter: &str| {
        let is_set = |key| {
            run(
                root,
                &["config", "--get", &format!("filter.{filter}.{key}")],
            )
            .is_ok()
        };
        filter != "unspecified" && (filter == "lfs" || is_set("clean") || is_set("process"))
    };
    filters.retain(|filter, _| is_at_work(&String::from_utf8_lossy(filter)));
    Ok(filters.into_values().flatten().collect())
}

/// Whether the work tree holds what `git add` made `file` of.
pub(crate) fn is_in_work_tree(root: &Path, file: &Stored) -> bool {
    let hash = run(root, &["hash-object", "--", &file.path.to_string_lossy()]);
    hash.is_ok_and(|hash| hash.trim_ascii() == file.object.as_bytes())
}

/// Whether no commit of this repository would take `path`: it lies outside, in a submodule, or is ignored.
pub(crate) fn is_foreign(root: &Path, path: &Path) -> bool {
    let mut folders = path.ancestors().take_while(|folder| *folder != root);
    !path.starts_with(root)
        || folders.any(|folder| folder.join(".git").exists())
        || run(
            root,
            &["check-ignore", "--quiet", "--", &path.to_string_lossy()],
        )
        .is_ok()
}
