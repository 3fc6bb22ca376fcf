//! Asking for one solution by its index, as override files and tuners do.

use std::path::PathBuf;

use gemmsmith_schema::wire::{Predicate, Solution};
use gemmsmith_target::Mapping;

use super::{Device, Query, Selector};
use crate::installed::name;
use crate::overrides::{Overrides, installed_revision};
use crate::{Error, verify};

/// What comes of naming a solution for a problem.
#[derive(Clone, Copy, Debug)]
pub enum ByIndex<'s> {
    /// It takes the problem.
    Serves(&'s Solution),
    /// This predicate of its own keeps it from that.
    Refuses(&'s Solution, &'s Predicate),
    /// The library has no such index.
    Missing,
}

impl Selector {
    /// Without a Mapping, children are loaded until one has the index.
    pub fn by_index(
        &self,
        device: &Device<'_>,
        query: &Query,
        index: i32,
    ) -> Result<ByIndex<'_>, Error> {
        let Some(solution) = self.find(device, query, index)? else {
            return Ok(ByIndex::Missing);
        };
        Ok(match self.search(device, query, 1).refusal(solution) {
            Some(predicate) => ByIndex::Refuses(solution, predicate),
            None => ByIndex::Serves(solution),
        })
    }

    /// Why this library's runtime would ignore an override file that is sound in itself: for each
    /// reason a headline and the particulars.
    pub fn obstacles(&self, overrides: &Overrides) -> Vec<(&'static str, String)> {
        let mut obstacles = Vec::new();
        if let Some((revision, _)) = &overrides.revision
            && let Some(own) = self.revision()
            && own != *revision
        {
            let detail = format!("`{revision:.80}`, not `{own:.80}`");
            obstacles.push(("the file is for another revision of hipBLASLt", detail));
        }
        if self.mapping_file().is_some_and(|file| file.is_none()) {
            let detail = "hipBLASLt finds no solution by its index".to_owned();
            obstacles.push(("the library has no Mapping", detail));
        }
        obstacles
    }

    /// The revision that an override file must name, if the library's installation tells it.
    pub fn revision(&self) -> Option<String> {
        installed_revision(&self.master.path, self.runtime)
    }

    /// `None` if the runtime wants none.
    fn mapping_file(&self) -> Option<Option<PathBuf>> {
        let architecture = name::architecture_of_lazy_master(name::stem(&self.master.path))?;
        let folder = self.installation.beside(&self.master.path);
        (self.runtime.mapping != Mapping::None).then(|| folder.mapping(architecture))
    }

    fn mapping(&self) -> Option<&[(i32, String)]> {
        let load = || {
            let decode = |msgpack: &[u8]| Ok(verify::mapping_entries(msgpack));
            super::read(&self.installation, &self.mapping_file()??, decode).ok()?
        };
        self.mapping.get_or_init(load).as_deref()
    }

    fn among_loaded(&self, index: i32) -> Option<&Solution> {
        let children = self
            .children
            .iter()
            .filter_map(|child| child.get()?.as_ref().ok());
        let mut loaded = [&self.master].into_iter().chain(children);
        loaded.find_map(|file| file.solution(index).ok())
    }

    fn find(
        &self,
        device: &Device<'_>,
        query: &Query,
        index: i32,
    ) -> Result<Option<&Solution>, Error> {
        if let Some(solution) = self.among_loaded(index) {
            return Ok(Some(solution));
        }
        // The problem's own files nearly always have it.
        self.answer(device, query, 1)?;
        if let Some(solution) = self.among_loaded(index) {
            return Ok(Some(solution));
        }
        let mapped = self.mapping().map(|entries| {
            let below = &entries[..entries.partition_point(|&(lowest, _)| lowest <= index)];
            below.last().map(|(_, stem)| stem)
        });
        for (position, stem) in self.master.stems.iter().enumerate() {
            if mapped.is_none_or(|mapped| mapped == Some(stem))
                && let Ok(solution) = self.child(position)?.solution(index)
            {
                return Ok(Some(solution));
            }
        }
        Ok(None)
    }
}
