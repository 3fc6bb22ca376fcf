//! `convert`: rewrites logic in its other layout.

use std::path::PathBuf;

use gemmsmith_library::Error;
use gemmsmith_library::edit::{self, LogicLayout};

use super::logic_output::{self, Content, Made, Output, join};
use crate::Outcome;
use crate::jobs::Jobs;
use crate::settings::RuntimeArgs;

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
    runtime: RuntimeArgs,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let runtime = args.runtime.load()?;
    let output = Output::begin(&args.output, &args.input)?;
    let names = output.protected_names(&args.input)?;
    output.write(&args.jobs, &names, |output, name| {
        let path = join(&args.input, name);
        let bytes = output.read(name)?;
        let bytes = bytes.ok_or_else(|| Error::about(&path, "there is no such file"))?;
        let content = match edit::convert(&path, &bytes, args.to, runtime)? {
            Some(converted) => Content::Logic(converted),
            None if args.input.is_dir() => Content::Unchanged,
            None => return Err(Error::about(&path, "this is not library logic")),
        };
        Ok(Made {
            name,
            content,
            notes: Vec::new(),
        })
    })
}
