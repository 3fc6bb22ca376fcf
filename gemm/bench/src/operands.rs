//! The random data of one problem.

use gemmsmith_gemm_core::{
    DataType, Diagonal, Error, GemmProblem, Layout, Level3Problem, Problem, Result,
};

use crate::HostBuffer;

/// The host's copy of a problem's data. Whatever a right implementation never reads is poisoned.
#[derive(Debug)]
#[non_exhaustive]
pub struct Operands {
    /// The left input.
    pub a: HostBuffer,
    /// The right input.
    pub b: HostBuffer,
    /// A GEMM's addend: poisoned if beta is 0. Empty for the other routines.
    pub c: HostBuffer,
    /// The output before the call: poisoned, unless the routine reads it. Its gaps must not change.
    pub d: HostBuffer,
    /// A GEMM's bias.
    pub bias: Option<HostBuffer>,
    /// The scalar factor of A: 1 unless the problem has scales.
    pub scale_a: f32,
    /// The scalar factor of B: 1 unless the problem has scales.
    pub scale_b: f32,
}

/// Sets of operands on the host at one time: these, a back end's own, and the verifier's.
const SETS_IN_MEMORY: f64 = 3.0;

impl Operands {
    /// Validates the problem and makes its data. A seed always gives the same data.
    pub fn random(problem: &Problem, seed: u64) -> Result<Self> {
        problem.validate()?;
        let seed = seed.wrapping_mul(4);
        match problem {
            Problem::Gemm(gemm) => Self::for_gemm(gemm, seed),
            Problem::Level3(level3) => Self::for_level3(level3, seed),
            _ => Err(Error::Unsupported(problem.name())),
        }
    }

    fn for_gemm(gemm: &GemmProblem, seed: u64) -> Result<Self> {
        let [a, b, c, d] = lengths([
            (gemm.a.data_type, gemm.a_layout()),
            (gemm.b.data_type, gemm.b_layout()),
            (gemm.c.data_type, gemm.c_layout()),
            (gemm.d.data_type, gemm.d_layout()),
        ])?;
        // A bias beside an empty output would be as large as the user likes, and never read.
        let bias = gemm
            .bias
            .map(|bias| HostBuffer::random(bias, gemm.m.min(d), seed + 3));
        Ok(Self {
            a: HostBuffer::random(gemm.a.data_type, a, seed)?,
            b: HostBuffer::random(gemm.b.data_type, b, seed + 1)?,
            c: addend(gemm.c.data_type, c, gemm.beta, seed + 2)?,
            d: HostBuffer::poisoned(gemm.d.data_type, d)?,
            bias: bias.transpose()?,
            scale_a: if gemm.scale_ab { 0.75 } else { 1.0 },
            scale_b: if gemm.scale_ab { 1.5 } else { 1.0 },
        })
    }

    fn for_level3(problem: &Level3Problem, seed: u64) -> Result<Self> {
        let data_type = problem.data_type;
        let layouts = [
            problem.a_layout(),
            problem.b_layout(),
            problem.output_layout(),
        ];
        let [a, b, d] = lengths(layouts.map(|layout| (data_type, layout)))?;
        let mut a = HostBuffer::random(data_type, a, seed)?;
        if !problem.is_rank_update() {
            shape_triangle(&mut a, problem);
        }
        let beta = if problem.is_triangular() {
            1.0
        } else {
            problem.beta
        };
        Ok(Self {
            a,
            b: HostBuffer::random(data_type, b, seed + 1)?,
            c: HostBuffer::zeroed(data_type, 0)?,
            d: addend(data_type, d, beta, seed + 2)?,
            bias: None,
            scale_a: 1.0,
            scale_b: 1.0,
        })
    }
}

fn addend(data_type: DataType, len: usize, beta: f64, seed: u64) -> Result<HostBuffer> {
    if beta == 0.0 {
        HostBuffer::poisoned(data_type, len)
    } else {
        HostBuffer::random(data_type, len, seed)
    }
}

/// Poisons what must not be read, and makes a triangular matrix well conditioned.
fn shape_triangle(a: &mut HostBuffer, problem: &Level3Problem) {
    let layout = problem.a_layout();
    if layout.is_empty() {
        return;
    }
    let damping = (layout.rows as f64).sqrt().recip();
    let distinct = if layout.batch_stride == 0 {
        1
    } else {
        layout.batch
    };
    for matrix in 0..distinct {
        for col in 0..layout.cols {
            for row in 0..layout.rows {
                let index = layout.index(matrix, row, col);
                let value = match (problem.is_triangular(), row == col, problem.diagonal) {
                    _ if !problem.triangle.contains(row, col) => f64::NAN,
                    (false, ..) => continue,
                    (true, true, Diagonal::Unit) => f64::NAN,
                    (true, true, Diagonal::NonUnit) => a.get(index) + a.get(index).signum(),
                    (true, false, _) => a.get(index) * damping,
                };
                a.set(index, value);
            }
        }
    }
}

/// The buffers' lengths, once it is clear that they fit in memory.
fn lengths<const N: usize>(buffers: [(DataType, Layout); N]) -> Result<[usize; N]> {
    let mut lengths = [0; N];
    let mut bytes = 0.0;
    for (len, (data_type, layout)) in lengths.iter_mut().zip(buffers) {
        *len = layout.required_len()?;
        bytes += *len as f64 * data_type.size() as f64;
    }
    check_memory(bytes * SETS_IN_MEMORY)?;
    Ok(lengths)
}

/// Linux grants any allocation and kills the process later, so ask first.
pub(crate) fn check_memory(bytes: f64) -> Result<()> {
    const GIB: f64 = (1u64 << 30) as f64;
    let available = || {
        let meminfo = std::fs::read_to_string("/proc/meminfo").ok()?;
        let line = meminfo
            .lines()
            .find_map(|line| line.strip_prefix("MemAvailable:"))?;
        Some(line.trim().trim_end_matches(" kB").parse::<f64>().ok()? * 1024.0)
    };
    match (bytes > GIB / 4.0).then(available).flatten() {
        Some(available) if bytes > available => Err(Error::OutOfMemory(format!(
            "the problem needs {:.1} GiB on the host, and {:.1} GiB are available",
            bytes / GIB,
            available / GIB
        ))),
        _ => Ok(()),
    }
}
