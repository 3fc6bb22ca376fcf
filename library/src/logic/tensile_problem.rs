//! The problem type of classic Tensile: a contraction of any two tensors, of which a GEMM is one.

use gemmsmith_schema::check::Place;
use gemmsmith_schema::keys::TensileProblemType as Keys;
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{DataTypeCode, Field, Key, Keys as _, Readable, Record};

use super::{Indices, digest};

/// A problem type with Tensile's defaults and corrections, as its solutions have it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TensileProblem {
    /// Whether its operation is `GEMM`, whose indices follow from its transposes.
    pub is_gemm: bool,
    /// `Batched`.
    pub batched: bool,
    /// `TransposeA`.
    pub trans_a: bool,
    /// `TransposeB`.
    pub trans_b: bool,
    /// Its indices.
    pub indices: Indices,
    /// Of A and B; a mixed 8-bit type stands for both.
    pub data: DataType,
    /// Of C and D.
    pub dest: DataType,
    /// Of alpha and beta.
    pub compute: DataType,
    /// `F32XdlMathOp`.
    pub math_op: DataType,
    /// `UseBeta`.
    pub use_beta: bool,
    /// `HighPrecisionAccumulate`.
    pub high_precision: bool,
    /// `SilentHighPrecisionAccumulate`.
    pub silent_high_precision: bool,
    /// `UseInitialStridesAB`.
    pub initial_strides_ab: bool,
    /// `UseInitialStridesCD`.
    pub initial_strides_cd: bool,
    /// `StridedBatched`.
    pub strided_batched: bool,
    /// `StochasticRounding`.
    pub stochastic_rounding: bool,
    /// `Fp16AltImpl`, which the header states apart.
    pub fp16_alt: bool,
    /// `Fp16AltImplRound`, likewise.
    pub fp16_alt_round: bool,
    /// `SetConstStrideA` and `SetConstStrideB`.
    pub constant_strides: [Vec<Vec<i64>>; 2],
    /// `ZeroPadA` and `ZeroPadB`.
    pub zero_pads: [Vec<Vec<i64>>; 2],
    /// The digest of each field that Tensile compares; 0 for the others.
    digests: Vec<u64>,
}

/// The keys of a problem type as they are written, over Tensile's defaults.
pub(super) struct Stated<'d>(pub Record<'d, Keys>);

type TypeKey = Key<Keys, DataTypeCode<'static>>;

impl TensileProblem {
    /// What a solution may have in place of a copy of its file's problem type.
    pub const DERIVE: &str = "derive";

    /// Reads the mapping `node`. It fails where Tensile's builder would stop.
    pub fn read(node: Node<'_>) -> Result<Self, Error> {
        let stated = Stated(Record::read(node)?);
        let is_gemm = match stated.value(Keys::OperationType)? {
            "GEMM" => true,
            "TensorContraction" => false,
            _ => {
                return Err(stated.error(
                    Keys::OperationType,
                    "must be `GEMM` or `TensorContraction`; convolutions are not supported",
                ));
            }
        };
        stated.0.require(Keys::DataType)?;
        let data = stated.data_type(Keys::DataType, DataType::Float)?;
        let dest = stated.data_type(Keys::DestDataType, data)?;
        let high_precision = stated.value(Keys::HighPrecisionAccumulate)?;
        let mut compute = stated.data_type(Keys::ComputeDataType, dest)?;
        if high_precision && compute == data && matches!(data, DataType::Half | DataType::BFloat16)
        {
            compute = DataType::Float;
        }
        let mut problem = Self {
            is_gemm,
            batched: stated.is_on(Keys::Batched),
            trans_a: stated.is_on(Keys::TransposeA),
            trans_b: stated.is_on(Keys::TransposeB),
            indices: if is_gemm {
                Indices::of_gemm(&stated)?
            } else {
                Indices::of_contraction(&stated)?
            },
            data,
            dest,
            compute,
            math_op: stated.data_type(Keys::F32XdlMathOp, DataType::Float)?,
            use_beta: stated.value(Keys::UseBeta)?,
            high_precision,
            silent_high_precision: stated.is_on(Keys::SilentHighPrecisionAccumulate),
            initial_strides_ab: stated.value(Keys::UseInitialStridesAB)?,
            initial_strides_cd: stated.value(Keys::UseInitialStridesCD)?,
            strided_batched: stated.value(Keys::StridedBatched)?,
            stochastic_rounding: stated.value(Keys::StochasticRounding)?,
            fp16_alt: stated.is_on(Keys::Fp16AltImpl),
            fp16_alt_round: stated.is_on(Keys::Fp16AltImplRound),
            constant_strides: [
                stated.value(Keys::SetConstStrideA)?,
                stated.value(Keys::SetConstStrideB)?,
            ],
            zero_pads: [stated.value(Keys::ZeroPadA)?, stated.value(Keys::ZeroPadB)?],
            digests: Vec::new(),
        };
        problem.check(&stated)?;
        problem.digests = problem.digest(&stated);
        Ok(problem)
    }

    fn check(&self, stated: &Stated<'_>) -> Result<(), Error> {
        if self.is_gemm && !self.has_uniform_types() && !self.has_mixed_types() {
            let [data, dest, compute] = [self.data, self.dest, self.compute].map(DataType::name);
            let complaint = format!(
                "gives a GEMM from {data} to {dest} in {compute}, which Tensile does not have"
            );
            return Err(stated.error(Keys::DataType, &complaint));
        }
        let indices = &self.indices;
        let sides = [
            (&indices.a, Keys::SetConstStrideA, Keys::ZeroPadA),
            (&indices.b, Keys::SetConstStrideB, Keys::ZeroPadB),
        ];
        for (side, (own, of_strides, of_pads)) in sides.into_iter().enumerate() {
            let is_stride =
                |pair: &Vec<i64>| matches!(pair[..], [index, _, ..] if own.contains(&index));
            if !self.constant_strides[side].iter().all(is_stride) {
                return Err(stated.error(
                    of_strides,
                    "must list pairs of one of its input's indices and a stride",
                ));
            }
            let is_pad = |pad: &Vec<i64>| {
                matches!(pad[..], [free, summed, _, _] if own.contains(&free)
                    && indices.free().contains(&free)
                    && indices.summed().contains(&summed))
            };
            if !self.zero_pads[side].iter().all(is_pad) {
                return Err(stated.error(
                    of_pads,
                    "must list a free index, a summed index and two widths",
                ));
            }
        }
        Ok(())
    }

    fn has_uniform_types(&self) -> bool {
        use DataType::*;
        [self.dest, self.compute] == [self.data; 2]
            && matches!(
                self.data,
                Float | Double | ComplexFloat | ComplexDouble | Half
            )
    }

    /// Whether it has one of the GEMMs with wider sums, whose names spell all three types.
    fn has_mixed_types(&self) -> bool {
        use DataType::*;
        matches!(
            (self.data, self.dest, self.compute),
            (Half, Half | Float, Float)
                | (BFloat16, BFloat16 | Float, Float)
                | (Int8 | Int8x4, Int32, Int32)
                | (Float8, Float8 | Half | Float, Float)
                | (
                    BFloat8 | Float8BFloat8 | BFloat8Float8,
                    BFloat8 | Half | Float,
                    Float
                )
        )
    }

    fn digest(&self, stated: &Stated<'_>) -> Vec<u64> {
        let of_field = |(index, field): (usize, &Field)| {
            let Some(default) = field.default() else {
                return 0;
            };
            stated
                .0
                .node_at(index)
                .map_or(digest::literal(default), digest::node)
        };
        let mut digests: Vec<_> = Keys::scope()
            .fields
            .iter()
            .enumerate()
            .map(of_field)
            .collect();
        for (key, known) in [
            (Keys::DataType, self.data),
            (Keys::DestDataType, self.dest),
            (Keys::ComputeDataType, self.compute),
            (Keys::F32XdlMathOp, self.math_op),
        ] {
            digests[key.index()] = known as u64;
        }
        self.overwritten().iter().for_each(|&key| digests[key] = 0);
        digests
    }

    /// The keys with a default whose stated value Tensile replaces.
    fn overwritten(&self) -> Vec<usize> {
        let mut keys = vec![Keys::NumIndicesLD.index()];
        if self.is_gemm {
            keys.extend([
                Keys::IndexAssignmentsA.index(),
                Keys::IndexAssignmentsB.index(),
                Keys::IndexAssignmentsLD.index(),
                Keys::NumIndicesC.index(),
            ]);
        }
        keys
    }

    /// Whether Tensile never looks at what a solution's copy of this problem type states at `place`.
    pub fn recomputes(&self, place: &Place) -> bool {
        let scope = Keys::scope();
        let is_overwritten = |key: &usize| scope.fields[*key].name == place.name;
        place.scope == scope.name
            && (place
                .field
                .is_some_and(|field| field.derived && field.default().is_none())
                || self.overwritten().iter().any(is_overwritten))
    }

    /// The keys in which Tensile finds `other` to differ. It stops at a solution that has any.
    pub fn differences<'p>(&'p self, other: &'p Self) -> impl Iterator<Item = &'static Field> + 'p {
        let pairs = self.digests.iter().zip(&other.digests);
        let fields = Keys::scope().fields.iter().zip(pairs);
        fields.filter_map(|(field, (own, other))| (own != other).then_some(field))
    }

    /// What its kernels' names begin with, such as `Cijk_Ailk_Bljk_HHS_BH`.
    pub fn name(&self) -> String {
        let mut name = format!("{}_{}", self.indices.name(), self.data.letters());
        if self.has_mixed_types() {
            name.extend([self.dest.letters(), self.compute.letters(), "_"]);
        }
        let narrows = self.data == DataType::Float && self.math_op != DataType::Float;
        let marks = [
            (self.use_beta, "B"),
            (self.high_precision && !self.silent_high_precision, "H"),
            (self.fp16_alt, "R"),
            (self.fp16_alt && self.fp16_alt_round, "Z"),
            (self.initial_strides_ab, "I"),
            (self.initial_strides_cd, "Ic"),
            (!self.strided_batched, "_GB"),
            (narrows, "_M"),
            (narrows, self.math_op.letters()),
            (self.stochastic_rounding, "_SR"),
        ];
        name.extend(
            marks
                .into_iter()
                .filter_map(|(is_on, mark)| is_on.then_some(mark)),
        );
        name
    }
}

impl<'d> Stated<'d> {
    /// A key's value, or its default.
    pub fn value<T: Readable<Value<'d>: Default>>(
        &self,
        key: Key<Keys, T>,
    ) -> Result<T::Value<'d>, Error> {
        let default = || key.field().default().and_then(T::from_literal);
        Ok(self.0.get(key)?.or_else(default).unwrap_or_default())
    }

    /// A flag that no library holds, and that any value may therefore set.
    pub fn is_on(&self, key: Key<Keys, bool>) -> bool {
        let default = || key.field().default().and_then(bool::from_literal) == Some(true);
        self.0.node(key).map_or_else(default, Node::is_truthy)
    }

    pub fn error<T: Readable>(&self, key: Key<Keys, T>, complaint: &str) -> Error {
        let place = self.0.node(key).unwrap_or(self.0.map());
        place.error(format!("`{}` {complaint}", key.field().name))
    }

    fn data_type(&self, key: TypeKey, stand_in: DataType) -> Result<DataType, Error> {
        let known = self
            .0
            .get(key)?
            .map_or(Some(stand_in), DataTypeCode::in_tensile);
        known.ok_or_else(|| self.error(key, "names a data type that Tensile does not have"))
    }
}
