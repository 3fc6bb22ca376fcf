use std::cell::RefCell;

use gemmsmith_gemm_core::{Activation, Epilogue, bf16, f16};
use gemmsmith_gemm_cpu::{Input, Output, PackedLhs, PackedOutput, PackedRhs};
use proptest::prelude::*;

use crate::gemm::{Case, case, check};
use crate::{for_each_isa, sizes};

fn single() -> impl Strategy<Value = Case> {
    case(sizes()).prop_map(|case| Case {
        batches: [1; 3],
        ..case
    })
}

fn three_steps<T: Input, D: Output<T::Sum>>() {
    // The buffers serve every case, so each finds them full of stale values.
    let buffers = RefCell::new((
        PackedLhs::default(),
        PackedRhs::default(),
        PackedOutput::default(),
    ));
    for_each_isa(60, single(), |cpu, case| {
        check::<T, D>(&case, |c, a, b, epilogue| {
            let (lhs, rhs, sums) = &mut *buffers.borrow_mut();
            cpu.pack_lhs(lhs, a.view()).unwrap();
            cpu.pack_rhs(rhs, b.view()).unwrap();
            cpu.mmt4d(sums, lhs, rhs).unwrap();
            cpu.unpack(c.view_mut(), sums, epilogue).unwrap();
        });
    });
}

#[test]
fn three_steps_give_the_product() {
    three_steps::<f32, f32>();
    three_steps::<f64, f64>();
    three_steps::<f16, f16>();
    three_steps::<bf16, f32>();
    three_steps::<i8, i32>();
}

fn accumulate<T: Input>() {
    for_each_isa(60, single(), |cpu, case| {
        let case = Case {
            scalars: [1.0; 2],
            bias_per_row: None,
            activation: Activation::None,
            ..case
        };
        check::<T, T::Sum>(&case, |c, a, b, _| {
            let (mut lhs, mut rhs, mut sums) = Default::default();
            cpu.pack_lhs(&mut lhs, a.view()).unwrap();
            cpu.pack_rhs(&mut rhs, b.view()).unwrap();
            cpu.pack_output(&mut sums, c.view()).unwrap();
            cpu.mmt4d_accumulate(&mut sums, &lhs, &rhs).unwrap();
            cpu.unpack(c.view_mut(), &sums, &Epilogue::default())
                .unwrap();
        });
    });
}

#[test]
fn a_packed_output_is_added_to() {
    accumulate::<f32>();
    accumulate::<i8>();
}
