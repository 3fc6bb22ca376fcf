//! `init`.

use gemmsmith_tests::{Run, Sandbox};

use crate::rules_examples::{kernel, logic_with_solution};
use crate::sandbox;

/// A subproject with an old fault, beside other people's YAML.
fn repository() -> Sandbox {
    let sandbox = sandbox();
    sandbox
        .write(
            "it's p/logic/a.yaml",
            logic_with_solution("SourceSwap: 1\n"),
        )
        .write(
            "it's p/kernels/gemm.s",
            kernel("custom.config: {InternalSupportParams: {KernArgsVersion: 2}}\n"),
        )
        .write("chart.yaml", "[\n");
    sandbox.git("init").exits(0);
    sandbox
}

fn init(sandbox: &Sandbox, flags: &str) -> Run {
    let mut command = sandbox.gemmsmith();
    command.current_dir(sandbox.path("it's p")).arg("init");
    Run::of(command.args(flags.split_whitespace())).exits(0)
}

/// Runs a job's script as a runner with gemmsmith in its cache would.
fn run_script(sandbox: &Sandbox, script: &str, folder: &str) -> Run {
    let bin = std::path::Path::new(env!("CARGO_BIN_EXE_gemmsmith")).with_file_name("");
    let path = format!("{}:/usr/bin:/bin", bin.display());
    let mut shell = sandbox.command("sh");
    Run::of(
        shell
            .current_dir(sandbox.path(folder))
            .env("PATH", path)
            .args(["-ec", script]),
    )
}

#[test]
fn the_printed_jobs_pass_at_first_and_fail_on_a_new_fault() {
    let sandbox = repository();
    let job = |service| {
        let run = init(
            &sandbox,
            &format!("--ci {service} --source https://example.invalid/g.git"),
        );
        assert!(
            run.stdout
                .contains("--git https://example.invalid/g.git gemmsmith")
        );
        serde_yaml::from_str::<serde_json::Value>(&run.stdout).unwrap()
    };
    let (github, gitlab) = (job("github"), job("gitlab"));
    assert!(
        sandbox
            .read("it's p/gemmsmith.toml")
            .contains("custom-kernels = \"kernels\"")
    );
    let steps = github["jobs"]["lint"]["steps"].as_array().unwrap();
    let [.., install, lint] = &steps[..] else {
        panic!()
    };
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let script = Vec::from_iter(
        gitlab["gemmsmith"]["script"]
            .as_array()
            .unwrap()
            .iter()
            .map(text),
    );
    run_script(&sandbox, &text(&install["run"]), "").exits(0);
    for status in [0, 1] {
        run_script(
            &sandbox,
            &text(&lint["run"]),
            &text(&lint["working-directory"]),
        )
        .exits(status);
        run_script(&sandbox, &script.join("\n"), "").exits(status);
        sandbox.git("add it*").exits(0);
        sandbox.git("commit -m change").exits(status);
        sandbox.write(
            "it's p/logic/b.yaml",
            logic_with_solution("SourceSwap: 1\n"),
        );
    }
}

#[test]
fn what_is_there_stays_as_it_is() {
    let sandbox = repository();
    sandbox.write("it's p/gemmsmith.toml", "# mine\n");
    init(&sandbox, "--no-hook").says("counts once you add `baseline =");
    let baseline = sandbox.read("it's p/gemmsmith-baseline.json");
    sandbox.write("it's p/new.yaml", "[\n");
    init(&sandbox, "--no-hook").says("Kept gemmsmith-baseline.json");
    assert_eq!(sandbox.read("it's p/gemmsmith.toml"), "# mine\n");
    assert_eq!(sandbox.read("it's p/gemmsmith-baseline.json"), baseline);
    assert!(!sandbox.path(".git/hooks/pre-commit").exists());
}
