//! The kernels in a `.co` or `.hsaco`: an ELF file, one of clang's offload bundles of such files, or
//! a compressed bundle.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use flate2::bufread::ZlibDecoder;
use gemmsmith_target::name;
use object::{ReadCache, ReadRef};

use super::Installation;
use super::elf::Elf;
use crate::Error;

const ELF: &[u8] = b"\x7fELF";
const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED: &[u8] = b"CCOB";

/// The largest of ROCm 7.1's for RDNA and gfx90a unpacks to 171 MB.
const MAX_UNPACKED: u64 = 4 << 30;
/// Real bundles shrink up to 67 times; a run of one byte shrinks 30,000 times.
const MAX_RATIO: u64 = 512;
/// What may come out beyond that ratio.
const ALLOWANCE: u64 = 16 << 20;
const MAX_IMAGES: u64 = 4096;
const MAX_TARGET_BYTES: u64 = 4096;

/// What a file of machine code holds.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct CodeObject {
    /// Its ELF files for devices.
    pub images: Vec<Image>,
}

/// The code for one target.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Image {
    /// What its bundle calls it, as in `hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-`. A bare ELF file has none.
    pub target: Option<String>,
    /// The names of its kernels, as solutions give them.
    pub kernels: BTreeSet<String>,
    /// Those of their code, if it was read.
    #[serde(skip)]
    pub(crate) digests: BTreeMap<String, u64>,
}

/// How much of an image is read.
#[derive(Clone, Copy)]
enum Depth {
    Names,
    Code,
}

impl CodeObject {
    /// What a file of machine code is, by its first bytes.
    pub fn describe(bytes: &[u8]) -> Option<&'static str> {
        let kinds = [
            (ELF, "a code object or another ELF file"),
            (BUNDLE, "a bundle of code objects"),
            (COMPRESSED, "a compressed bundle of code objects"),
        ];
        let found = kinds.iter().find(|(magic, _)| bytes.starts_with(magic));
        found.map(|&(_, description)| description)
    }

    /// Reads `bytes`, which are those of the file at `path`.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        Self::parse_to(Depth::Names, path, bytes)
    }

    /// As [`Self::parse`], and reads the code too.
    pub(crate) fn with_digests(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        Self::parse_to(Depth::Code, path, bytes)
    }

    fn parse_to(depth: Depth, path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        let parsed = CodeObjectReader::default().parse(Cursor::new(bytes), depth);
        parsed.map_err(|cause| match Self::describe(bytes) {
            Some(what) => Error::about(path, format!("this is {what}, but {cause}")),
            None => Error::about(path, cause),
        })
    }

    /// The kernels of all its images.
    pub fn kernels(&self) -> BTreeSet<&str> {
        let names = self.images.iter().flat_map(|image| &image.kernels);
        names.map(String::as_str).collect()
    }
}

impl Image {
    /// Whether its bundle could hand it to a device of `architecture`.
    pub fn may_run_on(&self, architecture: &str) -> bool {
        let own = self.target.as_deref().and_then(name::in_triple);
        // A target that is no chip, as a generic one, runs on several.
        own.filter(|own| name::isa(own).is_some())
            .is_none_or(|own| name::isa(own) == name::isa(architecture))
    }
}

/// Reads code objects one after another. Of a plain file it reads only the tables of symbols. A
/// compressed one is unpacked whole, into memory that is kept for the next.
#[derive(Default)]
pub struct CodeObjectReader {
    unpacked: Vec<u8>,
}

impl CodeObjectReader {
    /// Reads a file that was found in `installation`.
    pub fn read(&mut self, installation: &Installation, file: &Path) -> Result<CodeObject, Error> {
        self.parse(installation.open(file)?, Depth::Names)
            .map_err(|cause| Error::about(file, cause))
    }

    fn parse(&mut self, source: impl Read + Seek, depth: Depth) -> Result<CodeObject, String> {
        let file = ReadCache::new(source);
        if !starts_with(&file, COMPRESSED) {
            return plain(&file, depth);
        }
        unpack(&file, &mut self.unpacked)?;
        plain(&ReadCache::new(Cursor::new(&self.unpacked)), depth)
    }
}

fn starts_with<'d>(data: impl ReadRef<'d>, magic: &[u8]) -> bool {
    data.read_bytes_at(0, magic.len() as u64) == Ok(magic)
}

/// The fields of a header, one after another.
struct Fields<R> {
    data: R,
    offset: u64,
}

impl<'d, R: ReadRef<'d>> Fields<R> {
    fn after(magic: &[u8], data: R) -> Self {
        let offset = magic.len() as u64;
        Self { data, offset }
    }

    fn bytes(&mut self, length: u64) -> Result<&'d [u8], String> {
        let bytes = self.data.read_bytes(&mut self.offset, length);
        bytes.map_err(|()| "the bundle ends early".into())
    }

    /// A little-endian number of so many bytes.
    fn number(&mut self, width: u64) -> Result<u64, String> {
        let bytes = self.bytes(width)?.iter().rev();
        Ok(bytes.fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

fn unpack<'d>(file: impl ReadRef<'d>, unpacked: &mut Vec<u8>) -> Result<(), String> {
    const ZLIB: u64 = 0;
    const ZSTD: u64 = 1;
    const HASH_BYTES: u64 = 8;
    let mut fields = Fields::after(COMPRESSED, file);
    let version = fields.number(2)?;
    let method = fields.number(2)?;
    let (end, size) = match version {
        1 => (file.len().unwrap_or_default(), fields.number(4)?),
        2 => (fields.number(4)?, fields.number(4)?),
        3 => (fields.number(8)?, fields.number(8)?),
        _ => return Err(format!("no known bundle has the version {version}")),
    };
    fields.bytes(HASH_BYTES)?;
    let packed_size = end.saturating_sub(fields.offset);
    let allowed = packed_size
        .saturating_mul(MAX_RATIO)
        .saturating_add(ALLOWANCE);
    if size.max(packed_size) > MAX_UNPACKED || size > allowed {
        return Err(format!(
            "the bundle unpacks to more than the limit of 4 GiB or {MAX_RATIO} times its size"
        ));
    }
    let packed = fields.bytes(packed_size)?;
    unpacked.clear();
    let room = usize::try_from(size + 1).unwrap_or(usize::MAX);
    unpacked
        .try_reserve_exact(room)
        .map_err(|error| error.to_string())?;
    let written = match method {
        ZLIB => ZlibDecoder::new(packed)
            .take(size + 1)
            .read_to_end(unpacked),
        // It fills no more than the room that there is.
        ZSTD => zstd::bulk::Decompressor::new()
            .and_then(|mut zstd| zstd.decompress_to_buffer(packed, unpacked)),
        _ => return Err(format!("no known bundle has the compression {method}")),
    };
    match written {
        Ok(written) if written as u64 == size => Ok(()),
        Ok(_) => Err(format!("the bundle does not unpack to its {size} bytes")),
        Err(error) => Err(format!("the bundle cannot be unpacked: {error}")),
    }
}

fn plain<R: Read + Seek>(file: &ReadCache<R>, depth: Depth) -> Result<CodeObject, String> {
    let images = if starts_with(file, BUNDLE) {
        bundled(file, depth)?
    } else {
        vec![image(file, None, depth)?]
    };
    Ok(CodeObject { images })
}

fn bundled<R: Read + Seek>(file: &ReadCache<R>, depth: Depth) -> Result<Vec<Image>, String> {
    let mut fields = Fields::after(BUNDLE, file);
    let count = fields.number(8)?;
    if count > MAX_IMAGES {
        return Err(format!(
            "the bundle has more than the limit of {MAX_IMAGES} entries"
        ));
    }
    let length = file.len().unwrap_or_default();
    // Entries that overlap would have the same bytes read again and again.
    let mut unclaimed = length;
    let mut images = Vec::new();
    for _ in 0..count {
        let offset = fields.number(8)?;
        let size = fields.number(8)?;
        let target_size = fields.number(8)?;
        if target_size > MAX_TARGET_BYTES {
            return Err("a target's name in the bundle is too long".into());
        }
        let target = String::from_utf8_lossy(fields.bytes(target_size)?);
        if size == 0 || target.starts_with("host-") {
            continue;
        }
        if size > unclaimed || offset > length - size {
            return Err(format!("the entry {target:?} does not fit the bundle"));
        }
        unclaimed -= size;
        images.push(image(
            file.range(offset, size),
            Some(target.into_owned()),
            depth,
        )?);
    }
    Ok(images)
}

fn image<'d>(
    data: impl ReadRef<'d>,
    target: Option<String>,
    depth: Depth,
) -> Result<Image, String> {
    if !starts_with(data, ELF) {
        return Err("this is neither an ELF file nor a bundle of such".into());
    }
    let elf = Elf::parse(data)?;
    let names = elf.kernels().map(String::from_utf8_lossy);
    Ok(Image {
        target,
        kernels: names.map(String::from).collect(),
        digests: match depth {
            Depth::Names => BTreeMap::new(),
            Depth::Code => elf.digests()?,
        },
    })
}
