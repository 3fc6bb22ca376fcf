//! Naming a fault without the words of its message.

use crate::{Diagnosis, Rule};

/// The last word of each type's name.
const TYPES: [&str; 7] = ["bool", "int", "float", "string", "list", "mapping", "null"];

impl Rule {
    /// What tells one of this rule's faults from its others: the names between backticks and the
    /// words with a digit, in the order of its headline. Baselines and fingerprints store this, so
    /// the rest of a headline may be reworded.
    pub fn particulars(self, headline: &str) -> String {
        let mut kept = Vec::new();
        let mut found_type = None;
        for (place, part) in headline.split('`').enumerate() {
            if place % 2 == 1 {
                kept.push(part);
                continue;
            }
            let words = part.split(|letter: char| !letter.is_alphanumeric());
            found_type = found_type.or(words.clone().find(|word| TYPES.contains(word)));
            kept.extend(words.filter(|word| word.contains(|letter: char| letter.is_ascii_digit())));
        }
        match self {
            // A word where a number stood is a new fault.
            Self::TypeMismatch => kept.extend(found_type),
            // The suggestion changes with the known keys.
            Self::MisspeltKey => kept.truncate(1),
            _ => {}
        }
        kept.join(" ")
    }
}

impl Diagnosis {
    /// The first name in its headline: for a wrong type, the key.
    pub fn key(&self) -> &str {
        self.headline.split('`').nth(1).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn particulars_outlast_a_rewording_and_tell_faults_apart() {
        let of = |headline| Rule::TypeMismatch.particulars(headline);
        assert_eq!(
            of("`SourceSwap` is an int, but a bool is wanted"),
            "SourceSwap int"
        );
        assert_eq!(of("found an int in `SourceSwap`, a flag"), "SourceSwap int");
        assert_eq!(
            of("`SourceSwap` is a string, not a bool"),
            "SourceSwap string"
        );
        assert_eq!(
            Rule::ScheduleName.particulars("the schedule `navi33` is not gfx942's"),
            "navi33 gfx942"
        );
    }
}
