//! `explain`, and the override files that it shares with `select`.

use gemmsmith_tests::{Run, Sandbox};
use serde_json::{Value, json};

use crate::fixtures::{LOGIC, ROCBLAS, edited, logic_with};
use crate::sandbox;

const GPU: &str = "--arch gfx942 --cus 304";

/// Its grid has solution 0 (64x64x32) at 128x128x256, and solution 1 (128x128x64) at 4096 cubed.
fn build(sandbox: &Sandbox, folder: &str, logic: &str, runtime: &str) {
    sandbox.write(format!("{folder}-logic/a.yaml"), logic);
    let command = format!("codegen {folder}-logic --out {folder} --runtime {runtime}");
    sandbox.run(&command).exits(0);
}

fn line([m, n, k]: [u32; 3], flags: &str) -> String {
    format!("hipblaslt-bench --transA T -m {m} -n {n} -k {k} {flags}\n")
}

fn with_log(lines: &[String]) -> Sandbox {
    let sandbox = sandbox();
    build(&sandbox, "library", LOGIC, "rocm-7.1");
    sandbox.write("app.log", lines.concat());
    sandbox
}

fn explain(sandbox: &Sandbox, arguments: &str) -> Run {
    sandbox.run(&format!("explain {arguments} {GPU} --problems app.log"))
}

/// The values at these pointers, for each row.
fn columns(run: Run, pointers: &str) -> Value {
    let row = |row: &Value| {
        let value = |pointer| row.pointer(&format!("/{pointer}")).cloned();
        Value::from_iter(pointers.split(' ').map(value))
    };
    let rows = run.exits(0).json();
    rows.as_array().unwrap().iter().map(row).collect()
}

fn mixed_log() -> Sandbox {
    with_log(&[
        line([4096, 4096, 4096], "").repeat(3),
        line([4096, 2048, 4096], "--solution_index 0"),
        format!("[rank1] {}", line([4096, 1, 4096], "")).repeat(500),
        line([4096, 1, 4096], "").repeat(524),
        line([64, 64, 64], "-r f64_r --compute_type f64_r"),
    ])
}

#[test]
fn distinct_problems_are_counted_and_the_worst_come_first() {
    let run = explain(&mixed_log(), "library --format json")
        .says("1,029 calls of 4 distinct problems")
        .says("No solution, so the call fails: 1 problem, <0.1% of the work.")
        .says("From a row 8 times off or more: 1 problem, 6.7% of the work.")
        .says("Tuned for their size: 1 problem, 80.0% of the work.");
    let keys = "problem/n calls solution/index source row/distance padding idle_units logged_index";
    let rows = json!([
        [64, 1, null, "none", null, null, null, null],
        [1, 1024, 1, "neighbour", 4096.0, 0.9921875, 272, null],
        [2048, 1, 1, "neighbour", 2.0, 0.0, 96, 0],
        [4096, 3, 1, "tuned", 1.0, 0.0, 192, null],
    ]);
    assert_eq!(columns(run, keys), rows);
}

#[test]
fn text_markdown_and_the_page_have_the_same_rows() {
    let sandbox = mixed_log();
    let text = explain(&sandbox, "library --limit 2").exits(0).stdout;
    let rows = Vec::from_iter(text.lines().map(|row| {
        let cells = row.split("  ").map(str::trim);
        Vec::from_iter(cells.filter(|cell| !cell.is_empty()))
    }));
    let decoding = "1,024|6.7%|4096x1x4096 TN f16_r f16_r -> f16_r|1|128x128x64|\
                    4096x from 4096x4096x4096|99.2%|89.5%|272";
    assert_eq!((rows.len(), rows[2].join("|").as_str()), (3, decoding));

    let odd = "<b>&.log";
    sandbox.write(odd, line([8, 8, 8], ""));
    let markdown = explain(&sandbox, "library --format markdown")
        .says(&decoding.replace('|', " | "))
        .says("- Tuned for their size: 1 problem");
    assert!(markdown.stderr.is_empty());
    explain(
        &sandbox,
        &format!("library --format markdown --problems {odd}"),
    )
    .says("Problems: &lt;b&gt;&amp;.log");
    explain(&sandbox, &format!("library --html a.html --problems {odd}")).exits(0);
    let page = sandbox.read("a.html");
    assert!(page.contains("4096x from 4096x4096x4096") && page.contains("&lt;b&gt;&amp;.log"));
    assert!(page.contains("<svg") && !page.contains(odd));
}

#[test]
fn problems_that_would_read_alike_are_told_apart() {
    let sizes = [128, 128, 256];
    let sandbox = with_log(&[line(sizes, ""), line(sizes, "--beta 1 --lda 512")]);
    explain(&sandbox, "library")
        .says("f16_r ld:256,256,128,128 beta:0.0 ")
        .says("f16_r ld:512,256,128,128 beta:1.0 ");
}

#[test]
fn split_k_and_stream_k_give_idle_units_work() {
    let sandbox = with_log(&[line([128, 128, 1024], "")]);
    for (entry, expected) in [
        ("GlobalSplitU: 1", json!([[1, false, 300]])),
        ("GlobalSplitU: 8", json!([[8, false, 272]])),
        ("StreamK: 3", json!([[null, true, 176]])),
    ] {
        build(&sandbox, "split", &logic_with(entry), "rocm-7.1");
        let run = explain(&sandbox, "split --format json");
        assert_eq!(columns(run, "split_k stream_k idle_units"), expected);
    }
}

#[test]
fn a_scan_is_worse_than_any_row() {
    let sandbox = with_log(&[line([4096; 3], ""), line([8; 3], "")]);
    let logic = edited(LOGIC, "GridBased", "Equality");
    build(&sandbox, "exact", &logic, "rocm-7.1");
    let run = explain(&sandbox, "exact --format json").says("From the slow scan");
    let rows = json!([[8, "scan", true], [4096, "tuned", false]]);
    assert_eq!(columns(run, "problem/m source worth_tuning"), rows);
}

#[test]
fn the_list_to_tune_reads_back_and_replaces_no_log() {
    let sandbox = mixed_log();
    for _ in 0..2 {
        explain(&sandbox, "library --to-tune tune.txt").says("Wrote 2 lines to tune.txt");
    }
    let again = format!("explain library {GPU} --problems tune.txt --format json");
    let rows = json!([[2048, 1], [1, 1]]);
    assert_eq!(columns(sandbox.run(&again), "problem/n calls"), rows);
    assert!(sandbox.read("tune.txt").contains("-m 4096 -n 1 -k 4096"));

    sandbox.write("other.log", sandbox.bytes("app.log"));
    for target in ["app.log", "other.log"] {
        explain(&sandbox, &format!("library --to-tune {target}")).exits(2);
        assert_eq!(sandbox.read(target).lines().count(), 1029);
    }
}

#[test]
fn an_upgrade_moves_problems_by_kernel_and_not_by_index() {
    let sandbox = with_log(&[line([4096; 3], ""), line([128, 128, 256], "")]);
    // Another type takes the first indices, names have another form, and the small size gets the large tile.
    let first = edited(LOGIC, "TransposeA: true", "TransposeA: false");
    sandbox.write("new-logic/0.yaml", first);
    let retuned = edited(LOGIC, "[0, 900.5]", "[1, 900.5]");
    build(&sandbox, "new", &retuned, "rocm-6.4");
    let run = explain(&sandbox, "library new --format json");
    let rows = json!([[128, true, 0, 3], [4096, false, 1, 3]]);
    let keys = "problem/m moved old/solution/index solution/index";
    assert_eq!(columns(run, keys), rows);
    let text =
        explain(&sandbox, "library new").says("Another kernel in the new library: 1 problem");
    assert_eq!(text.stdout.lines().count(), 2);
    assert_eq!(explain(&sandbox, "new new").exits(0).stdout, "");
    build(
        &sandbox,
        "mapped",
        &logic_with("WorkGroupMapping: 4"),
        "rocm-7.1",
    );
    explain(&sandbox, "library mapped").says("workGroupMapping");
}

#[test]
fn the_library_is_that_of_most_calls_and_a_missing_chip_lists_the_others() {
    let sandbox = with_log(&[line([64; 3], "")]);
    build(&sandbox, "classic", ROCBLAS, "rocblas");
    let calls = "rocblas-bench -f gemm -r f32_r -m 64 -n 64 -k 64\n".repeat(2);
    sandbox.write("more.log", calls);
    let arguments = "explain --gpu MI210 --problems app.log --problems more.log";
    let mut command = sandbox.gemmsmith();
    command.env("ROCBLAS_TENSILE_LIBPATH", "classic");
    Run::of(command.args(arguments.split(' ')))
        .exits(0)
        .says("Taking rocBLAS's library from ROCBLAS_TENSILE_LIBPATH")
        .says("Not calls of rocBLAS, but answered as if they were: 1 problem");
    sandbox
        .run("explain library --gpu MI210 --problems app.log")
        .exits(2)
        .says("for gfx90a in library; it has libraries for gfx942");
    sandbox
        .run("explain library/TensileLibrary_lazy_gfx942.dat --gpu MI210 --problems app.log")
        .exits(0)
        .says("is not for gfx90a");
}

#[test]
fn hipblaslt_s_override_comes_first_where_the_runtime_would_take_it() {
    let sizes = [100, 200, 300, 400];
    let sandbox = with_log(&sizes.map(|n| line([128, n, 256], "")));
    let header = "transA,transB,batch_count,m,n,k,a_type,b_type,c_type,compute_type,solution_index";
    let row = |n, index| format!("{header}\nT,N,1,128,{n},256,f16_r,f16_r,f16_r,f32_r,{index}\n");
    let rows = [
        row(100, 1),
        row(200, 900),
        row(300, 900),
        row(300, 1),
        row(400, 0),
    ]
    .concat();
    sandbox.write("tuned.txt", format!("Git Version: \n{rows}"));
    let select = |flags: &str| {
        let asked = format!("{GPU} --problems app.log --override tuned.txt");
        sandbox.run(&format!("select library {asked} {flags}"))
    };
    let run = select("--format json --top 2").says("tuned.txt:11: a row's index is not above 0");
    let picks = json!([
        ["override", 1, 0],
        ["neighbour", 0, 1],
        ["override", 1, 0],
        ["neighbour", 0, 1]
    ]);
    assert_eq!(columns(run, "source top/0/index top/1/index"), picks);
    select("--explain").says("skip solution 900 of the override file");
    explain(&sandbox, "library --override tuned.txt --to-tune tune.txt")
        .says("From the override file: 2 problems")
        .says("The override file's solution is missing or refuses: 1 problem")
        .says("Wrote 2 lines");

    let ignored = json!([[0], [0], [0], [0]]);
    let mapping = sandbox.path("library/TensileLiteLibrary_lazy_Mapping.dat");
    std::fs::rename(&mapping, sandbox.path("aside")).unwrap();
    let run = select("--format json").says("the library has no Mapping");
    assert_eq!(columns(run, "solution/index"), ignored);
    std::fs::rename(sandbox.path("aside"), &mapping).unwrap();
    sandbox.write("tuned.txt", rows);
    let run = select("--format json").says("the whole file is ignored");
    assert_eq!(columns(run, "solution/index"), ignored);
}

#[test]
fn rocblas_s_override_counts_from_one_and_asks_for_the_leading_dimensions() {
    let sandbox = sandbox();
    build(&sandbox, "library", ROCBLAS, "rocblas");
    let call = "rocblas-bench -f gemm_ex --transposeA T -m 128 -n 128 -k 256 -r f16_r \
                --compute_type f32_r --ldb 256 --lda";
    sandbox.write("app.log", format!("{call} 256\n{call} 512\n"));
    let asked = "library --gpu MI210 --problems app.log --format json";
    let usual = sandbox.run(&format!("select {asked}")).json()[0]["solution"]["index"].as_i64();
    let (usual, other) = (usual.unwrap(), usual.unwrap() + 1);
    let row = "T,N,128,128,1,256,1,0,256,256,128,f16_r,f16_r,f32_r";
    sandbox.write("tuned.csv", format!("{row},{}\n", other + 1));
    let run = sandbox.run(&format!("explain {asked} --override tuned.csv"));
    let mut rows = columns(run, "problem/lda source solution/index");
    rows.as_array_mut()
        .unwrap()
        .sort_by_key(|row| row[0].as_i64());
    assert_eq!(
        rows,
        json!([[256, "override", other], [512, "tuned", usual]])
    );
}
