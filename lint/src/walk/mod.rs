//! The one walk over a document's values. It serves every rule that looks at a key or a value
//! alone, and hands each solution on with its keys looked up. A test holds its wrong types equal to
//! those of the build's lighter walk, `check::mismatches`.

pub(crate) mod digest;
mod solutions;

use gemmsmith_schema::check::{Mismatch, Place};
use gemmsmith_schema::keys::{LogicDict, Solution};
use gemmsmith_schema::yaml::{Node, Scalar};
use gemmsmith_schema::{Field, FileKind, Keys, Scope, Shape, Type};

use crate::Overlay;
use crate::report::Report;
use crate::rules::{
    ambiguous_scalar, duplicate_key, misspelt_key, type_mismatch, unknown_assertion, unknown_key,
    value_out_of_range,
};
pub(crate) use solutions::Walked;

type OnSolution<'f, 'd> = dyn FnMut(Walked<'_, 'd>, &mut Report<'_>) + 'f;

pub(crate) struct Walk<'d, 'o> {
    kind: FileKind,
    overlay: &'o Overlay,
    types: type_mismatch::Check<'d>,
    ranges: value_out_of_range::Check,
    spelling: misspelt_key::Check<'d>,
    solutions: solutions::Memory<'d>,
}

impl<'d, 'o> Walk<'d, 'o> {
    pub fn new(kind: FileKind, overlay: &'o Overlay, has_aliases: bool) -> Self {
        Self {
            kind,
            overlay,
            types: type_mismatch::Check::new(kind),
            ranges: value_out_of_range::Check::new(kind),
            spelling: misspelt_key::Check::new(kind),
            solutions: solutions::Memory::new(has_aliases),
        }
    }

    pub fn document(
        &mut self,
        root: Node<'d>,
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd>,
    ) {
        match self.kind.shape() {
            Some(shape) => _ = self.value(root, shape, Place::ROOT, report, on_solution),
            None => duplicate_key::check_below(root, self.kind, report),
        }
    }

    /// Checks a value and all below it, and gives its digest.
    fn value(
        &mut self,
        node: Node<'d>,
        shape: &'static Shape,
        place: Place,
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd>,
    ) -> u64 {
        let scalar = node.scalar();
        let Some(found) = scalar
            .map(|scalar| scalar.value_type())
            .or_else(|| node.value_type())
        else {
            return digest::ABSENT;
        };
        let place = place.shaped(shape);
        if !shape.types.contains(found) {
            self.types.report(
                Mismatch {
                    node,
                    found,
                    shape,
                    place,
                },
                report,
            );
            return self.unshaped(node, report);
        }
        if let Some(scalar) = scalar {
            self.ranges.scalar(node, scalar, shape, &place, report);
            ambiguous_scalar::check(node, scalar, shape, &place, report);
            digest::scalar(scalar)
        } else if found == Type::List {
            self.list(node, shape, place, report, on_solution)
        } else if is_solution(shape, &place) {
            self.solution(node, report, on_solution)
        } else {
            self.map(node, shape, place, report, on_solution)
        }
    }

    /// A value of which the model says nothing more.
    fn unshaped(&self, node: Node<'d>, report: &mut Report<'_>) -> u64 {
        duplicate_key::check_below(node, self.kind, report);
        digest::node(node)
    }

    fn list(
        &mut self,
        list: Node<'d>,
        shape: &'static Shape,
        place: Place,
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd>,
    ) -> u64 {
        self.ranges.list(list, shape, &place, report);
        let mut digest = digest::EMPTY_LIST;
        for (position, item) in list.items().into_iter().flatten().enumerate() {
            let plain = shape
                .items
                .filter(|_| shape.leading_items.is_empty())
                .and_then(|each| plainly_right(item, each));
            if let Some(of_item) = plain {
                digest = digest::mix(digest, of_item);
                continue;
            }
            let of_item = match (shape.leading_items.get(position), shape.items) {
                (Some(&(name, leading)), _) => {
                    self.value(item, leading, place.named_item(name), report, on_solution)
                }
                (None, Some(each)) => self.value(item, each, place.item(), report, on_solution),
                (None, None) => self.unshaped(item, report),
            };
            digest = digest::mix(digest, of_item);
        }
        digest
    }

    fn map(
        &mut self,
        map: Node<'d>,
        shape: &'static Shape,
        place: Place,
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd>,
    ) -> u64 {
        duplicate_key::check(map, self.kind, report);
        let mut digest = digest::EMPTY_MAP;
        map.for_each_entry(&mut |name, key, value| {
            let of_value = match (shape.scope, shape.values) {
                (Some(scope), _) => {
                    self.entry(scope, scope.find(name), (key, value), report, on_solution)
                }
                (None, Some(each)) => self.value(value, each, place.item(), report, on_solution),
                (None, None) => self.unshaped(value, report),
            };
            digest = digest::with_entry(digest, name, of_value);
        });
        digest
    }

    /// Checks a key of `scope`, whose field is at `index` if the model has it, and its value.
    fn entry(
        &mut self,
        scope: &'static Scope,
        index: Option<usize>,
        (key, value): (Node<'d>, Node<'d>),
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd>,
    ) -> u64 {
        let name = key.text().unwrap_or_default();
        let overlaid = self.overlay.find(scope, name);
        let field: Option<&'static Field> = overlaid
            .map(|each| each.field_in(scope))
            .or(index.map(|index| &scope.fields[index]));
        let Some(field) = field else {
            let suggestion = self.spelling.suggest(scope, name, self.overlay);
            if !unknown_assertion::check(key, scope, suggestion, self.kind, report) {
                match suggestion {
                    Some(meant) => misspelt_key::report(key, meant, scope, self.kind, report),
                    None => unknown_key::check(key, scope, self.kind, report),
                }
            }
            return self.unshaped(value, report);
        };
        if let Some(parameter) = overlaid {
            value_out_of_range::check_overlaid(value, parameter, scope, report);
        }
        let place = Place::of(field, scope);
        self.value(value, field.shape, place, report, on_solution)
    }
}

/// The digest of a bool or an int against which no rule has anything. Most values are that, and
/// are spared the general way.
#[inline(always)]
fn plainly_right(node: Node<'_>, shape: &Shape) -> Option<u64> {
    let value = node
        .scalar()
        .filter(|value| matches!(value, Scalar::Bool(_) | Scalar::Int(_)))?;
    let is_right = shape.types.contains(value.value_type())
        && ambiguous_scalar::is_common(node)
        && value_out_of_range::is_allowed(value, shape);
    is_right.then(|| digest::scalar(value))
}

fn is_solution(shape: &Shape, place: &Place) -> bool {
    place.is_item
        && shape
            .scope
            .is_some_and(|scope| std::ptr::eq(scope, Solution::scope()))
        && place.name == LogicDict::Solutions.field().name
}
