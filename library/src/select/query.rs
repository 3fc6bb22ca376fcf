//! What selection is asked about.

use gemmsmith_schema::wire::{Activation, DataType};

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
}

impl<'a> Device<'a> {
    /// A GPU of this architecture and size.
    pub fn new(architecture: &'a str, compute_units: u32) -> Self {
        Self {
            architecture,
            compute_units,
            chip_id: None,
        }
    }
}

/// A strided, batched, column-major GEMM as hipBLASLt presents it to its library.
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
    /// The leading dimensions of A, B, C and D; `None` is packed.
    pub leading_dimensions: [Option<u64>; 4],
    /// The batch strides of A, B, C and D; `None` is packed.
    pub batch_strides: [Option<u64>; 4],
    /// Whether beta is 0.
    pub beta_is_zero: bool,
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
    /// A plain product of packed matrices with beta 1 and 32 MiB of workspace.
    pub fn new([m, n, k]: [u64; 3], input: DataType, output: DataType, compute: DataType) -> Self {
        Self {
            m,
            n,
            k,
            batch: 1,
            trans_a: false,
            trans_b: false,
            types: [input, input, output, output],
            compute_input_type: input,
            compute_type: compute,
            math_op: DataType::Float,
            leading_dimensions: [None; 4],
            beta_is_zero: false,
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
            workspace: 32 << 20,
        }
    }

    pub(super) fn operation(&self) -> &'static str {
        match (self.trans_a, self.trans_b) {
            (false, false) => "Contraction_l_Ailk_Bljk_Cijk_Dijk",
            (false, true) => "Contraction_l_Ailk_Bjlk_Cijk_Dijk",
            (true, false) => "Contraction_l_Alik_Bljk_Cijk_Dijk",
            (true, true) => "Contraction_l_Alik_Bjlk_Cijk_Dijk",
        }
    }

    /// M, N, the batch count or K.
    pub(super) fn size(&self, index: u64) -> Option<u64> {
        [self.m, self.n, self.batch, self.k]
            .get(index as usize)
            .copied()
    }

    /// The stride of tensor 0 to 3 between rows, columns or matrices.
    pub(super) fn stride(&self, tensor: usize, index: u64) -> Option<u64> {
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
    pub(super) fn leading_dimension(&self, tensor: usize) -> u64 {
        self.leading_dimensions[tensor].unwrap_or(match tensor {
            0 if self.trans_a => self.k,
            1 if self.trans_b => self.n,
            1 => self.k,
            _ => self.m,
        })
    }
}
