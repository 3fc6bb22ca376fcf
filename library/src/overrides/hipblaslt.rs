//! The file that `HIPBLASLT_TUNING_OVERRIDE_FILE` names.

use gemmsmith_schema::Format;
use gemmsmith_schema::wire::DataType;
use gemmsmith_tuned::{Cell, GIT_VERSION, HIPBLASLT_COLUMNS, Library, exact_type};

use super::fields::{Fields, cells};
use super::{Blame, Cause, Key, Overrides, Reading, Written, lines};

/// A header must have these, in this order.
#[rustfmt::skip]
const HEADED: [&str; 11] = [
    "transA", "transB", "batch_count", "m", "n", "k", "a_type", "b_type", "c_type", "compute_type", "solution_index",
];

impl Overrides {
    pub(super) fn read_revision(&mut self, text: &str) {
        let Some(first) = lines(text).next() else {
            return;
        };
        let Cell { text, span } = first.whole.clone();
        let cause = match text.split_once(GIT_VERSION) {
            None => Cause::NoRevision,
            Some((_, revision)) if revision.contains('\r') => Cause::CarriageReturn,
            Some((_, revision)) => return self.revision = Some((revision.to_owned(), span)),
        };
        let blame = (cause, first.whole.trim().span);
        self.faults.push(first.fault(blame));
    }
}

pub(super) struct Rows<'t> {
    runtime: Format,
    /// The last line, if it was taken for a header.
    header: Option<Cell<'t>>,
}

impl<'t> Rows<'t> {
    pub fn new(runtime: Format) -> Self {
        let header = None;
        Self { runtime, header }
    }

    pub fn next(&mut self, line: &Written<'t>) -> Option<Reading> {
        let text = line.whole.trim_start();
        let dropped = |cause| Some(Reading::Dropped((cause, text.trim().span)));
        let named = if !self.runtime.heads_override_rows {
            match cells(&text) {
                cells if cells.len() < 2 => return None,
                cells if cells.len() != HIPBLASLT_COLUMNS.len() => {
                    return dropped(Cause::Columns(cells.len(), "37"));
                }
                cells => HIPBLASLT_COLUMNS.into_iter().zip(cells).collect(),
            }
        } else if let Some(header) = self.header.take() {
            match under(&header, &text) {
                _ if !header.text.contains(',') => return None,
                Ok(named) => named,
                Err(cause) => return dropped(cause),
            }
        } else {
            self.header = text.text.contains(HEADED[0]).then(|| text.clone());
            return dropped(Cause::NoHeader);
        };
        let key = |fields: &mut Fields<'t>| key(fields, self.runtime);
        Some(Fields::read(line, Library::Hipblaslt, named, key))
    }
}

/// The runtime looks for each column only after the one before it.
fn under<'t>(header: &Cell<'t>, row: &Cell<'t>) -> Result<Vec<(&'static str, Cell<'t>)>, Cause> {
    let (names, values) = (cells(header), cells(row));
    let mut columns = names.iter().enumerate();
    let value = |wanted| {
        let found = columns.find(|(_, name)| name.text == wanted);
        let (at, _) = found.ok_or(Cause::NoColumn(wanted))?;
        let short = || Cause::Malformed(format!("it ends before `{wanted}`"));
        Ok((wanted, values.get(at).ok_or_else(short)?.clone()))
    };
    HEADED.into_iter().map(value).collect()
}

fn key(fields: &mut Fields<'_>, runtime: Format) -> Result<Key, Blame> {
    let named = |word: &str| match word {
        "i8" => Some(DataType::Int8),
        _ => exact_type(word).filter(|_| runtime.splits_fp8_names || !word.contains("fnuz")),
    };
    let is_headed = runtime.heads_override_rows;
    let compute = match fields.cell("compute_type").text {
        _ if !is_headed => fields.data_type("compute_type", named)?,
        "xf32_r" | "x" => DataType::XFloat32,
        "f32_f16_r" => DataType::Half,
        "f32_bf16_r" => DataType::BFloat16,
        // Any word that it does not know counts as f32.
        word => (named(word).filter(|sums| matches!(sums, DataType::Double | DataType::Int32)))
            .unwrap_or(DataType::Float),
    };
    let b = is_headed.then(|| fields.data_type("b_type", named));
    Ok(Key::Hipblaslt {
        transposes: fields.transposes(),
        sizes: fields.sizes(["m", "n", "batch_count", "k"])?,
        a: fields.data_type("a_type", named)?,
        b: b.transpose()?,
        c: fields.data_type("c_type", named)?,
        compute,
    })
}
