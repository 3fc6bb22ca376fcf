//! Checking built libraries against what upstream's runtimes do with them.
//!
//! [`file()`] checks one file, and [`installation`] checks files against those beside them.

mod consequence;
mod contents;
mod evidence;
mod faults;
mod finding;
mod installation;
mod kernels;
mod mapping;
mod packages;
mod pattern;
mod places;
mod siblings;
mod solution;
mod walk;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(crate) use self::mapping::mapping_entries;
pub use finding::{Effect, Finding, Kind};
pub use installation::{Scope, installation};
pub use walk::formats;

use self::consequence::{Role, Setting};
use crate::installed::{CodeObject, Installation, name, packing};
use gemmsmith_schema::{Format, FormatSet};
use gemmsmith_target::Host;

/// The result of checking one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Its faults. One that repeats is given once, with a count.
    pub findings: Vec<Finding>,
    /// What [`installation`] needs of it.
    pub summary: Summary,
}

/// The little that the checks across files need of one.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    path: PathBuf,
    /// The loaders that it is held to. None if nothing tells.
    loaders: FormatSet,
    /// The indices of its solutions, sorted.
    indices: Vec<i32>,
    /// The kernels of its solutions.
    kernels: Vec<kernels::Kernel>,
    /// The position of the first solution that launches a helper kernel beside its own.
    needs_helpers: Option<usize>,
    /// The architectures that its predicates name.
    processors: BTreeSet<String>,
    /// The lazy files that it names, each with the field that does.
    children: Vec<(String, String)>,
    /// For a Mapping, its lowest indices with their stems, sorted.
    mapping: Option<Vec<(i32, String)>>,
    /// Its first fault that stops a load.
    fatal: Option<Fatal>,
    is_other_data: bool,
}

#[derive(Clone, Debug)]
struct Fatal {
    cause: String,
    effect: Effect,
}

impl Summary {
    /// Whether the file is neither named nor shaped like a library, and so was not checked.
    pub fn is_other_data(&self) -> bool {
        self.is_other_data
    }

    fn finding(&self, field: &str, kind: Kind, message: String, effect: Effect) -> Finding {
        Finding {
            path: self.path.clone(),
            field: field.to_owned(),
            kind,
            message,
            effect,
            setting: Setting {
                host: self.host(),
                role: self.role(),
            },
        }
    }

    fn host(&self) -> Option<&'static Host> {
        consequence::host(self.loaders)
    }

    fn role(&self) -> Role {
        if self.children.is_empty() {
            Role::of(self.stem())
        } else {
            Role::Master
        }
    }

    fn name(&self) -> &str {
        self.path
            .file_name()
            .and_then(|name| name.to_str())
            .unwrap_or_default()
    }

    /// The name without `.dat` or `.dat.zlib`.
    fn stem(&self) -> &str {
        name::stem(&self.path)
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Whether it is certain that its runtime tries no `.dat.zlib`.
    fn takes_only_plain_files(&self) -> bool {
        self.host().is_some() && self.loaders.iter().all(|format| !format.compresses)
    }
}

/// Checks `bytes`, which are those of the `.dat`, `.dat.zlib` or code object at `path`.
///
/// Without a `runtime`, the file is held to the loader whose keys it has; if it has keys of several,
/// to what those agree on. A `.dat` that is neither named nor shaped like a
/// library has no findings.
pub fn file(path: &Path, bytes: &[u8], runtime: Option<Format>) -> Report {
    let mut summary = Summary {
        path: path.to_owned(),
        loaders: runtime.into_iter().collect(),
        ..Summary::default()
    };
    let mut findings = if name::is_code_object(path) {
        code_object(bytes, &summary)
    } else {
        library(bytes, runtime, &mut summary)
    };
    if runtime.is_none() && summary.host().is_none() && !findings.is_empty() {
        let beside = formats_beside(path);
        if summary.loaders.is_empty() || summary.loaders.includes(beside) {
            let host = consequence::host(beside);
            findings
                .iter_mut()
                .for_each(|each| each.setting.host = host);
        }
    }
    let is_unread = runtime.is_some_and(|runtime| !runtime.compresses);
    if name::is_compressed(path) && (is_unread || summary.takes_only_plain_files()) {
        findings = vec![compressed(&summary)];
    }
    let fatal = findings.iter().find(|each| each.effect.stops_a_load());
    summary.fatal = fatal.map(|finding| Fatal {
        cause: format!("{} {}", finding.field, finding.message)
            .trim()
            .to_owned(),
        effect: finding.effect,
    });
    Report { findings, summary }
}

fn library(bytes: &[u8], runtime: Option<Format>, summary: &mut Summary) -> Vec<Finding> {
    match packing::unpack(&summary.path, bytes) {
        Err(error) => {
            vec![summary.finding("", Kind::Unreadable, error.to_string(), Effect::Refuses)]
        }
        Ok(plain) if name::is_mapping(summary.stem()) => mapping::read(&plain, summary),
        Ok(plain) if name::is_upstreams(summary.stem()) || !walk::is_other_data(&plain) => {
            walk::check(&plain, runtime, summary)
        }
        Ok(_) => {
            summary.is_other_data = true;
            Vec::new()
        }
    }
}

fn code_object(bytes: &[u8], summary: &Summary) -> Vec<Finding> {
    let error = CodeObject::parse(&summary.path, bytes).err();
    let kind = Kind::BrokenCodeObject;
    Vec::from_iter(error.map(|error| summary.finding("", kind, error.message, Effect::FailsLaunch)))
}

fn compressed(summary: &Summary) -> Finding {
    let message = format!("the {} loader reads no compressed files", summary.loaders);
    if summary.path.with_extension("").exists() {
        return summary.finding("", Kind::Misplaced, message, Effect::Ignored);
    }
    summary.finding("", Kind::Unreadable, message, Effect::Refuses)
}

/// The formats of the libraries beside a file that does not tell its own, as a Mapping or a cut one.
fn formats_beside(path: &Path) -> FormatSet {
    const MOST_TRIED: usize = 4;
    let installation = Installation::around(path);
    let libraries = installation.files().into_iter().filter(|file| {
        name::is_library(file) && name::stem(file).starts_with(name::LIBRARY) && file != path
    });
    let masters = installation.lazy_masters().into_iter();
    let candidates = masters.filter(|file| file != path).chain(libraries);
    let mut told = candidates.take(MOST_TRIED).map(|file| {
        let mut summary = Summary::default();
        if let Ok(bytes) = packing::read_msgpack(&file) {
            walk::check(&bytes, None, &mut summary);
        }
        summary.loaders
    });
    told.find(|formats| !formats.is_empty()).unwrap_or_default()
}
