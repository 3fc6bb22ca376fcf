//! ## What it does
//! Reports a file of hipBLASLt's logic that gives a size another solution than a second file does, if
//! both have the same hardware, problem type and kind of table. The finding stands at the first such
//! row, and counts the others.
//!
//! ## Why
//! The build joins the two tables and keeps both rows, and the runtime uses one. So new tuning that is
//! saved beside the old file, instead of being merged into it, may have no effect.
//!
//! ## Bad
//! ```yaml,logic
//! # gfx942/GridBased/logic.yaml
//! Solutions: [{DepthU: 32}]
//! ```
//! ```yaml,logic
//! # gfx942/GridBased/retuned.yaml
//! Solutions: [{DepthU: 64}]
//! ```
//!
//! ## Good
//! ```yaml,logic
//! # gfx942/GridBased/logic.yaml
//! Solutions: [{DepthU: 32}]
//! ```
//! ```yaml,logic
//! # gfx942/GridBased/more.yaml
//! Solutions: [{DepthU: 64}]
//! ExactLogic: [[[128, 128, 1, 4096], [0, 0.0]]]
//! ```

use foldhash::HashMap;
use gemmsmith_library::logic::Winners;
use gemmsmith_text::count;

use crate::rule::About;
use crate::tree::{Member, Reader, TreeReport};
use crate::{Diagnosis, Role, Rule};

pub(super) const ABOUT: About = About::new(
    "rival-winners",
    "Two files give one size of a table different solutions",
);

/// `members` share an architecture. Few have a header like another's, and only those are `read` again.
pub(crate) fn check(members: &[&Member], read: Reader<'_>, report: &mut TreeReport<'_>) {
    let mut groups: HashMap<_, Vec<&Member>> = HashMap::default();
    for &member in members {
        let header = &member.facts.header;
        let kind = header.table_kind().filter(|kind| kind.has_sizes());
        if let (Some(kind), Some(problem)) = (kind, &header.problem) {
            let count = header.units();
            let key = (kind, problem, count, header.stepping());
            groups.entry(key).or_default().push(member);
        }
    }
    for mut group in groups.into_values() {
        if group.len() > 1 && group.iter().any(|member| member.role != Role::Context) {
            // Of two files, the later is blamed, so that must be a checked one.
            group.sort_by_key(|member| (member.role != Role::Context, member.path.as_os_str()));
            compare(&group, read, report);
        }
    }
}

fn compare(group: &[&Member], read: Reader<'_>, report: &mut TreeReport<'_>) {
    let mut winners = Winners::default();
    for member in group {
        let disputes = winners.add(&member.path, &read(&member.path).unwrap_or_default());
        let Some(first) = disputes.first() else {
            continue;
        };
        let diagnosis = Diagnosis::warning(
            Rule::RivalWinners,
            "another file gives sizes of this table other solutions",
        )
        .detail(format!(
            "{} in all, first {:?} in {}",
            count(disputes.len(), "size"),
            first.size,
            group[first.rival].label()
        ))
        .so("the runtime uses one of two rows for a size; `gemmsmith merge` joins the files");
        report.add(member, first.span, diagnosis);
    }
}
