//! End-to-end tests through the binary.

mod bench;
mod codegen;
mod corpus;
mod diff;
mod edit;
mod fix;
mod fixtures;
mod golden;
mod hook;
mod inspect;
mod kernels;
mod libraries;
mod rules_examples;
mod select;
mod tune;
mod types;

use gemmsmith_tests::Sandbox;

fn sandbox() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_gemmsmith"))
}
