//! The walk that holds each value of a document to its shape.

use std::ops::ControlFlow;

use super::{Mismatch, Place};
use crate::overlay::{Overlay, Parameter};
use crate::yaml::{Node, Scalar};
use crate::{Scope, Shape, Type};

/// What is told of a walk. Values come in the order of the text, but for aliases.
#[allow(unused_variables)]
pub trait Visitor<'d> {
    /// What is made of each value, and folded into that of its list or map.
    type Digest: Default;

    /// A value of the wrong type. It goes on to [`Self::unshaped`].
    fn mismatch(&mut self, mismatch: Mismatch<'d>);

    /// A scalar of the right type. Its place is only worked out if that is asked for.
    fn scalar(
        &mut self,
        node: Node<'d>,
        value: Scalar<'d>,
        shape: &'static Shape,
        place: impl Fn() -> Place,
    ) -> Self::Digest {
        Self::Digest::default()
    }

    /// A value of which the model says nothing more. The walk does not go below it.
    fn unshaped(&mut self, node: Node<'d>) -> Self::Digest {
        Self::Digest::default()
    }

    /// A list, before its items. Gives the digest that those are folded into.
    fn list(&mut self, list: Node<'d>, shape: &'static Shape, place: &Place) -> Self::Digest {
        Self::Digest::default()
    }

    /// As [`Self::list`] for a map. A visitor that goes through the entries itself, with
    /// [`walk_entry`], breaks with the whole digest.
    fn map(
        &mut self,
        map: Node<'d>,
        shape: &'static Shape,
        place: &Place,
    ) -> ControlFlow<Self::Digest, Self::Digest> {
        ControlFlow::Continue(Self::Digest::default())
    }

    /// A key that neither the model nor the overlay has. Its value goes on to [`Self::unshaped`].
    fn unknown_key(&mut self, key: Node<'d>, scope: &'static Scope) {}

    /// The value of an overlay's parameter, before it is walked.
    fn overlaid(&mut self, value: Node<'d>, parameter: &Parameter, scope: &'static Scope) {}

    /// A list's digest with one more item.
    fn with_item(list: Self::Digest, item: Self::Digest) -> Self::Digest {
        list
    }

    /// A map's digest with one more entry.
    fn with_entry(map: Self::Digest, key: &str, value: Self::Digest) -> Self::Digest {
        map
    }
}

/// Walks the document at `root`.
pub fn walk<'d, V: Visitor<'d>>(
    root: Node<'d>,
    shape: &'static Shape,
    overlay: &Overlay,
    visitor: &mut V,
) -> V::Digest {
    value(root, shape, || Place::ROOT, overlay, visitor)
}

/// Walks one key of `scope` and its value. `index` is that of its field, if the model has it.
#[inline(always)]
pub fn walk_entry<'d, V: Visitor<'d>>(
    scope: &'static Scope,
    index: Option<usize>,
    (name, key, node): (&str, Node<'d>, Node<'d>),
    overlay: &Overlay,
    visitor: &mut V,
) -> V::Digest {
    let field = if let Some(parameter) = overlay.find(scope, name) {
        visitor.overlaid(node, parameter, scope);
        parameter.field_in(scope)
    } else if let Some(index) = index {
        &scope.fields[index]
    } else {
        visitor.unknown_key(key, scope);
        return visitor.unshaped(node);
    };
    value(
        node,
        field.shape,
        || Place::of(field, scope),
        overlay,
        visitor,
    )
}

/// `place` is only worked out for a fault or a collection, since most values are neither.
#[inline(always)]
fn value<'d, V: Visitor<'d>>(
    node: Node<'d>,
    shape: &'static Shape,
    place: impl Fn() -> Place,
    overlay: &Overlay,
    visitor: &mut V,
) -> V::Digest {
    let place = || place().shaped(shape);
    match node.scalar() {
        Some(scalar) if shape.types.contains(scalar.value_type()) => {
            visitor.scalar(node, scalar, shape, place)
        }
        _ => collection_or_mismatch(node, shape, place(), overlay, visitor),
    }
}

fn collection_or_mismatch<'d, V: Visitor<'d>>(
    node: Node<'d>,
    shape: &'static Shape,
    place: Place,
    overlay: &Overlay,
    visitor: &mut V,
) -> V::Digest {
    match node.value_type() {
        Some(found) if !shape.types.contains(found) => {
            visitor.mismatch(Mismatch {
                node,
                found,
                shape,
                place,
            });
            visitor.unshaped(node)
        }
        Some(Type::List) => list(node, shape, place, overlay, visitor),
        Some(Type::Map) => map(node, shape, place, overlay, visitor),
        _ => visitor.unshaped(node),
    }
}

#[inline(always)]
fn list<'d, V: Visitor<'d>>(
    list: Node<'d>,
    shape: &'static Shape,
    place: Place,
    overlay: &Overlay,
    visitor: &mut V,
) -> V::Digest {
    let mut digest = visitor.list(list, shape, &place);
    let Some(mut items) = list.items() else {
        return digest;
    };
    for (&(name, leading), item) in shape.leading_items.iter().zip(&mut items) {
        let of_item = value(item, leading, || place.named_item(name), overlay, visitor);
        digest = V::with_item(digest, of_item);
    }
    for item in items {
        let of_item = match shape.items {
            Some(each) => value(item, each, || place.item(), overlay, visitor),
            None => visitor.unshaped(item),
        };
        digest = V::with_item(digest, of_item);
    }
    digest
}

fn map<'d, V: Visitor<'d>>(
    map: Node<'d>,
    shape: &'static Shape,
    place: Place,
    overlay: &Overlay,
    visitor: &mut V,
) -> V::Digest {
    let mut digest = match visitor.map(map, shape, &place) {
        ControlFlow::Continue(empty) => empty,
        ControlFlow::Break(whole) => return whole,
    };
    map.for_each_entry(&mut |name, key, node| {
        let of_value = match (shape.scope, shape.values) {
            (Some(scope), _) => {
                walk_entry(scope, scope.find(name), (name, key, node), overlay, visitor)
            }
            (None, Some(each)) => value(node, each, || place.item(), overlay, visitor),
            (None, None) => visitor.unshaped(node),
        };
        digest = V::with_entry(std::mem::take(&mut digest), name, of_value);
    });
    digest
}
