//! Enumerations that a library writes as names.

use schemars::JsonSchema;

use crate::formats::Since;

/// The type of a tensor's elements.
#[derive(JsonSchema)]
#[allow(non_camel_case_types)]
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
    #[schemars(transform = Since("2024-10"))]
    Int64,
    /// binary32 multiplied with a 10-bit mantissa.
    XFloat32,
    /// An 8-bit float with four exponent bits.
    Float8,
    /// An 8-bit float with five exponent bits.
    BFloat8,
    /// Float8 for A and BFloat8 for B.
    #[schemars(transform = Since("2024-10"))]
    Float8BFloat8,
    /// BFloat8 for A and Float8 for B.
    #[schemars(transform = Since("2024-10"))]
    BFloat8Float8,
    /// Float8 as gfx942 has it, without negative zero. Older formats call that Float8.
    #[schemars(transform = Since("rocm-7.1"))]
    Float8_fnuz,
    /// BFloat8 as gfx942 has it.
    #[schemars(transform = Since("rocm-7.1"))]
    BFloat8_fnuz,
    /// Float8_fnuz for A and BFloat8_fnuz for B.
    #[schemars(transform = Since("rocm-7.1"))]
    Float8BFloat8_fnuz,
    /// BFloat8_fnuz for A and Float8_fnuz for B.
    #[schemars(transform = Since("rocm-7.1"))]
    BFloat8Float8_fnuz,
    /// A 6-bit float with two exponent bits.
    #[schemars(transform = Since("2026"))]
    Float6,
    /// A 6-bit float with three exponent bits.
    #[schemars(transform = Since("2026"))]
    BFloat6,
    /// A 4-bit float.
    #[schemars(transform = Since("2026"))]
    Float4,
    /// A power of two that scales a block.
    #[schemars(transform = Since("2026"))]
    E8,
    /// An unsigned 8-bit float that scales a block.
    #[schemars(transform = Since("2026"))]
    E5M3,
    /// A 4-bit integer.
    #[schemars(transform = Since("2026"))]
    Int4,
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
    /// The derivative of ReLU.
    #[schemars(transform = Since("2026"))]
    Drelu,
    /// SiLU with a factor in its exponent.
    #[schemars(transform = Since("rocm-7.1"))]
    Swish,
    /// The nearest value between two bounds.
    #[schemars(transform = Since("rocm-7.1"))]
    Clamp,
    /// Any, chosen at launch.
    All,
    /// Any that hipBLASLt offers, chosen at launch.
    #[schemars(rename = "Hipblaslt_all")]
    HipblasltAll,
}
