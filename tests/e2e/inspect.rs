//! `inspect`.

use gemmsmith_tests::Sandbox;
use serde_json::json;

use crate::fixtures::LOGIC;
use crate::sandbox;

const MASTER: &str = "out/TensileLibrary_lazy_gfx942.dat";

fn built() -> Sandbox {
    let sandbox = sandbox();
    sandbox
        .write("logic/a.yaml", LOGIC)
        .run("codegen logic --out out --runtime 2024-10")
        .exits(0);
    sandbox
}

#[test]
fn logic_and_its_library_have_the_same_summary() {
    let sandbox = built();
    for file in ["logic/a.yaml", MASTER] {
        let run = sandbox
            .run(&format!("inspect {file}"))
            .exits(0)
            .says("Hardware       gfx942\n");
        let run = run
            .says("TN Half x Half -> Half in Float")
            .says("64x64x32 (1 solution)");
        run.says(
            "2 sizes in 1 GridBased table, M 128 to 4096, N 128 to 4096, K 256 to 4096, batch 1",
        );
        assert_eq!(
            sandbox.run(&format!("inspect {file} --format json")).json()["solutions"],
            2
        );
    }
}

#[test]
fn a_solution_is_found_by_index_or_name() {
    let sandbox = built();
    let found = |file: &str, wanted: &str| {
        sandbox
            .run(&format!("inspect {file} --solution {wanted} --format json"))
            .exits(0)
            .json()
    };
    assert_eq!(found("logic/a.yaml", "1"), found("logic/a.yaml", "large"));
    assert_eq!(
        found("logic/a.yaml", "1")[0]["sizes"],
        json!([{ "size": [4096, 4096, 1, 4096], "speed": 410000.0 }])
    );
    let solution = &found(MASTER, "1")[0];
    assert_eq!(solution["parameters"]["sizeMapping.depthU"], 64);
    assert_eq!(
        &found(
            MASTER,
            solution["parameters"]["kernelName"].as_str().unwrap()
        )[0],
        solution
    );
    sandbox
        .run("inspect logic/a.yaml --solution 2")
        .exits(1)
        .says("no solution");
}

#[test]
fn all_of_a_file_is_printed_as_json_or_yaml() {
    let sandbox = built();
    let whole = sandbox
        .run(&format!("inspect {MASTER} --all --format json"))
        .json();
    assert_eq!(whole["library"]["type"], "Hardware");
    assert_eq!(
        serde_yaml::from_str::<serde_json::Value>(
            &sandbox.run(&format!("inspect {MASTER} --all")).stdout
        )
        .unwrap(),
        whole
    );
}

#[test]
fn other_files_are_refused_with_their_cause() {
    let sandbox = built();
    sandbox
        .write("a.yaml", "a: 1\n")
        .run("inspect a.yaml")
        .exits(1)
        .says("neither");
    sandbox
        .write("cut.dat", &sandbox.bytes(MASTER)[..99])
        .run("inspect cut.dat")
        .exits(1)
        .says("ends early");
    sandbox
        .write("alone.dat", sandbox.bytes(MASTER))
        .run("inspect alone.dat")
        .exits(1)
        .says("lazy child");
    sandbox.run("inspect absent.dat").exits(2);
}
