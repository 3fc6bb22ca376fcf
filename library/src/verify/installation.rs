//! Checking masters, lazy files and Mappings against each other.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use super::faults::shortened;
use super::{Effect, Finding, Kind, Summary};
use crate::{dat, read_msgpack, read_source};

pub(super) const MASTER: &str = "TensileLibrary_lazy_";
const MAPPING: &str = "TensileLiteLibrary_lazy_";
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

/// Whether the loader would find a file with this stem beside `file`.
fn exists(file: &Summary, stem: &str) -> bool {
    !stem.contains(['/', '\\'])
        && dat::preferred(&file.path.with_file_name(format!("{stem}.dat"))).exists()
}

impl<'s> Check<'s> {
    fn report(&mut self, file: &Summary, field: &str, kind: Kind, message: String, effect: Effect) {
        self.findings
            .push(file.finding(field, kind, message, effect));
    }

    fn beside(&self, file: &Summary, stem: &str) -> Option<Cow<'s, Summary>> {
        let path = exists(file, stem)
            .then(|| dat::preferred(&file.path.with_file_name(format!("{stem}.dat"))))?;
        Some(
            match (self.given.get(path.as_path()), || read_source(&path)) {
                (Some(&given), _) => Cow::Borrowed(given),
                (None, read) => Cow::Owned(match read() {
                    Ok(bytes) => super::file(&path, &bytes, None).summary,
                    Err(error) => Summary {
                        path: path.clone(),
                        fatal: Some(error.to_string()),
                        ..Summary::default()
                    },
                }),
            },
        )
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
        let twin = dat::preferred(&file.path);
        if twin != file.path && read_msgpack(&twin).ok() != read_msgpack(&file.path).ok() {
            let message = format!(
                "{}.zlib lies beside this file, with other contents",
                file.name()
            );
            self.report(file, "", Kind::StaleTwin, message, Effect::ReadsTwin);
        }
    }

    fn master(&mut self, master: &Summary) {
        let architecture = master.stem().strip_prefix(MASTER);
        let mapping = architecture.and_then(|architecture| {
            let own = self.beside(master, &format!("{MAPPING}{architecture}_Mapping"));
            own.or_else(|| self.beside(master, &format!("{MAPPING}Mapping")))
        });
        if let (Some(architecture), None, true) = (architecture, &mapping, master.needs_mapping) {
            let message =
                format!("there is no {MAPPING}{architecture}_Mapping.dat beside this master");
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
            .filter(|(_, stem)| !exists(mapping, stem))
            .take(MAX_LISTED)
        {
            self.child(mapping, &format!(".{index}"), stem);
        }
        let middle = mapping
            .stem()
            .strip_prefix(MAPPING)
            .and_then(|rest| rest.strip_suffix("_Mapping"));
        let Some(architecture) = middle else { return };
        // A master that was given has had its files looked up already.
        if let Some(Cow::Owned(master)) = self.beside(mapping, &format!("{MASTER}{architecture}")) {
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
        if !exists(mapping, &format!("{MASTER}{architecture}")) {
            report(
                "",
                format!("there is no {MASTER}{architecture}.dat beside this Mapping"),
            );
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
        let folder = fs::read_dir(mapping.path.with_file_name("."))
            .into_iter()
            .flatten()
            .flatten();
        let mut beside: Vec<_> = folder
            .map(|entry| Summary {
                path: entry.path(),
                ..Summary::default()
            })
            .collect();
        beside.retain(|file| {
            dat::is_library(&file.path) && file.stem().ends_with(&format!("_fallback{ending}"))
        });
        beside.sort_by(|a, b| a.path.cmp(&b.path));
        for file in beside.iter().filter(|file| !listed.contains(file.stem())) {
            report(
                "",
                format!("{} lies beside this Mapping, but is not in it", file.name()),
            );
        }
    }
}
