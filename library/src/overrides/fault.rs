//! Why a runtime ignores a file, or drops or misreads a row.

use std::fmt;
use std::ops::Range;

use gemmsmith_text::printable;

/// A place where a file does not do what it says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Its line, from 1.
    pub line: usize,
    /// The bytes to blame.
    pub span: Range<usize>,
    /// What is wrong.
    pub cause: Cause,
}

/// What is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Line 1 names no revision.
    NoRevision,
    /// A carriage return has become part of a revision or of a validator's value.
    CarriageReturn,
    /// PyTorch does not find this validator.
    LostValidator(String),
    /// The line above the row is no header, or is itself taken for a row.
    NoHeader,
    /// The header lacks this column, after those that must come before it.
    NoColumn(&'static str),
    /// The row has this many columns, where the runtime takes only the other numbers.
    Columns(usize, &'static str),
    /// The runtime cannot read this value of this column.
    BadValue(&'static str, String),
    /// The index is not above 0.
    LowIndex(i64),
    /// The runtime takes the first text for the second.
    Misread(String, String),
    /// rocBLAS compares this beta with 0, 1, -1 or 2.
    Beta(String),
    /// PyTorch asks for no row with this text.
    Unasked(String),
    /// The line has no commas, or is a row of another program's file.
    NoRow,
    /// The line only looks like a row, for this reason.
    Malformed(String),
    /// The solution is in none of the files that rocBLAS has opened by this row.
    NotFound,
    /// rocBLAS picks the solution, but does not know which code object has its kernel.
    NoCodeObject {
        /// The line whose problem the solution was tried on, if that is not its own.
        opened_by: Option<usize>,
        /// What that problem lacks. `None` if no table leads to the solution.
        needs: Option<String>,
    },
}

impl Cause {
    /// Whether the runtime then takes no row at all.
    pub fn spoils_file(&self) -> bool {
        matches!(
            self,
            Self::NoRevision | Self::CarriageReturn | Self::LostValidator(_)
        )
    }

    /// The fault in a few words. Baselines store these.
    pub fn headline(&self) -> &'static str {
        match self {
            Self::NoRevision => "line 1 is not `Git Version: ` and a revision",
            Self::CarriageReturn => "a version ends in a carriage return",
            Self::LostValidator(_) => "PyTorch does not find a validator",
            Self::NoHeader => "a row has no header line of its own",
            Self::NoColumn(_) => "a row's header lacks a column, or has it out of order",
            Self::Columns(..) => "a row has the wrong number of columns",
            Self::BadValue(..) => "a row has a value that the runtime cannot read",
            Self::LowIndex(_) => "a row's index is not above 0",
            Self::Misread(..) => "a row has a value that the runtime misreads",
            Self::Beta(_) => "a row's beta is not 0, 1, -1 or 2",
            Self::Unasked(_) => "a row is not spelt as PyTorch asks for it",
            Self::NoRow => "a row is not in the form that the runtime reads",
            Self::Malformed(_) => "a row is malformed",
            Self::NotFound => "a row's solution is in no file that rocBLAS opens for it",
            Self::NoCodeObject { .. } => "rocBLAS does not load the code of a row's solution",
        }
    }

    /// The particulars, safe to print.
    pub fn detail(&self) -> Option<String> {
        let detail = match self {
            Self::NoRevision | Self::NoHeader | Self::NoRow | Self::NotFound => return None,
            Self::CarriageReturn => "save the file with LF line ends".into(),
            Self::LostValidator(name) => format!("no line starts with `Validator,{name},`"),
            Self::NoColumn(name) => format!("`{name}`"),
            Self::Columns(count, wanted) => format!("{count}, not {wanted}"),
            Self::BadValue(column, text) => format!("`{text}` for {column}"),
            Self::LowIndex(index) => index.to_string(),
            Self::Misread(text, taken) => format!("`{text}` counts as {taken}"),
            Self::Beta(text) => format!("write 2 for `{text}`, as for any other beta"),
            Self::Unasked(text) => format!("`{text}`"),
            Self::Malformed(cause) => cause.clone(),
            Self::NoCodeObject { opened_by, needs } => {
                let problem = match opened_by {
                    Some(line) => format!("the problem of line {line}"),
                    None => "the row's bare problem, with no workspace".into(),
                };
                match needs {
                    Some(needs) => format!("it is tried on {problem}, and needs {needs}"),
                    None => format!("no table lists it for {problem}"),
                }
            }
        };
        Some(printable(&String::from_iter(detail.chars().take(200))))
    }

    /// What it leads to.
    pub fn consequence(&self) -> &'static str {
        match self {
            _ if self.spoils_file() => "the whole file is ignored",
            Self::Misread(..) => "the row holds for another problem",
            Self::Beta(_) | Self::Unasked(_) => "no call matches the row",
            Self::NoCodeObject { .. } => "the call fails unless another has loaded that code",
            _ => "the runtime drops the row",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.headline())?;
        if let Some(detail) = self.detail() {
            write!(f, ": {detail}")?;
        }
        write!(f, "; {}", self.consequence())
    }
}
