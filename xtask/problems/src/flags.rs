//! hipblaslt-bench's flags that describe a GEMM.

use gemmsmith_gemm::{Activation, DataType, Error, GemmProblem, Result, Transpose};

/// hipblaslt-bench's size where none is given.
const DEFAULT_SIZE: usize = 128;

/// Types that hipBLASLt knows and no back end here does.
const FOREIGN_TYPES: &[&str] = &["f4_r", "f6_r", "bf6_r", "i4_r", "f32_c", "f64_c"];

/// One GEMM. Types stay text, because a library may hold kernels for some that nothing here runs.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(rename_all = "snake_case")]
pub struct ProblemFlags {
    /// Rows of op(A) and D [default: 128]
    #[arg(short, long = "sizem")]
    pub m: Option<usize>,
    /// Columns of op(B) and D [default: 128]
    #[arg(short, long = "sizen")]
    pub n: Option<usize>,
    /// Columns of op(A), rows of op(B) [default: 128]
    #[arg(short, long = "sizek")]
    pub k: Option<usize>,
    /// Whether A is transposed [default: N]
    #[arg(long = "transA", value_name = "N|T", value_parser = parse_transpose)]
    pub trans_a: Option<Transpose>,
    /// Whether B is transposed [default: N]
    #[arg(long = "transB", value_name = "N|T", value_parser = parse_transpose)]
    pub trans_b: Option<Transpose>,
    /// Matrices in the batch [default: 1]
    #[arg(long, alias = "batch", value_name = "N")]
    pub batch_count: Option<usize>,

    /// The type of A, B, C and D: f32_r, f64_r, f16_r, bf16_r, i8_r, f8_r, ...
    #[arg(short = 'r', long, value_name = "TYPE")]
    pub precision: Option<String>,
    /// The type of A
    #[arg(long, value_name = "TYPE")]
    pub a_type: Option<String>,
    /// The type of B
    #[arg(long, value_name = "TYPE")]
    pub b_type: Option<String>,
    /// The type of C
    #[arg(long, value_name = "TYPE")]
    pub c_type: Option<String>,
    /// The type of D
    #[arg(long, value_name = "TYPE")]
    pub d_type: Option<String>,
    /// The type of the sums [default: f32_r, or f64_r or i32_r for such inputs]
    #[arg(long, value_name = "TYPE")]
    pub compute_type: Option<String>,
    /// The type that A is converted to before it is multiplied
    #[arg(
        long = "compute_input_typeA",
        value_name = "TYPE",
        hide_short_help = true
    )]
    pub compute_input_type_a: Option<String>,
    /// The type that B is converted to before it is multiplied
    #[arg(
        long = "compute_input_typeB",
        value_name = "TYPE",
        hide_short_help = true
    )]
    pub compute_input_type_b: Option<String>,

    /// The factor of the product [default: 1]
    #[arg(long, allow_negative_numbers = true)]
    pub alpha: Option<f64>,
    /// The factor of C [default: 0]
    #[arg(long, allow_negative_numbers = true)]
    pub beta: Option<f64>,
    /// Add a bias to each row
    #[arg(long)]
    pub bias_vector: bool,
    /// The type of the bias [default: that of D]
    #[arg(long, value_name = "TYPE")]
    pub bias_type: Option<String>,
    /// The matrix that a bias belongs to: a, b or d
    #[arg(long, value_name = "MATRIX", hide_short_help = true)]
    pub bias_source: Option<String>,
    /// none, relu, gelu or swish (silu)
    #[arg(long, value_name = "NAME")]
    pub activation_type: Option<String>,

    /// Scale A: 0 no, 1 or s by a scalar, 2 or v by a vector
    #[arg(long = "scaleA", value_name = "MODE", num_args = 0..=1, default_missing_value = "1", value_parser = parse_scale)]
    pub scale_a: Option<u32>,
    /// Scale B, likewise
    #[arg(long = "scaleB", value_name = "MODE", num_args = 0..=1, default_missing_value = "1", value_parser = parse_scale)]
    pub scale_b: Option<u32>,
    /// Scale C by a scalar
    #[arg(long = "scaleC", value_name = "MODE", num_args = 0..=1, default_missing_value = "1", value_parser = parse_scale, hide_short_help = true)]
    pub scale_c: Option<u32>,
    /// Scale D by a scalar
    #[arg(long = "scaleD", value_name = "MODE", num_args = 0..=1, default_missing_value = "1", value_parser = parse_scale, hide_short_help = true)]
    pub scale_d: Option<u32>,
    /// One alpha for each row
    #[arg(long = "scaleAlpha_vector", hide_short_help = true)]
    pub scale_alpha_vector: bool,
    /// Also find the largest magnitude in D
    #[arg(long = "amaxD", hide_short_help = true)]
    pub amax_d: bool,
    /// Also write, or with --gradient read, the auxiliary matrix E
    #[arg(long, hide_short_help = true)]
    pub use_e: bool,
    /// The type of E [default: that of D]
    #[arg(long, value_name = "TYPE", hide_short_help = true)]
    pub aux_type: Option<String>,
    /// A is stored in the order of the matrix instruction
    #[arg(long = "swizzleA", hide_short_help = true)]
    pub swizzle_a: bool,
    /// B is stored in that order
    #[arg(long = "swizzleB", hide_short_help = true)]
    pub swizzle_b: bool,
    /// A backward pass
    #[arg(long, hide_short_help = true)]
    pub gradient: bool,
    /// A group of GEMMs in one call
    #[arg(long, hide_short_help = true)]
    pub grouped_gemm: bool,

    /// The leading dimension of A; raised to a column's length if it is less
    #[arg(long, value_name = "N")]
    pub lda: Option<usize>,
    /// The leading dimension of B
    #[arg(long, value_name = "N")]
    pub ldb: Option<usize>,
    /// The leading dimension of C
    #[arg(long, value_name = "N")]
    pub ldc: Option<usize>,
    /// The leading dimension of D
    #[arg(long, value_name = "N")]
    pub ldd: Option<usize>,
    /// The batch stride of A; raised to a matrix's length if it is less
    #[arg(long, value_name = "N")]
    pub stride_a: Option<usize>,
    /// The batch stride of B
    #[arg(long, value_name = "N")]
    pub stride_b: Option<usize>,
    /// The batch stride of C
    #[arg(long, value_name = "N")]
    pub stride_c: Option<usize>,
    /// The batch stride of D
    #[arg(long, value_name = "N")]
    pub stride_d: Option<usize>,
    /// Take batch strides as given, so that 0 repeats an input
    #[arg(long)]
    pub any_stride: bool,
}

impl ProblemFlags {
    /// m, n and k.
    pub fn sizes(&self) -> [usize; 3] {
        [self.m, self.n, self.k].map(|size| size.unwrap_or(DEFAULT_SIZE))
    }

    /// The type that `-r` names, or else `precision`.
    pub fn precision_or(&self, precision: DataType) -> Result<DataType> {
        data_type(self.precision.as_deref(), precision)
    }

    /// The validated problem. A valid one that no back end could run is [`Error::Unsupported`].
    pub fn gemm(&self, precision: DataType) -> Result<GemmProblem> {
        if let Some(feature) = self.foreign_feature() {
            return Err(Error::Unsupported(feature.into()));
        }
        let precision = self.precision_or(precision)?;
        // A and B, like C and D, mostly share a type, so naming one of a pair names both unless -r is given.
        let of_pair = |own: &Option<String>, partner: &Option<String>| {
            let partner = partner.as_deref().filter(|_| self.precision.is_none());
            data_type(own.as_deref().or(partner), precision)
        };
        let (a, b) = (
            of_pair(&self.a_type, &self.b_type)?,
            of_pair(&self.b_type, &self.a_type)?,
        );
        let d = data_type(self.d_type.as_deref().or(self.c_type.as_deref()), precision)?;
        let transposes = [self.trans_a, self.trans_b].map(Option::unwrap_or_default);
        let mut gemm = GemmProblem::new(self.sizes(), transposes, a, d);
        gemm.b.data_type = b;
        gemm.c.data_type = data_type(self.c_type.as_deref(), d)?;
        gemm.compute_type = self.compute_type(a)?;
        gemm.batch = self.batch_count.unwrap_or(1);
        gemm.alpha = self.alpha.unwrap_or(1.0);
        gemm.beta = self.beta.unwrap_or(0.0);
        gemm.activation = self.activation()?;
        gemm.scale_ab = self.scale_a == Some(1) || self.scale_b == Some(1);
        if self.bias_vector {
            let named = self.bias_type.as_deref().filter(|name| *name != "default");
            gemm.bias = Some(data_type(named, d)?);
        }
        for (converted, stored) in [
            (&self.compute_input_type_a, a),
            (&self.compute_input_type_b, b),
        ] {
            if data_type(converted.as_deref(), stored)? != stored {
                return Err(Error::Unsupported(
                    "inputs that are converted before they are multiplied".into(),
                ));
            }
        }
        self.space_out(&mut gemm);
        gemm.validate()?;
        Ok(gemm)
    }

    fn space_out(&self, gemm: &mut GemmProblem) {
        let a_cols = if gemm.trans_a == Transpose::No {
            gemm.k
        } else {
            gemm.m
        };
        let b_cols = if gemm.trans_b == Transpose::No {
            gemm.n
        } else {
            gemm.k
        };
        let any_stride = self.any_stride && gemm.batch > 1;
        for (storage, cols, ld, stride) in [
            (&mut gemm.a, a_cols, self.lda, self.stride_a),
            (&mut gemm.b, b_cols, self.ldb, self.stride_b),
            (&mut gemm.c, gemm.n, self.ldc, self.stride_c),
            (&mut gemm.d, gemm.n, self.ldd, self.stride_d),
        ] {
            storage.ld = storage.ld.max(ld.unwrap_or(0));
            let whole = storage.ld.saturating_mul(cols);
            storage.stride = stride
                .filter(|&stride| any_stride || stride > whole)
                .unwrap_or(whole);
        }
    }

    fn compute_type(&self, input: DataType) -> Result<DataType> {
        match self
            .compute_type
            .as_deref()
            .map(|name| name.trim_start_matches("c_"))
        {
            Some(name @ ("x" | "xf32_r" | "f32_bf16_r" | "f32_f16_r")) => {
                Err(Error::Unsupported(format!("the compute type {name}")))
            }
            name => data_type(name, input.accumulator()),
        }
    }

    fn activation(&self) -> Result<Activation> {
        match self
            .activation_type
            .as_deref()
            .unwrap_or("none")
            .to_ascii_lowercase()
            .as_str()
        {
            "none" => Ok(Activation::None),
            "relu" => Ok(Activation::Relu),
            "gelu" => Ok(Activation::Gelu),
            "swish" | "silu" => Ok(Activation::Silu),
            name @ ("clamp" | "sigmoid") => {
                Err(Error::Unsupported(format!("the activation {name}")))
            }
            name => Err(Error::InvalidArgument(format!(
                "unknown activation `{name}`; use none, relu, gelu or swish"
            ))),
        }
    }

    fn foreign_feature(&self) -> Option<&'static str> {
        let other_source = self
            .bias_source
            .as_deref()
            .is_some_and(|source| !source.eq_ignore_ascii_case("d"));
        let features = [
            (self.grouped_gemm, "grouped GEMM"),
            (self.gradient, "gradients"),
            (self.swizzle_a || self.swizzle_b, "swizzled inputs"),
            (self.use_e, "an auxiliary output"),
            (self.amax_d, "the largest magnitude of D"),
            (self.scale_alpha_vector, "a vector of alphas"),
            (
                self.scale_a.max(self.scale_b) > Some(1),
                "vector and block scales",
            ),
            (
                self.scale_c.max(self.scale_d) > Some(0),
                "scales of C and D",
            ),
            (self.bias_vector && other_source, "a bias of A or B"),
        ];
        features
            .into_iter()
            .find_map(|(asked, name)| asked.then_some(name))
    }
}

fn data_type(name: Option<&str>, default: DataType) -> Result<DataType> {
    match name {
        Some(name) if FOREIGN_TYPES.contains(&name) => {
            Err(Error::Unsupported(format!("the type {name}")))
        }
        Some(name) => name.parse(),
        None => Ok(default),
    }
}

pub(super) fn parse_transpose(text: &str) -> Result<Transpose, String> {
    match text {
        "N" | "n" => Ok(Transpose::No),
        "T" | "t" | "C" | "c" => Ok(Transpose::Yes),
        _ => Err(format!("expected N or T, not `{text}`")),
    }
}

/// Logs of 2024 have letters; later ones have numbers.
fn parse_scale(text: &str) -> Result<u32, String> {
    match text {
        "s" => Ok(1),
        "v" => Ok(2),
        _ => text.parse().map_err(|_| "expected s, v or a number".into()),
    }
}
