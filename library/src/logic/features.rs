//! The parts of a problem type that not every format has.

use gemmsmith_schema::keys::ProblemType as Keys;
use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::Error;
use gemmsmith_schema::{DataTypeCode, Key, Readable};

use super::StatedProblem;

#[derive(Clone, Debug, Default)]
pub(crate) struct Features {
    /// Of A and of B, as the next two.
    pub swizzled: [bool; 2],
    /// Elements that share a scale; 0 without block scales.
    pub scale_blocks: [i32; 2],
    pub scale_types: [DataType; 2],
    pub metadata_layout: i32,
    pub gated: bool,
    pub gate_types: Vec<DataType>,
    pub int4: Option<Int4Scaling>,
    pub fused_exchange: bool,
}

/// How 4-bit integers in A become floats.
#[derive(Clone, Debug)]
pub(crate) struct Int4Scaling {
    /// The sizes that a group with one scale may have.
    pub groups: Vec<i32>,
    pub zero_point: bool,
    pub unsigned: bool,
}

impl Features {
    /// `usual_gate_types` serve where the file lists none.
    pub fn read(
        source: &StatedProblem<'_>,
        usual_gate_types: Vec<DataType>,
    ) -> Result<Self, Error> {
        refuse_unwritable(source)?;
        let gated = source.value(Keys::UseGateResidual)?;
        let listed = source.record.map().get("GateResidualDataTypeList");
        Ok(Self {
            swizzled: [
                source.value(Keys::SwizzleTensorA)?,
                source.value(Keys::SwizzleTensorB)?,
            ],
            scale_blocks: [source.int32(Keys::MXBlockA)?, source.int32(Keys::MXBlockB)?],
            scale_types: [
                scale_type(source, Keys::DataTypeMXSA)?,
                scale_type(source, Keys::DataTypeMXSB)?,
            ],
            metadata_layout: source.int32(Keys::MetadataLayout)?,
            gated,
            gate_types: match listed {
                _ if !gated => Vec::new(),
                Some(list) => source.data_types(list)?,
                None => usual_gate_types,
            },
            int4: Int4Scaling::read(source)?,
            fused_exchange: source.value(Keys::FusedGemmA2A)?,
        })
    }
}

fn scale_type(
    source: &StatedProblem<'_>,
    key: Key<Keys, DataTypeCode<'static>>,
) -> Result<DataType, Error> {
    if !Keys::MXBlockA.is_known_to(source.runtime) {
        return Ok(DataType::E8);
    }
    source.data_type_or(key, DataType::E8)
}

/// Without its predicate, such a kernel would be offered problems that it gets wrong.
fn refuse_unwritable(source: &StatedProblem<'_>) -> Result<(), Error> {
    let complaint = format!("cannot be written for the {} runtime", source.runtime);
    let runtime = source.runtime;
    let switches = [
        Keys::SwizzleTensorA,
        Keys::SwizzleTensorB,
        Keys::UseGateResidual,
        Keys::FusedGemmA2A,
    ];
    let lacking = switches.into_iter().filter(|key| !key.is_known_to(runtime));
    for key in lacking.chain([Keys::OutputPeerD]) {
        if source.value(key)? {
            return Err(source.error(key, &complaint));
        }
    }
    for key in [Keys::MXBlockA, Keys::MXBlockB] {
        if !key.is_known_to(runtime) && source.value(key)? != 0 {
            return Err(source.error(key, &complaint));
        }
    }
    if !Keys::ScaleBlockSizesA.is_known_to(runtime) && Int4Scaling::read(source)?.is_some() {
        return Err(source.error(Keys::ScaleBlockSizesA, &complaint));
    }
    for key in [Keys::MXBlockFreeA, Keys::MXBlockFreeB] {
        if source.value(key)? > 1 {
            return Err(source.error(key, &complaint));
        }
    }
    match source.value(Keys::FusedA2A)? {
        "" | "Disabled" => Ok(()),
        _ => Err(source.error(Keys::FusedA2A, &complaint)),
    }
}

impl Int4Scaling {
    fn read(source: &StatedProblem<'_>) -> Result<Option<Self>, Error> {
        // The single size is the older spelling.
        let single = source.record.map().get("ScaleBlockSizeA");
        let mut sizes = source.value(Keys::ScaleBlockSizesA)?;
        sizes.extend(single.filter(|&size| i64::read(size).ok() != Some(0)));
        let group = |size| match i64::read(size) {
            Ok(group @ (32 | 64 | 128)) => Ok(group as i32),
            _ => Err(size.error("a group of 4-bit integers has 32, 64 or 128 of them")),
        };
        let mut groups = sizes
            .into_iter()
            .map(group)
            .collect::<Result<Vec<_>, _>>()?;
        groups.sort_unstable();
        groups.dedup();
        let unsigned = match source.value(Keys::Int4EncodingA)? {
            "" | "Signed" => false,
            "UnsignedBias8" => true,
            _ => return Err(source.error(Keys::Int4EncodingA, "must be Signed or UnsignedBias8")),
        };
        let zero_point = source.value(Keys::ScaleZeroPointA)?;
        Ok((!groups.is_empty()).then_some(Self {
            groups,
            zero_point,
            unsigned,
        }))
    }
}
