//! What lint does on the type check's walk. It serves every rule that looks at a key or a value
//! alone, and hands each solution on with its keys looked up.

mod solutions;

use std::ops::ControlFlow;

use gemmsmith_library::logic::digest;
use gemmsmith_schema::check::{self, Mismatch, Place, Visitor};
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::overlay::{Overlay, Parameter};
use gemmsmith_schema::yaml::{Node, Scalar};
use gemmsmith_schema::{FileKind, Keys, Scope, Shape, Type};

use crate::report::Report;
use crate::rules::{
    ambiguous_scalar, duplicate_key, misspelt_key, type_mismatch, unknown_assertion, unknown_key,
    value_out_of_range,
};
pub(crate) use solutions::Walked;

type OnSolution<'f, 'd, K> = dyn FnMut(Walked<'_, 'd, K>, &mut Report<'_>) + 'f;

/// `K` has the keys of a solution.
pub(crate) struct Walk<'d, 'o, K: Keys = Solution> {
    kind: FileKind,
    overlay: &'o Overlay,
    types: type_mismatch::Check<'d>,
    ranges: value_out_of_range::Check,
    spelling: misspelt_key::Check<'d>,
    solutions: solutions::Memory<'d, K>,
}

impl<'d, 'o, K: Keys> Walk<'d, 'o, K> {
    pub fn new(kind: FileKind, overlay: &'o Overlay) -> Self {
        Self {
            kind,
            overlay,
            types: type_mismatch::Check::new(kind),
            ranges: value_out_of_range::Check::new(kind),
            spelling: misspelt_key::Check::new(kind),
            solutions: solutions::Memory::default(),
        }
    }

    pub fn document(
        &mut self,
        root: Node<'d>,
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd, K>,
    ) {
        let Some(shape) = self.kind.shape() else {
            return duplicate_key::check_below(root, self.kind, report);
        };
        self.with(report, on_solution).document(root, shape);
    }

    /// Checks a key of `scope`, whose field is at `index` if the model has it, and its value.
    fn entry(
        &mut self,
        scope: &'static Scope,
        index: Option<usize>,
        (key, value): (Node<'d>, Node<'d>),
        report: &mut Report<'_>,
        on_solution: &mut OnSolution<'_, 'd, K>,
    ) -> u64 {
        let name = index.map_or_else(|| key.text(), |index| Some(scope.fields[index].name));
        let entry = (name.unwrap_or_default(), key, value);
        self.with(report, on_solution).entry(scope, index, entry)
    }

    fn with<'a, 'l, 'f>(
        &'a mut self,
        report: &'a mut Report<'l>,
        on_solution: &'a mut OnSolution<'f, 'd, K>,
    ) -> check::Walk<'o, Rules<'a, 'd, 'o, 'l, 'f, K>> {
        check::Walk {
            overlay: self.overlay,
            visitor: Rules {
                walk: self,
                report,
                on_solution,
            },
        }
    }
}

/// Hands what the walk meets to the rules.
struct Rules<'a, 'd, 'o, 'l, 'f, K: Keys> {
    walk: &'a mut Walk<'d, 'o, K>,
    report: &'a mut Report<'l>,
    on_solution: &'a mut OnSolution<'f, 'd, K>,
}

impl<'d, K: Keys> Visitor<'d> for Rules<'_, 'd, '_, '_, '_, K> {
    type Digest = u64;

    fn mismatch(&mut self, mismatch: Mismatch<'d>) {
        self.walk.types.report(mismatch, self.report);
    }

    #[inline(always)]
    fn scalar(
        &mut self,
        node: Node<'d>,
        value: Scalar<'d>,
        shape: &'static Shape,
        place: impl Fn() -> Place,
    ) -> u64 {
        if !is_plain(node, value, shape) {
            let place = place();
            self.walk
                .ranges
                .scalar(node, value, shape, &place, self.report);
            // Classic Tensile has one loader.
            if self.walk.kind != FileKind::TensileLogic {
                ambiguous_scalar::check(node, value, shape, &place, self.report);
            }
        }
        digest::scalar(value)
    }

    fn unshaped(&mut self, node: Node<'d>) -> u64 {
        duplicate_key::check_below(node, self.walk.kind, self.report);
        digest::node(node)
    }

    #[inline]
    fn list(&mut self, list: Node<'d>, shape: &'static Shape, place: &Place) -> u64 {
        self.walk.ranges.list(list, shape, place, self.report);
        digest::EMPTY_LIST
    }

    fn map(
        &mut self,
        map: Node<'d>,
        shape: &'static Shape,
        place: &Place,
    ) -> ControlFlow<u64, u64> {
        if place.is_solution_with::<K>(shape) {
            return ControlFlow::Break(self.walk.solution(map, self.report, self.on_solution));
        }
        duplicate_key::check(map, self.walk.kind, self.report);
        ControlFlow::Continue(digest::EMPTY_MAP)
    }

    fn unknown_key(&mut self, key: Node<'d>, scope: &'static Scope) {
        let Walk { kind, overlay, .. } = *self.walk;
        let name = key.text().unwrap_or_default();
        let suggestion = self.walk.spelling.suggest(scope, name, overlay);
        if unknown_assertion::check(key, scope, suggestion, kind, self.report) {
            return;
        }
        match suggestion {
            Some(meant) => misspelt_key::report(key, meant, scope, kind, self.report),
            None => unknown_key::check(key, scope, kind, self.report),
        }
    }

    fn overlaid(&mut self, value: Node<'d>, parameter: &Parameter, scope: &'static Scope) {
        value_out_of_range::check_overlaid(value, parameter, scope, self.report);
    }

    #[inline(always)]
    fn with_item(list: u64, item: u64) -> u64 {
        digest::mix(list, item)
    }

    #[inline(always)]
    fn with_entry(map: u64, key: &str, value: u64) -> u64 {
        digest::with_entry(map, key, value)
    }
}

/// Whether a value of the right type is a bool or an int against which no rule has anything. Most
/// values are that, and are spared the general way.
#[inline(always)]
fn is_plain(node: Node<'_>, value: Scalar<'_>, shape: &Shape) -> bool {
    node.common_int().is_some() && value_out_of_range::is_allowed(value, shape)
}

/// The digest of a value that has the right type and [`is_plain`], or of a list of such.
#[inline(always)]
fn plainly_right(node: Node<'_>, shape: &Shape) -> Option<u64> {
    let of_scalar = |node: Node<'_>, shape: &Shape| {
        let (value, found) = (node.common_int()?, node.value_type()?);
        let is_allowed = || match found {
            Type::Int => value_out_of_range::is_allowed(Scalar::Int(value), shape),
            _ => value_out_of_range::is_allowed(Scalar::Bool(value != 0), shape),
        };
        (shape.types.contains(found) && is_allowed()).then(|| digest::node(node))
    };
    let Some(mut items) = node.items() else {
        return of_scalar(node, shape);
    };
    // The range's rule judges the length, and the values of a pair.
    let fits = |length| length != 2 && items.clone().count() == length;
    let is_free = shape.length.is_none_or(fits) && shape.leading_items.is_empty();
    let each = shape
        .items
        .filter(|_| is_free && shape.types.contains(Type::List))?;
    items.try_fold(digest::EMPTY_LIST, |list, item| {
        Some(digest::mix(list, of_scalar(item, each)?))
    })
}
