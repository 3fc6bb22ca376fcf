//! The manual of the rules, from the comments in their files.

use std::fmt::Write;

use crate::Rule;
use crate::catalogue::{FAULTS, Fault};

const INTRODUCTION: &str = "\
<!-- Generated from lint/src/rules by `cargo xtask codegen`. Do not edit. -->

# Rules

An error breaks a build, a load or a result. Drift and untidiness are warnings.
`gemmsmith lint --explain RULE` prints a rule's section, and [lint.md](lint.md) tells how to choose rules
and change their severity.

Each bad and good example is a test. One that shows only some keys stands for a small valid file with those
keys: GridBased f16 logic for gfx942, or the custom kernel `gemm.s`. A path in its first line is the file's.
The examples of the `dat-` rules are made by [their tests](../tests/e2e/rules_libraries.rs), from libraries
that those build and then damage. That of `override-solution` is in [its own](../tests/e2e/rules_overrides.rs).
";

impl Rule {
    /// The rule's section of the manual as its file has it. A fence such as `yaml,solution` says
    /// which part of a file an example shows.
    pub fn documentation(self) -> String {
        let comment = self
            .source()
            .lines()
            .map_while(|line| line.strip_prefix("//!"));
        comment
            .flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"])
            .collect()
    }

    /// The rule's section of the manual, in Markdown under a heading of this level.
    pub fn explanation(self, level: usize) -> String {
        let mut text = format!(
            "{} {}\n\n{}.\n\n",
            "#".repeat(level),
            self.name(),
            self.summary()
        );
        for line in self.documentation().lines() {
            let _ = match line.strip_prefix("## ") {
                Some(heading) => writeln!(text, "**{heading}**\n"),
                None if line.starts_with("```") => {
                    writeln!(text, "{}", line.split(',').next().unwrap_or(line))
                }
                None => writeln!(text, "{line}"),
            };
        }
        text
    }
}

/// The page `docs/rules.md`.
pub fn rules_page() -> String {
    let link = |rule: &Rule| format!("[`{0}`](#{0})", rule.name());
    let mut page = format!("{INTRODUCTION}\n| Rule | Finds |\n|---|---|\n");
    for rule in Rule::ALL {
        let _ = writeln!(page, "| {} | {} |", link(rule), rule.summary());
    }
    page += "\n## Which rule finds a fault\n\nThe faults that upstream has had to fix, besides wrong types.\
             \n\n| Fault | Rules | Limits |\n|---|---|---|\n";
    for Fault {
        what,
        rules,
        limits,
    } in FAULTS
    {
        let _ = writeln!(
            page,
            "| {what} | {} | {limits} |",
            rules.iter().map(link).collect::<Vec<_>>().join(", ")
        );
    }
    for rule in Rule::ALL {
        let _ = write!(page, "\n{}", rule.explanation(2));
    }
    page
}
