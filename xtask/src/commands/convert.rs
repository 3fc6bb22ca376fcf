//! `convert`: rewrites logic in its other layout.

use std::path::PathBuf;

use gemmsmith_library::edit::{self, LogicLayout};
use gemmsmith_library::{Error, read_source};

use super::logic_output::{self, Output};
use crate::Outcome;
use crate::jobs::Jobs;
use crate::wording::count;

/// Converts logic between the list layout and the dict layout
#[derive(clap::Args)]
pub struct Args {
    /// A logic file, or a folder of them
    input: PathBuf,
    /// The layout to write: list or dict
    #[arg(long, value_name = "LAYOUT")]
    to: LogicLayout,
    #[command(flatten)]
    output: logic_output::Args,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let names = logic_output::names_in(&args.input)?;
    let mut output = Output::new(&args.output, &args.input)?;
    let convert = |name: &PathBuf| {
        let path = logic_output::join(&args.input, name);
        let bytes = read_source(&path).map_err(|error| Error::about(&path, error))?;
        match edit::convert(&path, &bytes, args.to)? {
            None if !args.input.is_dir() => Err(Error::about(&path, "this is not library logic")),
            converted => Ok((name.clone(), converted.unwrap_or(bytes))),
        }
    };
    args.jobs
        .in_order(&names, convert, |result| output.add(result))?;
    output.finish(|changed| format!("Wrote {}.", count(changed, "file")))
}
