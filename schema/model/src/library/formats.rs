//! Where the two formats differ. Anything without one of these marks is the same in both.

use schemars::Schema;
use schemars::transform::Transform;
use serde_json::json;

/// Only the 2026 loader knows this key or name.
pub(super) fn new(schema: &mut Schema) {
    schema.insert("x-only-in".into(), "2026".into());
}

/// Only the 2024-10 loader knows this key or name.
pub(super) fn old(schema: &mut Schema) {
    schema.insert("x-only-in".into(), "2024-10".into());
}

/// The 2026 loader requires this key, and the other does not know it.
pub(super) fn new_required(schema: &mut Schema) {
    new(schema);
    schema.insert("x-required-there".into(), true.into());
}

/// The 2024-10 loader requires this key, and the other does not know it.
pub(super) fn old_required(schema: &mut Schema) {
    old(schema);
    schema.insert("x-required-there".into(), true.into());
}

/// The length of a list in 2024-10 and in 2026.
pub(super) struct Lengths(pub usize, pub usize);

impl Transform for Lengths {
    fn transform(&mut self, schema: &mut Schema) {
        schema.insert("x-lengths".into(), json!([self.0, self.1]));
    }
}

/// The type of an int in 2024-10 and in 2026.
pub(super) struct Ints(pub &'static str, pub &'static str);

impl Transform for Ints {
    fn transform(&mut self, schema: &mut Schema) {
        schema.insert("x-formats".into(), json!([self.0, self.1]));
    }
}
