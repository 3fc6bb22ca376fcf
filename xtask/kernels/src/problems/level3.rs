//! The flags that choose a level 3 routine and its options.

use clap::ValueEnum;
use gemmsmith_gemm::{DataType, Diagonal, Level3Problem, Problem, Routine, Side, Triangle};
use gemmsmith_xtask_problems::ProblemFlags;

use super::gemm;

/// portBLAS's level 3 benchmarks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Operation {
    Gemm,
    GemmBatched,
    GemmBatchedStrided,
    Symm,
    Syrk,
    Syr2k,
    Trmm,
    Trsm,
    TrsmBatched,
}

impl Operation {
    /// As `--routine` takes it.
    pub fn name(self) -> String {
        let value = self.to_possible_value().expect("no routine is skipped");
        value.get_name().to_owned()
    }

    /// `None` for the three GEMMs.
    pub fn routine(self) -> Option<Routine> {
        match self {
            Self::Gemm | Self::GemmBatched | Self::GemmBatchedStrided => None,
            Self::Symm => Some(Routine::Symm),
            Self::Syrk => Some(Routine::Syrk),
            Self::Syr2k => Some(Routine::Syr2k),
            Self::Trmm => Some(Routine::Trmm),
            Self::Trsm => Some(Routine::Trsm),
            Self::TrsmBatched => Some(Routine::TrsmBatched),
        }
    }
}

#[derive(clap::Args, Clone, Copy)]
pub struct Level3Flags {
    /// The routine that the flags, a suite or a --csv-param file describe [default: gemm, or what the file shows]
    #[arg(long)]
    pub routine: Option<Operation>,
    /// The side of the symmetric or triangular matrix
    #[arg(long, value_name = "L|R", default_value = "L", value_parser = parse_side)]
    pub side: Side,
    /// Its stored triangle
    #[arg(long, value_name = "L|U", default_value = "L", value_parser = parse_triangle)]
    pub uplo: Triangle,
    /// Whether its diagonal is all ones
    #[arg(long = "diag", value_name = "N|U", default_value = "N", value_parser = parse_diagonal)]
    pub diagonal: Diagonal,
}

impl Level3Flags {
    /// The one problem that both sets of flags describe. `precision` is the default of a GEMM only.
    pub fn problem(&self, flags: &ProblemFlags, precision: DataType) -> anyhow::Result<Problem> {
        let operation = self.routine.unwrap_or(Operation::Gemm);
        let Some(routine) = operation.routine() else {
            let mut gemm = gemm::of_flags(flags, precision)?;
            gemm.batching = match operation {
                Operation::GemmBatched => gemmsmith_gemm::Batching::Consecutive,
                Operation::GemmBatchedStrided => gemmsmith_gemm::Batching::Strided,
                _ => gemm.batching,
            };
            return Ok(gemm.into());
        };
        let [m, n, k] = flags.sizes();
        let sizes = if matches!(routine, Routine::Syrk | Routine::Syr2k) {
            [n, k]
        } else {
            [m, n]
        };
        let mut problem = Level3Problem::new(routine, gemm::level3_type(flags)?, sizes);
        problem.side = self.side;
        problem.triangle = self.uplo;
        problem.diagonal = self.diagonal;
        problem.transpose = gemm::transpose(flags.trans_a.unwrap_or_default().swaps());
        problem.alpha = flags.alpha.unwrap_or(1.0);
        problem.beta = flags.beta.unwrap_or(0.0);
        problem.batch = flags.batch_count.unwrap_or(1);
        let problem = Problem::from(problem);
        problem.validate()?;
        Ok(problem)
    }
}

fn one_of<T>(text: &str, choices: [(&str, T); 2]) -> Result<T, String> {
    let letters = choices.each_ref().map(|&(letter, _)| letter);
    for (letter, value) in choices {
        if letter.eq_ignore_ascii_case(text) {
            return Ok(value);
        }
    }
    Err(format!("expected {}, not `{text}`", letters.join(" or ")))
}

pub fn parse_side(text: &str) -> Result<Side, String> {
    one_of(text, [("L", Side::Left), ("R", Side::Right)])
}

pub fn parse_triangle(text: &str) -> Result<Triangle, String> {
    one_of(text, [("L", Triangle::Lower), ("U", Triangle::Upper)])
}

pub fn parse_diagonal(text: &str) -> Result<Diagonal, String> {
    one_of(text, [("N", Diagonal::NonUnit), ("U", Diagonal::Unit)])
}
