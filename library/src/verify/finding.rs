//! What is wrong with a built library, and what comes of it.

use std::fmt;
use std::path::PathBuf;

use super::consequence::Setting;

/// A fault in a built library.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The file.
    pub path: PathBuf,
    /// The way to the value, as in `.solutions[3].index`; empty for the whole file.
    pub field: String,
    /// The kind of fault.
    pub kind: Kind,
    /// What is wrong.
    pub message: String,
    /// What the runtime would do.
    pub effect: Effect,
    pub(super) setting: Setting,
}

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// The file is not whole msgpack, or not a whole zlib stream.
    Unreadable,
    /// A value has the wrong type, or is out of its type's range.
    WrongType,
    /// A required key is absent.
    MissingKey,
    /// A type tag, a data type, an architecture or a distance is not one that the loader has.
    UnknownName,
    /// A list is too long or too short.
    WrongLength,
    /// A value has the right type, but the runtime cannot work with it.
    BadValue,
    /// A table names a solution that its file does not hold.
    DanglingIndex,
    /// Two solutions of one library have the same index.
    DuplicateIndex,
    /// Places in the tree and lazy files do not map one to one.
    SharedPlace,
    /// A lazy file is absent, or cannot be loaded.
    MissingChild,
    /// A Mapping is absent, or disagrees with its master or its lazy files.
    Mapping,
    /// A `.dat.zlib` hides a `.dat` with other contents.
    StaleTwin,
    /// The packages of two architectures have different files of one name.
    Collision,
    /// A file has a name, or lies in a folder, that the runtime does not try.
    Misplaced,
    /// A file is named for one architecture, and its predicates are for another.
    OtherArchitecture,
    /// No master leads to a lazy file.
    Orphan,
    /// Other code objects lie beside a library, but not one that it needs.
    MissingCodeObject,
    /// A code object cannot be read.
    BrokenCodeObject,
    /// A code object lacks a kernel that its library names.
    MissingKernel,
}

/// What the loader does about a fault. What a user sees of that depends on the release and the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// It throws out of the call that loads the file.
    Throws,
    /// It gives a null library.
    Refuses,
    /// It crashes while loading the file.
    Crashes,
    /// It does not find the file.
    NotFound,
    /// It finds the file in its own installation, but not through the variable that names a folder.
    NotFoundByVariable,
    /// It finds the file through that variable alone.
    FoundOnlyByVariable,
    /// It never opens the file, and does without.
    Ignored,
    /// It throws when it searches a table or weighs a solution.
    ThrowsOnSearch,
    /// It crashes when it searches a table, or weighs or launches a solution.
    CrashesOnUse,
    /// It chooses a solution, and cannot launch it.
    FailsLaunch,
    /// It goes on with a value that means nothing.
    Undefined,
    /// It goes on as if nothing were wrong.
    Harmless,
    /// It goes on with a default.
    KeepsDefault,
    /// It never reaches some solutions.
    LosesSolutions,
    /// It searches the tables of several problem types as one.
    MergesTables,
    /// It finds no solution, or the wrong one, for an index.
    MisreadsIndices,
    /// It reads the other file.
    ReadsTwin,
    /// It reads whichever of two files was installed last.
    Overwritten,
}

impl Effect {
    /// Whether a load or a result is broken.
    pub fn is_error(self) -> bool {
        !matches!(
            self,
            Self::KeepsDefault
                | Self::MergesTables
                | Self::NotFoundByVariable
                | Self::FoundOnlyByVariable
                | Self::Ignored
                | Self::Undefined
                | Self::Harmless
        )
    }

    pub(super) fn stops_a_load(self) -> bool {
        matches!(self, Self::Throws | Self::Refuses | Self::Crashes)
    }
}

impl Finding {
    /// What a user of the runtime would see.
    pub fn consequence(&self) -> String {
        self.setting.consequence(self.effect)
    }
}

impl fmt::Display for Finding {
    /// All but the file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        write!(f, "{}; {}", self.message, self.consequence())
    }
}
