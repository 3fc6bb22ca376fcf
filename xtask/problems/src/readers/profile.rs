//! The YAML profile that hipBLASLt logs under `HIPBLASLT_LOG_MASK=64`: a list with a mapping for
//! each problem, whose keys are hipblaslt-bench's flags.

use anyhow::{Context, anyhow, bail, ensure};
use gemmsmith_library::Error;
use gemmsmith_schema::yaml::{self, Document, Lines, Node};

use super::{Entry, Evidence, Reader, Visit};
use crate::Input;
use crate::flags::FlagParser;

pub(super) const READER: Reader = Reader { recognise, read };

/// How a logged entry, which has one line, starts.
const LOGGED: &str = "- {";

fn recognise(line: &str) -> Evidence {
    let starts = |start| line.starts_with(start);
    if starts("- M:") || starts("- function: matmul") || (starts(LOGGED) && line.contains("M:")) {
        Evidence::Sure
    } else if starts(LOGGED) || starts("- function:") || starts("M:") {
        Evidence::Hint
    } else {
        Evidence::None
    }
}

fn read(input: Input<'_>, visit: Visit<'_>) -> anyhow::Result<()> {
    let path = input.path;
    let name = path.display();
    let bytes = input.bytes()?;
    let text = yaml::decode(&bytes).map_err(|error| Error::within(path, &bytes, error))?;
    let mut parser = FlagParser::new();
    let mut ask = |line, entry: Node<'_>| {
        visit_entry(&mut parser, line, entry, visit).with_context(|| format!("{name}:{line}"))
    };

    // Other output of the program may stand between a logged profile's lines.
    let numbered = (1..).zip(yaml::unmarked(text).lines());
    let logged: Vec<_> = numbered
        .filter(|(_, line)| line.starts_with(LOGGED))
        .collect();
    if !logged.is_empty()
        && logged
            .iter()
            .all(|(_, line)| line.trim_end().ends_with('}'))
    {
        for (line, entry) in logged {
            let document = Document::parse(&entry["- ".len()..])
                .map_err(|error| anyhow!("{name}:{line}: {}", error.message))?;
            document.root().map_or(Ok(()), |entry| ask(line, entry))?;
        }
        return Ok(());
    }

    let document = Document::parse(text).map_err(|error| Error::within(path, &bytes, error))?;
    let entries = document.root().and_then(Node::items);
    let mut entries = entries.with_context(|| format!("{name} is not a list of problems"))?;
    let mut lines = Lines::new(&bytes);
    entries.try_for_each(|entry| ask(lines.position(entry.span().start()).line, entry))
}

fn visit_entry(
    parser: &mut FlagParser,
    line: usize,
    entry: Node<'_>,
    visit: Visit<'_>,
) -> anyhow::Result<()> {
    let words = words(parser, entry)?;
    let flags = parser.parse(words.iter().map(String::as_str))?;
    ensure!(
        flags.m.and(flags.n).and(flags.k).is_some(),
        "a problem needs `M`, `N` and `K`"
    );
    visit(Entry {
        line,
        text: &words.join(" "),
        flags: &flags,
        command: None,
    })
}

/// An entry as a command line. Keys that are no flag of a problem, such as `call_count`, are passed over.
fn words(parser: &FlagParser, entry: Node<'_>) -> anyhow::Result<Vec<String>> {
    let mut words = Vec::new();
    for (key, value) in entry.entries().context("a problem must be a mapping")? {
        let key = match key.text().unwrap_or_default() {
            "M" => "sizem",
            "N" => "sizen",
            "K" => "sizek",
            key => key,
        };
        let Some(flag) = parser.flags().find(|flag| flag.get_long() == Some(key)) else {
            continue;
        };
        let text = value
            .text()
            .with_context(|| format!("`{key}` must be one value"))?;
        let switch = value.scalar().and_then(|scalar| scalar.to_bool());
        if !flag.get_action().takes_values() {
            let Some(is_on) = switch else {
                bail!("`{key}` must be true or false");
            };
            if is_on {
                words.push(format!("--{key}"));
            }
        } else if let Some(is_on) = switch
            && key.starts_with("scale")
        {
            words.push(format!("--{key}={}", u8::from(is_on)));
        } else if !text.is_empty() {
            words.push(format!("--{key}={text}"));
        }
    }
    Ok(words)
}
