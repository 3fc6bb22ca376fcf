//! What a problem must be like for the kernel to accept it.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use crate::annotations::{Allowed, WrongType, all_optional};
use crate::values::{Number, Unchecked};

/// What a problem must be like for the kernel to accept it.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(crate) struct Requirements {
    /// Least arithmetic intensity that the kernel is offered for; -1 sets none.
    #[schemars(extend("default" = -1))]
    AssertAIGreaterThanEqual: Unchecked<Number>,
    /// Greatest arithmetic intensity that the kernel is offered for; -1 sets none.
    #[schemars(extend("default" = -1))]
    AssertAILessThanEqual: Unchecked<Number>,
    /// The only alpha that the kernel accepts.
    #[schemars(transform = Allowed("1"))]
    AssertAlphaValue: i64,
    /// M must be a multiple of this.
    #[schemars(transform = Allowed("1, 2, 4, 8, 16, 32, 64, 128, 256"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 1))]
    AssertFree0ElementMultiple: i64,
    /// N must be a multiple of this.
    #[schemars(transform = Allowed("1, 2, 4, 8, 16, 32, 64, 128, 256"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 1))]
    AssertFree1ElementMultiple: i64,
    /// Sizes, by dimension number, that a problem must have.
    AssertSizeEqual: BTreeMap<u32, i64>,
    /// Sizes, by dimension number, that a problem must exceed.
    AssertSizeGreaterThan: BTreeMap<u32, i64>,
    /// Sizes, by dimension number, that a problem must stay below.
    AssertSizeLessThan: BTreeMap<u32, i64>,
    /// Strides of A, by dimension number, that a problem must have.
    AssertStrideAEqual: BTreeMap<u32, i64>,
    /// Strides of B, by dimension number, that a problem must have.
    AssertStrideBEqual: BTreeMap<u32, i64>,
    /// Strides of C, by dimension number, that a problem must have.
    AssertStrideCEqual: BTreeMap<u32, i64>,
    /// Strides of D, by dimension number, that a problem must have.
    AssertStrideDEqual: BTreeMap<u32, i64>,
    /// K must be a multiple of this.
    #[schemars(transform = Allowed("1, 2, 4, 8, 16, 32, 64, 128, 256"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 1))]
    AssertSummationElementMultiple: i64,
}
