//! A predicate in a few words.

use gemmsmith_schema::wire::{OneOrList, Predicate};

use crate::copy::{DETOUR, is_detour};

/// As in `SizeEqual[1] 4`. Of a conjunction, the parts that only say "off" are left out.
pub fn spell(predicate: &Predicate) -> String {
    match predicate {
        Predicate::AMDGPU { value } => spell(value),
        Predicate::And { value } => {
            let is_off = |part: &String| {
                [" false", " 0", " None", " \"\""]
                    .iter()
                    .any(|off| part.ends_with(off))
            };
            value
                .iter()
                .map(spell)
                .filter(|part| !is_off(part))
                .collect::<Vec<_>>()
                .join(", ")
        }
        _ if is_detour(predicate) => DETOUR.into(),
        Predicate::Or { value } => value.iter().map(spell).collect::<Vec<_>>().join(" or "),
        Predicate::PciChipId { value } => format!("PciChipId {value:x}"),
        Predicate::WorkspaceCheck { value, .. } => value.map_or("WorkspaceCheck".into(), |value| {
            format!("WorkspaceCheck {value:?}")
        }),
        Predicate::GlobalSplitUCheckMinK { value } => match value {
            OneOrList::One(least) => format!("GlobalSplitUCheckMinK {least}"),
            OneOrList::List(factors) => format!("GlobalSplitUCheckMinK {factors:?}"),
        },
        Predicate::SizeInRange { index, value } => {
            let bound = |bound: Option<u64>| bound.map_or(String::new(), |size| size.to_string());
            format!(
                "SizeInRange[{index}] {}..{}",
                bound(value.min),
                bound(value.max)
            )
        }
        other => {
            let written = format!("{other:?}");
            let fields = written
                .split_once(" { ")
                .and_then(|(_, fields)| fields.strip_suffix(" }"));
            let (index, value) = fields
                .and_then(|fields| fields.split_once("value: "))
                .unwrap_or_default();
            // Only sizes and strides have more than one index.
            let index = index
                .strip_prefix("index: ")
                .filter(|_| other.tag().starts_with("Size") || other.tag().starts_with("Stride"));
            let index = index.map_or(String::new(), |index| {
                format!("[{}]", index.trim_end_matches(", "))
            });
            format!("{}{index} {value}", other.tag())
                .trim_end()
                .to_owned()
        }
    }
}
