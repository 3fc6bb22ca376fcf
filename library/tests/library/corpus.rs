//! Every library that the corpus gives, in both formats.

use std::fs;

use crate::fixture::{V2024_10, V2026};

use gemmsmith_library::builder::{self, CustomKernels, Options};
use gemmsmith_library::verify;
use gemmsmith_library::wire::{Library, Wire};
use gemmsmith_schema::Format;
use gemmsmith_tests::{files_below, test_data};
use rayon::prelude::*;
use tempfile::TempDir;

fn assert_round_trip_and_verified(runtime: Format) {
    let Some(data) = test_data() else { return };
    let mut options = Options::new(runtime);
    options.custom_kernels =
        CustomKernels::from_files(files_below(&data.join("corpus/custom-kernels")));
    options.compress = false;
    let mut logic = files_below(&data.join("corpus/logic"));
    logic.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "yaml")
    });
    let (build, out) = (
        builder::build(&logic, &options, || {}).unwrap(),
        TempDir::new().unwrap(),
    );
    let check = |file: builder::LibraryFile<'_>| {
        let (path, mut bytes) = (out.path().join(file.folder()).join(file.name()), Vec::new());
        file.write(&mut bytes).unwrap();
        let mut solutions = 0;
        if !file.name().contains("_Mapping") {
            let library = Library::from_bytes(&bytes).unwrap();
            assert!(library.to_bytes() == bytes, "{}", file.name());
            solutions = library.solutions.len();
        }
        // The checks across files only look for a file whose summary they have.
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        (solutions, verify::file(&path, &bytes, None))
    };
    let (solutions, reports): (Vec<_>, Vec<_>) = build.files().into_par_iter().map(check).unzip();
    assert_eq!(solutions.iter().sum::<usize>(), 66_305);
    let (findings, summaries): (Vec<_>, Vec<_>) = reports
        .into_iter()
        .map(|report| (report.findings, report.summary))
        .unzip();
    let mut errors = [
        findings.concat(),
        verify::installation(&summaries, verify::Scope::default()),
    ]
    .concat();
    errors.retain(|finding| finding.effect.is_error());
    assert!(
        errors.is_empty(),
        "{} errors: {:#?}",
        errors.len(),
        &errors[..errors.len().min(5)]
    );
}

#[test]
fn libraries_of_2024_10_encode_as_they_decode_and_pass_verify() {
    assert_round_trip_and_verified(V2024_10);
}

#[test]
fn libraries_of_2026_encode_as_they_decode_and_pass_verify() {
    assert_round_trip_and_verified(V2026);
}
