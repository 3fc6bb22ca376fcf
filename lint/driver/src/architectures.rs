//! `--architecture`: leaving out the logic of other targets.

use std::collections::BTreeSet;

use gemmsmith_target::name;

use crate::context::header;
use crate::input::Input;

/// The targets that are asked for; none stands for all.
pub struct Architectures {
    names: BTreeSet<String>,
    /// Those that are not known, and that no logic has been for.
    doubtful: BTreeSet<String>,
}

impl Architectures {
    pub fn parse(lists: &[String]) -> anyhow::Result<Self> {
        let names: BTreeSet<_> = name::parse_lists(lists)
            .map_err(anyhow::Error::msg)?
            .into_iter()
            .collect();
        let doubtful = names
            .iter()
            .filter(|name| !name::is_known(name))
            .cloned()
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
            self.doubtful.retain(|name| !own.contains(&name.as_str()));
            own.iter().any(|name| self.names.contains(*name))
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
