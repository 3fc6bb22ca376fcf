//! `--architecture`: leaving out the logic of other targets.

use std::collections::BTreeSet;

use gemmsmith_lint::is_known_target;

use super::context::header;
use super::input::Input;

/// The targets that are asked for; none stands for all.
pub struct Architectures<'a> {
    names: BTreeSet<&'a str>,
    /// Those that are not known, and that no logic has been for.
    doubtful: BTreeSet<&'a str>,
}

impl<'a> Architectures<'a> {
    /// Takes the forms that upstream's tools do, as in `gfx942:xnack+;gfx950[id=75a0,id=75a3]`.
    pub fn parse(lists: &'a [String]) -> anyhow::Result<Self> {
        let outside_brackets = lists
            .iter()
            .flat_map(|list| list.split(']'))
            .flat_map(|part| part.split('[').next());
        let targets = outside_brackets
            .flat_map(|list| list.split([';', ',', ' ']))
            .flat_map(|list| list.split(|letter| letter == '_' && list.starts_with("gfx")));
        let mut names = BTreeSet::new();
        for target in targets {
            let features = [":", "-xnack"]
                .iter()
                .filter_map(|mark| target.find(mark))
                .min();
            let name = &target[..features.unwrap_or(target.len())];
            let is_target = name
                .strip_prefix("gfx")
                .or(name.strip_prefix("sm_"))
                .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
            anyhow::ensure!(
                is_target || matches!(name, "" | "all"),
                "`{name}` is not an architecture, such as gfx942"
            );
            names.extend((!name.is_empty()).then_some(name));
        }
        if names.contains("all") {
            names.clear();
        }
        let doubtful = names
            .iter()
            .copied()
            .filter(|name| !is_known_target(name))
            .collect();
        Ok(Self { names, doubtful })
    }

    pub fn keep(&mut self, inputs: &mut Vec<Input>) {
        if self.names.is_empty() {
            return;
        }
        inputs.retain(|input| {
            let header = header(input);
            let Some((header, architecture)) = header
                .as_ref()
                .and_then(|header| Some((header, header.architecture_name()?)))
            else {
                return true;
            };
            // A stepping such as gfx1250v0 is named by its schedule.
            let own = [architecture, header.schedule_name().unwrap_or_default()];
            self.doubtful.retain(|name| !own.contains(name));
            own.iter().any(|name| self.names.contains(name))
        });
    }

    /// A slip in a name would otherwise check nothing, and pass.
    pub fn refuse_slips(&self) -> anyhow::Result<()> {
        match self.doubtful.first() {
            Some(name) => {
                anyhow::bail!("`{name}` is not a known architecture, and no logic here is for it")
            }
            None => Ok(()),
        }
    }
}
