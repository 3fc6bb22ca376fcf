//! The values of a problem type, each with its default or with the key that stands in for it.

use gemmsmith_schema::keys::ProblemType as Keys;
use gemmsmith_schema::wire::{Activation, DataType, ProblemType};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{DataTypeCode, Format, Key, Readable, Record};

type TypeKey = Key<Keys, DataTypeCode<'static>>;

/// Each data type with the one that it is where it is absent.
const STAND_INS: [(TypeKey, TypeKey); 9] = [
    (Keys::DataTypeA, Keys::MacDataTypeA),
    (Keys::DataTypeB, Keys::MacDataTypeB),
    (Keys::MacDataTypeA, Keys::DataType),
    (Keys::MacDataTypeB, Keys::DataType),
    (Keys::DestDataType, Keys::DataType),
    (Keys::DataTypeE, Keys::DestDataType),
    (Keys::ComputeDataType, Keys::DestDataType),
    (Keys::DataTypeAmaxD, Keys::ComputeDataType),
    (Keys::ActivationComputeDataType, Keys::ComputeDataType),
];

/// A `ProblemType` as one builder reads it, key by key.
pub struct StatedProblem<'d> {
    /// Its keys as they are written.
    pub record: Record<'d, Keys>,
    pub(crate) runtime: Format,
}

/// Of A and of B.
pub(super) struct OperandTypes {
    /// As written.
    pub inputs: [DataType; 2],
    /// What they are multiplied in.
    pub factors: [DataType; 2],
}

impl<'d> StatedProblem<'d> {
    /// Looks up the keys of the mapping `node`.
    pub fn read(node: Node<'d>, runtime: Format) -> Result<Self, Error> {
        Ok(Self {
            record: Record::read(node)?,
            runtime,
        })
    }

    /// The value of the field at `index`, or else of the one that stands in for it.
    pub(crate) fn node_at(&self, index: usize) -> Option<Node<'d>> {
        let is_factor = [Keys::MacDataTypeA, Keys::MacDataTypeB]
            .iter()
            .any(|key| key.index() == index);
        let is_read = !is_factor || self.types_each_factor();
        let own = self
            .record
            .node_at(index)
            .filter(|node| is_read && !node.is_null());
        own.or_else(|| {
            let (_, stand_in) = STAND_INS.iter().find(|(key, _)| key.index() == index)?;
            self.node_at(stand_in.index())
        })
    }

    /// The data type that a key or its stand-in names, whether any format knows it or not.
    pub fn code(&self, key: TypeKey) -> Result<Option<DataTypeCode<'d>>, Error> {
        self.node_at(key.index())
            .map(|node| key.read(node))
            .transpose()
    }

    /// That data type. Without any, it is f32, as `F32XdlMathOp` is.
    pub(crate) fn data_type(&self, key: TypeKey) -> Result<DataType, Error> {
        self.code(key)?
            .map_or(Ok(DataType::Float), |code| self.known(key, code))
    }

    /// Whether it is compiled with any activation.
    pub fn names_activation(&self) -> bool {
        let name = self.record.get(Keys::ActivationType).ok().flatten();
        name.is_some_and(|name| !name.eq_ignore_ascii_case(Activation::None.name()))
    }

    fn types_each_factor(&self) -> bool {
        self.runtime.knows(ProblemType::COMPUTE_INPUT_TYPE_A)
    }

    /// A key's value, or its default.
    pub fn value<T: Readable<Value<'d>: Default>>(
        &self,
        key: Key<Keys, T>,
    ) -> Result<T::Value<'d>, Error> {
        let default = || {
            key.field()
                .defaults
                .latest(self.runtime)
                .copied()
                .and_then(T::from_literal)
                .unwrap_or_default()
        };
        Ok(self.record.get(key)?.unwrap_or_else(default))
    }

    pub(super) fn error<T: Readable>(&self, key: Key<Keys, T>, complaint: &str) -> Error {
        self.record
            .node(key)
            .unwrap_or(self.record.map())
            .error(format!("`{}` {complaint}", key.field().name))
    }

    pub(super) fn int32(&self, key: Key<Keys, i64>) -> Result<i32, Error> {
        self.value(key)?
            .try_into()
            .map_err(|_| self.error(key, "is out of range"))
    }

    fn known<T: Readable>(
        &self,
        key: Key<Keys, T>,
        code: DataTypeCode<'_>,
    ) -> Result<DataType, Error> {
        code.in_format(self.runtime).ok_or_else(|| {
            self.error(
                key,
                &format!(
                    "names a data type that the {} runtime does not have",
                    self.runtime
                ),
            )
        })
    }

    /// A list of types, sorted.
    pub(super) fn data_types(&self, list: Node<'_>) -> Result<Vec<DataType>, Error> {
        let codes = Vec::<DataTypeCode<'static>>::read(list).ok();
        let types = codes.and_then(|codes| {
            codes
                .into_iter()
                .map(|code| code.in_format(self.runtime))
                .collect()
        });
        let mut types: Vec<_> = types.ok_or_else(|| {
            list.error(format!(
                "this must list data types that the {} runtime has",
                self.runtime
            ))
        })?;
        types.sort();
        Ok(types)
    }

    pub(super) fn operand_types(&self) -> Result<OperandTypes, Error> {
        let pair = |a, b| Ok([self.data_type(a)?, self.data_type(b)?]);
        let named = pair(Keys::MacDataTypeA, Keys::MacDataTypeB)?;
        let stored = pair(Keys::DataTypeA, Keys::DataTypeB)?;
        let split = |[a, b]: [DataType; 2]| [a.operands()[0], b.operands()[1]];
        if !self.types_each_factor() {
            return Ok(OperandTypes {
                inputs: stored,
                factors: split(named),
            });
        }
        let (named, inputs) = (split(named), split(stored));
        let factor = |side: usize| {
            let is_unconverted = inputs[side].is_narrow_float() && named[side].is_narrow_float();
            if is_unconverted {
                inputs[side]
            } else {
                named[side]
            }
        };
        Ok(OperandTypes {
            inputs,
            factors: [0, 1].map(factor),
        })
    }

    /// The data type of this very key, or `default`.
    pub(super) fn data_type_or(&self, key: TypeKey, default: DataType) -> Result<DataType, Error> {
        self.record
            .get(key)?
            .map_or(Ok(default), |code| self.known(key, code))
    }

    pub(super) fn activation(&self) -> Result<Activation, Error> {
        let Some(name) = self.record.get(Keys::ActivationType)? else {
            return Ok(Activation::None);
        };
        let known = Activation::ALL
            .iter()
            .find(|known| known.name().eq_ignore_ascii_case(name));
        known
            .copied()
            .ok_or_else(|| self.error(Keys::ActivationType, "names no activation"))
    }

    pub(super) fn indices(&self) -> Result<[String; 4], Error> {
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
