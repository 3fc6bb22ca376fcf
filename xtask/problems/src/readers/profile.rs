//! The profiles of both libraries: a YAML list with a mapping for each problem.

use anyhow::{Context, anyhow, bail};
use gemmsmith_schema::yaml::{Document, Node};
use gemmsmith_tuned::Library;

use super::{Found, trace};
use crate::call::{Call, Field, Form};
use crate::input::LONGEST_LINE;
use crate::rocblas::Routine;

/// How much of the entries that set anchors is kept for those that use them.
const ANCHORED_BYTES: usize = 16 << 10;

/// An entry of one line, from its first key. It is not parsed as YAML, since that of a group is none.
pub(super) fn logged(text: &str) -> anyhow::Result<Found> {
    let Some((entry, _)) = text.split_once('}') else {
        bail!("the entry is cut short");
    };
    let mut fields = Vec::new();
    for (key, mut value) in trace::split(entry).filter_map(key_and_value) {
        let mut key = key;
        if key == "grouped_gemm"
            && let Some(first) = key_and_value(value)
        {
            fields.push((key, "true"));
            (key, value) = first;
        }
        fields.push((key, value));
    }
    of_fields(fields)
}

fn key_and_value(text: &str) -> Option<Field<'_>> {
    let (key, value) = text.split_once(':')?;
    let [key, value] = [key, value].map(|part| part.trim().trim_matches(['"', '\'']));
    Some((key, value))
}

fn of_fields(mut fields: Vec<Field<'_>>) -> anyhow::Result<Found> {
    fields.retain(|(_, value)| !value.is_empty());
    let value = |key| {
        fields
            .iter()
            .find(|field| field.0 == key)
            .map(|field| field.1)
    };
    let library = match (value("rocblas_function"), value("function")) {
        (Some(name), _) if Routine::named(name)?.is_none() => {
            return Ok(Found::NoGemm(name.to_owned()));
        }
        (Some(_), _) => Some(Library::Rocblas),
        (None, Some("matmul")) => Some(Library::Hipblaslt),
        // An application may print a list of its own.
        _ if ["M", "N", "K", "sizem", "transA"].map(value) == [None; 5] => {
            return Ok(Found::Nothing);
        }
        _ => None,
    };
    let form = value("kernel_name").map_or(Form::Profile, |_| Form::ExtendedProfile);
    Ok(Found::Calls(Call::of_fields(form, library, &fields)?))
}

/// Gathers an entry of a list that people wrote, which may take several lines.
#[derive(Default)]
pub(super) struct Entries {
    text: String,
    line: usize,
    indent: usize,
    anchored: String,
}

impl Entries {
    /// Whether `text` starts an entry.
    pub fn starts(text: &str) -> bool {
        let text = text.trim_start();
        text == "-" || text.starts_with("- ")
    }

    pub fn start(&mut self, line: usize, text: &str) {
        self.line = line;
        self.indent = indent(text);
        self.text.extend([&text[self.indent..], "\n"]);
    }

    /// Takes `text` if it goes on with the open entry.
    pub fn takes(&mut self, text: &str) -> bool {
        if self.text.is_empty() || self.text.len() > LONGEST_LINE {
            return false;
        }
        let content = text.trim_start();
        if content.is_empty() || content.starts_with('#') {
            return true;
        }
        let is_inside = indent(text) > self.indent;
        if is_inside {
            self.text.extend([&text[self.indent..], "\n"]);
        } else if content == "}" {
            self.text.push_str("  }\n");
            return true;
        }
        is_inside
    }

    /// The line of the open entry and what it holds, if it looks like a problem.
    pub fn finish(&mut self) -> Option<(usize, anyhow::Result<Found>)> {
        let text = std::mem::take(&mut self.text);
        let keys = ["M:", "M\":", "M':", "sizem", "function", "transA"];
        if !keys.iter().any(|key| text.contains(key)) {
            return None;
        }
        let found = if text.contains('*') {
            last_entry(&(self.anchored.clone() + &text))
        } else {
            last_entry(&text)
        };
        if text.contains('&') && found.is_ok() && self.anchored.len() + text.len() < ANCHORED_BYTES
        {
            self.anchored.push_str(&text);
        }
        Some((self.line, found))
    }
}

fn indent(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == b' ').count()
}

fn last_entry(list: &str) -> anyhow::Result<Found> {
    let document = Document::parse(list).map_err(|error| anyhow!("{}", error.message))?;
    let entry = document
        .root()
        .and_then(Node::items)
        .and_then(Iterator::last);
    let Some(entries) = entry.and_then(Node::entries) else {
        return Ok(Found::Nothing);
    };
    let mut fields = Vec::new();
    for (key, value) in entries {
        let key = key.text().context("a key must be a word")?;
        fields.push((key, value.text().unwrap_or(value.source())));
    }
    of_fields(fields)
}
