//! Checking built libraries against what upstream's loaders do with them.
//!
//! [`file()`] checks one file, and [`installation`] checks files against those beside them.

mod contents;
mod evidence;
mod faults;
mod finding;
mod installation;
mod mapping;
mod packages;
mod walk;

use std::path::{Path, PathBuf};

pub use finding::{Effect, Finding, Kind};
pub use installation::installation;
pub use walk::formats;

use crate::installed::{name, packing};
use gemmsmith_schema::Format;
use gemmsmith_target::Mapping;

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
    /// The indices of its solutions, sorted.
    indices: Vec<i32>,
    /// The lazy files that it names, each with the field that does.
    children: Vec<(String, String)>,
    /// For a Mapping, its lowest indices with their stems, sorted.
    mapping: Option<Vec<(i32, String)>>,
    /// The kind of Mapping that all its loaders want.
    wanted_mapping: Option<Mapping>,
    /// Its first fault that stops a load.
    fatal: Option<String>,
}

impl Summary {
    fn finding(&self, field: &str, kind: Kind, message: String, effect: Effect) -> Finding {
        Finding {
            path: self.path.clone(),
            field: field.to_owned(),
            kind,
            message,
            effect,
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
}

/// Checks `bytes`, which are those of the `.dat` or `.dat.zlib` at `path`.
///
/// Without a `runtime`, the file is held to the loader whose keys it has; if it has keys of several,
/// to what those agree on. A `.dat` that is neither named nor shaped like a
/// library has no findings.
pub fn file(path: &Path, bytes: &[u8], runtime: Option<Format>) -> Report {
    let mut summary = Summary {
        path: path.to_owned(),
        ..Summary::default()
    };
    let is_named_so = name::is_upstreams(summary.stem());
    let unreadable = |summary: &Summary, cause| {
        vec![summary.finding("", Kind::Unreadable, cause, Effect::Refuses)]
    };
    let findings = match packing::unpack(path, bytes) {
        Err(error) => unreadable(&summary, error.to_string()),
        Ok(_)
            if let Some(runtime) = runtime
                && !runtime.compresses
                && name::is_compressed(path) =>
        {
            unreadable(
                &summary,
                format!("the {runtime} loader reads no compressed files"),
            )
        }
        Ok(plain) if name::is_mapping(summary.stem()) => mapping::read(&plain, &mut summary),
        Ok(plain) if is_named_so || !walk::is_other_data(&plain) => {
            walk::check(&plain, runtime, &mut summary)
        }
        Ok(_) => Vec::new(),
    };
    let stops_a_load = |finding: &&Finding| {
        matches!(
            finding.effect,
            Effect::Throws | Effect::Refuses | Effect::Crashes
        )
    };
    let fatal = findings.iter().find(stops_a_load);
    summary.fatal = fatal.map(|finding| {
        format!("{} {}", finding.field, finding.message)
            .trim()
            .to_owned()
    });
    Report { findings, summary }
}
