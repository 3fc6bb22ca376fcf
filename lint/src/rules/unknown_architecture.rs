//! ## What it does
//! Reports logic whose architecture is not a GPU's name, and a config whose `LibraryLogic` names none.
//! A well-formed name that this program does not know gets a warning. NVIDIA's `sm_90` and its like are
//! accepted for gemmsmith's own kernels.
//!
//! ## Why
//! A config's default is `gfx000`. It passes through tuning and the build, and the runtime then fails to
//! parse the library.
//!
//! ## Bad
//! ```yaml
//! LibraryLogic:
//!   ScheduleName: aquavanjaram
//! ```
//!
//! ## Good
//! ```yaml
//! LibraryLogic:
//!   ScheduleName: aquavanjaram
//!   ArchitectureName: gfx942
//! ```

use gemmsmith_schema::keys::{Config, LibraryLogic};
use gemmsmith_schema::yaml::{Node, Span};
use gemmsmith_schema::{FALLBACK, Family, Record};
use gemmsmith_target::Target;
use gemmsmith_target::name::{is_nvidia, isa};

use crate::report::{Report, head, name};
use crate::rule::About;
use crate::{Diagnosis, Header, Rule};

pub(super) const ABOUT: About = About::new(
    "unknown-architecture",
    "Logic or a config names no real architecture",
);

const FAILS: &str = "the runtime cannot load a library for it";

pub(crate) fn check_logic(header: &Header, report: &mut Report<'_>) {
    if let Some((architecture, span)) = &header.architecture {
        if header.family == Family::Tensile && isa(architecture) == Some([0; 3]) {
            let diagnosis =
                Diagnosis::warning(Rule::UnknownArchitecture, "the logic is for no device")
                    .so("source kernels for every device have the architecture `fallback`");
            return report.add(*span, diagnosis);
        }
        check(architecture, *span, report);
    }
}

pub(crate) fn check_config(config: &Record<'_, Config>, report: &mut Report<'_>) {
    let Some(section) = config
        .node(Config::LibraryLogic)
        .filter(|section| section.is_null() || section.entries().is_some())
    else {
        return;
    };
    match section.get(LibraryLogic::ArchitectureName.field().name) {
        Some(node) => Node::text(node)
            .into_iter()
            .for_each(|text| check(text, node.span(), report)),
        None => {
            let diagnosis = Diagnosis::error(
                Rule::UnknownArchitecture,
                "`LibraryLogic` names no architecture",
            )
            .detail("the logic would be for `gfx000`")
            .so(FAILS);
            report.add(head(section), diagnosis);
        }
    }
}

fn check(architecture: &str, span: Span, report: &mut Report<'_>) {
    if is_nvidia(architecture) || architecture == FALLBACK || Target::amd(architecture).is_some() {
        return;
    }
    // A stepping or a variant may follow, as in `gfx1250v0`.
    let base = architecture
        .split(['-', 'v'])
        .next()
        .unwrap_or(architecture);
    let diagnosis = match isa(base) {
        Some([(1..), ..]) => Diagnosis::warning(
            Rule::UnknownArchitecture,
            format!("the architecture `{}` is not known", name(architecture)),
        )
        .so("the rules that depend on the chip pass over this file"),
        _ => Diagnosis::error(
            Rule::UnknownArchitecture,
            format!("`{}` is not an architecture", name(architecture)),
        )
        .so(FAILS),
    };
    report.add(span, diagnosis);
}
