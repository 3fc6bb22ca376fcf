//! Numbers and foreign text in sentences.

pub use gemmsmith_lint::printable;
use indicatif::HumanCount;

/// As in `1 file` and `1,506 files`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!(
        "{} {noun}{}",
        HumanCount(number),
        if number == 1 { "" } else { "s" }
    )
}
