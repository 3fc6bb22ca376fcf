//! `all` and `test`: the two commands that take a fresh checkout all the way.

use std::path::Path;
use std::time::Instant;

use anyhow::Context;
use gemmsmith_xtask_core::{Outcome, checkout};
use gemmsmith_xtask_kernels::{kernels, tools};
use xshell::{Shell, cmd};

use crate::Program;
use crate::own::{Mode, regenerate};

type Step<'s> = (&'static str, &'s dyn Fn() -> anyhow::Result<Outcome>);

/// Lints and regenerates a checkout, builds and tests its kernels, and runs a verified GEMM.
pub fn all(program: Program, install_tools: bool) -> anyhow::Result<Outcome> {
    checkout::root()?;
    tools::ensure_these(tools::FOR_KERNELS, install_tools)?;
    run_steps(&[
        ("lint", &program.lint),
        ("codegen", &|| regenerate(program, Mode::Write)),
        ("kernels build", &kernels::build_all),
        ("kernels test", &kernels::test_all),
        ("a verified GEMM", &kernels::verified_gemm),
    ])
}

/// Runs every check and every test of a checkout.
pub fn test(program: Program, install_tools: bool) -> anyhow::Result<Outcome> {
    let root = checkout::root()?;
    tools::ensure_these(
        &[tools::FOR_KERNELS, tools::FOR_TESTS].concat(),
        install_tools,
    )?;
    // One profile throughout, the alias's, so that dependencies are compiled once.
    let clippy = "clippy --locked --release --workspace --all-targets";
    run_steps(&[
        ("rustfmt", &|| cargo(&root, "fmt --all --check")),
        ("clippy", &|| {
            cargo(&root, &format!("{clippy} -- --deny warnings"))
        }),
        ("clippy, with every feature", &|| {
            cargo(
                &root,
                &format!("{clippy} --all-features -- --deny warnings"),
            )
        }),
        ("clang-format and clang-tidy", &|| {
            kernels::check_sources(&root)
        }),
        ("codegen --check", &|| regenerate(program, Mode::Check)),
        ("lint", &program.lint),
        ("kernels build", &kernels::build_all),
        ("kernels test", &kernels::test_all),
        ("tests", &|| {
            cargo(&root, "test --locked --release --workspace")
        }),
        ("tests of the HIP runtime's bindings", &|| {
            cargo(
                &root,
                "test --locked --release --package gemmsmith-kernels-sys --features hip --tests",
            )
        }),
    ])
}

fn run_steps(steps: &[Step<'_>]) -> anyhow::Result<Outcome> {
    let start = Instant::now();
    for (number, (name, step)) in steps.iter().enumerate() {
        eprintln!(
            "\n[{}/{}, {} s] {name}",
            number + 1,
            steps.len(),
            start.elapsed().as_secs()
        );
        if step().with_context(|| *name)? == Outcome::Failed {
            eprintln!("\nerror: the step `{name}` failed");
            return Ok(Outcome::Failed);
        }
    }
    eprintln!(
        "\nAll {} steps passed in {} s.",
        steps.len(),
        start.elapsed().as_secs()
    );
    Ok(Outcome::Passed)
}

fn cargo(root: &Path, arguments: &str) -> anyhow::Result<Outcome> {
    let shell = Shell::new()?;
    shell.change_dir(root);
    let (program, arguments) = (
        shell.var_os("CARGO").unwrap_or("cargo".into()),
        arguments.split(' '),
    );
    let mut command = std::process::Command::from(cmd!(shell, "{program} {arguments...}"));
    command.envs(tools::hip_path().map(|path| ("HIP_PATH", path)));
    // `cargo run` sets these for this program. Build scripts that watch them would run again.
    for (name, _) in std::env::vars_os().filter(|(name, _)| {
        name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        })
    }) {
        command.env_remove(name);
    }
    Ok(Outcome::passed_if(
        command.status().context("cannot run cargo")?.success(),
    ))
}
