//! A file or a pipe of problems, as lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, bail};
use flate2::bufread::GzDecoder;
use gemmsmith_schema::yaml::unmarked;

/// Far longer than any line that describes a problem.
pub(crate) const LONGEST_LINE: usize = 1 << 20;
/// What has no line end in this many bytes is no text, and may never end.
const LONGEST_SKIPPED: usize = 64 << 20;
const BUFFER: usize = 128 << 10;

const GZIP: &[u8] = b"\x1f\x8b";
/// How the files start that are not read, and what to say of them.
const REFUSED: [(&[u8], &str); 6] = [
    (b"\xff\xfe", "is UTF-16; save it as UTF-8"),
    (b"\xfe\xff", "is UTF-16; save it as UTF-8"),
    (
        b"\x28\xb5\x2f\xfd",
        "is compressed; pipe it through zstdcat",
    ),
    (b"\xfd7zXZ", "is compressed; pipe it through xzcat"),
    (b"BZh9", "is compressed; pipe it through bzcat"),
    (
        b"PK\x03\x04",
        "is a zip archive or a spreadsheet; give the text in it",
    ),
];

/// Text that is read once, from its start.
pub struct Input<'p> {
    /// What messages call it.
    pub(crate) path: &'p Path,
    reader: Box<dyn BufRead>,
}

/// What [`Input::for_each_piece`] finds.
pub(crate) enum Piece<'t> {
    /// A line, and whether a line end follows it.
    Line { text: &'t str, is_ended: bool },
    /// Something that cannot be read, for this reason.
    Lost(&'static str),
}

impl<'p> Input<'p> {
    /// `-` is standard input. gzip is undone.
    pub fn open(path: &'p Path) -> anyhow::Result<Self> {
        let source: Box<dyn Read> = if path == "-" {
            Box::new(io::stdin().lock())
        } else {
            Box::new(File::open(path).with_context(|| unreadable(path))?)
        };
        let reader = Box::new(BufReader::with_capacity(BUFFER, source));
        let mut input = Self { path, reader };
        if input.head(GZIP.len()) == GZIP {
            let text = Members(GzDecoder::new(input.reader));
            input.reader = Box::new(BufReader::with_capacity(BUFFER, text));
        }
        let head = input.head(5);
        if let Some((_, cause)) = REFUSED.iter().find(|(start, _)| head.starts_with(start)) {
            bail!("{} {cause}", path.display());
        }
        Ok(input)
    }

    /// Up to `length` bytes of its start, which remain to be read. So does an error among them.
    pub(crate) fn head(&mut self, length: usize) -> Vec<u8> {
        let mut head = Vec::new();
        let mut rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        if let Err(error) = (&mut rest).take(length as u64).read_to_end(&mut head) {
            rest = Box::new(BufReader::new(Failed(Some(error))));
        }
        self.reader = Box::new(Cursor::new(head.clone()).chain(rest));
        head
    }

    /// Calls `visit` with each line's number and trimmed text, and puts the place before its errors.
    pub fn for_each_line(
        self,
        mut visit: impl FnMut(usize, &str) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let name = self.path.display();
        self.for_each_piece(|number, piece| {
            let visited = match piece {
                Piece::Line { text, .. } => visit(number, text.trim()),
                Piece::Lost(cause) => Err(anyhow::Error::msg(cause)),
            };
            visited.with_context(|| format!("{name}:{number}"))
        })
    }

    /// A lone carriage return ends a line too: progress bars leave them in logs.
    pub(crate) fn for_each_piece(
        mut self,
        mut visit: impl FnMut(usize, Piece<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut line = Unfinished::default();
        let mut number = 1;
        let mut follows_return = false;
        loop {
            let bytes = match self.reader.fill_buf() {
                Ok([]) => return line.finish(&[], false, |piece| visit(number, piece)),
                Ok(bytes) => bytes,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                // A job that is killed leaves such a file.
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    return visit(number, Piece::Lost("the compressed data ends early"));
                }
                Err(error) if error.kind() == io::ErrorKind::InvalidInput => {
                    return visit(
                        number,
                        Piece::Lost("the compressed data is damaged from here on"),
                    );
                }
                Err(error) => return Err(error).with_context(|| unreadable(self.path)),
            };
            let mut start = 0;
            for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
                let is_second_end = follows_return && start == end && line.length == 0;
                follows_return = bytes[end] == b'\r';
                if !is_second_end {
                    line.finish(&bytes[start..end], true, |piece| visit(number, piece))?;
                    number += 1;
                }
                start = end + 1;
            }
            line.extend(&bytes[start..]);
            if line.length > LONGEST_SKIPPED {
                let name = self.path.display();
                bail!("{name}:{number}: the line is longer than 1 MiB, and does not seem to end");
            }
            let length = bytes.len();
            self.reader.consume(length);
        }
    }
}

/// The members of a gzip file. Tapes and block devices leave zeros after them, which gzip passes over too.
struct Members(GzDecoder<Box<dyn BufRead>>);

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            let source = self.0.get_mut();
            let next = source.fill_buf()?;
            match next.iter().take_while(|&&byte| byte == 0).count() {
                _ if next.is_empty() => return Ok(0),
                0 => {
                    let rest = std::mem::replace(source, Box::new(io::empty()));
                    self.0 = GzDecoder::new(rest);
                }
                zeros => source.consume(zeros),
            }
        }
    }
}

/// Gives an error that was met while looking ahead.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// The start of a line that goes on in the next buffer.
#[derive(Default)]
struct Unfinished {
    bytes: Vec<u8>,
    length: usize,
}

impl Unfinished {
    fn extend(&mut self, bytes: &[u8]) {
        self.length += bytes.len();
        if self.length <= LONGEST_LINE {
            self.bytes.extend_from_slice(bytes);
        }
    }

    fn finish(
        &mut self,
        rest: &[u8],
        is_ended: bool,
        visit: impl FnOnce(Piece<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let length = self.length + rest.len();
        if length == 0 && !is_ended {
            return Ok(());
        }
        let mut bytes = rest;
        if self.length > 0 {
            self.extend(rest);
            bytes = &self.bytes;
        }
        // Files that were joined have a byte order mark at each seam.
        let line = |text| Piece::Line {
            text: unmarked(text),
            is_ended,
        };
        let lossy;
        let visited = visit(match str::from_utf8(bytes) {
            _ if length > LONGEST_LINE => Piece::Lost("the line is longer than 1 MiB"),
            Ok(text) => line(text),
            Err(_) => {
                lossy = String::from_utf8_lossy(bytes);
                line(&lossy)
            }
        });
        self.bytes.clear();
        self.length = 0;
        visited
    }
}
