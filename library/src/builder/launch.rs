//! The `CustomKernel` block, which tells the runtime how to launch a hand-written kernel.

use gemmsmith_schema::Readable;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::wire::{CustomArgument, CustomKernel};
use gemmsmith_schema::yaml::{Error, Node};

use crate::logic::Parameters;

pub(super) fn read(
    parameters: &Parameters<'_, '_>,
    name: &str,
) -> Result<Option<CustomKernel>, Error> {
    // A block that only names the kernel leaves it with the usual arguments.
    let Some(block) = parameters
        .launch_block()
        .filter(|block| block.get("args").is_some())
    else {
        return Ok(None);
    };
    let wrong = |key: &str, wanted: &str| {
        parameters.error(Solution::CustomKernel, &format!("needs `{key}`, {wanted}"))
    };
    let triple = |key: &str| {
        let sizes = list(block, key, |size| {
            count(size).filter(|&size| size > 0 && size <= 1 << 14)
        });
        sizes
            .filter(|sizes| sizes.len() == 3)
            .ok_or_else(|| wrong(key, "three numbers from 1 to 16384"))
    };
    let bytes = |key: &str| {
        block
            .get(key)
            .map_or(Some(0), count)
            .ok_or_else(|| wrong(key, "if it is given, to be a count of bytes"))
    };
    let grid = list(block, "grid", text).filter(|grid| grid.len() == 3);
    let arguments = list(block, "args", argument);
    Ok(Some(CustomKernel {
        name: Some(name.to_owned()),
        args: Some(
            arguments
                .ok_or_else(|| wrong("args", "a list of mappings with `type` and `semantic`"))?,
        ),
        macrotile: Some(triple("macrotile")?),
        threads: Some(triple("threads")?),
        grid: Some(grid.ok_or_else(|| wrong("grid", "three names"))?),
        workspace_type: block
            .get("workspaceType")
            .and_then(text)
            .or_else(|| Some("None".into())),
        workspace_size_per_elem_c: Some(bytes("workspaceSizePerElemC")?),
        workspace_size_per_elem_bias: Some(bytes("workspaceSizePerElemBias")?),
        generated: Some(false),
    }))
}

fn list<T>(block: Node<'_>, key: &str, item: impl Fn(Node<'_>) -> Option<T>) -> Option<Vec<T>> {
    block.get(key)?.items()?.map(item).collect()
}

fn text(node: Node<'_>) -> Option<String> {
    node.text().filter(|_| !node.is_null()).map(str::to_owned)
}

fn count(node: Node<'_>) -> Option<u64> {
    i64::read(node).ok()?.try_into().ok()
}

fn argument(node: Node<'_>) -> Option<CustomArgument> {
    let optional = |key| {
        node.get(key)
            .map_or(Some(None), |value| count(value).map(Some))
    };
    Some(CustomArgument {
        r#type: text(node.get("type")?)?,
        semantic: text(node.get("semantic")?)?,
        padding: optional("padding")?,
        index: optional("index")?,
    })
}
