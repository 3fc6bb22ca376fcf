//! The tables with a column for each flag: override files, and the bench programs' results.

use crate::{Cell, Library, Row, Solution, Table, whole_number};

/// The columns of hipBLASLt's override file. Its older releases go by position and need just these;
/// the newer go by name.
#[rustfmt::skip]
pub const HIPBLASLT_COLUMNS: [&str; 37] = [
    "transA", "transB", "grouped_gemm", "batch_count", "m", "n", "k", "alpha", "lda", "stride_a", "beta", "ldb",
    "stride_b", "ldc", "stride_c", "ldd", "stride_d", "a_type", "b_type", "c_type", "d_type", "compute_type",
    "scaleA", "scaleB", "scaleC", "scaleD", "amaxD", "activation_type", "bias_vector", "bias_type",
    "rotating_buffer", "hipblaslt-Gflops", "hipblaslt-GB/s", "us", "solution_index", "gcnArchName", "CUs",
];

#[rustfmt::skip]
const ROCBLAS_COLUMNS: [&str; 18] = [
    "transA", "transB", "M", "N", "batch_count", "K", "alpha", "beta", "lda", "ldb", "ldc",
    "stride_a", "stride_b", "stride_c", "input_type", "output_type", "compute_type", "solution_index",
];

/// The columns of rocBLAS's override file, which goes by position.
pub fn rocblas_columns(has_strides: bool) -> Vec<&'static str> {
    let columns = ROCBLAS_COLUMNS.into_iter();
    Vec::from_iter(columns.filter(|name| has_strides || !name.starts_with("stride")))
}

#[rustfmt::skip]
const OTHER_COLUMNS: [&str; 13] = [
    "function", "swizzle_a", "swizzle_b", "aux_type", "use_e", "gradient", "bias_source", "scaleAlpha_vector",
    "alphai", "betai", "batch_mode", "flags", "rocblas-Gflops",
];

/// A header has all of these.
const NEEDED: [&str; 5] = ["transA", "transB", "m", "n", "k"];

pub(crate) struct Header {
    /// Empty for a column that is not known.
    names: Vec<&'static str>,
}

impl Header {
    pub fn of(cells: &[Cell<'_>]) -> Option<Self> {
        let has = |name: &&str| (cells.iter()).any(|cell| cell.text.eq_ignore_ascii_case(name));
        let names = cells[..filled(cells)].iter().map(|cell| cell.text);
        NEEDED.iter().all(has).then(|| Self::named(names))
    }

    fn named<'n>(names: impl Iterator<Item = &'n str>) -> Self {
        let known = |name: &str| {
            let mut all = (HIPBLASLT_COLUMNS.iter().chain(&ROCBLAS_COLUMNS)).chain(&OTHER_COLUMNS);
            all.find(|each| each.eq_ignore_ascii_case(name))
        };
        let names = names.map(|name| known(name).copied().unwrap_or_default());
        Self {
            names: names.collect(),
        }
    }

    /// The layout that a runtime takes for a row of this many columns.
    fn by_position(count: usize) -> Option<Self> {
        let layouts = [
            HIPBLASLT_COLUMNS.to_vec(),
            rocblas_columns(true),
            rocblas_columns(false),
        ];
        let layout = layouts.into_iter().find(|names| names.len() == count)?;
        Some(Self::named(layout.into_iter()))
    }

    fn row<'t>(&self, cells: Vec<Cell<'t>>) -> Result<Row<'t>, String> {
        let has = |name| self.names.contains(&name);
        let library = if has("input_type") || has("rocblas-Gflops") {
            Library::Rocblas
        } else {
            Library::Hipblaslt
        };
        let mut row = Row {
            table: Table::Of(library),
            follows_header: false,
            values: Vec::new(),
            solution: None,
            microseconds: None,
        };
        for (&name, cell) in self.names.iter().zip(cells) {
            match name {
                "" => {}
                "us" => row.microseconds = cell.text.parse().ok(),
                "solution_index" if cell.text.is_empty() => {}
                "solution_index" => {
                    let written = whole_number(cell.text);
                    let written = written.ok_or_else(|| format!("`{}` is no index", cell.text))?;
                    let solution = Solution::as_written(library, written);
                    row.solution = solution.map(|solution| (solution, cell.span.clone()));
                    row.values.push((name, cell));
                }
                "input_type" => (row.values).extend([("a_type", cell.clone()), ("b_type", cell)]),
                "output_type" => (row.values).extend([("c_type", cell.clone()), ("d_type", cell)]),
                _ => row.values.push((name, cell)),
            }
        }
        if row.get("a_type").is_none() {
            return Err("the table has no column of types".into());
        }
        Ok(row)
    }
}

/// `None` if the cells do not look like a row.
pub(crate) fn row<'t>(
    header: Option<&Header>,
    cells: Vec<Cell<'t>>,
) -> Result<Option<Row<'t>>, String> {
    let count = filled(&cells);
    let is_letter = |cell: &&Cell<'_>| matches!(cell.text, "N" | "T" | "C" | "n" | "t" | "c");
    let is_number = |cell: &&Cell<'_>| whole_number::<u64>(cell.text).is_some();
    let numbers = cells.iter().filter(is_number).count();
    if let Some(header) = header
        && (count..=cells.len()).contains(&header.names.len())
        && numbers >= 2
    {
        return header.row(cells).map(Some);
    }
    if cells.iter().filter(is_letter).count() < 2 || numbers == 0 {
        return Ok(None);
    }
    match (header, Header::by_position(count)) {
        (Some(_), Some(other)) if has_its_types(&other, &cells) => other.row(cells).map(Some),
        (Some(header), _) => Err(format!(
            "the row has {count} columns, and its header {}",
            header.names.len()
        )),
        (None, Some(layout)) => layout.row(cells).map(Some),
        (None, None) => Err(format!("the row of {count} columns has no header")),
    }
}

/// Tells a row of another layout from one that was cut to its length.
fn has_its_types(layout: &Header, cells: &[Cell<'_>]) -> bool {
    let mut named = layout.names.iter().zip(cells);
    named.all(|(name, cell)| match *name {
        "compute_type" | "gcnArchName" => cell.text.starts_with(char::is_alphabetic),
        "solution_index" => whole_number::<i32>(cell.text).is_some(),
        _ => true,
    })
}

/// How many cells there are before the empty ones at the end.
fn filled(cells: &[Cell<'_>]) -> usize {
    let last = cells.iter().rposition(|cell| !cell.text.is_empty());
    last.map_or(0, |last| last + 1)
}
