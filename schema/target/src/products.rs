//! The table of GPUs by the names that they are sold under.
//!
//! The figures are those of "AMD GPU specifications" in ROCm's manual.

/// One GPU as a program sees it. A card with two dies is two of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Product {
    /// Its name, without the brand.
    pub name: &'static str,
    /// Its architecture.
    pub architecture: &'static str,
    /// Its units as HIP reports them.
    pub compute_units: u32,
    /// Whether it shares its memory with the CPU.
    pub is_apu: bool,
}

const fn instinct(name: &'static str, architecture: &'static str, compute_units: u32) -> Product {
    Product {
        name,
        architecture,
        compute_units,
        is_apu: false,
    }
}

/// HIP counts work-group processors, each of which is two of the advertised units.
const fn rdna(name: &'static str, architecture: &'static str, advertised: u32) -> Product {
    instinct(name, architecture, advertised / 2)
}

const fn apu(product: Product) -> Product {
    Product {
        is_apu: true,
        ..product
    }
}

const PRODUCTS: &[Product] = &[
    instinct("MI355X", "gfx950", 256),
    instinct("MI350X", "gfx950", 256),
    instinct("MI325X", "gfx942", 304),
    instinct("MI300X", "gfx942", 304),
    apu(instinct("MI300A", "gfx942", 228)),
    instinct("MI250X", "gfx90a", 110),
    instinct("MI250", "gfx90a", 104),
    instinct("MI210", "gfx90a", 104),
    instinct("MI100", "gfx908", 120),
    instinct("MI60", "gfx906", 64),
    instinct("MI50", "gfx906", 60),
    instinct("MI25", "gfx900", 64),
    instinct("VII", "gfx906", 60),
    rdna("RX 9070 XT", "gfx1201", 64),
    rdna("RX 9070", "gfx1201", 56),
    rdna("RX 9070 GRE", "gfx1201", 48),
    rdna("RX 9060 XT", "gfx1200", 32),
    rdna("RX 9060 XT LP", "gfx1200", 32),
    rdna("RX 9060", "gfx1200", 28),
    rdna("R9700", "gfx1201", 64),
    rdna("R9700S", "gfx1201", 64),
    rdna("R9600D", "gfx1201", 48),
    apu(rdna("8065S", "gfx1151", 40)),
    apu(rdna("8060S", "gfx1151", 40)),
    apu(rdna("8050S", "gfx1151", 32)),
    apu(rdna("8040S", "gfx1151", 16)),
    apu(rdna("890M", "gfx1150", 16)),
    apu(rdna("880M", "gfx1150", 12)),
    apu(rdna("860M", "gfx1152", 8)),
    apu(rdna("840M", "gfx1152", 4)),
    rdna("RX 7900 XTX", "gfx1100", 96),
    rdna("RX 7900 XT", "gfx1100", 84),
    rdna("RX 7900 GRE", "gfx1100", 80),
    rdna("RX 7800 XT", "gfx1101", 60),
    rdna("RX 7700 XT", "gfx1101", 54),
    rdna("RX 7700", "gfx1101", 40),
    rdna("RX 7600", "gfx1102", 32),
    rdna("W7900", "gfx1100", 96),
    rdna("W7800", "gfx1100", 70),
    rdna("W7700", "gfx1101", 48),
    rdna("V710", "gfx1101", 54),
    rdna("RX 6950 XT", "gfx1030", 80),
    rdna("RX 6900 XT", "gfx1030", 80),
    rdna("RX 6800 XT", "gfx1030", 72),
    rdna("RX 6800", "gfx1030", 60),
    rdna("RX 6750 XT", "gfx1031", 40),
    rdna("RX 6700 XT", "gfx1031", 40),
    rdna("RX 6700", "gfx1031", 36),
    rdna("RX 6650 XT", "gfx1032", 32),
    rdna("RX 6600 XT", "gfx1032", 32),
    rdna("RX 6600", "gfx1032", 28),
    rdna("W6800", "gfx1030", 60),
    rdna("W6600", "gfx1032", 28),
    rdna("V620", "gfx1030", 72),
    rdna("W5500", "gfx1012", 22),
];

/// Words that tell no GPU from another.
#[rustfmt::skip]
const BRANDS: [&str; 12] = ["amd", "instinct", "radeon", "graphics", "pro", "ai", "rx", "oam", "dual", "slot", "tm", "gpu"];

impl Product {
    /// All that are known.
    pub const ALL: &[Self] = PRODUCTS;

    /// The one that `name` means, with or without its brand, in any case and spacing.
    pub fn named(name: &str) -> Option<&'static Self> {
        let wanted = model(name);
        PRODUCTS.iter().find(|each| model(each.name) == wanted)
    }
}

fn model(name: &str) -> String {
    let lower = name.to_ascii_lowercase();
    let words = lower.split(|each: char| !each.is_ascii_alphanumeric());
    let is_memory =
        |word: &str| (word.strip_suffix("gb")).is_some_and(|n| n.parse::<u16>().is_ok());
    let joined = String::from_iter(words.filter(|word| !BRANDS.contains(word) && !is_memory(word)));
    joined.trim_start_matches("rx").to_owned()
}
