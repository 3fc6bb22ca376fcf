//! Writing two edits of one text as one file, with git's markers where they differ.

use std::ops::Range;

use gemmsmith_schema::yaml::begins_line;

use crate::edit::emit::{BREAKS, line_end};
use crate::edit::splice::{Splice, line_start, next_line, splice};

/// `sides` are our splices and theirs.
pub(super) fn between(text: &str, sides: &[Vec<Splice>; 2], size: usize) -> Vec<u8> {
    let of_side = |side: usize| {
        sides[side]
            .iter()
            .map(move |each| (lines_of(text, each), side))
    };
    let mut touched = Vec::from_iter(of_side(0).chain(of_side(1)));
    touched.sort_by_key(|(lines, _)| (lines.start, lines.end));
    let mut touched = touched.into_iter().peekable();
    let (mut out, mut done, mut used) = (Vec::new(), 0, [0, 0]);
    while let Some((mut lines, side)) = touched.next() {
        let mut ends = used;
        ends[side] += 1;
        while let Some((more, side)) =
            touched.next_if(|(more, _)| more.start < lines.end || *more == lines)
        {
            lines.end = lines.end.max(more.end);
            ends[side] += 1;
        }
        let [ours, theirs] = [0, 1].map(|side| {
            splice(
                text.as_bytes(),
                lines.clone(),
                &sides[side][used[side]..ends[side]],
            )
        });
        out.extend(text[done..lines.start].bytes());
        if ours == theirs {
            out.extend(ours);
        } else {
            let end = line_end(text).as_bytes();
            for (before, mark, label) in [
                (vec![], "<", " ours"),
                (ours, "=", ""),
                (theirs, ">", " theirs"),
            ] {
                out.extend(before);
                if !out.is_empty() && !out.ends_with(end) && !out.ends_with(b"\n") {
                    out.extend(end);
                }
                out.extend([mark.repeat(size).as_bytes(), label.as_bytes(), end].concat());
            }
        }
        (done, used) = (lines.end, ends);
    }
    out.extend(text[done..].bytes());
    out
}

/// The whole lines that a splice touches.
fn lines_of(text: &str, (old, new): &Splice) -> Range<usize> {
    let is_whole = begins_line(text, old.end) && (new.is_empty() || new.ends_with(BREAKS));
    line_start(text, old.start)..if is_whole {
        old.end
    } else {
        next_line(text, old.end)
    }
}
