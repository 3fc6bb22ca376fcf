//! The indexed layout of 2026, `format_version` 2, which holds solutions as a blob with offsets.

use gemmsmith_schema::msgpack::{DecodeError, Reader, Token, Writer};
use gemmsmith_schema::wire::Wire;

const VERSION: i128 = 2;

/// The same library with a list of solutions; `None` if it is not indexed.
pub(crate) fn to_list(bytes: &[u8]) -> Result<Option<Vec<u8>>, String> {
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
    let Some(Token::Binary(blob)) = token("solutions_blob") else {
        return Err("format_version 2 needs a binary `solutions_blob`".into());
    };
    let table = value("solutions_index").and_then(|table| Vec::<u64>::from_bytes(table).ok());
    let table = table.filter(|table| table.len().is_multiple_of(3));
    let table =
        table.ok_or("format_version 2 needs a `solutions_index` of index, offset and length")?;
    let kept: Vec<_> = entries
        .iter()
        .filter(|(key, _)| ["library", "version"].contains(key))
        .collect();
    let (mut out, mut unclaimed) = (Writer::default(), blob.len());
    out.map(kept.len() + 1);
    out.str("solutions");
    out.list(table.len() / 3);
    for &[index, offset, length] in table.as_chunks().0 {
        let solution = slice(blob, offset, length).filter(|solution| solution.len() <= unclaimed);
        let solution = solution
            .ok_or_else(|| format!("solution {index} is not one value inside `solutions_blob`"))?;
        unclaimed -= solution.len();
        out.raw(solution);
    }
    for (key, value) in kept {
        out.str(key);
        out.raw(value);
    }
    Ok(Some(out.into_bytes()))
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
