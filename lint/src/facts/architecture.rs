//! The targets that upstream builds for.

/// A generation of matrix instructions, oldest first within each line of chips.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Matrix {
    None,
    Cdna1,
    Cdna2,
    Cdna3,
    Cdna4,
    Rdna3,
    Rdna4,
    Gfx125,
}

#[derive(Debug)]
pub(crate) struct Architecture {
    pub name: &'static str,
    /// The `ScheduleName` of its logic.
    pub schedule: &'static str,
    pub matrix: Matrix,
    /// The compute units of the chip that logic without a `CUCount` is tuned on.
    pub compute_units: Option<i64>,
}

const fn chip(
    name: &'static str,
    schedule: &'static str,
    matrix: Matrix,
    compute_units: Option<i64>,
) -> Architecture {
    Architecture {
        name,
        schedule,
        matrix,
        compute_units,
    }
}

pub(crate) const ARCHITECTURES: &[Architecture] = &[
    chip("gfx803", "r9nano", Matrix::None, None),
    chip("gfx900", "vega10", Matrix::None, None),
    chip("gfx906", "vega20", Matrix::None, None),
    chip("gfx908", "arcturus", Matrix::Cdna1, Some(120)),
    chip("gfx90a", "aldebaran", Matrix::Cdna2, Some(110)),
    chip("gfx940", "aquavanjaram", Matrix::Cdna3, None),
    chip("gfx941", "aquavanjaram", Matrix::Cdna3, None),
    chip("gfx942", "aquavanjaram", Matrix::Cdna3, Some(304)),
    chip("gfx950", "gfx950", Matrix::Cdna4, Some(256)),
    chip("gfx1010", "navi10", Matrix::None, None),
    chip("gfx1011", "navi12", Matrix::None, None),
    chip("gfx1012", "navi14", Matrix::None, None),
    chip("gfx1030", "navi21", Matrix::None, None),
    chip("gfx1100", "navi31", Matrix::Rdna3, None),
    chip("gfx1101", "navi32", Matrix::Rdna3, None),
    chip("gfx1102", "navi33", Matrix::Rdna3, None),
    chip("gfx1103", "gfx1103", Matrix::Rdna3, None),
    chip("gfx1150", "gfx1150", Matrix::Rdna3, None),
    chip("gfx1151", "gfx1151", Matrix::Rdna3, None),
    chip("gfx1152", "gfx1152", Matrix::Rdna3, None),
    chip("gfx1153", "gfx1153", Matrix::Rdna3, None),
    chip("gfx1200", "gfx1200", Matrix::Rdna4, None),
    chip("gfx1201", "gfx1201", Matrix::Rdna4, None),
    chip("gfx1250", "gfx1250", Matrix::Gfx125, None),
    chip(STRICT, STRICT, Matrix::Gfx125, None),
];

/// The schedule and the folder of gfx1250's first stepping, which has the architecture's name.
pub(crate) const FIRST_STEPPING: &str = "gfx1250v0";
/// What later builders call that stepping, as an architecture of its own.
pub(crate) const STRICT: &str = "gfx1250-strict";
/// The one architecture whose libraries are chosen by PCI chip id.
pub(crate) const CHIP_ID_ARCHITECTURE: &str = "gfx950";
/// The chip that all the others fall back to.
pub(crate) const ROOT_CHIP: &str = "75a0";
pub(crate) const VARIANT_CHIPS: [&str; 7] =
    ["75a2", "75a3", "75a8", "75b0", "75b2", "75b3", "75b8"];

impl Architecture {
    /// Features such as `:xnack+` make no difference.
    pub fn named(name: &str) -> Option<&'static Self> {
        ARCHITECTURES
            .iter()
            .find(|known| known.name == without_features(name))
    }

    pub fn wave_size(&self) -> i64 {
        if isa(self.name).is_some_and(|[major, ..]| major >= 10) {
            32
        } else {
            64
        }
    }
}

/// Whether upstream or gemmsmith builds for a target of this name.
pub fn is_known_target(name: &str) -> bool {
    Architecture::named(name).is_some() || [FIRST_STEPPING, "sm_90"].contains(&name)
}

pub(crate) fn without_features(name: &str) -> &str {
    name.split(':').next().unwrap_or(name)
}

/// The version that a name such as `gfx90a` spells.
pub(crate) fn isa(name: &str) -> Option<[i64; 3]> {
    let digits = name
        .split([':', '-'])
        .next()?
        .strip_prefix("gfx")
        .filter(|digits| matches!(digits.len(), 3 | 4))?;
    let (major, rest) = digits.split_at_checked(digits.len() - 2)?;
    let (minor, step) = rest.split_at_checked(1)?;
    Some([
        major.parse::<u8>().ok()?.into(),
        minor.parse().ok()?,
        i64::from_str_radix(step, 16).ok()?,
    ])
}
