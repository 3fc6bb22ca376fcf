//! Following a file along the generated layouts, as both loaders would at once.

use gemmsmith_schema::msgpack::layout::{BOTH, Formats, Int, Layout, NEW, OLD, Record};
use gemmsmith_schema::msgpack::{MAX_DEPTH, Reader, Token};
use gemmsmith_schema::wire::layouts;

use super::contents::Contents;
use super::faults::{Fault, Faults, Step, field, shortened};
use super::{Effect, Finding, Kind, Summary};
use crate::builder::Runtime;

/// Why a walk cannot go on.
type Stop = String;

/// Whether `bytes` are no map, or one that has neither of a library's keys.
pub(super) fn is_other_data(bytes: &[u8]) -> bool {
    let mut has_key = false;
    // A library that is cut short has shown a key by then.
    let _ = Reader::new(bytes).entries(|input, key| {
        has_key |= matches!(key, "solutions" | "library");
        input.skip()
    });
    !has_key
}

pub(super) fn check(bytes: &[u8], runtime: Option<Runtime>, summary: &mut Summary) -> Vec<Finding> {
    let mut walk = Walk {
        input: Reader::new(bytes),
        path: Vec::new(),
        faults: Faults::default(),
        marks: [false; 2],
        contents: Contents::default(),
    };
    let root = Context {
        place: ("", ""),
        formats: BOTH,
        forgiven: false,
    };
    if let Err(cause) = walk.value(&layouts::LIBRARY, root) {
        return vec![summary.finding(&field(&walk.path), Kind::Unreadable, cause, Effect::Refuses)];
    }
    let loaders = match (runtime, walk.marks) {
        (Some(Runtime::V2024_10), _) | (None, [_, false]) => OLD,
        (Some(Runtime::V2026), _) | (None, NEW) => NEW,
        (None, _) => BOTH,
    };
    walk.contents.conclude(&mut walk.faults, summary);
    summary.needs_mapping = loaders == NEW && !summary.children.is_empty();
    walk.faults.findings(loaders, summary)
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// The record and the key that it is under.
    pub place: (&'static str, &'static str),
    /// The loaders that read it.
    formats: Formats,
    /// Below an optional key, loaders drop their own errors.
    forgiven: bool,
}

impl Context {
    pub fn within(self, formats: Formats) -> Self {
        Self {
            formats: [0, 1].map(|format| self.formats[format] && formats[format]),
            ..self
        }
    }
}

pub(super) struct Walk<'b> {
    pub input: Reader<'b>,
    pub path: Vec<Step<'b>>,
    pub faults: Faults,
    /// Whether something was seen that only the one loader, or only the other, has.
    pub marks: Formats,
    pub contents: Contents,
}

impl<'b> Walk<'b> {
    pub fn report(
        &mut self,
        at: Context,
        kind: Kind,
        effect: Effect,
        message: impl FnOnce() -> String,
    ) {
        let fault = Fault {
            kind,
            effect,
            place: at.place,
            formats: at.formats,
        };
        self.faults.add(fault, || (field(&self.path), message()));
    }

    /// An error that the loader notes, as against one that it throws.
    pub fn refuse(&mut self, at: Context, kind: Kind, message: impl FnOnce() -> String) {
        // It stops reading a table's properties at a bad one, and then indexes a key that short.
        let cuts_key_short = matches!(
            self.path[..],
            [.., Step::Key("properties"), Step::Item(0 | 1), _]
        );
        let effect = match at.forgiven {
            true => Effect::KeepsDefault,
            false if cuts_key_short => Effect::Crashes,
            false => Effect::Refuses,
        };
        self.report(at, kind, effect, message);
    }

    fn mark(&mut self, known: Formats) {
        if known != BOTH {
            self.marks[usize::from(known == NEW)] = true;
        }
    }

    fn token(&mut self) -> Result<Token<'b>, Stop> {
        self.input.token().map_err(|error| error.to_string())
    }

    fn skip(&mut self, start: Token<'_>) -> Result<(), Stop> {
        self.input
            .skip_contents(start)
            .map_err(|error| error.to_string())
    }

    fn below(&mut self, step: Step<'b>, layout: &'static Layout, at: Context) -> Result<(), Stop> {
        if self.path.len() == MAX_DEPTH {
            self.path.truncate(4);
            return Err(format!(
                "nesting is deeper than the limit of {MAX_DEPTH} levels"
            ));
        }
        self.path.push(step);
        self.value(layout, at)?;
        self.path.pop();
        Ok(())
    }

    fn value(&mut self, layout: &'static Layout, at: Context) -> Result<(), Stop> {
        let (start, token) = (self.input.clone(), self.token()?);
        let (wanted, effect) = match (layout, token) {
            (_, Token::List(count) | Token::Map(count)) if count > self.input.rest().len() => {
                return Err(format!(
                    "{} of {count} values does not fit the file",
                    token.name()
                ));
            }
            (Layout::Bool, Token::Bool(_)) | (Layout::Number, Token::Int(_) | Token::Float(_)) => {
                return Ok(());
            }
            (Layout::Int(types), Token::Int(value)) => {
                self.int(types, value, at);
                return Ok(());
            }
            (Layout::Str, Token::Str(text) | Token::Binary(text)) => {
                self.saw_text(&String::from_utf8_lossy(text), at);
                return Ok(());
            }
            (Layout::Names(names), Token::Str(name)) => {
                self.find(names, name, at);
                return Ok(());
            }
            (Layout::List(items, lengths), Token::List(count)) => {
                return self.list(items, *lengths, count, at);
            }
            (Layout::Map(values), Token::Map(count)) => return self.map(values, count, at),
            (Layout::Record(record), Token::Map(count)) => return self.record(record, count, at),
            (Layout::Tagged(variants), Token::Map(count)) => {
                self.tagged(layout, variants, count, at)?;
                self.saw_tagged(
                    &start.rest()[..start.rest().len() - self.input.rest().len()],
                    at,
                );
                return Ok(());
            }
            (Layout::Bool, _) => ("a bool", Effect::Throws),
            (Layout::Int(_), _) => ("an int", Effect::Throws),
            (Layout::Number, _) => ("a number", Effect::Throws),
            (Layout::Str | Layout::Names(_), _) => ("a string", Effect::Throws),
            (Layout::List(..), _) => ("a list", Effect::Throws),
            (Layout::Map(_) | Layout::Record(_) | Layout::Tagged(_), _) => {
                ("a map", Effect::Refuses)
            }
        };
        self.report(at, Kind::WrongType, effect, || {
            format!("{} where {wanted} is wanted", token.name())
        });
        self.saw_unreadable(at);
        self.skip(token)
    }

    fn int(&mut self, types: &'static [Int; 2], value: i128, at: Context) {
        let too_narrow = types.each_ref().map(|each| !each.range.contains(&value));
        match types.iter().find(|each| !each.range.contains(&value)) {
            None => self.saw_int(value, at),
            Some(narrow) => {
                let message = || format!("{value} does not fit {}", narrow.name);
                self.report(
                    at.within(too_narrow),
                    Kind::WrongType,
                    Effect::Throws,
                    message,
                );
                self.saw_unreadable(at);
            }
        }
    }

    fn find(
        &mut self,
        records: &'static [Record],
        name: &[u8],
        at: Context,
    ) -> Option<&'static Record> {
        let found = records.iter().find(|record| record.name.as_bytes() == name);
        let known = found.map_or([false; 2], |record| record.known);
        if known != BOTH {
            let message = || {
                format!(
                    "the loader does not know {:?}",
                    shortened(&String::from_utf8_lossy(name))
                )
            };
            self.refuse(
                at.within(known.map(|known| !known)),
                Kind::UnknownName,
                message,
            );
        }
        found
    }

    fn list(
        &mut self,
        items: &'static Layout,
        lengths: Option<[usize; 2]>,
        count: usize,
        at: Context,
    ) -> Result<(), Stop> {
        if let Some(lengths) = lengths.or_else(|| self.expected_length(count, at)) {
            // An old length marks the file. A new one does not, as it may be the fault.
            self.marks[0] |= count == lengths[0] && count != lengths[1];
            for (too_long, formats) in [true, false].map(|long| {
                (
                    long,
                    lengths.map(|length| length != count && long == (count > length)),
                )
            }) {
                let message = || {
                    format!(
                        "{count} items where {} are wanted",
                        lengths[usize::from(!formats[0])]
                    )
                };
                match too_long {
                    _ if !formats.contains(&true) => {}
                    true => self.refuse(at.within(formats), Kind::WrongLength, message),
                    false => self.report(
                        at.within(formats),
                        Kind::WrongLength,
                        Effect::KeepsDefault,
                        message,
                    ),
                }
            }
        }
        (0..count).try_for_each(|index| self.below(Step::Item(index), items, at))
    }

    /// `None` for a key that the loader takes but no record has.
    fn key(&mut self, at: Context) -> Result<Option<&'b str>, Stop> {
        match self.token()? {
            Token::Str(key) => Ok(str::from_utf8(key).ok()),
            Token::Int(0..) => Ok(None),
            other => {
                self.report(at, Kind::WrongType, Effect::Refuses, || {
                    format!("a key is {}", other.name())
                });
                self.skip(other).map(|()| None)
            }
        }
    }

    fn map(&mut self, values: &'static Layout, count: usize, at: Context) -> Result<(), Stop> {
        for _ in 0..count {
            let key = self.key(at)?.unwrap_or("?");
            self.below(Step::Key(key), values, at)?;
        }
        Ok(())
    }

    fn record(&mut self, record: &'static Record, count: usize, at: Context) -> Result<(), Stop> {
        let (mut present, mut next) = (0_u128, 0);
        for _ in 0..count {
            let name = self.key(at)?;
            // Keys nearly always come in the order of the model.
            let mut positions = (next..record.keys.len()).chain(0..next);
            let Some(position) =
                positions.find(|&position| Some(record.keys[position].name) == name)
            else {
                self.skip(Token::List(1))?;
                continue;
            };
            let key = &record.keys[position];
            (present, next) = (present | 1 << position, position + 1);
            self.mark(if key.required { key.known } else { BOTH });
            let inner = Context {
                place: (record.name, key.name),
                forgiven: at.forgiven || !key.required,
                ..at.within(key.known)
            };
            self.below(Step::Key(key.name), key.layout, inner)?;
        }
        for (position, key) in record.keys.iter().enumerate() {
            if key.required && present & 1 << position == 0 {
                let inner = Context {
                    place: (record.name, key.name),
                    ..at.within(key.known)
                };
                self.missing(key.name, inner);
            }
        }
        Ok(())
    }

    fn missing(&mut self, key: &'static str, at: Context) {
        self.path.push(Step::Key(key));
        self.refuse(at, Kind::MissingKey, || {
            "this required key is missing".into()
        });
        self.saw_unreadable(at);
        self.path.pop();
    }

    fn tagged(
        &mut self,
        layout: &'static Layout,
        variants: &'static [Record],
        count: usize,
        at: Context,
    ) -> Result<(), Stop> {
        let contents = self.input.clone();
        let mut tag = None;
        for _ in 0..count {
            let key = self.token()?;
            if key == Token::Str(b"type") {
                tag = Some(self.token()?);
                break;
            }
            self.skip(key)?;
            self.skip(Token::List(1))?;
        }
        self.input = contents;
        let Some(tag) = tag else {
            self.missing("type", at);
            return self.skip(Token::Map(count));
        };
        self.path.push(Step::Key("type"));
        let variant = if let Token::Str(name) = tag {
            self.find(variants, name, at)
        } else {
            self.report(at, Kind::WrongType, Effect::Throws, || {
                format!("{} where a string is wanted", tag.name())
            });
            None
        };
        let is_predicate = std::ptr::eq(layout, &layouts::PREDICATE);
        let outer = variant
            .filter(|_| is_predicate)
            .map(|variant| self.enter_predicate(variant.name, at));
        self.path.pop();
        let Some(variant) = variant else {
            return self.skip(Token::Map(count));
        };
        self.mark(variant.known);
        let was_hardware = self.contents.in_hardware_rows;
        if !is_predicate {
            self.contents.in_hardware_rows = variant.name == "Hardware";
        }
        self.record(variant, count, at.within(variant.known))?;
        self.contents.in_hardware_rows = was_hardware;
        self.contents.subject = outer.unwrap_or(self.contents.subject);
        Ok(())
    }
}
