//! From classic Tensile's logic to rocBLAS's libraries.

mod choice;
mod derive;
mod device;
mod link;
mod naming;
mod predicates;
mod record;
mod regions;
mod tree;
mod unit;
mod values;

use std::path::Path;

use gemmsmith_schema::{Format, yaml};

use choice::Choice;
pub(super) use link::Linked;
pub(super) use unit::Unit;

use super::Options;
use super::unit::{Input, require_family};
use crate::Error;
use crate::logic::{self, View};

pub(super) fn read(path: &Path, options: &Options) -> Result<Input<Unit>, Error> {
    let choice = choice::of(path, options);
    match choice {
        Choice::OtherArchitecture => return Ok(Input::OtherArchitecture),
        Choice::Experimental => {
            let reason = "left out, for only the lazy layout takes experimental logic";
            return Ok(Input::PassedOver(Error::about(path, reason)));
        }
        Choice::Taken | Choice::Open => {}
    }
    let bytes = (options.reader)(path).map_err(|error| Error::about(path, error))?;
    let input = logic::read_as_written(path, &bytes, |view| {
        let header = &view.header;
        let is_own = |name: &String| header.architecture_name() == Some(name);
        let is_wanted = header.is_fallback() || options.architectures.iter().any(is_own);
        if matches!(choice, Choice::Open) && !is_wanted {
            return Ok(Input::OtherArchitecture);
        }
        let (unit, faults) = rehearse(path, view, options.runtime);
        match (unit, faults.into_iter().next()) {
            (Some(unit), None) => Ok(Input::Logic(Box::new(unit))),
            (_, fault) => Err(fault.expect("a file that gives no unit has a fault")),
        }
    })?;
    Ok(input.unwrap_or_else(|| Input::other_yaml(path)))
}

/// As much of the unit as can be read, and every fault that is found on the way.
fn rehearse(path: &Path, view: &View<'_>, runtime: Format) -> (Option<Unit>, Vec<yaml::Error>) {
    let mut faults = Vec::new();
    let unit =
        require_family(view, runtime).and_then(|()| Unit::read(path, view, runtime, &mut faults));
    let unit = unit.map_err(|fault| faults.insert(0, fault)).ok();
    (unit, faults)
}

/// What a build for `runtime` would refuse in one file of classic Tensile's logic. This runs the
/// build's own code, so the two cannot disagree.
pub fn faults(path: &Path, view: &View<'_>, runtime: Format) -> Vec<yaml::Error> {
    rehearse(path, view, runtime).1
}
