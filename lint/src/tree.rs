//! The rules that need several files, and the little that is kept of each file for them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gemmsmith_library::builder::Rehearsal;
use gemmsmith_library::logic::digest;
use gemmsmith_library::verify;
use gemmsmith_schema::Family;
use gemmsmith_schema::keys::Solution;
use gemmsmith_schema::yaml::Span;
use gemmsmith_text::printable;

use crate::facts::placement::Placement;
use crate::facts::solution::KernelUse;
use crate::report::Report;
use crate::rules::{
    bias_types, chip_coverage, empty_stepping, exact_only, kernel_name_clash, rival_winners,
    sibling_devices, table_clash, unbuildable,
};
use crate::{Diagnosis, Finding, Header, Linter, Rule, libraries};

/// What the rules across files need to know of one.
pub struct Facts(Content);

enum Content {
    Logic(Box<LogicFacts>),
    Library(Box<verify::Summary>),
}

pub(crate) struct LogicFacts {
    pub header: Header,
    pub kernels: Vec<KernelUse>,
    pub is_own: bool,
    /// What the build for the named runtime makes of it.
    pub rehearsal: Option<Rehearsal>,
}

impl Facts {
    pub(crate) fn logic(facts: LogicFacts) -> Self {
        Self(Content::Logic(Box::new(facts)))
    }

    pub(crate) fn library(summary: verify::Summary) -> Self {
        Self(Content::Library(Box::new(summary)))
    }

    /// The facts of logic whose solutions were not read.
    pub fn of_header(header: Header) -> Self {
        Self::logic(LogicFacts {
            header,
            kernels: Vec::new(),
            is_own: false,
            rehearsal: None,
        })
    }
}

/// Why a file is in a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is checked, and was found in a folder, so that its neighbours are known too.
    Found,
    /// It is checked, and may have been taken out of its tree.
    Named,
    /// It is not checked, but the others are checked against it.
    Context,
}

pub(crate) struct Member {
    pub path: PathBuf,
    pub role: Role,
    pub placement: Placement,
    pub facts: Box<LogicFacts>,
}

impl Member {
    /// The path, safe to print in another file's finding.
    pub fn label(&self) -> String {
        printable(&self.path.to_string_lossy())
    }
}

/// Gives the bytes of a file in the tree again.
pub type Reader<'r> = &'r dyn Fn(&Path) -> Option<Vec<u8>>;

/// The files of one run.
#[derive(Default)]
pub struct Tree {
    logic: Vec<Member>,
    libraries: Vec<verify::Summary>,
    /// The logic that a change takes away.
    deleted: Vec<(Placement, Header)>,
    /// The architecture and problem type of each checked file whose kernels have names.
    kernel_families: HashSet<u64>,
    architectures: HashSet<String>,
    /// The digests of those names; only gathered when other files are consulted.
    kernel_names: OnceLock<HashSet<u64>>,
}

/// The findings of a tree, by the path that they belong to.
pub(crate) struct TreeReport<'l> {
    linter: &'l Linter,
    by_path: BTreeMap<PathBuf, Report<'l>>,
}

impl<'l> TreeReport<'l> {
    fn of(&mut self, path: &Path) -> &mut Report<'l> {
        self.by_path
            .entry(path.to_owned())
            .or_insert_with(|| Report::new(self.linter))
    }

    pub fn add(&mut self, member: &Member, span: Span, diagnosis: Diagnosis) {
        if member.role != Role::Context {
            self.insist(member, span, diagnosis);
        }
    }

    /// Reports a file even if it is only consulted, as when a deletion has left it without support.
    pub fn insist(&mut self, member: &Member, span: Span, diagnosis: Diagnosis) {
        if self.linter.runs(diagnosis.rule) {
            self.of(&member.path).add(span, diagnosis);
        }
    }
}

impl Tree {
    const LOGIC_RULES: [Rule; 7] = [
        Rule::BiasTypes,
        Rule::RivalWinners,
        Rule::TableClash,
        Rule::SiblingDevices,
        Rule::ChipCoverage,
        Rule::ExactOnly,
        Rule::KernelNameClash,
    ];

    /// Adds a file.
    pub fn add(&mut self, path: PathBuf, role: Role, Facts(content): Facts) {
        let facts = match content {
            Content::Logic(facts) => facts,
            Content::Library(summary) => return self.libraries.push(*summary),
        };
        if role != Role::Context && !facts.kernels.is_empty() {
            self.kernel_families.insert(facts.header.family());
        }
        self.architectures
            .extend(facts.header.architecture_name().map(str::to_owned));
        self.logic.push(Member {
            placement: match facts.header.family {
                Family::TensileLite => Placement::of(&path),
                Family::Tensile => Placement::of_tensile(&path),
            },
            path,
            role,
            facts,
        });
    }

    /// Notes logic that a change takes away, so that the files which relied on it are reported.
    pub fn add_deleted(&mut self, path: &Path, header: Header) {
        // No classic logic relies on another file.
        if header.family == Family::Tensile {
            return;
        }
        self.architectures
            .extend(header.architecture_name().map(str::to_owned));
        self.deleted.push((Placement::of(path), header));
    }

    /// Whether logic that is not checked could change the findings.
    pub fn wants_context(&self, linter: &Linter) -> bool {
        !self.architectures.is_empty() && Self::LOGIC_RULES.iter().any(|&rule| linter.runs(rule))
    }

    /// Whether logic with this header is compared with any checked file.
    pub fn wants_header(&self, header: &Header) -> bool {
        header
            .architecture_name()
            .is_some_and(|name| self.architectures.contains(name))
    }

    /// Whether logic may name a kernel of a checked file. This only searches the text.
    pub fn may_share_a_kernel(&self, logic: &[u8]) -> bool {
        let names = self.kernel_names.get_or_init(|| {
            self.logic
                .iter()
                .flat_map(|member| &member.facts.kernels)
                .map(|kernel| kernel.name)
                .collect()
        });
        let key = Solution::KernelNameMin.field().name;
        memchr::memmem::find_iter(logic, key).any(|at| {
            let mut words = logic[at + key.len()..].split(|byte| b" :'\",{}\t\r\n".contains(byte));
            words
                .find(|word| !word.is_empty())
                .and_then(|word| str::from_utf8(word).ok())
                .is_none_or(|word| names.contains(&digest::text(word)))
        })
    }

    /// Whether the solutions of logic with this header could share a kernel with a checked file.
    pub fn wants_solutions_of(&self, header: &Header) -> bool {
        self.kernel_families.contains(&header.family())
    }

    /// The findings of each checked file that has any. They are yet to be [located](crate::locate).
    /// `searched` are the folders that were named, as absolute paths.
    pub fn check(
        &self,
        linter: &Linter,
        searched: &[PathBuf],
        read: Reader<'_>,
    ) -> BTreeMap<PathBuf, Vec<Finding>> {
        let mut report = TreeReport {
            linter,
            by_path: BTreeMap::new(),
        };
        // Logic that lies in no tree is taken to be on its way into the only one.
        let (classic, lite): (Vec<_>, Vec<_>) = self
            .logic
            .iter()
            .partition(|member| member.facts.header.family == Family::Tensile);
        check_tensile(classic, &mut report);
        let placements = (lite.iter().map(|member| &member.placement))
            .chain(self.deleted.iter().map(|(placement, _)| placement));
        let roots: HashSet<_> = placements.filter_map(|each| each.root.as_deref()).collect();
        let root = |placement| Option::as_deref(placement).filter(|_| roots.len() > 1);
        let mut builds: BTreeMap<_, (Vec<&Member>, Vec<&Header>)> = BTreeMap::new();
        for member in lite {
            if let Some(name) = member.facts.header.architecture_name() {
                builds
                    .entry((root(&member.placement.root), name))
                    .or_default()
                    .0
                    .push(member);
            }
        }
        for (placement, header) in &self.deleted {
            if let Some(name) = header.architecture_name() {
                builds
                    .entry((root(&placement.root), name))
                    .or_default()
                    .1
                    .push(header);
            }
        }
        for (members, deleted) in builds.values() {
            sibling_devices::check(members, &mut report);
            chip_coverage::check(members, deleted, &mut report);
            empty_stepping::check(members, &mut report);
            exact_only::check(members, deleted, &mut report);
            bias_types::check(members, &mut report);
            if linter.runs(Rule::RivalWinners) {
                rival_winners::check(members, read, &mut report);
            }
            kernel_name_clash::check_tree(members, &mut report);
            if let Some(runtime) = linter.runtime {
                unbuildable::check_tree(members, runtime, &mut report);
            }
        }
        let scope = verify::Scope {
            runtime: linter.runtime,
            folders: searched,
            skips_code_objects: !linter.runs(Rule::DatCodeObject),
        };
        for finding in verify::installation(&self.libraries, scope) {
            libraries::report(&finding, report.of(&finding.path));
        }
        report
            .by_path
            .into_iter()
            .map(|(path, report)| (path, report.findings))
            .collect()
    }
}

/// rocBLAS keeps several trees side by side, so logic outside of all is a tree of its own.
fn check_tensile(members: Vec<&Member>, report: &mut TreeReport<'_>) {
    let mut builds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for member in members {
        let build = (
            &member.placement.root,
            member.facts.header.architecture_name(),
        );
        builds.entry(build).or_default().push(member);
    }
    builds
        .values()
        .for_each(|members| table_clash::check(members, report));
}

/// The folder that holds the rest of an architecture's logic, if `path` lies in a tree that is laid
/// out as upstream's.
pub fn neighbourhood(path: &Path) -> Option<PathBuf> {
    Placement::of(path).neighbourhood
}
