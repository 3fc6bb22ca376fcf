use gemmsmith_gemm_core::{Diagonal, Side, Triangle};
use gemmsmith_gemm_cpu::{Cpu, Real};
use proptest::prelude::*;

use crate::matrix::{Matrix, Naive, Storage, guard, storage};
use crate::{for_each_isa, scalars};

#[derive(Clone, Copy, Debug)]
struct Case {
    /// The side of the square matrix, and the other size.
    sizes: [usize; 2],
    batch: usize,
    storage: [Storage; 3],
    scalars: [f64; 2],
    side: Side,
    triangle: Triangle,
    diagonal: Diagonal,
}

fn case() -> impl Strategy<Value = Case> {
    let sizes = prop_oneof![1 => [0..3usize, 0..3], 12 => [1..90usize, 1..90], 3 => [100..300usize, 1..40], 1 => [400..700usize, 1..30], 1 => [1..70usize, 400..1200]];
    let options = (
        prop_oneof![Just(Side::Left), Just(Side::Right)],
        prop_oneof![Just(Triangle::Lower), Just(Triangle::Upper)],
        prop_oneof![Just(Diagonal::Unit), Just(Diagonal::NonUnit)],
    );
    (
        sizes,
        prop_oneof![6 => Just(1), 1 => 2..4usize],
        [storage(), storage(), storage()],
        scalars(),
        options,
    )
        .prop_map(
            |(sizes, batch, storage, scalars, (side, triangle, diagonal))| Case {
                sizes,
                batch,
                storage,
                scalars,
                side,
                triangle,
                diagonal,
            },
        )
}

impl Case {
    /// The batch, rows and columns of the matrices beside the square one.
    fn oblong(&self) -> [usize; 3] {
        let [square, other] = self.sizes;
        if self.side == Side::Left {
            [self.batch, square, other]
        } else {
            [self.batch, other, square]
        }
    }

    /// Only its triangle may be read.
    fn square<T: Real>(&self) -> Matrix<T> {
        let mut a = Matrix::input([self.batch, self.sizes[0], self.sizes[0]], self.storage[0]);
        a.update(|row, col, _| (!self.triangle.contains(row, col)).then(guard));
        a
    }

    fn naive<T: Real>(
        &self,
        square: impl Fn(usize, usize, usize) -> f64,
        other: &Matrix<T>,
    ) -> Naive {
        let ([batch, m, n], other) = (self.oblong(), |z, i, j| other.get(z, i, j));
        match self.side {
            Side::Left => Naive::new(batch, [m, n, m], square, other),
            Side::Right => Naive::new(batch, [m, n, n], other, square),
        }
    }

    fn output<T: Real>(&self, sizes: [usize; 3]) -> Matrix<T> {
        let mut c = Matrix::output(sizes, self.storage[2]);
        c.update(|_, _, _| (self.scalars[1] == 0.0).then(guard));
        c
    }

    /// What beta adds of C.
    fn addends<T: Real>(&self, c: &Matrix<T>, z: usize, i: usize, j: usize) -> [f64; 2] {
        let beta = self.scalars[1];
        [
            if beta == 0.0 {
                0.0
            } else {
                beta * c.get(z, i, j)
            },
            0.0,
        ]
    }
}

fn symm<T: Real>(cpu: Cpu, case: Case) {
    let [alpha, beta] = case.scalars;
    let (a, b) = (
        case.square::<T>(),
        Matrix::<T>::input(case.oblong(), case.storage[1]),
    );
    let before = case.output::<T>(case.oblong());
    let mut c = before.clone();
    cpu.symm(
        c.view_mut(),
        a.view(),
        b.view(),
        case.side,
        case.triangle,
        T::from_f64(alpha),
        T::from_f64(beta),
    )
    .unwrap();
    let naive = case.naive(
        |z, i, j| {
            if case.triangle.contains(i, j) {
                a.get(z, i, j)
            } else {
                a.get(z, j, i)
            }
        },
        &b,
    );
    c.assert_is(&before, |z, i, j| {
        Some(naive.get::<T>(z, i, j, alpha, case.addends(&before, z, i, j)))
    });
}

fn rank_updates<T: Real>(cpu: Cpu, case: Case) {
    let Case {
        sizes: [n, k],
        batch,
        scalars: [alpha, beta],
        triangle,
        ..
    } = case;
    let [a, b] = [0, 1].map(|number| Matrix::<T>::input([batch, n, k], case.storage[number]));
    let before = case.output::<T>([batch, n, n]);
    let check = |c: Matrix<T>, naive: Naive| {
        c.assert_is(&before, |z, i, j| {
            triangle
                .contains(i, j)
                .then(|| naive.get::<T>(z, i, j, alpha, case.addends(&before, z, i, j)))
        });
    };

    let mut c = before.clone();
    cpu.syrk(
        c.view_mut(),
        a.view(),
        triangle,
        T::from_f64(alpha),
        T::from_f64(beta),
    )
    .unwrap();
    check(
        c,
        Naive::new(
            batch,
            [n, n, k],
            |z, i, j| a.get(z, i, j),
            |z, i, j| a.get(z, j, i),
        ),
    );

    let mut c = before.clone();
    cpu.syr2k(
        c.view_mut(),
        a.view(),
        b.view(),
        triangle,
        T::from_f64(alpha),
        T::from_f64(beta),
    )
    .unwrap();
    let joined = |[first, second]: [&Matrix<T>; 2], z, i, j| {
        if j < k {
            first.get(z, i, j)
        } else {
            second.get(z, i, j - k)
        }
    };
    check(
        c,
        Naive::new(
            batch,
            [n, n, 2 * k],
            |z, i, j| joined([&a, &b], z, i, j),
            |z, i, j| joined([&b, &a], z, j, i),
        ),
    );
}

fn triangular<T: Real>(cpu: Cpu, case: Case) {
    let Case {
        scalars: [alpha, _],
        side,
        triangle,
        diagonal,
        ..
    } = case;
    let mut a = case.square::<T>();
    a.update(|row, col, old| match (row == col, diagonal) {
        (true, Diagonal::Unit) => Some(guard()),
        (true, Diagonal::NonUnit) => Some(T::from_f64(old + old.signum())),
        (false, _) => Some(T::from_f64(old / (case.sizes[0] as f64).sqrt())),
    });
    let dense = |z, i, j| match triangle.contains(i, j) {
        true if i == j && diagonal == Diagonal::Unit => 1.0,
        true => a.get(z, i, j),
        false => 0.0,
    };
    let before = Matrix::<T>::output(case.oblong(), case.storage[1]);

    let mut b = before.clone();
    cpu.trmm(
        b.view_mut(),
        a.view(),
        side,
        triangle,
        diagonal,
        T::from_f64(alpha),
    )
    .unwrap();
    let naive = case.naive(dense, &before);
    b.assert_is(&before, |z, i, j| {
        Some(naive.get::<T>(z, i, j, alpha, [0.0; 2]))
    });

    let mut x = before.clone();
    cpu.trsm(
        x.view_mut(),
        a.view(),
        side,
        triangle,
        diagonal,
        T::from_f64(alpha),
    )
    .unwrap();
    let naive = case.naive(dense, &x);
    x.assert_is(&before, |z, i, j| {
        let (residual, error) = naive.get::<T>(z, i, j, 1.0, [-alpha * before.get(z, i, j), 0.0]);
        assert!(
            residual.abs() <= error && error.is_finite(),
            "({z}, {i}, {j}) leaves a residual of {residual}"
        );
        Some((x.get(z, i, j), 0.0))
    });
}

#[test]
fn symm_reads_one_triangle() {
    for_each_isa(100, case(), symm::<f32>);
    for_each_isa(100, case(), symm::<f64>);
}

#[test]
fn syrk_and_syr2k_write_one_triangle() {
    for_each_isa(100, case(), rank_updates::<f32>);
    for_each_isa(100, case(), rank_updates::<f64>);
}

#[test]
fn trmm_multiplies_and_trsm_solves() {
    for_each_isa(100, case(), triangular::<f32>);
    for_each_isa(100, case(), triangular::<f64>);
}
