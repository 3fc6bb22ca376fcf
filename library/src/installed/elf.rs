//! The kernels of one ELF file for an AMD GPU.

use std::collections::{BTreeMap, BTreeSet};

use object::elf::{FileHeader64, SHT_DYNSYM, STT_FUNC, STT_LOOS, Sym64};
use object::read::elf::{FileHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian, ReadRef, SectionIndex};
use xxhash_rust::xxh3::Xxh3;

type Header = FileHeader64<LittleEndian>;
type Symbol = Sym64<LittleEndian>;

const ENDIAN: LittleEndian = LittleEndian;
/// What a kernel's name is followed by in that of its descriptor.
const DESCRIPTOR: &[u8] = b".kd";

/// The symbols that a loader can look up.
pub(super) struct Elf<'d, R: ReadRef<'d>> {
    data: R,
    sections: SectionTable<'d, Header, R>,
    defined: BTreeMap<&'d [u8], &'d Symbol>,
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the ELF file is damaged: {cause}")
}

impl<'d, R: ReadRef<'d>> Elf<'d, R> {
    pub fn parse(data: R) -> Result<Self, String> {
        let header = Header::parse(data).map_err(damaged)?;
        header.endian().map_err(damaged)?;
        let sections = header.sections(ENDIAN, data).map_err(damaged)?;
        let symbols = sections.symbols(ENDIAN, data, SHT_DYNSYM);
        let symbols = symbols.map_err(damaged)?;
        // A name may share its end with others, but not so often that reading them takes for ever.
        let mut allowance = data.len().unwrap_or_default().saturating_mul(2);
        let mut defined = BTreeMap::new();
        for symbol in symbols.iter().filter(|each| !each.is_undefined(ENDIAN)) {
            let name = symbols.symbol_name(ENDIAN, symbol).map_err(damaged)?;
            allowance = allowance
                .checked_sub(name.len() as u64)
                .ok_or_else(|| damaged("its symbols' names overlap"))?;
            defined.insert(name, symbol);
        }
        Ok(Self {
            data,
            sections,
            defined,
        })
    }

    pub fn kernels(&self) -> impl Iterator<Item = &'d [u8]> {
        self.defined.iter().filter_map(|(&name, symbol)| {
            // Before version 3 of code objects, a kernel had no descriptor but a type of its own.
            let is_old_kernel = symbol.st_type().0 == STT_LOOS;
            name.strip_suffix(DESCRIPTOR)
                .or(is_old_kernel.then_some(name))
        })
    }

    /// For each kernel, a number that changes with its code or its descriptor, but not with its place.
    pub fn digests(&self) -> Result<BTreeMap<String, u64>, String> {
        /// Where a descriptor says how far away the code is.
        const ENTRY_OFFSET: std::ops::Range<usize> = 16..24;
        let functions = self
            .defined
            .values()
            .filter(|each| each.st_type() == STT_FUNC);
        let starts: BTreeSet<_> = functions.map(|each| each.st_value(ENDIAN)).collect();
        let mut unclaimed = self.data.len().unwrap_or_default().saturating_mul(2);
        let mut digests = BTreeMap::new();
        for kernel in self.kernels() {
            let descriptor = self.bytes_of(&[kernel, DESCRIPTOR].concat(), &starts)?;
            let code = self.bytes_of(kernel, &starts)?;
            unclaimed = unclaimed
                .checked_sub((descriptor.len() + code.len()) as u64)
                .ok_or_else(|| damaged("its kernels overlap"))?;
            let mut hasher = Xxh3::new();
            hasher.update(descriptor.get(..ENTRY_OFFSET.start).unwrap_or_default());
            hasher.update(descriptor.get(ENTRY_OFFSET.end..).unwrap_or_default());
            hasher.update(without_padding(code));
            let name = String::from_utf8_lossy(kernel).into_owned();
            digests.insert(name, hasher.digest());
        }
        Ok(digests)
    }

    /// Assembly gives a function no size, so it reaches to the next of `starts`.
    fn bytes_of(&self, name: &[u8], starts: &BTreeSet<u64>) -> Result<&'d [u8], String> {
        let Some(symbol) = self.defined.get(name) else {
            return Ok(&[]);
        };
        let index = SectionIndex(symbol.st_shndx(ENDIAN).0.into());
        let section = self.sections.section(index).map_err(damaged)?;
        let bytes = section.data(ENDIAN, self.data).map_err(damaged)?;
        let start = symbol.st_value(ENDIAN);
        let next = starts.range(start.saturating_add(1)..).next();
        let size = match symbol.st_size(ENDIAN) {
            0 => next.map_or(u64::MAX, |next| next - start),
            size => size,
        };
        let offset = start.checked_sub(section.sh_addr(ENDIAN));
        let rest = offset.and_then(|offset| bytes.get(usize::try_from(offset).ok()?..));
        let rest = rest.ok_or_else(|| damaged("a symbol lies outside its section"))?;
        Ok(&rest[..size.min(rest.len() as u64) as usize])
    }
}

fn without_padding(code: &[u8]) -> &[u8] {
    const S_NOP: u32 = 0xbf80_0000;
    const S_CODE_END: u32 = 0xbf9f_0000;
    let is_padding = |word: &&[u8; 4]| [0, S_NOP, S_CODE_END].contains(&u32::from_le_bytes(**word));
    let padding = code.as_rchunks().1.iter().rev().take_while(is_padding);
    &code[..code.len() - 4 * padding.count()]
}
