//! Findings as rustc prints them, with repeats grouped so that any number reads as a page.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use gemmsmith_lint::{Diagnosis, Finding, Rule, Severity};
use gemmsmith_schema::yaml::{Position, unmarked};
use gemmsmith_text::count;

use super::{Checked, Printer, fold, printable};

/// Groups that get an excerpt; later ones get a line.
const EXCERPTS: usize = 6;
/// Groups that are printed at all.
const LISTED: usize = 60;
/// Further places named in a group whose repair is left to the reader.
const PLACES: usize = 4;
/// Bytes of a line shown on each side of a finding.
const MARGIN: usize = 120;
/// Keys with latent faults that are too few to fold.
const UNFOLDED: usize = 2;
const CACHED: usize = 509;

#[derive(Default)]
pub struct Text {
    is_coloured: bool,
    groups: Vec<Group>,
    /// Latent faults go by their key instead.
    by_headline: HashMap<(Rule, Severity, String, [bool; 2]), usize>,
    files: usize,
}

pub(super) struct Group {
    pub diagnosis: Arc<Diagnosis>,
    excerpt: Option<Excerpt>,
    pub places: Vec<(String, Position)>,
    pub findings: usize,
    pub files: usize,
    last_file: usize,
}

struct Excerpt {
    line: String,
    blamed: Range<usize>,
    /// Whether `line` is the start of the file's line.
    is_whole: bool,
}

impl Printer for Text {
    fn file(&mut self, checked: &Checked, _: &mut dyn Write) -> io::Result<()> {
        self.files += 1;
        let mut by_address = [(0, 0); CACHED];
        for finding in &checked.findings {
            // A file repeats a few faults thousands of times, so a small cache by address does.
            let address = Arc::as_ptr(&finding.diagnosis).addr();
            let cached = &mut by_address[address / 16 % CACHED];
            if cached.0 != address {
                *cached = (address, self.group_of(finding, checked));
            }
            let index = cached.1;
            let group = &mut self.groups[index];
            group.findings += 1;
            group.files +=
                usize::from(std::mem::replace(&mut group.last_file, self.files) != self.files);
            if group.places.len() <= PLACES {
                group
                    .places
                    .push((printable(&checked.path), finding.position));
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        // What needs a person comes first.
        self.groups.sort_by_key(|group| {
            (
                group.diagnosis.is_latent,
                group.diagnosis.severity,
                group.diagnosis.rule == Rule::TypeMismatch,
                group.diagnosis.is_fixable(),
                Reverse(group.findings),
            )
        });
        let renderer = if self.is_coloured {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let urgent = (self.groups).partition_point(|group| !group.diagnosis.is_latent);
        let latent = self.groups.split_off(urgent);
        for (rank, group) in self.groups.iter().enumerate().take(LISTED) {
            if rank < EXCERPTS {
                writeln!(out, "{}\n", group.in_full(&renderer))?
            } else {
                writeln!(out, "{}", group.on_one_line())?
            }
        }
        if let Some(unlisted) = self.groups.get(LISTED..).filter(|rest| !rest.is_empty()) {
            writeln!(
                out,
                "... and {}",
                count(
                    unlisted.iter().map(|group| group.findings).sum::<usize>(),
                    "more finding"
                )
            )?;
        }
        if self.groups.len() > EXCERPTS && !latent.is_empty() {
            writeln!(out)?;
        }
        if latent.len() > UNFOLDED {
            let mut parts = latent.chunk_by(|a, b| a.diagnosis.severity == b.diagnosis.severity);
            parts.try_for_each(|groups| fold::write(groups, out))?;
        } else {
            for group in &latent {
                writeln!(out, "{}\n", group.in_full(&renderer))?;
            }
        }
        if self.groups.len() > EXCERPTS
            || latent.len() > UNFOLDED
            || (self.groups.iter().chain(&latent)).any(|group| group.findings > PLACES + 1)
        {
            writeln!(out, "`--format concise` lists every finding.")?;
        }
        Ok(())
    }
}

impl Text {
    pub fn new(is_coloured: bool) -> Self {
        Self {
            is_coloured,
            ..Self::default()
        }
    }

    fn group_of(&mut self, finding: &Finding, checked: &Checked) -> usize {
        let diagnosis = &finding.diagnosis;
        let key = (
            diagnosis.rule,
            diagnosis.severity,
            match diagnosis.is_latent {
                true => diagnosis.key().to_owned(),
                false => diagnosis.headline.clone(),
            },
            [diagnosis.is_fixable(), diagnosis.is_latent],
        );
        *self.by_headline.entry(key).or_insert_with(|| {
            let excerpt = Excerpt::around(finding.span.range(), &checked.bytes);
            self.groups.push(Group {
                diagnosis: Arc::clone(diagnosis),
                excerpt,
                places: Vec::new(),
                findings: 0,
                files: 0,
                last_file: 0,
            });
            self.groups.len() - 1
        })
    }
}

impl Excerpt {
    fn around(span: Range<usize>, bytes: &[u8]) -> Option<Self> {
        let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
        let window = span.start.saturating_sub(MARGIN)..bytes.len().min(span.start + MARGIN);
        let before = bytes
            .get(window.start..span.start)?
            .rsplit(is_break)
            .next()?;
        let after = bytes.get(span.start..window.end)?.split(is_break).next()?;
        let is_whole = window.start == 0 || before.len() < MARGIN;
        let mut line = unmarked(&String::from_utf8_lossy(before)).to_owned();
        let start = line.len();
        line += &String::from_utf8_lossy(after);
        let blamed = start..line.floor_char_boundary(start + span.len());
        (!line.is_empty() && !line.contains('\0')).then_some(Self {
            line,
            blamed,
            is_whole,
        })
    }
}

impl Group {
    fn in_full(&self, renderer: &Renderer) -> String {
        let diagnosis = &self.diagnosis;
        let level = if diagnosis.severity == Severity::Error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let mut report = annotate_snippets::Group::with_title(
            level
                .primary_title(&diagnosis.headline)
                .id(diagnosis.rule.name()),
        );
        let (path, position) = &self.places[0];
        // The renderer counts columns from the start of the excerpt, so a cut one cannot name its own.
        let is_whole = self
            .excerpt
            .as_ref()
            .is_some_and(|excerpt| excerpt.is_whole);
        if !is_whole {
            report = report.element(
                Origin::path(path)
                    .line(position.line)
                    .char_column(position.column),
            );
        }
        if let Some(excerpt) = &self.excerpt {
            let label = diagnosis
                .replacement()
                .map(|text| format!("write `{text}`"));
            let label = diagnosis
                .detail
                .clone()
                .or(label.filter(|_| !diagnosis.fix_is_unsafe));
            let blame = AnnotationKind::Primary
                .span(excerpt.blamed.clone())
                .label(label);
            report = report.element(
                Snippet::source(&excerpt.line)
                    .line_start(position.line)
                    .path(is_whole.then_some(path))
                    .annotation(blame),
            );
        }
        let notes = diagnosis
            .detail
            .clone()
            .filter(|_| self.excerpt.is_none())
            .into_iter()
            .chain(diagnosis.consequence.as_deref().map(str::to_owned))
            .chain(self.repeats());
        renderer.render(&[report.elements(notes.map(|note| Level::NOTE.message(note)))])
    }

    fn repeats(&self) -> Vec<String> {
        let others = self.places[1..]
            .iter()
            .map(|(path, at)| format!("also at {path}:{}:{}", at.line, at.column));
        if self.findings == self.places.len() {
            return others.collect();
        }
        let total = format!(
            "{} in {}",
            count(self.findings, "time"),
            count(self.files, "file")
        );
        others
            .filter(|_| !self.diagnosis.is_fixable())
            .chain([total])
            .collect()
    }

    pub fn on_one_line(&self) -> String {
        let (diagnosis, (path, at)) = (&self.diagnosis, &self.places[0]);
        let place = match (self.files, diagnosis.is_fixable()) {
            (2.., true) => format!(
                "{} in {}",
                count(self.findings, "time"),
                count(self.files, "file")
            ),
            _ if self.findings == 1 => format!("{path}:{}:{}", at.line, at.column),
            _ => format!(
                "{}, first at {path}:{}:{}",
                count(self.findings, "time"),
                at.line,
                at.column
            ),
        };
        let detail = diagnosis.detail.as_ref().filter(|_| self.findings == 1);
        format!(
            "{}[{}]: {}{} ({place})",
            diagnosis.severity.name(),
            diagnosis.rule.name(),
            diagnosis.headline,
            detail
                .map(|detail| format!(": {detail}"))
                .unwrap_or_default()
        )
    }
}
