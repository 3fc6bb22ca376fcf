//! Kinds of problem in a few words.

use gemmsmith_library::catalog::ProblemKind;
use gemmsmith_schema::wire::DataType;
use gemmsmith_xtask_problems::{Compute, type_name};

fn short(data_type: DataType) -> &'static str {
    type_name(data_type).trim_end_matches("_r")
}

fn pair([a, b]: [DataType; 2]) -> String {
    match a == b {
        true => short(a).to_owned(),
        false => format!("{} x {}", short(a), short(b)),
    }
}

/// As in `bf16`, `f8 x bf8 -> f16` and `f32 as xf32`. What is usual goes unsaid.
pub fn types(kind: &ProblemKind) -> String {
    let [a, b, c, d] = kind.types;
    let mut name = pair([a, b]);
    match kind.multiplied_in {
        same if same == [a, b] => {}
        [DataType::XFloat32, _] => name += " as xf32",
        converted => name += &format!(" as {}", pair(converted)),
    }
    if [a, b] != [d, d] {
        name += &format!(" -> {}", short(d));
    }
    if c != d {
        name += &format!(" with C in {}", short(c));
    }
    if Compute::usual(a) != Compute::Sums(kind.sums) {
        name += &format!(" summed in {}", short(kind.sums));
    }
    name
}

/// With its features.
pub fn in_full(kind: &ProblemKind) -> String {
    [&[types(kind)], &kind.features[..]].concat().join(", ")
}
