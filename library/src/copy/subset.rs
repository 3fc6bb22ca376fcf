//! Cutting a library down to some chips or some data types.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use gemmsmith_schema::wire::{DataType, Predicate, Solution, Wire};
use gemmsmith_target::name::{architecture, processor};

use super::route::pick;
use super::tree::{self, Keep, Leaves};
use super::{Replica, is_master};
use crate::installed::{Draft, File, Value, name};
use crate::select::{Device, Query};
use crate::{Error, is_library};

/// What each kept problem type is asked, as M, N and K.
const PROBES: [[u64; 3]; 4] = [[1, 1, 1], [127, 33, 77], [4096, 16, 4096], [4096; 3]];
/// Stands for the devices that no row names by their count of units.
const OTHER_UNITS: i32 = 16;

impl Replica {
    /// Leaves what the runtime loads on these chips. Their files stay the same byte for byte, unless
    /// one master serves all chips.
    pub fn keep_chips(&mut self, targets: &[String]) -> Result<(), Error> {
        let (installation, mut masters) = (self.installation(), BTreeSet::new());
        for target in targets {
            masters.insert(
                installation
                    .master(target)
                    .ok_or_else(|| self.lacks(target))?,
            );
        }
        let folders = HashSet::<_>::from_iter(masters.iter().filter_map(|it| it.parent()));
        let is_wanted = |path: &Path| match (path.parent(), self.target_of(path)) {
            (Some(folder), _) if folder != self.folder => folders.contains(folder),
            (_, own) => own.is_none_or(|own| targets.iter().any(|it| architecture(it) == own)),
        };
        let unwanted = Vec::from_iter(self.files.keys().filter(|it| !is_wanted(it)).cloned());
        for path in unwanted {
            self.files.remove(&path);
        }
        let predicate = &|predicate: &Predicate| match predicate {
            Predicate::Processor { value } => targets.iter().any(|it| processor(it) == value),
            _ => true,
        };
        for master in &masters {
            if self.target_of(master).is_none() {
                self.prune_master(
                    master,
                    &Keep {
                        predicate,
                        ..Keep::ALL
                    },
                )?;
            }
        }
        self.drop_unnamed()
    }

    /// The types of A and B that its masters have rows for.
    pub fn input_types(&self) -> Result<BTreeSet<DataType>, Error> {
        let found = std::cell::RefCell::new(BTreeSet::new());
        let predicate = &|predicate: &Predicate| {
            found.borrow_mut().extend(inputs(predicate));
            true
        };
        for master in self.masters() {
            Keep {
                predicate,
                ..Keep::ALL
            }
            .prune(&mut Draft::of(&self.open(&master)?));
        }
        Ok(found.into_inner())
    }

    /// Leaves the problems whose A and B are both of these types. Their lazy files stay the same byte for
    /// byte, and a chip without any goes. Gives how many problems were asked to prove that the masters
    /// still lead to them.
    pub fn keep_types(&mut self, types: &[DataType]) -> Result<usize, Error> {
        let before = self.clone();
        let predicate = &|each: &Predicate| inputs(each).iter().all(|own| types.contains(own));
        for master in self.masters() {
            self.prune_master(
                &master,
                &Keep {
                    predicate,
                    ..Keep::ALL
                },
            )?;
        }
        self.drop_unnamed()?;
        let mut targets = Vec::new();
        for target in self.targets() {
            let master = self.installation().master(&target);
            let leaves = Leaves::of(&self.open(&master.ok_or_else(|| self.lacks(&target))?)?)?;
            if !(leaves.stems.is_empty() && leaves.indices.is_empty()) {
                targets.push(target);
            }
        }
        if targets != self.targets() {
            self.keep_chips(&targets)?;
        }
        let targets = targets.into_iter();
        targets.map(|target| self.probe(&before, &target)).sum()
    }

    /// Asks both libraries about each problem type that is left, on each device that they tell apart.
    fn probe(&self, before: &Self, target: &str) -> Result<usize, Error> {
        let mut sides = [before.selector(target)?, self.selector(target)?];
        let master = self.open(sides[1].master_path())?;
        let mut leaves = Leaves::of(&master)?;
        leaves.unit_counts.insert(OTHER_UNITS);
        let (installation, mut kinds) = (self.installation(), BTreeMap::new());
        add_problem_types(&master, &mut kinds)?;
        for stem in &leaves.stems {
            add_problem_types(
                &self.open(&installation.child(master.path(), stem)?)?,
                &mut kinds,
            )?;
        }
        let (mut asked, mut loaded) = (0, None);
        for ((types, _), mut query) in kinds {
            if loaded.replace(types) != Some(types) {
                sides.iter_mut().for_each(|side| side.unload_children());
            }
            for (units, sizes) in leaves
                .unit_counts
                .iter()
                .flat_map(|it| PROBES.map(|sizes| (it, sizes)))
            {
                [query.m, query.n, query.k] = sizes;
                let device = Device::new(processor(target), units.unsigned_abs());
                if pick(&sides[0], &device, &query)? != pick(&sides[1], &device, &query)? {
                    let cause = format!("the subset would give another solution for {query:?}");
                    return Err(Error::about(master.path(), cause));
                }
                asked += 1;
            }
        }
        Ok(asked)
    }

    /// A master that holds solutions loses those that it no longer names.
    fn prune_master(&mut self, path: &Path, keep: &Keep<'_>) -> Result<(), Error> {
        let file = self.open(path)?;
        let mut draft = Draft::of(&file);
        keep.prune(&mut draft);
        if draft.root.to_bytes() == file.root().bytes() {
            return Ok(());
        }
        self.store(path, &draft)?;
        tree::keep_solutions(&file, &mut draft, &Leaves::of(&self.open(path)?)?.indices)?;
        self.store(path, &draft)
    }

    /// Drops the lazy files that no master names, with their code objects and their entries in Mappings.
    pub(super) fn drop_unnamed(&mut self) -> Result<(), Error> {
        let mut named = HashSet::new();
        for master in self.masters() {
            let stems = Leaves::of(&self.open(&master)?)?.stems;
            named.extend(stems.iter().map(|stem| master.with_file_name(stem)));
        }
        let without_extension = |path: &Path| path.with_file_name(name::stem(path));
        let children = self.files.keys().filter(|path| is_child(path));
        let mut dropped = HashSet::<PathBuf>::from_iter(children.map(|it| without_extension(it)));
        dropped.retain(|child| !named.contains(child));
        self.files.retain(|path, _| {
            let owners = name::owners_of_code_object(path).map(|stem| path.with_file_name(stem));
            let own = is_child(path).then(|| without_extension(path));
            let owners = Vec::from_iter(owners.chain(own));
            owners.iter().any(|it| named.contains(it))
                || !owners.iter().any(|it| dropped.contains(it))
        });
        // The runtime crashes at an index whose entry leads to no file.
        for path in self.mappings() {
            let file = self.open(&path)?;
            let mut draft = Draft::of(&file);
            let is_dropped = |stem: Value<'_>| !named.contains(&path.with_file_name(&*stem.text()));
            if let Some(entries) = draft.root.entries_mut() {
                entries.retain(|(_, stem)| !stem.value().is_some_and(is_dropped));
            }
            self.store(&path, &draft)?;
        }
        Ok(())
    }

    /// Gives its Mappings back all their entries, so that subsets for several chips can share a folder.
    pub fn restore_mappings(&mut self) {
        for path in self.mappings() {
            self.files.insert(path, None);
        }
    }

    fn mappings(&self) -> Vec<PathBuf> {
        let is_mapping = |path: &&PathBuf| is_library(path) && name::is_mapping(name::stem(path));
        self.files.keys().filter(is_mapping).cloned().collect()
    }
}

fn is_child(path: &Path) -> bool {
    is_library(path) && name::stem(path).starts_with(name::LIBRARY) && !is_master(path)
}

/// The types that a predicate asks of A and B.
fn inputs(predicate: &Predicate) -> &[DataType] {
    match predicate {
        Predicate::TypesEqual { value } => value.get(..2).unwrap_or_default(),
        _ => &[],
    }
}

/// A problem for each problem type of a file's solutions, in the order of their data types.
fn add_problem_types(
    file: &File<'_>,
    kinds: &mut BTreeMap<([DataType; 4], Vec<u8>), Query>,
) -> Result<(), Error> {
    let mut seen = HashSet::new();
    for solution in file.solutions() {
        let kind = solution.get("problemType").map_or(&[][..], Value::bytes);
        if seen.insert(kind) {
            let solution = Solution::from_bytes(solution.bytes());
            let query =
                Query::served_by(&solution.map_err(|error| Error::about(file.path(), error))?);
            kinds.insert((query.types, kind.to_vec()), query);
        }
    }
    Ok(())
}
