//! The formats for programs.

use std::collections::BTreeSet;

use gemmsmith_tests::Sandbox;
use serde_json::{Value, json};

use crate::rules_examples::{logic, logic_with_solution, with_own_size};
use crate::sandbox;

const ODD_NAME: &str = "a <b>&\"é\", 100%: x.yaml";

/// An error and a warning in a file with an odd name, and a clean file.
fn two_files() -> Sandbox {
    let sandbox = sandbox();
    sandbox
        .write(
            ODD_NAME,
            logic_with_solution("SourceSwap: \"<&>%\"\nStaggerU: 7\n"),
        )
        .write("clean.yaml", with_own_size(&logic("")));
    sandbox
}

#[track_caller]
fn assert_valid(schema: &Value, output: &Value) {
    let validator = jsonschema::options()
        .should_validate_formats(true)
        .build(schema)
        .unwrap();
    let errors: Vec<_> = validator
        .iter_errors(output)
        .map(|error| format!("{}: {error}", error.instance_path()))
        .collect();
    assert!(errors.is_empty(), "{errors:#?}");
}

/// An object that has these keys and no others.
fn object(properties: Value) -> Value {
    let keys: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({ "type": "object", "required": keys, "properties": properties, "additionalProperties": false })
}

fn list(items: Value) -> Value {
    json!({ "type": "array", "items": items })
}

#[test]
fn json_has_its_promised_shape() {
    let (text, from_one) = (
        json!({ "type": "string", "minLength": 1 }),
        json!({ "type": "integer", "minimum": 1 }),
    );
    let finding = object(json!({
        "rule": text, "severity": { "enum": ["error", "warning"] }, "path": { "const": format!("./{ODD_NAME}") },
        "line": from_one, "column": from_one, "message": text, "fixable": { "type": "boolean" },
    }));
    let found = two_files().run("lint --format json .").exits(1).json();
    assert_valid(&list(finding), &found);
    assert_eq!(found.as_array().unwrap().len(), 2);
}

#[test]
fn sarif_has_the_shape_that_code_scanning_reads() {
    let (text, from_one) = (
        json!({ "type": "string", "minLength": 1 }),
        json!({ "type": "integer", "minimum": 1 }),
    );
    let place = object(json!({
        "artifactLocation": object(json!({ "uri": { "type": "string", "format": "uri-reference" } })),
        "region": object(json!({ "startLine": from_one, "startColumn": from_one })),
    }));
    let result = object(json!({
        "ruleId": text, "ruleIndex": { "type": "integer" }, "level": { "enum": ["error", "warning"] },
        "message": object(json!({ "text": text })), "locations": list(object(json!({ "physicalLocation": place }))),
        "partialFingerprints": object(json!({ "gemmsmith/v1": text })),
    }));
    let rule = object(
        json!({ "id": text, "shortDescription": object(json!({ "text": text })), "help": object(json!({ "text": text, "markdown": text })) }),
    );
    let tool = object(
        json!({ "driver": object(json!({ "name": text, "version": text, "rules": list(rule) })) }),
    );
    let run = object(
        json!({ "tool": tool, "columnKind": { "const": "unicodeCodePoints" }, "results": list(result) }),
    );
    let schema =
        object(json!({ "$schema": text, "version": { "const": "2.1.0" }, "runs": list(run) }));

    let sandbox = two_files();
    assert_valid(
        &schema,
        &sandbox
            .run("lint --format sarif clean.yaml")
            .exits(0)
            .json(),
    );
    let log = sandbox.run("lint --format sarif").exits(1).json();
    assert_valid(&schema, &log);
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][1]);
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "value-out-of-range"
    );
    let uri = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
    assert_eq!(uri, "a%20%3Cb%3E%26%22%C3%A9%22%2C%20100%25%3A%20x.yaml");
}

/// The standard's own schema is not part of this repository.
#[test]
fn sarif_is_valid_against_the_standards_schema() {
    let Some(path) = std::env::var_os("GEMMSMITH_SARIF_SCHEMA") else {
        use std::io::Write;
        return writeln!(
            std::io::stderr(),
            "SKIPPED sarif_is_valid_against_the_standards_schema: GEMMSMITH_SARIF_SCHEMA is not set"
        )
        .unwrap();
    };
    // The first edition has a stray bracket in its pattern for a language, which is then no regex.
    let text = std::fs::read_to_string(path).unwrap();
    let schema = serde_json::from_str(&text.replace("{2}]?$", "{2}$")).unwrap();
    let sandbox = two_files();
    sandbox.write("fixable.yaml", logic_with_solution(FIXABLE));
    for path in [".", "clean.yaml"] {
        let line = format!("lint --format sarif --unsafe-fixes {path}");
        assert_valid(&schema, &sandbox.run(&line).json());
    }
}

/// A value to convert, and an overridden line to delete.
const FIXABLE: &str = "StaggerU: 8\nSourceSwap: 1\nStaggerU: 16\nBufferStore: 0 # é\n";

fn sarif_results(sandbox: &Sandbox) -> Vec<Value> {
    let log = sandbox.run("lint --format sarif --unsafe-fixes").json();
    log["runs"][0]["results"].as_array().unwrap().clone()
}

#[test]
fn the_fixes_in_sarif_do_what_fix_does() {
    for line_end in ["\n", "\r\n"] {
        let sandbox = sandbox();
        let mut text = logic_with_solution(FIXABLE).replace('\n', line_end);
        let results = sarif_results(sandbox.write("a.yaml", &text));
        let offset = |region: &Value, end: &str| {
            let [line, column] = ["Line", "Column"]
                .map(|key| region[format!("{end}{key}")].as_u64().unwrap() as usize);
            let before = text.split_inclusive('\n').take(line - 1);
            before.map(str::len).sum::<usize>() + column - 1
        };
        let changes = results
            .iter()
            .map(|result| &result["fixes"][0]["artifactChanges"][0]);
        let mut edits: Vec<_> = changes
            .flat_map(|change| change["replacements"].as_array().unwrap())
            .map(|edit| {
                let [start, end] = ["start", "end"].map(|end| offset(&edit["deletedRegion"], end));
                (
                    start,
                    end,
                    edit["insertedContent"]["text"].as_str().unwrap(),
                )
            })
            .collect();
        assert_eq!(edits.len(), 3);
        edits.sort();
        for (start, end, new) in edits.into_iter().rev() {
            text.replace_range(start..end, new);
        }
        sandbox.run("lint --fix --unsafe-fixes").exits(0);
        assert_eq!(text, sandbox.read("a.yaml"));
    }
}

#[test]
fn fingerprints_differ_and_stay_when_lines_move() {
    let sandbox = sandbox();
    let fingerprints = |padding: &str| {
        let config =
            "BenchmarkProblems:\n- - {DataType: h}\n  - ForkParameters: [SourceSwap: [0, 1]]\n";
        for name in ["a/c.yaml", "b/c.yaml"] {
            sandbox.write(name, format!("{padding}{config}"));
        }
        let of = |result: &Value| result["partialFingerprints"].to_string();
        BTreeSet::from_iter(sarif_results(&sandbox).iter().map(of))
    };
    assert_eq!(fingerprints("").len(), 4);
    assert_eq!(fingerprints(""), fingerprints("# a comment\n\n"));
}

/// Many harmless wrong types, before one that throws, another error and a warning.
fn buried() -> Sandbox {
    let sandbox = sandbox();
    let harmless = "GlobalReadPerMfma: 1\nUse64bShadowLimit: 1\nDirectToLds: false\n";
    for number in 0..20 {
        sandbox.write(format!("a{number}.yaml"), logic_with_solution(harmless));
    }
    let serious = "GlobalSplitUCoalesced: 0\nStaggerU: 7\nWorkGroup: [3, 3, 1]\n";
    sandbox.write("z.yaml", logic_with_solution(serious));
    sandbox
}

#[test]
fn text_folds_harmless_wrong_types_by_key_below_all_else() {
    let text = buried().run("lint").exits(1).stdout;
    let places = [
        "error[work-group]",
        "`GlobalSplitUCoalesced` is an int",
        "warning[value-out-of-range]",
        "error[type-mismatch]: 60 values of 3 keys",
        "  20  `DirectToLds` is a bool, but an int is wanted (20 files)",
    ]
    .map(|part| {
        text.find(part)
            .unwrap_or_else(|| panic!("no {part} in {text}"))
    });
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn capped_annotations_keep_one_of_each_fault_and_count_the_rest() {
    let sandbox = buried();
    let run = sandbox
        .run("lint --format github --max-annotations 6 --ignore rival-winners")
        .exits(1);
    let lines: Vec<_> = run.stdout.lines().collect();
    assert_eq!(lines.len(), 7);
    assert!(
        lines[..2]
            .iter()
            .all(|line| line.starts_with("::error file=z.yaml"))
    );
    assert!(lines[5].starts_with("::warning") && lines[6].contains("57 more findings"));
    assert_eq!(
        sandbox.run("lint --format github").stdout.lines().count(),
        51
    );
}

#[test]
fn warnings_fail_when_a_flag_or_the_settings_deny_them() {
    let sandbox = sandbox();
    sandbox.write("a.yaml", logic_with_solution("StaggerU: 7\n"));
    sandbox.run("lint").exits(0);
    sandbox
        .run("lint --deny-warnings")
        .exits(1)
        .says("1 warning");
    sandbox.write("gemmsmith.toml", "[lint]\ndeny-warnings = true\n");
    sandbox.run("lint").exits(1);
    sandbox.run("lint --ignore value-out-of-range").exits(0);
}

#[test]
fn the_schemas_are_written_out_as_the_repository_has_them() {
    let sandbox = sandbox();
    sandbox.run("schemas --out made").exits(0);
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("schema/json");
    for path in gemmsmith_tests::files_below(&folder) {
        let made = sandbox.path("made").join(path.file_name().unwrap());
        assert!(sandbox.bytes(made) == sandbox.bytes(path));
    }
    assert!(sandbox.run("schemas config").stdout == sandbox.read("made/config.schema.json"));
    sandbox.write("made/logic.schema.json", "mine");
    sandbox
        .run("schemas --out made")
        .exits(2)
        .says("not a JSON Schema");
}

#[test]
fn github_annotations_keep_text_as_text() {
    let output = two_files().run("lint --format github").exits(1).stdout;
    let lines: Vec<_> = output.lines().collect();
    assert!(
        lines[0].starts_with(
            "::error file=a <b>&\"é\"%2C 100%25%3A x.yaml,line=13,col=15,title=type-mismatch::"
        ),
        "{output}"
    );
    assert!(
        lines[0].contains("`\"<&>%25\"`")
            && lines[1].starts_with("::warning file=")
            && lines.len() == 2,
        "{output}"
    );
}

#[test]
fn junit_fails_errors_only_and_keeps_text_as_text() {
    let run = two_files().run("lint --format junit").exits(1);
    let run = run.says(r#"<testsuite name="a &lt;b&gt;&amp;&quot;é&quot;, 100%: x.yaml" tests="2" failures="1" errors="0">"#);
    let run = run
        .says(r#"<testsuite name="clean.yaml" tests="1" failures="0""#)
        .says("&lt;&amp;&gt;%")
        .says("<system-out>warning: ");
    assert!(run.stdout.ends_with("</testsuites>\n") && !run.stdout.contains("<&>"));
}

#[test]
fn statistics_count_by_rule() {
    let sandbox = two_files();
    sandbox.write(
        "more.yaml",
        logic_with_solution("SourceSwap: 1\nBufferStore: 1\n"),
    );
    sandbox
        .run("lint --statistics")
        .exits(1)
        .says("3       2          2  error     type-mismatch");
    let rows = sandbox.run("lint --statistics --format json").json();
    assert_eq!(
        rows[1],
        json!({ "rule": "value-out-of-range", "severity": "warning", "count": 1, "files": 1, "fixable": 0 })
    );
}
