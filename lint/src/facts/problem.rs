//! What rules compare of a `ProblemType`.

use std::collections::BTreeSet;

use gemmsmith_library::logic::StatedProblem;
use gemmsmith_schema::keys::ProblemType;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{DataTypeCode, Format, Key, Literal};
use gemmsmith_target::instructions::Inputs;

use super::data_types::{Element, element};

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
    pub conjugated: [bool; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Problem {
    pub core: Core,
    /// The types that the matrix instruction takes.
    pub multiplied: [Element; 2],
    pub math_op: Element,
    /// The dimensions that a bias may run along, as bits.
    pub bias: i64,
    pub bias_types: Option<BTreeSet<Element>>,
    pub scale_alpha_vec: i64,
    pub scale_ab: String,
    pub scale_cd: bool,
    pub activation: bool,
    pub no_guard: bool,
    pub gate: bool,
    pub beta: bool,
}

impl Problem {
    /// The class of its matrix instructions; `None` for a type that is not known.
    pub fn inputs(&self) -> Option<Inputs> {
        let class = |element: Element| Inputs::of_letters(element?, self.math_op == Some("X"));
        class(self.multiplied[0])?.with(class(self.multiplied[1])?)
    }

    pub fn read(node: Node<'_>) -> Option<Self> {
        let stated = StatedProblem::read(node, Format::NEWEST).ok()?;
        // A wrong type is another rule's.
        let flag = |key: Key<_, bool>| {
            stated
                .value(key)
                .unwrap_or_else(|_| key.field().default() == Some(Literal::Bool(true)))
        };
        let number = |key| stated.value::<i64>(key).unwrap_or(0);
        let typed = |key| element(stated.code(key).ok()??);
        // A mixed type such as F8B8 stands for its first half on A, and its second on B.
        let stored = |side: usize, key| {
            let both = stated
                .code(key)
                .ok()??
                .in_format(Format::NEWEST)?
                .operands();
            element(DataTypeCode::Name(both[side].letters()))
        };
        let math_op = stated.code(ProblemType::F32XdlMathOp).ok().flatten();
        Some(Self {
            core: Core {
                data: typed(ProblemType::DataType),
                stored: [
                    stored(0, ProblemType::DataTypeA),
                    stored(1, ProblemType::DataTypeB),
                ],
                dest: typed(ProblemType::DestDataType),
                compute: typed(ProblemType::ComputeDataType),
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
                conjugated: [
                    flag(ProblemType::ComplexConjugateA),
                    flag(ProblemType::ComplexConjugateB),
                ],
            },
            multiplied: [ProblemType::MacDataTypeA, ProblemType::MacDataTypeB].map(typed),
            math_op: math_op.map_or(Some("S"), element),
            bias: number(ProblemType::UseBias),
            bias_types: stated
                .value(ProblemType::BiasDataTypeList)
                .ok()
                .filter(|list| !list.is_empty() && number(ProblemType::UseBias) != 0)
                .map(|list| list.into_iter().map(element).collect()),
            scale_alpha_vec: number(ProblemType::UseScaleAlphaVec),
            scale_ab: stated
                .value(ProblemType::UseScaleAB)
                .unwrap_or_default()
                .to_owned(),
            scale_cd: flag(ProblemType::UseScaleCD),
            activation: flag(ProblemType::Activation) || stated.names_activation(),
            no_guard: flag(ProblemType::ActivationNoGuard),
            gate: flag(ProblemType::UseGateResidual),
            beta: flag(ProblemType::UseBeta),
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
            (ProblemType::UseBeta.field(), asked.beta && !self.beta),
        ];
        missing
            .into_iter()
            .find(|&(_, is_missing)| is_missing)
            .map(|(field, _)| field.name)
    }

    /// The first key on which the two would have to agree, and do not.
    pub fn contradicts(&self, other: &Self) -> Option<&'static str> {
        use ProblemType as P;
        let (a, b) = (&self.core, &other.core);
        let differ = |a: Element, b: Element| a.is_some() && b.is_some() && a != b;
        let guards_differ = self.activation && other.activation && self.no_guard != other.no_guard;
        let differences = [
            (P::DataType.field(), differ(a.data, b.data)),
            (P::DataTypeA.field(), differ(a.stored[0], b.stored[0])),
            (P::DataTypeB.field(), differ(a.stored[1], b.stored[1])),
            (P::DestDataType.field(), differ(a.dest, b.dest)),
            (P::ComputeDataType.field(), differ(a.compute, b.compute)),
            (P::TransposeA.field(), a.transposes[0] != b.transposes[0]),
            (P::TransposeB.field(), a.transposes[1] != b.transposes[1]),
            (P::Gradient.field(), a.gradient != b.gradient),
            (P::UseE.field(), a.use_e != b.use_e),
            (P::OutputAmaxD.field(), a.amax != b.amax),
            (P::Sparse.field(), a.sparse != b.sparse),
            (P::ActivationNoGuard.field(), guards_differ),
            (
                P::HighPrecisionAccumulate.field(),
                a.high_precision != b.high_precision,
            ),
            (P::F32XdlMathOp.field(), differ(self.math_op, other.math_op)),
            (P::GroupedGemm.field(), a.grouped != b.grouped),
            (P::StridedBatched.field(), a.strided != b.strided),
            (P::SwizzleTensorA.field(), a.swizzled[0] != b.swizzled[0]),
            (P::SwizzleTensorB.field(), a.swizzled[1] != b.swizzled[1]),
            (P::MXBlockA.field(), a.mx_blocks[0] != b.mx_blocks[0]),
            (P::MXBlockB.field(), a.mx_blocks[1] != b.mx_blocks[1]),
            (
                P::ComplexConjugateA.field(),
                a.conjugated[0] != b.conjugated[0],
            ),
            (
                P::ComplexConjugateB.field(),
                a.conjugated[1] != b.conjugated[1],
            ),
        ];
        let (field, _) = differences.into_iter().find(|&(_, differs)| differs)?;
        Some(field.name)
    }
}
