//! Tests of the library crate through its API.

mod golden_selections;
