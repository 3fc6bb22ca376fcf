//! What the colours of maps mean.

use std::collections::BTreeSet;

use gemmsmith_library::select::Origin;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Colouring {
    /// The size and shape of the solution's tile
    Tile,
    /// How far the size is from the one that its solution was tuned for
    Distance,
}

/// Each with its colour. Red against blue stays apart for those who confuse red and green.
pub const BANDS: [(&str, &str); 7] = [
    ("tuned size", "#2166ac"),
    ("under 2 times off", "#7fb9da"),
    ("2 to 8 times", "#f6e08a"),
    ("8 to 64 times", "#f39a55"),
    ("64 times or more", "#c9342c"),
    ("by a rule, or estimated", "#9aa0a8"),
    ("scan or fallback", "#8a4fa8"),
];

/// A position in [`BANDS`].
pub fn band(origin: Origin) -> usize {
    match origin {
        Origin::Tuned(_) | Origin::Override => 0,
        Origin::Neighbour(row) => 1 + [2.0, 8.0, 64.0].partition_point(|&end| end <= row.distance),
        Origin::Rule | Origin::Model => 5,
        Origin::Scan | Origin::Fallback => 6,
    }
}

impl Colouring {
    /// The style sheet shows the layer whose button is on.
    pub(super) fn switch(self) -> String {
        let button = |colouring, name| {
            let state = if self == colouring { " checked" } else { "" };
            format!("<label><input type=radio name=colour id={name}{state}>{name}</label>")
        };
        let bands = BANDS.iter().enumerate();
        let legend = bands.map(|(band, (name, _))| format!("<li class=d{band}>{name}"));
        format!(
            "<div>Colour by {}{}<ul class=far>{}</ul></div>",
            button(Self::Tile, "tile"),
            button(Self::Distance, "distance"),
            String::from_iter(legend)
        )
    }
}

pub fn tile_class([rows, columns]: [u64; 2]) -> String {
    format!("t{rows}x{columns}")
}

/// Smallest first.
pub fn tile_legend(tiles: &BTreeSet<[u64; 2]>) -> String {
    let mut tiles = Vec::from_iter(tiles.iter().copied());
    tiles.sort_by_key(|[rows, columns]| rows.saturating_mul(*columns));
    let item = |tile @ [rows, columns]: [u64; 2]| {
        format!("<li class={}>{rows}x{columns}", tile_class(tile))
    };
    let items = String::from_iter(tiles.into_iter().map(item));
    format!("<ul class=tile>{items}</ul>")
}

/// A tile has one colour on every map and page: its area gives the hue, and its shape the lightness.
pub fn style(tiles: &BTreeSet<[u64; 2]>) -> String {
    let of_tile = |&tile: &[u64; 2]| {
        let [rows, columns] = tile.map(|side| (side as f64).log2());
        // From 16x16 to 256x256.
        let hue = 290.0 - 34.0 * (rows + columns - 8.0).clamp(-1.0, 8.5);
        let lightness = 72.0 + 6.5 * (columns - rows).clamp(-4.0, 3.0);
        let class = tile_class(tile);
        format!(".{class}{{--c:oklch({lightness:.0}% .14 {hue:.0})}}")
    };
    let bands = BANDS.iter().enumerate();
    let bands = bands.map(|(band, (_, colour))| format!(".d{band}{{--c:{colour}}}"));
    bands.chain(tiles.iter().map(of_tile)).collect()
}
