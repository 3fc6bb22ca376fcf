//! portBLAS's `--csv-param` files: one problem a row, with columns that depend on the routine.

use std::path::Path;
use std::str::FromStr;

use anyhow::{anyhow, bail, ensure};
use gemmsmith_gemm::{Batching, DataType, Level3Problem, Problem, Routine};
use gemmsmith_xtask_problems::{Input, ProblemFlags, parse_transpose};

use super::gemm::{self, level3_type, transpose};
use super::level3::{Operation, parse_diagonal, parse_side, parse_triangle};

fn columns(operation: Operation) -> &'static str {
    match operation {
        Operation::Gemm => "ta,tb,m,k,n,alpha,beta",
        Operation::GemmBatched => "ta,tb,m,k,n,alpha,beta,batch,arrangement",
        Operation::GemmBatchedStrided => "ta,tb,m,k,n,alpha,beta,batch,stride_a,stride_b,stride_c",
        Operation::Symm => "side,uplo,m,n,alpha,beta",
        Operation::Syrk | Operation::Syr2k => "uplo,trans,n,k,alpha,beta",
        Operation::Trmm | Operation::Trsm => "side,uplo,trans,diag,m,n,alpha",
        Operation::TrsmBatched => "side,uplo,trans,diag,m,n,alpha,batch,stride_a,stride_b",
    }
}

/// The file's problems, in f32 unless `flags` name types.
pub fn read(
    path: &Path,
    flags: &ProblemFlags,
    operation: Option<Operation>,
) -> anyhow::Result<Vec<Problem>> {
    let mut problems = Vec::new();
    Input::open(path)?.for_each_line(|_, line| {
        let cells = cells(line);
        if cells.first().is_some_and(|cell| !cell.starts_with('#')) {
            let operation = operation.map_or_else(|| recognise(&cells, path), Ok)?;
            let problem = parse_row(operation, &cells, flags)?;
            problem.validate()?;
            problems.push(problem);
        }
        Ok(())
    })?;
    ensure!(!problems.is_empty(), "{} holds no problem", path.display());
    Ok(problems)
}

/// Spreadsheets choose their own separator, and pad short rows. No cell can hold a separator.
fn cells(line: &str) -> Vec<&str> {
    let separator = [';', '\t'].into_iter().find(|&each| line.contains(each));
    let cells = line.split(separator.unwrap_or(','));
    let mut cells: Vec<_> = cells.map(|cell| cell.trim().trim_matches('"')).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

fn recognise(cells: &[&str], path: &Path) -> anyhow::Result<Operation> {
    let is_transpose = |column: usize| parse_transpose(cells[column]).is_ok();
    match cells.len() {
        6 if is_transpose(1) => named_by(path, Operation::Syrk, Operation::Syr2k),
        6 => Ok(Operation::Symm),
        7 if parse_side(cells[0]).is_ok() => named_by(path, Operation::Trmm, Operation::Trsm),
        7 => Ok(Operation::Gemm),
        9 => Ok(Operation::GemmBatched),
        10 => Ok(Operation::TrsmBatched),
        11 => Ok(Operation::GemmBatchedStrided),
        count => bail!(
            "no routine has {count} columns; those of gemm are {}",
            columns(Operation::Gemm)
        ),
    }
}

/// Two pairs of routines have the same columns; portBLAS tells them apart by the file's name.
fn named_by(path: &Path, first: Operation, second: Operation) -> anyhow::Result<Operation> {
    let file = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    match (file.contains(&first.name()), file.contains(&second.name())) {
        (true, false) => Ok(first),
        (false, true) => Ok(second),
        _ => bail!(
            "the row fits both {} and {}; choose with --routine",
            first.name(),
            second.name()
        ),
    }
}

struct Row<'a>(Vec<(&'static str, &'a str)>);

impl Row<'_> {
    /// `None` if the routine has no such column.
    fn get<T>(
        &self,
        column: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> anyhow::Result<Option<T>> {
        let cell = self.0.iter().find(|(name, _)| *name == column);
        cell.map(|(_, text)| parse(text).map_err(|error| anyhow!("column {column}: {error}")))
            .transpose()
    }

    fn size(&self, column: &str) -> anyhow::Result<Option<usize>> {
        self.get(column, |text| number(text, "a whole number"))
    }

    fn scalar(&self, column: &str) -> anyhow::Result<Option<f64>> {
        self.get(column, |text| number(text, "a number"))
    }
}

fn number<T: FromStr>(text: &str, what: &str) -> Result<T, String> {
    text.parse()
        .map_err(|_| format!("expected {what}, not `{text}`"))
}

fn parse_row(
    operation: Operation,
    cells: &[&str],
    flags: &ProblemFlags,
) -> anyhow::Result<Problem> {
    let columns = columns(operation);
    ensure!(
        cells.len() == columns.split(',').count(),
        "the row has {} columns; those of {} are {columns}",
        cells.len(),
        operation.name()
    );
    let row = Row(columns.split(',').zip(cells.iter().copied()).collect());
    match operation.routine() {
        Some(routine) => level3(routine, &row, flags),
        None => gemm(operation, &row, flags),
    }
}

fn gemm(operation: Operation, row: &Row, flags: &ProblemFlags) -> anyhow::Result<Problem> {
    let flags = ProblemFlags {
        trans_a: row.get("ta", str::parse)?,
        trans_b: row.get("tb", str::parse)?,
        m: row.size("m")?,
        k: row.size("k")?,
        n: row.size("n")?,
        alpha: row.scalar("alpha")?,
        beta: row.scalar("beta")?,
        batch_count: row.size("batch")?,
        ..flags.clone()
    };
    let mut gemm = gemm::of_flags(&flags, DataType::F32)?;
    gemm.batching = row
        .get("arrangement", parse_arrangement)?
        .unwrap_or_default();
    if operation == Operation::GemmBatchedStrided {
        gemm.batching = Batching::Strided;
        for (storage, column) in [
            (&mut gemm.a, "stride_a"),
            (&mut gemm.b, "stride_b"),
            (&mut gemm.c, "stride_c"),
            (&mut gemm.d, "stride_c"),
        ] {
            storage.stride = storage
                .stride
                .saturating_mul(row.size(column)?.unwrap_or(1));
        }
    }
    Ok(gemm.into())
}

fn parse_arrangement(text: &str) -> Result<Batching, String> {
    match text.to_ascii_lowercase().as_str() {
        "strided" => Ok(Batching::Consecutive),
        "interleaved" => Ok(Batching::Interleaved),
        _ => Err(format!(
            "expected strided or interleaved, not `{text}` (complex scalars are not supported)"
        )),
    }
}

fn level3(routine: Routine, row: &Row, flags: &ProblemFlags) -> anyhow::Result<Problem> {
    let sizes: Vec<usize> = [row.size("m")?, row.size("n")?, row.size("k")?]
        .into_iter()
        .flatten()
        .collect();
    let mut problem = Level3Problem::new(routine, level3_type(flags)?, [sizes[0], sizes[1]]);
    problem.side = row.get("side", parse_side)?.unwrap_or(problem.side);
    problem.triangle = row.get("uplo", parse_triangle)?.unwrap_or(problem.triangle);
    problem.transpose = row
        .get("trans", parse_transpose)?
        .map_or(problem.transpose, transpose);
    problem.diagonal = row.get("diag", parse_diagonal)?.unwrap_or(problem.diagonal);
    problem.alpha = row.scalar("alpha")?.unwrap_or(problem.alpha);
    problem.beta = row.scalar("beta")?.unwrap_or(problem.beta);
    problem.batch = row.size("batch")?.unwrap_or(problem.batch);
    problem.stride_multipliers = [
        row.size("stride_a")?.unwrap_or(1),
        row.size("stride_b")?.unwrap_or(1),
    ];
    Ok(problem.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(file: &str, text: &str) -> Result<Vec<String>, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(file), text).unwrap();
        let problems = read(&folder.path().join(file), &ProblemFlags::default(), None);
        Ok(problems
            .map_err(|error| format!("{error:#}"))?
            .iter()
            .map(Problem::name)
            .collect())
    }

    #[test]
    fn each_routine_is_known_by_its_columns_and_the_file_name() {
        let rows = "\u{feff}n,t,6,5,4,1,0\r\n\r\nt;n;6;5;4;1;0;3;interleaved\r\nn, n, 6, 5, 4, 1, 0, 3, 0, 2, 1\n\
            r,u,6,5,2,0.5,,\nu,t,6,5,1,0\nr,l,t,u,6,5,1\nl,u,n,n,6,5,1,3,2,1";
        let expected = [
            "BM_Gemm<float>/n/t/6/5/4/usm",
            "BM_Gemm_batched<float>/t/n/6/5/4/3/interleaved/usm",
            "BM_Gemm_batched_strided<float>/n/n/6/5/4/3/0/2/1/usm",
            "BM_Symm<float>/r/u/6/5/2/0.5/usm",
            "BM_Syr2k<float>/u/t/6/5/1/0/usm",
            "BM_Trmm<float>/r/l/t/u/6/5/usm",
            "BM_Trsm_batched<float>/l/u/n/n/6/5/3/2/1/usm",
        ];
        assert_eq!(names("syr2k_and_trmm.csv", rows).unwrap(), expected);
    }

    #[test]
    fn a_bad_or_ambiguous_row_is_reported_with_its_line() {
        for (rows, message) in [
            (
                "n,n,1,1,1,1,0\nn,n,1,x,1,1,0",
                "a.csv:2: column k: expected a whole number, not `x`",
            ),
            (
                "l,u,n,n,6,5,1",
                "a.csv:1: the row fits both trmm and trsm; choose with --routine",
            ),
            ("\n", "holds no problem"),
        ] {
            let error = names("a.csv", rows).unwrap_err();
            assert!(error.ends_with(message), "{error}");
        }
    }
}
