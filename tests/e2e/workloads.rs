//! `select` on what users have: models, tuning results, and an installed library.

use gemmsmith_tests::{Run, Sandbox};
use serde_json::{Value, json};

use crate::fixtures::LOGIC;
use crate::sandbox;

const SELECT: &str = "select logic --runtime 2026 --arch gfx942 --cus 304 --format json";

fn with_logic() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", LOGIC);
    sandbox
}

fn column(run: &Run, pick: impl Fn(&Value) -> Value) -> Value {
    run.json().as_array().unwrap().iter().map(pick).collect()
}

fn sizes(answer: &Value) -> Value {
    json!(["m", "n", "k"].map(|key| &answer["problem"][key]))
}

#[test]
fn a_model_gives_the_products_of_its_layers() {
    let sandbox = with_logic();
    let mut config = json!({
        "model_type": "llama", "hidden_size": 64, "num_attention_heads": 8, "num_key_value_heads": 2,
        "intermediate_size": 160, "num_hidden_layers": 3, "vocab_size": 999, "torch_dtype": "bfloat16",
    });
    let shapes = |config: &Value, flags: &str| {
        sandbox.write("model/config.json", format!("{config:#}"));
        let run = sandbox
            .run(&format!("{SELECT} --problems model {flags}"))
            .exits(0);
        assert_eq!(run.json()[0]["problem"]["a_type"], "bf16_r");
        column(&run, sizes)
    };
    let whole = json!([
        [64, 5, 64],
        [16, 5, 64],
        [160, 5, 64],
        [64, 5, 160],
        [999, 5, 64]
    ]);
    assert_eq!(shapes(&config, "--tokens 5"), whole);
    // Four GPUs hold two heads of queries each, and a copy of one head of keys.
    let shared = json!([
        [32, 5, 64],
        [64, 5, 16],
        [80, 5, 64],
        [64, 5, 40],
        [250, 5, 64]
    ]);
    assert_eq!(shapes(&config, "--tokens 5 --tp 4 --fused"), shared);
    sandbox
        .run(&format!("{SELECT} --problems model --tp 3"))
        .exits(2)
        .says("config.json: --tp 3 does not divide the 8 attention heads");

    config["model_type"] = "mixtral".into();
    config["num_local_experts"] = 4.into();
    config["num_experts_per_tok"] = 2.into();
    let sparse = json!([
        [64, 6, 64],
        [16, 6, 64],
        [4, 6, 64],
        [320, 3, 64],
        [64, 3, 160],
        [999, 6, 64]
    ]);
    assert_eq!(shapes(&config, "--tokens 6"), sparse);
}

#[test]
fn a_stored_index_is_judged_and_other_lines_are_accounted_for() {
    let sandbox = with_logic();
    sandbox.write(
        "tuned.csv",
        "Validator,PT_VERSION,2.9.0\n\
         GemmTunableOp_Half_TN,tn_4096_4096_4096,Gemm_Hipblaslt_0,0.1\n\
         GemmTunableOp_Half_NN,nn_8_8_8,Gemm_Hipblaslt_0,0.1\n\
         GemmTunableOp_Half_TN,tn_8_8_x,Default,0.1\n\
         GemmTunableOp_Half_TN,tn_8_8_8,Gemm_Hipblaslt_77,0.1\n\
         GemmTunableOp_Half_TN,tn_8_8_9,Default,0.1\n\
         ./rocblas-bench -f gemv -m 8 -n 8\n",
    );
    let run = sandbox
        .run(&format!("{SELECT} --problems tuned.csv"))
        .exits(0);
    let run = run
        .says("tuned.csv:4: invalid value 'x'")
        .says("1 line of routines that are no GEMM: gemv");
    let verdicts = column(&run, |answer| answer["stored"]["verdict"].clone());
    assert_eq!(verdicts, json!(["serves", "refuses", "missing", null]));
}

#[test]
fn the_library_and_the_gpu_need_not_be_spelt_out() {
    let sandbox = with_logic();
    for folder in ["rocm/lib/hipblaslt/library", "own"] {
        sandbox
            .run(&format!("codegen logic --runtime 2026 --out {folder}"))
            .exits(0);
    }
    let select = |flags: &[&str], variables: &[(&str, &str)]| {
        let mut command = sandbox.gemmsmith();
        command.args(["select", "--transA", "T"]).args(flags);
        command
            .env_remove("LD_LIBRARY_PATH")
            .env_remove("HIPBLASLT_TENSILE_LIBPATH");
        Run::of(
            command
                .env("ROCM_PATH", "rocm")
                .envs(variables.iter().copied()),
        )
    };
    let named = select(&["own", "--arch", "gfx942", "--cus", "304"], &[]).exits(0);
    let found = select(&["--gpu", "AMD Instinct MI300X"], &[]).exits(0);
    let found = found
        .says("--arch gfx942 --cus 304")
        .says("from ROCM_PATH: rocm/lib/hipblaslt/library");
    assert_eq!(found.stdout, named.stdout);
    select(
        &["hipblaslt", "--gpu", "rx7900xtx"],
        &[("HIPBLASLT_TENSILE_LIBPATH", "own")],
    )
    .exits(2)
    .says("--arch gfx1100 --cus 48")
    .says("own has no library for gfx1100");
    select(
        &["rocblas", "--gpu", "MI210"],
        &[("ROCBLAS_TENSILE_LIBPATH", "absent")],
    )
    .exits(2)
    .says("ROCBLAS_TENSILE_LIBPATH names absent");
    select(&["--gpu", "RX 1"], &[]).exits(2).says("RX 7900 XTX");
}
