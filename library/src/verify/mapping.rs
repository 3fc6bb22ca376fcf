//! Mapping files, by which the runtime finds the lazy file of a solution's index.

use gemmsmith_schema::msgpack::{Reader, Token};

use super::{Effect, Finding, Kind, Summary};

pub(super) fn read(bytes: &[u8], summary: &mut Summary) -> Vec<Finding> {
    match entries(&mut Reader::new(bytes)) {
        Ok(mut entries) => {
            entries.sort();
            let repeated =
                entries
                    .array_windows()
                    .find(|[a, b]| a.0 == b.0)
                    .map(|[(index, _), _]| {
                        summary.finding(
                            &format!(".{index}"),
                            Kind::Mapping,
                            "this key is repeated".into(),
                            Effect::MisreadsIndices,
                        )
                    });
            summary.mapping = Some(entries);
            repeated.into_iter().collect()
        }
        Err((kind, message)) => vec![summary.finding("", kind, message, Effect::Refuses)],
    }
}

fn entries(input: &mut Reader<'_>) -> Result<Vec<(i32, String)>, (Kind, String)> {
    let mut token = || {
        input
            .token()
            .map_err(|error| (Kind::Unreadable, error.to_string()))
    };
    let wrong = |found: Token<'_>, wanted| {
        (
            Kind::WrongType,
            format!("{} where {wanted} is wanted", found.name()),
        )
    };
    let count = match token()? {
        Token::Map(count) => count,
        other => return Err(wrong(other, "a map from indices to file names")),
    };
    let entry = |_| {
        let key = token()?;
        // The loader turns every key into text before it reads a number from it.
        let index = match key {
            Token::Int(index) => i32::try_from(index).ok(),
            Token::Str(digits) => str::from_utf8(digits)
                .ok()
                .and_then(|digits| digits.parse().ok()),
            _ => None,
        };
        let index = index
            .filter(|&index| index >= 0)
            .ok_or_else(|| wrong(key, "a solution's index"))?;
        match token()? {
            Token::Str(stem) => Ok((index, String::from_utf8_lossy(stem).into_owned())),
            other => Err(wrong(other, "a file's name")),
        }
    };
    (0..count).map(entry).collect()
}
