//! Decision trees, which logic has almost as a library holds them.

use gemmsmith_schema::keys::{DecisionRegion, DecisionTree};
use gemmsmith_schema::msgpack::Writer;
use gemmsmith_schema::wire::{self, Predicate, Row, Tree, Wire};
use gemmsmith_schema::yaml::{Error, Node, Scalar};
use gemmsmith_schema::{Format, Readable, Record};

use super::super::predicates::all;

/// Deeper than any predicate or feature.
const MAX_DEPTH: usize = 16;

/// A row for each region. Each index is still a position among the file's `solutions`.
pub(super) fn read(list: Node<'_>, solutions: usize, runtime: Format) -> Result<Vec<Row>, Error> {
    let single = |node: Node<'_>| {
        let written = i64::read(node).ok();
        let counted = written.map(|index| {
            if index < 0 {
                index + solutions as i64
            } else {
                index
            }
        });
        let index = counted.filter(|index| (0..solutions as i64).contains(index));
        let index = index.ok_or_else(|| {
            node.error(format!(
                "this must be the position of one of the file's {solutions} solutions"
            ))
        })?;
        Ok(wire::Node::Single {
            index: index as i32,
        })
    };
    let tree = |node: Node<'_>| {
        let tree: Record<DecisionTree> = Record::read(node)?;
        Ok(Tree {
            tree: copy(part(&tree, DecisionTree::tree.index())?)?,
            value: single(part(&tree, DecisionTree::solution.index())?)?,
        })
    };
    let row = |node: Node<'_>| {
        let region: Record<DecisionRegion> = Record::read(node)?;
        let bounds = part(&region, DecisionRegion::region.index())?;
        let predicates: Vec<Predicate> = copy(bounds)?;
        if let Some(unknown) = predicates
            .iter()
            .find(|each| !runtime.knows(each.formats()))
        {
            let tag = unknown.tag();
            return Err(bounds.error(format!("the {runtime} runtime has no predicate `{tag}`")));
        }
        let trees = part(&region, DecisionRegion::trees.index())?;
        let trees = trees
            .items()
            .ok_or_else(|| trees.error("`trees` must be a list"))?;
        let otherwise = region
            .node(DecisionRegion::fallback)
            .map(single)
            .transpose()?;
        Ok(Row {
            predicate: all(predicates),
            library: wire::Node::DecisionTree {
                features: Some(copy(part(&region, DecisionRegion::features.index())?)?),
                trees: Some(trees.map(tree).collect::<Result<_, Error>>()?),
                null_value: Some(Box::new(
                    otherwise.unwrap_or(wire::Node::Single { index: -1 }),
                )),
            },
        })
    };
    list.items().into_iter().flatten().map(row).collect()
}

/// `row` with each position replaced by its solution's index.
pub(super) fn numbered(row: &Row, indices: &[i32]) -> Row {
    let mut row = row.clone();
    if let wire::Node::DecisionTree {
        trees, null_value, ..
    } = &mut row.library
    {
        let leaves = trees.iter_mut().flatten().map(|tree| &mut tree.value);
        for leaf in leaves.chain(null_value.as_deref_mut()) {
            if let wire::Node::Single { index: index @ 0.. } = leaf {
                *index = indices[*index as usize];
            }
        }
    }
    row
}

fn part<'d, K: gemmsmith_schema::Keys>(
    record: &Record<'d, K>,
    index: usize,
) -> Result<Node<'d>, Error> {
    let name = K::scope().fields[index].name;
    record
        .node_at(index)
        .ok_or_else(|| record.map().error(format!("`{name}` is missing")))
}

/// Reads `node` with the loader's own codec, so that nothing is written that it would refuse.
fn copy<T: Wire>(node: Node<'_>) -> Result<T, Error> {
    let mut packed = Writer::default();
    pack(node, MAX_DEPTH, &mut packed)?;
    T::from_bytes(&packed.into_bytes())
        .map_err(|error| node.error(format!("the runtime would refuse this: {error}")))
}

fn pack(node: Node<'_>, depth: usize, out: &mut Writer) -> Result<(), Error> {
    let depth = depth
        .checked_sub(1)
        .ok_or_else(|| node.error(format!("this is nested more than {MAX_DEPTH} deep")))?;
    match (node.scalar(), node.items(), node.entries()) {
        (Some(Scalar::Bool(flag)), ..) => flag.encode(out),
        (Some(Scalar::Int(int)), ..) => int.encode(out),
        (Some(Scalar::Float(float)), ..) => float.encode(out),
        (Some(Scalar::Str(text)), ..) => out.str(text),
        (_, Some(items), _) => {
            out.list(items.clone().count());
            items
                .into_iter()
                .try_for_each(|item| pack(item, depth, out))?;
        }
        (.., Some(entries)) => {
            out.map(entries.clone().count());
            let mut parts = entries.flat_map(<[_; 2]>::from);
            parts.try_for_each(|part| pack(part, depth, out))?;
        }
        _ => return Err(node.error("the runtime would refuse this value")),
    }
    Ok(())
}
