//! Reading the values of a problem type.

use gemmsmith_schema::keys::ProblemType as Keys;
use gemmsmith_schema::wire::{Activation, DataType, ProblemType};
use gemmsmith_schema::yaml::{Error, Node};
use gemmsmith_schema::{DataTypeCode, Format, Key, Readable, Record};

pub(super) struct Source<'r, 'd> {
    pub record: &'r Record<'d, Keys>,
    pub runtime: Format,
}

impl<'d> Source<'_, 'd> {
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

    pub fn error<T: Readable>(&self, key: Key<Keys, T>, complaint: &str) -> Error {
        self.record
            .node(key)
            .unwrap_or(self.record.map())
            .error(format!("`{}` {complaint}", key.field().name))
    }

    pub fn int32(&self, key: Key<Keys, i64>) -> Result<i32, Error> {
        self.value(key)?
            .try_into()
            .map_err(|_| self.error(key, "is out of range"))
    }

    pub fn known<T: Readable>(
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
    pub fn data_types(&self, list: Node<'_>) -> Result<Vec<DataType>, Error> {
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

    /// The types of A and B as written, and those that they are multiplied in.
    pub fn operand_types(&self, data: DataType) -> Result<[[DataType; 2]; 2], Error> {
        let stored = |[a, b]: [DataType; 2]| {
            Ok([
                self.data_type(Keys::DataTypeA, a)?,
                self.data_type(Keys::DataTypeB, b)?,
            ])
        };
        if !self.runtime.knows(ProblemType::COMPUTE_INPUT_TYPE_A) {
            return Ok([stored([data; 2])?, data.operands()]);
        }
        let split = |[a, b]: [DataType; 2]| [a.operands()[0], b.operands()[1]];
        let named = split([
            self.data_type(Keys::MacDataTypeA, data)?,
            self.data_type(Keys::MacDataTypeB, data)?,
        ]);
        let inputs = split(stored(named)?);
        let factor =
            |side: usize| match inputs[side].is_narrow_float() && named[side].is_narrow_float() {
                true => inputs[side],
                false => named[side],
            };
        Ok([inputs, [0, 1].map(factor)])
    }

    pub fn data_type(
        &self,
        key: Key<Keys, DataTypeCode<'static>>,
        default: DataType,
    ) -> Result<DataType, Error> {
        self.record
            .get(key)?
            .map_or(Ok(default), |code| self.known(key, code))
    }

    pub fn activation(&self) -> Result<Activation, Error> {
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

    pub fn indices(&self) -> Result<[String; 4], Error> {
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
