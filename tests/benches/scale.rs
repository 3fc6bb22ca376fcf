//! How the time and memory of `lint` grow with its input, with every rule on.
//!
//! `cargo bench --bench scale` works on copies of the corpus, and needs 1.5 GB of temporary space.

use std::fs;
use std::path::PathBuf;

use gemmsmith_tests::{Sample, Sandbox, files_below, test_data};

const ROUNDS: usize = 5;
const PROGRAM: &str = env!("CARGO_BIN_EXE_gemmsmith");
const WHOLE: [&str; 4] = ["lint", "--check-all", "--jobs", "1"];

fn main() {
    let Some(data) = test_data() else { return };
    let sandbox = Sandbox::new(PROGRAM);
    sandbox.copy_in(&data.join("corpus/logic"), "logic");
    let files = files_below(&sandbox.path("logic"));
    let size = |file: &PathBuf| file.metadata().unwrap().len();
    let total: u64 = files.iter().map(size).sum();
    let near_a_megabyte = files
        .iter()
        .filter(|file| size(file) >= 1_000_000)
        .min_by_key(|file| size(file));
    let sample = fs::read_to_string(near_a_megabyte.unwrap()).unwrap();

    println!(
        "Median of {ROUNDS}\n\n| Input | MB | Seconds | MB/s | Peak MB |\n|---|--:|--:|--:|--:|"
    );
    let row = |input: &str, bytes: u64, sandbox: &Sandbox, arguments: &[&str], files: &str| {
        let summary = format!("Checked {files} file");
        let median = Sample::median((0..ROUNDS).map(|_| Sample::of(sandbox, arguments, &summary)));
        let (megabytes, seconds) = (bytes as f64 / 1e6, median.seconds);
        println!(
            "| {input} | {megabytes:.0} | {seconds:.2} | {:.0} | {} |",
            megabytes / seconds,
            median.peak()
        );
    };
    row("The corpus", total, &sandbox, &WHOLE, "1,506");

    let tenfold = Sandbox::new(PROGRAM);
    for (copy, file) in (0..10).flat_map(|copy| files.iter().map(move |file| (copy, file))) {
        let link = tenfold
            .path(copy.to_string())
            .join(file.strip_prefix(sandbox.path("")).unwrap());
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        fs::hard_link(file, link).unwrap();
    }
    row("Ten copies of it", 10 * total, &tenfold, &WHOLE, "15,060");

    for bytes in [20_000_000, 200_000_000] {
        let (alone, text) = (Sandbox::new(PROGRAM), enlarged(&sample, bytes));
        row(
            "One file",
            text.len() as u64,
            alone.write("large.yaml", &text),
            &WHOLE,
            "1",
        );
    }

    for command in [
        "init -q",
        "-c core.compression=1 add -A",
        "-c gc.auto=0 commit -q -m corpus",
    ] {
        sandbox.git(command).exits(0);
    }
    sandbox.write(near_a_megabyte.unwrap(), format!("{sample}# retuned\n"));
    sandbox.git("add -A").exits(0);
    let staged = ["lint", "--check-all", "--staged"];
    row(
        "One staged file, in a repository of the corpus",
        sample.len() as u64,
        &sandbox,
        &staged,
        "1",
    );
}

/// Logic of the list layout, with its solutions repeated until it has this many bytes.
fn enlarged(logic: &str, bytes: usize) -> String {
    let start = logic.find("\n- - ").unwrap() + 1;
    let end = start + logic[start..].find("\n- ").unwrap() + 1;
    let again = format!(" {}", &logic[start + 1..end]).repeat(bytes / (end - start));
    [&logic[..end], &again, &logic[end..]].concat()
}
