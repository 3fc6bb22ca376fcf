//! How fast `lint` and `codegen` get through a folder of logic, against serde_yaml parsing it.
//!
//! `cargo bench --bench throughput -- [LOGIC_DIR [CUSTOM_KERNELS_DIR]]`; the default is the corpus.
//! The contenders take turns, so that a busy moment slows all of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use gemmsmith_tests::{Sample, Sandbox, files_below, test_data};

const ROUNDS: usize = 7;
const PROGRAM: &str = env!("CARGO_BIN_EXE_gemmsmith");

fn main() {
    let mut folders = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .map(|word| std::path::absolute(word).unwrap());
    let corpus = || {
        test_data().map(|data| {
            (
                data.join("corpus/logic"),
                Some(data.join("corpus/custom-kernels")),
            )
        })
    };
    let Some((logic, kernels)) = folders
        .next()
        .map(|logic| (logic, folders.next()))
        .or_else(corpus)
    else {
        return;
    };
    let mut files = files_below(&logic);
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "yaml")
    });
    let megabytes = files
        .iter()
        .map(|file| fs::read(file).unwrap().len() as f64 / 1e6)
        .sum::<f64>();

    let mut build = vec!["codegen", "--out", "out", "--runtime", "2024-10"];
    build.extend(
        kernels
            .iter()
            .flat_map(|folder| ["--custom-kernels", folder.to_str().unwrap()]),
    );
    let contenders: [(&str, &dyn Fn() -> Sample); 5] = [
        ("serde_yaml, into `Value`", &|| {
            parse_with_serde_yaml(&files)
        }),
        ("`lint --jobs 1`", &|| {
            run(&["lint", "--check-all", "--jobs", "1"], &logic, "Checked")
        }),
        ("`codegen --jobs 1`", &|| {
            run(&[&build[..], &["--jobs", "1"]].concat(), &logic, "Built")
        }),
        ("`lint`, all cores", &|| {
            run(&["lint", "--check-all"], &logic, "Checked")
        }),
        ("`codegen`, all cores", &|| run(&build, &logic, "Built")),
    ];
    let rounds: Vec<_> = (0..ROUNDS)
        .map(|_| contenders.map(|(_, measure)| measure()))
        .collect();
    let median = |contender: usize| Sample::median(rounds.iter().map(|round| round[contender]));
    println!(
        "{} files, {megabytes:.0} MB, median of {ROUNDS}\n",
        files.len()
    );
    println!("| | Seconds | MB/s | Against serde_yaml | Peak MB |\n|---|--:|--:|--:|--:|");
    for (index, (name, _)) in contenders.iter().enumerate() {
        let (seconds, peak) = (median(index).seconds, median(index).peak());
        println!(
            "| {name} | {seconds:.2} | {:.0} | {:.1} | {peak} |",
            megabytes / seconds,
            median(0).seconds / seconds
        );
    }
}

fn parse_with_serde_yaml(files: &[PathBuf]) -> Sample {
    let start = Instant::now();
    for file in files {
        let value: serde_yaml::Value = serde_yaml::from_slice(&fs::read(file).unwrap()).unwrap();
        assert!(!value.is_null());
    }
    Sample {
        seconds: start.elapsed().as_secs_f64(),
        peak_megabytes: None,
    }
}

/// The whole process is timed, in an empty folder, and must end with its summary.
fn run(arguments: &[&str], logic: &Path, summary: &str) -> Sample {
    let arguments = [arguments, &[logic.to_str().unwrap()]].concat();
    Sample::of(&Sandbox::new(PROGRAM), &arguments, summary)
}
