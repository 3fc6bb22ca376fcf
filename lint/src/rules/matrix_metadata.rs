//! ## What it does
//! Checks the keys that follow from `MatrixInstruction`, where they are present:
//! `EnableMatrixInstruction`, `MatrixInstM`, `N`, `K`, `B` and `BM`, `MIBlock`, `MIWaveGroup`, `MIWaveTile`,
//! `MFMA_BF16_1K`, and `MIInputPerThread` with its variants. A custom kernel's values count in place of
//! the solution's.
//!
//! ## Why
//! Upstream's check of logic stops the build at a contradiction. It is what a hand edit of the
//! instruction leaves behind.
//!
//! ## Bad
//! ```yaml,solution
//! MatrixInstruction: [16, 16, 16, 1]
//! MIInputPerThread: 16
//! ```
//!
//! ## Good
//! ```yaml,solution
//! MatrixInstruction: [16, 16, 16, 1]
//! MIInputPerThread: 4
//! ```

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::{Key, Readable};
use gemmsmith_target::Matrix;
use gemmsmith_target::instructions::{Inputs, Instruction, is_bf16_1k};

use crate::facts::numbers::Numbers;
use crate::facts::problem::Problem;
use crate::facts::solution::SolutionView;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "matrix-metadata",
    "A derived key contradicts the matrix instruction",
);

/// Far above any instruction's numbers, and low enough that their products fit.
const LARGEST: i64 = 1 << 16;

struct Check<'c, 'l> {
    solution: &'c SolutionView<'c, 'c>,
    report: &'c mut Report<'l>,
}

pub(crate) fn check(solution: &SolutionView<'_, '_>, report: &mut Report<'_>) {
    let Some(numbers) = solution.numbers(Solution::MatrixInstruction) else {
        return;
    };
    let mut check = Check { solution, report };
    if matches!(numbers.len(), 0 | 4)
        && solution.stated(Solution::EnableMatrixInstruction) == Some(numbers.is_empty())
    {
        check.contradicts(
            Solution::EnableMatrixInstruction,
            format!("it must be {} with {:?}", !numbers.is_empty(), &numbers[..]),
        );
    }
    // With nine numbers, upstream derives all the rest anew.
    if let Some(instruction) = numbers.exactly()
        && instruction
            .iter()
            .all(|number| (1..LARGEST).contains(number))
    {
        check.shape(instruction);
        check.blocks(instruction);
        check.inputs(instruction);
    }
}

impl Check<'_, '_> {
    fn contradicts<T: Readable>(&mut self, key: Key<Solution, T>, detail: String) {
        let headline = format!("`{}` contradicts the matrix instruction", key.field().name);
        let diagnosis = Diagnosis::error(Rule::MatrixMetadata, headline)
            .detail(detail)
            .so("upstream's check of logic stops the build");
        self.solution.blame(key, diagnosis, self.report);
    }

    fn expect(&mut self, key: Key<Solution, i64>, wanted: &[i64], instruction: Instruction) {
        if let Some(found) = self
            .solution
            .stated(key)
            .filter(|found| !wanted.contains(found))
        {
            self.contradicts(
                key,
                format!("found {found}, but {instruction:?} gives {}", wanted[0]),
            );
        }
    }

    fn shape(&mut self, instruction @ [m, n, k, blocks]: Instruction) {
        let solution = self.solution;
        // Some versions of the generator exchange the two under `SourceSwap`.
        let is_exchanged = solution.value(Solution::SourceSwap) == Some(true)
            && solution.stated(Solution::MatrixInstM) == Some(n);
        let [rows, columns] = if is_exchanged { [n, m] } else { [m, n] };
        self.expect(Solution::MatrixInstM, &[rows], instruction);
        self.expect(Solution::MatrixInstN, &[columns], instruction);
        self.expect(Solution::MatrixInstK, &[k], instruction);
        self.expect(Solution::MatrixInstB, &[blocks], instruction);
        if let Some(block) = solution.numbers(Solution::MIBlock)
            && !matches!(block[..], [.., down, across] if block.len() == 6 && block[..4] == instruction && down.checked_mul(across) == Some(blocks))
        {
            self.contradicts(Solution::MIBlock, format!("it must be the four numbers of {instruction:?}, then two whose product is {blocks}"));
        }
        for key in [Solution::MIWaveGroup, Solution::MIWaveTile] {
            if solution
                .numbers(key)
                .is_some_and(|pair| !matches!(pair[..], [(1..), (1..)]))
            {
                self.contradicts(key, "it must be two positive numbers".to_owned());
            }
        }
        let problem = solution
            .header
            .problem
            .as_ref()
            .filter(|problem| problem.core.sparse == 0);
        let has_mfma = solution
            .header
            .architecture()
            .is_some_and(|chip| chip.matrix.is_cdna());
        if has_mfma
            && problem.and_then(Problem::inputs) == Some(Inputs::Bf16)
            && is_bf16_1k(instruction)
            && solution.stated(Solution::MFMA_BF16_1K) == Some(false)
        {
            self.contradicts(
                Solution::MFMA_BF16_1K,
                format!("it must be true for {instruction:?} with bf16 inputs"),
            );
        }
    }

    /// `MIBlock` and `MIWaveGroup` must be what `MatrixInstBM` gives when they are derived again.
    fn blocks(&mut self, [.., blocks]: Instruction) {
        let solution = self.solution;
        let list = |key| solution.numbers(key);
        let (Some(stated @ 1..LARGEST), Some([.., down, _]), Some([waves @ 1..LARGEST, _])) = (
            solution.stated(Solution::MatrixInstBM),
            list(Solution::MIBlock).and_then(Numbers::exactly::<6>),
            list(Solution::MIWaveGroup).and_then(Numbers::exactly),
        ) else {
            return;
        };
        let wanted = blocks.min(stated * waves);
        if down != wanted {
            self.contradicts(
                Solution::MatrixInstBM,
                format!("{stated} on {waves} waves puts {wanted} of its {blocks} blocks along M, but `MIBlock` has {down}"),
            );
        }
    }

    fn inputs(&mut self, instruction @ [m, n, k, blocks]: Instruction) {
        let Some(chip) = self.solution.header.architecture() else {
            return;
        };
        let lanes = self
            .solution
            .stated(Solution::WavefrontSize)
            .filter(|&lanes| lanes > 0)
            .unwrap_or_else(|| chip.wave_size().into());
        // RDNA 3 keeps a whole row in every lane.
        let per_thread = |side: i64| {
            if chip.matrix == Matrix::Rdna3 {
                k
            } else {
                side * k * blocks / lanes
            }
        };
        self.expect(Solution::MIInputPerThread, &[per_thread(m)], instruction);
        let Some(sparse) = self
            .solution
            .header
            .problem
            .as_ref()
            .map(|problem| problem.core.sparse)
        else {
            return;
        };
        let halved_if = |side, is_sparse: bool| per_thread(side) / if is_sparse { 2 } else { 1 };
        self.expect(
            Solution::MIInputPerThreadA,
            &[halved_if(m, sparse != 0 && sparse != 2)],
            instruction,
        );
        self.expect(
            Solution::MIInputPerThreadB,
            &[halved_if(n, sparse == 2), halved_if(m, sparse == 2)],
            instruction,
        );
        if sparse == 0 {
            self.expect(
                Solution::MIInputPerThreadMetadata,
                &[per_thread(m)],
                instruction,
            );
        }
    }
}
