//! A handle to a row of the table of formats, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr, Deref, Not};
use std::str::FromStr;

use crate::formats::{FORMATS, Family, OF_OWN_KERNELS, Traits};

/// A release's library format, with the builder that writes it and the loader that reads it. Users
/// call it a runtime. An older one is less than a newer one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Format(u8);

/// Some formats.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FormatSet(u16);

impl Format {
    /// The first of TensileLite.
    pub const OLDEST: Self = FormatSet::of_family(Family::TensileLite).oldest().unwrap();
    /// The last of TensileLite.
    pub const NEWEST: Self = Self(FORMATS.len() as u8 - 1);
    /// That of the library of gemmsmith's own kernels.
    pub const OF_OWN_KERNELS: Self = Self::named(OF_OWN_KERNELS).unwrap();

    /// The format that `--runtime` calls so.
    pub const fn named(name: &str) -> Option<Self> {
        let mut row = 0;
        while row < FORMATS.len() {
            if FORMATS[row].name.eq_ignore_ascii_case(name) {
                return Some(Self(row as u8));
            }
            row += 1;
        }
        None
    }

    /// Whether it is among `those` that know a key or a name.
    #[inline]
    pub const fn knows(self, those: FormatSet) -> bool {
        those.0 >> self.0 & 1 != 0
    }
}

impl Deref for Format {
    type Target = Traits;

    #[inline]
    fn deref(&self) -> &Traits {
        &FORMATS[usize::from(self.0)]
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::named(name).ok_or_else(|| {
            let choices = FormatSet::ALL.listed("and", |format| format!("`{format}`"));
            format!("`{name}` is no runtime; the choices are {choices}")
        })
    }
}

impl FormatSet {
    /// None.
    pub const EMPTY: Self = Self(0);
    /// Every format.
    pub const ALL: Self = Self((1 << FORMATS.len()) - 1);

    /// The format of this name, and all newer ones. For tables, where a wrong name fails to compile.
    pub const fn since(name: &str) -> Self {
        let first = Format::named(name).expect("no format has this name");
        Self(Self::ALL.0 >> first.0 << first.0)
    }

    /// The format of this name, and all older ones.
    pub const fn until(name: &str) -> Self {
        let last = Format::named(name).expect("no format has this name");
        Self((2 << last.0) - 1)
    }

    /// The formats from one name to another, both included.
    pub const fn between(first: &str, last: &str) -> Self {
        Self(Self::since(first).0 & Self::until(last).0)
    }

    /// The formats of one family.
    pub const fn of_family(family: Family) -> Self {
        let (mut set, mut row) = (0, 0);
        while row < FORMATS.len() {
            if FORMATS[row].family as u8 == family as u8 {
                set |= 1 << row;
            }
            row += 1;
        }
        Self(set)
    }

    /// As `|`, for tables.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The formats of which `holds` is true.
    pub fn of(holds: impl Fn(Format) -> bool) -> Self {
        Self::ALL.iter().filter(|&each| holds(each)).collect()
    }

    /// TensileLite's formats whose logic has this major version. One out of range counts as the
    /// nearest.
    pub fn with_logic_version(major: u32) -> Self {
        let major = major.clamp(Format::OLDEST.logic_version, Format::NEWEST.logic_version);
        Self::of(|format| format.family == Family::TensileLite && format.logic_version == major)
    }

    /// Whether it has no format.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// Whether it has all of `other`.
    #[inline]
    pub fn includes(self, other: Self) -> bool {
        self & other == other
    }

    /// Its formats, oldest first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Format> + Clone {
        (0..=Format::NEWEST.0)
            .map(Format)
            .filter(move |format| format.knows(self))
    }

    /// Its first format.
    #[inline]
    pub const fn oldest(self) -> Option<Format> {
        if self.0 == 0 {
            return None;
        }
        Some(Format(self.0.trailing_zeros() as u8))
    }

    /// Its formats in words, as in `a, b or c`.
    pub fn listed(self, conjunction: &str, spell: impl Fn(Format) -> String) -> String {
        let names: Vec<_> = self.iter().map(spell).collect();
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} {conjunction} {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}

impl From<Format> for FormatSet {
    fn from(format: Format) -> Self {
        Self(1 << format.0)
    }
}

impl FromIterator<Format> for FormatSet {
    fn from_iter<I: IntoIterator<Item = Format>>(formats: I) -> Self {
        let sets = formats.into_iter().map(Self::from);
        sets.fold(Self::EMPTY, BitOr::bitor)
    }
}

impl BitAnd for FormatSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for FormatSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl Not for FormatSet {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(Self::ALL.0 & !self.0)
    }
}

impl fmt::Display for FormatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.listed("or", |format| format.to_string()))
    }
}

impl fmt::Debug for FormatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_and_until_meet_at_their_format() {
        for format in FormatSet::ALL.iter() {
            let name = format.name;
            assert_eq!(name.parse(), Ok(format));
            assert_eq!(FormatSet::since(name), FormatSet::of(|each| each >= format));
            assert_eq!(FormatSet::until(name), FormatSet::of(|each| each <= format));
            assert_eq!(FormatSet::between(name, name), format.into());
        }
    }

    #[test]
    fn every_logic_version_has_a_format() {
        assert!((0..10).all(|major| !FormatSet::with_logic_version(major).is_empty()));
    }
}
