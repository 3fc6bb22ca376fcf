//! Between this crate's vocabulary, the kernels' and the library's.

use gemmsmith_kernels_sys::{self as sys, BiasKind, RawGemm, RawMatrix, Scalar};
use gemmsmith_library::wire;

use crate::{Activation, Batching, DataType, Error, GemmProblem, Layout, Result, Transpose};

/// The library's format has one name for both encodings of an 8-bit float: a chip has only one.
const TYPES: [(DataType, Scalar, wire::DataType); 10] = [
    (DataType::F16, Scalar::F16, wire::DataType::Half),
    (DataType::BF16, Scalar::BF16, wire::DataType::BFloat16),
    (DataType::F8E4M3, Scalar::E4M3, wire::DataType::Float8),
    (DataType::F8E5M2, Scalar::E5M2, wire::DataType::BFloat8),
    (
        DataType::F8E4M3Fnuz,
        Scalar::E4M3Fnuz,
        wire::DataType::Float8,
    ),
    (
        DataType::F8E5M2Fnuz,
        Scalar::E5M2Fnuz,
        wire::DataType::BFloat8,
    ),
    (DataType::I8, Scalar::I8, wire::DataType::Int8),
    (DataType::I32, Scalar::I32, wire::DataType::Int32),
    (DataType::F32, Scalar::F32, wire::DataType::Float),
    (DataType::F64, Scalar::F64, wire::DataType::Double),
];

pub(crate) fn scalar(data_type: DataType) -> Result<Scalar> {
    let row = TYPES.into_iter().find(|row| row.0 == data_type);
    row.map(|row| row.1)
        .ok_or_else(|| Error::Unsupported(format!("{data_type} on a GPU")))
}

fn row_of(scalar: Scalar) -> (DataType, Scalar, wire::DataType) {
    let row = TYPES.into_iter().find(|row| row.1 == scalar);
    row.expect("the table lists every type of the kernels")
}

pub(crate) fn data_type(scalar: Scalar) -> DataType {
    row_of(scalar).0
}

pub(crate) fn wire_type(scalar: Scalar) -> wire::DataType {
    row_of(scalar).2
}

pub(crate) fn activation(activation: Activation) -> Result<sys::Activation> {
    Ok(match activation {
        Activation::None => sys::Activation::None,
        Activation::Relu => sys::Activation::Relu,
        Activation::Gelu => sys::Activation::Gelu,
        Activation::Silu => sys::Activation::Silu,
        other => return Err(Error::Unsupported(format!("{} on a GPU", other.name()))),
    })
}

pub(crate) fn matrix(address: u64, layout: Layout) -> RawMatrix {
    RawMatrix {
        address,
        row_stride: layout.row_stride as u64,
        col_stride: layout.col_stride as u64,
        batch_stride: if layout.batch > 1 {
            layout.batch_stride as u64
        } else {
            0
        },
    }
}

/// The problem with every operand at address 0, which is aligned like any allocation.
pub(crate) fn raw_gemm(problem: &GemmProblem) -> Result<RawGemm> {
    let GemmProblem { a, b, c, d, .. } = problem;
    let sums = a.data_type.accumulator();
    let refusal = if problem.batching == Batching::Interleaved {
        Some("interleaved batches on a GPU".into())
    } else if a.data_type != b.data_type || c.data_type != d.data_type {
        Some("on a GPU, A and B must have one type, and so must C and D".into())
    } else {
        (problem.compute_type != sums).then(|| format!("a GPU sums {} in {sums}", a.data_type))
    };
    refusal.map_or(Ok(()), |reason| Err(Error::Unsupported(reason)))?;

    let mut gemm = RawGemm::new(
        [scalar(a.data_type)?, scalar(d.data_type)?],
        [problem.m, problem.n, problem.k].map(|size| size as u64),
        [problem.a_layout(), problem.b_layout(), problem.d_layout()]
            .map(|layout| matrix(0, layout)),
    );
    gemm.batch = problem.batch as u64;
    gemm.c = matrix(0, problem.c_layout());
    (gemm.alpha, gemm.beta) = (problem.alpha, problem.beta);
    gemm.activation = activation(problem.activation)?;
    if let Some(bias) = problem.bias {
        (gemm.bias_kind, gemm.bias_type) = (BiasKind::PerRow, scalar(bias)?);
    }
    Ok(gemm)
}

pub(crate) fn transpose(transposed: bool) -> Transpose {
    if transposed {
        Transpose::Yes
    } else {
        Transpose::No
    }
}

/// BLAS's transposes of A and B.
pub(crate) fn transposes(gemm: &RawGemm) -> [bool; 2] {
    [gemm.a, gemm.b].map(|matrix| matrix.row_stride != 1)
}

pub(crate) fn error(error: sys::Error) -> Error {
    match error {
        sys::Error::Unsupported(reason) => Error::Unsupported(reason),
        sys::Error::Unavailable(advice) => Error::Unavailable(advice),
        sys::Error::OutOfMemory(advice) => Error::OutOfMemory(advice),
        other => Error::Device(other.to_string()),
    }
}
