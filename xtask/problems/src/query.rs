//! From hipblaslt-bench's flags to the problem that hipBLASLt puts to its library.

use anyhow::{Context, bail};
use gemmsmith_gemm::Transpose;
use gemmsmith_library::builder::Runtime;
use gemmsmith_library::select::Query;
use gemmsmith_library::wire::{Activation, DataType};

use crate::flags::ProblemFlags;

const TYPES: [(&str, DataType); 16] = [
    ("f32_r", DataType::Float),
    ("f64_r", DataType::Double),
    ("f16_r", DataType::Half),
    ("bf16_r", DataType::BFloat16),
    ("i8_r", DataType::Int8),
    ("i32_r", DataType::Int32),
    ("f8_r", DataType::Float8),
    ("bf8_r", DataType::BFloat8),
    ("f8_fnuz_r", DataType::Float8Fnuz),
    ("bf8_fnuz_r", DataType::BFloat8Fnuz),
    ("f6_r", DataType::Float6),
    ("bf6_r", DataType::BFloat6),
    ("f4_r", DataType::Float4),
    ("i4_r", DataType::Int4),
    ("f32_c", DataType::ComplexFloat),
    ("f64_c", DataType::ComplexDouble),
];
const MIXED_TYPES: [DataType; 4] = [
    DataType::Float8BFloat8,
    DataType::BFloat8Float8,
    DataType::Float8BFloat8Fnuz,
    DataType::BFloat8Float8Fnuz,
];
/// The scaling mode for a power of two on each block of 32 elements.
const BLOCK_SCALES: u32 = 3;

/// hipblaslt-bench's name of a type.
pub fn type_name(data_type: DataType) -> &'static str {
    let known = TYPES.iter().find(|(_, each)| *each == data_type);
    known.map_or(data_type.name(), |&(name, _)| name)
}

fn data_type(name: &str, runtime: Runtime) -> anyhow::Result<DataType> {
    let name = match name {
        "s" => "f32_r",
        "d" => "f64_r",
        "h" => "f16_r",
        "i" => "i32_r",
        // The 2024-10 format has one name for both kinds of 8-bit float.
        "f8_fnuz_r" if runtime == Runtime::V2024_10 => "f8_r",
        "bf8_fnuz_r" if runtime == Runtime::V2024_10 => "bf8_r",
        name => name,
    };
    let known = TYPES
        .iter()
        .find(|(each, _)| *each == name || each.strip_suffix("_r") == Some(name));
    let unknown = || {
        format!(
            "unknown data type `{name}`; the choices are {}",
            TYPES.map(|(name, _)| name).join(", ")
        )
    };
    known.map(|&(_, data_type)| data_type).with_context(unknown)
}

/// The problem that hipBLASLt puts to a library of this format.
pub fn query(flags: &ProblemFlags, runtime: Runtime) -> anyhow::Result<Query> {
    // Logs give these words for a type that a call did not set.
    let named = |name: &Option<String>| {
        let name = name
            .as_deref()
            .filter(|name| !["default", "invalid", "non-supported"].contains(name));
        name.map(|name| data_type(name, runtime)).transpose()
    };
    let precision = named(&flags.precision)?;
    // As in `bench`, naming one of a pair names both unless -r is given.
    let pair = |first, second| -> anyhow::Result<_> {
        let (first, second) = (named(first)?, named(second)?);
        let usual = precision.or(first).or(second).unwrap_or(DataType::Half);
        Ok([first.unwrap_or(usual), second.unwrap_or(usual)])
    };
    let ([a, b], [c, d]) = (
        pair(&flags.a_type, &flags.b_type)?,
        pair(&flags.c_type, &flags.d_type)?,
    );
    let (compute, fast) = compute_type(flags.compute_type.as_deref(), a, runtime)?;
    let mut query = Query::new(flags.sizes().map(|size| size as u64), a, d, compute);
    query.types = [a, b, c, d];
    let converted = fast.filter(|&fast| fast != DataType::XFloat32);
    let factors = [
        named(&flags.compute_input_type_a)?.or(converted),
        named(&flags.compute_input_type_b)?.or(converted),
    ];
    (query.compute_input_type, query.compute_input_type_b) =
        multiplied_in([factors[0].unwrap_or(a), factors[1].unwrap_or(b)]);
    query.math_op = fast
        .filter(|_| converted.is_none())
        .unwrap_or(DataType::Float);
    query.batch = flags.batch_count.unwrap_or(1) as u64;
    [query.trans_a, query.trans_b] =
        [flags.trans_a, flags.trans_b].map(|each| each == Some(Transpose::Yes));
    lay_out(&mut query, flags);
    query.beta_is_zero = flags.beta.unwrap_or(0.0) == 0.0;
    query.grouped = flags.grouped_gemm;
    query.swizzled = [flags.swizzle_a, flags.swizzle_b];
    if flags.bias_vector {
        query.bias = named(&flags.bias_type)?.or(Some(d));
    }
    if flags.use_e {
        query.auxiliary_type = named(&flags.aux_type)?;
    }
    add_epilogue(&mut query, flags)?;
    add_scaling(&mut query, flags)?;
    Ok(query)
}

/// The type of the sums, and the one that a fast mode multiplies in.
fn compute_type(
    name: Option<&str>,
    a: DataType,
    runtime: Runtime,
) -> anyhow::Result<(DataType, Option<DataType>)> {
    let usual = match a {
        DataType::Double | DataType::ComplexFloat | DataType::ComplexDouble => a,
        DataType::Int8 => DataType::Int32,
        _ => DataType::Float,
    };
    let Some(name) = name.map(|name| name.trim_start_matches("c_")) else {
        return Ok((usual, None));
    };
    let fast = match name {
        "x" | "xf32_r" => DataType::XFloat32,
        "h" | "f16_r" => DataType::Half,
        _ => match name.strip_prefix("f32_").filter(|rest| rest.len() > 1) {
            Some(rest) => data_type(rest.trim_start_matches("fast_"), runtime)?,
            None => return Ok((data_type(name, runtime)?, None)),
        },
    };
    Ok((DataType::Float, Some(fast)))
}

/// Two narrow floats are multiplied as they are; of any other pair, the narrower counts.
fn multiplied_in([a, b]: [DataType; 2]) -> (DataType, Option<DataType>) {
    match MIXED_TYPES
        .into_iter()
        .find(|mixed| mixed.operands() == [a, b])
    {
        Some(mixed) => (mixed, None),
        None if a.is_narrow_float() && b.is_narrow_float() => (a, Some(b)),
        None => (if a.bits() <= b.bits() { a } else { b }, None),
    }
}

/// As in hipblaslt-bench, a leading dimension or a stride that is too short, such as 0, is packed.
fn lay_out(query: &mut Query, flags: &ProblemFlags) {
    let (m, n, k) = (query.m, query.n, query.k);
    let shapes = [
        if query.trans_a { [k, m] } else { [m, k] },
        if query.trans_b { [n, k] } else { [k, n] },
        [m, n],
        [m, n],
    ];
    let given = [
        (flags.lda, flags.stride_a),
        (flags.ldb, flags.stride_b),
        (flags.ldc, flags.stride_c),
        (flags.ldd, flags.stride_d),
    ];
    for (tensor, ([rows, columns], (leading, stride))) in shapes.into_iter().zip(given).enumerate()
    {
        let leading = rows.max(leading.unwrap_or(0) as u64);
        query.leading_dimensions[tensor] = Some(leading);
        let stride = stride.map(|stride| stride as u64);
        query.batch_strides[tensor] =
            stride.filter(|&stride| flags.any_stride || stride > leading.saturating_mul(columns));
    }
}

fn add_epilogue(query: &mut Query, flags: &ProblemFlags) -> anyhow::Result<()> {
    let name = flags
        .activation_type
        .as_deref()
        .unwrap_or("none")
        .to_ascii_lowercase();
    query.activation = match (name.as_str(), flags.gradient) {
        ("none", _) => Activation::None,
        ("gelu", true) | ("dgelu", _) => Activation::Dgelu,
        ("relu", true) | ("drelu", _) => Activation::Drelu,
        ("gelu", false) => Activation::Gelu,
        ("relu", false) => Activation::Relu,
        ("swish" | "silu", _) => Activation::Silu,
        ("sigmoid", _) => Activation::Sigmoid,
        ("clamp", _) => Activation::Clamp,
        _ => bail!(
            "unknown activation `{name}`; the choices are none, relu, gelu, swish, sigmoid and clamp"
        ),
    };
    // The derivative of an activation reads what the forward pass saved.
    let is_derivative = matches!(query.activation, Activation::Dgelu | Activation::Drelu);
    query.gradient = flags.gradient || is_derivative;
    query.auxiliary = flags.use_e || is_derivative;
    query.amax_d = flags.amax_d;
    query.bias_source = match flags.bias_source.as_deref().filter(|_| flags.bias_vector) {
        Some("a" | "A") => 0,
        Some("b" | "B") => 1,
        Some("d" | "D") | None => 3,
        Some(other) => bail!("a bias belongs to a, b or d, not to `{other}`"),
    };
    Ok(())
}

fn add_scaling(query: &mut Query, flags: &ProblemFlags) -> anyhow::Result<()> {
    let modes = [flags.scale_a, flags.scale_b].map(|mode| mode.unwrap_or(0));
    if let Some(mode) = modes.iter().find(|&&mode| mode > BLOCK_SCALES) {
        bail!("the scaling mode {mode} is not known; the choices are 0 to {BLOCK_SCALES}");
    }
    query.block_scales = modes.map(|mode| (mode == BLOCK_SCALES).then_some((32, DataType::E8)));
    query.scale_ab = match modes {
        [2, _] | [_, 2] => "Vector",
        [1, _] | [_, 1] => "Scalar",
        _ => "",
    };
    query.scale_cd = flags.scale_c.max(flags.scale_d) > Some(0);
    query.scale_alpha_vector = flags.scale_alpha_vector;
    Ok(())
}
