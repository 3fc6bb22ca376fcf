//! Telling a library's format from what it holds.

use gemmsmith_schema::FormatSet;
use gemmsmith_target::Family;

pub(super) const TENSILE: FormatSet = FormatSet::of_family(Family::Tensile);
pub(super) const TENSILE_LITE: FormatSet = FormatSet::of_family(Family::TensileLite);
pub(super) const FAMILIES: [FormatSet; 2] = [TENSILE, TENSILE_LITE];

pub(super) struct Evidence {
    /// The formats that know all that was seen.
    knowing_all: FormatSet,
    /// Those that know any of what not all formats of their family know.
    knowing_some: FormatSet,
    /// Those that know all its processors.
    knowing_processors: FormatSet,
    /// Tensile's type predicate has no type for the multiplication.
    pub has_four_types: bool,
    /// Something was seen that only Tensile has.
    has_mark_of_tensile: bool,
    /// Tensile has no epilogues, and TensileLite has had this predicate from its start.
    pub has_bias_predicate: bool,
}

impl Default for Evidence {
    fn default() -> Self {
        Self {
            knowing_all: FormatSet::ALL,
            knowing_some: FormatSet::EMPTY,
            knowing_processors: FormatSet::ALL,
            has_four_types: false,
            has_mark_of_tensile: false,
            has_bias_predicate: false,
        }
    }
}

impl Evidence {
    /// Notes something that only these formats have.
    #[inline]
    pub fn note(&mut self, known: FormatSet) {
        self.has_mark_of_tensile |= known == TENSILE;
        for family in FAMILIES {
            let own = known & family;
            if own != family && !own.is_empty() {
                self.knowing_all = self.knowing_all & (own | !family);
                self.knowing_some = self.knowing_some | own;
            }
        }
    }

    /// A processor rules no format out: gemmsmith's own kernels for new chips come in an old one.
    pub fn note_processor(&mut self, known: FormatSet) {
        if !known.is_empty() {
            self.knowing_processors = self.knowing_processors & known;
        }
    }

    fn may_be_tensile(&self) -> bool {
        self.has_four_types || self.has_mark_of_tensile
    }

    /// Whether anything was seen that tells one format from another.
    pub fn has_marks(&self) -> bool {
        self.may_be_tensile() || self.has_bias_predicate || !self.knowing_some.is_empty()
    }

    /// The formats that the file may be in. One of a release between two formats has marks of both,
    /// and gives both.
    pub fn formats(&self) -> FormatSet {
        let family = if self.may_be_tensile() && !self.has_bias_predicate {
            TENSILE
        } else {
            TENSILE_LITE
        };
        let mut marked = if (self.knowing_some & family).is_empty() {
            family.oldest().into_iter().collect()
        } else if (self.knowing_all & family).is_empty() {
            self.knowing_some & family
        } else {
            self.knowing_all & family
        };
        if (marked & self.knowing_processors).is_empty() {
            marked = marked | self.knowing_processors;
        }
        marked & family
    }
}
