//! ## What it does
//! Checks that the four header items of the list layout are the first four lines, each written as
//! upstream's writer does, and that either layout lists a device. Since this is about layout and not
//! meaning, it only runs with `--check-all`, or when it is selected.
//!
//! ## Why
//! `TensileLogic`, and a build for particular chips, match those lines with regular expressions. A
//! comment, a `---` or a byte order mark above them makes both fail.
//!
//! ## Bad
//! ```yaml
//! # Retuned for small batches.
//! - {MinimumRequiredVersion: 5.0.0}
//! - aquavanjaram
//! - gfx942
//! - [Device 74a1]
//! - {OperationType: GEMM, DataType: 0}
//! - [{DepthU: 16}]
//! - null
//! - null
//! - null
//! - null
//! - DeviceEfficiency
//! - FreeSize
//! ```
//!
//! ## Good
//! ```yaml
//! - {MinimumRequiredVersion: 5.0.0}
//! - aquavanjaram
//! - gfx942
//! - [Device 74a1]
//! # Retuned for small batches.
//! - {OperationType: GEMM, DataType: 0}
//! - [{DepthU: 16}]
//! - null
//! - null
//! - null
//! - null
//! - DeviceEfficiency
//! - FreeSize
//! ```

use gemmsmith_schema::Logic;
use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::yaml::Span;

use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "header-layout",
    "The header is not written as upstream's tools match it",
)
.on_request();

const FAILS: &str = "TensileLogic reads the header as text, and fails";

/// How each line may begin.
const LINES: [&[&str]; 4] = [
    &["- {MinimumRequiredVersion", "- MinimumRequiredVersion:"],
    &["- "],
    &["- gfx", "- {Architecture: "],
    &["- [Device"],
];

pub(crate) fn check(text: &str, logic: &Logic<'_>, report: &mut Report<'_>) {
    if !logic.is_list() {
        let devices = logic.parts.node(LogicDict::DeviceNames);
        if !devices.is_some_and(|devices| devices.source().contains("Device ")) {
            report.add(
                head(devices.unwrap_or(logic.parts.map())),
                Diagnosis::error(Rule::HeaderLayout, "`DeviceNames` lists no device").so(FAILS),
            );
        }
        return;
    }
    let mut start = 0;
    for (number, (line, beginnings)) in (1..).zip(text.split_inclusive('\n').zip(LINES)) {
        if !beginnings
            .iter()
            .any(|beginning| line.starts_with(beginning))
        {
            let diagnosis = Diagnosis::error(
                Rule::HeaderLayout,
                "the header is not the first four lines, as upstream writes them",
            )
            .detail(format!(
                "line {number} must begin with `{}`",
                beginnings.join("` or `")
            ))
            .so(FAILS);
            return report.add(Span::new(start, start + line.trim_end().len()), diagnosis);
        }
        start += line.len();
    }
}
