//! PyTorch TunableOp's CSV: validators, then `operator,signature,solution,time` for each problem.

use crate::{Cell, Library, Line, Row, Solution, Table};

/// PyTorch's name of a type, hipblaslt-bench's, and that of its sums. A name that starts with another
/// comes before it.
const TYPES: [(&str, &str, &str); 12] = [
    ("float", "f32_r", "f32_r"),
    ("tf32", "f32_r", "xf32_r"),
    ("double", "f64_r", "f64_r"),
    ("Half", "f16_r", "f32_r"),
    ("BFloat16", "bf16_r", "f32_r"),
    ("Float8_e4m3fnuz", "f8_fnuz_r", "f32_r"),
    ("Float8_e5m2fnuz", "bf8_fnuz_r", "f32_r"),
    ("Float8_e4m3fn", "f8_r", "f32_r"),
    ("Float8_e5m2", "bf8_r", "f32_r"),
    ("Float4_e2m1fn_x2", "f4_r", "f32_r"),
    ("c10::complex<float>", "f32_c", "f32_c"),
    ("c10::complex<double>", "f64_c", "f64_c"),
];

type Values<'t> = Vec<(&'static str, Cell<'t>)>;

/// PyTorch's name of the type that hipblaslt-bench calls `name`.
pub fn torch_type(name: &str) -> Option<&'static str> {
    let found = TYPES.iter().find(|(_, each, _)| *each == name);
    found.map(|&(torch, ..)| torch)
}

/// `None` if the line is not TunableOp's.
pub(crate) fn line<'t>(cells: &[Cell<'t>]) -> Option<Line<'t>> {
    let start = cells.iter().position(|cell| !cell.text.is_empty())?;
    match &cells[start..] {
        [first, name, value, ..] if first.text == "Validator" => Some(Line::Validator {
            name: name.clone(),
            value: value.clone(),
        }),
        [operator, signature, rest @ ..] if operator.text.contains("TunableOp_") => {
            Some(row(operator, signature, rest).map_or_else(Line::Malformed, Line::Row))
        }
        _ => None,
    }
}

fn row<'t>(
    operator: &Cell<'t>,
    signature: &Cell<'t>,
    rest: &[Cell<'t>],
) -> Result<Row<'t>, String> {
    let mut values = of_operator(operator)
        .ok_or_else(|| format!("the operator `{}` is not known", operator.text))?;
    let sizes = of_signature(signature)
        .ok_or_else(|| format!("`{}` is no signature of a GEMM", signature.text))?;
    values.extend(sizes);
    let solution = match rest.first() {
        Some(name) => solution(name.text)?.map(|solution| (solution, name.span.clone())),
        None => None,
    };
    let milliseconds = rest.get(1).and_then(|time| time.text.parse::<f64>().ok());
    Ok(Row {
        table: Table::TunableOp,
        follows_header: false,
        values,
        solution,
        microseconds: milliseconds.map(|time| time * 1000.0),
    })
}

/// As in `GemmTunableOp_Half_TN`, or with three types for a scaled product.
fn of_operator<'t>(operator: &Cell<'t>) -> Option<Values<'t>> {
    let (kind, mut rest) = operator.text.split_once("TunableOp_")?;
    let mut next_type = || {
        let &(torch, name, sums) = TYPES.iter().find(|(torch, ..)| rest.starts_with(torch))?;
        rest = rest[torch.len()..].strip_prefix('_')?;
        Some((name, sums))
    };
    let (a, sums) = next_type()?;
    let mut values = match kind {
        "Gemm" | "GemmStridedBatched" => vec![("b_type", a), ("c_type", a), ("d_type", a)],
        "GemmAndBias" => vec![
            ("b_type", a),
            ("c_type", a),
            ("d_type", a),
            ("bias_vector", "1"),
        ],
        "ScaledGemm" => {
            let (b, _) = next_type()?;
            let (c, _) = next_type()?;
            let scales = [("scaleA", "1"), ("scaleB", "1")];
            [&[("b_type", b), ("c_type", c), ("d_type", c)][..], &scales].concat()
        }
        _ => return None,
    };
    values.extend([("a_type", a), ("compute_type", sums)]);
    let values = values.into_iter();
    Some((values.map(|(name, text)| (name, operator.meaning(text)))).collect())
}

/// As in `tn_8_4_2_B_3_ld_2_2_8`, which a scaled product continues with `_rw_0_bias_None`.
fn of_signature<'t>(signature: &Cell<'t>) -> Option<Values<'t>> {
    let (sizes, bias) = (signature.text.split_once("_bias_")).unwrap_or((signature.text, "None"));
    let mut words = sizes.split('_');
    let (trans_a, trans_b) = words.next()?.split_at_checked(1)?;
    let mut values = vec![("transA", trans_a), ("transB", trans_b)];
    let mut names = &["m", "n", "k"][..];
    loop {
        for &name in names {
            values.push((name, words.next().filter(|word| !word.is_empty())?));
        }
        names = match words.next() {
            None => break,
            Some("B") => &["batch_count"],
            Some("ld") => &["lda", "ldb", "ldc"],
            Some("rw") => {
                if words.next()? != "0" {
                    values.extend([("scaleA", "2"), ("scaleB", "2")]);
                }
                &[]
            }
            Some(_) => return None,
        };
    }
    if let Some(&(_, ldc)) = values.iter().find(|(name, _)| *name == "ldc") {
        values.push(("ldd", ldc));
    }
    if bias != "None" {
        let mut known = TYPES.iter();
        let (_, name, _) = known.find(|(torch, ..)| torch.eq_ignore_ascii_case(bias))?;
        values.extend([("bias_vector", "1"), ("bias_type", name)]);
    }
    let values = values.into_iter();
    Some((values.map(|(name, text)| (name, signature.meaning(text)))).collect())
}

/// Older files have the transposes before the index.
fn solution(name: &str) -> Result<Option<Solution>, String> {
    let unknown = || format!("`{name}` names no solution");
    let library = match name {
        "" | "Default" => return Ok(None),
        _ if name.starts_with("Gemm_Hipblaslt_") => Library::Hipblaslt,
        _ if name.starts_with("Gemm_Rocblas_") => Library::Rocblas,
        _ => return Err(unknown()),
    };
    let written = name.rsplit('_').next().and_then(|index| index.parse().ok());
    Ok(Solution::as_written(library, written.ok_or_else(unknown)?))
}
