//! Everything in one file, for printing. No more than one solution is held as JSON at a time.

use std::path::Path;

use gemmsmith_schema::keys::LogicDict;
use gemmsmith_schema::yaml::Node;
use gemmsmith_schema::{Keys, Logic};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::installed::{CodeObject, File, Kind, name};
use crate::logic::json::to_json;
use crate::logic::{self, View};
use crate::{Error, is_library};

/// A library as it is, with its solutions in a list; logic under the keys of the dict layout; or the
/// names of a code object's kernels.
pub struct Whole<'w>(Content<'w>);

enum Content<'w> {
    Library(&'w File<'w>),
    CodeObject(CodeObject),
    Logic(Vec<(&'w str, Node<'w>)>),
}

impl Whole<'_> {
    /// Hands the file in `bytes` to `print`. `None` for YAML that is no logic.
    pub fn read<T>(
        path: &Path,
        bytes: &[u8],
        print: impl FnOnce(&Whole<'_>) -> T,
    ) -> Result<Option<T>, Error> {
        if name::is_code_object(path) {
            let code_object = CodeObject::parse(path, bytes)?;
            return Ok(Some(print(&Whole(Content::CodeObject(code_object)))));
        }
        if is_library(path) {
            let file = File::parse(path, bytes)?;
            return Ok(Some(print(&Whole(Content::Library(&file)))));
        }
        logic::read_as_written(path, bytes, |View { logic, .. }| {
            Ok(print(&Whole(Content::Logic(parts(logic)))))
        })
    }
}

fn parts<'d>(logic: &Logic<'d>) -> Vec<(&'d str, Node<'d>)> {
    let fields = LogicDict::scope().fields.iter().enumerate();
    let known = fields.filter_map(|(index, field)| Some((field.name, logic.parts.node_at(index)?)));
    let unknown = logic.parts.unknown().iter();
    let unknown = unknown.filter_map(|(key, node)| Some((key.text()?, *node)));
    let mut parts: Vec<_> = known.chain(logic.tensile_parts()).chain(unknown).collect();
    parts.sort_by_key(|(_, node)| node.span());
    parts
}

impl Serialize for Whole<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let file = match &self.0 {
            Content::Library(file) => file,
            Content::CodeObject(code_object) => return code_object.serialize(out),
            Content::Logic(parts) => {
                return out.collect_map(parts.iter().map(|&(key, node)| (key, ItemByItem(node))));
            }
        };
        let mut map = out.serialize_map(None)?;
        if file.kind() == Kind::Library {
            map.serialize_entry("solutions", &file.solutions().collect::<Vec<_>>())?;
        }
        for (key, value) in file.root().entries().into_iter().flatten() {
            if !file.stores_solutions(key) {
                map.serialize_entry(&key.key_text(), &value)?;
            }
        }
        map.end()
    }
}

struct ItemByItem<'d>(Node<'d>);

impl Serialize for ItemByItem<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0.items() {
            Some(items) => out.collect_seq(items.map(to_json)),
            None => to_json(self.0).serialize(out),
        }
    }
}
