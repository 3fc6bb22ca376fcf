//! The part of a run that one settings file governs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use gemmsmith_library::installed::Installation;
use gemmsmith_library::installed::name::{is_library, is_master, stem};
use gemmsmith_lint::{Linter, TunedFor};
use gemmsmith_target::name::parse_lists;

use crate::baseline::DEFAULT_BASELINE;
use crate::inputs::{self, Inputs, Share};
use crate::paths::resolved;
use crate::policy::{self, Policy};
use crate::{BaselineUse, Options, Settings};

pub struct Scope {
    pub linter: Linter,
    pub policy: Policy,
    pub inputs: Inputs,
    pub deny_warnings: bool,
    /// The baseline that is to be written.
    pub recorded: Option<PathBuf>,
}

/// A file is held to the nearest settings above it, and to `settings` if there are none.
pub fn all(options: &Options, settings: &Settings) -> anyhow::Result<Vec<Scope>> {
    let mut by_folder: HashMap<PathBuf, Option<PathBuf>> = HashMap::new();
    let mut others: BTreeMap<PathBuf, HashSet<PathBuf>> = BTreeMap::new();
    let mut is_own = |path: &Path| {
        let other = (by_folder.entry(path.with_file_name("")))
            .or_insert_with(|| settings.other_file_for(&resolved(path)));
        if let Some(file) = other {
            others
                .entry(file.clone())
                .or_default()
                .insert(resolved(path));
        }
        other.is_none()
    };
    let mut scopes = vec![Scope::new(options, settings, &mut is_own)?];
    if options.leave_subprojects {
        return Ok(scopes);
    }
    for (file, paths) in others {
        let mut is_own = |path: &Path| paths.contains(&resolved(path));
        scopes.push(Scope::new(
            options,
            &settings.other(&file, options)?,
            &mut is_own,
        )?);
    }
    // Settings that govern nothing here get no baseline written.
    if scopes.len() > 1
        && scopes[0].inputs.checked.is_empty()
        && scopes[0].inputs.deleted.is_empty()
    {
        scopes.remove(0);
    }
    Ok(scopes)
}

impl Scope {
    fn new(options: &Options, settings: &Settings, is_own: Share<'_>) -> anyhow::Result<Self> {
        let policy = Policy::new(options, settings)?;
        let inputs = inputs::gather(options, settings, &policy, is_own)?;
        let mut linter = policy::linter(options, settings)?;
        linter.kernels = inputs.kernels();
        linter.tuned_for = tuned_for(options, &inputs)?;
        let baseline = (options.baseline.clone()).or_else(|| settings.lint.baseline.clone());
        Ok(Self {
            linter,
            policy,
            inputs,
            deny_warnings: options.deny_warnings || settings.lint.deny_warnings,
            recorded: match options.baseline_use {
                BaselineUse::Write => Some(baseline.unwrap_or_else(|| DEFAULT_BASELINE.into())),
                BaselineUse::Prune => baseline,
                BaselineUse::Read | BaselineUse::Ignore => None,
            },
        })
    }
}

/// A library counts if an option names it, or if its master is among the files.
fn tuned_for(options: &Options, inputs: &Inputs) -> anyhow::Result<TunedFor> {
    let paths = inputs.checked.iter().map(|input| &input.path);
    let masters = paths.filter(|path| is_library(path) && is_master(stem(path)));
    let mut seen = HashSet::new();
    let folders = (options.libraries.iter().chain(masters)).map(|path| match path.is_dir() {
        true => path,
        false => path.parent().unwrap_or(path),
    });
    let folders = folders.filter(|folder| seen.insert(*folder));
    let architectures = parse_lists(&options.architectures).map_err(anyhow::Error::msg)?;
    Ok(TunedFor {
        libraries: folders.map(Installation::at).collect(),
        architecture: <[_; 1]>::try_from(architectures).ok().map(|[only]| only),
        compute_units: options.compute_units,
        query: options.row_query,
    })
}
