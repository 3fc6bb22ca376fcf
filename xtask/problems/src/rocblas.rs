//! A call of rocBLAS, put in hipblaslt-bench's flags.

use anyhow::{Context, bail};

use crate::ProblemFlags;
use crate::call::Form;
use crate::values::{invalid, number, switch};

/// rocblas-bench's leading dimension where none is given; its batch stride is the square.
const DEFAULT_LEADING_DIMENSION: usize = 128;

pub(crate) const USE_CU_EFFICIENCY: u32 = 0x2;
pub(crate) const FP16_ALT_IMPL: u32 = 0x4;
pub(crate) const FP16_ALT_IMPL_RNZ: u32 = 0x10;
pub(crate) const STOCHASTIC_ROUNDING: u32 = 0x20;

/// `rocblas_gemm_flags` as traces and profiles name them. They call any sum of several `invalid`.
const FLAG_NAMES: [(&str, u32); 7] = [
    ("none", 0),
    ("invalid", 0),
    ("use_cu_efficiency", USE_CU_EFFICIENCY),
    ("fp16_alt_impl", FP16_ALT_IMPL),
    ("check_solution_index", 0x8),
    ("fp16_alt_impl_round", FP16_ALT_IMPL_RNZ),
    ("stochastic_rounding", STOCHASTIC_ROUNDING),
];

/// The letter of BLAS in a function's name, and its type.
const LETTERS: [(char, &str); 5] = [
    ('h', "f16_r"),
    ('s', "f32_r"),
    ('d', "f64_r"),
    ('c', "f32_c"),
    ('z', "f64_c"),
];

/// What a call of rocBLAS says beside its matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RocblasOptions {
    /// The bits of `rocblas_gemm_flags`.
    pub flags: u32,
    /// Whether kernels may use atomics.
    pub atomics: bool,
    /// `rocblas_math_mode`: 1 multiplies f32 as xf32.
    pub math_mode: u32,
    /// Whether D is C.
    pub in_place: bool,
    /// Whether the routine is `gemm` or `gemm_batched`, whose strides an override file must give as 0.
    pub is_typed_routine: bool,
}

impl Default for RocblasOptions {
    fn default() -> Self {
        Self {
            flags: 0,
            atomics: true,
            math_mode: 0,
            in_place: true,
            is_typed_routine: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Batching {
    Single,
    Pointers,
    Strided,
}

/// One of the six GEMM routines.
#[derive(Clone, Copy)]
pub(crate) struct Routine {
    pub batching: Batching,
    /// Whether it takes a type for each matrix, and a D.
    pub is_extended: bool,
    /// The type that its name gives.
    precision: Option<&'static str>,
}

impl Routine {
    /// From rocblas-bench's `gemm_ex` or the library's `rocblas_sgemm`. `None` for what is no GEMM.
    pub fn named(name: &str) -> anyhow::Result<Option<Self>> {
        let bare = name.trim_start_matches("rocblas_").trim_end_matches("_64");
        let Some((letter, rest)) = bare.split_once("gemm") else {
            return Ok(None);
        };
        let typed = LETTERS.iter().find(|(each, _)| letter.chars().eq([*each]));
        let batching = match rest.strip_suffix("_ex").unwrap_or(rest) {
            "" => Batching::Single,
            "_batched" => Batching::Pointers,
            "_strided_batched" => Batching::Strided,
            // gemmt writes a triangle, with kernels of its own.
            _ if rest.starts_with('t') => return Ok(None),
            _ => bail!("the routine {name} is not supported"),
        };
        Ok(Some(Self {
            batching,
            is_extended: rest.ends_with("_ex"),
            precision: typed.map(|&(_, precision)| precision),
        }))
    }
}

/// The values that only rocBLAS has.
#[derive(Default)]
pub(crate) struct RocblasFlags {
    routine: Option<Routine>,
    options: RocblasOptions,
    is_out_of_place: bool,
    /// rocBLAS's own log has `--algo` and `--flags` in every line with a D.
    has_algo: bool,
    has_flags: bool,
}

impl RocblasFlags {
    pub fn set(&mut self, name: &str, value: &str) -> anyhow::Result<()> {
        match name {
            "f" | "function" | "rocblas_function" => {
                let routine = Routine::named(value)?;
                self.routine = Some(routine.with_context(|| format!("{value} is no GEMM"))?);
            }
            "flags" => {
                let named = FLAG_NAMES.iter().find(|(each, _)| *each == value);
                self.options.flags = named.map_or_else(|| number(name, value), |bit| Ok(bit.1))?;
                self.has_flags = true;
            }
            "algo" => self.has_algo = true,
            "math_mode" => self.options.math_mode = number(name, value)?,
            "outofplace" => self.is_out_of_place = switch(name, value)?,
            "atomics_not_allowed" => self.options.atomics = !switch(name, value)?,
            "atomics_mode" => {
                self.options.atomics = match value {
                    "atomics_allowed" => true,
                    "atomics_not_allowed" => false,
                    _ => return Err(invalid(name, value)),
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Fills in what rocBLAS takes where `flags` are silent, and drops what the routine does not have.
    pub fn apply(mut self, form: Form, flags: &mut ProblemFlags) -> anyhow::Result<()> {
        let is_command = form == Form::CommandLine;
        let routine = match self.routine {
            Some(routine) => routine,
            None if is_command => bail!("rocblas-bench needs a routine, such as `-f gemm`"),
            None => Routine {
                batching: Batching::Strided,
                is_extended: true,
                precision: None,
            },
        };
        types(routine, self.options.math_mode, flags);
        if is_command {
            bench_layout(flags);
        }
        // No log says where D lies, but another layout than C's shows that it lies apart.
        let differs = |d: Option<usize>, c| d.is_some() && d != c;
        let is_apart = differs(flags.ldd, flags.ldc) || differs(flags.stride_d, flags.stride_c);
        let is_logged = !is_command || (self.has_algo && self.has_flags);
        self.is_out_of_place |= is_apart && is_logged;
        if !(routine.is_extended && self.is_out_of_place) {
            flags.ldd = flags.ldc;
            flags.stride_d = flags.stride_c;
            flags.d_type = flags.c_type.clone();
        } else if is_command {
            flags.ldd.get_or_insert(DEFAULT_LEADING_DIMENSION);
        }
        self.options.in_place = !(routine.is_extended && self.is_out_of_place);
        self.options.is_typed_routine =
            !routine.is_extended && routine.batching != Batching::Strided;
        strides(routine, is_command, flags);
        flags.rocblas = self.options;
        Ok(())
    }
}

fn types(routine: Routine, math_mode: u32, flags: &mut ProblemFlags) {
    let named = routine.precision.or(flags.precision.as_deref());
    let precision = named.unwrap_or("f32_r").to_ascii_lowercase();
    if !routine.is_extended {
        flags.a_type = None;
        flags.b_type = None;
        flags.c_type = None;
        flags.compute_type = None;
    }
    let is_single = |name: &str| matches!(name, "f32_r" | "s");
    let takes_xf32 = math_mode == 1 && is_single(flags.a_type.as_ref().unwrap_or(&precision));
    let sums = flags.compute_type.as_ref().unwrap_or(&precision);
    flags.compute_type = Some(match sums.as_str() {
        // Unlike hipBLASLt, rocBLAS does sum in f16.
        "f16_r" | "h" | "half" => "f16".into(),
        sums if takes_xf32 && is_single(sums) => "xf32_r".into(),
        sums => sums.into(),
    });
    flags.precision = Some(precision);
}

fn bench_layout(flags: &mut ProblemFlags) {
    for leading_dimension in [&mut flags.lda, &mut flags.ldb, &mut flags.ldc] {
        leading_dimension.get_or_insert(DEFAULT_LEADING_DIMENSION);
    }
}

/// Strides are taken as given, except that rocblas-bench keeps the outputs of a batch from overlapping.
fn strides(routine: Routine, is_command: bool, flags: &mut ProblemFlags) {
    let [m, n, _] = flags.sizes();
    flags.batch_mode = Some(u8::from(routine.batching == Batching::Pointers));
    if routine.batching == Batching::Single {
        flags.batch_count = None;
    }
    let raises_outputs = is_command && !flags.any_stride;
    let operands = [
        (&mut flags.stride_a, None),
        (&mut flags.stride_b, None),
        (&mut flags.stride_c, Some(flags.ldc)),
        (&mut flags.stride_d, Some(flags.ldd)),
    ];
    for (stride, output) in operands {
        if routine.batching != Batching::Strided {
            *stride = None;
        } else if is_command {
            let least = output.filter(|_| raises_outputs);
            let least = least.map_or(0, |leading| m.max(leading.unwrap_or(0)).saturating_mul(n));
            *stride = Some(least.max(stride.unwrap_or(DEFAULT_LEADING_DIMENSION.pow(2))));
        }
    }
    flags.any_stride = true;
}
