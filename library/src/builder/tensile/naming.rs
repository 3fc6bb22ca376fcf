//! Kernels' names, which list the parameters that vary anywhere in the build.

use std::fmt::Write;
use std::sync::LazyLock;

use gemmsmith_schema::Keys;
use gemmsmith_schema::keys::TensileSolution as S;

use super::super::naming::{abbreviate_float, abbreviate_int, abbreviate_list, capitals};
use super::derive::Solution;
use super::values::{Value, Values};

const END_OF_VALUE: char = ' ';
/// Stands for a parameter that a solution lacks, since an empty value is still named.
const ABSENT: &str = "?";

/// Those that every name has in its first part, or in its problem type.
const NEVER_LISTED: [usize; 6] = [
    S::CustomKernelName.index(),
    S::DepthU.index(),
    S::Fp16AltImpl.index(),
    S::Fp16AltImplRound.index(),
    S::LdcEqualsLdd.index(),
    S::MatrixInstruction.index(),
];

/// The fields that a name may list, in its order, each with its letters.
static CANDIDATES: LazyLock<Vec<(usize, String)>> = LazyLock::new(|| {
    let fields = S::scope().fields.iter().enumerate();
    let listed = fields.filter(|(position, field)| {
        (!field.derived || *position == S::Kernel.index()) && !NEVER_LISTED.contains(position)
    });
    let letters = |position, name: &str| match position == S::MACInstruction.index() {
        // Its letters would be those of the matrix instruction.
        true => String::new(),
        false => name.replace(char::is_lowercase, ""),
    };
    listed
        .map(|(position, field)| (position, letters(position, field.name)))
        .collect()
});

/// What a solution's name is made of.
pub(super) enum NameParts {
    Custom(Box<str>),
    Generated {
        /// As in `MT64x32x16_MI16x16x4x1_SN`.
        tile: Box<str>,
        /// The abbreviated value of each candidate.
        values: Box<str>,
    },
}

impl NameParts {
    /// Also notes the solution in `variation`. `isa` is as names spell it.
    pub fn new(solution: Solution<'_, '_>, isa: &str, variation: &mut Variation) -> Self {
        let isa = if solution.is_assembly() { isa } else { "000" };
        let mut values = solution.values;
        let custom = values.text(S::CustomKernelName);
        if !custom.is_empty() {
            return Self::Custom(custom.into());
        }
        let ([height, width], depth) = (solution.tile.whole, values.int(S::DepthU));
        let mut tile = format!("MT{height}x{width}x{depth}");
        if let Some([m, n, k, blocks]) = solution.matrix.map(|matrix| matrix.instruction) {
            let _ = write!(tile, "_MI{m}x{n}x{k}x{blocks}");
        }
        tile.push_str(if values.is(S::LdcEqualsLdd) {
            "_SE"
        } else {
            "_SN"
        });
        values.set(S::Kernel, true);
        values.put(S::ISA, Value::Text(isa.to_owned().into()));
        let mut spelt = String::with_capacity(3 * CANDIDATES.len());
        for &(position, _) in CANDIDATES.iter() {
            match position == S::ISA.index() {
                true => spelt.push_str(isa),
                false => abbreviate(values.value(position), &mut spelt),
            }
            spelt.push(END_OF_VALUE);
        }
        variation.note(&values);
        Self::Generated {
            tile: tile.into(),
            values: spelt.into(),
        }
    }
}

fn abbreviate(value: &Value<'_>, out: &mut String) {
    match value {
        Value::Absent => out.push_str(ABSENT),
        Value::Int(int) => abbreviate_int(*int, out),
        Value::Float(float) => abbreviate_float(*float, out),
        Value::Text(text) => out.extend(capitals(text)),
        Value::List(items) => abbreviate_list(items, out),
        Value::Map(entries) => {
            for (place, (index, value)) in entries.iter().enumerate() {
                let _ = write!(out, "{}{index}{value}", if place > 0 { "_" } else { "" });
            }
        }
    }
}

/// In which candidates some solutions differ from the first of them.
#[derive(Default)]
pub(super) struct Variation {
    first: Vec<Value<'static>>,
    varies: Vec<bool>,
    /// Whether names list all candidates none the less.
    pub is_full: bool,
}

impl Variation {
    fn note(&mut self, values: &Values<'_>) {
        self.compare(
            CANDIDATES
                .iter()
                .map(|&(position, _)| values.value(position)),
        );
    }

    fn compare<'v>(&mut self, values: impl Iterator<Item = &'v Value<'v>>) {
        if self.first.is_empty() {
            self.first = values.map(Value::to_owned).collect();
            self.varies = vec![false; self.first.len()];
            return;
        }
        for ((varies, first), value) in self.varies.iter_mut().zip(&self.first).zip(values) {
            *varies = *varies || first != value;
        }
    }

    /// Adds solutions that come after all so far.
    pub fn extend(&mut self, later: &Self) {
        self.compare(later.first.iter());
        for (varies, later) in self.varies.iter_mut().zip(&later.varies) {
            *varies |= later;
        }
    }

    /// The name of a solution among these, given that of its problem type.
    pub fn name(&self, parts: &NameParts, problem: &str) -> String {
        let (tile, values) = match parts {
            NameParts::Custom(name) => return name.to_string(),
            NameParts::Generated { tile, values } => (tile, values),
        };
        let mut name = String::with_capacity(512);
        name.extend([problem, "_", tile]);
        let variation = self.first.iter().zip(&self.varies);
        let candidates = CANDIDATES.iter().zip(values.split([END_OF_VALUE]));
        for (((position, letters), value), (first, &varies)) in candidates.zip(variation) {
            let counts = self.is_full || (varies && !matches!(first, Value::Absent));
            let is_listed = counts && value != ABSENT;
            if is_listed || *position == S::Kernel.index() {
                name.extend(["_", letters, value]);
            }
        }
        name
    }
}
