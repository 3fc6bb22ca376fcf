//! Taking a job's lines out of what container engines, log collectors and notebooks put around them.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::command_line::Ending;
use super::marks::Marks;

/// Engines cut lines at 16 KiB, so these are a line of the greatest length.
const MOST_PARTS: usize = 64;

/// Takes a line's number, its text and its ending.
pub(super) type Visit<'v> = &'v mut dyn FnMut(usize, &str, Ending) -> anyhow::Result<()>;

/// A line of Docker's log, which is far quicker to read than any JSON.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Record<'t> {
    log: String,
    #[serde(default)]
    stream: &'t str,
    #[serde(default, rename = "time")]
    _time: &'t str,
}

/// A record without a line end.
struct Part {
    line: usize,
    stream: String,
    text: String,
}

/// An engine's record without a line end is part of a line, but a collector drops every line end.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum LineEnds {
    #[default]
    Unknown,
    Kept,
    Dropped,
}

pub(super) struct Envelopes {
    marks: Marks,
    parts: Vec<Part>,
    line_ends: LineEnds,
}

impl Envelopes {
    pub fn new() -> Self {
        Self {
            marks: Marks::new(),
            parts: Vec::new(),
            line_ends: LineEnds::default(),
        }
    }

    pub fn open(
        &mut self,
        line: usize,
        text: &str,
        ending: Ending,
        visit: Visit<'_>,
    ) -> anyhow::Result<()> {
        if let Some((stream, is_last, text)) = of_containerd(text) {
            self.line_ends = LineEnds::Kept;
            return self.record(line, stream, text, is_last.then_some(ending), visit);
        }
        let text = text.trim_end();
        let json = match text.trim_end_matches(',') {
            string if string.ends_with("\\n\"") => Some(string),
            object if object.ends_with('}') => (object.find("{\""))
                .filter(|&start| self.marks.first(&object[..start]).is_none())
                .map(|start| &object[start..]),
            _ => None,
        };
        if let Some(Record { log, stream, .. }) =
            json.and_then(|json| serde_json::from_str(json).ok())
        {
            return self.logged(line, stream, &log, visit);
        }
        match json.and_then(|json| serde_json::from_str(json).ok()) {
            Some(value) => self.value(line, &value, visit),
            None if self.line_ends == LineEnds::Kept => plain(line, text, ending, visit),
            None => self
                .finish(visit)
                .and_then(|()| plain(line, text, ending, visit)),
        }
    }

    /// Passes on the records that still wait for the rest of their line.
    pub fn finish(&mut self, visit: Visit<'_>) -> anyhow::Result<()> {
        while self.line_ends == LineEnds::Kept
            && let Some(first) = self.parts.first()
        {
            let (line, stream) = (first.line, first.stream.clone());
            self.record(line, &stream, "", Some(Ending::File), visit)?;
        }
        (self.parts.drain(..))
            .try_for_each(|part| lines(part.line, &part.text, Ending::Line, visit))
    }

    fn value(&mut self, line: usize, value: &Value, visit: Visit<'_>) -> anyhow::Result<()> {
        match value {
            Value::String(text) => lines(line, text, Ending::Line, visit),
            Value::Array(items) => items
                .iter()
                .try_for_each(|item| self.value(line, item, visit)),
            Value::Object(record) => record.iter().try_for_each(|(key, item)| match item {
                Value::String(log) if key == "log" => self.logged(
                    line,
                    value["stream"].as_str().unwrap_or_default(),
                    log,
                    visit,
                ),
                _ => self.value(line, item, visit),
            }),
            _ => Ok(()),
        }
    }

    fn logged(
        &mut self,
        line: usize,
        stream: &str,
        log: &str,
        visit: Visit<'_>,
    ) -> anyhow::Result<()> {
        let is_last = log.ends_with('\n');
        if is_last {
            self.line_ends = LineEnds::Kept;
        }
        let is_whole = is_last || self.line_ends == LineEnds::Dropped;
        self.record(line, stream, log, is_whole.then_some(Ending::Line), visit)
    }

    /// `ending` is `None` if the line goes on in the stream's next record.
    fn record(
        &mut self,
        line: usize,
        stream: &str,
        text: &str,
        ending: Option<Ending>,
        visit: Visit<'_>,
    ) -> anyhow::Result<()> {
        let Some(ending) = ending else {
            let (stream, text) = (stream.to_owned(), text.to_owned());
            self.parts.push(Part { line, stream, text });
            if self.parts.len() <= MOST_PARTS {
                return Ok(());
            }
            if self.line_ends == LineEnds::Unknown {
                self.line_ends = LineEnds::Dropped;
            }
            return self.finish(visit);
        };
        let earlier = Vec::from_iter(self.parts.extract_if(.., |part| part.stream == stream));
        let (line, whole) = match earlier.first() {
            Some(first) => (
                first.line,
                earlier
                    .iter()
                    .map(|part| &*part.text)
                    .chain([text])
                    .collect(),
            ),
            None => (line, Cow::Borrowed(text)),
        };
        lines(line, &whole, ending, visit)
    }
}

/// The stream, whether the line ends here, and the text of `TIME stderr F TEXT`.
fn of_containerd(line: &str) -> Option<(&str, bool, &str)> {
    let is_dated = line.as_bytes().get(10) == Some(&b'T');
    let (_, rest) = is_dated.then_some(line)?.split_once(' ')?;
    let stream = ["stdout ", "stderr "]
        .into_iter()
        .find(|name| rest.starts_with(name))?;
    let rest = &rest[stream.len()..];
    match rest.split_once(' ').unwrap_or((rest, "")) {
        (tag @ ("F" | "P"), text) => Some((stream, tag == "F", text)),
        _ => None,
    }
}

/// The last of the lines in `text` has `ending`.
fn lines(line: usize, text: &str, ending: Ending, visit: Visit<'_>) -> anyhow::Result<()> {
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
        if end > start {
            plain(line, &text[start..end], Ending::Line, visit)?;
        }
        start = end + 1;
    }
    match &text[start..] {
        "" => Ok(()),
        last => plain(line, last, ending, visit),
    }
}

/// Takes off colours, and BuildKit's prefix, which would read as a comment.
fn plain(line: usize, text: &str, ending: Ending, visit: Visit<'_>) -> anyhow::Result<()> {
    let text = match memchr::memchr(0x1b, text.as_bytes()) {
        Some(_) => Cow::Owned(anstream::adapter::strip_str(text).collect()),
        None => Cow::Borrowed(text),
    };
    visit(line, of_buildkit(&text).unwrap_or(&text).trim_end(), ending)
}

/// The text of `#STEP SECONDS TEXT`.
fn of_buildkit(line: &str) -> Option<&str> {
    let (step, rest) = line.trim_start().strip_prefix('#')?.split_once(' ')?;
    let (seconds, text) = rest.split_once(' ')?;
    (step.parse::<u32>().is_ok() && seconds.parse::<f64>().is_ok()).then_some(text)
}
