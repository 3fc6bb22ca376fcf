//! ## What it does
//! Reports a kernel's metadata that lacks a key which the assembler requires. A custom kernel also needs
//! its descriptor, `.globl`, an entry in `amdhsa.kernels`, and the lines `---` and `...` around its YAML.
//! An extract, which neither declares a function nor counts its registers, is left alone.
//!
//! ## Why
//! The assembler refuses such metadata without saying which key it misses. Upstream finds `custom.config`
//! by those two lines, and the runtime finds the kernel by its descriptor's global symbol.
//!
//! ## Bad
//! ```asm
//! .amdhsa_kernel copy
//!   .amdhsa_next_free_vgpr 4
//! .end_amdhsa_kernel
//! .amdgpu_metadata
//! amdhsa.version: [1, 2]
//! amdhsa.kernels: [{.name: copy, .symbol: copy.kd}]
//! .end_amdgpu_metadata
//! ```
//!
//! ## Good
//! ```asm
//! .amdhsa_kernel copy
//!   .amdhsa_next_free_vgpr 4
//! .end_amdhsa_kernel
//! .amdgpu_metadata
//! amdhsa.version: [1, 2]
//! amdhsa.kernels:
//! - {.name: copy, .symbol: copy.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4,
//!    .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .max_flat_workgroup_size: 256,
//!    .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 4}
//! .end_amdgpu_metadata
//! ```

use gemmsmith_schema::Field;
use gemmsmith_schema::keys::{KernelArgument, KernelInfo, KernelMetadata};
use gemmsmith_schema::yaml::Node;

use crate::facts::assembly::Assembly;
use crate::facts::items;
use crate::report::{Report, head};
use crate::rule::About;
use crate::{Diagnosis, Rule};

pub(super) const ABOUT: About = About::new(
    "incomplete-kernel",
    "A kernel lacks a part that the assembler or the runtime needs",
);

pub(crate) fn check(text: &str, assembly: &Assembly<'_>, report: &mut Report<'_>) {
    let Some(root) = assembly.metadata else {
        return;
    };
    let mut descriptors = assembly.descriptors.values().flatten();
    let is_whole = assembly.has_directive(&[".type"])
        || descriptors.any(|each| each.name == ".amdhsa_next_free_vgpr");
    if !is_whole {
        return;
    }
    check_metadata(root, assembly, report);
    if assembly.config.is_some() {
        check_custom_kernel(text, root, assembly, report);
    }
}

fn check_metadata(root: Node<'_>, assembly: &Assembly<'_>, report: &mut Report<'_>) {
    let mut require = |map: Node<'_>, what: &str, fields: &[&Field]| {
        for field in fields.iter().filter(|field| map.get(field.name).is_none()) {
            let headline = format!("{what} lacks `{}`", field.name);
            let diagnosis = Diagnosis::error(Rule::IncompleteKernel, headline);
            report.add(head(map), diagnosis.so("the assembler refuses the file"));
        }
    };
    require(
        root,
        "the metadata",
        &[KernelMetadata::amdhsa_version.field()],
    );
    let of_kernel = [
        KernelInfo::name.field(),
        KernelInfo::symbol.field(),
        KernelInfo::kernarg_segment_size.field(),
        KernelInfo::kernarg_segment_align.field(),
        KernelInfo::group_segment_fixed_size.field(),
        KernelInfo::private_segment_fixed_size.field(),
        KernelInfo::max_flat_workgroup_size.field(),
        KernelInfo::wavefront_size.field(),
        KernelInfo::sgpr_count.field(),
        KernelInfo::vgpr_count.field(),
    ];
    let of_argument = [
        KernelArgument::offset.field(),
        KernelArgument::size.field(),
        KernelArgument::value_kind.field(),
    ];
    for kernel in &assembly.kernels {
        require(kernel.map(), "a kernel", &of_kernel);
        items(kernel.node(KernelInfo::args))
            .filter(|argument| argument.entries().is_some())
            .for_each(|argument| require(argument, "an argument", &of_argument));
    }
}

fn check_custom_kernel(
    text: &str,
    root: Node<'_>,
    assembly: &Assembly<'_>,
    report: &mut Report<'_>,
) {
    const NOT_FOUND: &str = "the runtime cannot find the kernel";
    const NOT_READ: &str = "upstream's builder cannot read its `custom.config`";
    let has_line = |marker| text.split(['\n', '\r']).any(|line| line == marker);
    let parts = [
        (
            !assembly.descriptors.is_empty(),
            "an `.amdhsa_kernel` block",
            NOT_FOUND,
        ),
        (
            assembly.has_directive(&[".globl", ".global", ".weak"]),
            "`.globl`",
            NOT_FOUND,
        ),
        (
            !assembly.kernels.is_empty(),
            "an entry in `amdhsa.kernels`",
            NOT_FOUND,
        ),
        (has_line("---"), "a line that is exactly `---`", NOT_READ),
        (has_line("..."), "a line that is exactly `...`", NOT_READ),
    ];
    for (_, part, consequence) in parts.into_iter().filter(|&(is_there, ..)| !is_there) {
        let headline = format!("a custom kernel lacks {part}");
        let diagnosis = Diagnosis::error(Rule::IncompleteKernel, headline);
        report.add(head(root), diagnosis.so(consequence));
    }
}
