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
    /// [`Walk::entry`], breaks with the whole digest.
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

/// A walk that tells `visitor` what it meets.
pub struct Walk<'w, V> {
    /// What the user lays over the model.
    pub overlay: &'w Overlay,
    /// Who is told.
    pub visitor: V,
}

impl<'d, V: Visitor<'d>> Walk<'_, V> {
    /// Walks the document at `root`.
    pub fn document(&mut self, root: Node<'d>, shape: &'static Shape) -> V::Digest {
        self.value(root, shape, || Place::ROOT)
    }

    /// Walks one key of `scope` and its value. `index` is that of its field, if the model has it.
    #[inline(always)]
    pub fn entry(
        &mut self,
        scope: &'static Scope,
        index: Option<usize>,
        (name, key, node): (&str, Node<'d>, Node<'d>),
    ) -> V::Digest {
        let field = if let Some(parameter) = self.overlay.find(scope, name) {
            self.visitor.overlaid(node, parameter, scope);
            parameter.field_in(scope)
        } else if let Some(index) = index {
            &scope.fields[index]
        } else {
            self.visitor.unknown_key(key, scope);
            return self.visitor.unshaped(node);
        };
        self.value(node, field.shape, || Place::of(field, scope))
    }

    /// `place` is only worked out for a fault or a collection, since most values are neither.
    #[inline(always)]
    fn value(
        &mut self,
        node: Node<'d>,
        shape: &'static Shape,
        place: impl Fn() -> Place,
    ) -> V::Digest {
        let place = || place().shaped(shape);
        match node.scalar() {
            Some(scalar) if shape.types.contains(scalar.value_type()) => {
                self.visitor.scalar(node, scalar, shape, place)
            }
            _ => self.collection_or_mismatch(node, shape, place()),
        }
    }

    fn collection_or_mismatch(
        &mut self,
        node: Node<'d>,
        shape: &'static Shape,
        place: Place,
    ) -> V::Digest {
        match node.value_type() {
            Some(found) if !shape.types.contains(found) => {
                self.visitor.mismatch(Mismatch {
                    node,
                    found,
                    shape,
                    place,
                });
                self.visitor.unshaped(node)
            }
            Some(Type::List) => self.list(node, shape, place),
            Some(Type::Map) => self.map(node, shape, place),
            _ => self.visitor.unshaped(node),
        }
    }

    #[inline(always)]
    fn list(&mut self, list: Node<'d>, shape: &'static Shape, place: Place) -> V::Digest {
        let mut digest = self.visitor.list(list, shape, &place);
        let Some(mut items) = list.items() else {
            return digest;
        };
        for (&(name, leading), item) in shape.leading_items.iter().zip(&mut items) {
            let of_item = self.value(item, leading, || place.named_item(name));
            digest = V::with_item(digest, of_item);
        }
        for item in items {
            let of_item = match shape.items {
                Some(each) => self.value(item, each, || place.item()),
                None => self.visitor.unshaped(item),
            };
            digest = V::with_item(digest, of_item);
        }
        digest
    }

    #[inline(never)]
    fn map(&mut self, map: Node<'d>, shape: &'static Shape, place: Place) -> V::Digest {
        let mut digest = match self.visitor.map(map, shape, &place) {
            ControlFlow::Continue(empty) => empty,
            ControlFlow::Break(whole) => return whole,
        };
        // Spelt out for maps without merge keys, since a call for each entry is a tenth of the walk.
        let Some(entries) = map.unmerged_entries() else {
            map.for_each_entry(&mut |name, key, node| {
                let of_value = self.in_map(shape, &place, (name, key, node));
                digest = V::with_entry(std::mem::take(&mut digest), name, of_value);
            });
            return digest;
        };
        for (key, node) in entries {
            if let Some(name) = key.text() {
                let of_value = self.in_map(shape, &place, (name, key, node));
                digest = V::with_entry(digest, name, of_value);
            }
        }
        digest
    }

    #[inline(always)]
    fn in_map(
        &mut self,
        shape: &Shape,
        place: &Place,
        (name, key, node): (&str, Node<'d>, Node<'d>),
    ) -> V::Digest {
        match (shape.scope, shape.values) {
            (Some(scope), _) => self.entry(scope, scope.find(name), (name, key, node)),
            (None, Some(each)) => self.value(node, each, || place.item()),
            (None, None) => self.visitor.unshaped(node),
        }
    }
}
