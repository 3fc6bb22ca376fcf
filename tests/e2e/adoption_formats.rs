//! The formats for programs.

use gemmsmith_tests::Sandbox;
use serde_json::{Value, json};

use crate::rules_examples::{logic, logic_with_solution};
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
        .write("clean.yaml", logic(""));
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
    for path in [".", "clean.yaml"] {
        assert_valid(
            &schema,
            &two_files()
                .run(&format!("lint --format sarif {path}"))
                .json(),
        );
    }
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
