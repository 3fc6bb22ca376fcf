//! Tests of the readers and of the generated tables.

mod coverage;
mod documents;
mod judge;
mod limits;
mod readers;

use proptest::test_runner::{Config, RngSeed};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn a property test into a long fuzzing run.
fn seeded(cases: u32) -> Config {
    let config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => config,
        None => Config {
            cases,
            rng_seed: RngSeed::Fixed(1),
            ..config
        },
    }
}
