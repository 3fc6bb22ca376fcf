//! Checking the packages of several architectures against each other.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Effect, Finding, Kind, Summary};
use crate::installed::name;
use crate::read_source;

/// Folders of one name whose masters are for different architectures are taken for packages that
/// are installed into one folder. Their files of one name must then be the same.
pub(super) fn collisions(summaries: &[Summary]) -> Vec<Finding> {
    let folder = |summary| Path::parent(summary).unwrap_or(Path::new(""));
    let mut architectures: BTreeMap<&Path, BTreeSet<&str>> = BTreeMap::new();
    for summary in summaries {
        if let Some(architecture) = name::architecture_of_lazy_master(summary.stem()) {
            let own = architectures.entry(folder(&summary.path)).or_default();
            own.insert(architecture);
        }
    }
    let (mut first_of_name, mut findings) = (BTreeMap::new(), Vec::new());
    for summary in summaries {
        let Some(own) = architectures.get(folder(&summary.path)) else {
            continue;
        };
        let name = (folder(&summary.path).file_name(), summary.name());
        let &mut (first, others) = first_of_name.entry(name).or_insert((summary, own));
        if own.is_disjoint(others)
            && read_source(&first.path).ok() != read_source(&summary.path).ok()
        {
            let message = format!(
                "{} has the same name, and other contents",
                first.path.display()
            );
            findings.push(summary.finding("", Kind::Collision, message, Effect::Overwritten));
        }
    }
    findings
}
