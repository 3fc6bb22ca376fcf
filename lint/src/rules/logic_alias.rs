//! ## What it does
//! Reports an alias (`*name`) in logic.
//!
//! ## Why
//! The library build has a loader of its own that knows no aliases. One in a mapping fails an
//! assertion, and one in a list sends it into an endless loop. PyYAML writes them unasked when two
//! solutions share a list.
//!
//! ## Bad
//! ```yaml,solution
//! MIWaveGroup: &twice [2, 2]
//! MIWaveTile: *twice
//! ```
//!
//! ## Good
//! ```yaml,solution
//! MIWaveGroup: [2, 2]
//! MIWaveTile: [2, 2]
//! ```

use gemmsmith_schema::File;
use gemmsmith_schema::yaml::Document;

use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new("logic-alias", "Logic holds a YAML alias");

pub(crate) fn check(file: &File<'_>, report: &mut Report<'_>) {
    for (span, _) in file.parts.iter().flat_map(Document::aliases) {
        let diagnosis = Diagnosis::error(Rule::LogicAlias, "logic holds an alias")
            .so("upstream's builder crashes or hangs on it; write the value out");
        report.add(span, diagnosis);
    }
}
