//! Typing scalars as upstream's three loaders do.

use crate::Type;

/// One of upstream's ways to type a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The library build's own loader, for logic. It ignores quotes, tags and letter case, and
    /// takes for a float whatever Python does.
    Build,
    /// The general reader, for configs: YAML 1.1 with `true`, `True`, `false` and `False` as the
    /// only bools.
    Strict,
    /// PyYAML's safe loader, for kernel metadata: YAML 1.1.
    PyYaml,
}

/// A typed scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
// With a one-byte tag, copies move the padding piecewise, which stalls the processor.
#[repr(u64)]
pub enum Scalar<'t> {
    /// Null.
    Null,
    /// A bool.
    Bool(bool),
    /// An int.
    Int(i64),
    /// An int that does not fit 64 bits.
    HugeInt,
    /// A float.
    Float(f64),
    /// A string.
    Str(&'t str),
}

impl Scalar<'_> {
    /// The scalar's type.
    #[inline]
    pub fn value_type(self) -> Type {
        match self {
            Self::Null => Type::Null,
            Self::Bool(_) => Type::Bool,
            Self::Int(_) | Self::HugeInt => Type::Int,
            Self::Float(_) => Type::Float,
            Self::Str(_) => Type::Str,
        }
    }
}

impl Dialect {
    /// The value of a scalar without quotes.
    pub fn plain(self, text: &str) -> Scalar<'_> {
        let is_word = |word: &str| text.eq_ignore_ascii_case(word);
        match (self, text) {
            (_, "" | "~" | "null" | "Null" | "NULL") => Scalar::Null,
            (_, "true" | "True")
            | (Self::PyYaml, "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON") => {
                Scalar::Bool(true)
            }
            (_, "false" | "False")
            | (Self::PyYaml, "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF") => {
                Scalar::Bool(false)
            }
            // Most speeds are this.
            (_, "0.0") => Scalar::Float(0.0),
            (Self::Build, _) if is_word("null") => Scalar::Null,
            (Self::Build, _) if is_word("true") || is_word("false") => {
                Scalar::Bool(is_word("true"))
            }
            (Self::Build, _) => python_number(text).unwrap_or(Scalar::Str(text)),
            _ => yaml_1_1_number(text).unwrap_or(Scalar::Str(text)),
        }
    }

    /// The value of a quoted or a block scalar.
    #[inline]
    pub fn quoted(self, text: &str) -> Scalar<'_> {
        match self {
            Self::Build if !text.is_empty() => match self.plain(text) {
                Scalar::Null => Scalar::Str(text),
                typed => typed,
            },
            _ => Scalar::Str(text),
        }
    }
}

fn split_sign(text: &str) -> (i8, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn all_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn python_number(text: &str) -> Option<Scalar<'static>> {
    if all_digits(split_sign(text).1) {
        return Some(text.parse().map_or(Scalar::HugeInt, Scalar::Int));
    }
    let text = text.trim();
    let bytes = text.as_bytes();
    if !matches!(
        bytes.first()?,
        b'0'..=b'9' | b'+' | b'-' | b'.' | b'i' | b'I' | b'n' | b'N'
    ) {
        return None;
    }
    if !text.contains('_') {
        return text.parse().ok().map(Scalar::Float);
    }
    let between_digits = |at: usize| {
        at > 0
            && bytes[at - 1].is_ascii_digit()
            && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
    };
    let separators_fit = memchr::memchr_iter(b'_', bytes).all(between_digits);
    separators_fit.then(|| text.replace('_', "").parse().ok().map(Scalar::Float))?
}

fn yaml_1_1_number(text: &str) -> Option<Scalar<'static>> {
    let (sign, body) = split_sign(text);
    let signed = |magnitude: f64| Scalar::Float(magnitude * f64::from(sign));
    match (body, body.as_bytes()) {
        (".inf" | ".Inf" | ".INF", _) => Some(signed(f64::INFINITY)),
        (".nan" | ".NaN" | ".NAN", _) => (body == text).then_some(Scalar::Float(f64::NAN)),
        (_, [b'.', b'0'..=b'9', ..]) if body == text => yaml_1_1_float(body).map(signed),
        (_, [b'0'..=b'9', ..]) if body.contains('.') => yaml_1_1_float(body).map(signed),
        (_, [b'0'..=b'9', ..]) => {
            let value = yaml_1_1_int(body)?.saturating_mul(i128::from(sign));
            Some(i64::try_from(value).map_or(Scalar::HugeInt, Scalar::Int))
        }
        _ => None,
    }
}

fn yaml_1_1_int(body: &str) -> Option<i128> {
    let (digits, radix) = match body.as_bytes() {
        [b'0', b'b', _, ..] => (&body[2..], 2),
        [b'0', b'x', _, ..] => (&body[2..], 16),
        [b'0', ..] => (body, 8),
        _ => return base_60(body),
    };
    in_radix(digits, radix)
}

fn in_radix(digits: &str, radix: u32) -> Option<i128> {
    digits
        .chars()
        .filter(|&digit| digit != '_')
        .try_fold(0_i128, |value, digit| {
            Some(
                value
                    .saturating_mul(radix.into())
                    .saturating_add(digit.to_digit(radix)?.into()),
            )
        })
}

/// A decimal number, perhaps followed by sixtieths as in `1:30`.
fn base_60(text: &str) -> Option<i128> {
    let mut parts = text.split(':');
    let first = in_radix(parts.next()?, 10)?;
    parts.try_fold(first, |value, part| {
        let sixtieths = in_radix(part, 10)
            .filter(|&value| all_digits(part) && part.len() <= 2 && value < 60)?;
        Some(value.saturating_mul(60).saturating_add(sixtieths))
    })
}

/// YAML 1.1 wants a point, and a sign on any exponent.
fn yaml_1_1_float(body: &str) -> Option<f64> {
    let (whole, rest) = body.split_once('.')?;
    let (fraction, exponent) = rest.split_at(rest.find(['e', 'E']).unwrap_or(rest.len()));
    in_radix(fraction, 10)?;
    if whole.contains(':') {
        let fraction: f64 = format!("0.{}", fraction.replace('_', "")).parse().ok()?;
        return exponent
            .is_empty()
            .then_some(base_60(whole)? as f64 + fraction);
    }
    in_radix(whole, 10)?;
    let exponent_fits = exponent.is_empty()
        || exponent[1..]
            .strip_prefix(['+', '-'])
            .is_some_and(all_digits);
    exponent_fits.then(|| body.replace('_', "").parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::Scalar::{Bool, Float, HugeInt, Int, Null, Str};
    use super::*;

    const DIALECTS: [Dialect; 3] = [Dialect::Build, Dialect::Strict, Dialect::PyYaml];

    #[test]
    fn plain_scalars_are_typed_as_each_loader_does() {
        let cases = [
            ("True", [Bool(true); 3]),
            ("TRUE", [Bool(true), Str("TRUE"), Bool(true)]),
            ("tRue", [Bool(true), Str("tRue"), Str("tRue")]),
            ("no", [Str("no"), Str("no"), Bool(false)]),
            ("on", [Str("on"), Str("on"), Bool(true)]),
            ("1e-3", [Float(0.001), Str("1e-3"), Str("1e-3")]),
            ("1.0e3", [Float(1000.0), Str("1.0e3"), Str("1.0e3")]),
            ("-.5", [Float(-0.5), Str("-.5"), Str("-.5")]),
            ("1.0e-3", [Float(0.001); 3]),
            ("1.", [Float(1.0); 3]),
            (".5", [Float(0.5); 3]),
            ("-12", [Int(-12); 3]),
            ("010", [Int(10), Int(8), Int(8)]),
            ("08", [Int(8), Str("08"), Str("08")]),
            ("0x10", [Str("0x10"), Int(16), Int(16)]),
            ("0o10", [Str("0o10"); 3]),
            ("1_000", [Float(1000.0), Int(1000), Int(1000)]),
            ("1:30", [Str("1:30"), Int(90), Int(90)]),
            ("1:30.5", [Str("1:30.5"), Float(90.5), Float(90.5)]),
            (
                ".inf",
                [Str(".inf"), Float(f64::INFINITY), Float(f64::INFINITY)],
            ),
            ("inf", [Float(f64::INFINITY), Str("inf"), Str("inf")]),
            ("4.33.0", [Str("4.33.0"); 3]),
            ("none", [Str("none"); 3]),
            ("~", [Null; 3]),
            ("", [Null; 3]),
            ("9223372036854775808", [HugeInt; 3]),
            ("-9223372036854775808", [Int(i64::MIN); 3]),
        ];
        for (text, expected) in cases {
            assert_eq!(
                DIALECTS.map(|dialect| dialect.plain(text)),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn only_the_build_looks_inside_quotes() {
        assert_eq!(
            DIALECTS.map(|dialect| dialect.quoted("4")),
            [Int(4), Str("4"), Str("4")]
        );
        assert_eq!(
            DIALECTS.map(|dialect| dialect.quoted("null")),
            [Str("null"); 3]
        );
        assert_eq!(DIALECTS.map(|dialect| dialect.quoted("")), [Str(""); 3]);
    }
}
