//! What a solution asserts about a problem.

use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::{self, Number, Predicate};
use gemmsmith_schema::yaml::{Error, Node, Scalar};
use gemmsmith_schema::{Key, Keys, Readable, Untyped};

use crate::builder::resolve::{Accumulation, Resolved};

type AtIndex = fn(u64, u64) -> Predicate;

/// The assertions that map the index of a size or of a stride to a value.
const BY_INDEX: [(Key<Solution, Untyped>, AtIndex); 7] = [
    (Solution::AssertSizeEqual, |index, value| {
        Predicate::SizeEqual { index, value }
    }),
    (Solution::AssertSizeGreaterThan, |index, value| {
        Predicate::SizeGreaterThan { index, value }
    }),
    (Solution::AssertSizeLessThan, |index, value| {
        Predicate::SizeLessThan { index, value }
    }),
    (Solution::AssertStrideAEqual, |index, value| {
        Predicate::StrideAEqual { index, value }
    }),
    (Solution::AssertStrideBEqual, |index, value| {
        Predicate::StrideBEqual { index, value }
    }),
    (Solution::AssertStrideCEqual, |index, value| {
        Predicate::StrideCEqual { index, value }
    }),
    (Solution::AssertStrideDEqual, |index, value| {
        Predicate::StrideDEqual { index, value }
    }),
];

/// A solution's predicates that come before those of its file.
pub(in crate::builder) fn assertions(
    solution: &Resolved<'_, '_, '_>,
    workspace: [u64; 2],
) -> Result<Vec<Predicate>, Error> {
    refuse_unknown_assertions(solution)?;
    let mut predicates = Vec::new();
    let multiple = |key| match solution.number::<u64>(key)? {
        0 => Err(solution.parameters.error(key, "must be positive")),
        value => Ok((value != 1).then_some(value)),
    };
    predicates.extend(
        multiple(Solution::AssertSummationElementMultiple)?
            .map(|value| Predicate::BoundSizeMultiple { index: -1, value }),
    );
    predicates.extend(
        multiple(Solution::AssertFree0ElementMultiple)?
            .map(|value| Predicate::Free0SizeMultiple { index: 0, value }),
    );
    predicates.extend(
        multiple(Solution::AssertFree1ElementMultiple)?
            .map(|value| Predicate::Free1SizeMultiple { index: 0, value }),
    );
    predicates.extend(
        intensity(solution, Solution::AssertAIGreaterThanEqual)?
            .map(|value| Predicate::AIGreaterThanEqual { value }),
    );
    predicates.extend(
        intensity(solution, Solution::AssertAILessThanEqual)?
            .map(|value| Predicate::AILessThanEqual { value }),
    );
    let runtime = solution.parameters.runtime;
    if !runtime.knows(wire::Solution::TASK_PREDICATE) {
        let buffers = match solution.algorithm {
            Accumulation::SingleBuffer => 1,
            _ => solution.number(Solution::GlobalSplitU)?,
        };
        predicates.push(Predicate::WorkspaceCheck {
            index: Some(0),
            value: Some([workspace[0] as i32, workspace[1] as i32, buffers]),
        });
    }
    if runtime.asserts_by_index {
        predicates.extend(by_index(solution)?);
    }
    Ok(predicates)
}

fn by_index(solution: &Resolved<'_, '_, '_>) -> Result<Vec<Predicate>, Error> {
    let mut predicates = Vec::new();
    for (key, predicate) in BY_INDEX {
        let wrong = || {
            solution
                .parameters
                .error(key, "must map indices from 0 to 3 to sizes")
        };
        let entries = solution
            .parameters
            .get(key)?
            .map(|map| map.entries().ok_or_else(wrong));
        let mut each = Vec::new();
        for (index, value) in entries.transpose()?.into_iter().flatten() {
            match (i64::read(index), i64::read(value)) {
                (_, Ok(-1)) => {}
                (Ok(index @ 0..=3), Ok(value @ 0..)) => {
                    each.push(predicate(index as u64, value as u64))
                }
                _ => return Err(wrong()),
            }
        }
        predicates.extend((!each.is_empty()).then(|| super::all(each)));
    }
    Ok(predicates)
}

fn intensity(
    solution: &Resolved<'_, '_, '_>,
    key: Key<Solution, f64>,
) -> Result<Option<Number>, Error> {
    let value = solution.parameters.require(key)?;
    let written = solution
        .parameters
        .node_at(key.index())
        .and_then(|node| node.scalar());
    Ok(
        (value > 0.0).then_some(if let Some(Scalar::Int(int)) = written {
            Number::Int(int)
        } else {
            Number::Float(value)
        }),
    )
}

/// Dropping an assertion would offer the kernel problems that it gets wrong.
fn refuse_unknown_assertions(solution: &Resolved<'_, '_, '_>) -> Result<(), Error> {
    let (parameters, runtime) = (solution.parameters, solution.parameters.runtime);
    let refusal = |name: &str| format!("`{name}` cannot be written for the {runtime} runtime");
    let is_written =
        |index| runtime.asserts_by_index && BY_INDEX.iter().any(|(key, _)| key.index() == index);
    let fields = Solution::scope().fields;
    let first = fields.partition_point(|field| field.name < "Assert");
    let assertions = (first..).zip(&fields[first..]);
    for (index, field) in assertions.take_while(|(_, field)| field.name.starts_with("Assert")) {
        let is_empty = |node: Node<'_>| {
            node.entries()
                .is_some_and(|mut entries| entries.next().is_none())
        };
        if field.defaults.get(runtime).is_none()
            && !is_written(index)
            && parameters
                .node_at(index)
                .is_some_and(|node| !is_empty(node))
        {
            return Err(parameters.error_at(index, refusal(field.name)));
        }
    }
    for &(key, _) in parameters.records().flat_map(|record| record.unknown()) {
        let name = key.text().unwrap_or_default();
        if !name.starts_with("Assert") && name != "CustomKernelSizePredicate" {
            continue;
        }
        let is_in_kernel = !std::ptr::eq(key.document_text(), parameters.solution.document_text());
        if is_in_kernel {
            return Err(parameters.error_in_kernel(&refusal(name)));
        }
        return Err(key.error(refusal(name)));
    }
    Ok(())
}
