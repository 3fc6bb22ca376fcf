//! Finding the files of a library, and reading and writing them without loss.

use std::fs;
use std::path::{Path, PathBuf};

use gemmsmith_library::catalog::Catalog;
use gemmsmith_library::installed::{Draft, File, Installation, Kind, Part, name};
use gemmsmith_library::select::Selector;
use gemmsmith_library::wire::{MatchingRow, Wire};
use gemmsmith_library::{decode_library, is_library};
use gemmsmith_schema::Format;
use gemmsmith_schema::msgpack::Token;
use gemmsmith_tests::{files_below, folder_from};
use tempfile::TempDir;

use crate::fixture::{self, Logic, compressed};
use crate::value::Value;

const NAME: &str = "TensileLibrary.dat";

/// Nothing in it has its shortest form, and it has what no builder writes.
const ODD: &[&[u8]] = &[
    b"\xdf\x00\x00\x00\x05",
    b"\xd9\x07version\xda\x00\x014",
    b"\xa9solutions\xdc\x00\x02",
    b"\xde\x00\x03\xa5index\xcd\x00\x07\xa4name\xdb\x00\x00\x00\x02\xff\xfe\xa3new\xca\x3f\x80\x00\x00",
    b"\x83\xa5index\xd3\x00\x00\x00\x00\x00\x00\x00\x08\xa1k\xc4\x02\x00\x01\xa1k\xd4\x05\x09",
    b"\xa7library\x82\xa4type\xa8Matching\xa5table\xdd\x00\x00\x00\x01",
    b"\x83\xa3key\x94\xcc\x01\xd0\x02\x03\x04\xa5index\x07\xa5speed\xcb\x7f\xf8\x00\x00\x00\x00\x00\x01",
    b"\x05\xc0",
    b"\x91\x90\x80",
    b"after the root",
];

fn open_all(part: &mut Part<'_>) {
    if let Some(items) = part.items_mut() {
        items.iter_mut().for_each(open_all);
    } else if let Some(entries) = part.entries_mut() {
        for (key, value) in entries {
            open_all(key);
            open_all(value);
        }
    } else {
        let token = part.value().unwrap().token();
        assert!(!matches!(token, Token::List(_) | Token::Map(_)));
    }
}

/// Takes the file apart down to its scalars, with the solutions from their ranges, and puts it together.
fn rewritten(file: &File<'_>) -> Vec<u8> {
    let mut draft = Draft::of(file);
    if file.kind() == Kind::Library {
        let solutions = file.solutions().map(Part::from).collect();
        draft.set_solutions(solutions).unwrap();
    }
    open_all(&mut draft.root);
    draft.to_bytes().unwrap()
}

fn check_installation(variable: &str) {
    let Some(folder) = folder_from(variable) else {
        return;
    };
    let mut paths = files_below(&folder);
    paths.retain(|path| is_library(path));
    assert!(!paths.is_empty(), "{variable} has no libraries");
    for path in paths {
        let bytes = fs::read(&path).unwrap();
        let file = File::parse(&path, &bytes).unwrap();
        assert!(rewritten(&file) == bytes, "{}", path.display());
        let code_objects = Installation::around(&path).code_objects(name::stem(&path));
        let has_kernels = file.solutions().len() > 0;
        assert_eq!(!code_objects.is_empty(), has_kernels, "{}", path.display());
    }
}

#[test]
fn every_file_of_hipblaslt_is_written_as_it_was_read() {
    check_installation("GEMMSMITH_TEST_HIPBLASLT");
}

#[test]
fn every_file_of_rocblas_is_written_as_it_was_read() {
    check_installation("GEMMSMITH_TEST_ROCBLAS");
}

#[test]
fn odd_encodings_are_written_as_they_were_read() {
    let plain = ODD.concat();
    let mut stored = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    std::io::Write::write_all(&mut stored, &plain).unwrap();
    let stored = stored.finish().unwrap();
    for (name, bytes) in [(NAME, plain), ("TensileLibrary.dat.zlib", stored)] {
        let file = File::parse(Path::new(name), &bytes).unwrap();
        let solutions: Vec<_> = file.solutions().map(|each| each.bytes()).collect();
        assert_eq!(solutions, ODD[3..5]);
        assert_eq!(rewritten(&file), bytes);
    }
}

#[test]
fn an_edit_changes_only_its_own_bytes() {
    let row = MatchingRow {
        key: vec![8, 8, 1, 8],
        index: 7,
        speed: None,
    };
    let added = row.to_bytes();
    let mut expected = ODD.to_vec();
    expected[2] = b"\xa9solutions\x91";
    expected[4] = b"";
    expected[5] = b"\xa7library\x82\xa4type\xa8Matching\xa5table\x92";
    expected.insert(7, &added);
    let plain = ODD.concat();
    for (name, bytes) in [
        ("TensileLibrary.dat.zlib", compressed(&plain)),
        (NAME, plain),
    ] {
        let file = File::parse(Path::new(name), &bytes).unwrap();
        let mut draft = Draft::of(&file);
        draft.set_solutions(vec![file.solution(0).into()]).unwrap();
        let table = draft.root.get_mut("library").unwrap().get_mut("table");
        table.unwrap().items_mut().unwrap().push(Part::new(&row));
        let written = File::parse(Path::new(name), draft.to_bytes().unwrap()).unwrap();
        assert_eq!(
            written.root().bytes(),
            expected[..expected.len() - 1].concat()
        );
    }
}

#[test]
fn a_blob_of_solutions_stays_one() {
    let indexed = |table: &[u8], blob: &[u8]| {
        [
            b"\x84\xaeformat_version\x02\xafsolutions_index",
            table,
            b"\xaesolutions_blob\xc4",
            &[blob.len() as u8],
            blob,
            b"\xa7library\x80",
        ]
        .concat()
    };
    let bytes = indexed(
        b"\x96\x03\x00\x08\x04\x08\x08",
        b"\x81\xa5index\x03\x81\xa5index\x04",
    );
    let file = File::parse(Path::new(NAME), &bytes).unwrap();
    assert_eq!(rewritten(&file), bytes);
    let mut draft = Draft::of(&file);
    draft.set_solutions(vec![file.solution(1).into()]).unwrap();
    assert_eq!(
        draft.to_bytes().unwrap(),
        indexed(b"\x93\x04\x00\x08", b"\x81\xa5index\x04")
    );
}

#[test]
fn a_file_tells_its_kind() {
    let mapping = Value::Map(vec![(Value::Int(0), "child".into())]).bytes();
    let kind =
        |name: &str, bytes: &[u8]| File::parse(Path::new(name), bytes).map(|file| file.kind());
    assert_eq!(kind("any.dat", &ODD.concat()), Ok(Kind::Library));
    assert_eq!(
        kind("TensileLiteLibrary_lazy_Mapping.dat", &mapping),
        Ok(Kind::Mapping)
    );
    assert_eq!(kind("hipblasltExtOpLibrary.dat", &mapping), Ok(Kind::Other));
    let refusal = kind(NAME, &mapping).unwrap_err();
    assert_eq!(refusal.message, "the key `solutions` is missing");
}

#[test]
fn damaged_files_are_refused_within_the_limits() {
    let library = |solutions: &[u8]| [b"\x82\xa7library\x80\xa9solutions", solutions].concat();
    let countless = [&b"\xdd\x00\x40\x00\x01"[..], &vec![0x80; 0x40_0001]].concat();
    for (name, bytes, cause) in [
        (NAME, library(b"\xdd\xff\xff\xff\xff"), "ends early"),
        (NAME, library(b"\x91\xdb\xff\xff\xff\xff"), "ends early"),
        (NAME, library(b"\x91\xc1"), "not msgpack"),
        (NAME, library(b"\x01"), "an int where a list is wanted"),
        (NAME, library(&[0x91; 100_000]), "deeper than the limit"),
        (NAME, library(&countless), "more than the limit"),
        (
            "TensileLibrary.dat.zlib",
            compressed(&vec![0; 32 << 20]),
            "more than the limit",
        ),
    ] {
        let refusal = File::parse(Path::new(name), &bytes).err().unwrap();
        assert!(refusal.message.contains(cause), "{refusal}");
        assert!(decode_library(Path::new(name), &bytes).is_err());
    }
}

#[test]
fn a_small_file_cannot_make_a_catalog_huge() {
    let map = |entries: Vec<(&str, Value)>| {
        Value::Map(
            entries
                .into_iter()
                .map(|(key, value)| (key.into(), value))
                .collect(),
        )
    };
    let below = |step: String, node| map(vec![("map", map(vec![(&step, node)]))]);
    let leaves = Value::Map(vec![("".into(), map(Vec::new())); 10_000]);
    let solution = |key: &str, value| vec![map(vec![("index", Value::Int(0)), (key, value)])];
    let catalog = |solutions, tree| {
        let bytes = map(vec![
            ("solutions", Value::List(solutions)),
            ("library", tree),
        ])
        .bytes();
        Catalog::read(Path::new(NAME), &bytes, None, |catalog| {
            catalog.parameters(0).to_json().len()
        })
    };
    for (solutions, tree) in [
        (
            solution("a", Value::Binary(vec![0; 1 << 20])),
            map(Vec::new()),
        ),
        (Vec::new(), below("a".repeat(9000), map(Vec::new()))),
        (
            Vec::new(),
            below("a".repeat(8000), map(vec![("map", leaves)])),
        ),
    ] {
        assert!(
            catalog(solutions, tree)
                .unwrap_err()
                .message
                .contains("the limit")
        );
    }
    let inner = map(vec![("x", Value::Int(1)), ("y", Value::Int(2))]);
    assert_eq!(
        catalog(solution("a", inner.clone()), map(Vec::new())),
        Ok(Some(2))
    );
    assert_eq!(
        catalog(solution(&"a".repeat(1000), inner), map(Vec::new())),
        Ok(Some(1))
    );
}

#[test]
fn a_compressed_library_tells_its_format_as_a_plain_one_does() {
    for format in [Format::OLDEST, Format::NEWEST] {
        let logic = Logic {
            header: "ArchitectureName: gfx942",
            ..Logic::default()
        };
        let files = fixture::files(&[logic], format);
        let names: Vec<_> = files
            .iter()
            .map(|(path, _)| path.with_added_extension("zlib"))
            .collect();
        let read = move |position: usize| Ok(compressed(&files[position].1).into());
        let selector = Selector::of(&Installation::listed(Path::new(""), names, read), "gfx942");
        let selector = selector.unwrap().unwrap();
        assert_eq!(selector.runtime(), format);
        assert_eq!(selector.solutions().unwrap().len(), 1);
    }
}

#[test]
fn files_have_the_same_bytes_only_to_their_ends() {
    let folder = TempDir::new().unwrap();
    let installation = Installation::at(folder.path());
    let [first, second] = ["a", "b"].map(|name| folder.path().join(name));
    let bytes = vec![1; 1 << 17];
    fs::write(&first, &bytes).unwrap();
    for (ending, is_same) in [
        (&[1][..], true),
        (&[], false),
        (&[2], false),
        (&[1, 1], false),
    ] {
        fs::write(&second, [&bytes[1..], ending].concat()).unwrap();
        assert_eq!(
            installation.has_same_bytes(&first, &installation, &second),
            Ok(is_same)
        );
    }
}

#[test]
fn files_are_found_as_the_runtime_finds_them() {
    let folder = TempDir::new().unwrap();
    let names = [
        "TensileLibrary.dat",
        "TensileLibrary_gfx90a.dat",
        "TensileLibrary_gfx942.dat",
        "TensileLibrary_lazy_gfx942.dat",
        "TensileLiteLibrary_lazy_Mapping.dat",
        "gfx950/TensileLibrary_lazy_gfx950.dat",
        "gfx950/TensileLibrary_lazy_gfx950.dat.zlib",
        "gfx950/TensileLiteLibrary_lazy_gfx950_Mapping.dat.zlib",
        "gfx950/child.dat",
        "gfx950/child.co",
        "gfx950/child-xnack+.hsaco",
        "gfx950/children.co",
        "gfx1250v0/TensileLibrary_lazy_gfx1250.dat",
    ];
    let paths = names.map(|name| folder.path().join(name));
    for (position, path) in paths.iter().enumerate() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, [position as u8]).unwrap();
    }
    let listed = Installation::listed(folder.path(), names, |position| {
        Ok(vec![position as u8].into())
    });
    for installation in [Installation::at(folder.path()), listed] {
        let found = |path: Option<PathBuf>| {
            names[usize::from(installation.read(&path.unwrap()).unwrap()[0])]
        };
        for (target, position) in [
            ("gfx908", 0),
            ("gfx90a", 1),
            ("gfx942", 3),
            ("gfx950", 6),
            ("gfx1250v0", 12),
        ] {
            assert_eq!(found(installation.master(target)), names[position]);
        }
        let master = &paths[6];
        let own = installation.beside(master);
        assert_eq!(found(installation.mapping("gfx942")), names[4]);
        assert_eq!(found(own.mapping("gfx950")), names[7]);
        assert_eq!(found(installation.child(master, "child").ok()), names[8]);
        assert_eq!(
            own.code_objects("child"),
            [paths[10].clone(), paths[9].clone()]
        );
        assert!(installation.child(master, "children").is_err());
        assert!(installation.child(master, "../TensileLibrary").is_err());
    }
}
