//! Showing the part of a long name that differs.

use std::collections::HashSet;

use gemmsmith_text::printable;

/// The characters of a name that are shown; real ones run to 400.
const SHOWN: usize = 72;
const GAP: &str = "...";

/// What some names have in common.
pub struct Common<'n>(HashSet<&'n str>);

/// A parameter each: `WG32_4_1` stays whole.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    let is_border = |&(at, _): &(usize, &str)| name[at + 1..].starts_with(char::is_alphabetic);
    let ends = name.match_indices('_').filter(is_border).map(|(at, _)| at);
    let mut start = 0;
    (ends.chain([name.len()])).map(move |end| &name[std::mem::replace(&mut start, end + 1)..end])
}

impl<'n> Common<'n> {
    /// Short names, such as those of custom kernels, are not held against the others.
    pub fn of(names: impl IntoIterator<Item = &'n str>) -> Self {
        let long: HashSet<_> = names.into_iter().filter(|it| it.len() > SHOWN).collect();
        let sets = long.iter().map(|name| HashSet::from_iter(parts(name)));
        let shared = sets.reduce(|all: HashSet<_>, own| &all & &own);
        Self(shared.filter(|_| long.len() > 1).unwrap_or_default())
    }

    /// `name`, if it is short. Else the parts that set it apart.
    pub fn shorten(&self, name: &str) -> String {
        if name.len() <= SHOWN {
            return printable(name);
        }
        let mut kept = String::new();
        for part in parts(name) {
            match (self.0.contains(part), kept.ends_with(GAP)) {
                (true, true) => {}
                (true, false) => kept.push_str(GAP),
                (false, is_after_gap) if is_after_gap || kept.is_empty() => kept.push_str(part),
                (false, _) => kept.extend(["_", part]),
            }
        }
        // A name alone starts with its file's problem type, and says most from its tile on.
        if let Some(tile) = kept.find("_MT").filter(|_| self.0.is_empty()) {
            kept.replace_range(..=tile, GAP);
        }
        cut(&kept)
    }
}

fn cut(text: &str) -> String {
    let kept: String = printable(text).chars().take(SHOWN).collect();
    if text.chars().count() > SHOWN {
        kept.trim_end_matches('.').to_owned() + GAP
    } else {
        kept
    }
}

/// Two texts, each cut to where it differs from the other.
pub fn apart(texts: [&str; 2]) -> [String; 2] {
    if texts.iter().any(|text| parts(text).count() > 1) {
        let common = Common::of(texts);
        return texts.map(|text| common.shorten(text));
    }
    /// The characters that stay before the first that differs.
    const LEAD: usize = 16;
    let same = texts[0]
        .chars()
        .zip(texts[1].chars())
        .take_while(|(a, b)| a == b);
    match same.count() {
        same if same + LEAD < SHOWN || texts.iter().all(|it| it.len() <= SHOWN) => texts.map(cut),
        same => texts.map(|it| {
            cut(&String::from_iter(
                GAP.chars().chain(it.chars().skip(same - LEAD)),
            ))
        }),
    }
}
