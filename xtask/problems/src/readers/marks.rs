//! Finding the calls in a line, whatever stands before and between them.

use gemmsmith_tuned::Library;
use memchr::memmem::Finder;

use super::command_line::Ending;

/// How a call starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Program(Library),
    Entry,
    Trace,
}

/// A call's place in a text.
#[derive(Clone, Copy)]
pub(super) struct Marked {
    pub mark: Mark,
    pub start: usize,
    /// Where its values start.
    content: usize,
}

impl Marked {
    /// `text` is where it was found.
    pub fn library(self, text: &str) -> Library {
        match self.mark {
            Mark::Program(library) => library,
            _ if text[self.content..].starts_with("rocblas_") => Library::Rocblas,
            _ => Library::Hipblaslt,
        }
    }
}

pub(super) struct Marks {
    blas: Finder<'static>,
    entry: Finder<'static>,
}

impl Marks {
    pub fn new() -> Self {
        Self {
            blas: Finder::new("blas"),
            entry: Finder::new("- {"),
        }
    }

    pub fn first(&self, text: &str) -> Option<Marked> {
        self.all(text).next()
    }

    /// Each call with its text and what ends it. The last has `ending`.
    pub fn split<'t>(&self, text: &'t str, ending: Ending) -> Vec<(Mark, &'t str, Ending)> {
        let mut calls = Vec::new();
        let mut marks = self.all(text).peekable();
        while let Some(Marked { mark, content, .. }) = marks.next() {
            calls.push(match marks.peek() {
                Some(next) => {
                    let own = &text[content..next.start.max(content)];
                    (mark, own.trim_end_matches("./"), Ending::Call)
                }
                None => (mark, &text[content..], ending),
            });
        }
        calls
    }

    /// In the order of the text.
    fn all<'t>(&'t self, text: &'t str) -> impl Iterator<Item = Marked> + 't {
        let names = self.blas.find_iter(text.as_bytes());
        let mut named = names.filter_map(|at| named(text, at)).peekable();
        let entries = self.entry.find_iter(text.as_bytes());
        let mut entries = entries.filter_map(|at| entry(text, at)).peekable();
        std::iter::from_fn(move || match (named.peek(), entries.peek()) {
            (Some(name), Some(entry)) if entry.start < name.start => entries.next(),
            (Some(_), _) => named.next(),
            (None, _) => entries.next(),
        })
    }
}

/// The call that the `blas` at `at` is part of.
fn named(text: &str, at: usize) -> Option<Marked> {
    let start = at.checked_sub("roc".len())?;
    let rest = text.get(start..)?;
    for library in [Library::Hipblaslt, Library::Rocblas] {
        if let Some(after) = rest.strip_prefix(library.bench()) {
            let after = after
                .trim_start_matches(".exe")
                .trim_start_matches(['"', '\'']);
            return Some(Marked {
                mark: Mark::Program(library),
                start,
                content: text.len() - after.len(),
            });
        }
    }
    let function = rest.strip_prefix("rocblas_")?.bytes().take(64);
    let mut after = function.skip_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let is_trace = after.next() == Some(b',') && after.next().is_some_and(|byte| byte != b' ');
    is_trace.then_some(Marked {
        mark: Mark::Trace,
        start,
        content: start,
    })
}

/// The entry of a library's profile that starts at `start`.
fn entry(text: &str, start: usize) -> Option<Marked> {
    let content = text[start + "- {".len()..].trim_start();
    let keys = ["function:", "rocblas_function:", "M:"];
    let is_logged = keys.iter().any(|key| content.starts_with(key));
    is_logged.then_some(Marked {
        mark: Mark::Entry,
        start,
        content: text.len() - content.len(),
    })
}
