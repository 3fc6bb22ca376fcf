//! The table of architectures.

use crate::{Chips, Family, FormatSet, Kernels, Matrix, Target};

/// A row with nothing particular about it.
const fn chip(name: &'static str, schedule: &'static str, matrix: Matrix) -> Target {
    Target {
        name,
        aliases: &[],
        schedule,
        in_rocblas: Some(schedule),
        needs_coherent_stores: false,
        matrix,
        formats: FormatSet::ALL,
        compute_units: None,
        device_ids: &[],
        chips: None,
        first_stepping: None,
        stepping_of: None,
        is_always_marked: false,
        kernels: None,
    }
}

/// A chip without a code name, which TensileLite's loaders know from the format `since` on. Tensile
/// has one format for all its releases.
const fn newer(name: &'static str, matrix: Matrix, since: &str) -> Target {
    Target {
        formats: FormatSet::since(since).union(FormatSet::of_family(Family::Tensile)),
        in_rocblas: None,
        ..chip(name, name, matrix)
    }
}

#[rustfmt::skip]
pub(crate) const TARGETS: &[Target] = &[
    Target { device_ids: &[0x7300], ..chip("gfx803", "r9nano", Matrix::None) },
    Target { device_ids: &[0x6863, 0x6862, 0x687f, 0x6860, 0x6861], ..chip("gfx900", "vega10", Matrix::None) },
    Target { device_ids: &[0x66a0, 0x66a1, 0x66a7], ..chip("gfx906", "vega20", Matrix::None) },
    Target {
        compute_units: Some(120),
        device_ids: &[0x7380, 0x7388, 0x738c, 0x7390],
        ..chip("gfx908", "arcturus", Matrix::Cdna1)
    },
    Target {
        compute_units: Some(110),
        is_always_marked: true,
        kernels: Some(Kernels {
            device_ids: &[0x740c, 0x740f], shared_kibibytes: 64, compute_units: 104, chiplets: 1,
            memory_bytes: 960.0, operations: [1024.0, 1024.0, 256.0, 256.0],
        }),
        device_ids: &[0x0050, 0x0051, 0x0052, 0x0054, 0x0062, 0x7400, 0x740c],
        ..chip("gfx90a", "aldebaran", Matrix::Cdna2)
    },
    Target {
        needs_coherent_stores: true,
        device_ids: &[0x0049, 0x0050],
        ..chip("gfx940", "aquavanjaram", Matrix::Cdna3)
    },
    Target {
        in_rocblas: Some("aquavanjaram941"),
        needs_coherent_stores: true,
        device_ids: &[0x0049, 0x0050],
        ..chip("gfx941", "aquavanjaram", Matrix::Cdna3)
    },
    Target {
        in_rocblas: Some("aquavanjaram942"),
        compute_units: Some(304),
        is_always_marked: true,
        kernels: Some(Kernels {
            device_ids: &[0x74a0, 0x74a1], shared_kibibytes: 64, compute_units: 304, chiplets: 8,
            memory_bytes: 2500.0, operations: [4096.0, 2048.0, 256.0, 256.0],
        }),
        device_ids: &[0x0049, 0x0050],
        ..chip("gfx942", "aquavanjaram", Matrix::Cdna3)
    },
    Target {
        compute_units: Some(256),
        is_always_marked: true,
        chips: Some(Chips {
            base: 0x75a0,
            variants: &[0x75a2, 0x75a3, 0x75a8, 0x75b0, 0x75b2, 0x75b3, 0x75b8],
        }),
        kernels: Some(Kernels {
            device_ids: &[0x75a0], shared_kibibytes: 160, compute_units: 256, chiplets: 8,
            memory_bytes: 3300.0, operations: [8192.0, 4096.0, 256.0, 128.0],
        }),
        device_ids: &[0x75a0],
        ..newer("gfx950", Matrix::Cdna4, "rocm-7.1")
    },
    chip("gfx1010", "navi10", Matrix::None),
    chip("gfx1011", "navi12", Matrix::None),
    chip("gfx1012", "navi14", Matrix::None),
    Target { device_ids: &[0x73a2, 0x73a5], ..chip("gfx1030", "navi21", Matrix::None) },
    Target { formats: FormatSet::of_family(Family::Tensile), ..chip("gfx1031", "navi22", Matrix::None) },
    Target {
        is_always_marked: true,
        kernels: Some(Kernels {
            device_ids: &[0x744c], shared_kibibytes: 64, compute_units: 48, chiplets: 1,
            memory_bytes: 380.0, operations: [1024.0, 1024.0, 256.0, 8.0],
        }),
        device_ids: &[0x73f0],
        ..chip("gfx1100", "navi31", Matrix::Rdna3)
    },
    Target { device_ids: &[0x73f0], ..chip("gfx1101", "navi32", Matrix::Rdna3) },
    Target { device_ids: &[0x73f0], ..chip("gfx1102", "navi33", Matrix::Rdna3) },
    Target { device_ids: &[0x15c8], ..newer("gfx1103", Matrix::Rdna3, "rocm-6.4") },
    Target { device_ids: &[0x150e], ..newer("gfx1150", Matrix::Rdna3, "rocm-6.4") },
    Target {
        in_rocblas: Some("gfx1151"),
        kernels: Some(Kernels {
            device_ids: &[0x1586], shared_kibibytes: 64, compute_units: 20, chiplets: 1,
            memory_bytes: 90.0, operations: [1024.0, 1024.0, 256.0, 8.0],
        }),
        device_ids: &[0x1536],
        ..newer("gfx1151", Matrix::Rdna3, "rocm-6.4")
    },
    Target { device_ids: &[0x1114], ..newer("gfx1152", Matrix::Rdna3, "2026") },
    Target { device_ids: &[0x1902], ..newer("gfx1153", Matrix::Rdna3, "2026") },
    Target { device_ids: &[0x73f0], ..chip("gfx1200", "gfx1200", Matrix::Rdna4) },
    Target {
        is_always_marked: true,
        kernels: Some(Kernels {
            device_ids: &[0x7550], shared_kibibytes: 64, compute_units: 32, chiplets: 1,
            memory_bytes: 215.0, operations: [4096.0, 2048.0, 256.0, 8.0],
        }),
        device_ids: &[0x73f0],
        ..chip("gfx1201", "gfx1201", Matrix::Rdna4)
    },
    Target {
        is_always_marked: true,
        first_stepping: Some("gfx1250v0"),
        // Nothing is published of its products, so it borrows the rates of gfx950's.
        kernels: Some(Kernels {
            device_ids: &[], shared_kibibytes: 320, compute_units: 256, chiplets: 8,
            memory_bytes: 3300.0, operations: [8192.0, 4096.0, 256.0, 128.0],
        }),
        ..newer("gfx1250", Matrix::Gfx125, "2026")
    },
    Target { stepping_of: Some("gfx1250"), ..newer("gfx1250-strict", Matrix::Gfx125, "2026") },
    Target {
        aliases: &["sm_90a", "sm90"],
        in_rocblas: None,
        kernels: Some(Kernels {
            device_ids: &[0x2330], shared_kibibytes: 227, compute_units: 132, chiplets: 1,
            memory_bytes: 1660.0, operations: [8192.0, 4096.0, 256.0, 256.0],
        }),
        ..chip("sm_90", "sm_90", Matrix::Hopper)
    },
];
