//! The default build finds HIP at run time.

#![cfg(not(feature = "hip"))]

#[path = "../../kernels-sys/tests/stand_in/mod.rs"]
mod stand_in;

use std::io::Write;
use std::path::Path;

use gemmsmith_kernels_sys::{Breadth, DataType, Kernel, Tiling};
use gemmsmith_tests::Run;
use serde_json::Value;

use crate::sandbox;

/// Neither operand is aligned, so both are repacked.
const BENCH: &str = "bench --backend hip -m 67 -n 5 -k 71 -r f32_r -i 1 -j 0 --format json";

#[test]
fn a_verified_gemm_runs_on_the_runtime_in_rocm_path() {
    let sandbox = sandbox();
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels-sys");
    let tilings = Tiling::candidates(stand_in::arch(), DataType::F32, Breadth::Basic);
    let gemms = tilings.into_iter().map(|tiling| Kernel::Gemm(tiling, None));
    let kernels: Vec<_> = gemms.chain([Kernel::Repack]).collect();
    let mut library = sandbox.path("rocm/lib/stand_in.so");
    if !stand_in::build(&sources, &library, "stand_in.so", &kernels) {
        return;
    }
    let bench = |variable: &str| {
        let mut command = sandbox.gemmsmith();
        command.args(BENCH.split(' ')).env_remove("ROCM_PATH");
        command.env(variable, sandbox.path("rocm"));
        command
    };
    for (variable, major) in [("ROCM_PATH", 5), ("HIP_PATH", 6), ("ROCM_PATH", 7)] {
        let renamed = library.with_file_name(format!("libamdhip64.so.{major}"));
        std::fs::rename(&library, &renamed).unwrap();
        library = renamed;

        let run = Run::of(bench(variable).env(stand_in::KERNELS, sandbox.path("rocm/lib")));
        let run = run.exits(0).says("Stand-in (gfx942, 304 compute units)");
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        // A result that fails verification is not timed.
        assert!(
            report["benchmarks"][0]["real_time"].as_f64().unwrap() > 0.0,
            "{report}"
        );
    }
    sandbox.write("a.yaml", crate::fixtures::LOGIC);
    let mut select = sandbox.gemmsmith();
    select
        .args(["select", "a.yaml"])
        .env("ROCM_PATH", sandbox.path("rocm"));
    Run::of(select.env(stand_in::KERNELS, sandbox.path("rocm/lib")))
        .exits(0)
        .says("Stand-in: --arch gfx942 --cus 304");
    Run::of(&mut bench("ROCM_PATH"))
        .exits(2)
        .says("no AMD GPU is usable")
        .says("rocminfo");
}

#[test]
fn without_a_runtime_that_loads_it_says_what_to_install() {
    if Path::new("/opt/rocm").exists() {
        let _ = writeln!(
            std::io::stderr(),
            "SKIPPED a test of HIP: /opt/rocm cannot be hidden"
        );
        return;
    }
    // These hide any that is installed.
    let sandbox = sandbox();
    for ending in [".7", ".6", ".5", ""] {
        sandbox.write(format!("lib/libamdhip64.so{ending}"), "");
    }
    let mut command = sandbox.gemmsmith();
    command
        .args(BENCH.split(' '))
        .env("LD_LIBRARY_PATH", sandbox.path("lib"));
    Run::of(command.env_remove("ROCM_PATH").env_remove("HIP_PATH"))
        .exits(2)
        .says("lib/libamdhip64.so.7: ")
        .says("install ROCm (the package `hip-runtime-amd`");
}
