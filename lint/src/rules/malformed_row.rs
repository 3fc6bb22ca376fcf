//! ## What it does
//! Checks that each row is `[[M, N, batch, K], [solution, speed]]`, with no negative size. Four leading
//! dimensions may follow K. A `Range` row has a lower and an upper bound for each of the four, in that
//! order, with -1 for no bound. In rocBLAS's logic, any numbers may follow K.
//!
//! ## Why
//! The builder fails on such a row, or writes a key that the runtime cannot load or never matches.
//!
//! ## Bad
//! ```yaml,logic
//! ExactLogic: [[[128, 128, 64], [0, 0.0]]]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! ExactLogic: [[[128, 128, 1, 64], [0, 0.0]]]
//! ```

use gemmsmith_library::logic::{Table, TableKind};
use gemmsmith_schema::TableRow;
use gemmsmith_schema::yaml::Node;

use crate::facts::{int, items};
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("malformed-row", "A row has the wrong shape");

const SHAPE: &str = "it must be `[[M, N, batch, K], [solution, speed]]`";

pub(crate) fn check(table: &Table<'_>, report: &mut Report<'_>) {
    let mut numbers = Vec::new();
    check_rows(table, |row| fault(row, table, &mut numbers), report);
}

pub(crate) fn check_tensile(table: &Table<'_>, report: &mut Report<'_>) {
    check_rows(table, |row| tensile_fault(row, table), report);
}

fn check_rows(
    table: &Table<'_>,
    mut fault: impl FnMut(Node<'_>) -> Option<String>,
    report: &mut Report<'_>,
) {
    for row in table.nodes() {
        if let Some(fault) = fault(row) {
            report.add(
                row.span(),
                Diagnosis::error(Rule::MalformedRow, "a table row is malformed").detail(fault),
            );
        }
    }
}

/// Tensile takes the numbers that the index order names, and passes over whatever follows.
fn tensile_fault(row: Node<'_>, table: &Table<'_>) -> Option<String> {
    let mut parts = row.items()?;
    let (Some(size), Some(winner)) = (parts.next(), parts.next()) else {
        return Some(SHAPE.to_owned());
    };
    let keeps_speed = table.kind.is_none_or(TableKind::keeps_speeds);
    if winner.items()?.count() < 1 + usize::from(keeps_speed) {
        return Some(SHAPE.to_owned());
    }
    let (found, wanted) = (size.items()?.count(), table.key_length());
    if found < wanted {
        return Some(format!(
            "its size has {found} numbers, but it takes {wanted} or more"
        ));
    }
    let mut numbers = size.items()?.take(wanted).filter_map(int);
    let negative = numbers.find(|&number| number < 0)?;
    Some(format!("its size holds {negative}"))
}

/// A part of the wrong type is another rule's.
fn fault(row: Node<'_>, table: &Table<'_>, numbers: &mut Vec<Option<i64>>) -> Option<String> {
    let lengths_fit = row.items()?.count() == 2 && row.items()?.nth(1)?.items()?.count() == 2;
    if !lengths_fit {
        return Some(SHAPE.to_owned());
    }
    numbers.clear();
    numbers.extend(items(Some(TableRow::read(row).ok()?.size)).map(int));
    let (found, wanted) = (numbers.len(), table.key_length());
    if found != wanted && (table.is_range() || found != wanted + Table::LEADING_DIMENSIONS) {
        let other = if table.is_range() {
            String::new()
        } else {
            format!(
                ", or {} with leading dimensions",
                wanted + Table::LEADING_DIMENSIONS
            )
        };
        return Some(format!(
            "its size has {found} numbers, but it takes {wanted}{other}"
        ));
    }
    let least = if table.is_range() { -1 } else { 0 };
    if let Some(number) = numbers[..wanted]
        .iter()
        .flatten()
        .find(|&&number| number < least)
    {
        return Some(format!("its size holds {number}"));
    }
    numbers
        .chunks(2)
        .filter(|_| table.is_range())
        .find_map(|bounds| match *bounds {
            [Some(lower), Some(upper @ 0..)] if lower > upper => {
                Some(format!("the range from {lower} to {upper} is empty"))
            }
            _ => None,
        })
}
