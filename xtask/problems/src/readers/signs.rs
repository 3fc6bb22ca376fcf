//! What shows that a line is about a problem, though it cannot be read.

/// Only a problem has these, so a line with one of them is named if it is not used.
const SIGNS: [&str; 5] = [
    "--transA ",
    "--transposeA ",
    "--a_type ",
    "transA: ",
    "call_count: ",
];

pub(super) fn has_signs(text: &str) -> bool {
    let has_size = |flag: &str| {
        let mut rests = text.split(flag).skip(1);
        rests.any(|rest| rest.starts_with(|each: char| each.is_ascii_digit()))
    };
    SIGNS.iter().any(|sign| text.contains(sign))
        || ["-m ", "-n ", "-k "].into_iter().all(has_size)
        || ["M: ", "N: ", "K: "].into_iter().all(has_size)
        || (text.starts_with(['G', 'S']) && text.contains("TunableOp_") && !text.contains('('))
}
