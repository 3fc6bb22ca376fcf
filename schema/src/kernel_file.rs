//! Finding the YAML in an assembly file.

use memchr::memmem;

use crate::yaml::{Error, Span, begins_line};

const OPEN: &str = ".amdgpu_metadata";
const CLOSE: &str = ".end_amdgpu_metadata";

/// The YAML of each `.amdgpu_metadata` block of `text`, as whole lines.
pub fn metadata_blocks(text: &str) -> Result<Vec<Span>, Error> {
    let mut blocks = Vec::new();
    let mut from = 0;
    while let Some(open) = directive_line(text, from, OPEN) {
        let close = directive_line(text, open.end(), CLOSE)
            .ok_or_else(|| Error::new(open, format!("this `{OPEN}` has no `{CLOSE}`")))?;
        blocks.push(between_markers(text, Span::new(open.end(), close.start())));
        from = close.end();
    }
    Ok(blocks)
}

/// The first line at or after `from` that begins with `directive`, with its line break.
fn directive_line(text: &str, from: usize, directive: &str) -> Option<Span> {
    let bytes = text.as_bytes();
    memmem::find_iter(&bytes[from..], directive).find_map(|found| {
        let (start, end) = (from + found, from + found + directive.len());
        let before = text[..start].trim_end_matches([' ', '\t']);
        let ends_word = bytes
            .get(end)
            .is_none_or(|&next| !next.is_ascii_alphanumeric() && next != b'_');
        (begins_line(text, before.len()) && ends_word).then(|| {
            let line_end =
                memchr::memchr2(b'\n', b'\r', &bytes[end..]).map_or(bytes.len(), |at| end + at + 1);
            Span::new(before.len(), line_end)
        })
    })
}

/// Upstream reads from the line `---` to the line `...`, so assembly comments may stand outside
/// them. The assembler needs neither marker.
fn between_markers(text: &str, block: Span) -> Span {
    let (mut start, mut at) = (None, block.start());
    for line in text[block.range()].split_inclusive('\n') {
        match line.trim_end() {
            "---" if start.is_none() => start = Some(at),
            "..." => break,
            _ => {}
        }
        at += line.len();
    }
    Span::new(start.unwrap_or(block.start()), at)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks(text: &str) -> Vec<&str> {
        metadata_blocks(text)
            .unwrap()
            .iter()
            .map(|block| &text[block.range()])
            .collect()
    }

    #[test]
    fn finds_each_block_wherever_it_stands() {
        let text = "// .amdgpu_metadata\ns_endpgm\n\t.amdgpu_metadata\n/* x */\n---\na: 1\n...\n; y\n\t.end_amdgpu_metadata\n\
                    .amdgpu_metadata\nb: 2\n.end_amdgpu_metadata";
        assert_eq!(blocks(text), ["---\na: 1\n", "b: 2\n"]);
        assert_eq!(blocks(&text.replace('\n', "\r\n"))[0], "---\r\na: 1\r\n");
    }

    #[test]
    fn an_open_block_is_an_error() {
        assert_eq!(
            metadata_blocks("s_nop\n.amdgpu_metadata\n---\n")
                .unwrap_err()
                .span
                .start(),
            6
        );
    }
}
