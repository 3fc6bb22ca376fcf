//! ## What it does
//! Warns of a row that was tuned on another architecture or number of units than the file's GPU, and of TunableOp's CSV
//! for another architecture. That GPU is the one of `--arch` and `--cus`, else the commonest in the file that a named
//! library serves.
//!
//! With a library, it also warns if solutions could not be looked up: the GPU is not known, or no library is for it.
//!
//! ## Why
//! hipBLASLt does not compare a row's `gcnArchName` and `CUs`, so a winner of one GPU is forced on another.
//!
//! ## Bad
//! ```csv
//! Git Version: 1a2b3c4d
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index,gcnArchName,CUs
//! T,N,1,4096,16,4096,bf16_r,bf16_r,bf16_r,f32_r,7,gfx942,304
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index,gcnArchName,CUs
//! T,N,1,4096,32,4096,bf16_r,bf16_r,bf16_r,f32_r,9,gfx942,228
//! ```
//!
//! ## Good
//! ```csv
//! Git Version: 1a2b3c4d
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index,gcnArchName,CUs
//! T,N,1,4096,16,4096,bf16_r,bf16_r,bf16_r,f32_r,7,gfx942,304
//! transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index,gcnArchName,CUs
//! T,N,1,4096,32,4096,bf16_r,bf16_r,bf16_r,f32_r,9,gfx942:sramecc+:xnack-,304
//! ```

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use gemmsmith_library::overrides;
use gemmsmith_target::name::{is_plausible, processor, without_features};
use gemmsmith_tuned::{Cell, Library, Row};

use crate::report::{Report, name};
use crate::rule::About;
use crate::tuned::{TunedFor, span};
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "override-gpu",
    "A row of tuned solutions is for another GPU",
);

/// A GPU as a file names it.
pub(crate) struct Named<'t> {
    architecture: Cell<'t>,
    units: Option<u32>,
    /// Whether PyTorch compares it with its own.
    is_validator: bool,
}

impl<'t> Named<'t> {
    fn architecture(&self) -> &'t str {
        without_features(self.architecture.text)
    }
}

/// The units that a row was tuned on.
pub(super) fn units(row: &Row<'_>) -> Option<u32> {
    let units = row.get("CUs")?.text.parse().ok();
    units.filter(|&units| units > 0)
}

/// In the order of the file.
pub(crate) fn named<'t>(
    rows: &HashMap<usize, Row<'t>>,
    validator: Option<Cell<'t>>,
) -> Vec<Named<'t>> {
    let of_row = |row: &Row<'t>| Some((row.get("gcnArchName")?.clone(), units(row), false));
    let all = rows.values().filter_map(of_row);
    let all = all.chain(validator.map(|value| (value, None, true)));
    let mut named = Vec::from_iter(all.map(|(architecture, units, is_validator)| Named {
        architecture,
        units,
        is_validator,
    }));
    named.retain(|each| is_plausible(each.architecture()));
    named.sort_by_key(|each| each.architecture.span.start);
    named
}

/// Gives the architecture of the file's GPU.
pub(crate) fn check<'a>(
    named: &[Named<'a>],
    given: &'a TunedFor,
    report: &mut Report<'_>,
) -> Option<&'a str> {
    let ranked = commonest(named.iter().map(Named::architecture));
    let is_served = |each: &&str| (given.libraries.iter()).any(|it| it.master(each).is_some());
    let served = || ranked.iter().copied().find(is_served);
    let architecture = given.architecture.as_deref().or_else(served);
    let architecture = architecture.or(ranked.first().copied())?;
    let is_own = |each: &&Named<'_>| processor(each.architecture()) == processor(architecture);
    let counts = commonest(named.iter().filter(is_own).filter_map(|each| each.units));
    let units = given.compute_units.or(counts.first().copied());
    for each in named {
        let detail = match (each.units, units) {
            _ if !is_own(&each) => format!("{}, not {architecture}", name(each.architecture())),
            (Some(own), Some(units)) if own != units => format!("{own} units, not {units}"),
            _ => continue,
        };
        let diagnosis = if each.is_validator {
            Diagnosis::warning(Rule::OverrideGpu, "the file was tuned on another GPU")
                .detail(detail)
                .so("PyTorch ignores it")
        } else {
            Diagnosis::warning(Rule::OverrideGpu, "a row was tuned on another GPU")
                .detail(detail)
                .so("the runtime applies it all the same")
        };
        report.add(span(&each.architecture.span), diagnosis);
    }
    Some(architecture)
}

/// Each value once, the commonest first, and of equals the earliest.
fn commonest<T: Copy + Eq + Hash>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut ranks = HashMap::new();
    for (at, value) in values.enumerate() {
        let (Reverse(count), _) = ranks.entry(value).or_insert((Reverse(0), at));
        *count += 1;
    }
    let mut values = Vec::from_iter(ranks.keys().copied());
    values.sort_by_key(|value| ranks[value]);
    values
}

/// Silence would claim that the solutions were found. `row` is the first of those for `library`.
pub(crate) fn unjudged(
    row: &overrides::Row,
    library: Library,
    architecture: Option<&str>,
    report: &mut Report<'_>,
) {
    let detail = match architecture {
        Some(architecture) => format!("no library of {library} for {architecture} is named"),
        None => format!("name the GPU with --arch, and a library of {library} for it"),
    };
    let diagnosis = Diagnosis::warning(Rule::OverrideGpu, "solutions were not looked up");
    report.add(span(&row.span), diagnosis.detail(detail));
}
