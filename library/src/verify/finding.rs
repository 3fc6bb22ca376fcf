//! What is wrong with a built library, and what comes of it.

use std::fmt;
use std::path::PathBuf;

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
}

/// What the runtime does about a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// It throws out of the call that loads the file.
    Throws,
    /// It gives a null library.
    Refuses,
    /// It crashes while loading the file.
    Crashes,
    /// It crashes at the first problem that reaches a lazy file.
    CrashesOnUse,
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
        !matches!(self, Self::KeepsDefault | Self::MergesTables)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Throws => "the runtime throws std::bad_cast when it loads this file",
            Self::Refuses => "the runtime refuses the whole file, and finds no solution in it",
            Self::Crashes => "the runtime ends with a segmentation fault when it loads this file",
            Self::CrashesOnUse => {
                "the runtime throws or crashes at the first problem that needs that file"
            }
            Self::KeepsDefault => "the runtime loads the file, and goes on with a default",
            Self::LosesSolutions => "the runtime never reaches some solutions",
            Self::MergesTables => {
                "the runtime searches their tables as one, and may pick a slower kernel"
            }
            Self::MisreadsIndices => {
                "the runtime finds no solution, or the wrong one, for an index"
            }
            Self::ReadsTwin => "the runtime reads the compressed file instead",
            Self::Overwritten => "the runtime reads whichever was installed last",
        })
    }
}

impl fmt::Display for Finding {
    /// All but the file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        write!(f, "{}; {}", self.message, self.effect)
    }
}
