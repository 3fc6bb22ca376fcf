//! Checking masters, lazy files and Mappings against each other.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use gemmsmith_target::Mapping;

use super::faults::shortened;
use super::{Effect, Finding, Kind, Summary};
use crate::builder::Layout;
use crate::commit::masters;
use crate::installed::packing::read_msgpack;
use crate::installed::{Installation, name};
use crate::read_source;

/// The most faults of one kind that are listed for a master or a Mapping, which can name millions of files.
const MAX_LISTED: usize = 1000;

/// Checks the files of `summaries` against those beside them. A file that is needed but is not
/// among them is read.
pub fn installation(summaries: &[Summary]) -> Vec<Finding> {
    let given = summaries
        .iter()
        .map(|summary| (summary.path.as_path(), summary))
        .collect();
    let mut check = Check {
        given,
        findings: Vec::new(),
    };
    for summary in summaries {
        if masters::is_withdrawn(summary.name()) {
            let message = masters::UNFINISHED.to_owned();
            check.report(summary, "", Kind::Unreadable, message, Effect::Refuses);
            continue;
        }
        check.twin(summary);
        if !summary.children.is_empty() {
            check.master(summary);
        }
        if let Some(entries) = &summary.mapping {
            check.mapping(summary, entries);
        }
    }
    check
        .findings
        .extend(super::packages::collisions(summaries));
    check.findings
}

struct Check<'s> {
    given: HashMap<&'s Path, &'s Summary>,
    findings: Vec<Finding>,
}

/// The file that the loader would find for this stem beside `file`.
fn find(file: &Summary, stem: &str) -> Option<PathBuf> {
    Installation::around(&file.path).find(stem)
}

impl<'s> Check<'s> {
    fn report(&mut self, file: &Summary, field: &str, kind: Kind, message: String, effect: Effect) {
        self.findings
            .push(file.finding(field, kind, message, effect));
    }

    fn beside(&self, file: &Summary, stem: &str) -> Option<Cow<'s, Summary>> {
        find(file, stem).map(|path| self.summary(path))
    }

    fn summary(&self, path: PathBuf) -> Cow<'s, Summary> {
        if let Some(&given) = self.given.get(path.as_path()) {
            return Cow::Borrowed(given);
        }
        Cow::Owned(match read_source(&path) {
            Ok(bytes) => super::file(&path, &bytes, None).summary,
            Err(error) => Summary {
                path,
                fatal: Some(error.to_string()),
                ..Summary::default()
            },
        })
    }

    /// A lazy file, unless it is absent or broken. One that was given has reported its own faults.
    fn child(&mut self, file: &Summary, field: &str, stem: &str) -> Option<Cow<'s, Summary>> {
        let message = match self.beside(file, stem) {
            Some(child) if child.fatal.is_none() => return Some(child),
            Some(Cow::Borrowed(_)) => return None,
            Some(Cow::Owned(child)) => format!(
                "{} cannot be loaded: {}",
                child.name(),
                child.fatal.as_deref()?
            ),
            None => format!(
                "there is no {}.dat or .dat.zlib beside this file",
                shortened(stem).escape_debug()
            ),
        };
        self.report(
            file,
            field,
            Kind::MissingChild,
            message,
            Effect::CrashesOnUse,
        );
        None
    }

    fn twin(&mut self, file: &Summary) {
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
        let architecture = name::architecture_of_lazy_master(master.stem());
        let mapping = architecture
            .and_then(|architecture| Installation::around(&master.path).mapping(architecture))
            .map(|path| self.summary(path));
        if let (Some(_), None, Some(kind)) = (architecture, &mapping, master.wanted_mapping) {
            let own = architecture.filter(|_| kind == Mapping::ForEachArchitecture);
            let wanted = name::file(&name::mapping(own), false);
            let message = format!("there is no {wanted} beside this master");
            self.report(master, "", Kind::Mapping, message, Effect::MisreadsIndices);
        }
        if let Some(Cow::Owned(Summary {
            fatal: Some(fault), ..
        })) = &mapping
        {
            self.report(
                master,
                "",
                Kind::Mapping,
                format!("its Mapping cannot be loaded: {fault}"),
                Effect::MisreadsIndices,
            );
        }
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
        }
    }

    /// For each index of `child`, the greatest key not above it must name `child`.
    fn mapped(&mut self, mapping: &Summary, child: &Summary) {
        let Some(entries) = &mapping.mapping else {
            return;
        };
        let entry =
            |index: i32| entries[..entries.partition_point(|(lowest, _)| *lowest <= index)].last();
        let misled = |&&index: &&i32| entry(index).is_none_or(|(_, stem)| stem != child.stem());
        if let Some(&index) = child.indices.iter().find(misled) {
            let (field, target) = entry(index).map_or((String::new(), "no file"), |(key, stem)| {
                (format!(".{key}"), stem)
            });
            let message = format!(
                "the index {index} is in {}, but leads to {}",
                child.stem(),
                shortened(target).escape_debug()
            );
            self.report(
                mapping,
                &field,
                Kind::Mapping,
                message,
                Effect::MisreadsIndices,
            );
        }
    }

    fn mapping(&mut self, mapping: &Summary, entries: &[(i32, String)]) {
        for (index, stem) in entries
            .iter()
            .filter(|(_, stem)| find(mapping, stem).is_none())
            .take(MAX_LISTED)
        {
            self.child(mapping, &format!(".{index}"), stem);
        }
        let Some(architecture) = name::architecture_of_mapping(mapping.stem()) else {
            return;
        };
        let master_stem = name::master(Layout::Lazy, architecture);
        // A master that was given has had its files looked up already.
        if let Some(Cow::Owned(master)) = self.beside(mapping, &master_stem) {
            for (stem, _) in &master.children {
                if let Some(child) = self.beside(mapping, stem) {
                    self.mapped(mapping, &child);
                }
            }
        }
        let mut report = |field: &str, message| {
            self.findings.push(mapping.finding(
                field,
                Kind::Mapping,
                message,
                Effect::MisreadsIndices,
            ))
        };
        if find(mapping, &master_stem).is_none() {
            let wanted = name::file(&master_stem, false);
            report("", format!("there is no {wanted} beside this Mapping"));
        }
        let ending = format!("_{architecture}");
        for (index, stem) in entries
            .iter()
            .filter(|(_, stem)| !stem.ends_with(&ending))
            .take(MAX_LISTED)
        {
            report(
                &format!(".{index}"),
                format!(
                    "{:?} does not end in {ending}, so another architecture's package may overwrite it",
                    shortened(stem)
                ),
            );
        }
        let listed: HashSet<_> = entries.iter().map(|(_, stem)| stem.as_str()).collect();
        let fallback = format!("_fallback{ending}");
        for path in Installation::around(&mapping.path).files() {
            let stem = name::stem(&path);
            if name::is_library(&path) && stem.ends_with(&fallback) && !listed.contains(stem) {
                let name = path.file_name().unwrap_or_default().display();
                report(
                    "",
                    format!("{name} lies beside this Mapping, but is not in it"),
                );
            }
        }
    }
}
