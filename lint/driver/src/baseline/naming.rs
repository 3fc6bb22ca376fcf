//! How a baseline names solutions and faults.

use gemmsmith_lint::{Diagnosis, Rule, Severity};

use crate::mark;

/// Marks a fault that was accepted as a warning, so that it is reported if it becomes an error. One
/// without the mark is accepted as either.
pub const AS_WARNING: &str = " (warning)";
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
        self.spell(diagnosis.rule, &diagnosis.headline, is_warning)
    }

    fn spell(self, rule: Rule, headline: &str, is_warning: bool) -> String {
        let words = match self {
            Self::Full => headline.to_owned(),
            Self::Short => rule.particulars(headline),
        };
        let colon = if words.is_empty() { "" } else { ": " };
        let mark = if is_warning { AS_WARNING } else { "" };
        format!("{}{colon}{words}{mark}", rule.name())
    }
}

/// The short name of a fault that is named in full.
pub fn shorten(fault: &str) -> String {
    let bare = fault.strip_suffix(AS_WARNING);
    match (rule_of(fault), bare.unwrap_or(fault).split_once(": ")) {
        (Some(rule), Some((_, headline))) => Naming::Short.spell(rule, headline, bare.is_some()),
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
