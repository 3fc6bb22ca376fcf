//! House rules for the source and the manual.

use std::fs;
use std::path::Path;

use gemmsmith_schema::FormatSet;
use gemmsmith_target::Family;
use gemmsmith_tests::files_below;

use crate::fixtures::{LOGIC, edited};
use crate::sandbox;

/// The tables, the model and what is generated from it.
const OWNERS: [&str; 3] = ["schema/target", "schema/model", "schema/src/generated"];

/// What `line` names that only a table may. Messages may give a chip as an example.
fn trespass(line: &str) -> Option<&'static str> {
    // Tensile's one format has the name of a program, which any code may speak of, but not look up.
    let releases = FormatSet::of_family(Family::TensileLite)
        .iter()
        .flat_map(|format| [format.name, format.period]);
    let mut marks = releases.chain([
        "named(\"rocblas",
        "== \"rocblas\"",
        "\"gfx",
        "\"sm_",
        "\"v0\"",
    ]);
    let code = line.split("//").next().unwrap_or_default();
    marks.find(|mark| code.contains(mark))
}

#[test]
fn only_the_tables_name_a_release_or_match_on_an_architecture() {
    assert!(trespass(r#"name.starts_with("gfx94")"#).is_some());
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = ["gemm", "kernels-sys", "library", "lint", "schema", "xtask"];
    let (mut checked, mut found) = (0, Vec::new());
    for path in crates.iter().flat_map(|name| files_below(&root.join(name))) {
        let name = path.strip_prefix(root).unwrap();
        let is_test = name.iter().any(|part| {
            ["tests", "tests.rs", "benches"]
                .iter()
                .any(|each| part == *each)
        });
        let is_rust = name.extension().is_some_and(|extension| extension == "rs");
        if !is_rust || is_test || OWNERS.iter().any(|owner| name.starts_with(owner)) {
            continue;
        }
        checked += 1;
        let text = fs::read_to_string(&path).unwrap();
        let lines = text
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .lines();
        for (number, line) in (1..).zip(lines) {
            found.extend(trespass(line).map(|mark| format!("{}:{number}: {mark}", name.display())));
        }
    }
    assert!(checked > 300, "{checked}");
    assert_eq!(found, [""; 0]);
}

#[test]
fn the_readme_shows_a_finding_as_it_is_printed() {
    let sandbox = sandbox();
    sandbox.write(
        "logic.yaml",
        edited(LOGIC, "Coalesced: false", "Coalesced: 0"),
    );
    let run = sandbox.run("lint logic.yaml").exits(1);
    let shown = format!(
        "$ gemmsmith lint logic.yaml\n{}{}```",
        run.stdout, run.stderr
    );
    assert!(include_str!("../../README.md").contains(&shown), "{shown}");
}

/// As GitHub makes it of a heading.
fn anchor(heading: &str) -> String {
    let words = heading
        .trim_start_matches('#')
        .trim()
        .to_lowercase()
        .replace(' ', "-");
    words.replace(
        |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter),
        "",
    )
}

#[test]
fn the_links_of_the_manual_lead_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut pages = files_below(&root.join("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(root.join("README.md"));
    let (mut checked, mut broken) = (0, Vec::new());
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (name, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if name.is_empty() {
                page.clone()
            } else {
                page.parent().unwrap().join(name)
            };
            let has_heading = |text: String| {
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            if !target.exists()
                || !(heading.is_empty() || fs::read_to_string(target).is_ok_and(has_heading))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
            checked += 1;
        }
    }
    assert!(checked > 100, "{checked}");
    assert_eq!(broken, [""; 0]);
}
