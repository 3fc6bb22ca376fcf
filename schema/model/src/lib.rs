//! The model: the one place where the type of every key is written.
//!
//! Nothing here is ever instantiated. The types exist to derive JSON Schemas, from which
//! `cargo xtask codegen` generates the code that the other crates use. Fields keep upstream's
//! spelling, so that a search for a key finds its definition.
#![allow(dead_code, non_snake_case, clippy::upper_case_acronyms)]

mod annotations;
mod config;
mod formats;
mod kernel;
mod library;
mod logic;
mod problem_type;
mod solution;
mod tensile;
mod values;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::Value;

/// The schema of a library logic file, in either layout.
pub fn logic() -> Value {
    schema_of::<logic::Logic>().to_value()
}

/// The schema of a logic file of classic Tensile, in either layout.
pub fn tensile_logic() -> Value {
    schema_of::<tensile::TensileLogic>().to_value()
}

/// The schema of a tuning config.
pub fn config() -> Value {
    schema_of::<config::Config>().to_value()
}

/// The schema of the YAML inside a kernel's `.s` file.
pub fn kernel() -> Value {
    schema_of::<kernel::KernelMetadata>().to_value()
}

/// The schema of a msgpack library.
pub fn library() -> Value {
    let mut schema = schema_of::<library::Library>();
    RecursiveTransform(annotations::absent_not_null).transform(&mut schema);
    schema.to_value()
}

/// Draft 7 is the newest draft that YAML editors read in full.
fn schema_of<T: JsonSchema>() -> schemars::Schema {
    SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<T>()
}
