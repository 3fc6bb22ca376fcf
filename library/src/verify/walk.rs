//! Following a file along the generated layouts, as all loaders would at once.

use std::cmp::Ordering;
use std::path::Path;

use gemmsmith_schema::msgpack::layout::{Int, Layout, Record};
use gemmsmith_schema::msgpack::{MAX_DEPTH, Reader, Token};
use gemmsmith_schema::wire::layouts;
use gemmsmith_schema::{ByFormat, Format, FormatSet};

use super::contents::Contents;
use super::evidence::{Evidence, FAMILIES};
use super::faults::{Fault, Faults, Step, field, shortened};
use super::pattern::{Pattern, Recording, Slot};
use super::solution::Stated;
use super::{Effect, Finding, Kind, Summary};

/// Why a walk cannot go on.
pub(super) type Stop = String;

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

/// Checks a file for the loaders of `runtime`, or else for those of its own format.
pub(super) fn check(bytes: &[u8], runtime: Option<Format>, summary: &mut Summary) -> Vec<Finding> {
    let mut if_sound = summary.clone();
    if judge(Walk::with_shortcut(bytes), runtime, &mut if_sound).is_empty() {
        *summary = if_sound;
        return Vec::new();
    }
    judge(Walk::new(bytes), runtime, summary)
}

pub(super) fn judge(
    mut walk: Walk<'_>,
    runtime: Option<Format>,
    summary: &mut Summary,
) -> Vec<Finding> {
    let bytes = walk.input.rest();
    if let Err(cause) = walk.library() {
        return vec![summary.finding(&field(&walk.path), Kind::Unreadable, cause, Effect::Refuses)];
    }
    let own = walk.evidence.formats();
    walk.contents.conclude(bytes, &mut walk.faults, summary);
    let loaders = runtime.map_or(own, FormatSet::from);
    // Without marks it is held to the oldest loader, but the files beside it may know better.
    if walk.evidence.has_marks() && runtime.is_none() {
        summary.loaders = loaders;
    }
    walk.faults
        .findings(|formats| formats.includes(loaders), summary)
}

/// The faults of a file for `loaders` that [`check`] passes over when it goes by the file alone.
pub(super) fn further_faults(bytes: &[u8], loaders: FormatSet, path: &Path) -> Vec<Finding> {
    let mut walk = Walk::new(bytes);
    if walk.library().is_err() {
        return Vec::new();
    }
    let own = walk.evidence.formats();
    let summary = Summary {
        path: path.to_owned(),
        loaders,
        ..Summary::default()
    };
    let is_further = |formats: FormatSet| formats.includes(loaders) && !formats.includes(own);
    walk.faults.findings(is_further, &summary)
}

/// The formats that a library's msgpack may be in, by its first solution or else by its tree.
///
/// One of a release between two formats gives both.
pub fn formats(bytes: &[u8]) -> FormatSet {
    let mut walk = Walk {
        takes_one_solution: true,
        ..Walk::new(bytes)
    };
    // What was seen before a fault still tells.
    let _ = walk.library();
    walk.evidence.formats()
}

/// Whether `token` is a scalar of a type that `layout` takes.
#[inline]
pub(super) fn is_scalar_of(layout: &Layout, token: Token<'_>) -> bool {
    matches!(
        (layout, token),
        (Layout::Int(_) | Layout::Number, Token::Int(_))
            | (Layout::Number, Token::Float(_))
            | (Layout::Bool, Token::Bool(_))
            | (
                Layout::Str | Layout::Names(_),
                Token::Str(_) | Token::Binary(_)
            )
    )
}

#[inline]
pub(super) fn fits_all(types: ByFormat<'_, Int>, value: i128) -> bool {
    types.0.iter().all(|(_, int)| int.range.contains(&value))
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// The record and the key that it is under.
    pub place: (&'static str, &'static str),
    /// The loaders that read it.
    pub formats: FormatSet,
    /// Below an optional key, loaders drop their own errors.
    forgiven: bool,
}

impl Context {
    pub const ROOT: Self = Self {
        place: ("", ""),
        formats: FormatSet::ALL,
        forgiven: false,
    };

    /// Most numbers of a library are such, and any will do that fits.
    #[inline]
    pub fn is_size_of_row(&self) -> bool {
        self.place == ("MatchingRow", "key")
    }

    pub fn holds_solutions(&self) -> bool {
        self.place == ("Library", "solutions")
    }

    pub fn within(self, formats: FormatSet) -> Self {
        Self {
            formats: self.formats & formats,
            ..self
        }
    }
}

pub(super) struct Walk<'b> {
    pub input: Reader<'b>,
    pub path: Vec<Step<'b>>,
    pub faults: Faults,
    pub evidence: Evidence,
    takes_one_solution: bool,
    pub takes_shortcut: bool,
    pub recording: Option<Recording<'b>>,
    pub contents: Contents,
    pub solution: Stated<'b>,
}

impl<'b> Walk<'b> {
    pub fn new(bytes: &'b [u8]) -> Self {
        Self {
            input: Reader::new(bytes),
            path: Vec::new(),
            faults: Faults::default(),
            evidence: Evidence::default(),
            takes_one_solution: false,
            takes_shortcut: false,
            recording: None,
            contents: Contents::default(),
            solution: Stated::default(),
        }
    }

    pub fn with_shortcut(bytes: &'b [u8]) -> Self {
        Self {
            takes_shortcut: true,
            ..Self::new(bytes)
        }
    }

    fn library(&mut self) -> Result<(), Stop> {
        self.value(&layouts::LIBRARY, Context::ROOT)
    }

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

    fn token(&mut self) -> Result<Token<'b>, Stop> {
        self.input.token().map_err(|error| error.to_string())
    }

    fn skip(&mut self, start: Token<'_>) -> Result<(), Stop> {
        self.input
            .skip_contents(start)
            .map_err(|error| error.to_string())
    }

    pub fn below(
        &mut self,
        step: Step<'b>,
        layout: &'static Layout,
        at: Context,
    ) -> Result<(), Stop> {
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
        if is_scalar_of(layout, token)
            && let Some(&step) = self.path.last()
        {
            let damaged_for = self.solution.damaged_for;
            self.scalar(layout, token, &at, step);
            if let Some(recording) = &mut self.recording {
                recording.add(Slot {
                    span: self.input.rest().len()..start.rest().len(),
                    layout,
                    at,
                    step,
                    is_open: self.solution.damaged_for == damaged_for,
                });
            }
            return Ok(());
        }
        let (wanted, effect) = match (layout, token) {
            (_, Token::List(count) | Token::Map(count)) if count > self.input.rest().len() => {
                return Err(format!(
                    "{} of {count} values does not fit the file",
                    token.name()
                ));
            }
            (
                &Layout::OneOrList {
                    with_one,
                    one,
                    list,
                },
                _,
            ) => {
                let readers = [(one, with_one), (list, !with_one)];
                return readers.into_iter().try_for_each(|(layout, formats)| {
                    self.input = start.clone();
                    self.value(layout, at.within(formats))
                });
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

    /// A value of the right type, which `step` leads to.
    #[inline]
    pub fn scalar(&mut self, layout: &Layout, token: Token<'b>, at: &Context, step: Step<'_>) {
        match (layout, token) {
            (Layout::Int(types), Token::Int(value)) => {
                if !fits_all(*types, value) {
                    self.misfit(*types, value, *at);
                } else {
                    self.saw_int(value, at, step);
                }
            }
            (Layout::Bool, Token::Bool(value)) if at.place.1 == "sourceKernel" => {
                self.solution.is_source = value;
            }
            (Layout::Str, Token::Str(text) | Token::Binary(text)) => {
                self.solution.saw_text(text, *at);
                self.saw_text(text, *at);
            }
            (Layout::Names(names), Token::Str(name) | Token::Binary(name)) => {
                let name = self.find(names, name, *at).map(|record| record.name);
                self.solution.saw_name(name, *at, step);
            }
            _ => {}
        }
    }

    #[cold]
    fn misfit(&mut self, types: ByFormat<'static, Int>, value: i128, at: Context) {
        let mut narrow = types
            .0
            .iter()
            .filter(|(_, int)| !int.range.contains(&value));
        let Some((first, int)) = narrow.next() else {
            return;
        };
        let loaders = narrow.fold(*first, |loaders, (formats, _)| loaders | *formats);
        let message = || format!("{value} does not fit {}", int.name);
        self.report(at.within(loaders), Kind::WrongType, Effect::Throws, message);
        self.saw_unreadable(at);
    }

    fn find(
        &mut self,
        records: &'static [Record],
        name: &[u8],
        at: Context,
    ) -> Option<&'static Record> {
        let found = records.iter().find(|record| record.name.as_bytes() == name);
        let known = found.map_or(FormatSet::EMPTY, |record| record.known);
        if known != FormatSet::ALL {
            let message = || {
                format!(
                    "the loader does not know {:?}",
                    shortened(&String::from_utf8_lossy(name))
                )
            };
            self.refuse(at.within(!known), Kind::UnknownName, message);
        }
        found
    }

    fn list(
        &mut self,
        items: &'static Layout,
        lengths: ByFormat<'static, usize>,
        count: usize,
        at: Context,
    ) -> Result<(), Stop> {
        if !lengths.0.is_empty() {
            self.length(lengths, count, at);
        } else if let Some(length) = self.expected_length(count, at) {
            self.length(ByFormat(&[(FormatSet::ALL, length)]), count, at);
        }
        let holds_solutions = at.holds_solutions();
        if !holds_solutions && !matches!(at.place, ("Matching" | "FreeSize", "table")) {
            return (0..count).try_for_each(|index| self.below(Step::Item(index), items, at));
        }
        let mut pattern = Pattern::default();
        for position in 0..count {
            let before = self.input.rest().len();
            self.item_like(&mut pattern, position, items, at)?;
            if !holds_solutions {
                continue;
            }
            if self.takes_one_solution {
                return Err(Stop::new());
            }
            self.end_solution(position);
            self.contents.spans.push(self.input.rest().len()..before);
        }
        Ok(())
    }

    fn length(&mut self, lengths: ByFormat<'_, usize>, count: usize, at: Context) {
        self.evidence.has_four_types |= count == 4 && at.place.0 == "TypesEqual";
        // An old length marks the file. The newest does not, as it may be the fault.
        let older = &lengths.0[..lengths.0.len() - 1];
        if let Some((formats, _)) = older.iter().find(|(_, length)| *length == count) {
            self.evidence.note(*formats);
        }
        let orders = [Ordering::Greater, Ordering::Less];
        for (family, order) in FAMILIES
            .iter()
            .flat_map(|&family| orders.map(|order| (family, order)))
        {
            let mut wrong = lengths
                .0
                .iter()
                .map(|&(formats, length)| (formats & family, length))
                .filter(|(formats, length)| !formats.is_empty() && count.cmp(length) == order);
            let Some((first, wanted)) = wrong.next() else {
                continue;
            };
            let at = at.within(wrong.fold(first, |loaders, (formats, _)| loaders | formats));
            let message = || format!("{count} items where {wanted} are wanted");
            if order == Ordering::Greater {
                self.refuse(at, Kind::WrongLength, message);
            } else {
                self.report(at, Kind::WrongLength, Effect::KeepsDefault, message);
            }
        }
    }

    /// `None` for a key that the loader takes but no record has.
    fn key(&mut self, at: Context) -> Result<Option<&'b [u8]>, Stop> {
        match self.token()? {
            Token::Str(key) => Ok(Some(key)),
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
            let key = self.key(at)?.and_then(|key| str::from_utf8(key).ok());
            let key = key.unwrap_or("?");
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
                positions.find(|&position| Some(record.keys[position].name.as_bytes()) == name)
            else {
                self.skip(Token::List(1))?;
                continue;
            };
            let key = &record.keys[position];
            (present, next) = (present | 1 << position, position + 1);
            if key.required {
                self.evidence.note(key.known);
            }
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
        let variant = if let Token::Str(name) | Token::Binary(name) = tag {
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
        self.evidence.note(variant.known);
        self.evidence.has_bias_predicate |= variant.name == "UseBias";
        let was_hardware = self.contents.in_hardware_rows;
        if !is_predicate {
            self.contents.in_hardware_rows = variant.name == "Hardware";
        }
        self.record(variant, count, at.within(variant.known))?;
        if variant.name == "Matching" {
            self.end_table(at);
        }
        self.contents.in_hardware_rows = was_hardware;
        self.contents.subject = outer.unwrap_or(self.contents.subject);
        Ok(())
    }
}
