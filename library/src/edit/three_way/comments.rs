//! Keeping the comments that their side added.

use std::collections::HashSet;

use gemmsmith_schema::yaml::{Node, unmarked};

use crate::edit::emit::{BREAKS, comment_beside, comments_above, line_end};
use crate::edit::patch::members;
use crate::edit::rows::Row;
use crate::edit::source::{LogicLayout, Source};

fn around<'d>(first: Node<'d>, last: impl IntoIterator<Item = Node<'d>>) -> Vec<&'d str> {
    let mut comments = Vec::from_iter(comments_above(first));
    comments.reverse();
    comments.extend(last.into_iter().filter_map(comment_beside));
    comments
}

pub(super) fn of_row(row: Row<'_>) -> Vec<&str> {
    around(row.node, [row.parts().0[0], row.node])
}

/// Those of their comments that neither the ancestor nor ours has in that place.
pub(super) fn added<'d>(
    theirs: Vec<&'d str>,
    others: [Vec<&'d str>; 2],
) -> impl Iterator<Item = &'d str> {
    let known: HashSet<_> = others.into_iter().flatten().collect();
    theirs
        .into_iter()
        .filter(move |comment| !known.contains(comment))
}

/// Their new comments on the keys of a solution, with the positions of those keys in ours.
pub(super) fn of_solution<'d>(
    [ancestor, ours, theirs]: [Option<Node<'d>>; 3],
) -> Vec<(usize, &'d str)> {
    let find = |map: Option<Node<'d>>, name| {
        let mut all = members(map?).enumerate();
        all.find_map(|(at, (key, value))| {
            (key?.text() == name).then(|| Some((at, around(key?, [value]))))?
        })
    };
    let mut remarks = Vec::new();
    for (key, value) in theirs.and_then(Node::entries).into_iter().flatten() {
        let comments = around(key, [value]);
        if !comments.is_empty()
            && let Some((position, own)) = find(ours, key.text())
        {
            let old = find(ancestor, key.text()).unwrap_or_default().1;
            remarks.extend(added(comments, [old, own]).map(|comment| (position, comment)));
        }
    }
    remarks
}

fn all(text: &str) -> impl Iterator<Item = &str> {
    unmarked(text).split(BREAKS).filter_map(|line| {
        let mut marks = line.match_indices('#').map(|(at, _)| at);
        let start = marks.find(|&at| at == 0 || line[..at].ends_with([' ', '\t']))?;
        Some(line[start..].trim_end())
    })
}

/// Adds their new comments that found no place: at the top if they stood there, else at the end.
pub(super) fn rescue([ancestor, _, theirs]: [&Source<'_>; 3], result: &mut Vec<u8>) {
    let (root, text) = (theirs.root(), String::from_utf8_lossy(result).into_owned());
    let known: HashSet<_> = all(ancestor.root().document_text())
        .chain(all(&text))
        .collect();
    let lines = |part| {
        let lost = all(part).filter(|comment| !known.contains(comment));
        String::from_iter(lost.flat_map(|comment| [comment, line_end(&text)]))
    };
    // Nothing may stand above a list's header.
    let top = if theirs.layout == LogicLayout::Dict {
        root.span().start()
    } else {
        0
    };
    let (above, below) = root.document_text().split_at(top);
    let (above, below) = (lines(above), lines(below));
    if !below.is_empty() && !text.ends_with(BREAKS) {
        result.extend(line_end(&text).bytes());
    }
    result.extend(below.bytes());
    let start = text.len() - unmarked(&text).len();
    result.splice(start..start, above.bytes());
}
