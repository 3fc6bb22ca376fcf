//! Lint and the build read the same overlays.

use gemmsmith_tests::Sandbox;

use crate::fixtures::{LOGIC, edited, kernel_with, logic_with};
use crate::sandbox;

const BUILD: &str = "codegen logic --out out --runtime 2024-10 --layout single";
const SELECT: &str =
    "select logic --arch gfx942 --cus 304 -m 128 -n 128 -k 256 --transA T -r f16_r";

fn with_parameter(logic: &str, parameter: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("logic/a.yaml", logic).write(
        "gemmsmith.toml",
        format!("[lint.parameters.Solution]\n{parameter}\n"),
    );
    sandbox
}

#[test]
fn a_retyped_parameter_passes_lint_and_every_command_that_builds() {
    let logic = edited(LOGIC, "SourceSwap: true", "SourceSwap: 2");
    let commands = [
        "lint logic",
        BUILD,
        SELECT,
        "inspect logic/a.yaml --html page.html",
    ];
    let (plain, retyped) = (
        with_parameter(&logic, ""),
        with_parameter(&logic, "SourceSwap = { type = 'integer' }"),
    );
    for command in commands {
        plain.run(command).exits(1).says("`SourceSwap` is an int");
        retyped.run(command).exits(0);
    }
    let library = retyped.bytes("out/TensileLibrary.dat");
    assert!(library.windows(5).any(|name| name == b"_SS2_"));

    plain.write("overlay.yaml", "Solution: {SourceSwap: {type: integer}}\n");
    for command in commands {
        plain
            .run(&format!("{command} --overlay overlay.yaml"))
            .exits(0);
    }
}

#[test]
fn both_hold_a_new_parameter_to_its_type() {
    let sandbox = with_parameter(
        &logic_with("PrefetchTwice: often"),
        "PrefetchTwice = { type = 'boolean' }",
    );
    for command in ["lint logic", BUILD] {
        sandbox
            .run(command)
            .exits(1)
            .says("`PrefetchTwice` is a string");
    }
}

#[test]
fn both_refuse_a_retyped_value_that_the_build_has_to_read() {
    let cases = [
        ("DepthU: 32", "DepthU: deep", "string", "2024-10"),
        ("DepthU: 32", "DepthU: 32.5", "number", "2024-10"),
        ("SourceSwap: true", "SourceSwap: [1]", "array", "2024-10"),
        ("SourceSwap: true", "SourceSwap: 2", "integer", "2026"),
    ];
    for (old, new, type_name, runtime) in cases {
        let (key, _) = new.split_once(':').unwrap();
        let parameter = format!("{key} = {{ type = '{type_name}' }}");
        let sandbox = with_parameter(&edited(LOGIC, old, new), &parameter);
        for command in ["lint logic", "codegen logic --out out"] {
            sandbox
                .run(&format!("{command} --runtime {runtime}"))
                .exits(1)
                .says(&format!("`{key}` "));
        }
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn a_custom_kernel_is_read_with_the_overlay() {
    let sandbox = with_parameter(
        &logic_with("CustomKernelName: tiny_kernel"),
        "SourceSwap = { type = 'integer' }",
    );
    sandbox.write("kernels/tiny_kernel.s", kernel_with("SourceSwap: 2"));
    let build = format!("{BUILD} --custom-kernels kernels");
    sandbox.run("lint kernels").exits(0);
    sandbox.run(&build).exits(0);
    sandbox.write("gemmsmith.toml", "");
    sandbox.run(&build).exits(1).says("`SourceSwap` is an int");
}
