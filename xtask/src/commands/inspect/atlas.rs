//! The maps of every problem type on one page, with their index, within a size that mail takes.

use std::collections::{BTreeMap, BTreeSet};

use gemmsmith_library::catalog::coverage::Sheet;
use gemmsmith_library::select::Device;
use gemmsmith_text::count;

use crate::kind_names;
use crate::page::{Detail, Drawing, Field, Page};

/// Maps beyond each type's first are added while the page stays below this.
const ROOM: usize = 1_900_000;
/// A type's heading, its place in the index and its remark.
const BYTES_AROUND: usize = 420;

pub fn gpu_name(device: &Device<'_>) -> String {
    let id = device.chip_id.map(|id| format!(" ({id:04x})"));
    format!(
        "{}{}{} with {} CUs",
        device.architecture,
        id.unwrap_or_default(),
        if device.is_apu { " APU" } else { "" },
        device.compute_units
    )
}

/// With `keeps_all`, no map makes way, however large the page gets.
pub fn add(page: &mut Page, mut sheets: Vec<Sheet<'_>>, keeps_all: bool) {
    let room = ROOM.saturating_sub(page.bytes() + sheets.len() * BYTES_AROUND);
    let needed = if keeps_all { usize::MAX } else { 1 };
    let mut drawings = draw(&sheets, Detail::Solution);
    let is_coarse = bytes(&drawings, needed) > room;
    if is_coarse {
        let maps = sheets.iter_mut().flat_map(|sheet| &mut sheet.maps);
        maps.for_each(|map| map.thin());
        drawings = draw(&sheets, Detail::Tile);
    }
    let most = drawings.iter().map(Vec::len).max().unwrap_or_default();
    let fitting = (1..=most).rfind(|&each| bytes(&drawings, each) <= room);
    let shown = fitting.unwrap_or_default().max(needed);

    let numbered = Vec::from_iter(sheets.iter().zip(&drawings).enumerate());
    let by_gpu = numbered.chunk_by(|(_, (a, _)), (_, (b, _))| a.device == b.device);
    page.heading("Index");
    page.paragraph(
        "Each problem type is asked with all its features. The word tells how sizes without a row \
         of their own are served, and leads to the maps.",
    );
    for own in by_gpu.clone() {
        index(
            page,
            &Vec::from_iter(own.iter().map(|&(number, (sheet, _))| (number, sheet))),
        );
    }
    for own in by_gpu {
        page.heading(&gpu_name(&own[0].1.0.device));
        page.key_to_maps();
        if is_coarse {
            page.paragraph(
                "To keep the page small, these maps have only the powers of two, and name tiles \
                 rather than solutions. The page of a lazy child has all.",
            );
        }
        for &(number, (sheet, drawings)) in own {
            let name = format!(
                "{} {}",
                sheet.transposes.name(),
                kind_names::in_full(sheet.kind)
            );
            page.subheading(&name, Some(number));
            let mut maps = Vec::from_iter(sheet.maps.iter().zip(drawings).take(shown));
            maps.sort_by_key(|(map, _)| (map.batch, map.k));
            page.maps(&Vec::from_iter(maps.iter().map(|&(_, drawing)| drawing)));
            if !keeps_all && sheet.depths > maps.len() {
                let more = count(sheet.depths - maps.len(), "more pair");
                page.remark(&format!(
                    "Its tables have {more} of K and batch; --k draws any."
                ));
            }
        }
    }
}

fn draw(sheets: &[Sheet<'_>], detail: Detail) -> Vec<Vec<Drawing>> {
    let of_sheet = |sheet: &Sheet<'_>| {
        let maps = sheet.maps.iter();
        Vec::from_iter(maps.map(|map| Drawing::of(map, detail, &BTreeMap::new())))
    };
    sheets.iter().map(of_sheet).collect()
}

/// Those of the first `each` maps of every type.
fn bytes(drawings: &[Vec<Drawing>], each: usize) -> usize {
    let shown = drawings.iter().flat_map(|own| own.iter().take(each));
    shown.map(Drawing::bytes).sum()
}

/// Of the sheets of one GPU, by their numbers.
fn index(page: &mut Page, sheets: &[(usize, &Sheet<'_>)]) {
    let columns = BTreeSet::from_iter(sheets.iter().map(|(_, sheet)| sheet.transposes));
    let gpu = gpu_name(&sheets[0].1.device);
    let mut head = vec!["Types", "Features"];
    head.extend(columns.iter().map(|column| column.name()));
    let row = |own: &[(usize, &Sheet<'_>)]| {
        let kind = own[0].1.kind;
        let mut row = vec![
            Field::text(kind_names::types(kind)),
            Field::text(kind.features.join(", ")),
        ];
        row.extend(columns.iter().map(|&column| {
            match own.iter().find(|(_, sheet)| sheet.transposes == column) {
                Some(&(number, sheet)) => Field::link(sheet.support.level.name(), number),
                None => Field::text(""),
            }
        }));
        row
    };
    page.subheading(&gpu, None);
    page.table(
        &head,
        sheets.chunk_by(|(_, a), (_, b)| a.kind == b.kind).map(row),
    );
}
