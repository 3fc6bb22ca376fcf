//! Enumerations that a library writes as names.

use schemars::JsonSchema;

/// The type of a tensor's elements.
#[derive(JsonSchema)]
pub(super) enum DataType {
    /// IEEE binary32.
    Float,
    /// IEEE binary64.
    Double,
    /// Two binary32.
    ComplexFloat,
    /// Two binary64.
    ComplexDouble,
    /// IEEE binary16.
    Half,
    /// Four packed 8-bit integers.
    Int8x4,
    /// A 32-bit integer.
    Int32,
    /// bfloat16.
    BFloat16,
    /// An 8-bit integer.
    Int8,
    /// A 64-bit integer.
    Int64,
    /// binary32 multiplied with a 10-bit mantissa.
    XFloat32,
    /// An 8-bit float with four exponent bits.
    Float8,
    /// An 8-bit float with five exponent bits.
    BFloat8,
    /// Float8 for A and BFloat8 for B.
    Float8BFloat8,
    /// BFloat8 for A and Float8 for B.
    BFloat8Float8,
}

/// An activation, or a set of them.
#[derive(JsonSchema)]
pub(super) enum Activation {
    /// The identity.
    None,
    /// The absolute value.
    Abs,
    /// ReLU with an upper bound.
    Clippedrelu,
    /// GELU.
    Gelu,
    /// ReLU with a slope below zero.
    Leakyrelu,
    /// ReLU.
    Relu,
    /// The logistic function.
    Sigmoid,
    /// The hyperbolic tangent.
    Tanh,
    /// The derivative of GELU.
    Dgelu,
    /// GELU times a factor.
    Geluscaling,
    /// SiLU.
    Silu,
    /// Any, chosen at launch.
    All,
    /// Any that hipBLASLt offers, chosen at launch.
    #[schemars(rename = "Hipblaslt_all")]
    HipblasltAll,
}
