//! Writing, comparing and reading back a file's content without holding it in memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, IntoInnerError, Read, Seek, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::installed::name::is_compressed;

/// The compressor's bytes depend on the size of the pieces that it is given.
const BUFFER_BYTES: usize = 1 << 18;

/// Writes the content, the same each time.
pub(super) type Produce<'p> = &'p dyn Fn(&mut dyn Write) -> io::Result<()>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Checksum(u64);

impl Checksum {
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_64(bytes))
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Self::of_reader(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?))
    }

    fn of_reader(mut reader: BufReader<impl Read>) -> io::Result<Self> {
        let mut sink = Summing(io::sink(), Xxh3Default::new());
        io::copy(&mut reader, &mut sink)?;
        Ok(Self(sink.1.digest()))
    }
}

/// Sums what passes through it.
struct Summing<W>(W, Xxh3Default);

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.0.write(bytes)?;
        self.1.update(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes the content for `path` into `file`, and reads it again.
pub(super) fn fill(mut file: &File, path: &Path, produce: Produce<'_>) -> io::Result<Checksum> {
    let written = if is_compressed(path) {
        let mut encoder = ZlibEncoder::new(file, Compression::default());
        let written = write_through(&mut encoder, produce)?;
        encoder.finish()?;
        written
    } else {
        write_through(&mut file, produce)?
    };
    file.rewind()?;
    if Checksum::of_reader(unpacked(file, path))? != written {
        return Err(io::Error::other(
            "what was read back is not what was written",
        ));
    }
    Ok(written)
}

fn write_through(sink: &mut dyn Write, produce: Produce<'_>) -> io::Result<Checksum> {
    let mut sink = BufWriter::with_capacity(BUFFER_BYTES, Summing(sink, Xxh3Default::new()));
    produce(&mut sink)?;
    let sink = sink.into_inner().map_err(IntoInnerError::into_error)?;
    Ok(Checksum(sink.1.digest()))
}

fn unpacked<'f>(file: &'f File, path: &Path) -> BufReader<Box<dyn Read + 'f>> {
    let plain: Box<dyn Read> = if is_compressed(path) {
        Box::new(ZlibDecoder::new(file))
    } else {
        Box::new(file)
    };
    BufReader::with_capacity(BUFFER_BYTES, plain)
}

/// Whether the file has this content already. A compressed one is compared by what it holds.
pub(super) fn is_current(path: &Path, produce: Produce<'_>) -> bool {
    let compare = || {
        let stored = File::open(path)?;
        let mut existing = Comparison(unpacked(&stored, path));
        produce(&mut existing)?;
        existing.0.fill_buf().map(<[u8]>::is_empty)
    };
    path.is_file() && compare().unwrap_or(false)
}

/// A sink that fails at the first byte that an existing file does not have.
struct Comparison<R>(BufReader<R>);

impl<R: Read> Write for Comparison<R> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let existing = self.0.fill_buf()?;
        let length = existing.len().min(bytes.len());
        if existing[..length] != bytes[..length] {
            return Ok(0);
        }
        self.0.consume(length);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
