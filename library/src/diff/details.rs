//! Comparing what a library's tables and solutions leave unsaid, key by key.

use std::collections::{BTreeMap, HashMap};

use gemmsmith_schema::msgpack::Token;

use super::Change;
use crate::catalog::{Files, MAX_KEY_BYTES, Site, bounded_json};
use crate::installed::Value;

/// A site that only one side has is told of by the tables or the children below it.
pub(super) fn compare(old: &Files<'_>, new: &Files<'_>, changes: &mut Vec<Change>) {
    for (site, old) in &old.details {
        if let Some(new) = new.details.get(site) {
            let sides = [old, new].map(|map| Some(Value::of_checked(map)));
            descend(site, "", sides, changes);
        }
    }
}

fn descend(site: &Site, key: &str, sides: [Option<Value<'_>>; 2], changes: &mut Vec<Change>) {
    if let [Some(old), Some(new)] = sides {
        match (old.token(), new.token()) {
            _ if old == new => return,
            _ if key.len() > MAX_KEY_BYTES => {}
            (Token::Map(_), Token::Map(_)) => {
                for (inner, sides) in by_key([old, new]) {
                    descend(site, &format!("{key}.{inner}"), sides, changes);
                }
                return;
            }
            (Token::List(own), Token::List(other)) if own == other => {
                let [old, new] = [old, new].map(|list| list.items().into_iter().flatten());
                for (position, (old, new)) in old.zip(new).enumerate() {
                    descend(
                        site,
                        &format!("{key}[{position}]"),
                        [Some(old), Some(new)],
                        changes,
                    );
                }
                return;
            }
            // The same value in another width.
            (own, other) if own == other => return,
            _ => {}
        }
    }
    let [old, new] = sides.map(|side| side.map(shown).unwrap_or_default());
    if old.is_null() && new.is_null() {
        return;
    }
    let key = match (&site.place, site.ordinal) {
        (None, _) => key[1..].to_owned(),
        (Some(place), 1) => format!("{}{key} at [{place}]", site.what),
        (Some(place), ordinal) => format!("{}#{ordinal}{key} at [{place}]", site.what),
    };
    changes.push(Change {
        key,
        old,
        new,
        is_label: false,
    });
}

fn by_key(maps: [Value<'_>; 2]) -> BTreeMap<String, [Option<Value<'_>>; 2]> {
    let mut sides: BTreeMap<_, [_; 2]> = BTreeMap::new();
    for (side, map) in maps.into_iter().enumerate() {
        let mut counts: HashMap<_, usize> = HashMap::new();
        for (key, value) in map.entries().into_iter().flatten() {
            let key = key.key_text();
            let count = counts.entry(key.clone()).or_default();
            *count += 1;
            let key = match count {
                1 => key.into_owned(),
                _ => format!("{key}#{count}"),
            };
            sides.entry(key).or_default()[side] = Some(value);
        }
    }
    sides
}

fn shown(value: Value<'_>) -> serde_json::Value {
    let size = |_| format!("{} of {} bytes", value.token().name(), value.bytes().len()).into();
    bounded_json(value).unwrap_or_else(size)
}
