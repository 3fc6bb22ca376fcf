//! ## What it does
//! Reports a row of an override file or of TunableOp's CSV whose solution the library lacks, or which that solution
//! refuses. It runs only if a library is named, and takes what the file does not say to suit the solution: the
//! workspace, or whether a batch of rocBLAS is one of pointers.
//!
//! For rocBLAS it also reports a solution that [the runtime does not find, or cannot launch](lint.md#rows-that-rocblas-cannot-launch).
//!
//! ## Why
//! Indices change with every build, so after an upgrade a file names other solutions. Both libraries then fall back to
//! their usual pick without a word on the row.
//!
//! ## Bad
//! A row for an `NN` problem has the index of a `TN` solution.
//!
//! ## Good
//! The file was tuned with this very library.

use std::collections::BTreeSet;

use gemmsmith_library::overrides::{Cause, Fault, Overrides};
use gemmsmith_library::select::{ByIndex, Device, Query, spell};
use gemmsmith_library::wire::Predicate;
use gemmsmith_library::{Error, overrides};
use gemmsmith_schema::yaml::Span;
use gemmsmith_target::Product;
use gemmsmith_target::name::processor;
use gemmsmith_text::printable;
use gemmsmith_tuned::{Library, Row, Table};

use super::override_gpu::units;
use super::override_row::report_fault;
use crate::report::Report;
use crate::rule::About;
use crate::tuned::{Opened, TunedFor, span};
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "override-solution",
    "A tuned solution is not in the library, or refuses its problem",
);

/// What a caller offers is not in the file.
const WORKSPACE: u64 = 1 << 40;
/// More than the kinds of predicate that can be conceded.
const MOST_CONCESSIONS: usize = 10;

/// What rocBLAS loses while it loads the file. Without a count of units, that with the least is taken.
pub(crate) fn in_loading(overrides: &Overrides, opened: &Opened, given: &TunedFor) -> Vec<Fault> {
    let architecture = processor(&opened.architecture);
    let products = (Product::ALL.iter()).filter(|it| it.architecture == architecture);
    let counts = match given.compute_units {
        Some(units) => BTreeSet::from([units]),
        None => products.map(|it| it.compute_units).chain([1]).collect(),
    };
    // A file that cannot be read is reported at the row that needs it.
    let outcomes = counts.into_iter().flat_map(|units| {
        overrides.faults_in_loading(&opened.selector, &Device::new(architecture, units))
    });
    let weight = |faults: &Vec<Fault>| {
        let dropped = faults.iter().filter(|it| it.cause == Cause::NotFound);
        (dropped.count(), faults.len())
    };
    outcomes.min_by_key(weight).unwrap_or_default()
}

/// False if the runtime does not find the solution. `loading` is the row's fault of [`in_loading`].
pub(crate) fn check(
    row: &overrides::Row,
    meant: &Row<'_>,
    opened: &Opened,
    given: &TunedFor,
    loading: Option<&Fault>,
    report: &mut Report<'_>,
) -> bool {
    let selector = &opened.selector;
    let query = given.query.and_then(|of| of(meant, selector.runtime()));
    let solution = row
        .solution
        .and_then(|each| Some((each.written, each.index()?)));
    let (Some(mut query), Some((written, index))) = (query, solution) else {
        return true;
    };
    query.workspace = WORKSPACE;
    let architecture = processor(&opened.architecture);
    let known = given.compute_units.or(units(meant));
    let usual = Product::ALL
        .iter()
        .find(|it| it.architecture == architecture);
    let units = known.unwrap_or(usual.map_or(1, |it| it.compute_units));
    let mut device = Device::new(architecture, units);
    let mut found = selector.by_index(&device, &query, index);
    // What the file leaves open may be as the solution needs it.
    for _ in 0..MOST_CONCESSIONS {
        let Ok(ByIndex::Refuses(_, failed)) = found else {
            break;
        };
        match failed {
            Predicate::CUCount { value } if known.is_none() => {
                device.compute_units = value.unsigned_abs()
            }
            Predicate::IsAPU { value } => device.is_apu = *value != 0,
            _ if concede(failed, meant, &mut query) => {}
            _ => break,
        }
        found = selector.by_index(&device, &query, index);
    }
    let (headline, detail) = match &found {
        Ok(ByIndex::Serves(_)) => {
            loading.inspect(|fault| report_fault(Rule::OverrideSolution, fault, report));
            return loading.is_none_or(|fault| fault.cause != Cause::NotFound);
        }
        Ok(ByIndex::Missing) => (
            "a row's solution is not in the library",
            format!("{written} for {architecture}"),
        ),
        Ok(ByIndex::Refuses(_, failed)) => (
            "a row's solution refuses its problem",
            format!("{written} needs {}", printable(&spell(failed))),
        ),
        Err(error) => {
            unloadable(span(&row.span), error, report);
            return true;
        }
    };
    let consequence = match meant.table {
        Table::Of(_) => "the usual pick stands",
        Table::TunableOp => "PyTorch cannot run it",
    };
    let diagnosis = Diagnosis::error(Rule::OverrideSolution, headline).detail(detail);
    report.add(span(&row.span), diagnosis.so(consequence));
    !matches!(found, Ok(ByIndex::Missing))
}

/// Makes `query` meet `failed`, unless the row says otherwise.
fn concede(failed: &Predicate, row: &Row<'_>, query: &mut Query) -> bool {
    let is_rocblas = row.table == Table::Of(Library::Rocblas);
    let lacks = |column| row.table != Table::TunableOp && row.get(column).is_none();
    match failed {
        Predicate::StridedBatched { value } if is_rocblas => query.batch_of_pointers = !value,
        Predicate::F32XdlMathOp { value } if is_rocblas => query.math_op = *value,
        Predicate::Fp16AltImpl => query.fp16_alt = true,
        Predicate::Fp16AltImplRound => query.fp16_alt_rounds = true,
        Predicate::UseGradient { value } if lacks("gradient") => query.gradient = *value,
        Predicate::UseE { value } if lacks("use_e") => query.auxiliary = *value,
        _ => return false,
    }
    true
}

pub(crate) fn unloadable(span: Span, error: &Error, report: &mut Report<'_>) {
    let diagnosis = Diagnosis::error(Rule::OverrideSolution, "the library cannot be loaded");
    report.add(span, diagnosis.detail(printable(&error.to_string())));
}
