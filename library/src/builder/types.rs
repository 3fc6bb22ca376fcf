//! The type check that every input of a build passes.

use gemmsmith_schema::overlay::Overlay;
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{Shape, check};

use crate::logic::Table;

/// Counts the values that will be converted, or gives the first that cannot be.
pub(super) fn count_conversions(
    root: Node<'_>,
    shape: &'static Shape,
    overlay: &Overlay,
    table: Option<Table<'_>>,
) -> Result<u64, Error> {
    let (mut count, mut first_loss) = (0, None);
    check::mismatches(root, shape, overlay, &mut |mismatch| {
        // A key that upstream leaves untyped only matters if the build reads it.
        if mismatch.shape.unchecked || table.is_some_and(|table| table.discards(&mismatch)) {
        } else if mismatch.converted().is_some() {
            count += 1;
        } else if first_loss.is_none() {
            first_loss = Some(mismatch.node.error(format!(
                "{mismatch}, and it cannot be converted without loss"
            )));
        }
    });
    first_loss.map_or(Ok(count), Err)
}
