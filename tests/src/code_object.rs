//! Small code objects: only what a reader of symbols looks at.

fn words(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|each| each.to_le_bytes()).collect()
}

/// Two numbers of 32 bits, as one of 64.
fn halves(low: usize, high: u64) -> u64 {
    low as u64 | high << 32
}

/// An ELF file with these kernels. Each has a name, and a byte that its code is made of.
pub fn elf(kernels: &[(&str, u8)]) -> Vec<u8> {
    const HEADER: usize = 64;
    const PART: usize = 64;
    const GLOBAL_OBJECT: u64 = 0x11;
    const GLOBAL_FUNCTION: u64 = 0x12;
    let mut text = Vec::new();
    let mut names = vec![0];
    let mut symbols = vec![0; 24];
    for &(name, code) in kernels {
        for (ending, kind, size, byte) in [
            (".kd", GLOBAL_OBJECT, PART, 0),
            ("", GLOBAL_FUNCTION, PART, code),
        ] {
            let in_first_section = kind | 1 << 16;
            let place = [text.len() as u64, size as u64];
            symbols.extend(words(&[
                halves(names.len(), in_first_section),
                place[0],
                place[1],
            ]));
            names.extend(format!("{name}{ending}\0").bytes());
            text.extend([byte; PART]);
        }
    }
    names.resize(names.len().next_multiple_of(8), 0);
    let mut contents = Vec::new();
    let mut sections = vec![0; 64];
    // Program bits, dynamic symbols and strings; the symbols link to the strings.
    for (kind, bytes) in [(1, text), (11, symbols), (3, names)] {
        let offset = (HEADER + contents.len()) as u64;
        sections.extend(words(&[
            halves(0, kind),
            0,
            0,
            offset,
            bytes.len() as u64,
            3,
            8,
            24,
        ]));
        contents.extend(bytes);
    }
    let mut header = b"\x7fELF\x02\x01\x01\x40\0\0\0\0\0\0\0\0\x03\0\xe0\0\x01\0\0\0".to_vec();
    header.extend(words(&[0, 0, (HEADER + contents.len()) as u64]));
    header.extend([0, 0, 64, 0, 0, 64, 4, 3].map(u16::to_le_bytes).concat());
    [header, contents, sections].concat()
}

/// An offload bundle of ELF files, each for an architecture, after an empty entry for the host.
pub fn bundle(images: &[(&str, Vec<u8>)]) -> Vec<u8> {
    const START: usize = 4096;
    let mut entries = vec![("host-x86_64-unknown-linux".to_owned(), &[][..])];
    for (architecture, image) in images {
        entries.push((format!("hipv4-amdgcn-amd-amdhsa--{architecture}"), image));
    }
    let mut header = b"__CLANG_OFFLOAD_BUNDLE__".to_vec();
    header.extend(words(&[entries.len() as u64]));
    let mut contents: Vec<u8> = Vec::new();
    for (target, image) in entries {
        let place = [START + contents.len(), image.len(), target.len()];
        header.extend(words(&place.map(|each| each as u64)));
        header.extend(target.bytes());
        contents.extend(image);
    }
    header.resize(START, 0);
    [header, contents].concat()
}
