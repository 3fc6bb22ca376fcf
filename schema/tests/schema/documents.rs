//! Generated YAML, in the many ways that one value can be written.

use proptest::prelude::*;
use proptest::sample::select;

#[derive(Clone, Debug)]
enum Value {
    Scalar(&'static str),
    List(Vec<Value>, Style),
    Map(Vec<(&'static str, Value)>, Style),
}

#[derive(Clone, Debug)]
struct Style {
    is_flow: bool,
    indent: usize,
    /// A list's item begins on the dash's line; a map's list is not indented; brackets wrap.
    is_compact: bool,
    line_end: &'static str,
}

const SCALARS: &[&str] = &[
    "0",
    "-1",
    "256",
    "1.0",
    "true",
    "False",
    "null",
    "~",
    "gfx942",
    "Device 75a0",
    "''",
    "'a b'",
    "\"x, y\"",
    "4.33.0",
    "a_b-c",
    "a#b",
];
const KEYS: &[&str] = &[
    "DepthU",
    "1LDSBuffer",
    "_x",
    ".name",
    "custom.config",
    "two words",
    "'quoted'",
    "0",
    "AssignedProblemIndependentDerivedParameters",
];
const LINE_ENDS: &[&str] = &[
    "\n",
    "\n",
    "\n",
    "\r\n",
    "  \n",
    " # é: [\n",
    "\n\n",
    "\n# note\n",
];
const NOISE: &[&str] = &[
    " ", "  ", "\n", "\r", "\t", "-", "- ", "--", ":", ": ", ",", "[", "]", "{", "}", "#", " #",
    "'", "\"", "\\", "&a ", "*a", "!", "|", ">", "?", "? ", "%", "@", "---", "...", "\n---\n",
    "\n...\n", "é", "\u{feff}", "\u{85}", "\0", "<<: ", "x", ".", "/",
];

fn style() -> impl Strategy<Value = Style> {
    let parts = (
        prop::bool::weighted(0.25),
        1..5_usize,
        any::<bool>(),
        select(LINE_ENDS),
    );
    parts.prop_map(|(is_flow, indent, is_compact, line_end)| Style {
        is_flow,
        indent,
        is_compact,
        line_end,
    })
}

fn value() -> impl Strategy<Value = Value> {
    select(SCALARS)
        .prop_map(Value::Scalar)
        .prop_recursive(4, 48, 6, |inner| {
            prop_oneof![
                (prop::collection::vec(inner.clone(), 0..4), style())
                    .prop_map(|(items, style)| Value::List(items, style)),
                (prop::collection::vec((select(KEYS), inner), 0..7), style())
                    .prop_map(|(entries, style)| Value::Map(entries, style)),
            ]
        })
}

impl Value {
    fn is_block(&self) -> bool {
        match self {
            Self::Scalar(_) => false,
            Self::List(items, style) => !style.is_flow && !items.is_empty(),
            Self::Map(entries, style) => !style.is_flow && !entries.is_empty(),
        }
    }

    fn flow(&self, column: usize) -> String {
        let comma = |style: &Style| {
            if style.is_compact {
                format!(",{}{:column$} ", style.line_end, "")
            } else {
                ", ".to_owned()
            }
        };
        match self {
            Self::Scalar(text) => (*text).to_owned(),
            Self::List(items, style) => format!(
                "[{}]",
                items
                    .iter()
                    .map(|item| item.flow(column))
                    .collect::<Vec<_>>()
                    .join(&comma(style))
            ),
            Self::Map(entries, style) => {
                let entries: Vec<_> = entries
                    .iter()
                    .map(|(key, value)| format!("{key}: {}", value.flow(column)))
                    .collect();
                format!("{{{}}}", entries.join(&comma(style)))
            }
        }
    }

    /// Whole lines, the first without its indentation.
    fn block(&self, column: usize) -> String {
        let below = |value: &Self, style: &Style, column: usize| {
            format!("{}{:column$}{}", style.line_end, "", value.block(column))
        };
        let beside =
            |value: &Self, style: &Style| format!(" {}{}", value.flow(column), style.line_end);
        let lines: Vec<_> = match self {
            Self::List(items, style) if self.is_block() => {
                let item = |item: &Self| match (item.is_block(), style.is_compact) {
                    (false, _) => format!("-{}", beside(item, style)),
                    (true, true) => format!("- {}", item.block(column + 2)),
                    (true, false) => format!("-{}", below(item, style, column + style.indent)),
                };
                items.iter().map(item).collect()
            }
            Self::Map(entries, style) if self.is_block() => {
                let entry = |(key, value): &(&str, Self)| match value {
                    Self::Scalar("~") => format!("{key}:{}", style.line_end),
                    _ if !value.is_block() => format!("{key}:{}", beside(value, style)),
                    Self::List(..) if style.is_compact => {
                        format!("{key}:{}", below(value, style, column))
                    }
                    _ => format!("{key}:{}", below(value, style, column + style.indent)),
                };
                entries.iter().map(entry).collect()
            }
            _ => vec![self.flow(column) + "\n"],
        };
        lines.join(&" ".repeat(column))
    }
}

/// Valid YAML of the kind that the scanner is for.
pub fn regular() -> impl Strategy<Value = String> {
    let heads = select(&["", "", "---\n", "\u{feff}", "# licence\n--- # start\n"][..]);
    // The long comment lets the last entries take the path for whole windows of text.
    let tails = select(
        &[
            "",
            "...\n",
            "# ------------------------------------------------",
        ][..],
    );
    (heads, value(), tails)
        .prop_map(|(head, value, tail)| format!("{head}{}{tail}", value.block(0)))
}

/// Regular YAML with a few pieces cut out or put in.
pub fn damaged() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec(
        (
            any::<prop::sample::Index>(),
            0..3_usize,
            prop::option::weighted(0.8, select(NOISE)),
        ),
        1..4,
    );
    (regular(), edits).prop_map(|(mut text, edits)| {
        for (place, removed, added) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(
                start..text.floor_char_boundary(start + removed),
                added.unwrap_or_default(),
            );
        }
        text
    })
}
