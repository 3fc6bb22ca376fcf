//! The values of a row, as the runtimes' C++ converts them.

use gemmsmith_schema::wire::DataType;
use gemmsmith_schema::yaml::unmarked;
use gemmsmith_tuned::{Cell, Library, Solution};

use super::{Blame, Cause, Key, Reading, Row, Written};

/// As `std::getline` splits: nothing follows a last comma.
pub(super) fn cells<'t>(line: &Cell<'t>) -> Vec<Cell<'t>> {
    let mut cells = Vec::from_iter(line.split(','));
    cells.pop_if(|last| last.text.is_empty());
    cells
}

/// A row's values, each under the name of its column.
pub(super) struct Fields<'t> {
    named: Vec<(&'static str, Cell<'t>)>,
    misread: Option<Blame>,
}

impl<'t> Fields<'t> {
    /// What the runtime makes of `line`, where `key` says which problem its values name.
    pub fn read(
        line: &Written<'_>,
        library: Library,
        named: impl IntoIterator<Item = (&'static str, Cell<'t>)>,
        key: impl FnOnce(&mut Self) -> Result<Key, Blame>,
    ) -> Reading {
        let mut fields = Self {
            named: named.into_iter().collect(),
            misread: None,
        };
        match key(&mut fields).and_then(|key| Ok((key, fields.row(line, library)?))) {
            Ok((key, row)) => Reading::Kept(key, row, fields.misread),
            Err(blame) => Reading::Dropped(blame),
        }
    }

    fn row(&mut self, line: &Written<'_>, library: Library) -> Result<Row, Blame> {
        const COLUMN: &str = "solution_index";
        let index = self.integer(COLUMN)?;
        let written = i32::try_from(index).map_err(|_| self.bad(COLUMN))?;
        let span = self.cell(COLUMN).trim().span;
        if written <= 0 {
            return Err((Cause::LowIndex(index), span));
        }
        Ok(Row {
            line: line.number,
            solution: Solution::as_written(library, written),
            span,
        })
    }

    pub fn has(&self, column: &str) -> bool {
        self.named.iter().any(|(name, _)| *name == column)
    }

    /// An absent one is empty.
    pub fn cell(&self, column: &str) -> Cell<'t> {
        let found = self.named.iter().find(|(name, _)| *name == column);
        found.map(|(_, cell)| cell.clone()).unwrap_or_default()
    }

    pub fn bad(&self, column: &'static str) -> Blame {
        let Cell { text, span } = self.cell(column);
        (Cause::BadValue(column, text.to_owned()), span)
    }

    /// Keeps the row, but with a fault.
    pub fn doubt(&mut self, column: &str, cause: impl FnOnce(String) -> Cause) {
        let Cell { text, span } = self.cell(column);
        self.misread.get_or_insert((cause(text.to_owned()), span));
    }

    /// Anything but a bare `N` is a transpose.
    pub fn transposes(&mut self) -> [bool; 2] {
        ["transA", "transB"].map(|column| {
            let text = self.cell(column).text;
            if text != "N" && text.trim_end_matches([' ', '"']).ends_with(['N', 'n']) {
                self.doubt(column, |text| {
                    let text = match unmarked(&text) {
                        rest if rest != text => format!("<byte order mark>{rest}"),
                        _ => text,
                    };
                    Cause::Misread(text, "T".into())
                });
            }
            text != "N"
        })
    }

    /// As `std::stol`, which stops at the first character that is no digit.
    fn integer(&mut self, column: &'static str) -> Result<i64, Blame> {
        let text = self.cell(column).text.trim();
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
        let rest = digits.trim_start_matches(|each: char| each.is_ascii_digit());
        let number = text[..text.len() - rest.len()].parse::<i64>();
        let number = number.map_err(|_| self.bad(column))?;
        if text.parse() != Ok(number as f64) {
            self.doubt(column, |text| Cause::Misread(text, number.to_string()));
        }
        Ok(number)
    }

    pub fn sizes<const N: usize>(&mut self, columns: [&'static str; N]) -> Result<[u64; N], Blame> {
        let mut sizes = [0; N];
        for (size, column) in sizes.iter_mut().zip(columns) {
            *size = self.integer(column)?.cast_unsigned();
        }
        Ok(sizes)
    }

    /// `named` is the runtime's own list of names.
    pub fn data_type(
        &self,
        column: &'static str,
        named: impl Fn(&str) -> Option<DataType>,
    ) -> Result<DataType, Blame> {
        named(self.cell(column).text).ok_or_else(|| self.bad(column))
    }
}
