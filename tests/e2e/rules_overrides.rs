//! Override files and TunableOp's CSV: which rows the runtimes take, and what `lint` says of the others.

use gemmsmith_library::Format;
use gemmsmith_library::overrides::Overrides;
use gemmsmith_lint::Rule;
use gemmsmith_tests::Sandbox;
use gemmsmith_xtask_problems::{ModelArgs, Workload};

use crate::fixtures::{LOGIC, ROCBLAS, edited};
use crate::rules_examples::{example, findings};
use crate::sandbox;

const VERSION: &str = "Git Version: \n";
const HEADER: &str =
    "transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index\n";
const ROW: &str = "N,N,1,64,32,16,f16_r,f16_r,f16_r,f32_r,2\n";
const ROCBLAS_ROW: &str = "N,N,64,32,1,16,1,0,64,16,64,f32_r,f32_r,f32_r,3\n";

/// The indices that `runtime` tries for the call, under this override file.
fn tried(runtime: &str, file: &str, call: &str) -> Vec<i32> {
    let runtime = Format::named(runtime).unwrap();
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, format!("{call} -m 64 -n 32 -k 16\n")).unwrap();
    let workload = Workload::read(&[&log], &ModelArgs::default()).unwrap();
    let query = workload.problems[0].call.problem.query(runtime).unwrap();
    Overrides::read(file, runtime).indices(&query)
}

/// Each finding as `line rule: headline`.
fn lint(sandbox: &Sandbox, file: &str, arguments: &str) -> Vec<String> {
    sandbox.write("tuned.csv", file);
    let run = sandbox.run(&format!("lint tuned.csv --format json {arguments}"));
    let describe = |it: &serde_json::Value| {
        let headline = it["message"].as_str().unwrap().split(';').next().unwrap();
        let headline = headline.split(": ").next().unwrap();
        format!(
            "{} {}: {headline}",
            it["line"],
            it["rule"].as_str().unwrap()
        )
    };
    run.json()
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

/// hipBLASLt 7.1.1 was seen to treat each of these changes so.
#[test]
fn hipblaslt_takes_a_row_under_its_header_and_its_key() {
    let file = [VERSION, HEADER, ROW].concat();
    let changed = |old, new| tried("rocm-7.1", &edited(&file, old, new), "hipblaslt-bench");
    for (old, new) in [
        ("Git", "\u{feff}Git"),
        (",64,", ", 64.0,"),
        ("f16_r", "h"),
        ("f32_r", "c_f32_r"),
        (",2\n", ",2,gfx942,304"),
        ("transA", "\nx,y\n    transA"),
    ] {
        assert_eq!(changed(old, new), [2], "{new:?}");
    }
    for (old, new) in [
        (": \n", ":\n"),
        (": \n", ": \r\n"),
        ("index\n", "index\r\n"),
        ("index\n", "index\n\n"),
        ("transA", "[0]:transA"),
        ("transA,transB", "transB,transA"),
        ("N,N", "n,N"),
        ("f16_r", "half"),
        ("f16_r,f16_r", "f16_r,bf16_r"),
        ("f32_r", "f32_f16_r"),
        (",2\n", ",0\n"),
    ] {
        assert_eq!(changed(old, new), [0; 0], "{new:?}");
    }
    let twice = [&file, HEADER, &edited(ROW, ",2\n", ",3\n"), ROW].concat();
    let call = "hipblaslt-bench --lda 99 --beta 1 --bias_vector";
    assert_eq!(tried("rocm-7.1", &twice, call), [2, 3]);
    let fast = "hipblaslt-bench --compute_type f32_f16_r";
    assert_eq!(tried("rocm-7.1", &file, fast), [0; 0]);
}

#[test]
fn the_older_hipblaslt_goes_by_position_and_takes_the_last_row() {
    let row = |index| {
        let types = "f16_r,f16_r,f16_r,f16_r,f32_r";
        format!(
            "N,N,0,1,64,32,16,1,64,0,0,16,0,64,0,64,0,{types},0,0,0,0,0,none,0,f16_r,0,1,1,1,{index},gfx942,304\n"
        )
    };
    let file = [VERSION, &row(2), &row(3)].concat();
    assert_eq!(tried("rocm-6.4", &file, "hipblaslt-bench"), [3, 2]);
    assert_eq!(tried("rocm-7.1", &file, "hipblaslt-bench"), [0; 0]);
    let sandbox = sandbox();
    assert_eq!(
        lint(&sandbox, &file, ""),
        ["2 override-repeat: another row has the same key"]
    );
    assert_eq!(lint(&sandbox, &file, "--runtime rocm-7.1").len(), 2);
}

/// rocBLAS 6.4.4 was seen to treat each of these calls so.
#[test]
fn rocblas_compares_strides_and_the_class_of_beta() {
    let takes = |file: &str, flags: &str| {
        let call = format!("rocblas-bench --lda 64 --ldb 16 --ldc 64 -f {flags}");
        tried("rocblas", file, &call) == [2]
    };
    let unstrided = edited(ROCBLAS_ROW, "64,f32_r", "64,0,0,0,f32_r");
    assert!(takes(ROCBLAS_ROW, "gemm_ex") && !takes(ROCBLAS_ROW, "gemm"));
    assert!(takes(&unstrided, "gemm") && !takes(&unstrided, "gemm_ex"));
    assert!(!takes(ROCBLAS_ROW, "gemm_ex --lda 65") && !takes(ROCBLAS_ROW, "gemm_ex --beta 1"));
    assert!(takes(
        &edited(ROCBLAS_ROW, ",0,", ",2,"),
        "gemm_ex --beta 0.5"
    ));
    assert!(!takes(
        &edited(ROCBLAS_ROW, ",0,", ",0.5,"),
        "gemm_ex --beta 0.5"
    ));
    assert!(takes(&edited(ROCBLAS_ROW, "\n", "\r\n"), "gemm_ex"));
    assert!(!takes(&format!(" {ROCBLAS_ROW}"), "gemm_ex"));
    let batch = edited(ROCBLAS_ROW, "32,1,", "32,2,");
    let strided =
        "gemm_strided_batched --batch_count 2 --stride_a 1024 --stride_b 512 --stride_c 2048";
    assert!(takes(&batch, strided) && !takes(&batch, &edited(strided, "1024", "0")));
}

#[test]
fn the_rules_examples_hold() {
    for rule in [
        Rule::OverrideIgnored,
        Rule::OverrideRow,
        Rule::OverrideRepeat,
        Rule::OverrideGpu,
    ] {
        let bad = findings(&example(rule, "Bad", |text| text), "tuned.csv");
        assert!(bad.len() == 1 && bad[0].ends_with(rule.name()), "{bad:?}");
        let good = example(rule, "Good", |text| text).run("lint tuned.csv");
        good.exits(0)
            .says("Checked 1 file: 0 errors and 0 warnings.");
    }
}

/// Baselines store these headlines.
#[test]
fn each_dropped_row_is_named_with_its_cause() {
    let sandbox = sandbox();
    let rows = [
        (",2\n", ",0\n"),
        ("f16_r", "fp16"),
        (",64,", ",1e3,"),
        (",2\n", "\n"),
    ];
    let rows = rows.map(|(old, new)| [HEADER, &edited(ROW, old, new)].concat());
    let unordered = edited(HEADER, "m,n", "n,m");
    let file = [VERSION, &rows.concat(), ROW, &unordered, ROW, "#", ROW].concat();
    assert_eq!(
        lint(&sandbox, &file, ""),
        [
            "3 override-row: a row's index is not above 0",
            "5 override-row: a row has a value that the runtime cannot read",
            "7 override-row: a row has a value that the runtime misreads",
            "9 override-row: a row is malformed",
            "10 override-row: a row has no header line of its own",
            "12 override-row: a row's header lacks a column, or has it out of order",
        ]
    );
    let rows = [(",0,", ",0.5,"), (",3\n", ",3,0.1\n"), (",3\n", ",-7\n")];
    let rows = rows
        .map(|(old, new)| edited(ROCBLAS_ROW, old, new))
        .concat();
    let file = [
        "\u{feff}",
        ROCBLAS_ROW,
        &rows,
        &ROCBLAS_ROW.replace(',', ";"),
    ]
    .concat();
    assert_eq!(
        lint(&sandbox, &file, ""),
        [
            "1 override-row: a row has a value that the runtime misreads",
            "2 override-row: a row's beta is not 0, 1, -1 or 2",
            "3 override-row: a row has the wrong number of columns",
            "4 override-row: a row's index is not above 0",
            "5 override-row: a row is not in the form that the runtime reads",
        ]
    );
}

#[test]
fn tunable_ops_file_is_held_to_pytorchs_reader() {
    let sandbox = sandbox();
    let row = "GemmTunableOp_Half_TN,tn_8_8_8,Gemm_Hipblaslt_0,0.1\n";
    let file = ["Validator,PT_VERSION,2.9.0\n", row].concat();
    assert_eq!(lint(&sandbox, &file, ""), [""; 0]);
    assert_eq!(
        lint(&sandbox, "GemmTunableOp_Half_TN,tn_8_8_8\n", ""),
        [""; 0]
    );
    let lost = "1 override-ignored: PyTorch does not find a validator";
    for (file, finding) in [
        (format!("\u{feff}{file}"), lost),
        (row.into(), lost),
        (
            file.replace('\n', "\r\n"),
            "1 override-ignored: a version ends in a carriage return",
        ),
        (
            edited(&file, "tn_", "nn_"),
            "2 override-row: a row is not spelt as PyTorch asks for it",
        ),
        (
            file.clone() + &edited(row, "_0,", "_1,"),
            "3 override-repeat: another row has the same key",
        ),
    ] {
        assert_eq!(lint(&sandbox, &file, ""), [finding]);
    }
}

#[test]
fn solutions_are_looked_up_in_a_library_that_is_named() {
    let sandbox = sandbox();
    let library = "rocm/lib/hipblaslt/library";
    sandbox.write("logic/a.yaml", LOGIC);
    let built = sandbox.run(&format!("codegen logic --runtime rocm-7.1 --out {library}"));
    built.exits(0);
    let row = |transpose: &str, n: u32, index: u32, gpu: &str| {
        let header = edited(HEADER, "\n", ",gcnArchName\n");
        format!("{header}{transpose},N,1,4096,{n},4096,f16_r,f16_r,f16_r,f32_r,{index},{gpu}\n")
    };
    let rows = [
        row("T", 4096, 77, "gfx90a"),
        row("T", 4096, 1, "gfx90a"),
        row("N", 8, 1, "gfx942"),
    ];
    let file = ["Git Version: abc\n", &rows.concat()].concat();
    let named = format!("--library {library}");
    let expected = [
        "3 override-solution: a row's solution is not in the library",
        "3 override-gpu: a row was tuned on another GPU",
        "5 override-gpu: a row was tuned on another GPU",
        "7 override-solution: a row's solution refuses its problem",
    ];
    assert_eq!(lint(&sandbox, &file, &named), expected);
    assert_eq!(
        lint(
            &sandbox,
            &file,
            &format!("{library} --ignore dat-code-object")
        ),
        expected
    );
    let elsewhere = lint(&sandbox, &file, &format!("{named} --arch gfx90a"));
    assert_eq!(elsewhere[0], "3 override-gpu: solutions were not looked up");

    let header = "rocm/include/hipblaslt/hipblaslt-version.h";
    sandbox.write(header, "#define HIPBLASLT_VERSION_TWEAK abc\n");
    assert_eq!(lint(&sandbox, &file, &named), expected);
    let other = lint(&sandbox, &edited(&file, "abc", "abd"), &named);
    assert_eq!(
        other[0],
        "1 override-ignored: the file is for another revision of hipBLASLt"
    );
    sandbox
        .run("lint tuned.csv --library absent")
        .exits(2)
        .says("cannot open absent");
}

#[test]
fn a_row_of_rocblas_for_a_batch_of_pointers_is_taken_but_lacks_its_code() {
    let sandbox = sandbox();
    let pointers = "  Batched: true\n  StridedBatched: false\n";
    sandbox.write(
        "logic/a.yaml",
        edited(ROCBLAS, "  Batched: true\n", pointers),
    );
    sandbox
        .run("codegen logic --runtime rocblas --out library")
        .exits(0);
    let problem = "--transA T -m 512 -n 512 -k 512 --batch_count 2 --batch_mode 1";
    let select = format!("select library --arch gfx90a --cus 104 --format json {problem}");
    let index = sandbox.run(&select).json()[0]["solution"]["index"].as_i64();
    let row = "T,N,512,512,2,512,1,0,512,512,512,f16_r,f16_r,f32_r";
    let file = &format!("{row},{}\n", index.unwrap() + 1);
    let arguments = "--library library --arch gfx90a";
    assert_eq!(
        lint(&sandbox, file, arguments),
        ["1 override-solution: rocBLAS does not load the code of a row's solution"]
    );
    assert_eq!(
        lint(&sandbox, &edited(file, "T,N", "T,T"), arguments),
        ["1 override-solution: a row's solution refuses its problem"]
    );
}

#[test]
fn a_file_that_nothing_checks_is_not_counted_as_checked() {
    let sandbox = sandbox();
    sandbox.write("prices.csv", "name,price\nnut,3\n");
    sandbox.write("logic.bak", LOGIC);
    let run = sandbox
        .run("lint prices.csv logic.bak --format junit")
        .exits(0);
    let run = run.says("Checked 1 file: 0 errors");
    let run = run.says("Not checked: 1 file of no known kind (prices.csv).");
    assert!(run.stdout.contains("logic.bak") && !run.stdout.contains("prices.csv"));
}
