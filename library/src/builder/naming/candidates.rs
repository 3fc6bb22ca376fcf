//! The parameters that a name may list.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::{Field, Format, FormatSet, Keys, Role, Type};
use gemmsmith_target::Naming;

/// When a parameter appears in a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Listed {
    IfItVaries,
    /// Whenever the solution has a value for it.
    Always,
    /// A launch setting: in every solution's name, and in no kernel's.
    InSolutionName,
}

pub(super) struct Candidate {
    pub field: usize,
    /// As in `_GSU`.
    pub prefix: String,
    pub listed: Listed,
    /// Whether a name has its value as it is written, unless derivation changes that.
    pub is_as_written: bool,
}

/// In the order in which a name has them.
pub(super) fn of(runtime: Format) -> &'static [Candidate] {
    static BY_FORMAT: LazyLock<BTreeMap<Format, Vec<Candidate>>> = LazyLock::new(|| {
        FormatSet::ALL
            .iter()
            .map(|format| (format, collect(format)))
            .collect()
    });
    &BY_FORMAT[&runtime]
}

fn listed(field: &Field, runtime: Format) -> Option<Listed> {
    let is_launch_setting = field.role == Role::Launch && !field.shape.types.contains(Type::List);
    match (runtime.naming, field.name) {
        (Naming::Fixed(names), name) if is_among(names, name) => Some(Listed::Always),
        _ if is_launch_setting => Some(Listed::InSolutionName),
        (Naming::Fixed(_), _) => None,
        (Naming::WhatVaries, "Kernel" | "MIWaveTile" | "ThreadTile") => Some(Listed::Always),
        (
            Naming::WhatVaries,
            "CustomKernelName" | "DepthU" | "MatrixInstruction" | "WaveSeparateGlobalReadMetadata",
        ) => None,
        (Naming::WhatVaries, name) => {
            (field.defaults.get(runtime).is_some() || name == "ISA").then_some(Listed::IfItVaries)
        }
    }
}

fn is_among(patterns: &str, name: &str) -> bool {
    let matches = |pattern: &str| {
        pattern
            .strip_suffix('*')
            .map_or(pattern == name, |start| name.starts_with(start))
    };
    patterns.split(' ').any(matches)
}

fn collect(runtime: Format) -> Vec<Candidate> {
    let candidate = |(index, field): (usize, &Field)| {
        Some(Candidate {
            field: index,
            prefix: std::iter::once('_')
                .chain(super::capitals(field.name))
                .collect(),
            listed: listed(field, runtime)?,
            is_as_written: !super::SPECIAL.contains(&index),
        })
    };
    Solution::scope()
        .fields
        .iter()
        .enumerate()
        .filter_map(candidate)
        .collect()
}
