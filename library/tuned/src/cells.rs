//! Splitting a line into cells that know their bytes.

use std::ops::Range;
use std::str::FromStr;

/// The runtimes take only commas. Spreadsheets save the others.
const DELIMITERS: [u8; 3] = [b'\t', b';', b','];

/// A value and where it stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cell<'t> {
    /// Without spaces and quotes around it. A name of PyTorch's is replaced by the flag's.
    pub text: &'t str,
    /// Its bytes.
    pub span: Range<usize>,
}

impl<'t> Cell<'t> {
    pub(crate) fn trimmed(text: &'t str, offset: usize) -> Self {
        let is_padding = |each: char| each.is_whitespace() || each == '"';
        let rest = text.trim_start_matches(is_padding);
        let start = offset + text.len() - rest.len();
        let text = rest.trim_end_matches(is_padding);
        Self {
            text,
            span: start..start + text.len(),
        }
    }

    /// Its parts between each `delimiter`, with all their spaces and quotes.
    pub fn split(&self, delimiter: char) -> impl Iterator<Item = Self> + use<'t> {
        let mut start = self.span.start;
        self.text.split(delimiter).map(move |text| {
            let span = start..start + text.len();
            start = span.end + delimiter.len_utf8();
            Self { text, span }
        })
    }

    /// Without the spaces at its start.
    pub fn trim_start(&self) -> Self {
        let text = self.text.trim_ascii_start();
        let span = self.span.end - text.len()..self.span.end;
        Self { text, span }
    }

    /// Without spaces and quotes around it.
    pub fn trim(&self) -> Self {
        Self::trimmed(self.text, self.span.start)
    }

    /// Without what a launcher or hipblaslt-bench's `[0]:` put before the line.
    fn unprefixed(&self) -> Self {
        let mut ends = self.text.rmatch_indices([' ', '\t', ':', ']']);
        // PyTorch's name of a complex type has colons.
        let end = ends.find(|&(at, _)| !self.text[..at].trim_end_matches(':').ends_with("c10"));
        let start = end.map_or(0, |(at, _)| at + 1);
        Self::trimmed(&self.text[start..], self.span.start + start)
    }

    /// The same bytes under another text.
    pub(crate) fn meaning<'m>(&self, text: &'m str) -> Cell<'m> {
        let span = self.span.clone();
        Cell { text, span }
    }
}

/// Where a table's line starts behind a prefix of any kind, by the words that such lines start with.
pub(crate) fn start_behind_prefix(line: &str) -> Option<usize> {
    const WORDS: [&str; 4] = ["transA,", "Validator,", "ScaledGemmTunableOp_", "Gemm"];
    let is_start = |word: &&str| *word != "Gemm" || line.contains("TunableOp_");
    let worded = WORDS
        .into_iter()
        .filter(is_start)
        .find_map(|word| line.find(word));
    let is_transposes =
        |bytes: &[u8]| matches!(bytes, [b'N' | b'T' | b'C', b',', b'N' | b'T' | b'C', b',']);
    let start = worded.or_else(|| line.as_bytes().windows(4).position(is_transposes))?;
    let is_apart = line[..start].ends_with(|each: char| !each.is_alphanumeric() && each != ',');
    is_apart.then_some(start)
}

/// `None` for a line of one cell.
pub(crate) fn split(line: &str, offset: usize) -> Option<Vec<Cell<'_>>> {
    let count = |delimiter: &u8| line.bytes().filter(|byte| byte == delimiter).count();
    let delimiter = DELIMITERS.into_iter().max_by_key(count)?;
    let mut cells = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    for (at, byte) in line.bytes().enumerate() {
        is_quoted ^= byte == b'"';
        if byte == delimiter && !is_quoted {
            cells.push(Cell::trimmed(&line[start..at], offset + start));
            start = at + 1;
        }
    }
    let first = cells.first_mut()?;
    *first = first.unprefixed();
    cells.push(Cell::trimmed(&line[start..], offset + start));
    Some(cells)
}

/// Data frames and spreadsheets save whole numbers with `.0`.
pub fn whole_number<T: FromStr>(text: &str) -> Option<T> {
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}
