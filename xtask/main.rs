//! The `gemmsmith` program, which `cargo xtask` also runs.

fn main() -> std::process::ExitCode {
    gemmsmith_xtask::main()
}
