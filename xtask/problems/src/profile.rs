//! The YAML profile that hipBLASLt logs under `HIPBLASLT_LOG_MASK=64`: a list with a mapping for
//! each problem, whose keys are hipblaslt-bench's flags.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use clap::{Args, FromArgMatches};
use gemmsmith_library::{Error, read_source};
use gemmsmith_schema::yaml::{self, Document, Lines, Node};

use crate::flags::ProblemFlags;
use crate::log;

type Visit<'v> = &'v mut dyn FnMut(usize, &ProblemFlags) -> anyhow::Result<()>;

/// Calls `visit` with the line and the flags of each problem of a log or a profile, in order.
pub fn read_any(
    path: &Path,
    mut visit: impl FnMut(usize, &ProblemFlags) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    if path.is_file() {
        return read_file(path, &mut visit);
    }
    // A pipe can be read only once, and its kind may show only far down.
    let mut copy = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
    let copied = match path.to_str() {
        Some("-") => io::copy(&mut io::stdin().lock(), &mut copy),
        _ => File::open(path).and_then(|pipe| {
            io::copy(&mut io::Read::take(pipe, yaml::MAX_BYTES as u64), &mut copy)
        }),
    };
    copied.with_context(|| format!("cannot read {}", path.display()))?;
    read_file(copy.path(), &mut visit).map_err(|error| match error.is::<io::Error>() {
        true => error,
        false => anyhow!(
            "{}",
            format!("{error:#}").replace(&*copy.path().to_string_lossy(), &path.to_string_lossy())
        ),
    })
}

fn read_file(path: &Path, visit: Visit<'_>) -> anyhow::Result<()> {
    let unreadable = || format!("cannot read {}", path.display());
    if !is_profile(path).with_context(unreadable)? {
        return log::read(path, |logged| visit(logged.line, logged.flags));
    }
    let bytes = read_source(path).with_context(unreadable)?;
    let text = yaml::decode(&bytes).map_err(|error| Error::within(path, &bytes, error))?;
    let unmarked = text.trim_start_matches('\u{feff}');
    let mut parser = Parser::new();
    let mut ask = |line, entry: Node<'_>| {
        parser
            .parse(entry)
            .and_then(|flags| visit(line, &flags))
            .with_context(|| format!("{}:{line}", path.display()))
    };
    // Other output of the program may stand between a logged profile's lines.
    let is_entry = |line: &&str| line.starts_with("- {");
    if unmarked.lines().any(|line| is_entry(&line))
        && unmarked
            .lines()
            .filter(is_entry)
            .all(|line| line.trim_end().ends_with('}'))
    {
        for (line, entry) in (1..)
            .zip(unmarked.lines())
            .filter(|(_, line)| is_entry(line))
        {
            let document = Document::parse(&entry[2..])
                .map_err(|error| anyhow!("{}:{line}: {}", path.display(), error.message))?;
            document.root().map_or(Ok(()), |entry| ask(line, entry))?;
        }
        return Ok(());
    }
    let document = Document::parse(text).map_err(|error| Error::within(path, &bytes, error))?;
    let entries = document.root().and_then(Node::items);
    let mut entries =
        entries.with_context(|| format!("{} is not a list of problems", path.display()))?;
    let mut lines = Lines::new(&bytes);
    entries.try_for_each(|entry| ask(lines.position(entry.span().start()).line, entry))
}

/// Whichever comes first decides: a command line, or a profile's size.
fn is_profile(path: &Path) -> io::Result<bool> {
    const LONGEST_LINE: u64 = 1 << 20;
    let (mut file, mut bytes) = (BufReader::new(File::open(path)?), Vec::new());
    while io::Read::take(&mut file, LONGEST_LINE).read_until(b'\n', &mut bytes)? > 0 {
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim();
        let starts_entry = ["- {", "- function:", "- M:", "M:"]
            .iter()
            .any(|start| line.starts_with(start));
        if starts_entry || (line.contains("hipblaslt-bench ") && !line.starts_with('#')) {
            return Ok(starts_entry);
        }
        bytes.clear();
    }
    Ok(false)
}

struct Parser(clap::Command);

impl Parser {
    fn new() -> Self {
        Self(
            ProblemFlags::augment_args(clap::Command::new("profile"))
                .no_binary_name(true)
                .args_override_self(true),
        )
    }

    /// Keys that are no flag of a problem, such as `call_count`, are passed over.
    fn parse(&mut self, entry: Node<'_>) -> anyhow::Result<ProblemFlags> {
        let mut words = Vec::new();
        for (key, value) in entry.entries().context("a problem must be a mapping")? {
            let key = match key.text().unwrap_or_default() {
                "M" => "sizem",
                "N" => "sizen",
                "K" => "sizek",
                key => key,
            };
            let Some(flag) = self
                .0
                .get_arguments()
                .find(|flag| flag.get_long() == Some(key))
            else {
                continue;
            };
            let text = value
                .text()
                .with_context(|| format!("`{key}` must be one value"))?;
            let switch = value.scalar().and_then(|scalar| scalar.to_bool());
            match (flag.get_action().takes_values(), switch) {
                (true, Some(on)) if key.starts_with("scale") => {
                    words.push(format!("--{key}={}", u8::from(on)))
                }
                (true, _) if !text.is_empty() => words.push(format!("--{key}={text}")),
                (true, _) | (false, Some(false)) => {}
                (false, Some(true)) => words.push(format!("--{key}")),
                (false, None) => bail!("`{key}` must be true or false"),
            }
        }
        let matches = self.0.try_get_matches_from_mut(words).map_err(|error| {
            anyhow!(
                "{}",
                error
                    .to_string()
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches("error: ")
            )
        })?;
        let flags = ProblemFlags::from_arg_matches(&matches)?;
        ensure!(
            flags.m.and(flags.n).and(flags.k).is_some(),
            "a problem needs `M`, `N` and `K`"
        );
        Ok(flags)
    }
}
