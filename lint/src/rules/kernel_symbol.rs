//! ## What it does
//! Checks that a custom kernel has the name of its file in `.globl`, `.protected`, `.type`,
//! `.amdhsa_kernel`, its entry label and the metadata's `.name`, and that `.symbol` is that name with
//! `.kd`. In assembly without a `custom.config`, each `.symbol` only has to have a descriptor.
//!
//! ## Why
//! Logic names the file, and the runtime looks the kernel up by the same name. The library builds, and
//! the launch fails.
//!
//! ## Bad
//! ```yaml,kernel
//! # gemm.s
//! amdhsa.kernels: [{.name: gemm.s, .symbol: gemm.s.kd}]
//! ```
//!
//! ## Good
//! ```yaml,kernel
//! # gemm.s
//! amdhsa.kernels: [{.name: gemm, .symbol: gemm.kd}]
//! ```

use std::path::Path;

use gemmsmith_schema::keys::KernelInfo;
use gemmsmith_schema::yaml::Span;

use crate::facts::assembly::Assembly;
use crate::report::{Report, name};
use crate::rule::About;
use crate::{Diagnosis, Rule, kernel_name};

pub(super) const ABOUT: About =
    About::new("kernel-symbol", "A kernel's symbols do not match its file");

const FAILS: &str = "the runtime cannot find the kernel";

pub(crate) fn check(path: &Path, assembly: &Assembly<'_>, report: &mut Report<'_>) {
    if assembly.has_computed_symbols() {
        return;
    }
    let in_metadata = |key| {
        assembly
            .kernels
            .iter()
            .filter_map(move |kernel| kernel.node(key))
            .filter_map(|node| Some((node.text()?, node.span())))
    };
    let Some(stem) = kernel_name(path)
        .map(|stem| stem.to_string_lossy())
        .filter(|_| assembly.config.is_some())
    else {
        let has_descriptor = |symbol: &str| {
            symbol
                .strip_suffix(".kd")
                .is_some_and(|kernel| assembly.descriptors.contains_key(kernel))
        };
        for (symbol, span) in in_metadata(KernelInfo::symbol)
            .filter(|(symbol, _)| !assembly.descriptors.is_empty() && !has_descriptor(symbol))
        {
            let diagnosis =
                Diagnosis::error(Rule::KernelSymbol, "`.symbol` names no kernel descriptor")
                    .detail(format!("found `{}`", name(symbol)));
            report.add(span, diagnosis.so(FAILS));
        }
        return;
    };
    let mut expect = |what: &str, wanted: &str, found: Vec<(&str, Span)>| {
        let wrong = found
            .first()
            .filter(|_| found.iter().all(|&(symbol, _)| symbol != wanted));
        if let Some(&(symbol, span)) = wrong {
            let diagnosis = Diagnosis::error(
                Rule::KernelSymbol,
                format!("{what} does not match the file's name"),
            )
            .detail(format!(
                "found `{}`, but it must be `{}`",
                name(symbol),
                name(wanted)
            ));
            report.add(span, diagnosis.so(FAILS));
        }
    };
    let directives = |names: &[&str]| {
        let named = assembly
            .directives
            .iter()
            .filter(|each| names.contains(&each.name));
        named
            .map(|each| (each.operand, each.span))
            .collect::<Vec<_>>()
    };
    let globals = directives(&[".globl", ".global"]);
    let exported = globals
        .iter()
        .find(|(symbol, _)| *symbol == stem)
        .map(|&(_, span)| span);
    expect("`.globl`", &stem, globals);
    for directive in [".protected", ".type", ".amdhsa_kernel"] {
        expect(&format!("`{directive}`"), &stem, directives(&[directive]));
    }
    expect("`.name`", &stem, in_metadata(KernelInfo::name).collect());
    expect(
        "`.symbol`",
        &format!("{stem}.kd"),
        in_metadata(KernelInfo::symbol).collect(),
    );
    if let Some(span) = exported.filter(|_| !assembly.labels.contains(&*stem)) {
        let diagnosis = Diagnosis::error(
            Rule::KernelSymbol,
            "the kernel has no entry label of its name",
        )
        .detail(format!("`{}:` is missing", name(&stem)));
        report.add(span, diagnosis.so(FAILS));
    }
}
