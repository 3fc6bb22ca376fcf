//! The faults of one file, each kind of repetition gathered into one.

use std::fmt::Write;

use foldhash::HashMap;
use gemmsmith_schema::FormatSet;

use super::{Effect, Finding, Kind, Summary};

/// A step from a value to one inside it.
#[derive(Clone, Copy)]
pub(super) enum Step<'b> {
    Key(&'b str),
    Item(usize),
}

pub(super) fn field(path: &[Step<'_>]) -> String {
    let mut field = String::new();
    for step in path {
        let _ = match step {
            Step::Key(key) => write!(field, ".{}", shortened(key).escape_debug()),
            Step::Item(index) => write!(field, "[{index}]"),
        };
    }
    field
}

pub(super) fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(200)]
}

/// What makes two faults the same. The names come from the model, so there are only so many.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fault {
    pub kind: Kind,
    pub effect: Effect,
    /// The record and its key.
    pub place: (&'static str, &'static str),
    /// The loaders that it matters to.
    pub formats: FormatSet,
}

struct Repeated {
    fault: Fault,
    field: String,
    message: String,
    others: usize,
}

#[derive(Default)]
pub(super) struct Faults {
    found: Vec<Repeated>,
    positions: HashMap<Fault, usize>,
}

impl Faults {
    /// `describe` gives the field and the message, and is only asked the first time.
    pub fn add(&mut self, fault: Fault, describe: impl FnOnce() -> (String, String)) {
        if let Some(&position) = self.positions.get(&fault) {
            self.found[position].others += 1;
        } else if !fault.formats.is_empty() {
            let (field, message) = describe();
            self.positions.insert(fault, self.found.len());
            self.found.push(Repeated {
                fault,
                field,
                message,
                others: 0,
            });
        }
    }

    /// Those whose loaders are `wanted`.
    pub fn findings(self, wanted: impl Fn(FormatSet) -> bool, file: &Summary) -> Vec<Finding> {
        let matters = |each: &Repeated| wanted(each.fault.formats);
        let finding = |Repeated {
                           fault,
                           field,
                           message,
                           others,
                       }| {
            let message = match others {
                0 => message,
                _ => format!("{message} (and {others} more like it)"),
            };
            file.finding(&field, fault.kind, message, fault.effect)
        };
        self.found
            .into_iter()
            .filter(matters)
            .map(finding)
            .collect()
    }
}
