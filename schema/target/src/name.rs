//! Reading the names of architectures, known or not, as upstream's tools and files spell them.

use std::fmt::Display;

use crate::Target;

const AMD: &str = "gfx";
const NVIDIA: &str = "sm_";

/// `gfx942` for `gfx942:sramecc+:xnack-`.
pub fn without_features(name: &str) -> &str {
    name.split(':').next().unwrap_or(name)
}

/// What follows the vendor's prefix, such as `90a`.
fn model(name: &str) -> Option<&str> {
    name.strip_prefix(AMD).or(name.strip_prefix(NVIDIA))
}

/// Whether this names one of NVIDIA's architectures, whose libraries only gemmsmith loads.
pub fn is_nvidia(name: &str) -> bool {
    name.strip_prefix(NVIDIA)
        .is_some_and(|number| number.trim_end_matches('a').parse::<u16>().is_ok())
}

/// The architecture of one of NVIDIA's devices.
pub fn of_compute_capability(major: impl Display, minor: impl Display) -> String {
    format!("{NVIDIA}{major}{minor}")
}

/// Whether this could name an architecture, and so is safe as a part of a file's name.
pub fn is_plausible(name: &str) -> bool {
    let is_plain = |model: &str| {
        (1..=16).contains(&model.len()) && model.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    model(name).is_some_and(is_plain) || Target::ALL.iter().any(|target| target.name == name)
}

/// Whether this names a row, or the first stepping of one.
pub fn is_known(name: &str) -> bool {
    Target::named(architecture(name)).is_some()
}

/// The version that a name such as `gfx90a` spells.
pub fn isa(name: &str) -> Option<[i64; 3]> {
    let digits = name
        .split([':', '-'])
        .next()?
        .strip_prefix(AMD)
        .filter(|digits| matches!(digits.len(), 3 | 4))?;
    let (major, rest) = digits.split_at_checked(digits.len() - 2)?;
    let (minor, step) = rest.split_at_checked(1)?;
    Some([
        major.parse::<u8>().ok()?.into(),
        minor.parse().ok()?,
        i64::from_str_radix(step, 16).ok()?,
    ])
}

/// The architecture in the names of the files for `target`, which may be a first stepping.
pub fn architecture(target: &str) -> &str {
    let base = Target::ALL
        .iter()
        .find(|each| each.first_stepping == Some(target));
    base.map_or(target, |base| base.name)
}

/// The name by which hardware predicates know `target`. They do not tell steppings apart.
pub fn processor(target: &str) -> &str {
    let architecture = architecture(target);
    Target::named(architecture)
        .and_then(|each| each.stepping_of)
        .unwrap_or(architecture)
}

/// How kernels' names spell the ISA of `target`, such as `90a`.
pub fn in_kernel_names(target: &str) -> &str {
    processor(target).trim_start_matches(AMD)
}

/// The architecture in an LLVM triple such as `amdgcn-amd-amdhsa--gfx942:xnack-`.
pub fn in_triple(triple: &str) -> Option<&str> {
    Some(without_features(&triple[triple.find(AMD)?..]))
}

/// Whether one of AMD's architectures is named anywhere in `text`.
pub fn is_mentioned(text: &str) -> bool {
    text.contains(AMD)
}

/// Splits a name such as `gfx942_80cu` or `gfx1250v0` into AMD's architecture and what follows it.
pub fn split_variant(text: &str) -> Option<(&str, &str)> {
    let stepping = Target::ALL
        .iter()
        .find(|each| each.stepping_of.is_some() && text.starts_with(each.name));
    let from = stepping.map_or(0, |stepping| stepping.name.len());
    let end = text[from..].find(['_', '-', '.', ' ', 'v']);
    let (architecture, variant) = text.split_at(end.map_or(text.len(), |end| from + end));
    isa(architecture).map(|_| (architecture, variant))
}

/// The names in lists as upstream's tools take them, such as `gfx942:xnack+;gfx950[id=75a0,id=75a3]`
/// and `gfx1200_gfx1201`: sorted, and without repeats. None stands for all.
pub fn parse_lists(lists: &[impl AsRef<str>]) -> Result<Vec<String>, String> {
    let outside_brackets = lists
        .iter()
        .flat_map(|list| list.as_ref().split(']'))
        .flat_map(|part| part.split('[').next());
    let targets = outside_brackets
        .flat_map(|list| list.split([';', ',', ' ']))
        .flat_map(|list| list.split(|letter| letter == '_' && list.starts_with(AMD)));
    let mut names = Vec::new();
    for target in targets {
        // In the names of files, features follow a hyphen.
        let marks = [":", "-xnack", "-sramecc"];
        let features = marks.iter().filter_map(|mark| target.find(mark)).min();
        let name = &target[..features.unwrap_or(target.len())];

        let is_numbered = |model: &str| model.starts_with(|first: char| first.is_ascii_digit());
        if name == "all" || model(name).is_some_and(is_numbered) {
            names.push(name.to_owned());
        } else if !name.is_empty() {
            return Err(format!("`{name}` is not an architecture, such as gfx942"));
        }
    }
    if names.iter().any(|name| name == "all") {
        names.clear();
    }
    names.sort();
    names.dedup();
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_read_in_each_of_upstreams_forms() {
        let parse = |list| parse_lists(&[list]).map(|names| names.join(" "));
        assert_eq!(parse("gfx1201_gfx1200").unwrap(), "gfx1200 gfx1201");
        assert_eq!(
            parse("gfx942:xnack+;gfx950[id=75a0,id=75a3],gfx942-sramecc+, sm_90a").unwrap(),
            "gfx942 gfx950 sm_90a"
        );
        assert_eq!(parse("gfx1250-strict;").unwrap(), "gfx1250-strict");
        assert_eq!(parse("gfx942;all").unwrap(), "");
        assert!(parse("mi300").is_err());
    }

    #[test]
    fn steppings_share_a_processor() {
        for (target, files) in [
            ("gfx1250v0", "gfx1250"),
            ("gfx1250-strict", "gfx1250-strict"),
        ] {
            assert_eq!(
                (architecture(target), processor(target)),
                (files, "gfx1250")
            );
            assert!(is_known(target));
        }
    }
}
