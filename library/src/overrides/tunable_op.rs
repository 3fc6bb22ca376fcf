//! TunableOp's CSV, as PyTorch reads it: text between commas, which it compares with its own.

use gemmsmith_tuned::{Line, Reader};

use super::fields::cells;
use super::{Cause, Fault, Key, Reading, Row, Written, lines, meanings};

/// Every build of PyTorch asks for this one.
const MANDATORY: &str = "PT_VERSION";

/// The first reason why PyTorch rejects the file, whatever its own versions are.
pub(super) fn validators(text: &str) -> Option<Fault> {
    let mut has_mandatory = false;
    for (line, (_, meaning)) in lines(text).zip(meanings(text)) {
        let Line::Validator { name, value } = meaning else {
            continue;
        };
        has_mandatory |= name.text == MANDATORY;
        let blame = match &cells(&line.whole)[..] {
            [first, key, written, ..] if first.text == "Validator" && key.text == name.text => {
                let has_return = written.text.ends_with('\r');
                has_return.then_some((Cause::CarriageReturn, value.span))
            }
            _ => Some((Cause::LostValidator(name.text.into()), name.span)),
        };
        if let Some(blame) = blame {
            return Some(line.fault(blame));
        }
    }
    let first = lines(text).next().filter(|_| !has_mandatory)?;
    let cause = Cause::LostValidator(MANDATORY.into());
    Some(first.fault((cause, first.whole.trim().span)))
}

pub(super) fn row(line: &Written<'_>) -> Option<Reading> {
    let Line::Row(meant) = Reader::default().line(line.whole.text, line.whole.span.start) else {
        return None;
    };
    let cells = cells(&line.whole);
    let [operator, signature, solution, ..] = &cells[..] else {
        let blame = (
            Cause::Columns(cells.len(), "3 or 4"),
            line.whole.trim().span,
        );
        return (cells.len() > 1).then_some(Reading::Dropped(blame));
    };
    // Both name the transposes, the operator last and the signature first.
    let (_, letters) = operator.text.rsplit_once('_')?;
    let agrees = (signature.text).starts_with(&format!("{}_", letters.to_lowercase()));
    let is_padded = |text: &str| text.contains([' ', '"', '\t', '\r']);
    let padded = cells[..3].iter().find(|cell| is_padded(cell.text));
    if let Some(cell) = padded.or((!agrees).then_some(signature)) {
        let cause = Cause::Unasked(cell.text.into());
        return Some(Reading::Dropped((cause, cell.span.clone())));
    }
    let row = Row {
        line: line.number,
        solution: meant.solution.map(|(solution, _)| solution),
        span: solution.span.clone(),
    };
    let key = Key::TunableOp(operator.text.into(), signature.text.into());
    Some(Reading::Kept(key, row, None))
}
