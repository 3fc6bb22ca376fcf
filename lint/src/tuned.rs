//! The pass over a file of tuned solutions: an override file, or TunableOp's CSV.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use gemmsmith_library::Format;
use gemmsmith_library::installed::{Installation, name};
use gemmsmith_library::overrides::{self, Overrides};
use gemmsmith_library::select::{Query, Selector};
use gemmsmith_schema::yaml::Span;
use gemmsmith_tuned::{Library, Line, Row, Table};

use crate::report::Report;
use crate::rules::{
    override_gpu, override_ignored, override_repeat, override_row, override_solution,
};

/// The problem that a row means, as a runtime would put it to its library.
pub type RowQuery = fn(&Row<'_>, Format) -> Option<Query>;

/// The libraries that files of tuned solutions are held to.
#[derive(Default)]
pub struct TunedFor {
    /// Folders of hipBLASLt and of rocBLAS. Without any, solutions are not looked up.
    pub libraries: Vec<Installation>,
    /// The GPU's architecture, in place of the one that a file names.
    pub architecture: Option<String>,
    /// The same for its units.
    pub compute_units: Option<u32>,
    /// It is needed with any library.
    pub query: Option<RowQuery>,
}

/// A library for the GPU.
pub(crate) struct Opened {
    pub library: Library,
    pub selector: Selector,
    pub architecture: String,
}

pub(crate) fn span(bytes: &Range<usize>) -> Span {
    Span::new(bytes.start, bytes.end)
}

pub(crate) fn check(text: &str, table: Table, given: &TunedFor, report: &mut Report<'_>) {
    let mut meant = HashMap::new();
    let mut validated_on = None;
    for (number, line) in overrides::meanings(text) {
        match line {
            Line::Row(row) => _ = meant.insert(number, row),
            Line::Validator { name, value } if name.text == "GCN_ARCH_NAME" => {
                validated_on = Some(value);
            }
            _ => {}
        }
    }
    let named = override_gpu::named(&meant, validated_on);
    let architecture = override_gpu::check(&named, given, report);
    let opened = open(given, architecture, report);
    let opened_for = |library| opened.iter().find(|each| each.library == library);

    let overrides = match table {
        Table::TunableOp => Overrides::of_tunable_op(text),
        Table::Of(library) => {
            let named = report
                .runtime()
                .filter(|&each| Library::of(each) == library);
            let loaded = opened_for(library).map(|each| each.selector.runtime());
            let runtime = (named.or(loaded)).or_else(|| overrides::runtime_of(text, library));
            Overrides::read(text, runtime.unwrap_or(Format::NEWEST))
        }
    };
    override_ignored::check(&overrides, opened_for(Library::Hipblaslt), report);
    override_row::check(&overrides, report);

    let loading = opened_for(Library::Rocblas)
        .map(|opened| override_solution::in_loading(&overrides, opened, given));
    let loading: HashMap<_, _> = loading.iter().flatten().map(|it| (it.line, it)).collect();
    // Lines whose solution does not exist, so that the runtime goes on to the problem's next row.
    let mut passed_over = BTreeSet::new();
    let mut unjudged = HashSet::new();
    for row in overrides
        .rows
        .iter()
        .filter(|_| !given.libraries.is_empty())
    {
        let (Some(solution), Some(meant)) = (row.solution, meant.get(&row.line)) else {
            continue;
        };
        let Some(opened) = opened_for(solution.library) else {
            if unjudged.insert(solution.library) {
                override_gpu::unjudged(row, solution.library, architecture, report);
            }
            continue;
        };
        let loading = loading.get(&row.line).copied();
        let exists = override_solution::check(row, meant, opened, given, loading, report);
        passed_over.extend((!exists && table != Table::TunableOp).then_some(row.line));
    }
    override_repeat::check(&overrides, &passed_over, report);
}

/// Without an architecture, a library that has only one gives it.
fn open(given: &TunedFor, architecture: Option<&str>, report: &mut Report<'_>) -> Vec<Opened> {
    let mut opened = Vec::new();
    for installation in &given.libraries {
        let only = || {
            let masters = installation.files().into_iter();
            let masters = masters.filter(|file| name::is_library(file));
            let masters = masters.filter(|file| name::is_master(name::stem(file)));
            let own =
                masters.filter_map(|file| Some(name::architecture(name::stem(&file))?.into()));
            let mut own = BTreeSet::<String>::from_iter(own);
            own.pop_first().filter(|_| own.is_empty())
        };
        let Some(architecture) = architecture.map(str::to_owned).or_else(only) else {
            continue;
        };
        match Selector::of(installation, &architecture) {
            Ok(selector) => opened.extend(selector.map(|selector| Opened {
                library: Library::of(selector.runtime()),
                selector,
                architecture,
            })),
            Err(error) => override_solution::unloadable(Span::default(), &error, report),
        }
    }
    opened
}
