//! The chips that the 2026 runtime tells apart by PCI id.

/// The only architecture that has any.
pub(crate) const ARCHITECTURE: &str = "gfx950";
/// The chip whose logic serves the others where they have none.
pub(crate) const BASE: i32 = 0x75a0;
pub(crate) const IDS: [i32; 8] = [BASE, 0x75b0, 0x75a2, 0x75b2, 0x75a3, 0x75b3, 0x75a8, 0x75b8];
