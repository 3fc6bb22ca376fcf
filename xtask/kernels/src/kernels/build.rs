//! `kernels build`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use gemmsmith_gemm::gpu::check::shipped_kernels;
use gemmsmith_gemm::tune::custom_config;
use gemmsmith_kernels_sys::{Arch, Kernel, Resources, Toolchain};
use gemmsmith_library::commit::{self, Kind};
use gemmsmith_lint::{Linter, Rule};
use gemmsmith_xtask_core::{Outcome, checkout, progress};
use rayon::prelude::*;

use super::Targets;
use crate::tools::{self, Tool};

/// Compiles every shipped kernel, and checks the machine code of AMD's
#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    targets: Targets,

    /// Where DIR/<arch>/ gets code objects and AMD assembly [default: target/kernels]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

struct Built {
    resources: Option<Resources>,
    faults: Vec<String>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    tools::ensure_these(&[Tool::Compiler, Tool::Linker], args.targets.install_tools)?;
    let out = args
        .out
        .unwrap_or_else(|| checkout::root().unwrap_or_default().join("target/kernels"));
    let toolchain = super::toolchain()?;
    let mut kernels = Vec::new();
    for arch in args.targets.architectures() {
        kernels.extend(
            shipped_kernels(arch)?
                .into_iter()
                .map(|kernel| (arch, kernel)),
        );
    }

    let bar = progress("Compiling", kernels.len(), "kernels");
    let build_one = |&(arch, kernel): &(Arch, Kernel)| {
        let built = build(&toolchain, arch, &kernel, &out.join(arch.name()));
        bar.inc(1);
        built.with_context(|| format!("cannot build {kernel} for {arch}"))
    };
    let built: Vec<Built> = kernels
        .par_iter()
        .with_max_len(1)
        .map(build_one)
        .collect::<anyhow::Result<_>>()?;
    drop(bar);

    print_table(&kernels, &built)?;
    let mut faults = 0;
    for ((arch, kernel), built) in kernels.iter().zip(&built) {
        built
            .faults
            .iter()
            .for_each(|fault| eprintln!("error: {kernel} for {arch}: {fault}"));
        faults += built.faults.len();
    }
    eprintln!(
        "built {} kernels into {}, with {faults} faults",
        kernels.len(),
        out.display()
    );
    Ok(Outcome::passed_if(faults == 0))
}

fn build(
    toolchain: &Toolchain,
    arch: Arch,
    kernel: &Kernel,
    folder: &Path,
) -> anyhow::Result<Built> {
    let mut assembly = toolchain.assembly(arch, kernel)?;
    let mut built = Built {
        resources: None,
        faults: Vec::new(),
    };
    let wants_matrix_instructions = kernel
        .tiling()
        .is_some_and(|tiling| tiling.multipliers(arch).instruction.is_some());
    let spills;
    let has_matrix_instructions;
    if arch.is_amd() {
        assembly = with_custom_config(&assembly, arch, kernel)?;
        let path = folder.join(format!("{kernel}.s"));
        commit::write_file(&path, Kind::ANY, assembly.as_bytes(), &[])?;
        let findings = Linter::new(Rule::ALL.iter().copied()).check(&path, assembly.as_bytes());
        for finding in findings {
            let line = finding.position.line;
            built.faults.push(format!(
                "{}:{line}: {}",
                path.display(),
                finding.diagnosis.message
            ));
        }
        let resources = Resources::of_assembly(&assembly).context("clang reports no resources")?;
        built.resources = Some(resources);
        spills = resources.spills > 0;
        has_matrix_instructions = resources.matrix_instructions > 0;
    } else {
        spills = assembly.contains(".local");
        has_matrix_instructions = assembly.contains("mma");
    }
    if spills {
        built.faults.push("it spills registers to memory".into());
    }
    if wants_matrix_instructions && !has_matrix_instructions {
        built
            .faults
            .push("its main loop has no matrix instruction".into());
    }
    let image = toolchain.assemble(arch, &assembly)?;
    let path = folder.join(Toolchain::file_name(arch, kernel));
    commit::write_file(&path, Kind::ANY, &image, &[])?;
    Ok(built)
}

fn with_custom_config(assembly: &str, arch: Arch, kernel: &Kernel) -> anyhow::Result<String> {
    const START: &str = ".amdgpu_metadata\n---\n";
    ensure!(assembly.contains(START), "clang wrote no metadata");
    Ok(assembly.replacen(START, &format!("{START}{}", custom_config(arch, kernel)), 1))
}

/// PTX has no registers until the driver compiles it, so those columns stay empty.
fn print_table(kernels: &[(Arch, Kernel)], built: &[Built]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    let width = kernels
        .iter()
        .map(|(_, kernel)| kernel.to_string().len())
        .max()
        .unwrap_or(0);
    let mut row = |arch: &str, kernel: &str, cells: [String; 6]| {
        let cells = cells.map(|cell| format!("{cell:>11}")).concat();
        writeln!(stdout, "{arch:8} {kernel:width$}{cells}")
    };
    row(
        "arch",
        "kernel",
        [
            "VGPRs",
            "SGPRs",
            "LDS bytes",
            "waves/SIMD",
            "spills",
            "MMA/step",
        ]
        .map(String::from),
    )?;
    for ((arch, kernel), built) in kernels.iter().zip(built) {
        let cells = match built.resources {
            Some(used) => [
                used.vector_registers,
                used.scalar_registers,
                used.shared_bytes,
                used.occupancy,
                used.spills,
                used.matrix_instructions,
            ]
            .map(Some),
            None => [
                None,
                None,
                kernel.tiling().map(|tiling| tiling.shared_bytes(*arch)),
                None,
                None,
                None,
            ],
        };
        row(
            arch.name(),
            &kernel.to_string(),
            cells.map(|cell| cell.map_or("-".into(), |cell| cell.to_string())),
        )?;
    }
    Ok(())
}
