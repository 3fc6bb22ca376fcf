//! ## What it does
//! Reports a `ScheduleName` that is not the codename of the file's architecture. It is an error if it
//! is another chip's codename, or if the file and its folder disagree on a stepping such as
//! `gfx1250v0`; else it is a warning. The unsafe fix writes the codename.
//!
//! ## Why
//! Tensile picks logic by this name and stops when the architecture does not fit. TensileLite tells the
//! steppings of one architecture apart by it.
//!
//! ## Bad
//! ```yaml,logic
//! ScheduleName: navi33
//! ArchitectureName: gfx942
//! ```
//!
//! ## Good
//! ```yaml,logic
//! ScheduleName: aquavanjaram
//! ArchitectureName: gfx942
//! ```

use gemmsmith_target::Target;

use crate::facts::placement::Placement;
use crate::report::{Report, name};
use crate::rule::About;
use crate::{Diagnosis, Header, Rule, Severity};

pub(super) const ABOUT: About =
    About::new("schedule-name", "The schedule is not the architecture's");

pub(crate) fn check(header: &Header, placement: &Placement, report: &mut Report<'_>) {
    let (Some((schedule, span)), Some(chip)) = (&header.schedule, header.architecture()) else {
        return;
    };
    let is_stepping = schedule
        .strip_prefix(chip.name)
        .is_some_and(|rest| rest.starts_with('v'));
    let (wanted, is_error) = match &placement.stepping {
        Some(stepping) => (stepping.as_str(), true),
        None if is_stepping && placement.target_folder.is_none() => return,
        None if schedule == chip.name => return,
        None => (
            chip.schedule,
            is_stepping
                || Target::all_amd()
                    .any(|other| [other.schedule, other.name].contains(&schedule.as_str())),
        ),
    };
    if schedule != wanted {
        let headline = format!(
            "the schedule `{}` does not belong to {}",
            name(schedule),
            placement.stepping.as_deref().unwrap_or(chip.name)
        );
        let diagnosis = Diagnosis::new(Rule::ScheduleName, Severity::error_if(is_error), headline)
            .detail(format!("write `{wanted}`"));
        report.add(*span, diagnosis.unsafe_fix(Some(wanted.to_owned())));
    }
}
