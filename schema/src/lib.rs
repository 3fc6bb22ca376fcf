//! The types of TensileLite's files, and a fast YAML reader with byte spans.
//!
//! This crate is a part of the `gemmsmith` program; its API serves the other parts and is not
//! meant for outside use.
//!
//! [`keys`] and [`wire`] are generated from the JSON Schemas, which are derived from the model.

mod by_format;
pub mod check;
mod data_type;
mod family;
mod file;
pub mod json;
mod kernel_file;
mod logic_file;
pub mod msgpack;
pub mod overlay;
mod record;
pub mod scopes;
mod shape;
mod successive;
mod surplus;
mod value;
pub mod yaml;

pub use by_format::ByFormat;
pub use data_type::DataTypeCode;
pub use file::{File, FileKind};
pub use gemmsmith_target::{Family, Format, FormatSet};
pub use kernel_file::metadata_blocks;
pub use logic_file::{DECISION_TREE, FALLBACK, Logic, SizeTable, TableRow};
pub use record::{Key, Keys, Record};
pub use shape::{Allowed, Field, Literal, Role, Scope, Shape, Type, Types, WrongType};
pub use successive::{Changes, Reading, Successive};
pub use surplus::Surplus;
pub use value::{Readable, Text, Untyped};

/// The key tables and typed keys of logic, configs and kernel metadata.
#[allow(non_upper_case_globals)]
pub mod keys {
    use crate::Allowed::{Between, Is};
    use crate::Literal::{Bool, EmptyMap, Float, Int, List, Null, Str};
    use crate::{
        ByFormat, DataTypeCode, Field, FormatSet, Key, Keys, Role, Scope, Shape, Text, Type,
        Untyped, WrongType,
    };

    include!(env!("GENERATED_KEYS"));
}

/// The records of a msgpack library, with their codecs.
#[allow(clippy::derivable_impls)]
pub mod wire {
    use crate::msgpack::layout::Int;
    use crate::msgpack::{DecodeError, Reader, Writer};
    pub use crate::msgpack::{Map, Number, OneOrList, Wire};
    use crate::{ByFormat, Format, FormatSet};

    include!(env!("GENERATED_WIRE"));
}
