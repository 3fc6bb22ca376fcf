//! ## What it does
//! Checks that a kernel's arguments do not overlap and end within `.kernarg_segment_size`. They need not
//! be aligned; a list that does not ascend gets a warning. Where `custom.config` lists the arguments
//! too, they must fit the segment, and each gets a warning unless the metadata has one of its width at its
//! offset.
//!
//! ## Why
//! The host packs what one list says and the kernel reads what the other says. A pointer that is read
//! from the wrong bytes ends in a memory fault.
//!
//! ## Bad
//! ```yaml,kernel
//! amdhsa.kernels:
//! - .kernarg_segment_size: 16
//!   .args: [{.offset: 0, .size: 8}, {.offset: 4, .size: 8}]
//! ```
//!
//! ## Good
//! ```yaml,kernel
//! amdhsa.kernels:
//! - .kernarg_segment_size: 16
//!   .args: [{.offset: 0, .size: 8}, {.offset: 8, .size: 8}]
//! ```

use std::collections::HashMap;

use gemmsmith_schema::Record;
use gemmsmith_schema::keys::{CustomKernel, KernelArgument, KernelInfo, Solution};
use gemmsmith_schema::yaml::{Node, Span};

use crate::facts::assembly::Assembly;
use crate::facts::{int, items};
use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "kernel-arguments",
    "A kernel's arguments overlap or overrun",
);

const MISREADS: &str = "the kernel reads other bytes than the host writes";

struct Argument {
    offset: i64,
    size: i64,
    span: Span,
}

impl Argument {
    fn read(node: Node<'_>) -> Option<Self> {
        let offset = node.get(KernelArgument::offset.field().name)?;
        Some(Self {
            offset: int(offset)?,
            size: int(node.get(KernelArgument::size.field().name)?)?,
            span: offset.span(),
        })
    }

    fn end(&self) -> i64 {
        self.offset.saturating_add(self.size)
    }
}

pub(crate) fn check(assembly: &Assembly<'_>, report: &mut Report<'_>) {
    for kernel in &assembly.kernels {
        let mut arguments: Vec<_> = items(kernel.node(KernelInfo::args))
            .filter_map(Argument::read)
            .collect();
        if let Some([_, late]) = arguments
            .windows(2)
            .find(|pair| pair[1].offset < pair[0].offset)
        {
            report.add(
                late.span,
                Diagnosis::warning(Rule::KernelArguments, "a kernel's arguments do not ascend")
                    .so("upstream infers their order from the list"),
            );
        }
        arguments.sort_by_key(|argument| argument.offset);
        let segment = kernel.node(KernelInfo::kernarg_segment_size).and_then(int);
        check_layout(&arguments, segment, report);
        if let (Some(config), 1) = (&assembly.config, assembly.kernels.len()) {
            check_declared(config, &arguments, segment, report);
        }
    }
}

fn check_layout(arguments: &[Argument], segment: Option<i64>, report: &mut Report<'_>) {
    let mut taken = 0;
    for argument in arguments {
        let bytes = format!("it takes bytes {} to {}", argument.offset, argument.end());
        let fault = match segment {
            _ if argument.offset < 0 || argument.size < 0 => {
                Some(("an argument has a negative offset or size", bytes))
            }
            _ if argument.offset < taken => Some((
                "a kernel's arguments overlap",
                format!("{bytes}, but an earlier one ends at {taken}"),
            )),
            Some(segment) if argument.end() > segment => Some((
                "an argument ends past `.kernarg_segment_size`",
                format!("{bytes} of {segment}"),
            )),
            _ => None,
        };
        if let Some((headline, detail)) = fault {
            report.add(
                argument.span,
                Diagnosis::error(Rule::KernelArguments, headline)
                    .detail(detail)
                    .so(MISREADS),
            );
        }
        taken = taken.max(argument.end());
    }
}

/// The host appends these one after the other, each followed by its padding.
fn check_declared(
    config: &Record<'_, Solution>,
    arguments: &[Argument],
    segment: Option<i64>,
    report: &mut Report<'_>,
) {
    let sizes: HashMap<_, _> = arguments
        .iter()
        .map(|argument| (argument.offset, argument.size))
        .collect();
    let mut offset = 0_i64;
    for declared in items(
        config
            .node(Solution::CustomKernel)
            .and_then(|launch| launch.get(CustomKernel::args.field().name)),
    ) {
        let Some(size) = declared.get("type").and_then(Node::text).and_then(width) else {
            return;
        };
        let detail = format!("it takes {size} bytes at offset {offset}");
        if segment.is_some_and(|segment| offset.saturating_add(size) > segment) {
            let diagnosis = Diagnosis::error(
                Rule::KernelArguments,
                "an argument of `custom.config` ends past `.kernarg_segment_size`",
            );
            return report.add(head(declared), diagnosis.detail(detail).so(MISREADS));
        }
        // A kernel that takes one struct lists one large argument.
        if arguments.len() > 1 && sizes.get(&offset) != Some(&size) {
            let diagnosis = Diagnosis::warning(
                Rule::KernelArguments,
                "an argument of `custom.config` is not among the kernel's `.args`",
            );
            return report.add(
                head(declared),
                diagnosis.detail(detail).so("one of the two lists is wrong"),
            );
        }
        offset = offset
            .saturating_add(size)
            .saturating_add(declared.get("padding").and_then(int).unwrap_or(0));
    }
}

/// The bytes of a type such as `address`, `uint32` or `float16`.
fn width(name: &str) -> Option<i64> {
    match name.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()) {
        _ if name == "address" => Some(8),
        bits @ ("8" | "16" | "32" | "64") => bits.parse::<i64>().ok().map(|bits| bits / 8),
        _ => None,
    }
}
