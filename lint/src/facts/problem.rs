//! A `ProblemType`, with its defaults filled in.

use gemmsmith_schema::keys::ProblemType;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{DataTypeCode, Key, Readable, Record};

/// A data type by its letters in names; `None` if it is not known. The two encodings of an 8-bit
/// float are one here: a chip has only one, and which a number means changed after 2024.
pub(crate) type Element = Option<&'static str>;

/// Letters and Python's name, in the order of the numbers that logic uses.
const ELEMENTS: [(&str, &str); 24] = [
    ("S", "single"),
    ("D", "double"),
    ("C", "complexSingle"),
    ("Z", "complexDouble"),
    ("H", "half"),
    ("4xi8", "int8x4"),
    ("I", "int32"),
    ("B", "bfloat16"),
    ("I8", "int8"),
    ("I64", "int64"),
    ("X", "xfloat32"),
    ("F8N", "float8_fnuz"),
    ("B8N", "bfloat8_fnuz"),
    ("F8B8N", "float8Bfloat8_fnuz"),
    ("B8F8N", "bfloat8Float8_fnuz"),
    ("F8", "float8"),
    ("B8", "bfloat8"),
    ("F8B8", "float8Bfloat8"),
    ("B8F8", "bfloat8Float8"),
    ("F6", "float6"),
    ("B6", "bfloat6"),
    ("F4", "float4"),
    ("E8", "e8"),
    ("E5M3", "e5m3"),
];

fn element(code: DataTypeCode<'_>) -> Element {
    let (letters, _) = match code {
        DataTypeCode::Number(number) => ELEMENTS.get(usize::try_from(number).ok()?)?,
        DataTypeCode::Name(name) if name.eq_ignore_ascii_case("float") => &ELEMENTS[0],
        DataTypeCode::Name(name) => ELEMENTS.iter().find(|(letters, long)| {
            name.eq_ignore_ascii_case(letters) || name.eq_ignore_ascii_case(long)
        })?,
    };
    Some(letters.trim_end_matches('N'))
}

pub(crate) fn bytes(element: Element) -> Option<i64> {
    Some(match element? {
        "Z" => 16,
        "D" | "C" | "I64" => 8,
        "S" | "I" | "X" | "4xi8" => 4,
        "H" | "B" => 2,
        _ => return None,
    })
}

/// What a problem and a kernel must agree on exactly.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Core {
    pub data: Element,
    pub stored: [Element; 2],
    pub dest: Element,
    pub compute: Element,
    pub transposes: [bool; 2],
    pub high_precision: bool,
    pub gradient: bool,
    pub use_e: bool,
    pub amax: bool,
    pub grouped: bool,
    pub strided: bool,
    pub sparse: i64,
    pub swizzled: [bool; 2],
    pub mx_blocks: [i64; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Problem {
    pub core: Core,
    /// The types that the matrix instruction takes.
    pub multiplied: [Element; 2],
    pub math_op: Element,
    /// The dimensions that a bias may run along, as bits.
    pub bias: i64,
    pub bias_types: Option<Vec<Element>>,
    pub scale_alpha_vec: i64,
    pub scale_ab: String,
    pub scale_cd: bool,
    pub activation: bool,
    pub no_guard: bool,
    pub gate: bool,
}

impl Problem {
    pub fn read(node: Node<'_>) -> Option<Self> {
        let record: Record<ProblemType> = Record::read(node).ok()?;
        fn value<'d, T: Readable>(
            record: &Record<'d, ProblemType>,
            key: Key<ProblemType, T>,
        ) -> Option<T::Value<'d>> {
            record
                .get(key)
                .ok()
                .flatten()
                .or_else(|| T::from_literal(key.field().default?))
        }
        let flag = |key| value::<bool>(&record, key).unwrap_or(false);
        let number = |key| value::<i64>(&record, key).unwrap_or(0);
        let typed = |key, absent: Element| {
            value::<DataTypeCode<'static>>(&record, key).map_or(absent, element)
        };
        let data = typed(ProblemType::DataType, None);
        let dest = typed(ProblemType::DestDataType, data);
        let kind = record.get(ProblemType::ActivationType).ok().flatten();
        Some(Self {
            core: Core {
                data,
                stored: [
                    typed(ProblemType::DataTypeA, data),
                    typed(ProblemType::DataTypeB, data),
                ],
                dest,
                compute: typed(ProblemType::ComputeDataType, dest),
                transposes: [flag(ProblemType::TransposeA), flag(ProblemType::TransposeB)],
                high_precision: flag(ProblemType::HighPrecisionAccumulate),
                gradient: flag(ProblemType::Gradient),
                use_e: flag(ProblemType::UseE),
                amax: flag(ProblemType::OutputAmaxD),
                grouped: flag(ProblemType::GroupedGemm),
                strided: flag(ProblemType::StridedBatched),
                sparse: number(ProblemType::Sparse),
                swizzled: [
                    flag(ProblemType::SwizzleTensorA),
                    flag(ProblemType::SwizzleTensorB),
                ],
                mx_blocks: [number(ProblemType::MXBlockA), number(ProblemType::MXBlockB)],
            },
            multiplied: [
                typed(ProblemType::MacDataTypeA, data),
                typed(ProblemType::MacDataTypeB, data),
            ],
            math_op: typed(ProblemType::F32XdlMathOp, Some("S")),
            bias: number(ProblemType::UseBias),
            bias_types: value(&record, ProblemType::BiasDataTypeList)
                .filter(|list| !list.is_empty())
                .map(|list| list.into_iter().map(element).collect()),
            scale_alpha_vec: number(ProblemType::UseScaleAlphaVec),
            scale_ab: value(&record, ProblemType::UseScaleAB)
                .unwrap_or_default()
                .to_owned(),
            scale_cd: flag(ProblemType::UseScaleCD),
            activation: flag(ProblemType::Activation)
                || kind.is_some_and(|kind| !kind.eq_ignore_ascii_case("none")),
            no_guard: flag(ProblemType::ActivationNoGuard),
            gate: flag(ProblemType::UseGateResidual),
        })
    }

    /// The first key whose feature `asked` uses and this lacks. As in the runtime's predicates, a
    /// kernel with a feature also serves problems that do not use it.
    pub fn lacks(&self, asked: &Self) -> Option<&'static str> {
        let missing = [
            (ProblemType::UseBias.field(), asked.bias & !self.bias != 0),
            (
                ProblemType::Activation.field(),
                asked.activation && !self.activation,
            ),
            (
                ProblemType::UseScaleAlphaVec.field(),
                asked.scale_alpha_vec & !self.scale_alpha_vec != 0,
            ),
            (
                ProblemType::UseScaleAB.field(),
                !asked.scale_ab.is_empty() && asked.scale_ab != self.scale_ab,
            ),
            (
                ProblemType::UseScaleCD.field(),
                asked.scale_cd && !self.scale_cd,
            ),
            (
                ProblemType::UseGateResidual.field(),
                asked.gate && !self.gate,
            ),
        ];
        missing
            .into_iter()
            .find(|&(_, is_missing)| is_missing)
            .map(|(field, _)| field.name)
    }

    /// The first key on which the two would have to agree, and do not.
    pub fn contradicts(&self, other: &Self) -> Option<&'static str> {
        let (a, b) = (&self.core, &other.core);
        let differ = |a: Element, b: Element| a.is_some() && b.is_some() && a != b;
        let differences = [
            (ProblemType::DataType.field(), differ(a.data, b.data)),
            (
                ProblemType::DataTypeA.field(),
                differ(a.stored[0], b.stored[0]),
            ),
            (
                ProblemType::DataTypeB.field(),
                differ(a.stored[1], b.stored[1]),
            ),
            (ProblemType::DestDataType.field(), differ(a.dest, b.dest)),
            (
                ProblemType::ComputeDataType.field(),
                differ(a.compute, b.compute),
            ),
            (
                ProblemType::TransposeA.field(),
                a.transposes[0] != b.transposes[0],
            ),
            (
                ProblemType::TransposeB.field(),
                a.transposes[1] != b.transposes[1],
            ),
            (ProblemType::Gradient.field(), a.gradient != b.gradient),
            (ProblemType::UseE.field(), a.use_e != b.use_e),
            (ProblemType::OutputAmaxD.field(), a.amax != b.amax),
            (ProblemType::Sparse.field(), a.sparse != b.sparse),
            (
                ProblemType::ActivationNoGuard.field(),
                self.activation && other.activation && self.no_guard != other.no_guard,
            ),
        ];
        differences
            .into_iter()
            .find(|&(_, differs)| differs)
            .map(|(field, _)| field.name)
    }
}
