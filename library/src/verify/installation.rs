//! Checking files against those beside them: here, masters against their lazy files.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gemmsmith_schema::Format;

use super::consequence::Role;
use super::faults::shortened;
use super::{Effect, Fatal, Finding, Kind, Summary, kernels, packages};
use crate::commit::masters;
use crate::installed::packing::read_msgpack;
use crate::installed::{Installation, name};
use crate::read_source;

/// The most faults of one kind that are listed for a master or a Mapping, which can name millions of files.
pub(super) const MAX_LISTED: usize = 1000;

/// What is known of a check beyond its files.
#[derive(Clone, Copy, Default)]
pub struct Scope<'s> {
    /// The runtime that the files were held to.
    pub runtime: Option<Format>,
    /// The folders that were named, as absolute paths. All files below them are among those given.
    pub folders: &'s [PathBuf],
    /// Whether code objects are left unread.
    pub skips_code_objects: bool,
}

/// Checks the files of `summaries` against those beside them. A file that is needed but is not
/// among them is read.
pub fn installation(summaries: &[Summary], scope: Scope<'_>) -> Vec<Finding> {
    let given = summaries
        .iter()
        .map(|summary| (summary.path.as_path(), summary))
        .collect();
    let mut check = Check {
        scope,
        given,
        consulted: Vec::new(),
        findings: Vec::new(),
    };
    for summary in summaries {
        if masters::is_withdrawn(summary.name()) {
            let message = masters::UNFINISHED.to_owned();
            check.report(summary, "", Kind::Unreadable, message, Effect::Refuses);
            continue;
        }
        if name::is_code_object(&summary.path) {
            check.libraries_of(summary);
            continue;
        }
        check.twin(summary);
        check.place(summary);
        if !summary.children.is_empty() {
            check.master(summary);
        }
        if let Some(entries) = &summary.mapping {
            check.mapping(summary, entries);
        }
    }
    check.orphans(summaries);
    if scope.runtime.is_none() {
        check.siblings(summaries);
    }
    let mut findings = std::mem::take(&mut check.findings);
    if !scope.skips_code_objects {
        findings.extend(kernels::check(summaries, &check));
    }
    findings.extend(packages::collisions(summaries));
    findings
}

pub(super) struct Check<'s> {
    pub scope: Scope<'s>,
    pub given: HashMap<&'s Path, &'s Summary>,
    /// The libraries that were not given, but that a given master or code object answers for.
    pub consulted: Vec<Summary>,
    pub findings: Vec<Finding>,
}

/// The file that the loader of `file` would find for this stem beside it. One that it would only find
/// if it were not compressed is taken too, since that is then its fault.
pub(super) fn find(file: &Summary, stem: &str) -> Option<PathBuf> {
    let found = Installation::around(&file.path).find(stem)?;
    let plain = found.with_file_name(name::file(stem, false));
    if file.takes_only_plain_files() && plain.exists() {
        return Some(plain);
    }
    Some(found)
}

impl<'s> Check<'s> {
    pub fn report(
        &mut self,
        file: &Summary,
        field: &str,
        kind: Kind,
        message: String,
        effect: Effect,
    ) {
        self.findings
            .push(file.finding(field, kind, message, effect));
    }

    /// Reports on one file what happens to another, which has this `role`.
    pub fn report_for(&mut self, role: Role, mut finding: Finding) {
        finding.setting.role = role;
        self.findings.push(finding);
    }

    pub fn beside(&self, file: &Summary, stem: &str) -> Option<Cow<'s, Summary>> {
        find(file, stem).map(|path| self.summary(path))
    }

    pub fn summary(&self, path: PathBuf) -> Cow<'s, Summary> {
        if let Some(&given) = self.given.get(path.as_path()) {
            return Cow::Borrowed(given);
        }
        Cow::Owned(match read_source(&path) {
            Ok(bytes) => super::file(&path, &bytes, self.scope.runtime).summary,
            Err(error) => Summary {
                path,
                fatal: Some(Fatal {
                    cause: error.to_string(),
                    effect: Effect::Refuses,
                }),
                ..Summary::default()
            },
        })
    }

    /// A lazy file, unless it is absent or broken. One that was given has reported its own faults.
    pub fn child(&mut self, file: &Summary, field: &str, stem: &str) -> Option<Cow<'s, Summary>> {
        let (message, effect) = match self.beside(file, stem) {
            Some(child) if child.fatal.is_none() => return Some(child),
            Some(Cow::Borrowed(_)) => return None,
            Some(Cow::Owned(child)) => {
                let Fatal { cause, effect } = child.fatal.as_ref()?;
                let message = format!("{} cannot be loaded: {cause}", child.name());
                (message, *effect)
            }
            None => {
                let stem = shortened(stem).escape_debug();
                let or_compressed = if file.takes_only_plain_files() {
                    ""
                } else {
                    " or .dat.zlib"
                };
                let message = format!("there is no {stem}.dat{or_compressed} beside this file");
                (message, Effect::NotFound)
            }
        };
        let role = match file.role() {
            Role::Mapping => Role::MappedChild,
            _ => Role::Child,
        };
        self.report_for(
            role,
            file.finding(field, Kind::MissingChild, message, effect),
        );
        None
    }

    fn twin(&mut self, file: &Summary) {
        let is_unread = self
            .scope
            .runtime
            .is_some_and(|runtime| !runtime.compresses);
        if is_unread || file.takes_only_plain_files() {
            return;
        }
        let twin = Installation::around(&file.path).preferred(&file.path);
        if twin != file.path && read_msgpack(&twin).ok() != read_msgpack(&file.path).ok() {
            let message = format!(
                "{}.zlib lies beside this file, with other contents",
                file.name()
            );
            self.report(file, "", Kind::StaleTwin, message, Effect::ReadsTwin);
        }
    }

    fn master(&mut self, master: &Summary) {
        let mapping = self.mapping_of(master);
        let mut owners: HashMap<_, _> = master
            .indices
            .iter()
            .map(|&index| (index, master.stem()))
            .collect();
        let most = self.findings.len() + MAX_LISTED;
        for (stem, field) in &master.children {
            if self.findings.len() >= most {
                break;
            }
            let Some(child) = self.child(master, field, stem) else {
                continue;
            };
            let taken = child
                .indices
                .iter()
                .filter_map(|&index| Some((index, owners.insert(index, stem)?)));
            if let [(index, other), ..] = taken.collect::<Vec<_>>()[..] {
                let message =
                    format!("{stem} and {other} both have a solution with the index {index}");
                self.report(
                    master,
                    field,
                    Kind::DuplicateIndex,
                    message,
                    Effect::MisreadsIndices,
                );
            }
            if let Some(mapping) = &mapping {
                self.mapped(mapping, &child);
            }
            if let Cow::Owned(child) = child {
                self.consulted.push(child);
            }
        }
    }

    /// A code object that is checked alone answers for the library whose kernels it holds.
    fn libraries_of(&mut self, code_object: &Summary) {
        for stem in name::owners_of_code_object(&code_object.path) {
            if let Some(Cow::Owned(library)) = self.beside(code_object, stem) {
                self.consulted.push(library);
            }
        }
    }
}
