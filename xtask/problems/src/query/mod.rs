//! A problem as a runtime puts it to its library.

mod hipblaslt;
mod rocblas;

use gemmsmith_library::Format;
use gemmsmith_library::select::Query;
use gemmsmith_schema::wire::DataType;
use gemmsmith_target::Family;

use crate::Problem;

impl Problem {
    /// What a library of this format is asked.
    pub fn query(&self, runtime: Format) -> anyhow::Result<Query> {
        match runtime.family {
            Family::TensileLite => hipblaslt::query(self, runtime),
            Family::Tensile => rocblas::query(self, runtime),
        }
    }

    /// The matrices alone, summed in `sums`.
    fn plain_query(&self, runtime: Format, sums: DataType) -> Query {
        let operands = [self.a, self.b, self.c, self.d];
        let types = operands.map(|operand| spelt_for(runtime, operand.data_type));
        let [a, _, _, d] = types;
        let sizes = [self.m, self.n, self.k].map(|size| size as u64);
        let mut query = Query::new(sizes, a, d, sums);
        query.types = types;
        query.batch = self.batch as u64;
        query.trans_a = self.trans_a;
        query.trans_b = self.trans_b;
        query.conjugate_a = self.conjugate_a;
        query.conjugate_b = self.conjugate_b;
        query.leading_dimensions = operands.map(|operand| Some(operand.leading_dimension as u64));
        query.batch_strides = operands.map(|operand| operand.stride.map(|stride| stride as u64));
        query
    }
}

/// Some formats have one name for both kinds of 8-bit float.
pub fn spelt_for(runtime: Format, data_type: DataType) -> DataType {
    match data_type {
        _ if runtime.splits_fp8_names => data_type,
        DataType::Float8Fnuz => DataType::Float8,
        DataType::BFloat8Fnuz => DataType::BFloat8,
        _ => data_type,
    }
}
