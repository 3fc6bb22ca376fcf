//! What values mean, beyond their types: indices, architectures, predicates and lazy files.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use foldhash::HashMap;
use gemmsmith_schema::FormatSet;
use gemmsmith_schema::wire::Solution;
use gemmsmith_target::{Target, name};

use super::evidence::{TENSILE, TENSILE_LITE};
use super::faults::{Fault, Faults, Step, field, shortened};
use super::kernels::Kernel;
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
    pub kernels: Vec<Kernel>,
    pub needs_helpers: Option<usize>,
    /// Where each solution lies, counted from the end of the file.
    pub spans: Vec<Range<usize>>,
    processors: BTreeSet<String>,
    /// Some solution contracts tensors of more than three dimensions.
    has_more_dimensions: bool,
    /// Each solution's index, with its position.
    pub indices: Vec<(i32, usize)>,
    /// Some solution's index could not be read, so no table can be blamed.
    lacks_an_index: bool,
    /// Each index that tables name, with the first field that does.
    named: HashMap<i32, (usize, String)>,
    /// The properties of the table that is being read.
    key_length: Option<usize>,
    table_kind: Option<TableKind>,
    has_no_rows: bool,
    /// How many nodes the decision tree that is being read has.
    questions: usize,
    /// Hashes of the predicates of the rows above, each with the length of the path to it. One that
    /// names a size has none.
    predicates: Vec<(usize, Option<u64>)>,
    /// The predicate of the row that is being read names a size.
    names_a_size: bool,
    hasher: RandomState,
    placeholders: Vec<Placeholder>,
}

struct Placeholder {
    stem: String,
    field: String,
    /// A hash of the predicates and map keys that lead to it. A detour for some sizes, as `pin`
    /// writes it, is no place of a problem type.
    place: Option<u64>,
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}

impl Walk<'_> {
    #[inline]
    pub(super) fn saw_int(&mut self, value: i128, at: &Context, step: Step<'_>) {
        // Rows are most of a library's values.
        if at.place == ("MatchingRow", "index") {
            self.saw_named(value as i32);
        } else if !at.is_size_of_row() {
            self.solution.saw_int(value, at, step);
            self.judge_int(value, *at);
        }
    }

    fn judge_int(&mut self, value: i128, at: Context) {
        if at.place.1 == "index" && value > 0 && !self.contents.has_more_dimensions {
            self.saw_dimension(value as u64, at);
        }
        if value == 0 && at.place.1 == "value" && at.place.0.ends_with("SizeMultiple") {
            let message = || "a size is divided by this 0".into();
            self.report(at, Kind::BadValue, Effect::CrashesOnUse, message);
        }
        match at.place {
            ("Question", "nextIdxLTE" | "nextIdxGT")
                if value >= self.contents.questions as i128 =>
            {
                let message = || format!("the tree has no node {value}");
                self.report(at, Kind::BadValue, Effect::ThrowsOnSearch, message);
            }
            ("Single", "index") if value == -1 => {
                let message = || "no solution of this file has the index -1".into();
                self.refuse(at.within(TENSILE_LITE), Kind::DanglingIndex, message);
            }
            ("FreeSizeRow" | "Single", "index") | ("Prediction" | "MLPClassification", "table") => {
                self.saw_named(value as i32);
            }
            _ => {}
        }
    }

    #[inline]
    fn saw_named(&mut self, index: i32) {
        let named = &mut self.contents.named;
        if !named.contains_key(&index) {
            let path = if self.takes_shortcut {
                &[]
            } else {
                &*self.path
            };
            named.insert(index, (named.len(), field(path)));
        }
    }

    /// A property or a predicate picks one of a problem's sizes or strides by its `index`.
    fn saw_dimension(&mut self, index: u64, at: Context) {
        /// No allocation of the runtime reaches this far beyond a short list.
        const UNMAPPED_BYTES: u64 = 1 << 30;
        let (count, is_checked) = match at.place.0 {
            "FreeSizeA" | "FreeSizeB" | "Free0SizeMultiple" | "Free1SizeMultiple" => (1, true),
            "BatchSize" | "BoundSize" | "BatchSizeEqual" | "BatchSizeMultiple"
            | "BoundSizeMultiple" => (1, false),
            "StrideAEqual" | "StrideBEqual" | "StrideCEqual" | "StrideDEqual" => (3, false),
            "SizeEqual" | "SizeGreaterThan" | "SizeLessThan" | "SizeMultiple" | "SizeInRange" => {
                (4, true)
            }
            _ => return,
        };
        let offset = index.wrapping_mul(8).cast_signed().unsigned_abs();
        let effect = if index < count {
            return;
        } else if is_checked {
            Effect::ThrowsOnSearch
        } else if offset >= UNMAPPED_BYTES {
            Effect::CrashesOnUse
        } else {
            Effect::Undefined
        };
        self.report(at, Kind::BadValue, effect, || {
            format!("{index} is past the last index, {}", count - 1)
        });
    }

    pub(super) fn saw_unreadable(&mut self, at: Context) {
        self.solution.damaged_for = self.solution.damaged_for | at.formats;
        self.contents.lacks_an_index |=
            matches!(at.place, ("Solution", "index") | ("Library", "solutions"));
    }

    pub(super) fn saw_text(&mut self, bytes: &[u8], at: Context) {
        // A solution's names are long, and may be anything.
        if at.place.0 == "Solution" {
            return;
        }
        let text = &*String::from_utf8_lossy(bytes);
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
                // Tensile has one format for all its releases, and is often built for further chips.
                let known = known | (all_if(name::isa(text).is_some()) & TENSILE);
                let processors = &mut self.contents.processors;
                if at.place.0 == "Processor" && !known.is_empty() && !processors.contains(text) {
                    processors.insert(text.to_owned());
                }
                known
            }
            ("Matching", "distance") => {
                let kind = TableKind::named(text).filter(|kind| kind.has_sizes());
                self.contents.table_kind = kind;
                kind.map_or(FormatSet::EMPTY, TableKind::formats)
            }
            ("KernelLanguageCompatible", _) => all_if(lists("Any Assembly Source", text)),
            ("ArithmeticUnitCompatible", _) => all_if(lists("Any MFMA VALU", text)),
            ("AlphaValue" | "BetaValue", _) => all_if(lists("Any 1 -1", text)),
            ("ProblemType", "operationIdentifier") => {
                let output = text.rsplit_once("_D").map_or("", |(_, indices)| indices);
                self.contents.has_more_dimensions |= output.len() > 3;
                return;
            }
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
        let above: Option<Vec<_>> = above.map(|&(depth, hash)| Some((depth, hash?))).collect();
        let place = above.map(|above| contents.hasher.hash_one((keys.collect::<Vec<_>>(), above)));
        contents.placeholders.push(Placeholder {
            stem: stem.to_owned(),
            field: field(&self.path),
            place,
        });
    }

    /// After a size table, whose keys may come in any order.
    pub(super) fn end_table(&mut self, at: Context) {
        let kind = self.contents.table_kind.take();
        if std::mem::take(&mut self.contents.has_no_rows)
            && let Some(kind) = kind
        {
            self.path.push(Step::Key("table"));
            let at = at.within(kind.crashes_if_empty());
            self.report(at, Kind::BadValue, Effect::CrashesOnUse, || {
                format!("this table of the type {kind} has no rows")
            });
            self.path.pop();
        }
    }

    /// After a whole predicate, node or property, with its bytes.
    pub(super) fn saw_tagged(&mut self, bytes: &[u8], at: Context) {
        let (depth, contents) = (self.path.len(), &mut self.contents);
        if at.place == ("Row", "predicate") {
            contents.predicates.retain(|(each, _)| *each < depth);
            let hash = (!contents.names_a_size).then(|| contents.hasher.hash_one(bytes));
            contents.predicates.push((depth, hash));
        }
    }

    /// The length of a list that depends on what came before.
    pub(super) fn expected_length(&mut self, count: usize, at: Context) -> Option<usize> {
        match at.place {
            ("Matching", "properties")
            | ("Prediction" | "MLPClassification", "table")
            | ("DecisionTree", "features")
                if count == 0 =>
            {
                self.contents.key_length = None;
                self.refuse(at, Kind::WrongLength, || {
                    "this list must not be empty".into()
                });
            }
            ("Matching", "properties") => self.contents.key_length = Some(count),
            ("Matching", "table") => self.contents.has_no_rows = count == 0,
            ("Tree", "tree") => {
                self.contents.questions = count;
                if count == 0 {
                    let message = || "this decision tree has no nodes".into();
                    self.report(at, Kind::BadValue, Effect::ThrowsOnSearch, message);
                }
            }
            ("SizeMapping", "matrixInstruction") if count > 4 => {
                let loaders = FormatSet::of(|format| format.bounds_matrix_instructions);
                self.refuse(at.within(loaders), Kind::WrongLength, || {
                    format!("{count} items where at most 4 are wanted")
                });
            }
            ("MatchingRow", "key") => return self.contents.key_length,
            _ => {}
        }
        None
    }

    /// Checks that a predicate is about the right thing. Gives the subject to return to.
    pub(super) fn enter_predicate(&mut self, tag: &'static str, at: Context) -> Subject {
        let outer = self.contents.subject;
        let within_row = at.place.0 != "Row" && self.contents.names_a_size;
        self.contents.names_a_size = within_row || tag == "SizeEqual";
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
        if at.place == ("Solution", "hardwarePredicate") && matches!(tag, "TruePred" | "And" | "Or")
        {
            let at = at.within(FormatSet::of(|format| format.assumes_gpu_predicates));
            self.report(at, Kind::BadValue, Effect::CrashesOnUse, || {
                format!("{tag:?} where the runtime counts on \"AMDGPU\"")
            });
        }
        self.contents.subject = subject;
        outer
    }
}

impl Contents {
    /// The checks that need the whole file.
    pub fn conclude(mut self, bytes: &[u8], faults: &mut Faults, summary: &mut Summary) {
        let fault = |kind, effect| Fault {
            kind,
            effect,
            place: ("", ""),
            formats: FormatSet::ALL,
        };
        self.indices.sort_unstable();
        for &[(index, first), (next, position)] in self.indices.array_windows() {
            if index == next {
                let solution = |position: usize| {
                    let span = self.spans.get(position)?;
                    bytes.get(bytes.len() - span.end..bytes.len() - span.start)
                };
                let effect = if solution(first) == solution(position) {
                    Effect::Harmless
                } else {
                    Effect::MisreadsIndices
                };
                faults.add(fault(Kind::DuplicateIndex, effect), || {
                    (
                        format!(".solutions[{position}].index"),
                        format!("the solution at position {first} has the index {index} too"),
                    )
                });
            }
        }
        summary.indices = self.indices.iter().map(|&(index, _)| index).collect();
        summary.indices.dedup();
        // A copy has no spare room, and the summaries of all files are held at once.
        summary.kernels = self.kernels.clone();
        summary.needs_helpers = self.needs_helpers;
        summary.processors = self.processors;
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
        let (mut stems, mut places, mut named) =
            (HashMap::default(), HashMap::default(), HashSet::new());
        for Placeholder { stem, field, place } in &self.placeholders {
            if named.insert(stem) {
                summary.children.push((stem.clone(), field.clone()));
            }
            let Some(place) = place else {
                continue;
            };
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
            if places
                .insert(stem, place)
                .is_some_and(|other| other != place)
            {
                faults.add(fault(Kind::SharedPlace, Effect::MergesTables), || {
                    (
                        field.clone(),
                        format!("two problem types lead to {:?}", shortened(stem)),
                    )
                });
            }
        }
    }
}
