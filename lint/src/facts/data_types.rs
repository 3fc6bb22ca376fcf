//! Data types, and the keys of a `ProblemType` that name none.

use gemmsmith_schema::keys::ProblemType;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{DataTypeCode, Format, Keys, Readable, Shape, Type};

use super::items;
use crate::report::{Report, quote};
use crate::{Diagnosis, Rule, Severity};

/// A data type by its letters in names; `None` if it is not known. The two encodings of an 8-bit
/// float are one here: a chip has only one, and which a number means changed after 2024.
pub(crate) type Element = Option<&'static str>;

/// Numbers below this that are not known may be types that are newer than this program.
const PLAUSIBLE_NUMBERS: i64 = 64;

pub(crate) fn element(code: DataTypeCode<'_>) -> Element {
    Some(
        code.in_format(Format::NEWEST)?
            .letters()
            .trim_end_matches('N'),
    )
}

pub(crate) fn bytes(element: Element) -> Option<i64> {
    let bits = DataTypeCode::Name(element?)
        .in_format(Format::NEWEST)?
        .bits();
    (bits >= 16).then_some(bits as i64 / 8)
}

/// In a `ProblemType`, only a data type is a number or a name.
fn is_data_type(shape: &Shape) -> bool {
    shape.types.iter().eq([Type::Int, Type::Str])
}

/// Reports each data type of a `ProblemType` that does not exist. Each kind of file has its own rule for that.
pub(crate) fn check(
    problem: Node<'_>,
    rule: Rule,
    consequence: &'static str,
    report: &mut Report<'_>,
) {
    let scope = ProblemType::scope();
    problem.for_each_entry(&mut |key, _, value| {
        let Some(shape) = scope.find(key).map(|index| scope.fields[index].shape) else {
            return;
        };
        let listed = items(Some(value).filter(|_| shape.items.is_some_and(is_data_type)));
        for node in listed.chain(is_data_type(shape).then_some(value)) {
            let Some(code) = DataTypeCode::read(node)
                .ok()
                .filter(|&code| element(code).is_none())
            else {
                continue;
            };
            let may_be_new = matches!(code, DataTypeCode::Number(0..PLAUSIBLE_NUMBERS));
            let diagnosis = Diagnosis::new(
                rule,
                Severity::error_if(!may_be_new),
                format!("`{key}` is no data type"),
            )
            .detail(format!("found `{}`", quote(node)))
            .so(if may_be_new {
                "it is wrong, or newer than this program"
            } else {
                consequence
            });
            report.add(node.span(), diagnosis);
        }
    });
}
