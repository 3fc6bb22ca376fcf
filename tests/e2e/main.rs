//! End-to-end tests through the binary.

mod bench;
mod golden;

use gemmsmith_tests::Sandbox;

fn sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_gemmsmith"))
}
