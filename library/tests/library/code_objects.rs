//! Reading the kernels of code objects in each of their forms.

use std::path::Path;

use gemmsmith_library::installed::CodeObject;
use gemmsmith_tests::code_object::{bundle, elf};

use crate::fixture::compressed;

const ZLIB: u16 = 0;
const ZSTD: u16 = 1;

/// A compressed bundle whose header says that it unpacks to `size` bytes.
fn packed(version: u16, method: u16, plain: &[u8], size: u64) -> Vec<u8> {
    let stream = match method {
        ZLIB => compressed(plain),
        _ => zstd::bulk::compress(plain, 1).unwrap(),
    };
    let narrow = |number: u64| (number as u32).to_le_bytes().to_vec();
    let length = stream.len() as u64;
    let sizes = match version {
        1 => narrow(size),
        2 => [narrow(24 + length), narrow(size)].concat(),
        _ => [32 + length, size].map(u64::to_le_bytes).concat(),
    };
    let kind = [version, method].map(u16::to_le_bytes).concat();
    [b"CCOB".to_vec(), kind, sizes, vec![0; 8], stream].concat()
}

fn kernels(bytes: &[u8]) -> Result<String, String> {
    let code_object = CodeObject::parse(Path::new("a.co"), bytes).map_err(|error| error.message)?;
    Ok(Vec::from_iter(code_object.kernels()).join(" "))
}

fn two_chips() -> Vec<u8> {
    bundle(&[
        ("gfx90a:xnack-", elf(&[("a", 1), ("b", 2)])),
        ("gfx11-generic", elf(&[("c", 3)])),
    ])
}

#[test]
fn every_form_gives_its_kernels() {
    assert_eq!(kernels(&elf(&[("b", 1), ("a", 2)])).unwrap(), "a b");
    let plain = two_chips();
    assert_eq!(kernels(&plain).unwrap(), "a b c");
    for version in 1..=3 {
        for method in [ZLIB, ZSTD] {
            let bytes = packed(version, method, &plain, plain.len() as u64);
            assert_eq!(kernels(&bytes).unwrap(), "a b c", "{version} {method}");
        }
    }
}

#[test]
fn an_image_runs_on_its_own_chip_unless_it_is_generic() {
    let code_object = CodeObject::parse(Path::new("a.co"), &two_chips()).unwrap();
    let usable = |chip| Vec::from_iter(code_object.images.iter().map(|each| each.may_run_on(chip)));
    assert_eq!(usable("gfx90a"), [true, true]);
    assert_eq!(usable("gfx1100"), [false, true]);
}

#[test]
fn bombs_and_false_sizes_are_refused() {
    let zeros = vec![0; 32 << 20];
    let plain = two_chips();
    let mut overlapping = bundle(&[("gfx90a", elf(&[("a", 1)]))]);
    overlapping[24] = 0xff;
    overlapping[25] = 0xff;
    for (bytes, cause) in [
        (
            packed(2, ZSTD, &zeros, zeros.len() as u64),
            "more than the limit",
        ),
        (packed(3, ZSTD, &plain, u64::MAX), "more than the limit"),
        (packed(2, ZSTD, &zeros, 100), "cannot be unpacked"),
        (
            packed(2, ZLIB, &plain, 100),
            "does not unpack to its 100 bytes",
        ),
        (packed(2, ZSTD, &plain, 1 << 20), "does not unpack to its"),
        (packed(4, ZSTD, &plain, 100), "the version 4"),
        (packed(2, 7, &plain, 100), "the compression 7"),
        (overlapping, "limit of 4096 entries"),
    ] {
        let error = kernels(&bytes).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_cut_file_is_an_error_and_a_changed_byte_no_panic() {
    let plain = two_chips();
    for sound in [
        elf(&[("a", 1)]),
        packed(2, ZSTD, &plain, plain.len() as u64),
        plain,
    ] {
        let is_padding = |position: &usize| sound.len() > 4096 && (300..4096).contains(position);
        for position in (0..sound.len()).filter(|each| !is_padding(each)) {
            assert!(kernels(&sound[..position]).is_err(), "{position}");
            let mut changed = sound.clone();
            changed[position] = !changed[position];
            let _ = kernels(&changed);
        }
    }
}
