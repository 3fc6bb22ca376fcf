//! A file's problem type.
//!
//! Upstream reads it twice. The tree and the names of lazy files take it as written; solutions
//! take it after defaults and corrections. The two differ in real files.

use gemmsmith_schema::Format;
use gemmsmith_schema::keys::ProblemType as Keys;
use gemmsmith_schema::wire::{self, Activation, DataType};
use gemmsmith_schema::yaml::Error;

use super::features::Features;
use super::stated_problem::{OperandTypes, StatedProblem};

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub runtime: Format,
    pub trans_a: bool,
    pub trans_b: bool,
    /// The letters of the indices of C, of A and of B, and the summed index.
    pub indices: [String; 4],
    pub data: DataType,
    /// As written: a mixed 8-bit type stands for both inputs.
    pub inputs: [DataType; 2],
    /// The types that A and B are multiplied in, where the format has one for each.
    pub factors: [DataType; 2],
    pub dest: DataType,
    pub aux: DataType,
    pub compute: DataType,
    pub math_op: DataType,
    pub use_beta: bool,
    pub use_bias: i32,
    pub bias_source: String,
    pub bias_types: Vec<DataType>,
    pub use_e: bool,
    pub gradient: bool,
    pub scale_ab: String,
    pub scale_cd: bool,
    pub scale_alpha_vec: i32,
    pub high_precision: bool,
    pub silent_high_precision: bool,
    pub initial_strides_ab: bool,
    pub initial_strides_cd: bool,
    pub strided_batched: bool,
    pub grouped: bool,
    pub activation: Activation,
    pub activation_compute: DataType,
    pub activation_no_guard: bool,
    pub sparse: i32,
    pub user_arguments: bool,
    pub amax_d: bool,
    pub features: Features,
}

impl Problem {
    pub fn as_written(source: &StatedProblem<'_>) -> Result<Self, Error> {
        let (record, runtime) = (&source.record, source.runtime);
        record.require(Keys::DataType)?;
        let data = source.data_type(Keys::DataType)?;
        let dest = source.data_type(Keys::DestDataType)?;
        let compute = source.data_type(Keys::ComputeDataType)?;
        let OperandTypes { inputs, factors } = source.operand_types()?;
        Ok(Self {
            runtime,
            trans_a: source.value(Keys::TransposeA)?,
            trans_b: source.value(Keys::TransposeB)?,
            indices: source.indices()?,
            data,
            inputs,
            factors,
            dest,
            aux: source.data_type(Keys::DataTypeE)?,
            compute,
            math_op: source.data_type(Keys::F32XdlMathOp)?,
            use_beta: source.value(Keys::UseBeta)?,
            use_bias: source.int32(Keys::UseBias)?,
            bias_source: source.value(Keys::BiasSrc)?.to_owned(),
            bias_types: Vec::new(),
            use_e: source.value(Keys::UseE)?,
            gradient: source.value(Keys::Gradient)?,
            scale_ab: source.value(Keys::UseScaleAB)?.to_owned(),
            scale_cd: source.value(Keys::UseScaleCD)?,
            scale_alpha_vec: source.int32(Keys::UseScaleAlphaVec)?,
            high_precision: source.value(Keys::HighPrecisionAccumulate)?,
            silent_high_precision: source.value(Keys::SilentHighPrecisionAccumulate)?,
            initial_strides_ab: source.value(Keys::UseInitialStridesAB)?,
            initial_strides_cd: source.value(Keys::UseInitialStridesCD)?,
            strided_batched: source.value(Keys::StridedBatched)?,
            grouped: source.value(Keys::GroupedGemm)?,
            activation: source.activation()?,
            activation_compute: source.data_type(Keys::ActivationComputeDataType)?,
            activation_no_guard: source.value(Keys::ActivationNoGuard)?,
            sparse: source.int32(Keys::Sparse)?,
            user_arguments: record.get(Keys::SupportUserArgs)?.unwrap_or(false),
            amax_d: source.value(Keys::OutputAmaxD)?,
            features: Features::read(source, distinct(&[data, compute]))?,
        })
    }

    /// The problem type of the file's solutions.
    pub fn corrected(mut self, source: &StatedProblem<'_>) -> Result<Self, Error> {
        let record = &source.record;
        self.user_arguments = source.value(Keys::SupportUserArgs)?;
        if self.high_precision && self.compute == self.data {
            self.compute = match self.data {
                DataType::Half | DataType::BFloat16 => DataType::Float,
                DataType::Int8 => DataType::Int32,
                other => other,
            };
        }
        if record.node(Keys::UseBias).is_some() {
            self.bias_types = match record.node(Keys::BiasDataTypeList) {
                Some(list) if !list.is_null() => source.data_types(list)?,
                _ => self.default_bias_types(),
            };
        }
        self.correct_activation(source)?;
        if !self.gradient {
            "D".clone_into(&mut self.bias_source);
        } else if !["A", "B", "D"].contains(&self.bias_source.as_str()) {
            return Err(source.error(Keys::BiasSrc, "must be A, B or D"));
        }
        Ok(self)
    }

    fn correct_activation(&mut self, source: &StatedProblem<'_>) -> Result<(), Error> {
        if source.record.node(Keys::Activation).is_none()
            || !matches!(self.activation, Activation::All | Activation::HipblasltAll)
        {
            self.activation = Activation::None;
        }
        let active = self.activation != Activation::None;
        let written = source.data_type_or(Keys::ActivationComputeDataType, self.compute)?;
        let widens =
            written.bytes() != self.compute.bytes() && self.data.bytes() < self.dest.bytes();
        self.activation_compute = if active && (written != self.dest || widens) {
            self.compute
        } else {
            written
        };
        self.use_e = active && (self.use_e || self.gradient);
        self.activation_no_guard &= active && self.gradient;
        Ok(())
    }

    pub fn default_bias_types(&self) -> Vec<DataType> {
        let mut types = distinct(&[self.data, self.compute, self.dest]);
        types.retain(|&each| {
            each.bytes() > 1 || (self.runtime.has_fp8_biases && each != DataType::Int8)
        });
        types
    }

    /// Whether the format has a type of multiplication for each of A and B.
    pub fn types_each_factor(&self) -> bool {
        self.runtime.knows(wire::ProblemType::COMPUTE_INPUT_TYPE_A)
    }

    /// The types of A and B in memory.
    pub fn input_types(&self) -> [DataType; 2] {
        let mut pairs = self.inputs.into_iter().map(DataType::operands);
        pairs.find(|[a, b]| a != b).unwrap_or(self.inputs)
    }

    pub fn operation(&self) -> String {
        let [c, a, b, sum] = &self.indices;
        format!("Contraction_{sum}_A{a}_B{b}_C{c}_D{c}")
    }

    pub fn bias_sources(&self) -> Vec<i32> {
        "ABCD"
            .find(&self.bias_source)
            .map(|position| position as i32)
            .into_iter()
            .collect()
    }

    pub fn to_wire(&self) -> wire::ProblemType {
        let [a_type, b_type] = self.input_types();
        let features = &self.features;
        wire::ProblemType {
            operation_identifier: self.operation(),
            trans_a: Some(self.trans_a),
            trans_b: Some(self.trans_b),
            compute_input_type: Some(self.data),
            compute_input_type_a: Some(self.factors[0]),
            compute_input_type_b: Some(self.factors[1]),
            a_type,
            b_type,
            c_type: self.dest,
            d_type: self.dest,
            e_type: Some(self.aux),
            compute_type: Some(self.compute),
            use_beta: self.use_beta,
            use_bias: Some(self.use_bias),
            bias_src_white_list: Some(self.bias_sources()),
            use_e: Some(self.use_e),
            use_scale_ab: Some(self.scale_ab.clone()),
            use_scale_cd: Some(self.scale_cd),
            use_scale_alpha_vec: Some(self.scale_alpha_vec),
            bias_data_type_white_list: Some(self.bias_types.clone()),
            high_precision_accumulate: self.high_precision,
            use_initial_strides_ab: Some(self.initial_strides_ab),
            use_initial_strides_cd: Some(self.initial_strides_cd),
            strided_batched: Some(self.strided_batched),
            grouped_gemm: Some(self.grouped),
            use_gradient: Some(self.gradient),
            activation_type: Some(self.activation),
            activation_arg_length: Some(if self.activation == Activation::None {
                0
            } else {
                2
            }),
            activation_compute_data_type: Some(self.activation_compute),
            activation_no_guard: Some(self.activation_no_guard),
            sparse: Some(self.sparse),
            f32_xdl_math_op: Some(self.math_op),
            support_device_user_arguments: Some(self.user_arguments),
            output_amax_d: Some(self.amax_d),
            use_gate_residual: Some(features.gated),
            gate_residual_data_type_white_list: Some(features.gate_types.clone()),
            swizzle_tensor_a: Some(features.swizzled[0]),
            swizzle_tensor_b: Some(features.swizzled[1]),
            metadata_layout: Some(features.metadata_layout),
            mx_block_a: Some(features.scale_blocks[0]),
            mx_block_b: Some(features.scale_blocks[1]),
            mx_type_a: Some(features.scale_types[0]),
            mx_type_b: Some(features.scale_types[1]),
            // Each solution has its own.
            mx_scale_format: None,
            fused_gemm_a2a: Some(features.fused_exchange),
            ..wire::ProblemType::default()
        }
        .known_to(self.runtime)
    }
}

pub(crate) fn distinct(types: &[DataType]) -> Vec<DataType> {
    let mut types = types.to_vec();
    types.sort();
    types.dedup();
    types
}
