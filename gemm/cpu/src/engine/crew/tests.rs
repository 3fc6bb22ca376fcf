//! Products whose calling thread dawdles, so that the others take over from it at any point.

use std::cell::Cell;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use gemmsmith_gemm_core::{Activation, Bias, Element, Epilogue, MatMut, MatRef, bf16};

use super::{Crew, work};
use crate::kernels::grouped::model;
use crate::{Cpu, Input, Isa, Output};

thread_local! {
    /// This thread's offers until the one at which it waits for a taker.
    static OFFERS: Cell<Option<usize>> = const { Cell::new(None) };
    static GIFTS: Cell<usize> = const { Cell::new(0) };
}

pub fn dawdles() -> bool {
    OFFERS.get().is_some()
}

/// The pool's workers may all be busy with other tests.
pub fn run_on_new_threads(count: usize, task: &(dyn Fn(usize) + Sync)) {
    thread::scope(|scope| {
        (1..count).for_each(|number| _ = scope.spawn(move || task(number)));
        task(0);
    });
}

pub fn dawdle(is_wanted: &dyn Fn() -> bool) {
    let offers = OFFERS.replace(OFFERS.get().and_then(|offers| offers.checked_sub(1)));
    // None comes if it was done before this thread had begun.
    let deadline = Instant::now() + Duration::from_secs(2);
    while offers == Some(0) && !is_wanted() && Instant::now() < deadline {
        thread::sleep(Duration::from_micros(100));
    }
}

pub fn count_gift() {
    GIFTS.set(GIFTS.get() + 1);
}

#[derive(Clone, Copy, Debug)]
enum Weights {
    ByColumns,
    ByRows,
    Packed,
}

/// Work that changes hands must give the same bits, and one thread's result within rounding.
fn check<T: Input, D: Output<T::Sum>>(cpu: Cpu, [m, n, k]: [usize; 3], weights: Weights) {
    let scale = if T::TYPE.is_integer() { 127.0 } else { 1.0 };
    let value = |at: usize| (at as f64 * 1.7).sin() * scale;
    let a = Vec::from_iter((0..m * k).map(|at| T::from_f64(value(at))));
    let b = Vec::from_iter((0..k * n).map(|at| T::from_f64(value(3 * at + 1))));
    let bias = Vec::from_iter((0..m).map(|at| T::Sum::from_f64(value(at))));
    let a = match weights {
        Weights::ByColumns => MatRef::col_major(&a, m, k),
        _ => MatRef::row_major(&a, m, k),
    };
    let (a, b) = (a.unwrap(), MatRef::col_major(&b, k, n).unwrap());
    let packed = cpu.pack_weights(a.transposed()).unwrap();
    let multiply = |cpu: Cpu| {
        let mut c = Vec::from_iter((0..m * n).map(|at| D::from_f64(value(at))));
        let view = MatMut::col_major(&mut c, m, n).unwrap();
        match weights {
            Weights::Packed => cpu.linear(
                view.transposed(),
                b.transposed(),
                &packed,
                &Epilogue::default(),
            ),
            _ => {
                let [alpha, beta] = [2.0, -1.0].map(T::Sum::from_f64);
                let epilogue = Epilogue::scaled(alpha, beta).with_bias(Bias::PerRow(&bias));
                cpu.gemm(view, a, b, &epilogue.with_activation(Activation::Relu))
            }
        }
        .unwrap();
        Vec::from_iter(c.into_iter().map(D::to_f64))
    };
    let case = format!("{} in {m} x {n} x {k}, {weights:?}, {}", T::TYPE, cpu.isa());

    let (expected, alone) = (multiply(cpu), multiply(cpu.with_threads(1)));
    let slack = if T::TYPE.is_integer() { 0.0 } else { 0.01 };
    let is_close = |(x, y): (&f64, &f64)| (x - y).abs() <= slack * (1.0 + y.abs());
    assert!(expected.iter().zip(&alone).all(is_close), "{case}");
    let gifts = GIFTS.get();
    for (attempt, offers) in [0, 1, 2, 5, 11].into_iter().cycle().enumerate() {
        if attempt >= 5 && GIFTS.get() > gifts {
            break;
        }
        assert!(attempt < 15, "no work changed hands: {case}");
        OFFERS.set(Some(offers));
        assert!(multiply(cpu) == expected, "after {offers} offers: {case}");
    }
    OFFERS.set(None);
}

#[test]
fn products_keep_their_bits_whoever_finishes_them() {
    let cpu = Cpu::new().with_threads(2);
    check::<f32, f32>(cpu, [300, 410, 900], Weights::ByColumns);
    check::<f64, f64>(cpu, [1500, 64, 700], Weights::ByRows);
    check::<f32, f32>(cpu, [1100, 12, 1500], Weights::ByRows);
    check::<bf16, bf16>(cpu, [1700, 1, 2500], Weights::ByRows);
    check::<f32, f32>(cpu, [700, 150, 1300], Weights::Packed);
    // The first part is a panel higher than the others.
    check::<f32, f32>(cpu.with_threads(3), [400, 60, 3000], Weights::Packed);
    check::<i8, i32>(cpu, [500, 333, 2500], Weights::Packed);
}

#[test]
fn so_do_those_of_the_modelled_dot_products() {
    let cpu = Cpu::new().with_threads(2).with_isa(Isa::Portable).unwrap();
    for isa in [Isa::Avx512Bf16, Isa::Amx] {
        model::stand_in(isa);
        check::<bf16, bf16>(cpu, [130, 100, 2100], Weights::Packed);
        check::<i8, i32>(cpu, [130, 140, 4200], Weights::ByColumns);
        check::<i8, i32>(cpu, [32, 600, 4200], Weights::Packed);
        check::<bf16, f32>(cpu, [600, 5, 1400], Weights::ByRows);
    }
}

#[test]
fn nobody_waits_for_a_task_that_has_not_begun_or_has_panicked() {
    let (crew, mut done) = (Crew::<u8>::new(3).unwrap(), Vec::new());
    work(Some(crew.join(0)), 0, ptr::null_mut(), |work, _| {
        done.push(work)
    });

    let (giver, taker) = (crew.join(1), crew.join(2));
    thread::scope(|scope| {
        let giver = scope.spawn(move || {
            while !giver.give(|_| 7) {}
            panic!("after its gift");
        });
        work(Some(taker), 2, ptr::null_mut(), |work, _| done.push(work));
        assert_eq!(done, [0, 2, 7]);
        assert!(giver.join().is_err());
    });
}
