//! How long `explain` takes on logs of a million calls, and how much memory.
//!
//! `cargo bench --bench explain` asks the installed hipBLASLt of `GEMMSMITH_TEST_HIPBLASLT` about an MI210, and needs
//! 600 MB of temporary space.

use std::fs::File;
use std::io::{BufWriter, Write};

use gemmsmith_tests::{Sample, Sandbox, folder_from};

const ROUNDS: usize = 5;
const CALLS: usize = 1_000_000;
/// The M and K of Llama-3-8B's linear layers.
const LAYERS: [[usize; 2]; 5] = [
    [6144, 4096],
    [4096, 4096],
    [28672, 4096],
    [4096, 14336],
    [128_256, 4096],
];

fn main() {
    let Some(library) = folder_from("GEMMSMITH_TEST_HIPBLASLT") else {
        return;
    };
    let library = std::path::absolute(library).unwrap();
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_gemmsmith"));
    let mut arguments = vec!["explain", library.to_str().unwrap()];
    arguments.extend("--gpu MI210 --problems app.log --jobs 1".split(' '));
    println!(
        "Median of {ROUNDS}\n\n| Distinct problems | MB | Seconds | Peak MB |\n|--:|--:|--:|--:|"
    );
    for distinct in [35, 5000, 20_000, 50_000] {
        let mut log = BufWriter::new(File::create(sandbox.path("app.log")).unwrap());
        for call in 0..CALLS {
            // A prime stride visits all problems, and none twice in a row.
            let problem = call * 7919 % distinct;
            let line = logged(LAYERS[problem % LAYERS.len()], problem / LAYERS.len() + 1);
            writeln!(log, "{:.6} [rank{}]: {line}", call as f64 / 997.0, call % 8).unwrap();
        }
        let megabytes = log.into_inner().unwrap().metadata().unwrap().len() / 1_000_000;
        let summary = "1,000,000 calls";
        let median = Sample::median((0..ROUNDS).map(|_| Sample::of(&sandbox, &arguments, summary)));
        let (seconds, peak) = (median.seconds, median.peak());
        println!("| {distinct} | {megabytes} | {seconds:.2} | {peak} |");
    }
}

/// With the flags that hipBLASLt 7.1 logs.
fn logged([m, k]: [usize; 2], n: usize) -> String {
    let [a, b, c] = [m * k, n * k, m * n];
    format!(
        "hipblaslt-bench --api_method c -m {m} -n {n} -k {k} --lda {k} --ldb {k} --ldc {m} --ldd {m} \
         --stride_a {a} --stride_b {b} --stride_c {c} --stride_d {c} --alpha 1.000000 --beta 0.000000 \
         --transA T --transB N --batch_count 1 --scaleA 0 --scaleB 0 --a_type bf16_r --b_type bf16_r \
         --c_type bf16_r --d_type bf16_r --scale_type f32_r --bias_type f32_r --compute_type f32_r \
         --algo_method index --solution_index 66755 --activation_type none --any_stride --rotating 0 \
         --cold_iters 0 --iters 0"
    )
}
