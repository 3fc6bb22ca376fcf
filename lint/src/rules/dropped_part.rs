//! ## What it does
//! Reports a part of a logic file that no reader takes: a second logic file that was joined to the
//! first, as `cat` does it; items of the list layout after the 13th; an entry whose key is a list or a
//! mapping; and logic behind another YAML document. A table under `Library` gets a warning if the
//! library type reads other rows, those of `ExactLogic`, and so does a 13th item that holds no defaults.
//!
//! ## Why
//! Upstream's builder takes one half of two joined files without a word, so the other's sizes are missing
//! from the library. `gemmsmith merge` joins logic.
//!
//! ## Bad
//! ```yaml
//! - {MinimumRequiredVersion: 5.0.0}
//! - aquavanjaram
//! - gfx942
//! - [Device 74a1]
//! - {OperationType: GEMM, DataType: 0}
//! - - {SolutionIndex: 0, DepthU: 16}
//! - [2, 3, 0, 1]
//! - - [[128, 128, 1, 64], [0, 0.0]]
//! - null
//! - null
//! - DeviceEfficiency
//! - GridBased
//! - {MinimumRequiredVersion: 5.0.0}
//! - aquavanjaram
//! ```
//!
//! ## Good
//! ```yaml
//! - {MinimumRequiredVersion: 5.0.0}
//! - aquavanjaram
//! - gfx942
//! - [Device 74a1]
//! - {OperationType: GEMM, DataType: 0}
//! - - {SolutionIndex: 0, DepthU: 16}
//! - [2, 3, 0, 1]
//! - - [[128, 128, 1, 64], [0, 0.0]]
//! - null
//! - null
//! - DeviceEfficiency
//! - GridBased
//! ```

use gemmsmith_library::logic::digest;
use gemmsmith_schema::keys::{ExplicitTable, LogicDict};
use gemmsmith_schema::{File, FileKind, Logic, Surplus};

use super::malformed_logic;
use crate::facts::items;
use crate::report::{Report, head, quote};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About =
    About::new("dropped-part", "Logic holds a part that no reader takes");

const JOINED: &str = "a second logic file begins here";

fn error(headline: &str) -> Diagnosis {
    Diagnosis::error(Rule::DroppedPart, headline)
}

pub(crate) fn check(file: &File<'_>, report: &mut Report<'_>) {
    for surplus in file.surplus() {
        match surplus {
            // Baselines know it under that rule.
            Surplus::Document(root) => malformed_logic::report_extra_document(root, report),
            Surplus::JoinedList(item) => report.add(
                head(item),
                error(JOINED)
                    .detail(match file.kind { FileKind::TensileLogic => "a list has no items after the 14th", _ => "a list has no items after the 13th" })
                    .so("upstream's builder drops the second file; split the two, and join them with `gemmsmith merge`"),
            ),
            Surplus::JoinedDict(key) => report.add(
                key.span(),
                error(JOINED)
                    .detail("of a repeated key, only the last value counts")
                    .so("upstream's builder drops the first file; split the two, and join them with `gemmsmith merge`"),
            ),
            Surplus::Items(item, last) => report.add(
                head(item),
                error(&format!("the list has items after the {last}th"))
                    .so("upstream's builder drops them; to join logic, use `gemmsmith merge`"),
            ),
            Surplus::CollectionKey(span) => report.add(
                span,
                error("this key is a list or a mapping").so("no reader takes its entry"),
            ),
        }
    }
}

/// The first document decides a file's kind, so no other rule sees logic in a later one.
pub(crate) fn check_other(file: &File<'_>, report: &mut Report<'_>) {
    for root in file.roots().filter(|&root| FileKind::of(root).is_logic()) {
        let diagnosis = error("logic stands behind another YAML document")
            .so("upstream reads one document from each file");
        report.add(head(root), diagnosis);
    }
}

pub(crate) fn check_parts(logic: &Logic<'_>, report: &mut Report<'_>) {
    if let Some(item) = logic.stray_last_item() {
        let diagnosis = Diagnosis::warning(Rule::DroppedPart, "this 13th item is not read")
            .so("only a mapping counts here, as the defaults of the solutions");
        report.add(head(item), diagnosis);
    }
    let library = logic.parts.node(LogicDict::Library);
    let table = library.and_then(|library| library.get(ExplicitTable::table.field().name));
    let (Some(table), Some(read)) = (table, logic.table().rows) else {
        return;
    };
    let is_unread = table.span() != read.span() && items(Some(table)).next().is_some();
    if is_unread && digest::node(table) != digest::node(read) {
        let diagnosis = Diagnosis::warning(Rule::DroppedPart, "this second size table is not read")
            .so("only the library type `Matching` takes its rows from `Library`");
        report.add(table.span(), diagnosis);
    }
}

pub(crate) fn check_marks(logic: &Logic<'_>, report: &mut Report<'_>) {
    for (mark, item) in logic.stray_marks() {
        let headline = format!("the item for `{mark}` holds something else");
        let diagnosis = Diagnosis::warning(Rule::DroppedPart, headline)
            .detail(format!("found `{}`", quote(item)))
            .so("it is not read; a distance belongs in the 13th item");
        report.add(head(item), diagnosis);
    }
}
