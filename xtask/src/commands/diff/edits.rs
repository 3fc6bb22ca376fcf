//! Finding the edits that were made in many files, so that each is told once.

use std::collections::{BTreeMap, BTreeSet};

use gemmsmith_library::diff::{Change, ChangedSize, ChangedSolution, Diff};
use gemmsmith_text::{count, printable};

use super::report::FileReport;
use super::wording::{apart, changed_size};

/// The fewest files in which an edit is told once.
const MANY: usize = 3;
/// The old values that are named for one edit.
const VALUES_SHOWN: usize = 3;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Edit {
    /// A key, and its new value.
    Header(String, String),
    Solution(String, String),
    Renaming,
    /// Its line.
    Size(String),
}

#[derive(Default)]
struct Tally<'r> {
    /// Positions in the report.
    files: BTreeSet<usize>,
    times: usize,
    /// One for each old value.
    changes: BTreeMap<String, &'r Change>,
}

/// Those that many files share.
#[derive(Default)]
pub struct Edits<'r>(BTreeMap<Edit, Tally<'r>>);

fn of_header(change: &Change) -> Edit {
    Edit::Header(change.key.clone(), change.new.to_string())
}

fn of_solution(change: &Change) -> Edit {
    Edit::Solution(change.key.clone(), change.new.to_string())
}

fn sizes(diff: &Diff) -> impl Iterator<Item = (char, &ChangedSize)> {
    let lists = [
        ('+', &diff.sizes_added),
        ('-', &diff.sizes_removed),
        ('~', &diff.sizes_moved),
    ];
    (lists.into_iter()).flat_map(|(sign, list)| list.iter().map(move |size| (sign, size)))
}

impl<'r> Edits<'r> {
    pub fn of(files: &'r [FileReport]) -> Self {
        let mut all: BTreeMap<_, Tally<'r>> = BTreeMap::new();
        for (position, file) in files.iter().enumerate().filter(|_| files.len() >= MANY) {
            let Some(diff) = &file.changes else { continue };
            let mut add = |edit, change: Option<&'r Change>| {
                let tally = all.entry(edit).or_default();
                tally.files.insert(position);
                tally.times += 1;
                tally
                    .changes
                    .extend(change.map(|it| (it.old.to_string(), it)));
            };
            diff.header
                .iter()
                .for_each(|it| add(of_header(it), Some(it)));
            for solution in &diff.solutions_changed {
                let values = solution.changes.iter().filter(|it| !it.is_label);
                values.for_each(|it| add(of_solution(it), Some(it)));
                if solution.changes.iter().any(|it| it.is_label) {
                    add(Edit::Renaming, None);
                }
            }
            // Whole tables that were tuned anew are no edit, and have many rows.
            if sizes(diff).nth(100).is_none() {
                sizes(diff).for_each(|(sign, it)| add(Edit::Size(changed_size(sign, it)), None));
            }
        }
        all.retain(|_, tally| tally.files.len() >= MANY);
        Self(all)
    }

    pub fn has_header(&self, change: &Change) -> bool {
        !self.0.is_empty() && self.0.contains_key(&of_header(change))
    }

    pub fn has_value(&self, change: &Change) -> bool {
        let edit = || match change.is_label {
            true => Edit::Renaming,
            false => of_solution(change),
        };
        !self.0.is_empty() && self.0.contains_key(&edit())
    }

    pub fn has_solution(&self, solution: &ChangedSolution) -> bool {
        solution.changes.iter().all(|change| self.has_value(change))
    }

    pub fn has_size(&self, sign: char, size: &ChangedSize) -> bool {
        let has_sizes = matches!(self.0.last_key_value(), Some((Edit::Size(_), _)));
        has_sizes && self.0.contains_key(&Edit::Size(changed_size(sign, size)))
    }

    /// A line for each, that of the most files first.
    pub fn lines(&self) -> Vec<String> {
        let mut all = Vec::from_iter(&self.0);
        all.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.files.len()));
        let line = |(edit, tally): (&Edit, &Tally<'_>)| {
            let (files, solutions) = (
                count(tally.files.len(), "file"),
                count(tally.times, "solution"),
            );
            match edit {
                Edit::Header(key, _) => {
                    format!("~ {}: {}, in {files}", printable(key), tally.values())
                }
                Edit::Solution(key, _) => {
                    format!(
                        "~ {}: {}, in {solutions} of {files}",
                        printable(key),
                        tally.values()
                    )
                }
                Edit::Renaming => format!("~ other names for {solutions} of {files}"),
                Edit::Size(line) => format!("{line}, in {files}"),
            }
        };
        all.into_iter().map(line).collect()
    }
}

impl Tally<'_> {
    fn values(&self) -> String {
        let shown = self.changes.values().take(VALUES_SHOWN);
        let (mut old, mut new): (Vec<_>, Vec<_>) = shown.map(|it| apart(it).into()).unzip();
        if let more @ 1.. = self.changes.len().saturating_sub(VALUES_SHOWN) {
            old.push(count(more, "other value"));
        }
        format!("{} -> {}", old.join(" or "), new.swap_remove(0))
    }
}
