//! What values mean, beyond their types: indices, architectures, predicates and lazy files.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use gemmsmith_schema::FormatSet;
use gemmsmith_schema::wire::Solution;
use gemmsmith_target::{Target, name};

use super::faults::{Fault, Faults, Step, field, shortened};
use super::walk::{Context, Walk};
use super::{Effect, Kind, Summary};
use crate::logic::TableKind;

/// What a predicate is about. The loader has a separate set for each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Subject {
    Hardware,
    Gpu,
    #[default]
    Problem,
    Task,
}

#[derive(Default)]
pub(super) struct Contents {
    pub in_hardware_rows: bool,
    pub subject: Subject,
    /// Each solution's index, with its position.
    indices: Vec<(i32, usize)>,
    /// Some solution's index could not be read, so no table can be blamed.
    lacks_an_index: bool,
    /// Each index that tables name, with the first field that does.
    named: HashMap<i32, (usize, String)>,
    /// The properties of the table that is being read.
    key_length: Option<usize>,
    /// Hashes of the predicates of the rows above, each with the length of the path to it.
    predicates: Vec<(usize, u64)>,
    hasher: RandomState,
    placeholders: Vec<Placeholder>,
}

struct Placeholder {
    stem: String,
    field: String,
    /// A hash of the predicates and map keys that lead to it.
    place: u64,
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}

impl Walk<'_> {
    pub(super) fn saw_int(&mut self, value: i128, at: Context) {
        let (contents, index) = (&mut self.contents, value as i32);
        match (at.place, &self.path[..]) {
            (("Solution", "index"), [_, Step::Item(position), _]) => {
                contents.indices.push((index, *position))
            }
            (("Single", "index"), [.., Step::Key("nullValue"), _]) if index == -1 => {}
            (
                ("MatchingRow" | "FreeSizeRow" | "Single", "index")
                | ("Prediction" | "MLPClassification", "table"),
                path,
            ) => {
                let order = contents.named.len();
                contents
                    .named
                    .entry(index)
                    .or_insert_with(|| (order, field(path)));
            }
            _ => {}
        }
    }

    pub(super) fn saw_unreadable(&mut self, at: Context) {
        self.contents.lacks_an_index |=
            matches!(at.place, ("Solution", "index") | ("Library", "solutions"));
    }

    pub(super) fn saw_text(&mut self, text: &str, at: Context) {
        let all_if = |is_known| {
            if is_known {
                FormatSet::ALL
            } else {
                FormatSet::EMPTY
            }
        };
        let known = match at.place {
            ("Processor" | "TargetProcessor", _) => {
                let row = Target::ALL
                    .iter()
                    .find(|target| target.name == text && target.stepping_of.is_none());
                let known = row.map_or(all_if(name::is_nvidia(text)), |target| target.formats);
                self.evidence.note_processor(known);
                known
            }
            ("Matching", "distance") => {
                let kind = TableKind::named(text).filter(|kind| kind.has_sizes());
                kind.map_or(FormatSet::EMPTY, TableKind::formats)
            }
            ("KernelLanguageCompatible", _) => all_if(lists("Any Assembly Source", text)),
            ("Placeholder", _) => return self.saw_placeholder(text),
            _ => return,
        };
        if known != FormatSet::ALL {
            let message = || format!("the loader does not know {:?}", shortened(text));
            self.refuse(at.within(!known), Kind::UnknownName, message);
        }
    }

    fn saw_placeholder(&mut self, stem: &str) {
        let keys = self.path.iter().filter_map(|step| match step {
            Step::Key(key) => Some(*key),
            Step::Item(_) => None,
        });
        let contents = &mut self.contents;
        let above = contents
            .predicates
            .iter()
            .filter(|(depth, _)| *depth < self.path.len());
        let place = contents
            .hasher
            .hash_one((keys.collect::<Vec<_>>(), above.collect::<Vec<_>>()));
        contents.placeholders.push(Placeholder {
            stem: stem.to_owned(),
            field: field(&self.path),
            place,
        });
    }

    /// After a whole predicate, node or property, with its bytes.
    pub(super) fn saw_tagged(&mut self, bytes: &[u8], at: Context) {
        let (depth, contents) = (self.path.len(), &mut self.contents);
        if at.place == ("Row", "predicate") {
            contents.predicates.retain(|(each, _)| *each < depth);
            contents
                .predicates
                .push((depth, contents.hasher.hash_one(bytes)));
        }
    }

    /// The length of a list that depends on what came before.
    pub(super) fn expected_length(&mut self, count: usize, at: Context) -> Option<usize> {
        match at.place {
            ("Matching", "properties") | ("Prediction", "table") if count == 0 => {
                self.contents.key_length = None;
                self.refuse(at, Kind::WrongLength, || {
                    "this list must not be empty".into()
                });
            }
            ("Matching", "properties") => self.contents.key_length = Some(count),
            ("MatchingRow", "key") => return self.contents.key_length,
            _ => {}
        }
        None
    }

    /// Checks that a predicate is about the right thing. Gives the subject to return to.
    pub(super) fn enter_predicate(&mut self, tag: &'static str, at: Context) -> Subject {
        let outer = self.contents.subject;
        let subject = match at.place {
            ("Row", _) if self.contents.in_hardware_rows => Subject::Hardware,
            ("Solution", "hardwarePredicate") => Subject::Hardware,
            ("Solution", "taskPredicate") => Subject::Task,
            ("Row" | "Solution", _) => Subject::Problem,
            ("AMDGPU", _) => Subject::Gpu,
            _ => outer,
        };
        let only_for = |wanted| {
            if subject == wanted {
                FormatSet::ALL
            } else {
                FormatSet::EMPTY
            }
        };
        let with_tasks = Solution::TASK_PREDICATE;
        let fits = match tag {
            "TruePred" | "FalsePred" | "And" | "Or" | "Not" => FormatSet::ALL,
            "AMDGPU" => only_for(Subject::Hardware),
            "Processor" | "TargetProcessor" | "CUCount" | "IsAPU" | "PciChipId" => {
                only_for(Subject::Gpu)
            }
            "WorkspaceCheck" => {
                (only_for(Subject::Problem) & !with_tasks) | (only_for(Subject::Task) & with_tasks)
            }
            "LaunchLimits" => only_for(Subject::Task),
            _ => only_for(Subject::Problem),
        };
        if fits != FormatSet::ALL {
            let message = || format!("the loader does not know {tag:?} in this place");
            self.refuse(at.within(!fits), Kind::UnknownName, message);
        }
        self.contents.subject = subject;
        outer
    }
}

impl Contents {
    /// The checks that need the whole file.
    pub fn conclude(mut self, faults: &mut Faults, summary: &mut Summary) {
        let fault = |kind, effect| Fault {
            kind,
            effect,
            place: ("", ""),
            formats: FormatSet::ALL,
        };
        self.indices.sort_unstable();
        for &[(index, first), (next, position)] in self.indices.array_windows() {
            if index == next {
                faults.add(fault(Kind::DuplicateIndex, Effect::MisreadsIndices), || {
                    (
                        format!(".solutions[{position}].index"),
                        format!("the solution at position {first} has the index {index} too"),
                    )
                });
            }
        }
        summary.indices = self.indices.iter().map(|&(index, _)| index).collect();
        summary.indices.dedup();
        let mut dangling: Vec<_> = self.named.into_iter().collect();
        dangling.retain(|(index, _)| {
            !self.lacks_an_index && summary.indices.binary_search(index).is_err()
        });
        dangling.sort_unstable_by_key(|&(_, (order, _))| order);
        for (index, (_, field)) in dangling {
            faults.add(fault(Kind::DanglingIndex, Effect::Refuses), || {
                (
                    field,
                    format!("no solution of this file has the index {index}"),
                )
            });
        }
        let (mut stems, mut places) = (HashMap::new(), HashMap::new());
        for Placeholder { stem, field, place } in &self.placeholders {
            let rival = *stems.entry(place).or_insert(stem);
            if rival != stem {
                faults.add(fault(Kind::SharedPlace, Effect::LosesSolutions), || {
                    (
                        field.clone(),
                        format!(
                            "the same predicates lead to {:?} and to {:?}",
                            shortened(rival),
                            shortened(stem)
                        ),
                    )
                });
            }
            match places.insert(stem, place) {
                None => summary.children.push((stem.clone(), field.clone())),
                Some(other) if other == place => {}
                Some(_) => faults.add(fault(Kind::SharedPlace, Effect::MergesTables), || {
                    (
                        field.clone(),
                        format!("two problem types lead to {:?}", shortened(stem)),
                    )
                }),
            }
        }
    }
}
