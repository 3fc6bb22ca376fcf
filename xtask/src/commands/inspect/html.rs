//! `inspect --html`.

use std::collections::btree_map::{BTreeMap, Entry};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use gemmsmith_library::catalog::Catalog;
use gemmsmith_library::catalog::coverage::Coverage;
use gemmsmith_library::commit::{self, Kind};

use super::page;
use crate::Outcome;
use crate::commands::select::source::Source;
use crate::settings::SettingsArgs;

const PAGE: Kind = Kind::new("an HTML page", |bytes| {
    let text = bytes.trim_ascii_start();
    let starts_with = |tag: &[u8]| {
        text.get(..tag.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(tag))
    };
    starts_with(b"<!doctype html") || starts_with(b"<html")
});

#[derive(clap::Args)]
#[group(id = "page")]
pub struct Args {
    /// Write a page with maps of which solution serves which M and N
    #[arg(long, value_name = "PAGE", conflicts_with_all = ["solution", "all", "format"])]
    pub html: Option<PathBuf>,
    /// The compute units that the maps assume where the file names none
    #[arg(long, value_name = "N", default_value = "256", requires = "html")]
    cus: NonZeroU32,
    /// The runtime that logic is read and mapped for [default: by the logic's version]
    #[arg(long, value_name = "R")]
    runtime: Option<gemmsmith_schema::Format>,
    /// The folder of the custom kernels that the logic names
    #[arg(long, value_name = "DIR", requires = "html")]
    custom_kernels: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingsArgs,
}

impl Args {
    pub fn runtime(&self) -> anyhow::Result<Option<gemmsmith_schema::Format>> {
        Ok(self.runtime.or(self.settings.load()?.runtime))
    }
}

pub fn write(
    path: &Path,
    catalog: &Catalog<'_>,
    target: &Path,
    args: &Args,
) -> anyhow::Result<Outcome> {
    commit::check_target(target, PAGE, &[path]).map_err(cannot_run)?;
    let settings = args.settings.load()?;
    let (runtime, kernels) = (
        args.runtime.or(settings.runtime),
        args.custom_kernels
            .clone()
            .or(settings.custom_kernels.clone()),
    );
    let coverage = Coverage::of(catalog)?;
    let mut sources = BTreeMap::new();
    let mut maps = Vec::new();
    for family in &coverage.families {
        let source = match sources.entry(family.architecture()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                match Source::open(path, slot.key(), runtime, kernels.as_deref(), &settings)? {
                    Some(source) => slot.insert(source),
                    None => return Ok(Outcome::Failed),
                }
            }
        };
        maps.extend(coverage.maps(family, &source.selector, args.cus.get())?);
        source.selector.unload_children();
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let page = page::render(&name, &coverage.summary, &maps, coverage.left_out)?;
    commit::write_file(target, PAGE, page.as_bytes(), &[path]).map_err(cannot_run)?;
    eprintln!("Wrote {}", target.display());
    Ok(Outcome::Passed)
}

/// An error that names a file would be taken for a fault of the inspected one, with its status.
fn cannot_run(error: gemmsmith_library::Error) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}
