//! A file's problem type.
//!
//! Upstream reads it twice. The tree and the names of lazy files take it as written; solutions
//! take it after defaults and corrections. The two differ in real files.

use gemmsmith_schema::keys::ProblemType as Keys;
use gemmsmith_schema::wire::{self, Activation, DataType};
use gemmsmith_schema::yaml::Error;
use gemmsmith_schema::{DataTypeCode, Key, Readable, Record};

#[derive(Clone, Debug)]
pub(super) struct Problem {
    pub trans_a: bool,
    pub trans_b: bool,
    /// The letters of the indices of C, of A and of B, and the summed index.
    pub indices: [String; 4],
    pub data: DataType,
    /// As written: a mixed 8-bit type stands for both inputs.
    pub inputs: [DataType; 2],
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
}

struct Source<'r, 'd>(&'r Record<'d, Keys>);

impl<'d> Source<'_, 'd> {
    fn value<T: Readable<Value<'d>: Default>>(
        &self,
        key: Key<Keys, T>,
    ) -> Result<T::Value<'d>, Error> {
        let default = || {
            key.field()
                .default_2024_10
                .and_then(T::from_literal)
                .unwrap_or_default()
        };
        Ok(self.0.get(key)?.unwrap_or_else(default))
    }

    fn error<T: Readable>(&self, key: Key<Keys, T>, complaint: &str) -> Error {
        self.0
            .node(key)
            .unwrap_or(self.0.map())
            .error(format!("`{}` {complaint}", key.field().name))
    }

    fn int32(&self, key: Key<Keys, i64>) -> Result<i32, Error> {
        self.value(key)?
            .try_into()
            .map_err(|_| self.error(key, "is out of range"))
    }

    fn known<T: Readable>(
        &self,
        key: Key<Keys, T>,
        code: DataTypeCode<'_>,
    ) -> Result<DataType, Error> {
        code.in_2024_10().ok_or_else(|| {
            self.error(
                key,
                "names a data type that the 2024-10 runtime does not have",
            )
        })
    }

    fn data_type(
        &self,
        key: Key<Keys, DataTypeCode<'static>>,
        default: DataType,
    ) -> Result<DataType, Error> {
        self.0
            .get(key)?
            .map_or(Ok(default), |code| self.known(key, code))
    }

    fn activation(&self) -> Result<Activation, Error> {
        let Some(name) = self.0.get(Keys::ActivationType)? else {
            return Ok(Activation::None);
        };
        let known = Activation::ALL
            .iter()
            .find(|known| known.name().eq_ignore_ascii_case(name));
        known
            .copied()
            .ok_or_else(|| self.error(Keys::ActivationType, "names no activation"))
    }

    fn indices(&self) -> Result<[String; 4], Error> {
        let batched = self.value(Keys::Batched)?;
        let sum = if batched { 3 } else { 2 };
        let letter = |index: u8| char::from(b'i' + index);
        let tensor =
            |mut order: [u8; 2], transposed, mirrored, conjugated| -> Result<String, Error> {
                if self.value::<bool>(transposed)? {
                    order.reverse();
                }
                let mirrored = self.value::<Vec<i64>>(mirrored)?;
                let cased = |index| {
                    if mirrored.contains(&i64::from(index)) {
                        letter(index).to_ascii_uppercase()
                    } else {
                        letter(index)
                    }
                };
                let suffix = self.value::<bool>(conjugated)?.then_some('C');
                Ok(order
                    .into_iter()
                    .chain(batched.then_some(2))
                    .map(cased)
                    .chain(suffix)
                    .collect())
            };
        Ok([
            (0..sum).map(letter).collect(),
            tensor(
                [0, sum],
                Keys::TransposeA,
                Keys::MirrorDimsA,
                Keys::ComplexConjugateA,
            )?,
            tensor(
                [sum, 1],
                Keys::TransposeB,
                Keys::MirrorDimsB,
                Keys::ComplexConjugateB,
            )?,
            letter(sum).into(),
        ])
    }
}

impl Problem {
    pub fn as_written(record: &Record<'_, Keys>) -> Result<Self, Error> {
        let source = Source(record);
        let data = source.known(Keys::DataType, record.require(Keys::DataType)?)?;
        let dest = source.data_type(Keys::DestDataType, data)?;
        let compute = source.data_type(Keys::ComputeDataType, dest)?;
        Ok(Self {
            trans_a: source.value(Keys::TransposeA)?,
            trans_b: source.value(Keys::TransposeB)?,
            indices: source.indices()?,
            data,
            inputs: [
                source.data_type(Keys::DataTypeA, data)?,
                source.data_type(Keys::DataTypeB, data)?,
            ],
            dest,
            aux: source.data_type(Keys::DataTypeE, dest)?,
            compute,
            math_op: source.data_type(Keys::F32XdlMathOp, DataType::Float)?,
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
            activation_compute: source.data_type(Keys::ActivationComputeDataType, compute)?,
            activation_no_guard: source.value(Keys::ActivationNoGuard)?,
            sparse: source.int32(Keys::Sparse)?,
            user_arguments: record.get(Keys::SupportUserArgs)?.unwrap_or(false),
            amax_d: source.value(Keys::OutputAmaxD)?,
        })
    }

    /// The problem type of the file's solutions.
    pub fn corrected(mut self, record: &Record<'_, Keys>) -> Result<Self, Error> {
        let source = Source(record);
        self.user_arguments = source.value(Keys::SupportUserArgs)?;
        if self.high_precision && self.compute == self.data {
            self.compute = match self.data {
                DataType::Half | DataType::BFloat16 => DataType::Float,
                DataType::Int8 => DataType::Int32,
                other => other,
            };
        }
        if record.node(Keys::UseBias).is_some() {
            self.bias_types = match record.get(Keys::BiasDataTypeList)? {
                Some(codes) => codes
                    .into_iter()
                    .map(|code| source.known(Keys::BiasDataTypeList, code))
                    .collect::<Result<_, _>>()?,
                None => self.default_bias_types(),
            };
            self.bias_types.sort();
        }
        self.correct_activation(&source)?;
        if !self.gradient {
            "D".clone_into(&mut self.bias_source);
        } else if !["A", "B", "D"].contains(&self.bias_source.as_str()) {
            return Err(source.error(Keys::BiasSrc, "must be A, B or D"));
        }
        Ok(self)
    }

    fn correct_activation(&mut self, source: &Source<'_, '_>) -> Result<(), Error> {
        if source.0.node(Keys::Activation).is_none()
            || !matches!(self.activation, Activation::All | Activation::HipblasltAll)
        {
            self.activation = Activation::None;
        }
        let active = self.activation != Activation::None;
        let written = source.data_type(Keys::ActivationComputeDataType, self.compute)?;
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
        let mut types = vec![self.data, self.compute, self.dest];
        types.retain(|&each| each != DataType::Int8);
        types.sort();
        types.dedup();
        types
    }

    /// The types of A and B in memory.
    pub fn input_types(&self) -> [DataType; 2] {
        match self.inputs {
            [DataType::Float8BFloat8, _] | [_, DataType::Float8BFloat8] => {
                [DataType::Float8, DataType::BFloat8]
            }
            [DataType::BFloat8Float8, _] | [_, DataType::BFloat8Float8] => {
                [DataType::BFloat8, DataType::Float8]
            }
            plain => plain,
        }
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
        wire::ProblemType {
            operation_identifier: self.operation(),
            trans_a: self.trans_a,
            trans_b: self.trans_b,
            compute_input_type: self.data,
            a_type,
            b_type,
            c_type: self.dest,
            d_type: self.dest,
            e_type: Some(self.aux),
            compute_type: self.compute,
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
        }
    }
}
