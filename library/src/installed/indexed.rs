//! The indexed layout of 2026, `format_version` 2, which holds solutions as a blob with offsets.

use std::io;

use gemmsmith_schema::msgpack::{DecodeError, Reader, Token, Writer};
use gemmsmith_schema::wire::Wire;

use super::Value;

const VERSION: i128 = 2;
const INDEX: &str = "solutions_index";
const BLOB: &str = "solutions_blob";
/// The keys that stand in place of `solutions`.
pub(super) const KEYS: [&str; 3] = ["format_version", INDEX, BLOB];

/// The same library with a list of solutions; `None` if it is not indexed.
pub(super) fn to_list(bytes: &[u8]) -> Result<Option<Vec<u8>>, String> {
    let Some(solutions) = solutions(bytes)? else {
        return Ok(None);
    };
    let mut kept = root_entries(bytes).unwrap_or_default();
    kept.retain(|(key, _)| ["library", "version"].contains(key));
    let mut out = Writer::default();
    out.map(kept.len() + 1);
    out.str("solutions");
    out.list(solutions.len());
    solutions.iter().for_each(|solution| out.raw(solution));
    for (key, value) in kept {
        out.str(key);
        out.raw(value);
    }
    Ok(Some(out.into_bytes()))
}

/// The root's entries that hold `solutions`, each value as msgpack.
pub(super) fn entries(
    solutions: impl Iterator<Item = Vec<u8>>,
) -> io::Result<[(&'static str, Vec<u8>); 2]> {
    let mut table = Vec::new();
    let mut blob = Vec::new();
    for solution in solutions {
        let index = Value::of_checked(&solution)
            .get("index")
            .and_then(Value::int);
        let index = index.ok_or_else(|| io::Error::other("a solution has no `index`"))?;
        table.extend([index, blob.len() as i64, solution.len() as i64]);
        blob.extend(solution);
    }
    let mut binary = Vec::new();
    rmp::encode::write_bin(&mut binary, &blob)?;
    Ok([(INDEX, table.to_bytes()), (BLOB, binary)])
}

/// The solutions in the blob; `None` if the file is not indexed.
pub(super) fn solutions(bytes: &[u8]) -> Result<Option<Vec<&[u8]>>, String> {
    // What is wrong with a file that is no map of strings is for its decoder to say.
    let Ok(entries) = root_entries(bytes) else {
        return Ok(None);
    };
    let value = |key: &str| {
        entries
            .iter()
            .find(|(each, _)| *each == key)
            .map(|&(_, value)| value)
    };
    let token = |key| value(key).and_then(|value| Reader::new(value).token().ok());
    match token("format_version") {
        Some(Token::Int(VERSION)) => {}
        Some(Token::Int(later @ VERSION..)) => {
            return Err(format!("no known loader reads format_version {later}"));
        }
        _ => return Ok(None),
    }
    let Some(Token::Binary(blob)) = token(BLOB) else {
        return Err("format_version 2 needs a binary `solutions_blob`".into());
    };
    let table = value(INDEX).and_then(|table| Vec::<u64>::from_bytes(table).ok());
    let table = table.filter(|table| table.len().is_multiple_of(3));
    let table =
        table.ok_or("format_version 2 needs a `solutions_index` of index, offset and length")?;
    let mut solutions = Vec::new();
    let mut unclaimed = blob.len();
    for &[index, offset, length] in table.as_chunks().0 {
        let solution = slice(blob, offset, length).filter(|solution| solution.len() <= unclaimed);
        let solution = solution
            .ok_or_else(|| format!("solution {index} is not one value inside `solutions_blob`"))?;
        unclaimed -= solution.len();
        solutions.push(solution);
    }
    Ok(Some(solutions))
}

fn slice(blob: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    let slice = blob
        .get(offset.try_into().ok()?..)?
        .get(..length.try_into().ok()?)?;
    let mut input = Reader::new(slice);
    (input.skip().is_ok() && input.rest().is_empty()).then_some(slice)
}

/// Empty for a file that starts with its list of solutions, which need not be passed over.
fn root_entries(bytes: &[u8]) -> Result<Vec<(&str, &[u8])>, DecodeError> {
    const MOST_KEYS: usize = 64;
    let (mut input, mut entries) = (Reader::new(bytes), Vec::new());
    if let Token::Map(count @ ..=MOST_KEYS) = input.token()? {
        for _ in 0..count {
            let (key, start) = (input.str()?, input.rest());
            if key == "solutions" {
                break;
            }
            input.skip()?;
            entries.push((key, &start[..start.len() - input.rest().len()]));
        }
    }
    Ok(entries)
}
