//! `--override`: the file as the runtime takes it, with a word on all that it passes over.

use std::env;
use std::path::Path;

use anyhow::{Context, ensure};
use gemmsmith_library::overrides::{Overrides, table_of};
use gemmsmith_library::read_source;
use gemmsmith_library::select::{Device, Selector};
use gemmsmith_text::{count, printable};
use gemmsmith_tuned::{Library, Table};

/// `lint` names them all.
const NAMED_FAULTS: usize = 10;

/// `None` if the runtime ignores the file for the library's sake.
pub fn read(
    path: &Path,
    selector: &Selector,
    device: &Device<'_>,
    library: Library,
) -> anyhow::Result<Option<Overrides>> {
    let name = path.display();
    let bytes = read_source(path).with_context(|| format!("cannot read {name}"))?;
    let table = table_of(&bytes);
    ensure!(
        table != Some(Table::TunableOp),
        "{name} is TunableOp's CSV, which PyTorch applies and {library} does not read; give it as --problems"
    );
    let mut overrides = Overrides::read(&String::from_utf8_lossy(&bytes), selector.runtime());
    overrides.load(selector, device)?;
    if overrides.rows.is_empty() {
        eprintln!("warning: {name} has no row that {library} takes");
    }
    for fault in overrides.faults.iter().take(NAMED_FAULTS) {
        eprintln!("warning: {name}:{}: {}", fault.line, fault.cause);
    }
    if let more @ 1.. = overrides.faults.len().saturating_sub(NAMED_FAULTS) {
        let more = count(more, "more fault");
        eprintln!("warning: {name} has {more}, which `gemmsmith lint` names");
    }
    let obstacles = selector.obstacles(&overrides);
    for (headline, detail) in &obstacles {
        let detail = printable(detail);
        eprintln!("warning: {name}: {headline}: {detail}; the whole file is ignored");
    }
    Ok(obstacles.is_empty().then_some(overrides))
}

/// The answers would not be those that a program gets in this shell.
pub fn note_variable(library: Library) {
    let variable = match library {
        Library::Hipblaslt => "HIPBLASLT_TUNING_OVERRIDE_FILE",
        Library::Rocblas => "ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH",
    };
    if env::var_os(variable).is_some_and(|value| !value.is_empty()) {
        eprintln!("note: {variable} is set, but its file only counts here with --override");
    }
}
