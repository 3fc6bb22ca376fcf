//! A map as markup. A chip has hundreds, so all cells of one colour are one path, a unit to a cell.

use std::collections::{BTreeMap, BTreeSet};

use gemmsmith_library::catalog::map::{Cell, Map};
use gemmsmith_library::select::Origin;

use super::colours::{self, BANDS};
use super::text;

/// The height of a line of labels in the style sheet.
const CELL_PIXELS: usize = 11;

/// What pointing at a cell tells.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Solution,
    Tile,
}

pub struct Drawing {
    pub(super) html: String,
    pub(super) tiles: BTreeSet<[u64; 2]>,
}

impl Drawing {
    /// `rings` has a label for some columns and lines.
    pub fn of(map: &Map, detail: Detail, rings: &BTreeMap<[usize; 2], String>) -> Self {
        let (width, height) = (map.ms.len(), map.ns.len());
        let labels = |sizes: &mut dyn Iterator<Item = &u64>| {
            Vec::from_iter(sizes.map(u64::to_string)).join("\n")
        };
        let mut html = format!(
            "<figure><figcaption>{}</figcaption><pre>{}</pre>\
             <svg role=img width={} height={} viewBox=\"0 -.5 {width} {height}\"><g class=tile>",
            caption(map),
            labels(&mut map.ns.iter().rev()),
            width * CELL_PIXELS,
            height * CELL_PIXELS,
        );
        let mut tiles = BTreeSet::new();
        let winner = |cell: Option<Cell>| {
            let Cell { index, tile, .. } = cell?;
            let solution = (detail == Detail::Solution).then_some((index, tile[2]));
            Some(([tile[0], tile[1]], solution))
        };
        for ((tile @ [rows, columns], solution), runs) in runs(map, winner) {
            let title = match solution {
                Some((index, depth)) => format!("#{index} {rows}x{columns}x{depth}"),
                None => format!("{rows}x{columns}"),
            };
            html += &path(&colours::tile_class(tile), &runs, &title);
            tiles.insert(tile);
        }
        html += "</g><g class=far>";
        for (band, runs) in runs(map, |cell| Some(colours::band(cell?.origin))) {
            html += &path(&format!("d{band}"), &runs, BANDS[band].0);
        }
        html += "</g>";
        let tuned = |cell: Option<Cell>| matches!(cell?.origin, Origin::Tuned(_)).then_some(());
        for runs in runs(map, tuned).values() {
            html += &path("dot", runs, "tuned size");
        }
        for runs in runs(map, |cell| cell.is_none().then_some(())).values() {
            html += &path("none", runs, "no solution");
        }
        for (&[column, line], label) in rings {
            let (y, label) = (height - 1 - line, text(label));
            html += &format!("<circle cx={column}.5 cy={y} r=.5><title>{label}</title></circle>");
        }
        html += &format!("</svg><pre>{}</pre></figure>", labels(&mut map.ms.iter()));
        Self { html, tiles }
    }

    /// The most bytes that it adds to a page, with its share of the legend.
    pub fn bytes(&self) -> usize {
        self.html.len() + self.tiles.len() * "<li class=t128x128>128x128".len()
    }
}

fn caption(map: &Map) -> String {
    let mut caption = format!("<b>K {}</b>", map.k);
    if map.batch != 1 {
        caption += &format!(", batch {}", map.batch);
    }
    let cells = Vec::from_iter(map.cells.iter().flatten());
    let origins = cells.iter().filter_map(|cell| Some(cell.as_ref()?.origin));
    let count = |wanted: Origin| origins.clone().filter(|each| *each == wanted).count();
    let remarks = [
        (count(Origin::Scan), "by a scan"),
        (count(Origin::Fallback), "by the fallback"),
        (count(Origin::Model), "estimated"),
        (cells.len() - origins.clone().count(), "unserved"),
    ];
    for (count, remark) in remarks {
        caption += &match count {
            0 => continue,
            _ if count == cells.len() => format!(", all {remark}"),
            _ => format!(", {count} of {} {remark}", cells.len()),
        };
    }
    caption
}

/// For each key, the strokes that cover its cells.
fn runs<K: Ord>(map: &Map, key: impl Fn(Option<Cell>) -> Option<K>) -> BTreeMap<K, String> {
    let mut strokes: BTreeMap<K, String> = BTreeMap::new();
    for (y, line) in map.cells.iter().rev().enumerate() {
        let mut x = 0;
        for run in line.chunk_by(|&a, &b| key(a) == key(b)) {
            if let Some(key) = key(run[0]) {
                *strokes.entry(key).or_default() += &format!("M{x},{y}h{}", run.len());
            }
            x += run.len();
        }
    }
    strokes
}

fn path(class: &str, strokes: &str, title: &str) -> String {
    format!("<path class={class} d={strokes}><title>{title}</title></path>")
}
