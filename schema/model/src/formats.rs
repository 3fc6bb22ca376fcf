//! Where formats differ. Anything without one of these marks is the same in all.
//!
//! A keyword such as `default` states the newest format's value. Older values stand under the same
//! keyword with `-until`, each under the name of the last format that has it.

use schemars::Schema;
use schemars::transform::Transform;

/// The first format that has this key or name.
pub(crate) struct Since(pub &'static str);

impl Transform for Since {
    fn transform(&mut self, schema: &mut Schema) {
        schema.insert("x-since".into(), self.0.into());
    }
}

/// The last format that has this key or name.
pub(crate) struct Until(pub &'static str);

impl Transform for Until {
    fn transform(&mut self, schema: &mut Schema) {
        schema.insert("x-until".into(), self.0.into());
    }
}

/// A format before that of [`Since`] that has this key or name too.
pub(crate) struct AlsoIn(pub &'static str);

impl Transform for AlsoIn {
    fn transform(&mut self, schema: &mut Schema) {
        schema.insert("x-also-in".into(), self.0.into());
    }
}

/// The loaders that know this key require it.
pub(crate) fn required_there(schema: &mut Schema) {
    schema.insert("x-required-there".into(), true.into());
}

/// The `type` key is written in the order of the alphabet, as in the logic that it is copied from.
pub(crate) fn sorted_tag(schema: &mut Schema) {
    schema.insert("x-sorted-tag".into(), true.into());
}
