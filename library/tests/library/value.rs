//! Any msgpack value, for making files that no builder would write.

use gemmsmith_schema::msgpack::{Reader, Token, Wire, Writer};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Nil,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(String),
    Binary(Vec<u8>),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Str(text.to_owned())
    }
}

impl Value {
    pub fn parse(bytes: &[u8]) -> Self {
        Self::read(&mut Reader::new(bytes))
    }

    fn read(input: &mut Reader<'_>) -> Self {
        match input.token().unwrap() {
            Token::Nil => Self::Nil,
            Token::Bool(value) => Self::Bool(value),
            Token::Int(value) => Self::Int(value),
            Token::Float(value) => Self::Float(value),
            Token::Str(text) => str::from_utf8(text).unwrap().into(),
            Token::Binary(bytes) => Self::Binary(bytes.to_vec()),
            Token::List(count) => Self::List((0..count).map(|_| Self::read(input)).collect()),
            Token::Map(count) => Self::Map(
                (0..count)
                    .map(|_| (Self::read(input), Self::read(input)))
                    .collect(),
            ),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut out = Writer::default();
        self.write(&mut out);
        out.into_bytes()
    }

    fn write(&self, out: &mut Writer) {
        match self {
            Self::Nil => out.raw(&[0xc0]),
            Self::Bool(value) => value.encode(out),
            Self::Int(value @ 0..) => (*value as u64).encode(out),
            Self::Int(value) => (*value as i64).encode(out),
            Self::Float(value) => value.encode(out),
            Self::Str(text) => out.str(text),
            Self::Binary(bytes) => {
                out.raw(&[&[0xc6][..], &(bytes.len() as u32).to_be_bytes(), bytes].concat())
            }
            Self::List(items) => {
                out.list(items.len());
                items.iter().for_each(|item| item.write(out));
            }
            Self::Map(entries) => {
                out.map(entries.len());
                entries
                    .iter()
                    .flat_map(|(key, value)| [key, value])
                    .for_each(|each| each.write(out));
            }
        }
    }

    /// The value at a path of keys and positions between dots.
    #[track_caller]
    pub fn at(&mut self, path: &str) -> &mut Self {
        path.split('.')
            .filter(|step| !step.is_empty())
            .fold(self, |value, step| match value {
                Self::List(items) => &mut items[step.parse::<usize>().unwrap()],
                Self::Map(entries) => {
                    let entry = entries.iter_mut().find(|(key, _)| *key == step.into());
                    &mut entry.unwrap_or_else(|| panic!("no {step} in {path}")).1
                }
                _ => panic!("nothing is below a scalar in {path}"),
            })
    }

    pub fn items(&mut self) -> &mut Vec<Self> {
        let Self::List(items) = self else {
            panic!("no list")
        };
        items
    }

    pub fn entries(&mut self) -> &mut Vec<(Self, Self)> {
        let Self::Map(entries) = self else {
            panic!("no map")
        };
        entries
    }

    /// Takes out the key at the end of `path`, which must be there.
    #[track_caller]
    pub fn remove(&mut self, path: &str) -> Self {
        let (parent, key) = path.rsplit_once('.').unwrap_or(("", path));
        let entries = self.at(parent).entries();
        let position = entries.iter().position(|(each, _)| *each == key.into());
        entries
            .remove(position.unwrap_or_else(|| panic!("no {path}")))
            .1
    }

    /// Each value's path with its pattern, which starts at the nearest map with a `type`, as in
    /// `<Matching>.table[].index`.
    pub fn places(&self) -> Vec<(String, String)> {
        let mut places = Vec::new();
        self.visit("", "", &mut places);
        places
    }

    fn visit(&self, path: &str, pattern: &str, places: &mut Vec<(String, String)>) {
        places.push((path.to_owned(), pattern.to_owned()));
        match self {
            Self::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    item.visit(
                        &format!("{path}.{position}"),
                        &format!("{pattern}[]"),
                        places,
                    );
                }
            }
            Self::Map(entries) => {
                let pattern = match entries.first() {
                    Some((key, Self::Str(tag))) if *key == "type".into() => format!("<{tag}>"),
                    _ => pattern.to_owned(),
                };
                for (key, value) in entries {
                    let Self::Str(key) = key else { continue };
                    let general = if pattern == "<ProblemMap>.map" {
                        "*"
                    } else {
                        key
                    };
                    value.visit(
                        &format!("{path}.{key}"),
                        &format!("{pattern}.{general}"),
                        places,
                    );
                }
            }
            _ => {}
        }
    }
}
