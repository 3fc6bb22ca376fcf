//! What `pin` and `slim` share: writing the copy, and telling how to use it.

use std::path::{self, Path};

use gemmsmith_library::commit::Output;
use gemmsmith_library::copy::Replica;
use gemmsmith_text::{count, printable};
use gemmsmith_xtask_problems::Library;

use crate::Outcome;

pub const LIBRARY_HELP: &str = "The folder of a built library, or its master. `hipblaslt` and `rocblas` are the \
    installed ones [default: the installed one that the problems are for]";
const MOST_ERRORS_SHOWN: usize = 20;

/// Writes `replica` and the files `beside` unless it has errors, and then has `report` print. A reader that stops early so
/// loses no file. `target` is one of its chips.
pub fn write(
    replica: &Replica,
    target: &str,
    out: &Path,
    beside: &[Output<'_>],
    inputs: &[&Path],
    report: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<Outcome> {
    let selector = replica.selector(target)?;
    let errors = replica.publish(out, beside, inputs)?;
    for error in errors.iter().take(MOST_ERRORS_SHOWN) {
        eprintln!(
            "error: {}",
            printable(&format!("{}: {error}", error.path.display()))
        );
    }
    if !errors.is_empty() {
        eprintln!(
            "Nothing was written: the copy would have {}. `gemmsmith lint` shows those of the library itself.",
            count(errors.len(), "error")
        );
        return Ok(Outcome::Failed);
    }
    report()?;
    eprintln!("Wrote {}, which passes lint. To use it:", out.display());
    let library = Library::of(selector.runtime());
    // One runtime does not go on into a chip's subfolder from the folder that it is given.
    let host = selector.runtime().host;
    let beside_master = selector.master_path().parent().unwrap_or(replica.folder());
    let below = beside_master.strip_prefix(replica.folder())?;
    let below = below
        .iter()
        .filter(|_| host.is_none_or(|host| host.exact_folder_variable.is_some()));
    let mut folder = path::absolute(out)?;
    folder.extend(below);
    eprintln!(
        "    export {}={}",
        crate::machine::variable(library),
        quoted(&folder.to_string_lossy())
    );
    Ok(Outcome::Passed)
}

/// As one word of a shell.
fn quoted(text: &str) -> String {
    if text
        .chars()
        .all(|each| each.is_alphanumeric() || "/._-+".contains(each))
    {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
