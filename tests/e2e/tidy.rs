//! House rules for the source.

use std::fs;
use std::path::Path;

use gemmsmith_schema::FormatSet;
use gemmsmith_tests::files_below;

/// The tables, the model and what is generated from it.
const OWNERS: [&str; 3] = ["schema/target", "schema/model", "schema/src/generated"];

/// What `line` names that only a table may. Messages may give a chip as an example.
fn trespass(line: &str) -> Option<&'static str> {
    let releases = FormatSet::ALL
        .iter()
        .flat_map(|format| [format.name, format.period]);
    let mut marks = releases.chain(["\"gfx", "\"sm_", "\"v0\""]);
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
