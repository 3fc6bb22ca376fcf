//! rocBLAS's trace, `ROCBLAS_LAYER=1`: a function's name and its arguments in order.

use anyhow::ensure;
use gemmsmith_tuned::Library;

use super::Found;
use crate::call::{Call, Form};
use crate::rocblas::{Batching, Routine};

/// Every argument that a GEMM may have, in order. A, B, C and D are addresses.
#[rustfmt::skip]
const ARGUMENTS: [&str; 29] = [
    "transA", "transB", "m", "n", "k", "alpha", "A", "a_type", "lda", "stride_a", "B", "b_type", "ldb", "stride_b",
    "beta", "C", "c_type", "ldc", "stride_c", "D", "d_type", "ldd", "stride_d", "batch_count", "compute_type",
    "algo", "solution_index", "flags", "atomics_mode",
];

fn takes(routine: Routine, argument: &str) -> bool {
    let is_strided = routine.batching == Batching::Strided;
    match argument {
        "stride_d" => is_strided && routine.is_extended,
        "stride_a" | "stride_b" | "stride_c" => is_strided,
        "batch_count" => routine.batching != Batching::Single,
        "D" | "ldd" | "algo" | "solution_index" | "flags" => routine.is_extended,
        _ => routine.is_extended || !argument.ends_with("_type"),
    }
}

/// `text` starts with the function's name.
pub(super) fn parse(text: &str) -> anyhow::Result<Found> {
    let mut values = split(text);
    let function = values.next().unwrap_or_default();
    let Some(routine) = Routine::named(function)? else {
        return Ok(Found::NoGemm(function.to_owned()));
    };
    let mut fields = vec![("function", function)];
    let mut addend = "";
    for name in ARGUMENTS.into_iter().filter(|name| takes(routine, name)) {
        let value = values.next().unwrap_or_default();
        match name {
            // Older releases lack it, and another rank's output may follow it at once.
            "atomics_mode" if value.starts_with("atomics_not") => {
                fields.push(("atomics_not_allowed", "1"));
            }
            "atomics_mode" => {}
            "C" => addend = value,
            "D" if value != addend => fields.push(("outofplace", "1")),
            _ => {
                ensure!(!value.is_empty(), "the trace of {function} is cut short");
                fields.push((name, value));
            }
        }
    }
    let library = Some(Library::Rocblas);
    Ok(Found::Calls(Call::of_fields(
        Form::Trace,
        library,
        &fields,
    )?))
}

/// A complex number has a comma inside its brackets.
pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let pieces = text.split(move |each| {
        match each {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        each == ',' && depth == 0
    });
    pieces.map(str::trim)
}

/// Writes `text` with each address replaced by whether it repeats the last, which is all that they
/// say of a problem. Calls that differ only in their buffers then read alike.
pub(super) fn without_addresses(text: &str, out: &mut String) {
    out.clear();
    let mut last = "";
    let mut symbol = '0';
    let mut done = 0;
    for at in memchr::memchr_iter(b'x', text.as_bytes()) {
        if !text[..at].ends_with(",0") {
            continue;
        }
        let digits = text[at + 1..].bytes().take_while(u8::is_ascii_hexdigit);
        let address = &text[at + 1..][..digits.count()];
        if address != last {
            symbol = if symbol == '0' { '1' } else { '0' };
        }
        last = address;
        out.push_str(&text[done..=at]);
        out.push(symbol);
        done = at + 1 + address.len();
    }
    out.push_str(&text[done..]);
}
