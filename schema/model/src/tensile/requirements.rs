//! What a problem must be like for the kernel to accept it.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use crate::annotations::{Allowed, WrongType, all_optional};
use crate::values::{BoolOrInt, Number, Unchecked};

/// What a problem must be like for the kernel to accept it.
#[derive(JsonSchema)]
#[schemars(transform = all_optional)]
pub(super) struct Requirements {
    /// A positive value is the arithmetic intensity below which the kernel is not offered.
    #[schemars(extend("default" = -1))]
    AssertAIGreaterThanEqual: Unchecked<Number>,
    /// A positive value is the arithmetic intensity above which the kernel is not offered.
    #[schemars(extend("default" = -1))]
    AssertAILessThanEqual: Unchecked<Number>,
    /// The one alpha that the kernel is written for; false for any.
    #[schemars(transform = Allowed("-1..1"))]
    #[schemars(extend("default" = false))]
    AssertAlphaValue: Unchecked<i64>,
    /// The one beta that the kernel is written for; false for any.
    #[schemars(transform = Allowed("-1..1"))]
    #[schemars(extend("default" = false))]
    AssertBetaValue: Unchecked<i64>,
    /// Whether C and D must be one buffer.
    #[schemars(extend("default" = false))]
    AssertCEqualsD: Unchecked<bool>,
    /// What M must be divisible by.
    #[schemars(transform = Allowed("1, 2, 4, 8, 16"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 1))]
    AssertFree0ElementMultiple: BoolOrInt,
    /// What N must be divisible by.
    #[schemars(transform = Allowed("1, 2, 4, 8, 16"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 1))]
    AssertFree1ElementMultiple: BoolOrInt,
    /// How large a problem the kernel expects; the library does not hold it. -1 picks it.
    #[schemars(transform = Allowed("-1..3"))]
    #[schemars(extend("default" = -1))]
    AssertMinApproxSize: Unchecked<i64>,
    /// The exact size wanted for each listed index.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = {}))]
    AssertSizeEqual: BTreeMap<u32, i64>,
    /// A lower bound, itself excluded, for each listed index.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = {}))]
    AssertSizeGreaterThan: BTreeMap<u32, i64>,
    /// An upper bound, itself excluded, for each listed index.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = {}))]
    AssertSizeLessThan: BTreeMap<u32, i64>,
    /// A divisor of the size of each listed index.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = {}))]
    AssertSizeMultiple: BTreeMap<u32, i64>,
    /// The exact stride wanted for each listed dimension of A.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = {}))]
    AssertStrideAEqual: BTreeMap<u32, i64>,
    /// The exact stride wanted for each listed dimension of B.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = {}))]
    AssertStrideBEqual: BTreeMap<u32, i64>,
    /// The exact stride wanted for each listed dimension of C.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = {}))]
    AssertStrideCEqual: BTreeMap<u32, i64>,
    /// The exact stride wanted for each listed dimension of D.
    #[schemars(transform = WrongType::Throws)]
    #[schemars(extend("default" = {}))]
    AssertStrideDEqual: BTreeMap<u32, i64>,
    /// What K must be divisible by.
    #[schemars(transform = Allowed("1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 1))]
    AssertSummationElementMultiple: BoolOrInt,
    /// Adds a check at run time that offsets fit 32 bits.
    #[schemars(transform = Allowed("0, 1, 2"))]
    #[schemars(extend("default" = 0))]
    CheckDimOverflow: Unchecked<i64>,
    /// Makes the kernel test its own assertions.
    #[schemars(extend("default" = false))]
    CheckTensorDimAsserts: Unchecked<bool>,
    /// Multiplies f16 inputs as bf16, which keeps their denormals.
    #[schemars(extend("default" = false))]
    Fp16AltImpl: Unchecked<bool>,
    /// Rounds, instead of truncating, on the way from f16 to bf16.
    #[schemars(extend("default" = false))]
    Fp16AltImplRound: Unchecked<bool>,
    /// The least K for each part of a split sum.
    #[schemars(transform = Allowed("16, 32, 64, 128, 256"))]
    #[schemars(transform = WrongType::FloatThrows)]
    #[schemars(extend("default" = 256))]
    MinKForGSU: BoolOrInt,
}
