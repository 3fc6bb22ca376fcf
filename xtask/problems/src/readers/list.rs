//! Telling a list of bare flags, whose lines may leave the sizes out, from a job that prints its arguments.

use super::command_line::Ending;

/// A file that starts with this many lines of flags is a list.
const TELLING_LINES: usize = 10_000;

/// A line's number, text and ending.
pub(super) type Held = (usize, String, Ending);

#[derive(Default)]
pub(super) struct List {
    /// Whether the file is one, once that is known.
    pub verdict: Option<bool>,
    held: Vec<Held>,
}

impl List {
    /// Whether a line of flags must wait for the verdict. Those behind one that waits do, for their order.
    pub fn holds(&mut self, line: usize, text: &str, ending: Ending, has_size: bool) -> bool {
        let waits = self.verdict.is_none() && !(has_size && self.held.is_empty());
        if waits {
            self.held.push((line, text.to_owned(), ending));
        }
        waits
    }

    pub fn is_long(&self) -> bool {
        self.held.len() >= TELLING_LINES
    }

    /// Gives the lines that waited. The first verdict stands.
    pub fn settle(&mut self, is_list: bool) -> Vec<Held> {
        self.verdict.get_or_insert(is_list);
        std::mem::take(&mut self.held)
    }
}
