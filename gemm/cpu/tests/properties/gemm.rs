use gemmsmith_gemm_core::{Activation, Bias, Element, Epilogue, bf16, f16};
use gemmsmith_gemm_cpu::{Cpu, Input, Output};
use proptest::prelude::*;

use crate::matrix::{Matrix, Naive, Storage, guard, storage};
use crate::{for_each_isa, scalars, sizes};

#[derive(Clone, Debug)]
pub struct Case {
    pub sizes: [usize; 3],
    /// Of A, B and C.
    pub batches: [usize; 3],
    pub storage: [Storage; 3],
    pub scalars: [f64; 2],
    pub bias_per_row: Option<bool>,
    pub activation: Activation,
}

pub fn case(sizes: impl Strategy<Value = [usize; 3]>) -> impl Strategy<Value = Case> {
    use Activation::{Gelu, None, Relu, Silu};
    let batches = prop_oneof![12 => Just([1; 3]), 1 => Just([3; 3]), 1 => Just([1, 5, 5]), 1 => Just([2, 1, 2])];
    let activation = prop::sample::select(&[None, None, None, Relu, Gelu, Silu][..]);
    (
        sizes,
        batches,
        [storage(), storage(), storage()],
        scalars(),
        any::<Option<bool>>(),
        activation,
    )
        .prop_map(
            |(sizes, batches, storage, scalars, bias_per_row, activation)| Case {
                sizes,
                batches,
                storage,
                scalars,
                bias_per_row,
                activation,
            },
        )
}

/// Checks what `multiply` makes of the case's C, A, B and epilogue.
pub fn check<T: Input, D: Output<T::Sum>>(
    case: &Case,
    multiply: impl Fn(&mut Matrix<D>, &Matrix<T>, &Matrix<T>, &Epilogue<T::Sum>),
) {
    let Case {
        sizes: [m, n, k],
        batches,
        storage,
        scalars: [alpha, beta],
        activation,
        ..
    } = *case;
    let a = Matrix::<T>::input([batches[0], m, k], storage[0]);
    let b = Matrix::<T>::input([batches[1], k, n], storage[1]);
    let mut c = Matrix::<D>::output([batches[2], m, n], storage[2]);
    c.update(|_, _, _| (beta == 0.0).then(guard));
    let before = c.clone();

    let bias: Vec<T::Sum> = (0..m.max(n))
        .map(|index| Element::from_f64((index * 7 % 23) as f64 - 11.0))
        .collect();
    let mut epilogue = Epilogue::scaled(Element::from_f64(alpha), Element::from_f64(beta))
        .with_activation(activation);
    epilogue.bias = case.bias_per_row.map(|per_row| {
        if per_row {
            Bias::PerRow(&bias[..m])
        } else {
            Bias::PerColumn(&bias[..n])
        }
    });
    multiply(&mut c, &a, &b, &epilogue);

    let naive = Naive::new(
        batches[2],
        case.sizes,
        |z, i, j| a.get(z, i, j),
        |z, i, j| b.get(z, i, j),
    );
    c.assert_is(&before, |matrix, row, col| {
        let old = if beta == 0.0 {
            0.0
        } else {
            beta * before.get(matrix, row, col)
        };
        let bias = case.bias_per_row.map_or(0.0, |per_row| {
            bias[if per_row { row } else { col }].to_f64()
        });
        let (value, error) = naive.get::<T::Sum>(matrix, row, col, alpha, [old, bias]);
        Some((activation.apply(value), error))
    });
}

fn check_gemm<T: Input, D: Output<T::Sum>>(cpu: Cpu, case: Case) {
    check::<T, D>(&case, |c, a, b, epilogue| {
        cpu.gemm(c.view_mut(), a.view(), b.view(), epilogue)
            .unwrap()
    });
}

macro_rules! types {
    ($($name:ident: $input:ty => $output:ty, $cases:literal;)*) => {$(
        #[test]
        fn $name() {
            for_each_isa($cases, case(sizes()), check_gemm::<$input, $output>);
        }
    )*};
}

types! {
    f32_to_f32: f32 => f32, 400;
    f64_to_f64: f64 => f64, 300;
    f16_to_f16: f16 => f16, 100;
    f16_to_f32: f16 => f32, 100;
    bf16_to_bf16: bf16 => bf16, 100;
    bf16_to_f32: bf16 => f32, 100;
    i8_to_i32: i8 => i32, 300;
    i8_to_i8: i8 => i8, 50;
}

#[test]
fn several_blocks_in_two_directions_at_once() {
    let large = || {
        prop::sample::select(
            &[
                [1300, 4300, 3],
                [4300, 9, 900],
                [1300, 130, 520],
                [9, 4300, 900],
            ][..],
        )
    };
    let single = || {
        case(large()).prop_map(|case| Case {
            batches: [1; 3],
            activation: Activation::Relu,
            ..case
        })
    };
    for_each_isa(4, single(), check_gemm::<f64, f64>);
    for_each_isa(4, single(), check_gemm::<bf16, bf16>);
}

#[test]
fn every_microkernel_of_every_type() {
    fn each_tile<T: Input>(cpu: Cpu, case: &Case) {
        let [cols, rows, _] = cpu.tile_sizes::<T>();
        for (m, n) in (1..=rows).flat_map(|m| (1..=cols).map(move |n| (m, n))) {
            check_gemm::<T, T::Sum>(
                cpu,
                Case {
                    sizes: [m, n, case.sizes[2]],
                    ..case.clone()
                },
            );
        }
    }
    let column_major = case([0..1usize, 0..1, 5..12]).prop_map(|mut case| {
        case.storage[2] = case.storage[2].column_major();
        Case {
            scalars: [3.0, case.scalars[1]],
            ..case
        }
    });
    for_each_isa(4, column_major, |cpu, case| {
        [
            each_tile::<f32>,
            each_tile::<f64>,
            each_tile::<f16>,
            each_tile::<bf16>,
            each_tile::<i8>,
        ]
        .iter()
        .for_each(|test| test(cpu, &case));
    });
}

#[test]
fn alpha_zero_reads_neither_input() {
    for_each_isa(20, case(sizes()), |cpu, case| {
        check::<f32, f32>(
            &Case {
                scalars: [0.0, case.scalars[1]],
                ..case
            },
            |c, a, b, epilogue| {
                let [mut a, mut b] = [a.clone(), b.clone()];
                a.update(|_, _, _| Some(f32::NAN));
                b.update(|_, _, _| Some(f32::NAN));
                cpu.gemm(c.view_mut(), a.view(), b.view(), epilogue)
                    .unwrap();
            },
        );
    });
}
