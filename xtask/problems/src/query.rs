//! A problem as hipBLASLt puts it to its library.

use anyhow::bail;
use gemmsmith_library::Format;
use gemmsmith_library::select::Query;
use gemmsmith_schema::wire::DataType;

use crate::{BiasSource, Compute, Features, Problem, Scale};

const MIXED_TYPES: [DataType; 4] = [
    DataType::Float8BFloat8,
    DataType::BFloat8Float8,
    DataType::Float8BFloat8Fnuz,
    DataType::BFloat8Float8Fnuz,
];

impl Problem {
    /// What a library of this format is asked. The heuristic asks with alpha and beta 1, whatever
    /// the caller goes on to use.
    pub fn query(&self, runtime: Format) -> anyhow::Result<Query> {
        let spelt = |data_type| spelt_for(runtime, data_type);
        let operands = [self.a, self.b, self.c, self.d];
        let types = operands.map(|operand| spelt(operand.data_type));
        let [a, b, _, d] = types;
        let (sums, fast) = match self.compute {
            Compute::Sums(sums) => (spelt(sums), None),
            Compute::Fast(fast) => (DataType::Float, Some(fast)),
            Compute::Half => (DataType::Float, Some(DataType::Half)),
        };
        let sizes = [self.m, self.n, self.k].map(|size| size as u64);
        let mut query = Query::new(sizes, a, d, sums);
        query.types = types;

        // xf32 is a way to multiply f32, not a type that inputs are converted to.
        if fast == Some(DataType::XFloat32) {
            query.math_op = DataType::XFloat32;
        }
        let converted = fast.filter(|&fast| fast != DataType::XFloat32);
        (query.compute_input_type, query.compute_input_type_b) = multiplied_in(
            self.converted_a.or(converted).map_or(a, spelt),
            self.converted_b.or(converted).map_or(b, spelt),
        );

        query.batch = self.batch as u64;
        query.trans_a = self.trans_a;
        query.trans_b = self.trans_b;
        query.leading_dimensions = operands.map(|operand| Some(operand.leading_dimension as u64));
        query.batch_strides = operands.map(|operand| operand.stride.map(|stride| stride as u64));

        if let Some(bias) = self.bias {
            query.bias = Some(match d {
                _ if bias.is_typed || !(a.is_narrow_float() || b.is_narrow_float()) => {
                    spelt(bias.data_type)
                }
                DataType::Float | DataType::BFloat16 => DataType::BFloat16,
                _ => DataType::Half,
            });
            query.bias_source = match bias.source {
                BiasSource::A => 0,
                BiasSource::B => 1,
                BiasSource::D => 3,
            };
        }
        query.activation = self.activation;
        query.auxiliary_type = self.auxiliary_type.map(spelt);
        add_features(&mut query, self.features)?;
        Ok(query)
    }
}

/// Some formats have one name for both kinds of 8-bit float.
fn spelt_for(runtime: Format, data_type: DataType) -> DataType {
    match data_type {
        _ if runtime.splits_fp8_names => data_type,
        DataType::Float8Fnuz => DataType::Float8,
        DataType::BFloat8Fnuz => DataType::BFloat8,
        _ => data_type,
    }
}

/// Two narrow floats are multiplied as they are; of any other pair, the narrower counts.
fn multiplied_in(a: DataType, b: DataType) -> (DataType, Option<DataType>) {
    let is_of_pair = |mixed: &DataType| mixed.operands() == [a, b];
    match MIXED_TYPES.into_iter().find(is_of_pair) {
        Some(mixed) => (mixed, None),
        None if a.is_narrow_float() && b.is_narrow_float() => (a, Some(b)),
        None if a.bits() <= b.bits() => (a, None),
        None => (b, None),
    }
}

fn add_features(query: &mut Query, features: Features) -> anyhow::Result<()> {
    let scales = [features.scale_a, features.scale_b];
    query.scale_ab = match scales {
        [Scale::Other(mode), _] | [_, Scale::Other(mode)] => {
            bail!("the scaling mode {mode} is not known; the choices are 0 to 3")
        }
        [Scale::Vector, Scale::Scalar] | [Scale::Scalar, Scale::Vector] => "Mixed",
        // The runtime looks only at the kind of A's scale.
        [Scale::Vector, _] => "Vector",
        [Scale::Scalar, _] | [_, Scale::Scalar | Scale::Vector] => "Scalar",
        _ => "",
    };
    query.block_scales = scales.map(|scale| (scale == Scale::Blocks).then_some((32, DataType::E8)));
    query.scale_cd = features.scale_cd;
    query.scale_alpha_vector = features.scale_alpha_vector;
    query.gradient = features.gradient;
    query.auxiliary = features.auxiliary;
    query.amax_d = features.amax_d;
    query.grouped = features.grouped;
    query.swizzled = [features.swizzle_a, features.swizzle_b];
    Ok(())
}
