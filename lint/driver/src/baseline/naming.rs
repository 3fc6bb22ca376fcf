//! How a baseline names solutions and faults.

use gemmsmith_lint::{Diagnosis, Rule, Severity};

use crate::mark;

/// Marks a fault that was accepted as a warning, so that it is reported if it becomes an error. One
/// without the mark is accepted as either.
pub const AS_WARNING: &str = " (warning)";
/// Marks a wrong type that no repair converts, so that an accepted `0` for `false` does not excuse a `7`.
/// One with the mark is accepted as either.
const UNCONVERTIBLE: &str = " (unconvertible)";
/// Stands for the parts of a file that lie in no named solution.
const OUTSIDE: &str = ".";
/// Two solutions of a file with one mark share their counts, so a clash hides nothing by itself.
const MARK_LENGTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// Version 1: a solution's name and a fault's headline.
    Full,
    /// A hash of the name, and the headline's particulars.
    Short,
}

impl Naming {
    pub fn solution(self, name: &str) -> String {
        match self {
            Self::Full => name.to_owned(),
            Self::Short if name.is_empty() => OUTSIDE.to_owned(),
            Self::Short => mark::of(name, MARK_LENGTH),
        }
    }

    pub fn fault(self, diagnosis: &Diagnosis) -> String {
        let is_warning = diagnosis.own_severity == Severity::Warning;
        self.spell(
            diagnosis.rule,
            &diagnosis.headline,
            diagnosis.is_unconvertible,
            is_warning,
        )
    }

    /// The name of `fault` with a value that cannot be converted, if that is another.
    pub fn with_worse_value(self, fault: &str) -> Option<String> {
        let bare = fault.strip_suffix(AS_WARNING).unwrap_or(fault);
        let is_of_type = rule_name(fault) == Rule::TypeMismatch.name();
        (self == Self::Short && is_of_type && !bare.ends_with(UNCONVERTIBLE))
            .then(|| [bare, UNCONVERTIBLE, &fault[bare.len()..]].concat())
    }

    fn spell(self, rule: Rule, headline: &str, is_unconvertible: bool, is_warning: bool) -> String {
        let words = match self {
            Self::Full => headline.to_owned(),
            Self::Short if is_unconvertible => rule.particulars(headline) + UNCONVERTIBLE,
            Self::Short => rule.particulars(headline),
        };
        let colon = if words.is_empty() { "" } else { ": " };
        let mark = if is_warning { AS_WARNING } else { "" };
        format!("{}{colon}{words}{mark}", rule.name())
    }
}

/// The short name of a fault that is named in full, and so accepted with any value.
pub fn shorten(fault: &str) -> String {
    let bare = fault.strip_suffix(AS_WARNING);
    match (rule_of(fault), bare.unwrap_or(fault).split_once(": ")) {
        (Some(rule), Some((_, headline))) => {
            Naming::Short.spell(rule, headline, rule == Rule::TypeMismatch, bare.is_some())
        }
        _ => fault.to_owned(),
    }
}

pub fn rule_name(fault: &str) -> &str {
    fault.split([':', ' ']).next().unwrap_or_default()
}

/// `None` for a rule of a later release.
pub fn rule_of(fault: &str) -> Option<Rule> {
    let name = rule_name(fault);
    Rule::ALL.iter().copied().find(|rule| rule.name() == name)
}
