//! The msgpack container of a dump. Its nodes are laid out as in MIGraphX's `.mxr` files, so that
//! one reader finds the comment of either.

use rmpv::{Value, ValueRef};

/// Real programs nest a dozen deep.
const DEEPEST: usize = 128;
const VERSION_KEY: &str = "gemmsmith_dump_version";
const VERSION: u64 = 1;

/// A compiled kernel.
pub(crate) struct CodeObject<'a> {
    pub(crate) symbol: &'a str,
    pub(crate) image: &'a [u8],
}

pub(crate) struct Container<'a> {
    pub(crate) comment: &'a str,
    /// Identifies the sources that the code objects were compiled from.
    pub(crate) sources: &'a str,
    pub(crate) code_objects: Vec<CodeObject<'a>>,
}

/// The comment of one of `tune`'s dumps or of MIGraphX's, or `None` if the bytes are neither.
pub fn dump_comment(bytes: &[u8]) -> Option<String> {
    comment(&parse(bytes)?).map(String::from)
}

impl<'a> Container<'a> {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let map = |entries: Vec<(&str, Value)>| {
            Value::Map(
                entries
                    .into_iter()
                    .map(|(key, value)| (key.into(), value))
                    .collect(),
            )
        };
        let node =
            |name: &str, operator| map(vec![("name", name.into()), ("operator", map(operator))]);
        let code_node = |CodeObject { symbol, image }: &CodeObject| {
            let fields = vec![
                ("symbol_name", (*symbol).into()),
                ("code_object", (*image).into()),
                ("checksum", checksum(image).into()),
            ];
            node("gpu::code_object", fields)
        };
        let comment = node("@comment", vec![("text", self.comment.into())]);
        let nodes = self
            .code_objects
            .iter()
            .map(code_node)
            .chain([comment])
            .collect();
        let main = map(vec![
            ("name", "main".into()),
            ("nodes", Value::Array(nodes)),
        ]);
        let root = map(vec![
            (VERSION_KEY, VERSION.into()),
            ("sources", self.sources.into()),
            ("modules", map(vec![("main", main)])),
        ]);
        let mut bytes = Vec::new();
        rmpv::encode::write_value(&mut bytes, &root).expect("writing to memory cannot fail");
        bytes
    }

    pub(crate) fn from_bytes(bytes: &'a [u8]) -> Result<Self, &'static str> {
        let root = parse(bytes).ok_or("it is not msgpack, or is cut short")?;
        match field(&root, VERSION_KEY).and_then(ValueRef::as_u64) {
            Some(VERSION) => {}
            Some(_) => return Err("a later gemmsmith wrote it"),
            None => return Err("it is no dump of gemmsmith"),
        }
        let code_object = |operator: &ValueRef<'a>| {
            let &ValueRef::Binary(image) = field(operator, "code_object")? else {
                return None;
            };
            let is_intact = field(operator, "checksum")?.as_u64()? == checksum(image);
            is_intact.then_some(CodeObject {
                symbol: text(operator, "symbol_name")?,
                image,
            })
        };
        let read = || {
            Some(Self {
                comment: comment(&root)?,
                sources: text(&root, "sources")?,
                code_objects: operators(&root, "gpu::code_object")?
                    .map(code_object)
                    .collect::<Option<_>>()?,
            })
        };
        read().ok_or("it is damaged")
    }
}

/// FNV-1a.
pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

fn parse(mut bytes: &[u8]) -> Option<ValueRef<'_>> {
    rmpv::decode::read_value_ref_with_max_depth(&mut bytes, DEEPEST).ok()
}

fn field<'v, 'a>(map: &'v ValueRef<'a>, name: &str) -> Option<&'v ValueRef<'a>> {
    let ValueRef::Map(entries) = map else {
        return None;
    };
    entries
        .iter()
        .find(|(key, _)| string(key) == Some(name))
        .map(|(_, value)| value)
}

fn string<'a>(value: &ValueRef<'a>) -> Option<&'a str> {
    match value {
        ValueRef::String(string) => (*string).into_str(),
        _ => None,
    }
}

fn text<'a>(map: &ValueRef<'a>, name: &str) -> Option<&'a str> {
    string(field(map, name)?)
}

fn operators<'v, 'a>(
    root: &'v ValueRef<'a>,
    name: &str,
) -> Option<impl DoubleEndedIterator<Item = &'v ValueRef<'a>>> {
    let ValueRef::Array(nodes) = field(field(field(root, "modules")?, "main")?, "nodes")? else {
        return None;
    };
    let named = nodes
        .iter()
        .filter(move |node| text(node, "name") == Some(name));
    Some(named.filter_map(|node| field(node, "operator")))
}

fn comment<'a>(root: &ValueRef<'a>) -> Option<&'a str> {
    text(operators(root, "@comment")?.next_back()?, "text")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_truncation_or_changed_code_byte_goes_unnoticed() {
        let code_objects = vec![CodeObject {
            symbol: "kernel",
            image: b"machine code",
        }];
        let bytes = Container {
            comment: "{}",
            sources: "0",
            code_objects,
        }
        .to_bytes();
        assert_eq!(
            Container::from_bytes(&bytes).unwrap().code_objects[0].image,
            b"machine code"
        );
        for len in 0..bytes.len() {
            assert!(Container::from_bytes(&bytes[..len]).is_err());
        }
        let mut changed = bytes.clone();
        changed[bytes
            .windows(7)
            .position(|window| window == b"machine")
            .unwrap()] ^= 1;
        assert_eq!(Container::from_bytes(&changed).err(), Some("it is damaged"));
        assert_eq!(dump_comment(&[0x91; 100_000]), None);
    }

    #[test]
    fn migraphx_comments_are_read_in_their_older_text_form_too() {
        let old = "gpu::mlir_op problem=gfx942\t304 solution=v3:64,64";
        let file = [
            &b"\x83\xa7version\x07\xa7targets\x90\xa7modules\x81\xa4main\x81\xa5nodes\x92"[..],
            b"\x82\xa4name\xa8@comment\xa8operator\x81\xa4text\xd9",
            &[old.len() as u8],
            old.as_bytes(),
            b"\x82\xa4name\xa7@return\xa8operator\x90",
        ]
        .concat();
        assert_eq!(dump_comment(&file).as_deref(), Some(old));
        assert_eq!(
            Container::from_bytes(&file).err(),
            Some("it is no dump of gemmsmith")
        );
    }
}
