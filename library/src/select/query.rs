//! What selection is asked about.

use gemmsmith_schema::wire::{Activation, DataType};

/// By what is done to A, and then to B: nothing, a transpose, or a conjugate transpose.
pub(super) const OPERATIONS: [[&str; 3]; 3] = [
    [
        "Contraction_l_Ailk_Bljk_Cijk_Dijk",
        "Contraction_l_Ailk_Bjlk_Cijk_Dijk",
        "Contraction_l_Ailk_BjlkC_Cijk_Dijk",
    ],
    [
        "Contraction_l_Alik_Bljk_Cijk_Dijk",
        "Contraction_l_Alik_Bjlk_Cijk_Dijk",
        "Contraction_l_Alik_BjlkC_Cijk_Dijk",
    ],
    [
        "Contraction_l_AlikC_Bljk_Cijk_Dijk",
        "Contraction_l_AlikC_Bjlk_Cijk_Dijk",
        "Contraction_l_AlikC_BjlkC_Cijk_Dijk",
    ],
];

/// A GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device<'a> {
    /// Its architecture, such as `gfx942`.
    pub architecture: &'a str,
    /// Its compute units.
    pub compute_units: u32,
    /// Its PCI id, which tells the chips of gfx950 apart; `None` is the base chip.
    pub chip_id: Option<u16>,
    /// Whether it shares its memory with the CPU, as an MI300A does.
    pub is_apu: bool,
}

impl<'a> Device<'a> {
    /// A GPU of this architecture and size.
    pub fn new(architecture: &'a str, compute_units: u32) -> Self {
        Self {
            architecture,
            compute_units,
            chip_id: None,
            is_apu: false,
        }
    }
}

/// As much of alpha or beta as selection looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Factor {
    Zero,
    One,
    MinusOne,
    Other,
}

/// Which of a library's tables the caller asks for. The usual ones stand behind all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The usual ones, tuned for the speed of the whole device.
    Device,
    /// Those tuned for the speed of each compute unit in use.
    ComputeUnit,
    /// Experimental grids of sizes.
    Grid,
    /// Experimental decision trees.
    Trees,
}

/// A batched, column-major GEMM as hipBLASLt or rocBLAS presents it to its library.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Rows of D.
    pub m: u64,
    /// Columns of D.
    pub n: u64,
    /// The summed dimension.
    pub k: u64,
    /// Products in the batch.
    pub batch: u64,
    /// Whether A is transposed.
    pub trans_a: bool,
    /// Whether B is transposed.
    pub trans_b: bool,
    /// Whether a transposed A is conjugated too.
    pub conjugate_a: bool,
    /// Whether a transposed B is conjugated too.
    pub conjugate_b: bool,
    /// The types of A, B, C and D.
    pub types: [DataType; 4],
    /// The type that the inputs are multiplied in.
    pub compute_input_type: DataType,
    /// The type that B is multiplied in, where no single type names the pair.
    pub compute_input_type_b: Option<DataType>,
    /// The type of the accumulators, and of an activation.
    pub compute_type: DataType,
    /// The type in which f32 inputs are multiplied.
    pub math_op: DataType,
    /// The type that hipBLASLt's compute type names beside f32, as `f32_bf16_r` and `xf32_r` do.
    pub fast_type: Option<DataType>,
    /// The leading dimensions of A, B, C and D; `None` is packed.
    pub leading_dimensions: [Option<u64>; 4],
    /// The batch strides of A, B, C and D; `None` is packed.
    pub batch_strides: [Option<u64>; 4],
    /// Whether the batch is given as arrays of pointers, and not by strides.
    pub batch_of_pointers: bool,
    /// Whether the call is one such as `rocblas_sgemm`, which has its type in its name and no strides.
    pub is_typed_routine: bool,
    /// The factor of the product.
    pub alpha: Factor,
    /// The factor of C.
    pub beta: Factor,
    /// Whether C and D are the same memory.
    pub in_place: bool,
    /// Whether results must be repeatable, which rules out atomics.
    pub deterministic: bool,
    /// Whether halves are to be multiplied with the range of bfloat16.
    pub fp16_alt: bool,
    /// Whether they are to be rounded for that, and not cut.
    pub fp16_alt_rounds: bool,
    /// Whether results are rounded to 8-bit floats at random.
    pub stochastic_rounding: bool,
    /// The tables that are asked for.
    pub metric: Metric,
    /// The type of the bias, which runs along M.
    pub bias: Option<DataType>,
    /// The tensor that the bias belongs to, from A as 0 to D as 3.
    pub bias_source: i32,
    /// The activation.
    pub activation: Activation,
    /// Whether there is an auxiliary tensor.
    pub auxiliary: bool,
    /// Its type; `None` is that of D.
    pub auxiliary_type: Option<DataType>,
    /// Whether the epilogue computes gradients.
    pub gradient: bool,
    /// How A and B are scaled: empty, `Scalar`, `Vector`, or `Mixed`, which no solution takes.
    pub scale_ab: &'static str,
    /// Whether C and D are scaled.
    pub scale_cd: bool,
    /// Whether there is a vector of alphas along M.
    pub scale_alpha_vector: bool,
    /// Whether the absolute maximum of D is wanted.
    pub amax_d: bool,
    /// Which input is sparse: 1 A, 2 B.
    pub sparse: i32,
    /// Whether this is one product of a group.
    pub grouped: bool,
    /// Whether A and B are stored in the order of the matrix instruction.
    pub swizzled: [bool; 2],
    /// For A and B, how many elements share a scale, and its type.
    pub block_scales: [Option<(i32, DataType)>; 2],
    /// Bytes of workspace.
    pub workspace: u64,
}

impl Query {
    pub(super) const WORKSPACE: u64 = 32 << 20;

    /// A plain product of packed matrices with any alpha and beta, and 32 MiB of workspace.
    pub fn new([m, n, k]: [u64; 3], input: DataType, output: DataType, compute: DataType) -> Self {
        Self {
            m,
            n,
            k,
            batch: 1,
            trans_a: false,
            trans_b: false,
            conjugate_a: false,
            conjugate_b: false,
            types: [input, input, output, output],
            compute_input_type: input,
            compute_type: compute,
            math_op: DataType::Float,
            leading_dimensions: [None; 4],
            batch_of_pointers: false,
            fast_type: None,
            is_typed_routine: false,
            alpha: Factor::Other,
            beta: Factor::Other,
            in_place: false,
            deterministic: false,
            fp16_alt: false,
            fp16_alt_rounds: false,
            stochastic_rounding: false,
            metric: Metric::Device,
            bias: None,
            activation: Activation::None,
            auxiliary: false,
            gradient: false,
            scale_ab: "",
            scale_cd: false,
            scale_alpha_vector: false,
            amax_d: false,
            sparse: 0,
            compute_input_type_b: None,
            batch_strides: [None; 4],
            bias_source: 3,
            auxiliary_type: None,
            grouped: false,
            swizzled: [false; 2],
            block_scales: [None; 2],
            workspace: Self::WORKSPACE,
        }
    }

    pub(super) fn operation(&self) -> &'static str {
        let position = |transposed: bool, conjugated: bool| {
            usize::from(transposed) + usize::from(transposed && conjugated)
        };
        OPERATIONS[position(self.trans_a, self.conjugate_a)]
            [position(self.trans_b, self.conjugate_b)]
    }

    /// M, N, the batch count or K.
    pub(super) fn size(&self, index: u64) -> Option<u64> {
        [self.m, self.n, self.batch, self.k]
            .get(index as usize)
            .copied()
    }

    /// The stride of tensor 0 to 3 between rows, columns or matrices.
    pub(crate) fn stride(&self, tensor: usize, index: u64) -> Option<u64> {
        let columns = match tensor {
            0 if self.trans_a => self.m,
            0 => self.k,
            1 if self.trans_b => self.k,
            _ => self.n,
        };
        let leading = self.leading_dimension(tensor);
        let batch = self.batch_strides[tensor].unwrap_or(leading.saturating_mul(columns));
        [1, leading, batch].get(index as usize).copied()
    }

    /// The leading dimension of tensor 0 to 3.
    pub(crate) fn leading_dimension(&self, tensor: usize) -> u64 {
        self.leading_dimensions[tensor].unwrap_or(match tensor {
            0 if self.trans_a => self.k,
            1 if self.trans_b => self.n,
            1 => self.k,
            _ => self.m,
        })
    }
}

impl Factor {
    /// The class of a complex number.
    pub fn of(real: f64, imaginary: f64) -> Self {
        match [real, imaginary] {
            [0.0, 0.0] => Self::Zero,
            [1.0, 0.0] => Self::One,
            [-1.0, 0.0] => Self::MinusOne,
            _ => Self::Other,
        }
    }

    /// The number that rocBLAS puts for the whole class.
    pub fn stand_in(self) -> f64 {
        match self {
            Self::Zero => 0.0,
            Self::One => 1.0,
            Self::MinusOne => -1.0,
            Self::Other => 2.0,
        }
    }

    /// Whether it is the value that a predicate names.
    pub(super) fn is(self, name: &str) -> bool {
        matches!(
            (self, name),
            (_, "Any") | (Self::One, "1") | (Self::MinusOne, "-1")
        )
    }
}

/// The type that hipBLASLt gives a bias whose caller names none.
pub fn default_bias_type(inputs: [DataType; 2], d: DataType) -> DataType {
    match d {
        _ if !inputs.iter().any(|input| input.is_narrow_float()) => d,
        DataType::Float | DataType::BFloat16 => DataType::BFloat16,
        _ => DataType::Half,
    }
}
