//! A file or a pipe of problems.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use gemmsmith_schema::yaml::MAX_BYTES;
use gemmsmith_schema::yaml::unmarked;

/// Far longer than any line that describes a problem.
pub(crate) const LONGEST_LINE: usize = 1 << 20;
/// What a look at a pipe holds in memory; the rest waits in a temporary file.
const HELD_BYTES: usize = 16 << 20;

/// Text that is read once, from its start.
pub struct Input<'p> {
    /// What messages call it.
    pub(crate) path: &'p Path,
    reader: Box<dyn BufRead>,
}

impl<'p> Input<'p> {
    /// `-` is standard input.
    pub fn open(path: &'p Path) -> anyhow::Result<Self> {
        let reader: Box<dyn BufRead> = if path == "-" {
            Box::new(io::stdin().lock())
        } else {
            let file = File::open(path).with_context(|| unreadable(path))?;
            Box::new(BufReader::new(file))
        };
        Ok(Self { path, reader })
    }

    /// The first thing that `recognise` finds in a trimmed line, with the input back at its start.
    pub(crate) fn look_ahead<T>(
        mut self,
        recognise: impl FnMut(&str) -> Option<T>,
    ) -> anyhow::Result<(Option<T>, Self)> {
        let path = self.path;
        if path != "-" && path.is_file() {
            let found = find(&mut self.reader, &mut io::sink(), recognise);
            return Ok((found.with_context(|| unreadable(path))?, Self::open(path)?));
        }
        let mut seen = tempfile::spooled_tempfile(HELD_BYTES);
        let found = find(&mut self.reader, &mut seen, recognise);
        let found = found.with_context(|| unreadable(path))?;
        seen.rewind()?;
        let reader = Box::new(BufReader::new(seen).chain(self.reader));
        Ok((found, Self { path, reader }))
    }

    /// All of it, for a form that cannot be read line by line.
    pub(crate) fn bytes(self) -> anyhow::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut limited = self.reader.take(MAX_BYTES as u64 + 1);
        let read = limited.read_to_end(&mut bytes);
        ensure!(
            read.with_context(|| unreadable(self.path))? <= MAX_BYTES,
            "{} is larger than the limit of 2 GiB",
            self.path.display()
        );
        Ok(bytes)
    }

    /// Calls `visit` with each line's number and trimmed text, and puts the place before its errors.
    pub fn for_each_line(
        mut self,
        mut visit: impl FnMut(usize, &str) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let name = self.path.display();
        let mut bytes = Vec::new();
        let mut number = 0;
        while next_line(&mut self.reader, &mut bytes).with_context(|| unreadable(self.path))? {
            if bytes.len() == LONGEST_LINE {
                bail!("{name}:{}: the line is longer than 1 MiB", number + 1);
            }
            if number == 0 && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
                bail!("{name} is UTF-16; save it as UTF-8");
            }
            for line in pieces(&String::from_utf8_lossy(&bytes)) {
                number += 1;
                visit(number, line).with_context(|| format!("{name}:{number}"))?;
            }
        }
        Ok(())
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// Puts the next line, or as much of it as is allowed, in `bytes`. False at the end.
fn next_line(reader: &mut dyn BufRead, bytes: &mut Vec<u8>) -> io::Result<bool> {
    bytes.clear();
    Ok(reader.take(LONGEST_LINE as u64).read_until(b'\n', bytes)? > 0)
}

/// A lone carriage return ends a line too: progress bars leave them in logs. Files that were joined
/// have a byte order mark at each seam.
fn pieces(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.trim_end_matches(['\r', '\n']).split('\r');
    pieces.map(|piece| unmarked(piece).trim())
}

/// Copies what it reads to `seen`. It gives up on binary data and after 2 GiB, as a pipe may never end.
fn find<T>(
    reader: &mut dyn BufRead,
    seen: &mut dyn Write,
    mut recognise: impl FnMut(&str) -> Option<T>,
) -> io::Result<Option<T>> {
    let mut bytes = Vec::new();
    let mut total = 0;
    while total < MAX_BYTES && next_line(reader, &mut bytes)? {
        seen.write_all(&bytes)?;
        total += bytes.len();
        if bytes.len() == LONGEST_LINE && bytes.contains(&0) {
            break;
        }
        if let Some(found) = pieces(&String::from_utf8_lossy(&bytes)).find_map(&mut recognise) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}
