//! Checking and repairing one file.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Path, PathBuf};

use gemmsmith_library::commit::Series;
use gemmsmith_library::is_library;
use gemmsmith_lint::{Edits, Examined, Facts, Finding, History, Linter, Rule, is_binary, locate};

use crate::baseline::Ledger;
use crate::input::Input;
use crate::policy::Policy;
use crate::{Repairs, paths};

/// One repair can uncover another, as a key's right spelling does its wrong type.
const MAX_ROUNDS: usize = 10;

/// What became of one file.
#[derive(Default)]
pub struct Checked {
    pub path: PathBuf,
    /// The text that the findings refer to; empty where there are none.
    pub bytes: Vec<u8>,
    pub findings: Vec<Finding>,
    pub facts: Option<Facts>,
    /// Whether no rule looks at a file of its kind.
    pub is_unknown: bool,
    /// Findings that a baseline or a list of known bugs took away.
    pub accepted: usize,
    /// Those of them that the baseline counts.
    pub in_baseline: Vec<Finding>,
    pub fixed: usize,
    /// What the repairs would do, if they are only to be shown.
    pub patch: Vec<u8>,
    pub write_failure: Option<anyhow::Error>,
}

/// A large block starts 16 bytes into a page, and some AMD processors copy a file to just there at a
/// third of their speed.
const LEAD_BYTES: usize = 48;

thread_local! {
    /// The memory of the last library. A new block for each would leave holes between what is kept of them.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub struct Checker<'c> {
    pub linter: &'c Linter,
    pub policy: &'c Policy,
    pub repairs: Repairs,
    /// Holds the turn for the files, if repairs are to be written.
    pub edits: &'c Series,
}

impl Checker<'_> {
    pub fn file(&self, input: &Input) -> Checked {
        let path = &input.path;
        self.policy.note_checked(path);
        if input.is_stray {
            return self.sifted(path, Vec::new(), self.linter.stray());
        }
        if is_library(path) {
            return self.library(input);
        }
        let mut checked = match input.read() {
            Ok(bytes) => self.bytes(path, bytes),
            Err(cause) => self.sifted(path, Vec::new(), self.linter.unreadable(path, &cause)),
        };
        let mut history = (self.repairs == Repairs::Show).then(History::default);
        let repaired =
            (self.repairs != Repairs::Leave).then(|| self.repaired(&checked, history.as_mut()));
        match (repaired.flatten(), history) {
            (Some(repaired), Some(history)) => {
                let path = paths::shorten(path.clone());
                let name = path.strip_prefix("/").unwrap_or(&path).as_os_str();
                checked.patch = history
                    .edits(&repaired.bytes)
                    .patch(name.as_encoded_bytes(), &checked.bytes);
            }
            (Some(repaired), None) => {
                match self.edits.replace(path, &checked.bytes, &repaired.bytes) {
                    Ok(()) => checked = repaired,
                    Err(error) => checked.write_failure = Some(error.into()),
                }
            }
            (None, _) => {}
        }
        if checked.findings.is_empty() || is_binary(path) {
            checked.bytes = Vec::new();
        }
        checked
    }

    /// A library is never repaired or quoted, so its bytes are not kept.
    fn library(&self, input: &Input) -> Checked {
        let (path, mut buffer) = (&input.path, SPARE.take());
        buffer.resize(LEAD_BYTES, 0);
        let checked = match input.append_to(&mut buffer) {
            Ok(()) => {
                let examined = self.linter.examine(path, &buffer[LEAD_BYTES..]);
                self.examined(path, Vec::new(), examined)
            }
            Err(cause) => self.sifted(path, Vec::new(), self.linter.unreadable(path, &cause)),
        };
        SPARE.set(buffer);
        checked
    }

    fn bytes(&self, path: &Path, bytes: Vec<u8>) -> Checked {
        let examined = self.linter.examine(path, &bytes);
        self.examined(path, bytes, examined)
    }

    fn examined(&self, path: &Path, bytes: Vec<u8>, examined: Examined) -> Checked {
        Checked {
            facts: examined.facts,
            is_unknown: examined.is_unknown,
            ..self.sifted(path, bytes, examined.findings)
        }
    }

    /// The findings that the rules across files have for one. Its text is read again for them, so
    /// that no text has to be kept.
    pub fn across_files(
        &self,
        input: Option<&Input>,
        path: PathBuf,
        mut findings: Vec<Finding>,
    ) -> Checked {
        let text = input
            .filter(|_| !is_binary(&path))
            .and_then(|input| input.read().ok());
        let bytes = text.unwrap_or_default();
        locate(&mut findings, &bytes);
        self.sifted(&path, bytes, findings)
    }

    fn sifted(&self, path: &Path, bytes: Vec<u8>, mut findings: Vec<Finding>) -> Checked {
        let (accepted, in_baseline) = self.policy.sift(path, &mut findings);
        Checked {
            path: path.to_owned(),
            bytes,
            findings,
            accepted,
            in_baseline,
            ..Checked::default()
        }
    }

    /// The file as its repairs leave it, if it has any.
    fn repaired(&self, original: &Checked, mut history: Option<&mut History>) -> Option<Checked> {
        let mut latest: Option<Checked> = None;
        for _ in 0..MAX_ROUNDS {
            let current = latest.as_ref().unwrap_or(original);
            // What is accepted under a file's earlier path is not repaired either.
            let mut wanted = Cow::from(&current.findings);
            if let Some(baseline) = &self.policy.baseline {
                Ledger::new(baseline).sift(&current.path, &current.bytes, wanted.to_mut());
            }
            let (edits, repaired) = Edits::of(&wanted);
            if repaired == 0 {
                break;
            }
            let next = Checked {
                fixed: current.fixed + repaired,
                ..self.bytes(&current.path, edits.apply(&current.bytes))
            };
            // No repair may leave a file that no longer parses.
            if next
                .findings
                .iter()
                .any(|finding| finding.diagnosis.rule == Rule::YamlSyntax)
            {
                break;
            }
            history.iter_mut().for_each(|history| history.add(&edits));
            latest = Some(next);
        }
        latest
    }
}
