//! `schemas`: writes the JSON Schemas out.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use gemmsmith_library::commit::{Commit, Kind};
use gemmsmith_schema::json::SCHEMAS;
use gemmsmith_text::count;

use crate::Outcome;

const SCHEMA: Kind = Kind::new("a JSON Schema", |bytes| {
    serde_json::from_slice::<serde_json::Value>(bytes).is_ok_and(|json| json["$schema"].is_string())
});

/// Writes the JSON Schemas of logic, configs, kernel metadata and libraries, for editors
#[derive(clap::Args)]
pub struct Args {
    /// Only this one; without --out it is printed
    #[arg(required_unless_present = "out", value_parser = PossibleValuesParser::new(SCHEMAS.map(|(name, _)| name)))]
    name: Option<String>,
    /// The folder that gets NAME.schema.json for each
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    let is_wanted = |name| args.name.as_deref().is_none_or(|only| only == name);
    let mut wanted = SCHEMAS.iter().filter(|(name, _)| is_wanted(*name));
    let Some(folder) = &args.out else {
        wanted.try_for_each(|(_, text)| io::stdout().write_all(text.as_bytes()))?;
        return Ok(Outcome::Passed);
    };
    let files: Vec<_> = wanted
        .map(|(name, text)| (folder.join(format!("{name}.schema.json")), text))
        .collect();
    let commit = Commit::begin(files.iter().map(|(path, _)| path))?;
    for (path, text) in &files {
        commit.write(path, SCHEMA, text.as_bytes())?;
    }
    commit.finish()?;
    eprintln!(
        "Wrote {} to {}",
        count(files.len(), "schema"),
        folder.display()
    );
    Ok(Outcome::Passed)
}
