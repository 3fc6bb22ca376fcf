//! The forms that `--problems` takes. Each has a file here and a row in [`READERS`].

mod log;
mod profile;

use std::path::Path;

use crate::{Input, ProblemFlags};

/// Of two that recognise one line, the earlier counts. A file that none recognises is read as a log.
const READERS: [Reader; 2] = [profile::READER, log::READER];

struct Reader {
    /// What a trimmed line says of its file being in this form.
    recognise: fn(&str) -> Evidence,
    read: fn(Input<'_>, Visit<'_>) -> anyhow::Result<()>,
}

/// The first sure line decides a file's form; without one, the first hint does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    None,
    /// An application's own output could look like this too.
    Hint,
    Sure,
}

type Visit<'v> = &'v mut dyn FnMut(Entry<'_>) -> anyhow::Result<()>;

/// One problem of a file.
pub struct Entry<'a> {
    /// Its line, from 1.
    pub line: usize,
    /// Its flags as text, which is the same for each repeat.
    pub text: &'a str,
    /// Its flags.
    pub flags: &'a ProblemFlags,
    /// What else it says, if it is a command line that names hipblaslt-bench.
    pub command: Option<Command>,
}

/// What a command line of hipblaslt-bench says beside its problem.
#[derive(Clone, Copy, Default)]
pub struct Command {
    /// The bytes of workspace that it offers.
    pub workspace: Option<u64>,
    /// The solution that it runs; in a log, the one that ran.
    pub solution_index: Option<i32>,
}

impl Command {
    /// What hipblaslt-bench offers unless it is told.
    pub const WORKSPACE: u64 = 128 << 20;
}

/// Calls `visit` with each problem of a file in order, repeats included, and puts the problem's place
/// before its errors. `-` is standard input.
pub fn read(
    path: &Path,
    mut visit: impl FnMut(Entry<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut hinted = None;
    let (sure, input) = Input::open(path)?.look_ahead(|line| {
        hinted = hinted.or_else(|| reader_with(Evidence::Hint, line));
        reader_with(Evidence::Sure, line)
    })?;
    (sure.or(hinted).unwrap_or(&log::READER).read)(input, &mut visit)
}

fn reader_with(evidence: Evidence, line: &str) -> Option<&'static Reader> {
    READERS
        .iter()
        .find(|reader| (reader.recognise)(line) == evidence)
}
