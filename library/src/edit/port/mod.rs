//! Copying logic to a sibling chip, or to another number of compute units.

mod fitness;
mod names;
mod solutions;

use std::path::Path;

use gemmsmith_schema::keys::{ChipVariant, LogicDict, TensileLogicDict};
use gemmsmith_schema::yaml;
use gemmsmith_target::Target;

use super::patch::Patch;
use super::piece::{Entry, Piece, set, spell};
use super::prune::{Fate, dropping};
use super::revise::revise;
use super::source::{LogicLayout, Source, not_logic};
use crate::Error;

/// Where logic is copied to.
#[derive(Clone, Debug)]
pub struct Port {
    /// The chip.
    pub target: &'static Target,
    /// The `CUCount` to state, if any.
    pub compute_units: Option<u16>,
    /// The PCI ids to list; if there are none, those that upstream lists for the chip.
    pub devices: Vec<u16>,
}

/// One file for the new chip.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Ported {
    /// The logic, with all of its solutions.
    pub bytes: Vec<u8>,
    /// The chip that it was for; `None` if it serves every chip.
    pub from: Option<&'static Target>,
    /// The `CUCount` that it had.
    pub from_units: Option<i64>,
    /// Whether it is classic Tensile's.
    pub is_tensile: bool,
    /// Why none of it is for the new chip.
    pub unfit_file: Option<String>,
    /// The solutions that the new chip cannot run, by their positions, with the reasons.
    pub unfit: Vec<(usize, String)>,
    /// The number of solutions whose XCC mapping had to change.
    pub remapped: usize,
}

/// What [`leave_out`] left.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Remainder {
    /// The logic; `None` if no solution is left.
    pub bytes: Option<Vec<u8>>,
    /// For each solution that went, its name, its reason and the number of its rows.
    pub gone: Vec<(String, String, usize)>,
}

impl Port {
    /// The logic in `bytes` for the new chip. `None` for YAML of another kind.
    pub fn apply(&self, path: &Path, bytes: &[u8]) -> Result<Option<Ported>, Error> {
        let ported = revise(path, bytes, self, |port, source| port.plan(source))?;
        Ok(ported.map(|(revised, ported)| Ported {
            bytes: revised.or(bytes).to_vec(),
            ..ported
        }))
    }

    fn plan<'d>(&self, source: &Source<'d>) -> Result<(Patch<'d>, Ported), yaml::Error> {
        let (header, mut patch) = (&source.view.header, Patch::default());
        let mut ported = Ported {
            from: header.target,
            from_units: header.units(),
            is_tensile: source.is_tensile(),
            ..Ported::default()
        };
        if header.is_fallback() {
            ported.unfit_file = Some("its source kernels serve every chip already".to_owned());
            return Ok((patch, ported));
        }
        let from = fitness::sibling(source, self.target)?;
        if from != self.target {
            ported.unfit_file = fitness::of_problem(source, from, self.target);
            ported.unfit = fitness::of_solutions(source, self.target)?;
        }
        self.header(&mut patch, source, from);
        ported.remapped = solutions::retarget(self, &mut patch, source, from)?;
        Ok((patch, ported))
    }

    fn header<'d>(&self, patch: &mut Patch<'d>, source: &Source<'d>, from: &Target) {
        let (root, parts, is_new) = (source.root(), &source.logic.parts, from != self.target);
        let word = |text: &str| Piece::Text(spell(text));
        let count = self
            .compute_units
            .map(|count| Piece::Text(count.to_string()));
        let (count_key, is_apu) = (
            LogicDict::CUCount.field().name,
            TensileLogicDict::IsAPU.field().name,
        );
        let mut write = |old: Option<_>, new: Piece<'d>| {
            if let Some(old) = old {
                let (holder, position) = patch.around(root, old);
                holder.turn(position, old, &new);
            }
        };
        if is_new {
            write(
                parts.node(LogicDict::ScheduleName),
                word(names::schedule(self.target, source.is_tensile())),
            );
        }
        if is_new || !self.devices.is_empty() {
            let ids = self
                .device_ids()
                .iter()
                .map(|id| word(&format!("Device {id:04x}")));
            write(
                parts.node(LogicDict::DeviceNames),
                Piece::List(ids.collect()),
            );
        }
        let mut architecture = word(self.target.name);
        if source.layout == LogicLayout::Dict {
            write(parts.node(LogicDict::ArchitectureName), architecture);
            let count = count.or(parts.node(LogicDict::CUCount).map(|_| Piece::null()));
            count
                .into_iter()
                .for_each(|count| patch.set(root, Entry::new(count_key, count)));
            if is_new {
                patch.unset(root, is_apu);
            }
            return;
        }
        let old = root.items().and_then(|mut items| items.nth(2));
        let mut variant = old
            .and_then(|old| Piece::Read(old).as_map())
            .unwrap_or_default();
        set(
            &mut variant,
            ChipVariant::Architecture.field().name,
            architecture.clone(),
        );
        variant.retain(|entry| !(is_new && [count_key, is_apu].contains(&entry.name)));
        count
            .into_iter()
            .for_each(|count| set(&mut variant, count_key, count));
        if variant.len() > 1 {
            architecture = Piece::Map(variant);
        }
        write(old, architecture);
    }

    /// The ids that logic for a new chip gets. Upstream's for no device in particular is 0.
    pub fn device_ids(&self) -> &[u16] {
        let choices = [&self.devices[..], self.target.device_ids];
        choices
            .into_iter()
            .find(|ids| !ids.is_empty())
            .unwrap_or(&[0])
    }
}

/// Solutions to drop, with the reasons.
#[derive(Default)]
pub struct Unfit {
    /// By their positions.
    pub solutions: Vec<(usize, String)>,
    /// By the offset of any of their bytes. One that lies in no solution stands for all.
    pub places: Vec<(usize, String)>,
}

/// Drops solutions with their rows, and renumbers the others.
pub fn leave_out(path: &Path, bytes: &[u8], unfit: &Unfit) -> Result<Remainder, Error> {
    let reasons = super::source::with_logic(path, bytes, |source| {
        let mut reasons = vec![None; source.solutions.len()];
        for (offset, reason) in &unfit.places {
            let at = source
                .solutions
                .partition_point(|each| each.span().end() <= *offset);
            match source
                .solutions
                .get(at)
                .filter(|each| each.span().start() <= *offset)
            {
                Some(_) => reasons[at] = Some(reason.clone()),
                None => reasons.fill(Some(reason.clone())),
            }
        }
        for (position, reason) in &unfit.solutions {
            reasons[*position] = Some(reason.clone());
        }
        Ok(reasons)
    })?;
    let (revised, mut remainder) = revise(path, bytes, &reasons[..], |reasons, source| {
        let mut rows = vec![0; reasons.len()];
        for row in source.rows() {
            rows[row?.solution] += 1;
        }
        let gone = |(at, reason): (usize, &Option<String>)| {
            Some((source.describe(at), reason.clone()?, rows[at]))
        };
        let mut remainder = Remainder {
            bytes: None,
            gone: reasons.iter().enumerate().filter_map(gone).collect(),
        };
        // A table that lost all of its rows would be searched in vain.
        let rows_gone: usize = remainder.gone.iter().map(|gone| gone.2).sum();
        let is_spent = remainder.gone.len() == reasons.len()
            || (rows_gone > 0 && rows_gone == rows.iter().sum::<usize>());
        if is_spent || !source.can_be_renumbered() || source.table.regions.is_some() {
            return Ok((Patch::default(), remainder));
        }
        remainder.bytes = Some(Vec::new());
        let fate = |reason: &Option<_>| {
            if reason.is_some() {
                Fate::Goes
            } else {
                Fate::Stays
            }
        };
        Ok((
            dropping(source, &Vec::from_iter(reasons.iter().map(fate)))?,
            remainder,
        ))
    })?
    .ok_or_else(|| not_logic(path))?;
    remainder.bytes = remainder.bytes.map(|_| revised.or(bytes).to_vec());
    Ok(remainder)
}
