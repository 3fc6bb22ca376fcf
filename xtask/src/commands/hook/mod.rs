//! `hook`: makes git lint what is staged before each commit.

mod merge_driver;
mod place;
mod pre_commit;

use crate::Outcome;
use place::Place;
pub use place::shell_word;

/// Manages the git pre-commit hook
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Lint the staged files before each commit; an existing hook keeps running
    Install(InstallArgs),
    /// Take away what `install` added, and put an earlier hook back
    Uninstall,
}

/// What is installed besides the hook. `init` takes these flags too.
#[derive(clap::Args)]
pub struct InstallArgs {
    /// Also let git merge logic by size and by solution
    #[arg(long)]
    merge_driver: bool,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    match args.action {
        Action::Install(args) => install(&args)?,
        Action::Uninstall => uninstall()?,
    }
    Ok(Outcome::Passed)
}

pub fn install(args: &InstallArgs) -> anyhow::Result<()> {
    pre_commit::install(&Place::find()?)?;
    if args.merge_driver {
        merge_driver::install()?;
    }
    Ok(())
}

fn uninstall() -> anyhow::Result<()> {
    let removed = [
        merge_driver::uninstall()?,
        pre_commit::uninstall(&Place::find()?)?,
    ];
    if !removed.contains(&true) {
        eprintln!("Nothing of gemmsmith's is installed here.");
    }
    Ok(())
}
