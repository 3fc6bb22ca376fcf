//! A summary and its maps as one HTML page, with no script and nothing to fetch.

use std::fmt::{self, Write};

use gemmsmith_library::catalog::Summary;
use gemmsmith_library::catalog::coverage::Map;
use gemmsmith_text::count;
use gemmsmith_text::html::escape;

use super::text;

const CELL: usize = 18;
/// Room for an axis's labels.
const MARGIN: usize = 72;
/// Successive multiples of this angle stay far apart on the colour wheel.
const GOLDEN_ANGLE: usize = 137;

const STYLE: &str = "body{font:15px/1.45 system-ui,sans-serif;margin:2rem;color:#1c1e21}\
h1{font-size:1.25rem;overflow-wrap:anywhere}th{text-align:left;vertical-align:top;padding-right:1.5rem;white-space:nowrap}\
summary{cursor:pointer;font-weight:600;margin:.6rem 0}.map{display:flex;flex-wrap:wrap;gap:1.5rem;align-items:flex-start}\
svg text{font-size:11px;fill:#444}svg rect:hover{stroke:#000}circle{pointer-events:none}\
ul{list-style:none;padding:0;margin:0;columns:11rem;flex:1;font-size:13px}\
i{display:inline-block;width:.9em;height:.9em;margin-right:.5em}";

const HATCHING: &str = r##"<svg width="0" height="0" style="position:absolute"><pattern id="none" width="6" height="6" patternUnits="userSpaceOnUse"><path d="M0 6L6 0" stroke="#bbb"/></pattern></svg>"##;

pub fn render(
    name: &str,
    summary: &Summary,
    maps: &[Map],
    left_out: usize,
) -> Result<String, fmt::Error> {
    let (mut page, name) = (String::new(), escape(name));
    write!(
        page,
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>{name}</title><style>{STYLE}</style>\n<h1>{name}</h1>{HATCHING}\n<table>"
    )?;
    for (heading, lines) in text::sections(summary) {
        let glue = if heading == "Tiles" { ", " } else { "<br>" };
        write!(
            page,
            "<tr><th>{heading}<td>{}",
            lines
                .iter()
                .map(|line| escape(line))
                .collect::<Vec<_>>()
                .join(glue)
        )?;
    }
    page += "</table>\n<h2>Which solution serves which size</h2>\n<p>Each cell is the runtime's choice for exactly that M and N. \
             A hatched cell has no solution, and a dot marks a tuned size. Point at a cell for its solution.</p>\n";
    for (position, map) in maps.iter().enumerate() {
        let served = map.cells.iter().flatten().flatten().count();
        let (open, estimate) = (
            if position == 0 { " open" } else { "" },
            if map.is_estimate {
                "; the ranking is an estimate"
            } else {
                ""
            },
        );
        let cells = count(map.ms.len() * map.ns.len(), "cell");
        write!(
            page,
            "<details{open}><summary>{}: {served} of {cells} served{estimate}</summary><div class=\"map\">",
            escape(&map.title)
        )?;
        draw(map, &mut page)?;
        page += "<ul>";
        let mut legend: Vec<_> = map.legend.iter().enumerate().collect();
        legend.sort_by_key(|(_, winner)| winner.index);
        for (place, winner) in legend {
            write!(
                page,
                "<li title=\"{}\"><i style=\"background:{}\"></i>#{} {}",
                escape(&winner.name),
                colour(place),
                winner.index,
                winner.tile
            )?;
        }
        page += "</ul></div></details>\n";
    }
    if left_out > 0 {
        writeln!(
            page,
            "<p>There is no room for {}; inspect the library's lazy children for them.</p>",
            count(left_out, "more problem type")
        )?;
    }
    Ok(page + "</html>\n")
}

fn colour(place: usize) -> String {
    format!(
        "hsl({},62%,{}%)",
        place * GOLDEN_ANGLE % 360,
        [62, 76, 50][place % 3]
    )
}

fn draw(map: &Map, page: &mut String) -> fmt::Result {
    let (width, bottom) = (MARGIN + CELL * map.ms.len(), CELL * map.ns.len());
    write!(
        page,
        "<svg width=\"{width}\" height=\"{}\" role=\"img\">",
        bottom + MARGIN
    )?;
    for (line, (n, cells)) in map.ns.iter().zip(&map.cells).enumerate() {
        let (top, mut column) = (bottom - CELL * (line + 1), 0);
        write!(
            page,
            "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{n}</text>",
            MARGIN - 5,
            top + 13
        )?;
        for run in cells.chunk_by(PartialEq::eq) {
            let (fill, winner) = match run[0] {
                Some(place) => (
                    colour(place),
                    format!("#{} {}", map.legend[place].index, map.legend[place].tile),
                ),
                None => ("url(#none)".to_owned(), "no solution".to_owned()),
            };
            let (first, last) = (map.ms[column], map.ms[column + run.len() - 1]);
            let ms = if first == last {
                first.to_string()
            } else {
                format!("{first} to {last}")
            };
            let (left, length) = (MARGIN + CELL * column, CELL * run.len() - 1);
            write!(
                page,
                "<rect x=\"{left}\" y=\"{top}\" width=\"{length}\" height=\"{}\" fill=\"{fill}\"><title>M {ms}, N {n}: {winner}</title></rect>",
                CELL - 1
            )?;
            column += run.len();
        }
        for (column, _) in map
            .ms
            .iter()
            .enumerate()
            .filter(|(_, m)| map.tuned.contains(&[**m, *n]))
        {
            write!(
                page,
                "<circle cx=\"{}\" cy=\"{}\" r=\"1.5\"/>",
                MARGIN + CELL * column + CELL / 2,
                top + CELL / 2
            )?;
        }
    }
    for (column, m) in map.ms.iter().enumerate() {
        write!(
            page,
            "<text transform=\"translate({},{}) rotate(-90)\" text-anchor=\"end\">{m}</text>",
            MARGIN + CELL * column + 13,
            bottom + 4
        )?;
    }
    write!(
        page,
        "<text x=\"2\" y=\"{}\">N</text><text x=\"{}\" y=\"{}\">M</text></svg>",
        bottom / 2,
        (MARGIN + width) / 2,
        bottom + MARGIN - 4
    )
}
