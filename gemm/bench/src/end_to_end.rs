//! What packing costs: pack, mmt4d and unpack called one after the other, beside the fused product.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use gemmsmith_gemm_core::{
    DataType, Epilogue, Error, GemmProblem, MatMut, MatRef, Problem, Result, Transpose,
};
use gemmsmith_gemm_cpu::{Cpu, Input, PackedLhs, PackedOutput, PackedRhs};

use crate::{Backend, HostBuffer, Job, Operands, Samples, Timer, Verdict};

/// One step of the unfused product.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Phase {
    /// `pack_lhs`, `pack_rhs`, `pack_out`, `mmt4d` or `unpack`.
    pub name: &'static str,
    /// Its times, taken within the timed calls of the whole sequence.
    pub samples: Samples,
}

/// The measurements of one row-major product, after IREE's `e2e_matmul_benchmark`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EndToEnd {
    /// The same product in column-major terms.
    pub problem: Problem,
    /// All the steps together.
    pub steps: Verdict,
    /// [`Cpu::gemm`].
    pub fused: Verdict,
    /// Each step; none if their result was wrong.
    pub phases: Vec<Phase>,
    /// M0, N0 and K0.
    pub tile_sizes: [usize; 3],
}

const PHASES: [&str; 5] = ["pack_lhs", "pack_rhs", "pack_out", "mmt4d", "unpack"];

/// The seconds of each phase in one call, for each sample so far.
type PhaseLog = RefCell<Vec<[f64; PHASES.len()]>>;

impl EndToEnd {
    /// Verifies and times `OUT = LHS * RHS`, or `OUT += LHS * RHS`, for inputs of type `T`.
    pub fn measure<T: Input>(
        cpu: Cpu,
        [m, k, n]: [usize; 3],
        accumulate: bool,
        timer: &Timer,
    ) -> Result<Self> {
        // A row-major product is the column-major one with its operands exchanged.
        let mut gemm = GemmProblem::new(
            [n, m, k],
            [Transpose::No; 2],
            T::TYPE,
            DataType::accumulator(T::TYPE),
        );
        gemm.beta = f64::from(u8::from(accumulate));
        let problem = Problem::from(gemm);
        let backend = Steps::<T> {
            cpu,
            log: PhaseLog::default(),
            input: std::marker::PhantomData,
        };
        // In one round, the samples are the last calls of the job, and so the last of the log.
        let timer = Timer {
            rounds: 1,
            ..timer.clone()
        };
        let [steps, fused] = timer
            .run(&problem, &[&backend, &cpu])?
            .try_into()
            .expect("a verdict for each back end");

        let mut phases = Vec::new();
        if let Verdict::Timed(whole) = &steps {
            let log = backend.log.borrow();
            let sampled = &log[log.len() - whole.sorted().len()..];
            for (number, name) in PHASES
                .into_iter()
                .enumerate()
                .filter(|&(_, name)| accumulate || name != "pack_out")
            {
                let samples = Samples::new(
                    sampled.iter().map(|seconds| seconds[number]).collect(),
                    whole.bundle(),
                );
                phases.push(Phase { name, samples });
            }
        }
        Ok(Self {
            problem,
            steps,
            fused,
            phases,
            tile_sizes: cpu.tile_sizes::<T>(),
        })
    }
}

struct Steps<T> {
    cpu: Cpu,
    log: PhaseLog,
    input: std::marker::PhantomData<T>,
}

impl<T: Input> Backend for Steps<T> {
    fn description(&self) -> String {
        self.cpu.description()
    }

    fn prepare<'a>(
        &'a self,
        problem: &'a Problem,
        operands: &'a Operands,
        copies: usize,
    ) -> Result<Box<dyn Job + 'a>> {
        if copies > 1 {
            return Err(Error::InvalidArgument(
                "the end-to-end benchmark does not rotate buffers".into(),
            ));
        }
        Ok(Box::new(StepsJob {
            backend: self,
            gemm: problem.strided_gemm()?,
            operands,
            output: operands.d.try_clone()?,
            lhs: PackedLhs::default(),
            rhs: PackedRhs::default(),
            sums: PackedOutput::default(),
        }))
    }
}

struct StepsJob<'a, T> {
    backend: &'a Steps<T>,
    gemm: &'a GemmProblem,
    operands: &'a Operands,
    output: HostBuffer,
    lhs: PackedLhs<T>,
    rhs: PackedRhs<T>,
    sums: PackedOutput<T>,
}

impl<T: Input> StepsJob<'_, T> {
    /// One call. Each phase adds its time to `spent`.
    fn call(&mut self, spent: &mut [Duration; PHASES.len()]) -> Result<()> {
        let (
            cpu,
            GemmProblem {
                m: n,
                n: m,
                k,
                beta,
                ..
            },
        ) = (self.backend.cpu, self.gemm);
        let mut last = Instant::now();
        let mut lap = |phase: usize| {
            let now = Instant::now();
            spent[phase] += now - std::mem::replace(&mut last, now);
        };
        cpu.pack_lhs(
            &mut self.lhs,
            MatRef::row_major(self.operands.b.as_slice(), *m, *k)?,
        )?;
        lap(0);
        cpu.pack_rhs(
            &mut self.rhs,
            MatRef::row_major(self.operands.a.as_slice(), *k, *n)?,
        )?;
        lap(1);
        if *beta == 0.0 {
            cpu.mmt4d(&mut self.sums, &self.lhs, &self.rhs)?;
        } else {
            cpu.pack_output(
                &mut self.sums,
                MatRef::row_major(self.output.as_slice(), *m, *n)?,
            )?;
            lap(2);
            cpu.mmt4d_accumulate(&mut self.sums, &self.lhs, &self.rhs)?;
        }
        lap(3);
        cpu.unpack(
            MatMut::row_major(self.output.as_mut_slice::<T::Sum>(), *m, *n)?,
            &self.sums,
            &Epilogue::default(),
        )?;
        lap(4);
        Ok(())
    }
}

impl<T: Input> Job for StepsJob<'_, T> {
    fn output(&mut self) -> Result<HostBuffer> {
        // C is poisoned unless it is accumulated into.
        self.output = self.operands.c.try_clone()?;
        self.call(&mut Default::default())?;
        self.output.try_clone()
    }

    fn time(&mut self, calls: usize) -> Result<Duration> {
        let mut spent = [Duration::ZERO; PHASES.len()];
        (0..calls).try_for_each(|_| self.call(&mut spent))?;
        self.backend
            .log
            .borrow_mut()
            .push(spent.map(|spent| spent.as_secs_f64() / calls as f64));
        Ok(spent.iter().sum())
    }
}
