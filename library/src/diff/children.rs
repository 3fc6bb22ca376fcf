//! Comparing lazy libraries child by child.

use std::collections::HashMap;

use super::Diff;
use crate::Error;
use crate::catalog::Catalog;

/// Compares the children that have one stem and one place on both sides, a pair at a time. The others
/// join their masters' catalogs, since their solutions may be anywhere on the other side.
pub(super) fn compare(
    old: &mut Catalog<'_>,
    new: &mut Catalog<'_>,
    diff: &mut Diff,
) -> Result<(), Error> {
    let old_children = old.take_children();
    let new_children = new.take_children();
    let mut unpaired: HashMap<_, _> = new_children
        .iter()
        .map(|child| ((&child.stem, &child.place), child))
        .collect();
    for child in &old_children {
        match unpaired.remove(&(&child.stem, &child.place)) {
            None => child.add_to(old)?,
            Some(partner) if child.has_same_bytes(partner)? => {}
            Some(partner) => diff.add(&child.catalog()?, &partner.catalog()?),
        }
    }
    for child in &new_children {
        if unpaired.contains_key(&(&child.stem, &child.place)) {
            child.add_to(new)?;
        }
    }
    Ok(())
}
