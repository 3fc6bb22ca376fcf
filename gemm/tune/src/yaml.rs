//! Writing YAML in the style of upstream's logic: a line for each parameter and for each row.

use serde_json::{Map, Value};

/// The items of a logic file.
pub(crate) fn logic_text(items: &[Value]) -> String {
    let item = |(position, value): (usize, &Value)| match value {
        // Upstream reads the first four lines as text, so each of those items takes one.
        _ if position < 4 => indent(&flow(value), "- "),
        Value::Object(map) => indent(&block(map), "- "),
        Value::Array(list)
            if list
                .iter()
                .any(|entry| entry.is_object() || entry.is_array()) =>
        {
            let entry =
                |entry: &Value| indent(&entry.as_object().map_or_else(|| flow(entry), block), "- ");
            indent(&list.iter().map(entry).collect::<String>(), "- ")
        }
        _ => indent(&flow(value), "- "),
    };
    items.iter().enumerate().map(item).collect()
}

pub(crate) fn block(map: &Map<String, Value>) -> String {
    map.iter()
        .map(|(key, value)| format!("{}: {}\n", text(key), flow(value)))
        .collect()
}

/// Puts `lead`, which is two characters wide, before the first line, and spaces before the others.
pub(crate) fn indent(lines: &str, lead: &str) -> String {
    let leads = [lead].into_iter().chain(std::iter::repeat("  "));
    lines
        .lines()
        .zip(leads)
        .map(|(line, lead)| format!("{lead}{line}\n"))
        .collect()
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(string) => text(string),
        Value::Array(list) => format!("[{}]", list.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(map) => {
            let entries = map
                .iter()
                .map(|(key, value)| format!("{}: {}", text(key), flow(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}

/// Plain where that reads back as the same string, else quoted as in JSON.
fn text(string: &str) -> String {
    let is_word = string
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_. ".contains(&byte));
    let reads_back = || serde_yaml::from_str::<Value>(string).is_ok_and(|read| read == string);
    if is_word && reads_back() {
        string.into()
    } else {
        Value::from(string).to_string()
    }
}
