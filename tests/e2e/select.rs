//! `select`, from libraries and from logic.

use std::fmt::Write;
use std::fs;

use gemmsmith_tests::{Run, Sandbox, files_below, test_data};
use serde_json::{Value, json};

use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

const SELECT: &str = "select logic --arch gfx942 --cus 304";

fn with_logic(text: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", text);
    sandbox
}

fn indices(run: &Run) -> Value {
    run.json()
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each["solution"]["index"].clone())
        .collect()
}

#[test]
fn logic_and_its_libraries_give_one_answer() {
    let sandbox = with_logic(LOGIC);
    let problem =
        "--arch gfx942:xnack- --cus 304 --transA T -m 4000 -n 4000 -k 4000 --top 5 --format json";
    for (runtime, master) in [
        ("2024-10", "TensileLibrary_lazy_gfx942.dat"),
        ("2026", "gfx942/TensileLibrary_lazy_gfx942.dat.zlib"),
    ] {
        sandbox
            .run(&format!(
                "codegen logic --out {runtime} --runtime {runtime}"
            ))
            .exits(0);
        let answer = sandbox
            .run(&format!("select {runtime}/{master} {problem}"))
            .exits(0)
            .json();
        assert_eq!(
            (&answer[0]["problem"]["m"], &answer[0]["solution"]),
            (&json!(4000), &answer[0]["top"][0])
        );
        assert_eq!(
            [&answer[0]["top"][0]["index"], &answer[0]["top"][1]["index"]],
            [1, 0]
        );
        for source in [runtime, "logic", "logic/a.yaml"] {
            assert_eq!(
                sandbox
                    .run(&format!("select {source} --runtime {runtime} {problem}"))
                    .exits(0)
                    .json(),
                answer
            );
        }
    }
}

#[test]
fn an_explanation_names_the_rejection_and_the_winner_s_line() {
    let sandbox = with_logic(&edited(
        LOGIC,
        "    SolutionNameMin: large",
        "    AssertSummationElementMultiple: 64",
    ));
    sandbox
        .run(&format!(
            "{SELECT} --transA T -m 4096 -n 4096 -k 100 --explain"
        ))
        .exits(0)
        .says("take the row Processor \"gfx942\"")
        .says("reject solution 1 of the row [4096, 4096, 1, 4096]: it needs BoundSizeMultiple 64")
        .says("accept solution 0 of the row [128, 128, 1, 256]")
        .says("at logic/a.yaml:15");
    sandbox
        .run(&format!("{SELECT} --transA T --bias_vector --explain"))
        .exits(0)
        .says("skip a row that needs UseBias 0")
        .says("no solution");
}

#[test]
fn an_epilogue_needs_a_kernel_that_has_it() {
    let epilogue = "- Activation: true\n  ActivationType: hipblaslt_all\n  UseBias: 1\n  BiasDataTypeList: [0]\n  UseScaleAB: Scalar";
    let sandbox = with_logic(LOGIC);
    sandbox.write(
        "logic/b.yaml",
        edited(LOGIC, "- Activation: false", epilogue),
    );
    for (flags, index) in [
        ("", json!(0)),
        ("--bias_vector --bias_type f32_r", json!(2)),
        ("--activation_type gelu --scaleA s", json!(2)),
        ("--bias_vector", json!(null)),
        ("--activation_type swish", json!(null)),
        ("--scaleA 2", json!(null)),
        ("--scaleB 2", json!(2)),
        ("--scaleA 1 --scaleB 2", json!(null)),
        ("--amaxD", json!(null)),
        ("--lda 2147483648", json!(null)),
    ] {
        assert_eq!(
            indices(
                &sandbox
                    .run(&format!("{SELECT} --transA T --format json {flags}"))
                    .exits(0)
            ),
            json!([index]),
            "{flags}"
        );
    }
}

#[test]
fn the_workspace_is_32_mib_unless_given() {
    let sandbox = with_logic(&edited(
        LOGIC,
        "    SolutionNameMin: large",
        "    GlobalSplitU: 2",
    ));
    let pick = |flags: &str| {
        indices(
            &sandbox
                .run(&format!(
                    "{SELECT} --transA T -k 4096 -n 2048 --format json {flags}"
                ))
                .exits(0),
        )
    };
    assert_eq!(
        [
            pick("-m 2048"),
            pick("-m 2049"),
            pick("-m 2049 --workspace 134217728")
        ],
        [json!([1]), json!([0]), json!([1])]
    );
}

#[test]
fn logs_and_profiles_are_answered_in_order() {
    let command = |size: u32, transpose: &str| {
        format!(
            "hipblaslt-bench --api_method c -m {size} -n {size} -k {size} --lda {size} --stride_a 0 --stride_d 0 --alpha 1.000000 \
         --transA {transpose} --transB N --a_type f16_r --d_type f16_r --scale_type f32_r --bias_type non-supported --compute_type f32_r --iters 0"
        )
    };
    let entry = |size: u32, transpose: &str| {
        format!(
            "- {{ function: matmul, M: {size}, N: {size}, K: {size}, stride_a: 0, beta: 0.000000, transA: {transpose}, transB: N, \
         scaleA: 0, scaleB: false, bias_vector: false, bias_source: d, a_type: f16_r, compute_type: c_f32_r, activation_type: none, call_count: 7 }}"
        )
    };
    let block = |size: u32, transpose: &str| {
        format!("- M: {size}\n  N: {size}\n  K: {size}\n  transA: {transpose}")
    };
    type Form = fn(u32, &str) -> String;
    let forms: [(Form, &str); 3] = [
        (command, "step 3: loss 0.5"),
        (entry, "step 3: loss: 0.5"),
        (block, "# step 3"),
    ];
    let sandbox = with_logic(LOGIC);
    for (form, other) in forms {
        let lines = [
            form(4096, "T"),
            other.into(),
            form(64, "T"),
            form(64, "N"),
            form(4096, "T"),
        ];
        for text in [
            lines.join("\n"),
            format!("\u{feff}{}\r\n", lines.join("\r\n")),
        ] {
            sandbox.write("problems", text);
            let run = sandbox
                .run(&format!("{SELECT} --problems problems --format json"))
                .exits(0)
                .says("4 problems, 1 without");
            assert_eq!(indices(&run), json!([1, 0, null, 1]));
            let arguments = format!("{SELECT} --problems - --format json");
            let piped = Run::of(
                sandbox
                    .gemmsmith()
                    .args(arguments.split(' '))
                    .stdin(fs::File::open(sandbox.path("problems")).unwrap()),
            );
            assert_eq!(piped.exits(0).stdout, run.stdout);
        }
    }
}

#[test]
fn what_cannot_be_answered_says_why() {
    let sandbox = with_logic(LOGIC);
    sandbox.write(
        "log",
        "hipblaslt-bench -m 1\nhipblaslt-bench -m 1 --a_type f17_r\n",
    );
    sandbox.write("profile", "- {M: 1, N: 1, K: 1}\n- {M: 1, N: many, K: 1}\n");
    sandbox
        .run(&format!("{SELECT} --problems log"))
        .exits(0)
        .says("1 problem,")
        .says("log:2: unknown data type `f17_r`");
    sandbox
        .run(&format!("{SELECT} --problems profile"))
        .exits(0)
        .says("1 problem,")
        .says("profile:2: invalid value 'many'");
    sandbox
        .run(&format!("{SELECT} --problems absent"))
        .exits(2)
        .says("cannot read absent");
    sandbox
        .run(&format!("{SELECT} --problems log -m 4"))
        .exits(2)
        .says("cannot be used with");
    sandbox
        .run("select logic --arch gfx90a --cus 104")
        .exits(2)
        .says("no library or logic for gfx90a");
}

#[test]
fn a_child_is_only_read_when_a_problem_reaches_it() {
    let sandbox = with_logic(LOGIC);
    sandbox.write(
        "logic/b.yaml",
        edited(LOGIC, "TransposeB: false", "TransposeB: true"),
    );
    sandbox
        .run("codegen logic --out out --runtime 2024-10")
        .exits(0);
    let children = files_below(&sandbox.path("out"));
    fs::write(
        children
            .iter()
            .find(|file| file.to_string_lossy().contains("_Bjlk_"))
            .unwrap(),
        "",
    )
    .unwrap();
    sandbox
        .run("select out --arch gfx942 --cus 304 --transA T")
        .exits(0)
        .says("  0 Cijk_");
    sandbox
        .run("select out --arch gfx942 --cus 304 --transA T --transB T")
        .exits(2)
        .says("_Bjlk_Cijk_Dijk_gfx942.dat: the file ends early");
}

fn command_line(columns: &[&str]) -> String {
    let bench_name = |name| match name {
        "Float" => "f32_r",
        "Double" => "f64_r",
        "Half" => "f16_r",
        "BFloat16" => "bf16_r",
        "Float8" => "f8_r",
        "BFloat8" => "bf8_r",
        "Int8" => "i8_r",
        "Int32" => "i32_r",
        other => panic!("no name for {other}"),
    };
    let mut line = "hipblaslt-bench --beta 1".to_owned();
    let flags = "--transA --transB --a_type --b_type --c_type --d_type --compute_input_typeA --compute_type -m -n -k --batch_count";
    for (flag, &value) in flags.split(' ').zip(&columns[2..]) {
        match flag {
            // The type of a mixed pair follows from A and B.
            "--compute_input_typeA" if value.matches("Float8").count() == 2 => Ok(()),
            "--compute_input_typeA" => write!(
                line,
                " {flag} {0} --compute_input_typeB {0}",
                bench_name(value)
            ),
            _ if flag.ends_with("_type") => write!(line, " {flag} {}", bench_name(value)),
            _ => write!(line, " {flag} {value}"),
        }
        .unwrap();
    }
    line + "\n"
}

#[test]
fn upstream_s_answers_come_from_command_lines_too() {
    let Some(data) = test_data() else { return };
    let (sandbox, mut asked) = (sandbox(), 0);
    for table in files_below(&data.join("golden"))
        .iter()
        .filter(|file| file.ends_with("selections.tsv"))
    {
        let text = fs::read_to_string(table).unwrap();
        let mut rows: Vec<Vec<_>> = text
            .lines()
            .skip(1)
            .map(|line| line.split('\t').collect())
            .collect();
        rows.sort_by_key(|columns| columns[1]);
        for rows in rows.chunk_by(|a, b| a[..2] == b[..2]) {
            sandbox.write(
                "log",
                rows.iter()
                    .map(|columns| command_line(columns))
                    .collect::<String>(),
            );
            let expected: Value = rows
                .iter()
                .map(|columns| json!(columns[15].parse::<u32>().ok()))
                .collect();
            for source in ["expected", "logic"] {
                let mut command = sandbox.gemmsmith();
                command.arg("select").arg(table.with_file_name(source));
                command.args([
                    "--arch",
                    rows[0][0],
                    "--cus",
                    rows[0][1],
                    "--problems",
                    "log",
                    "--format",
                    "json",
                ]);
                command
                    .arg("--custom-kernels")
                    .arg(data.join("corpus/custom-kernels"));
                // The recorded answers are those of the tables, for 32 MiB.
                command.args(["--workspace", "33554432"]);
                let answers = Run::of(&mut command).exits(0).json();
                let of_table = |answer: &Value| match &answer["solution"] {
                    scanned if scanned["scan"] == true => Value::Null,
                    solution => solution["index"].clone(),
                };
                assert_eq!(
                    Value::from_iter(answers.as_array().unwrap().iter().map(of_table)),
                    expected,
                    "{} {source}",
                    table.display()
                );
            }
            asked += rows.len();
        }
    }
    assert_eq!(asked, 1600);
}
