//! Compression, and the typed view of a file that may be compressed.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use gemmsmith_schema::wire::{Library, Wire};
use gemmsmith_schema::yaml::MAX_BYTES;

use super::indexed;
use super::name::is_compressed;
use crate::{Error, read_source};

/// Real libraries shrink 15 to 60 times; a run of one byte shrinks 1,000 times.
const MAX_RATIO: u64 = 256;
/// What may come out beyond that ratio, anywhere in a file.
const ALLOWANCE: u64 = 16 << 20;
const STEP: u64 = 1 << 20;

/// Reads a `.dat` or `.dat.zlib` of either format.
pub fn read_library(path: &Path) -> Result<Library, Error> {
    let bytes = read_source(path).map_err(|error| Error::about(path, error))?;
    decode_library(path, &bytes)
}

/// Decodes `bytes`, which are those of the `.dat` or `.dat.zlib` at `path`.
pub fn decode_library(path: &Path, bytes: &[u8]) -> Result<Library, Error> {
    let plain = unpack(path, bytes).map_err(|error| Error::about(path, error))?;
    Library::from_bytes(&plain).map_err(|error| Error::about(path, error))
}

/// The msgpack of a `.dat` or `.dat.zlib`, with its solutions in a plain list.
pub(crate) fn read_msgpack(path: &Path) -> Result<Vec<u8>, Error> {
    let read = || -> io::Result<_> {
        let bytes = read_source(path)?;
        Ok(match unpack(path, &bytes)? {
            Cow::Owned(plain) => plain,
            Cow::Borrowed(_) => bytes,
        })
    };
    read().map_err(|error| Error::about(path, error))
}

/// The msgpack in a file.
pub(crate) fn unpack<'b>(path: &Path, bytes: &'b [u8]) -> io::Result<Cow<'b, [u8]>> {
    let plain = if is_compressed(path) {
        Cow::Owned(inflate(bytes)?)
    } else {
        Cow::Borrowed(bytes)
    };
    Ok(indexed::to_list(&plain)
        .map_err(io::Error::other)?
        .map_or(plain, Cow::Owned))
}

pub(crate) fn deflate(plain: &[u8]) -> io::Result<Vec<u8>> {
    let mut packed = Vec::new();
    ZlibEncoder::new(plain, Compression::default()).read_to_end(&mut packed)?;
    Ok(packed)
}

pub(crate) fn inflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let (mut stream, mut plain) = (ZlibDecoder::new(bytes), Vec::new());
    let explain = |error: io::Error| match error.kind() {
        io::ErrorKind::OutOfMemory => error,
        _ => io::Error::other(format!("this is not a whole zlib stream: {error}")),
    };
    let mut allowance = ALLOWANCE;
    loop {
        plain.try_reserve(STEP as usize + 1)?;
        let before = stream.total_in();
        let step = stream
            .by_ref()
            .take(STEP)
            .read_to_end(&mut plain)
            .map_err(explain)?;
        if step == 0 {
            return Ok(plain);
        }
        let earned = MAX_RATIO * (stream.total_in() - before);
        allowance = (allowance + earned)
            .saturating_sub(step as u64)
            .min(ALLOWANCE);
        if plain.len() > MAX_BYTES || allowance == 0 {
            return Err(io::Error::other(format!(
                "the file unpacks to more than the limit of 2 GiB or {MAX_RATIO} times its size"
            )));
        }
    }
}
