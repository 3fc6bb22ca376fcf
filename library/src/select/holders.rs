//! Which files of a library hold a solution, or could hold one for a problem.

use std::path::Path;

use gemmsmith_schema::wire::Solution;

use super::holds::Setting;
use super::loaded::{Branch, Loaded};
use super::{Device, Query, Selector, indices_of_node};
use crate::Error;

/// One file of a library.
#[derive(Clone, Copy)]
pub(crate) struct Holder<'s> {
    pub path: &'s Path,
    /// The name by which the master leads to it; `None` for the master.
    pub stem: Option<&'s str>,
    pub solutions: &'s [Solution],
    file: &'s Loaded,
}

impl<'s> Holder<'s> {
    fn of(file: &'s Loaded, stem: Option<&'s str>) -> Self {
        Self {
            path: &file.path,
            stem,
            solutions: &file.solutions,
            file,
        }
    }
}

impl Selector {
    /// The file that the runtime starts from.
    pub fn master_path(&self) -> &Path {
        &self.master.path
    }

    /// The master, and each lazy file to which its rows would lead the problem if no other answered.
    pub(crate) fn holders_for(
        &self,
        device: &Device<'_>,
        query: &Query,
    ) -> Result<Vec<Holder<'_>>, Error> {
        let mut positions = Vec::new();
        let setting = self.setting_of_rows(device);
        reach(&self.master.root, query, setting, &mut |leaf| match leaf {
            Branch::Child(position) if !positions.contains(position) => positions.push(*position),
            _ => {}
        });
        let mut holders = vec![Holder::of(&self.master, None)];
        for position in positions {
            let stem = &self.master.stems[position];
            holders.push(Holder::of(self.child(position)?, Some(stem)));
        }
        Ok(holders)
    }

    /// Whether rocBLAS finds `solution` when it asks `holder` for all that take the problem.
    pub(crate) fn lists(
        &self,
        holder: Holder<'_>,
        solution: &Solution,
        device: &Device<'_>,
        query: &Query,
    ) -> bool {
        let (file, index) = (holder.file, &solution.index);
        let mut is_named = false;
        let setting = self.setting_of_rows(device);
        reach(&file.root, query, setting, &mut |leaf| {
            is_named |= match leaf {
                &Branch::Table(position) => file.tables[position].indices().contains(index),
                Branch::Plain(node) => indices_of_node(node).contains(index),
                _ => false,
            }
        });
        is_named && self.accepts(solution, device, query)
    }

    fn setting_of_rows<'d>(&self, device: &'d Device<'d>) -> Setting<'d> {
        Setting {
            device,
            family: self.runtime.family,
            launch: None,
        }
    }

    /// The file of a solution that this selector has given.
    pub(crate) fn holder_of(&self, solution: &Solution) -> Holder<'_> {
        let children = self.children.iter().zip(&self.master.stems);
        let mut loaded = children
            .filter_map(|(child, stem)| Some(Holder::of(child.get()?.as_ref().ok()?, Some(stem))));
        let has_it = |file: &Holder<'_>| {
            (file.solutions.as_ptr_range()).contains(&std::ptr::from_ref(solution))
        };
        (loaded.find(has_it)).unwrap_or(Holder::of(&self.master, None))
    }

    /// Whether a solution's own predicates let it take the problem.
    pub(crate) fn accepts(&self, solution: &Solution, device: &Device<'_>, query: &Query) -> bool {
        self.search(device, query, 1).refusal(solution).is_none()
    }
}

/// Visits each leaf that the rows on its way let the problem come to.
fn reach(branch: &Branch, query: &Query, setting: Setting<'_>, visit: &mut dyn FnMut(&Branch)) {
    match branch {
        Branch::Rows(rows) => {
            for (predicate, below) in rows {
                if query.fails(predicate, setting).is_none() {
                    reach(below, query, setting, visit);
                }
            }
        }
        Branch::Operations(operations) => {
            for (_, below) in (operations.iter()).filter(|(name, _)| name == query.operation()) {
                reach(below, query, setting, visit);
            }
        }
        leaf => visit(leaf),
    }
}
