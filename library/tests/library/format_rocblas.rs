//! rocBLAS's records in the wire model.

use std::fs;
use std::path::Path;

use gemmsmith_library::wire::{Library, Wire};
use gemmsmith_library::{is_library, verify};
use gemmsmith_schema::FormatSet;
use gemmsmith_target::Family;
use gemmsmith_tests::{files_below, folder_from, test_data};

fn check_libraries_below(folder: &Path) {
    let mut paths = files_below(folder);
    paths.retain(|path| is_library(path));
    assert!(!paths.is_empty(), "{} has no libraries", folder.display());
    for path in paths {
        let (bytes, name) = (fs::read(&path).unwrap(), path.display());
        let library = Library::from_bytes(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(library.to_bytes() == bytes, "{name}");
        let own = FormatSet::of_family(Family::Tensile);
        assert_eq!(verify::formats(&bytes), own, "{name}");
        assert_eq!(verify::file(&path, &bytes, None).findings, [], "{name}");
    }
}

#[test]
fn golden_libraries_tell_their_format_and_pass_through_the_codecs_unchanged() {
    if let Some(data) = test_data() {
        check_libraries_below(&data.join("golden-rocblas"));
    }
}

#[test]
fn installed_libraries_tell_their_format_and_pass_through_the_codecs_unchanged() {
    if let Some(folder) = folder_from("GEMMSMITH_TEST_ROCBLAS") {
        check_libraries_below(&folder);
    }
}
