//! Numbers and foreign text in sentences and pages.

pub mod html;

/// As in `1 file` and `1,506 files`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number))
}

/// As in `1,506`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// All of a text, with nothing in it that could break a line or steer a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_have_commas_and_plurals() {
        let counts = [0, 1, 999, 1000, 12_003_040].map(|number| count(number, "file"));
        assert_eq!(
            counts.join("; "),
            "0 files; 1 file; 999 files; 1,000 files; 12,003,040 files"
        );
    }
}
