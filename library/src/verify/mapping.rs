//! Mapping files, by which the runtime finds the lazy file of a solution's index.

use std::borrow::Cow;
use std::collections::HashSet;

use gemmsmith_schema::msgpack::{Reader, Token};
use gemmsmith_target::Mapping;

use super::consequence::Role;
use super::faults::shortened;
use super::installation::{Check, MAX_LISTED, find};
use super::{Effect, Finding, Kind, Summary};
use crate::builder::Layout;
use crate::installed::{Installation, name};

/// Why a Mapping does not load.
struct Failure {
    kind: Kind,
    message: String,
    effect: Effect,
}

pub(super) fn read(bytes: &[u8], summary: &mut Summary) -> Vec<Finding> {
    match entries(&mut Reader::new(bytes)) {
        Ok(mut entries) => {
            entries.sort();
            let repeated =
                entries
                    .array_windows()
                    .find(|[a, b]| a.0 == b.0)
                    .map(|[(index, _), _]| {
                        summary.finding(
                            &format!(".{index}"),
                            Kind::Mapping,
                            "this key is repeated".into(),
                            Effect::MisreadsIndices,
                        )
                    });
            summary.mapping = Some(entries);
            repeated.into_iter().collect()
        }
        Err(failure) => vec![summary.finding("", failure.kind, failure.message, failure.effect)],
    }
}

/// The lowest index of each lazy file with its stem, sorted; `None` if the Mapping does not load.
pub(crate) fn mapping_entries(msgpack: &[u8]) -> Option<Vec<(i32, String)>> {
    let mut entries = entries(&mut Reader::new(msgpack)).ok()?;
    entries.sort();
    Some(entries)
}

fn entries(input: &mut Reader<'_>) -> Result<Vec<(i32, String)>, Failure> {
    let mut token = || {
        input.token().map_err(|error| Failure {
            kind: Kind::Unreadable,
            message: error.to_string(),
            effect: Effect::Refuses,
        })
    };
    let wrong = |found: Token<'_>, wanted, effect| Failure {
        kind: Kind::WrongType,
        message: format!("{} where {wanted} is wanted", found.name()),
        effect,
    };
    let count = match token()? {
        Token::Map(count) => count,
        other => {
            return Err(wrong(
                other,
                "a map from indices to file names",
                Effect::Refuses,
            ));
        }
    };
    let mut entries = Vec::new();
    for _ in 0..count {
        let key = token()?;
        // The loader turns every key into text before it reads a number from it.
        let index = match key {
            Token::Int(index @ 0..) => i32::try_from(index).ok(),
            Token::Str(digits) => str::from_utf8(digits)
                .ok()
                .and_then(|digits| digits.parse().ok()),
            _ => return Err(wrong(key, "a solution's index", Effect::Refuses)),
        };
        let index = index.ok_or_else(|| wrong(key, "a solution's index", Effect::Throws))?;
        match token()? {
            Token::Str(stem) | Token::Binary(stem) => {
                entries.push((index, String::from_utf8_lossy(stem).into_owned()))
            }
            other => return Err(wrong(other, "a file's name", Effect::Throws)),
        }
    }
    Ok(entries)
}

impl<'s> Check<'s> {
    /// The Mapping that the loaders of `master` open. It is a fault if they all want one in vain.
    pub(super) fn mapping_of(&mut self, master: &Summary) -> Option<Cow<'s, Summary>> {
        let architecture = name::architecture_of_lazy_master(master.stem())?;
        let stem = |kind| match kind {
            Mapping::None => None,
            Mapping::Shared => Some(name::mapping(None)),
            Mapping::ForEachArchitecture => Some(name::mapping(Some(architecture))),
        };
        let loaders = master.loaders.iter().rev();
        let stems: Vec<_> = loaders.map(|format| stem(format.mapping)).collect();
        let mut tried = stems.iter().flatten();
        let mapping = tried.find_map(|stem| self.beside(master, stem));
        let (message, effect) = match (&mapping, stems.first()) {
            (None, Some(Some(stem))) if !stems.contains(&None) => {
                let wanted = name::file(stem, false);
                let message = format!("there is no {wanted} beside this master");
                (message, Effect::NotFound)
            }
            (
                Some(Cow::Owned(Summary {
                    fatal: Some(fatal), ..
                })),
                _,
            ) => {
                let message = format!("its Mapping cannot be loaded: {}", fatal.cause);
                (message, fatal.effect)
            }
            _ => return mapping,
        };
        let finding = master.finding("", Kind::Mapping, message, effect);
        self.report_for(Role::Mapping, finding);
        None
    }

    /// For each index of `child`, the greatest key not above it must name `child`.
    pub(super) fn mapped(&mut self, mapping: &Summary, child: &Summary) {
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
            self.misleads(mapping, &field, message);
        }
    }

    fn misleads(&mut self, mapping: &Summary, field: &str, message: String) {
        let effect = Effect::MisreadsIndices;
        self.report(mapping, field, Kind::Mapping, message, effect);
    }

    pub(super) fn mapping(&mut self, mapping: &Summary, entries: &[(i32, String)]) {
        let own = name::architecture_of_mapping(mapping.stem());
        let mut masters = Installation::around(&mapping.path).lazy_masters();
        masters.retain(|master| own.is_none_or(|own| name::stem(master).ends_with(own)));
        let stems = masters.iter().map(|master| name::stem(master));
        let served: HashSet<_> = stems
            .filter_map(name::architecture_of_lazy_master)
            .collect();
        // A package of some chips keeps the shared Mapping whole. No device asks for the others.
        let is_needed =
            |stem| own.is_some() || name::architecture(stem).is_none_or(|its| served.contains(its));
        let absent = entries
            .iter()
            .filter(|(_, stem)| is_needed(stem) && find(mapping, stem).is_none());
        for (index, stem) in absent.take(MAX_LISTED) {
            self.child(mapping, &format!(".{index}"), stem);
        }
        for master in masters.iter().cloned() {
            // A master that was given has had its files looked up already.
            let Cow::Owned(master) = self.summary(master) else {
                continue;
            };
            for (stem, _) in &master.children {
                if let Some(child) = self.beside(mapping, stem) {
                    self.mapped(mapping, &child);
                }
            }
        }
        if let Some(architecture) = own {
            self.own_mapping(mapping, entries, architecture);
        }
    }

    /// The Mapping of one architecture, whose package may be installed beside others.
    fn own_mapping(&mut self, mapping: &Summary, entries: &[(i32, String)], architecture: &str) {
        let master_stem = name::master(Layout::Lazy, architecture);
        if find(mapping, &master_stem).is_none() {
            let wanted = name::file(&master_stem, false);
            let message = format!("there is no {wanted} beside this Mapping");
            self.misleads(mapping, "", message);
        }
        let ending = format!("_{architecture}");
        let foreign = entries.iter().filter(|(_, stem)| !stem.ends_with(&ending));
        for (index, stem) in foreign.take(MAX_LISTED) {
            let message = format!(
                "{:?} does not end in {ending}, so another architecture's package may overwrite it",
                shortened(stem)
            );
            self.misleads(mapping, &format!(".{index}"), message);
        }
        let listed: HashSet<_> = entries.iter().map(|(_, stem)| stem.as_str()).collect();
        let fallback = format!("_fallback{ending}");
        for path in Installation::around(&mapping.path).files() {
            let stem = name::stem(&path);
            if name::is_library(&path) && stem.ends_with(&fallback) && !listed.contains(stem) {
                let name = path.file_name().unwrap_or_default().display();
                let message = format!("{name} lies beside this Mapping, but is not in it");
                self.misleads(mapping, "", message);
            }
        }
    }
}
