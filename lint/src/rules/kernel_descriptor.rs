//! ## What it does
//! Compares a kernel's `.amdhsa_kernel` block with its metadata. Another wave size, one that the chip
//! lacks, or another size of the arguments, is an error.
//! Other bytes of LDS or of scratch memory, or more vector registers than
//! the descriptor reserves, get a warning. A directive whose value is an expression is passed over.
//!
//! ## Why
//! The runtime prepares a launch by the metadata, and the hardware sets a wave up by the descriptor. Of
//! two sizes of memory one is wrong, which does harm only if the kernel uses more than it is given.
//!
//! ## Bad
//! ```asm
//! .amdhsa_kernel copy
//!   .amdhsa_group_segment_fixed_size 32768
//! .end_amdhsa_kernel
//! .amdgpu_metadata
//! amdhsa.kernels: [{.symbol: copy.kd, .group_segment_fixed_size: 16384}]
//! .end_amdgpu_metadata
//! ```
//!
//! ## Good
//! ```asm
//! .amdhsa_kernel copy
//!   .amdhsa_group_segment_fixed_size 32768
//! .end_amdhsa_kernel
//! .amdgpu_metadata
//! amdhsa.kernels: [{.symbol: copy.kd, .group_segment_fixed_size: 32768}]
//! .end_amdgpu_metadata
//! ```

use gemmsmith_schema::keys::KernelInfo;
use gemmsmith_schema::yaml::Node;
use gemmsmith_target::Target;

use crate::facts::assembly::Assembly;
use crate::facts::int;
use crate::report::Report;
use crate::rule::About;
use crate::{Diagnosis, Rule, Severity};

pub(super) const ABOUT: About = About::new(
    "kernel-descriptor",
    "A kernel's descriptor contradicts its metadata",
);

pub(crate) fn check(assembly: &Assembly<'_>, report: &mut Report<'_>) {
    let target = assembly.target().and_then(Target::amd);
    for kernel in &assembly.kernels {
        if let Some(chip) = target.filter(|chip| chip.wave_size() == 64)
            && let Some(size) = kernel
                .node(KernelInfo::wavefront_size)
                .filter(|&size| int(size) == Some(32))
        {
            let headline = format!("{} has no waves of 32 lanes", chip.name);
            report.add(
                size.span(),
                Diagnosis::error(Rule::KernelDescriptor, headline),
            );
        }
        let symbol = kernel
            .node(KernelInfo::symbol)
            .and_then(Node::text)
            .and_then(|symbol| symbol.strip_suffix(".kd"));
        let Some(descriptor) = symbol
            .or(kernel.node(KernelInfo::name).and_then(Node::text))
            .and_then(|name| assembly.descriptors.get(name))
        else {
            continue;
        };
        // A descriptor has some forty directives.
        for directive in descriptor.iter().take(256) {
            let Some(value) = number(directive.operand) else {
                continue;
            };
            let (key, wanted, is_limit) = match directive.name {
                ".amdhsa_group_segment_fixed_size" => {
                    (KernelInfo::group_segment_fixed_size, value, false)
                }
                ".amdhsa_private_segment_fixed_size" => {
                    (KernelInfo::private_segment_fixed_size, value, false)
                }
                // 0 leaves the size open.
                ".amdhsa_kernarg_size" if value != 0 => {
                    (KernelInfo::kernarg_segment_size, value, false)
                }
                ".amdhsa_wavefront_size32" => (
                    KernelInfo::wavefront_size,
                    if value == 0 { 64 } else { 32 },
                    false,
                ),
                ".amdhsa_next_free_vgpr" => (KernelInfo::vgpr_count, value, true),
                _ => continue,
            };
            let Some((node, found)) = kernel.node(key).and_then(|node| Some((node, int(node)?)))
            else {
                continue;
            };
            // Compilers round the size of the arguments up to their alignment in the metadata alone.
            let is_rounded = key.index() == KernelInfo::kernarg_segment_size.index()
                && (0..8).contains(&found.saturating_sub(wanted));
            if found > wanted && !is_rounded || found < wanted && !is_limit {
                let breaks_launch = [
                    KernelInfo::wavefront_size.index(),
                    KernelInfo::kernarg_segment_size.index(),
                ]
                .contains(&key.index());
                let headline =
                    format!("`{}` contradicts the kernel's descriptor", key.field().name);
                let diagnosis = Diagnosis::new(
                    Rule::KernelDescriptor,
                    Severity::error_if(breaks_launch),
                    headline,
                )
                .detail(format!(
                    "found {found}, but `{}` is {value}",
                    directive.name
                ));
                report.add(node.span(), diagnosis);
            }
        }
    }
}

fn number(text: &str) -> Option<i64> {
    text.strip_prefix("0x").map_or(text.parse().ok(), |digits| {
        i64::from_str_radix(digits, 16).ok()
    })
}
