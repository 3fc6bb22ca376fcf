//! Edits as a unified diff. The edits say what changed, so nothing has to be compared.

use std::ops::Range;

use gemmsmith_library::edit::splice;
use memchr::{memchr, memrchr};

use crate::Edits;
use crate::fix::Splice;

const CONTEXT_LINES: usize = 3;

/// Whole lines, and what takes their place.
struct Change {
    old: Range<usize>,
    new: Vec<u8>,
}

impl Edits<'_> {
    /// The patch that makes these edits to `bytes`, for `git apply` or `patch -p1`.
    pub fn patch(&self, path: &[u8], bytes: &[u8]) -> Vec<u8> {
        let mut patch = [header(b"--- ", b"a/", path), header(b"+++ ", b"b/", path)].concat();
        let changes = self.changes(bytes);
        let is_near = |a: &Change, b: &Change| {
            lines(&bytes[a.old.end..b.old.start])
                .nth(2 * CONTEXT_LINES)
                .is_none()
        };
        let (mut at, mut old_line, mut new_line) = (0, 1, 1);
        for hunk in changes.chunk_by(is_near) {
            let start = (0..CONTEXT_LINES).fold(hunk[0].old.start, |start, _| {
                line_start(bytes, start.saturating_sub(1))
            });
            let end = (0..CONTEXT_LINES)
                .fold(hunk[hunk.len() - 1].old.end, |end, _| line_end(bytes, end));
            let (mut body, mut from, mut counts) = (Vec::new(), start, [0, 0]);
            for change in hunk {
                add_lines(&mut body, b' ', &bytes[from..change.old.start], &mut counts);
                add_lines(&mut body, b'-', &bytes[change.old.clone()], &mut counts);
                add_lines(&mut body, b'+', &change.new, &mut counts);
                from = change.old.end;
            }
            add_lines(&mut body, b' ', &bytes[from..end], &mut counts);
            let skipped = lines(&bytes[at..start]).count();
            let [old, new] = counts;
            patch.extend(
                format!(
                    "@@ -{},{old} +{},{new} @@\n",
                    old_line + skipped,
                    new_line + skipped
                )
                .bytes(),
            );
            patch.extend(body);
            (at, old_line, new_line) = (end, old_line + skipped + old, new_line + skipped + new);
        }
        patch
    }

    fn changes(&self, bytes: &[u8]) -> Vec<Change> {
        let share_a_line = |(a, _): &Splice<'_>, (b, _): &Splice<'_>| {
            memchr(b'\n', &bytes[a.end..b.start]).is_none()
        };
        let change = |edits: &[Splice<'_>]| {
            let old =
                line_start(bytes, edits[0].0.start)..line_end(bytes, edits[edits.len() - 1].0.end);
            let mut change = Change {
                new: splice(bytes, old.clone(), edits),
                old,
            };
            // A deleted or added line reaches into the next, which then stays as it was.
            let last = line_start(bytes, change.old.end.saturating_sub(1)).max(change.old.start);
            let new_last = line_start(&change.new, change.new.len().saturating_sub(1));
            if change.new[new_last..] == bytes[last..change.old.end] {
                change.old.end = last;
                change.new.truncate(new_last);
            }
            change
        };
        self.0.chunk_by(share_a_line).map(change).collect()
    }
}

/// A name with unusual bytes is quoted, and one with spaces ends in a tab, as git writes them.
fn header(marker: &[u8], side: &[u8], path: &[u8]) -> Vec<u8> {
    let is_plain = |byte: &u8| !byte.is_ascii_control() && !b"\"\\".contains(byte);
    if path.iter().all(is_plain) {
        return [
            marker,
            side,
            path,
            if path.contains(&b' ') { b"\t\n" } else { b"\n" },
        ]
        .concat();
    }
    let escape = |byte: &u8| {
        if is_plain(byte) {
            vec![*byte]
        } else {
            format!("\\{byte:03o}").into_bytes()
        }
    };
    [
        marker,
        b"\"",
        side,
        &path.iter().flat_map(escape).collect::<Vec<_>>(),
        b"\"\n",
    ]
    .concat()
}

fn line_start(bytes: &[u8], at: usize) -> usize {
    memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1)
}

fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |newline| at + newline + 1)
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

fn add_lines(body: &mut Vec<u8>, sign: u8, text: &[u8], [old, new]: &mut [usize; 2]) {
    for line in lines(text) {
        body.push(sign);
        body.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            body.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
        *old += usize::from(sign != b'+');
        *new += usize::from(sign != b'-');
    }
}
