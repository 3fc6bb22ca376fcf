//! ## What it does
//! Compares generated solutions that have one `KernelNameMin`. It is an error if two on one
//! architecture, in any files, agree on all that a name spells but differ in `KernArgsVersion` or in
//! whether `WorkGroupMappingXCC` is -1. It is a warning if two in one file differ in other parameters
//! of the kernel.
//!
//! ## Why
//! The build compiles one kernel for each name and discards the rest. A solution that is left with
//! another's code hangs, or reads its arguments at the wrong offsets.
//!
//! ## Bad
//! ```yaml,logic
//! Solutions:
//! - {KernelNameMin: MT64x64x32, WorkGroupMappingXCC: 8}
//! - {KernelNameMin: MT64x64x32, WorkGroupMappingXCC: -1}
//! ```
//!
//! ## Good
//! ```yaml,logic
//! Solutions:
//! - {KernelNameMin: MT64x64x32_WGMXCC1, WorkGroupMappingXCC: 8}
//! - {KernelNameMin: MT64x64x32_WGMXCCn1, WorkGroupMappingXCC: -1}
//! ExactLogic:
//! - [[128, 128, 1, 64], [0, 0.0]]
//! - [[256, 256, 1, 64], [1, 0.0]]
//! ```

use foldhash::HashMap;

use crate::facts::solution::{KernelUse, Summary};
use crate::report::Report;
use crate::rule::About;
use crate::tree::{Member, TreeReport};
use crate::{Diagnosis, Role, Rule};

pub(super) const ABOUT: About = About::new("kernel-name-clash", "Different kernels have one name");

pub(crate) fn check_file(solutions: &[Summary<'_>], report: &mut Report<'_>) {
    let mut first_of_name = HashMap::default();
    for (position, solution) in solutions.iter().enumerate() {
        let Some(kernel) = solution.kernel else {
            continue;
        };
        let &mut (first, code) = first_of_name
            .entry(kernel.name)
            .or_insert((position, kernel.code));
        if code != kernel.code {
            let diagnosis = Diagnosis::warning(Rule::KernelNameClash, "solutions with different kernels have one `KernelNameMin`")
                .detail(format!("this and the solution at position {first}"))
                .so("the build derives names anew, but tools that go by the stored name take them for one");
            report.add(kernel.span, diagnosis);
        }
    }
}

/// `members` share an architecture.
pub(crate) fn check_tree(members: &[&Member], report: &mut TreeReport<'_>) {
    let mut families: HashMap<u64, Vec<&Member>> = HashMap::default();
    members.iter().for_each(|member| {
        families
            .entry(member.facts.header.family())
            .or_default()
            .push(member)
    });
    for mut family in families.into_values() {
        // Files that are not being checked go first, so that a clash is found in one that is.
        family.sort_by_key(|member| member.role != Role::Context);
        let mut variants: HashMap<_, Vec<(&KernelUse, &Member)>> = HashMap::default();
        for member in family {
            for kernel in &member.facts.kernels {
                let known = variants
                    .entry((
                        member.placement.stepping.as_deref(),
                        kernel.name,
                        kernel.code,
                    ))
                    .or_default();
                let other = known
                    .iter()
                    .find_map(|&(other, file)| Some((difference(kernel, other)?, file)));
                // Two variants are enough for any later one to differ from one of them.
                if known.is_empty() || (known.len() == 1 && other.is_some()) {
                    known.push((kernel, member));
                }
                if let Some((key, file)) = other {
                    let place = if std::ptr::eq(file, member) {
                        "this file".to_owned()
                    } else {
                        file.label()
                    };
                    let diagnosis = Diagnosis::error(
                        Rule::KernelNameClash,
                        format!("solutions that share a kernel disagree on {key}"),
                    )
                    .detail(format!("the other is in {place}"))
                    .so("the build keeps one kernel, which is wrong for the other solution");
                    report.add(member, kernel.span, diagnosis);
                }
            }
        }
    }
}

fn difference(a: &KernelUse, b: &KernelUse) -> Option<&'static str> {
    if a.arguments_version != b.arguments_version {
        Some("`KernArgsVersion`")
    } else {
        (a.has_automatic_xcc != b.has_automatic_xcc)
            .then_some("whether `WorkGroupMappingXCC` is -1")
    }
}
