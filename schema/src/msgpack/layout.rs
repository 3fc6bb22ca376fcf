//! What the generated tables say about each value of a library.

use std::ops::RangeInclusive;

use crate::{ByFormat, FormatSet};

/// What a loader expects of a value.
pub enum Layout {
    /// A bool.
    Bool,
    /// An int that fits.
    Int(ByFormat<'static, Int>),
    /// An int or a float.
    Number,
    /// A string.
    Str,
    /// A list, perhaps of a fixed length.
    List(&'static Layout, ByFormat<'static, usize>),
    /// One value in some formats, and a list in the others.
    #[allow(missing_docs)]
    OneOrList {
        with_one: FormatSet,
        one: &'static Layout,
        list: &'static Layout,
    },
    /// A map with any keys.
    Map(&'static Layout),
    /// A map with fixed keys.
    Record(Record),
    /// A string that is the name of one of these.
    Names(&'static [Record]),
    /// A map whose `type` is the name of one of these.
    Tagged(&'static [Record]),
}

/// An integer type of the loader.
pub struct Int {
    /// Its name, with an article.
    pub name: &'static str,
    /// Its values.
    pub range: RangeInclusive<i128>,
}

impl Int {
    pub(crate) const INT16: Self = Self::new("an int16", i16::MIN as i128, i16::MAX as i128);
    pub(crate) const INT32: Self = Self::new("an int32", i32::MIN as i128, i32::MAX as i128);
    pub(crate) const INT64: Self = Self::new("an int64", i64::MIN as i128, i64::MAX as i128);
    pub(crate) const UINT64: Self = Self::new("a uint64", 0, u64::MAX as i128);

    const fn new(name: &'static str, least: i128, most: i128) -> Self {
        Self {
            name,
            range: least..=most,
        }
    }
}

/// A named set of keys.
pub struct Record {
    /// The name of its type, or its tag.
    pub name: &'static str,
    /// The loaders that know it.
    pub known: FormatSet,
    /// Its keys, in the order in which they are written.
    pub keys: &'static [Key],
}

impl Record {
    pub(crate) const fn new(name: &'static str, known: FormatSet, keys: &'static [Key]) -> Self {
        Self { name, known, keys }
    }
}

/// A key of a record.
pub struct Key {
    /// The key.
    pub name: &'static str,
    /// Its value.
    pub layout: &'static Layout,
    /// The loaders that read it.
    pub known: FormatSet,
    /// Whether those require it.
    pub required: bool,
}

impl Key {
    pub(crate) const fn required(
        name: &'static str,
        layout: &'static Layout,
        known: FormatSet,
    ) -> Self {
        Self {
            name,
            layout,
            known,
            required: true,
        }
    }

    pub(crate) const fn optional(
        name: &'static str,
        layout: &'static Layout,
        known: FormatSet,
    ) -> Self {
        Self {
            name,
            layout,
            known,
            required: false,
        }
    }
}
